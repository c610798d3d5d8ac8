"""Offers: the titles that the season planner may place, one for each usable licence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise

from daypart.core.history.rerun_suitability import may_be_outdated
from daypart.core.history.title_patterns import is_topical
from daypart.core.planning.model.licence_availability import UNLIMITED
from daypart.core.planning.season.horizon import SeasonProblem
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licence_ledger import LicenceBalance, LicenceLedger
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.plan import EpisodePosition, SeriesEpisode
from daypart.core.schedule.possible_matches import get_possible_matches
from daypart.core.schedule.seasons import (
    find_next_position,
    get_first_position,
    get_start_position,
    has_aired,
    list_known_seasons,
)
from daypart.core.schedule.series_length import estimate_episode_count

ENDLESS_EPISODES = 10**5
"""Stands for the episode count of a continuing series."""
_MAX_STINT_GAP = timedelta(15)
_MIN_EDITION_GAP = timedelta(3)
"""An unnumbered title's airing this soon after an edition is taken for its repeat."""
_MIN_EDITIONS = 3
_MAX_EDITIONS = 13


@dataclass(frozen=True, eq=False)
class Offer:
    title: Title
    licence: Licence
    runs_left: int
    """How often the whole offer may still air."""
    air_days: Sequence[date]
    """The days of its past and planned airings on this channel, in order."""
    season_lengths: tuple[int, ...] = (1,)
    """The number of episodes that it has in each season."""
    start: EpisodePosition | None = None
    """None unless it has episode numbers."""
    end: SeriesEpisode | None = None
    """Its last episode, if the series would otherwise run on."""
    is_estimate: bool = False
    """Whether the last of `season_lengths` is estimated."""

    @property
    def episode_count(self) -> int:
        return sum(self.season_lengths)

    @property
    def is_series(self) -> bool:
        return self.start is not None or self.episode_count > 1

    @property
    def is_unnumbered_series(self) -> bool:
        return self.start is None and self.episode_count > 1

    @property
    def is_rerun(self) -> bool:
        return bool(self.air_days) if self.start is None else has_aired(self.title, self.start)

    @property
    def may_restart(self) -> bool:
        """Whether a second placement would show the same episodes as the first."""
        return self.start in (None, get_first_position(self.title)) and not self.is_estimate


def list_offers(season: SeasonProblem, ledger: LicenceLedger) -> list[Offer]:
    """Return the offers, with those of one title adjacent. `ledger` has the airings that stay."""
    base, plan = season.base, season.plan
    reserved_names = {airing.title for airing in plan.airings if airing.live}
    reserved_names |= {name for run in plan.runs.values() for name in run.series[1:]}
    remaining_names = {a.title for a in plan.get_airings_between(season.span[0], datetime.max)}
    possible_matches = get_possible_matches(base.catalogue)
    offers: list[Offer] = []
    for name, title in base.catalogue.items():
        if not (title.is_licensed and title.minutes > 0):
            continue
        is_planned = season.airing_counts[name] > 0
        is_taken = name in reserved_names or (
            is_planned and (title.is_numbered or season.is_regular(name))
        )
        # A rerun that is over before the horizon starts may air again.
        is_finished_rerun = (
            is_planned
            and title.allows_reruns
            and name not in remaining_names
            and (not title.is_numbered or get_start_position(title) == get_first_position(title))
        )
        if is_taken and not is_finished_rerun:
            continue
        rule, pattern = base.rules.get_title_rule(name), base.title_patterns.get(name)
        if (
            0 in (rule.per_week, rule.per_day)
            or rule.hold == "fixed"
            or (pattern is not None and pattern.is_fixture and rule.hold is None)
            or (name in possible_matches and (title.source == "history" or title.has_run_limit))
        ):
            continue
        own = (t for t in ledger.get_transmissions(name) if t.channel == season.channel.name)
        air_days = sorted({t.day for t in own} | ({pattern.last_aired} if pattern else set()))
        if air_days and is_topical(title) and not title.is_numbered:
            continue
        for balance in ledger.get_balances(name):
            licence = balance.licence
            if licence.covers_channel(season.channel.name) and licence.overlaps_days(
                season.first_day, season.last_day
            ):
                create_offers = (
                    _create_series_offers if title.is_numbered else _create_single_offers
                )
                offers += [o for o in create_offers(season, balance, air_days) if o.runs_left > 0]
    return offers


def _create_single_offers(
    season: SeasonProblem, balance: LicenceBalance, air_days: Sequence[date]
) -> Iterator[Offer]:
    title, runs_left = balance.title, balance.get_runs_left()
    if title.hold:
        return
    edition_count = 1
    if title.source == "history" and air_days:
        if may_be_outdated(title, air_days[-1], season.first_day):
            return
        edition_count = _count_editions(air_days)
        pattern = season.base.title_patterns.get(title.name)
        if pattern and pattern.slots:
            edition_count = max(edition_count, pattern.slots.max_consecutive_count)
        # It may be a two-parter, whose second part the rule checker would take for a repeat.
        if 1 < edition_count < _MIN_EDITIONS:
            return
    runs_left = UNLIMITED if runs_left is None else runs_left // edition_count
    yield Offer(title, balance.licence, runs_left, air_days, (edition_count,))


def _count_editions(air_days: Sequence[date]) -> int:
    """Return the length of the longest stint of an unnumbered series, or 1 for a single."""
    edition_days = list(air_days[:1])
    for day in air_days[1:]:
        if day - edition_days[-1] >= _MIN_EDITION_GAP:
            edition_days.append(day)
    longest = current = 1
    for previous, day in pairwise(edition_days):
        current = current + 1 if day - previous <= _MAX_STINT_GAP else 1
        longest = max(longest, current)
    return min(longest, _MAX_EDITIONS) if longest >= _MIN_EDITIONS else 1


def _create_series_offers(
    season: SeasonProblem, balance: LicenceBalance, air_days: Sequence[date]
) -> Iterator[Offer]:
    """Yield the series from its next episode, through the seasons that the licence covers."""
    title, licence = balance.title, balance.licence
    start = get_start_position(title)
    has_ended = not find_next_position(
        title, EpisodePosition(title.season, title.next_episode or 1)
    )
    if has_ended and not (title.allows_reruns or (licence.runs and licence.counting == "episode")):
        return
    # The history cannot show that a series that is off air has further episodes.
    if title.source == "history" and not has_ended and not has_aired(title, start):
        return
    seasons = list_known_seasons(title, start.season) if licence.season is None else [start.season]
    if not licence.covers_season(start.season) or any(
        other.hold and any(map(other.covers_season, seasons)) for other in title.terms
    ):
        return
    last_episodes = [title.get_episode_count(number) or 0 for number in seasons]
    is_estimate = not last_episodes[-1] and not title.continuing
    if is_estimate:
        last_episodes[-1] = estimate_episode_count(title, season.base.catalogue)
    last_episodes[-1] = last_episodes[-1] or ENDLESS_EPISODES
    lengths = last_episodes[0] - start.episode + 1, *last_episodes[1:]
    runs_left = balance.get_runs_left(*start)
    if runs_left is None:
        runs_left = UNLIMITED
    elif not balance.counts_each_episode:
        runs_left //= sum(lengths)
    elif air_days and not title.continuing:
        runs_left = min(
            balance.get_runs_left(number, last - offset) or 0
            for number, last, length in zip(seasons, last_episodes, lengths, strict=True)
            for offset in range(length)
        )
    end = SeriesEpisode(title.name, last_episodes[-1], seasons[-1])
    runs_on = find_next_position(title, EpisodePosition(end.season, end.episode + 1))
    yield Offer(
        title,
        licence,
        runs_left,
        air_days,
        lengths,
        start,
        end if runs_on and not title.continuing else None,
        is_estimate,
    )
