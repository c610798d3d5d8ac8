"""Plans several weeks as one problem. The one-week planner then settles what is left."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from daypart.core.array_types import IntArray
from daypart.core.errors import JobCancelledError
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.planning.changes.explanation import explain_rights_expiry
from daypart.core.planning.changes.rights_expiry import find_rights_expiries
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.planner import plan_week, plan_weeks
from daypart.core.planning.problem import PlanningProblem, RatingModel
from daypart.core.planning.proposal import (
    PlanEdit,
    Proposal,
    ProposedChange,
    apply_edits,
    format_optimality_gap,
)
from daypart.core.planning.season.changes import (
    Allocation,
    explain_allocations,
    keep_unfilled_parts,
    list_allocations,
)
from daypart.core.planning.season.columns import forecast_tracks
from daypart.core.planning.season.formulation import SeasonFormulation, build_season_formulation
from daypart.core.planning.season.horizon import SeasonProblem
from daypart.core.planning.season.notes import generate_season_notes
from daypart.core.planning.season.offers import Offer, list_offers
from daypart.core.planning.season.search import solve_season
from daypart.core.planning.season.slot_fit import SlotFit
from daypart.core.planning.season.tracks import (
    build_open_tracks,
    build_replacement_tracks,
    build_run_tracks,
)
from daypart.core.planning.solver.mip_search import SearchResult
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.plan import HORIZON_WEEKS, Plan
from daypart.core.schedule.series_length import end_series_by_estimate

_MAX_ATTEMPTS = 4
_EXCLUSION_PENALTY = -1e4


def plan_season(
    season: SeasonProblem, rating_model: RatingModel, *, job: JobContext = SILENT_JOB
) -> Proposal:
    """Return a proposal for all weeks of `season`. If cancelled, return the best one so far."""
    base = season.base
    job.report_progress(0, f"Weighing the titles for {season.week_count} weeks")
    estimator = RatingEstimator(base, rating_model)
    changes = list(_end_expired_series(season, rating_model))
    current = _apply_changes(season, changes)
    periods, allocators = _split_horizon(season), []
    for index, (week_index, week_count) in enumerate(periods):
        period = replace(current, base=current.get_week_problem(week_index), week_count=week_count)
        subjob = job.create_subjob(0.8 * index / len(periods), 0.8 * (index + 1) / len(periods))
        allocators.append(allocator := _Allocator(period, estimator, subjob, season.span[1]))
        try:
            period_changes = allocator.allocate_licences()
        except JobCancelledError:
            if not index:
                raise
            break
        changes += period_changes
        current = _apply_changes(current, period_changes)
    details = Proposal(base.channel, week_count=season.week_count)
    has_titles = any(title.is_licensed for title in base.catalogue.values())
    if (has_titles or not base.scope.gaps_only) and not job.is_cancelled():
        details = _settle_details(season, current, rating_model, job.create_subjob(0.8, 1))
        current = _apply_changes(current, details.changes)
    is_stopped = job.is_cancelled() or any(allocator.was_interrupted for allocator in allocators)
    return Proposal(
        base.channel,
        base.rules.objective,
        (*changes, *details.changes),
        (*(text for allocator in allocators for text in allocator.conflicts), *details.conflicts),
        (*generate_season_notes(season, current, is_stopped), *details.warnings),
        allocators[0].gap if len(periods) == 1 else None,
        season.week_count,
    )


def _split_horizon(season: SeasonProblem) -> list[tuple[int, int]]:
    """Return the (first week index, week count) of each period that is solved as one problem.

    If no licence limits its runs or ends, a placement costs later weeks nothing but a rest period.
    Each quarter is then solved in turn, which is far quicker and uses the true gap between reruns.
    """
    licences = (n for t in season.base.catalogue.values() if t.is_licensed for n in t.terms)
    is_limited = any(n.runs is not None or n.available_to is not None for n in licences)
    period_count = 1 if is_limited else max(round(season.week_count / HORIZON_WEEKS), 1)
    bounds = (season.week_count * index // period_count for index in range(period_count + 1))
    return [(start, end - start) for start, end in pairwise(bounds)]


def plan_single_week(
    season: SeasonProblem, rating_model: RatingModel, *, job: JobContext = SILENT_JOB
) -> Proposal:
    """Plan the first week of `season` with the one-week planner.

    That planner needs episode numbers for a run, so the unnumbered series that are the best choice
    for an untitled slot are started first, in all of their weeks.
    """
    base, changes = season.base, []
    fill = replace(season, base=replace(base, scope=replace(base.scope, gaps_only=True)))
    if any(not (a.title or a.run) for a in season.airings) and any(
        offer.is_unnumbered_series for offer in list_offers(fill, base.ledger)
    ):
        estimator = RatingEstimator(base, rating_model)
        allocator = _Allocator(fill, estimator, job.create_subjob(0, 0.2), season.span[1])
        changes = allocator.allocate_licences(lambda offer: offer.is_unnumbered_series)
    placed_ids = frozenset(airing.id for change in changes for airing in change.edit.put)
    problem = replace(_apply_changes(season, changes).base, carried_airing_ids=placed_ids)
    proposal = plan_week(problem, rating_model, job=job.create_subjob(0.2 * bool(changes), 1))
    return replace(proposal, changes=(*changes, *proposal.changes))


def formulate_season(
    season: SeasonProblem, estimator: RatingEstimator, job: JobContext = SILENT_JOB
) -> SeasonFormulation | None:
    """Return the program for `season`, or None if it has no slot or no title to place."""
    replacement_tracks = list(build_replacement_tracks(season))
    removed_ids = {track.slots[0].id for track in replacement_tracks if not track.may_keep}
    ledger = season.base.ledger.replace_airings(
        [airing for airing in season.plan.airings if airing.id not in removed_ids]
    )
    if not (offers := list_offers(season, ledger)):
        return None
    fit = SlotFit(season, offers)
    tracks = [
        *build_run_tracks(season),
        *build_open_tracks(season, fit.count_offers),
        *replacement_tracks,
    ]
    if not tracks:
        return None
    forecast = forecast_tracks(fit, tracks, estimator, job)
    return build_season_formulation(forecast, estimator, ledger) if forecast.fits.any() else None


def _apply_edits(season: SeasonProblem, edits: Sequence[PlanEdit]) -> SeasonProblem:
    if not edits:
        return season
    plan = renumber_episodes(apply_edits(season.plan, edits), season.base.catalogue)
    return season.replace_plan(plan)


def _apply_changes(season: SeasonProblem, changes: Sequence[ProposedChange]) -> SeasonProblem:
    return _apply_edits(season, [change.edit for change in changes])


def _end_expired_series(
    season: SeasonProblem, rating_model: RatingModel
) -> Iterator[ProposedChange]:
    for week_index in range(season.week_count):
        problem = season.get_week_problem(week_index)
        if any(airing.run and airing.id in season.violations for airing in problem.airings):
            estimator = RatingEstimator(problem, rating_model)
            changes = [explain_rights_expiry(*e, estimator) for e in find_rights_expiries(problem)]
            yield from changes
            season = _apply_changes(season, changes)


def _estimate_series_ends(season: SeasonProblem) -> SeasonProblem:
    """End each series of unknown length by estimate, unless its run is protected."""
    base, plan = season.base, season.plan
    if base.scope.gaps_only and not base.scope.estimates_ends:
        return season
    protected_runs = {airing.run for airing in plan.airings if airing.locked or airing.live}
    for run_key, run in plan.runs.items():
        if run_key not in protected_runs and base.get_hold(run.series[-1]) != "fixed":
            plan = end_series_by_estimate(plan, run_key, base.catalogue)
    if plan is season.plan:
        return season
    return season.replace_plan(renumber_episodes(plan, base.catalogue))


class _Allocator:
    """An estimated end enters the proposal only with a successor, as part of that change."""

    def __init__(
        self, season: SeasonProblem, estimator: RatingEstimator, job: JobContext, gain_end: datetime
    ) -> None:
        """The quoted gains count the airings that start before `gain_end`."""
        self._gain_end = gain_end
        self.season, self.estimator, self.job = season, estimator, job
        self.conflicts: list[str] = []
        self.gap: float | None = None
        self.was_interrupted = False
        self._has_reported_plan = False

    def allocate_licences(
        self, is_selected: Callable[[Offer], bool] = lambda offer: True
    ) -> list[ProposedChange]:
        """Solve the season, and return the changes whose offer `is_selected` accepts."""
        formulation = formulate_season(_estimate_series_ends(self.season), self.estimator, self.job)
        if formulation is None:
            return []
        for _ in range(_MAX_ATTEMPTS):
            formulation, result, conflicts = solve_season(
                formulation, self.job, self._report_progress
            )
            self.conflicts += conflicts
            assert result.solution is not None
            solution, self.was_interrupted = result.solution, result.was_interrupted
            allocations = list_allocations(formulation, solution)
            illegal = self._find_illegal_allocations(formulation, allocations)
            if not illegal or self.was_interrupted:
                break
            formulation = _exclude_allocations(formulation, illegal)
        while illegal:
            allocations = list_allocations(
                formulation, solution := np.setdiff1d(solution, [a.column for a in illegal])
            )
            illegal = self._find_illegal_allocations(formulation, allocations)
        if np.isfinite(result.bound) and solution is result.solution:
            self.gap = formulation.program.compute_gap(solution, result.bound)
        offers = formulation.forecast.fit.offers
        allocations = [a for a in allocations if is_selected(offers[a.offer_index])]
        allocations = keep_unfilled_parts(formulation.forecast, allocations)
        return list(
            explain_allocations(
                formulation, allocations, self.season.plan, self.estimator, self._gain_end
            )
        )

    def _build_plan(self, formulation: SeasonFormulation, solution: IntArray) -> Plan:
        edits = [allocation.edit for allocation in list_allocations(formulation, solution)]
        return _apply_edits(self.season, edits).plan

    def _report_progress(self, formulation: SeasonFormulation, result: SearchResult) -> None:
        assert result.solution is not None
        gap, plan = formulation.program.compute_gap(result.solution, result.bound), None
        if not self._has_reported_plan and self.job.on_progress is not SILENT_JOB.on_progress:
            self._has_reported_plan, plan = True, self._build_plan(formulation, result.solution)
        convergence = np.log(max(gap, 1e-6)) / np.log(formulation.program.tolerance)
        text = format_optimality_gap(gap, self.season.week_count)
        self.job.report_progress(0.3 + 0.7 * float(np.clip(convergence, 0, 1)), text, plan)

    def _find_illegal_allocations(
        self, formulation: SeasonFormulation, allocations: Sequence[Allocation]
    ) -> list[Allocation]:
        """Return those whose airings the rule checker rejects once their episodes are numbered."""
        planned = _apply_edits(self.season, [allocation.edit for allocation in allocations])
        airings = formulation.forecast.airings
        return [
            allocation
            for allocation in allocations
            if any(airings[row].id in planned.violations for row in allocation.rows)
        ]


def _exclude_allocations(
    formulation: SeasonFormulation, allocations: Sequence[Allocation]
) -> SeasonFormulation:
    columns, values = formulation.columns, formulation.program.values.copy()
    for allocation in allocations:
        is_same_offer = columns.offer == allocation.offer_index
        values[is_same_offer & (columns.track == allocation.track_index)] = _EXCLUSION_PENALTY
    return replace(formulation, program=replace(formulation.program, values=values))


def _settle_details(
    original: SeasonProblem, allocated: SeasonProblem, rating_model: RatingModel, job: JobContext
) -> Proposal:
    """Run the one-week planner on the first week, and on later ones that it may be able to mend.

    Optional changes to the regular schedule start in the first week, and carry on from there.
    """
    before = {airing.id: airing for airing in original.plan.airings}
    placed = [a for a in allocated.plan.airings if a.title and before.get(a.id) != a]
    placed_ids = frozenset(airing.id for airing in placed)
    unmended: set[tuple[object, ...]] = set()
    previous: set[tuple[object, ...]] = set()

    def select_week(problem: PlanningProblem) -> PlanningProblem | None:
        nonlocal previous
        if problem.plan is not allocated.plan or any(
            p.start < problem.span[1] and problem.span[0] < p.end
            for p in allocated.schedule_problems
        ):
            faults = _list_faults(problem)
        else:
            faults = set()
        if previous and problem.week > original.first_day:
            last_week = replace(problem, week=problem.week - timedelta(7))
            unmended.update(previous & _list_faults(last_week))
        previous = faults - unmended
        replaced = (
            before[a.id]
            for a in problem.airings
            if a.id in placed_ids
            and a.id in before
            and not a.run
            and a.id not in original.violations
        )
        problem = replace(
            problem,
            is_part_of_season=True,
            carried_airing_ids=problem.carried_airing_ids | placed_ids,
            changed_minutes=problem.changed_minutes + sum(a.minutes for a in replaced if a.title),
        )
        if problem.week == original.first_day:
            has_options = any(a.title and a.id not in placed_ids for a in problem.airings)
            if has_options and problem.rules.max_change and not problem.scope.gaps_only:
                return problem
        if not any(fault[0] == "rule" for fault in previous):
            problem = replace(problem, scope=replace(problem.scope, gaps_only=True))
        return problem if previous else None

    return plan_weeks(
        allocated.base, rating_model, original.week_count, select_week=select_week, job=job
    )


def _list_faults(problem: PlanningProblem) -> set[tuple[object, ...]]:
    """Return the week's open time and broken rules, keyed so that a weekly recurrence is equal."""
    return {
        ("rule", p.kind, p.start)
        if p.breaks_rule
        else (p.start.weekday(), p.start.time(), p.end.time())
        for p in problem.schedule_problems
        if p.breaks_rule or p.kind in ("gap", "successor")
    }
