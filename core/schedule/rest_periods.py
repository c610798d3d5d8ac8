"""The rest period between airings of a film or other single programme."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise

from daypart.core.schedule.licence_ledger import LicenceLedger, Transmission
from daypart.core.schedule.rules import PlanningRules

_FEATURE_MINUTES = 70
_MIN_REGULAR_DAYS = 3
"""An unnumbered title that airs on this many days is a regular programme, with new content."""
_EDITION_GAP_DAYS = (0, 1, 7, 14)
_RECENT_PERIOD = timedelta(weeks=13)
_SAMPLED_AIRING_COUNT = 5


def list_rested_transmissions(
    name: str, ledger: LicenceLedger, rules: PlanningRules
) -> list[Transmission]:
    """Return the channel's airings of title `name` if it needs rest between them, or else none."""
    title, rule = ledger.catalogue.get(name), rules.get_title_rule(name)
    if title is None or title.is_numbered or (rule.per_week, rule.per_day) != (None, None):
        return []
    is_short = title.minutes < _FEATURE_MINUTES
    # A short title with unlimited runs in the catalogue is a regular or a filler.
    if is_short and title.source != "history" and not title.has_run_limit:
        return []
    # A shortcut for the test below. The extra day is one that the history may already have.
    planned = ledger.get_planned_airings(name)
    sample = planned[:: max(len(planned) // _SAMPLED_AIRING_COUNT, 1)]
    sampled_days = {ledger.channel.clock.get_broadcast_day(airing.start) for airing in sample}
    if not title.licences and len(sampled_days) > _MIN_REGULAR_DAYS:
        return []

    def list_own(lookback: timedelta | None) -> list[Transmission]:
        transmissions = ledger.get_transmissions(name, lookback)
        return [t for t in transmissions if t.channel == ledger.channel.name]

    # A regular programme has thousands of past airings, of which only the recent ones matter.
    recent = list_own(_RECENT_PERIOD)
    planned_days = {t.day for t in recent if t.is_planned}
    if not planned_days:
        return []
    first_recent_day = min(planned_days) - _RECENT_PERIOD
    past_days = {t.day for t in recent if not t.is_planned and t.day >= first_recent_day}
    # A title with no licence may be a new regular of the channel's own, which only the plan shows.
    day_count = max(len(past_days), 0 if title.licences else len(planned_days))
    is_regular = day_count >= _MIN_REGULAR_DAYS and (is_short or not title.has_run_limit)
    return [] if is_regular else list_own(None)


def find_short_rests(
    name: str, ledger: LicenceLedger, rules: PlanningRules
) -> Iterator[tuple[Transmission, Transmission]]:
    """Yield each (previous airing, planned airing) of title `name` under `rest_days` apart.

    A quick repeat is exempt: one within a licence's free days, or, of a title that is not licensed,
    one by the next day. So is what may be the next edition of a short programme with no run limit.
    """
    for previous, current in pairwise(list_rested_transmissions(name, ledger, rules)):
        title, gap_days = ledger.catalogue[name], (current.day - previous.day).days
        free_days = [licence.free_repeat_days for licence in title.licences]
        is_quick_repeat = any(days is not None and gap_days <= days for days in free_days) or (
            gap_days <= 1 and not title.is_licensed
        )
        is_next_edition = (
            gap_days in _EDITION_GAP_DAYS
            and title.minutes < _FEATURE_MINUTES
            and not title.has_run_limit
        )
        if (
            current.is_planned
            and gap_days < rules.rest_days
            and not (is_quick_repeat or is_next_edition)
        ):
            yield previous, current
