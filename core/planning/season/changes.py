"""Turns a solution of the season program into proposed changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from statistics import mode

import numpy as np

from daypart.core.array_types import IntArray
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.problem import Z80
from daypart.core.planning.proposal import ChangePurpose, PlanEdit, ProposedChange
from daypart.core.planning.season.columns import TrackForecast, compute_airing_weights
from daypart.core.planning.season.formulation import NO_OFFER, SeasonFormulation
from daypart.core.planning.season.offers import Offer
from daypart.core.planning.season.tracks import Track
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.episode_numbering import create_run_key
from daypart.core.schedule.plan import Airing, Plan, Run
from daypart.core.schedule.series_length import has_estimated_end
from daypart.core.schedule.time_format import format_broadcast_time, format_weekdays
from daypart.core.text import format_count, format_date


@dataclass(frozen=True, eq=False)
class Allocation:
    """One column of a solution, with the edit that applies it."""

    column: int
    track_index: int
    offer_index: int
    rows: IntArray
    """Its airings' rows in the `TrackForecast`."""
    edit: PlanEdit
    predecessor: Run | None
    """The run that it is queued in, as it was before."""


def list_allocations(formulation: SeasonFormulation, solution: IntArray) -> list[Allocation]:
    """Return the placements of `solution` in order of start."""
    forecast, columns = formulation.forecast, formulation.columns
    placed = solution[columns.offer[solution] != NO_OFFER]
    starts = [forecast.tracks[columns.track[n]].slots[columns.first[n]].start for n in placed]
    plan = forecast.fit.season.plan
    runs = dict(plan.runs)
    queue_ends = {n: (t.run, 0) for n, t in enumerate(forecast.tracks) if t.follows_run}
    allocations = []
    for _, column in sorted(zip(starts, placed.tolist(), strict=True)):
        track_index, offer_index, first, end = (
            int(array[column])
            for array in (columns.track, columns.offer, columns.first, columns.end)
        )
        track, offer = forecast.tracks[track_index], forecast.fit.offers[offer_index]
        run_key, queue_end = queue_ends.get(track_index, ("", -1))
        predecessor = runs[run_key] if queue_end == first else None
        if predecessor:
            edit = create_succession_edit(run_key, runs, offer)
        else:
            # A run takes over the rest of its track, so that later successors can be queued in it.
            airings = track.get_airings(first, len(track.slots) if track.run else end)
            edit = create_start_edit(airings, runs, offer, bool(columns.is_repeat[column]))
            edit = replace(edit, remove=_find_divided_slots(airings, plan))
            run_key = next(iter(edit.runs), "")
        if track.run:
            queue_ends[track_index] = run_key, end
        indices = np.flatnonzero((track.sources >= first) & (track.sources < end))
        rows = forecast.airing_offsets[track_index] + indices
        allocations.append(Allocation(column, track_index, offer_index, rows, edit, predecessor))
    return allocations


def keep_unfilled_parts(
    forecast: TrackForecast, allocations: Sequence[Allocation]
) -> list[Allocation]:
    """Make each allocation that divides an open slot keep the parts that none fills, untitled."""
    plan = forecast.fit.season.plan
    filled_ids = {airing.id for allocation in allocations for airing in allocation.edit.put}
    parts: dict[int, list[Airing]] = defaultdict(list)
    for airing in forecast.airings:
        if airing.id not in filled_ids:
            for divided_id in _find_divided_slots([airing], plan):
                parts[divided_id].append(airing)
    completed = []
    for allocation in allocations:
        edit = allocation.edit
        put = *edit.put, *(part for divided_id in edit.remove for part in parts[divided_id])
        completed.append(replace(allocation, edit=replace(edit, put=put)))
    return completed


def _find_divided_slots(slots: Iterable[Airing], plan: Plan) -> frozenset[int]:
    """Return the ids of the open slots of which `slots` are parts."""
    return frozenset(
        airing.id
        for slot in slots
        for airing in plan.get_airings_between(slot.start - timedelta(1), slot.start + MINUTE)[-1:]
        if not airing.title and airing.id != slot.id and airing.end >= slot.end
    )


def create_succession_edit(run_key: str, runs: dict[str, Run], offer: Offer) -> PlanEdit:
    """Return the edit that queues `offer` in a run, and apply it to `runs` in place."""
    run, name = runs[run_key], offer.title.name
    if offer.end and not run.get_end(name):
        run = replace(run, ends=(*run.ends, offer.end))
    runs[run_key] = replace(run, series=(*run.series, name))
    return PlanEdit(runs={run_key: run}, successors=((run_key, name),))


def create_start_edit(
    slots: Sequence[Airing], runs: dict[str, Run], offer: Offer, is_repeat: bool = False
) -> PlanEdit:
    """Return the edit that puts `offer` in `slots`, and add a new run to `runs` in place."""
    name, premiere = offer.title.name, False if is_repeat or offer.is_rerun else None
    if offer.start is None:
        return PlanEdit(put=tuple(replace(a.replace_title(name), premiere=premiere) for a in slots))
    key = create_run_key(name, runs)
    run = Run((name,), premiere=premiere is None, ends=(offer.end,) if offer.end else ())
    runs[key] = run.replace_position(offer.start)
    airings = (replace(a.clear_episode(), title=name, run=key) for a in slots)
    return PlanEdit(put=tuple(airings), runs={key: runs[key]})


def explain_allocations(
    formulation: SeasonFormulation,
    allocations: Sequence[Allocation],
    original_plan: Plan,
    estimator: RatingEstimator,
    gain_end: datetime,
) -> Iterator[ProposedChange]:
    """Yield a change per allocation.

    Gains are on `original_plan`, before any estimated end, and count the airings before `gain_end`.
    """
    forecast, season = formulation.forecast, formulation.forecast.fit.season
    originals = {a.id: a for a in original_plan.airings if a.listed_title}
    rows = [n for a in allocations for n in a.rows if forecast.airings[n].id in originals]
    old_airings = [originals[forecast.airings[row].id] for row in rows]
    old_ratings, old_costs = np.zeros((2, len(forecast.airings)))
    old_ratings[rows] = estimator.predict_independently(old_airings)[0]
    if estimator.maximises_profit:
        old_costs[rows] = [season.base.ledger.compute_cost([airing]) for airing in old_airings]
    divisor = 1 if estimator.maximises_profit else season.measured_week_minutes
    all_weights = compute_airing_weights(forecast.airings, estimator)
    all_weights *= np.array([airing.start < gain_end for airing in forecast.airings])
    for allocation in allocations:
        indices, index = allocation.rows, allocation.offer_index
        track, offer = forecast.tracks[allocation.track_index], forecast.fit.offers[index]
        ratings = (
            forecast.ratings[indices, index] * formulation.columns.rating_factor[allocation.column]
        )
        weights = all_weights[indices]
        airings = [forecast.airings[row] for row in indices]
        scales = np.where(old_ratings[indices] > 0, season.base.gain_scale, 1)
        gain = (scales * (ratings - old_ratings[indices])) @ weights
        if estimator.maximises_profit:
            planned = [a for a in airings if a.start < gain_end]
            gain += old_costs[indices] @ (weights > 0) - compute_cost(
                forecast, track, index, planned
            )
        violation = season.violations.get(airings[0].id) if airings[0].title else None
        purpose: ChangePurpose = "gain" if track.may_keep else "rule" if violation else "fill"
        rating = np.average(ratings, weights=[airing.minutes for airing in airings])
        sentences = [
            *([f"{violation.text}."] if violation else []),
            f"Projected {season.channel.format_rating(rating)}"
            + f" against {season.channel.format_rating(old_ratings[indices[0]])}" * track.may_keep
            + " over its run" * offer.is_series
            + ", repeats included" * any(airing.lag is not None for airing in airings)
            + ".",
            *_describe_terms(forecast, allocation),
        ]
        yield ProposedChange(
            airings[0].start,
            _describe_allocation(forecast, allocation),
            " ".join(sentences),
            purpose,
            float(gain) / divisor,
            float(Z80 * forecast.errors[indices, index] @ weights) / divisor,
            allocation.edit,
        )


def compute_cost(
    forecast: TrackForecast, track: Track, offer_index: int, airings: Sequence[Airing]
) -> float:
    charges_repeats = forecast.fit.count_charged_airings(track)[offer_index] > 1
    airing_count = sum(bool(charges_repeats or airing.lag is None) for airing in airings)
    return float(forecast.fit.costs[offer_index] * airing_count)


def _describe_allocation(forecast: TrackForecast, allocation: Allocation) -> str:
    clock = forecast.fit.season.channel.clock
    offer = forecast.fit.offers[allocation.offer_index]
    slots = [a for row in allocation.rows if (a := forecast.airings[row]).lag is None]
    name, first_day = offer.title.name, clock.get_broadcast_day(slots[0].start)
    if not offer.is_series:
        time_text = f"{format_broadcast_time(slots[0].start, clock)}, {format_date(first_day)}"
        return f"Show {name}, {time_text}" + f", in place of {slots[0].title}" * bool(
            slots[0].title
        )
    track_slots = forecast.tracks[allocation.track_index].slots
    week_start = clock.get_week_start(first_day)
    offsets = {(clock.get_broadcast_day(slot.start) - week_start).days % 7 for slot in track_slots}
    days = format_weekdays([week_start + timedelta(offset) for offset in sorted(offsets)])
    day_starts = {clock.get_broadcast_day(slot.start): slot.start for slot in reversed(track_slots)}
    usual_time = mode(f"{start:%H:%M}" for start in day_starts.values())
    verb = f"Follow {run.series[-1]} with" if (run := allocation.predecessor) else "Start"
    return f"{verb} {name}, {days} {usual_time}, from {format_date(first_day)}"


def _describe_terms(forecast: TrackForecast, allocation: Allocation) -> Iterator[str]:
    season, offer = forecast.fit.season, forecast.fit.offers[allocation.offer_index]
    if run := allocation.predecessor:
        previous = season.base.get_title(run.series[-1])
        if (end := run.get_end(previous.name)) and has_estimated_end(run, previous):
            yield f"The length of {previous.name} is unknown: estimated at {end.episode} episodes."
    if offer.is_series and not offer.title.continuing:
        episodes = format_count(offer.episode_count, "episode" if offer.start else "edition")
        last_slot = max(forecast.airings[row].start for row in allocation.rows)
        last_day = format_date(season.channel.clock.get_broadcast_day(last_slot))
        is_estimate = offer.is_estimate or offer.is_unnumbered_series
        yield f"{episodes}{' (estimated)' * is_estimate}, planned up to {last_day}."
    if offer.is_rerun and offer.air_days and offer.air_days[-1] < season.first_day:
        verb = "aired" if offer.air_days[-1] < season.plan.first_day else "planned on"
        yield f"A rerun, last {verb} {format_date(offer.air_days[-1])}."
    if (rights_end := offer.licence.available_to) and rights_end <= season.last_day:
        yield f"Its rights end on {format_date(rights_end)}."
