"""The notes on a planned season: estimated lengths, slots left open, and runs that will lapse."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

from daypart.core.planning.changes.warnings import generate_rerun_warnings
from daypart.core.planning.season.horizon import SeasonProblem
from daypart.core.planning.season.lapsing_runs import find_lapsing_runs
from daypart.core.planning.season.offers import list_offers
from daypart.core.planning.season.slot_fit import SlotFit
from daypart.core.planning.season.tracks import list_gaps
from daypart.core.schedule.series_length import has_estimated_end
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.text import format_count, format_date

_MAX_LISTED_ITEMS = 12


def generate_season_notes(
    original: SeasonProblem, season: SeasonProblem, is_stopped: bool
) -> Iterator[str]:
    """`season` is `original` with all changes applied."""
    if is_stopped:
        yield "The search ended early. This is the best plan found until then."
    yield from _describe_open_slots(original, season)
    estimates = {
        f"{end.title} ({end.episode} episodes)": None
        for run in season.plan.runs.values()
        for end in run.ends
        if has_estimated_end(run, season.base.get_title(end.title))
    }
    if estimates:
        yield (
            f"Estimated lengths: {_join_items(list(estimates))}. "
            "Set the real lengths, and the successors will move."
        )
    yield from generate_rerun_warnings(original.base, season.airings)
    if lapsing := find_lapsing_runs(season.base.ledger, season.first_day, season.last_day):
        items = [
            f"{run.title} ({format_date(run.last_day)}{f', {run.cost:,.0f}' * bool(run.cost)})"
            for run in lapsing
        ]
        total_cost = sum(run.cost for run in lapsing)
        cost_text = f", costing {total_cost:,.0f}" * bool(total_cost)
        yield (
            f"{format_count(sum(run.airing_count for run in lapsing), 'licensed airing')} will "
            f"lapse unused{cost_text}: {_join_items(items)}."
        )


def _describe_open_slots(original: SeasonProblem, season: SeasonProblem) -> Iterator[str]:
    """Yield the slots that stay without a title, by cause, and then what the user can do."""
    slots = [a for a in (*season.airings, *list_gaps(season)) if not a.title]
    slots = [a for a in slots if season.covers_slot(a) and a.start < season.span[1]]
    if not slots or not any(title.is_licensed for title in season.base.catalogue.values()):
        return
    clock, runs = season.channel.clock, season.plan.runs
    if first_slots := {a.run: a for a in reversed(slots) if a.run in runs}:
        series = [
            f"{runs[key].series[-1]} (from {format_date(clock.get_broadcast_day(slot.start))})"
            for key, slot in first_slots.items()
        ]
        yield (
            f"A successor is still needed for {_join_items(series)}. Every series that fits is on "
            "air, resting or outside its rights. Queue one by name, or import a catalogue."
        )
    others = [slot for slot in slots if slot.run not in runs]
    if not others:
        return
    yield (
        f"{format_count(len(others), 'slot')} still without a title: type titles into the grid or "
        "import a catalogue."
        + " A strand can be published as “to be announced”."
        * any(a.strand for a in others)
    )
    offers = list_offers(original, original.base.ledger)
    offer_counts = SlotFit(original, offers).count_offers(others) if offers else [0] * len(others)
    names = [slot.strand or format_broadcast_time(slot.start, clock) for slot in others]
    supplied_names = set(compress(names, offer_counts))
    for has_offers, cause in (
        (False, "No available title has the length and kind of"),
        (True, "Too few titles are unused, rested and within their rights for"),
    ):
        if counts := Counter(name for name in names if (name in supplied_names) == has_offers):
            items = _join_items([f"{name} ({count})" for name, count in counts.items()])
            yield f"{cause} {items}."


def _join_items(items: list[str]) -> str:
    hidden_count = len(items) - _MAX_LISTED_ITEMS
    return ", ".join(items[:_MAX_LISTED_ITEMS]) + f" and {hidden_count} more" * (hidden_count > 0)
