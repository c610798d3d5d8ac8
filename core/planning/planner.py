"""The planner's entry points: from a `PlanningProblem` to a `Proposal`, one week at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.errors import JobCancelledError
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.planning.changes.change_groups import (
    ChangeGroup,
    add_gap_candidates,
    group_changes,
)
from daypart.core.planning.changes.explanation import ChangeExplainer, explain_rights_expiry
from daypart.core.planning.changes.rights_expiry import find_rights_expiries
from daypart.core.planning.changes.warnings import generate_warnings
from daypart.core.planning.greedy_fill import fill_greedily
from daypart.core.planning.model.candidates import generate_candidates
from daypart.core.planning.model.formulation import build_formulation
from daypart.core.planning.model.infeasibility import relax_conflict
from daypart.core.planning.model.objective import compute_candidate_values
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.problem import PlanningProblem, RatingModel
from daypart.core.planning.proposal import (
    PlanEdit,
    Proposal,
    ProposedChange,
    apply_edits,
    format_optimality_gap,
)
from daypart.core.planning.solver.mip_search import SearchResult, solve_program
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.plan import Plan
from daypart.core.schedule.rule_checker import ScheduleProblem
from daypart.core.text import format_date

_MAX_ATTEMPTS = 4
_EXCLUSION_PENALTY = -1e4


def plan_weeks(
    problem: PlanningProblem,
    rating_model: RatingModel,
    week_count: int = 1,
    *,
    select_week: Callable[[PlanningProblem], PlanningProblem | None] = lambda problem: problem,
    job: JobContext = SILENT_JOB,
) -> Proposal:
    """Plan `week_count` consecutive weeks, each on the result of the last.

    `select_week` may narrow a week's problem, or return None to skip the week. If cancelled, return
    the weeks planned so far.
    """
    original = problem.plan
    proposals: list[tuple[str, Proposal]] = []
    for week_index in range(week_count):
        try:
            subjob = job.create_subjob(week_index / week_count, (week_index + 1) / week_count)
            selected = select_week(problem)
            proposal = (
                plan_week(selected, rating_model, job=subjob)
                if selected
                else Proposal(problem.channel)
            )
        except JobCancelledError:
            if not proposals:
                raise
            break
        if week_index < week_count - 1:
            proposal = _record_vacated_spans(problem, proposal)
        proposals.append((f"Week of {format_date(problem.week)}: " * (week_count > 1), proposal))
        plan = _apply_and_renumber(problem, (change.edit for change in proposal.changes))
        problem = replace(problem, plan=plan, week=problem.week + timedelta(7))
        airings_before, airings_after = (
            {(a.id, a.start): a for a in p.get_airings_between(*problem.span)}
            for p in (original, plan)
        )
        problem = replace(
            problem,
            carried_airing_ids=frozenset(
                airing_id for airing_id, _ in airings_after.keys() - airings_before.keys()
            ),
            changed_minutes=sum(
                airings_before[slot_key].minutes
                for slot_key in airings_before.keys() - airings_after.keys()
                if airings_before[slot_key].title
            ),
        )
    gaps = [proposal.gap for _, proposal in proposals if proposal.gap is not None]
    stop_warnings = ["Planning was stopped before the later weeks."] * (len(proposals) < week_count)
    return Proposal(
        problem.channel,
        problem.rules.objective,
        tuple(change for _, proposal in proposals for change in proposal.changes),
        tuple(
            week_prefix + text for week_prefix, proposal in proposals for text in proposal.conflicts
        ),
        (
            *(
                week_prefix + text
                for week_prefix, proposal in proposals
                for text in proposal.warnings
            ),
            *stop_warnings,
        ),
        max(gaps, default=None),
        len(proposals),
    )


def _record_vacated_spans(problem: PlanningProblem, proposal: Proposal) -> Proposal:
    later_airings = [airing for airing in problem.plan.airings if airing.end > problem.span[1]]
    changes = []
    for change in proposal.changes:
        keys = change.edit.affected_keys
        spans = tuple((airing.start, airing.end) for airing in later_airings if airing.id in keys)
        changes.append(replace(change, vacated_spans=spans))
    return replace(proposal, changes=tuple(changes))


def plan_week(
    problem: PlanningProblem, rating_model: RatingModel, *, job: JobContext = SILENT_JOB
) -> Proposal:
    job.report_progress(0, f"Weighing the titles for the week of {format_date(problem.week)}")
    if expiry_changes := [
        explain_rights_expiry(*expiry, RatingEstimator(problem, rating_model))
        for expiry in find_rights_expiries(problem)
    ]:
        problem = replace(
            problem, plan=_apply_and_renumber(problem, (change.edit for change in expiry_changes))
        )
    proposal = _WeekPlanner(problem, rating_model, job).build_proposal()
    return replace(proposal, changes=(*expiry_changes, *proposal.changes))


def _apply_and_renumber(problem: PlanningProblem, edits: Iterable[PlanEdit]) -> Plan:
    return renumber_episodes(apply_edits(problem.plan, edits), problem.catalogue)


class _WeekPlanner:
    def __init__(
        self, problem: PlanningProblem, rating_model: RatingModel, job: JobContext
    ) -> None:
        self.problem = problem
        self.job = job
        self.estimator = RatingEstimator(problem, rating_model)
        self.candidates = generate_candidates(problem, job)
        self.formulation = build_formulation(
            self.candidates, compute_candidate_values(self.candidates, self.estimator, job)
        )
        self.initial_solution = add_gap_candidates(
            self.candidates, self._select_keepable_blocks(range(self.candidates.keep_count))
        )
        self.conflicts: list[str] = []
        self._existing_violations = {
            self._get_violation_key(schedule_problem)
            for schedule_problem in problem.find_future_violations(problem.plan)
        }
        self._reported_solution: IntArray | None = None
        self._was_interrupted = False

    def build_proposal(self) -> Proposal:
        solution, bound = self.initial_solution, 0.0
        for attempt in range(_MAX_ATTEMPTS if len(self.candidates.pattern) else 0):
            solution, bound = self._solve_program(is_last_attempt=attempt == _MAX_ATTEMPTS - 1)
            violating_groups, incomplete = self._find_unusable_changes(solution)
            if not (violating_groups or incomplete) or self._was_interrupted:
                break
            self._exclude_placements(violating_groups)
            if incomplete:
                self._exclude_incomplete(incomplete, solution, is_final=attempt > 0)
        solution, changes, omitted_count = self._filter_changes(solution)
        plan = _apply_and_renumber(self.problem, (change.edit for change in changes))
        later_violations = [
            violation
            for violation in self._find_new_violations(plan)
            if violation.start >= self.problem.span[1]
        ]
        has_placements = len(self.candidates.pattern) > self.candidates.first_placement
        has_bound = has_placements and np.isfinite(bound)
        notes = list(
            generate_warnings(
                self.candidates,
                replace(self.problem, plan=plan),
                later_violations,
                omitted_count,
                self._was_interrupted,
            )
        )
        if (step := self.candidates.problem.channel.step) != self.problem.channel.step:
            notes.append(f"With so many titles, only starts on every {step} minutes were tried.")
        return Proposal(
            self.problem.channel,
            self.problem.rules.objective,
            tuple(sorted(changes, key=lambda change: change.start)),
            tuple(self.conflicts),
            tuple(notes),
            self.formulation.program.compute_gap(solution, bound) if has_bound else None,
        )

    def _find_unusable_changes(self, solution: IntArray) -> tuple[list[ChangeGroup], list[int]]:
        """Return the groups that break a rule, and the candidates that are placed incompletely."""
        change_groups = group_changes(self.candidates, solution)
        incomplete = [p.candidate for g in change_groups for p in g.incomplete_placements]
        return self._find_violating_groups(change_groups), incomplete

    def _solve_program(self, *, is_last_attempt: bool) -> tuple[IntArray, float]:
        def is_worth_refining(solution: IntArray) -> bool:
            # Unusable changes are excluded, and the next attempt solves the program again.
            return is_last_attempt or not any(self._find_unusable_changes(solution))

        while True:
            program = self.formulation.program
            complete_solution = partial(fill_greedily, self.candidates, program)
            result = solve_program(
                program,
                self.job,
                self._report_progress,
                self.initial_solution,
                complete_solution,
                is_worth_refining=is_worth_refining,
            )
            if result.solution is not None:
                self._was_interrupted = result.was_interrupted
                return result.solution, result.bound
            self.job.raise_if_cancelled()
            self.job.report_progress(0.5, "Finding the rules that conflict")
            program, conflict = relax_conflict(
                self.formulation,
                self.candidates,
                self.initial_solution,
                self.job,
                is_proven=result.is_infeasible,
            )
            self.formulation = replace(self.formulation, program=program)
            self.conflicts.append(conflict)

    def _report_progress(self, result: SearchResult) -> None:
        assert result.solution is not None
        program, partial_plan = self.formulation.program, None
        gap = program.compute_gap(result.solution, result.bound)
        if (
            result.solution is not self._reported_solution
            and self.job.on_progress is not SILENT_JOB.on_progress
        ):
            self._reported_solution = result.solution
            partial_plan = self._build_plan(group_changes(self.candidates, result.solution))
        convergence = np.log(max(gap, 1e-6)) / np.log(max(program.tolerance, 1e-6))
        text = format_optimality_gap(gap)
        self.job.report_progress(0.2 + 0.75 * float(np.clip(convergence, 0, 1)), text, partial_plan)

    def _build_plan(self, change_groups: list[ChangeGroup]) -> Plan:
        return _apply_and_renumber(
            self.problem, (change_group.edit for change_group in change_groups)
        )

    @staticmethod
    def _get_violation_key(schedule_problem: ScheduleProblem) -> object:
        return schedule_problem.kind, schedule_problem.airing_ids or schedule_problem.start

    def _find_new_violations(self, plan: Plan) -> list[ScheduleProblem]:
        return [
            violation
            for violation in self.problem.find_future_violations(plan)
            if self._get_violation_key(violation) not in self._existing_violations
        ]

    def _find_violating_groups(self, change_groups: list[ChangeGroup]) -> list[ChangeGroup]:
        """Return the groups that break a rule in a later week, or by renumbering episodes."""
        new_violations = self._find_new_violations(plan := self._build_plan(change_groups))
        violating_airings = plan.find_airings(
            {
                airing_id
                for schedule_problem in new_violations
                for airing_id in schedule_problem.airing_ids
            }
        )
        series = {
            name for airing in violating_airings for name in (airing.title, airing.run) if name
        }
        return [
            change_group
            for change_group in change_groups
            if any(
                {a.title, a.run} & series
                for placement in change_group.placements
                for a in placement.airings
            )
            or any(
                {block.first_airing.title, block.first_airing.run} & series
                for block in change_group.dropped_blocks
                if not block.violation
            )
        ]

    def _exclude_placements(self, violating_groups: list[ChangeGroup]) -> None:
        candidates = self.candidates
        placements = [
            placement for change_group in violating_groups for placement in change_group.placements
        ]
        moved_subjects = [
            candidates.subject[placement.candidate]
            for placement in placements
            if placement.moved_block
        ]
        succession_patterns = [
            candidates.pattern[placement.candidate]
            for placement in placements
            if placement.predecessor_run
        ]
        is_excluded = np.isin(candidates.subject, moved_subjects) | np.isin(
            candidates.pattern, succession_patterns
        )
        is_excluded[[placement.candidate for placement in placements]] = True
        self._penalise_candidates(is_excluded)

    def _exclude_incomplete(
        self, incomplete: list[int], solution: IntArray, *, is_final: bool
    ) -> None:
        """Exclude the `incomplete` candidates' subjects.

        If `is_final`, also exclude every untried recurring placement, so that the search ends.
        """
        candidates = self.candidates
        is_recurring = candidates.is_recurring[candidates.subject]
        is_recurring &= ~np.isin(candidates.pattern, list(candidates.successions))
        is_excluded = is_recurring & (
            is_final | np.isin(candidates.subject, candidates.subject[incomplete])
        )
        is_excluded[solution] = False
        is_excluded[incomplete] = True
        self._penalise_candidates(is_excluded)

    def _penalise_candidates(self, is_excluded: BoolArray) -> None:
        program = self.formulation.program
        is_excluded[: self.candidates.first_placement] = False
        program = replace(program, values=np.where(is_excluded, _EXCLUSION_PENALTY, program.values))
        self.formulation = replace(self.formulation, program=program)

    def _filter_changes(self, solution: IntArray) -> tuple[IntArray, list[ProposedChange], int]:
        """Revert groups that break a rule and, unless a rule needs them, the incomplete ones and
        the optional ones whose gain is too small or within its error margin.

        Return (solution, changes, number of optional changes omitted).
        """
        omitted_count = 0
        while True:
            change_groups = group_changes(self.candidates, solution)
            violating_groups = [
                change_group
                for change_group in self._find_violating_groups(change_groups)
                if change_group.placements or change_group.vacated_blocks
            ]
            explainer = ChangeExplainer(
                self.candidates, self.estimator, change_groups, self._build_plan(change_groups)
            )
            changes = [
                explainer.explain_change(
                    group_index,
                    change_group,
                    list(self._find_dependent_rules(change_group, solution)),
                )
                for group_index, change_group in enumerate(change_groups)
            ]
            previous_solution = solution
            for change, change_group in sorted(
                zip(changes, change_groups, strict=True), key=lambda pair: pair[0].low
            ):
                if change_group in violating_groups:
                    solution = self._revert_group(change_group, solution)
                elif change_group.incomplete_placements or (
                    change.purpose == "gain"
                    and (change.low <= 0 or change.gain < explainer.get_min_gain(change_group))
                ):
                    reduced_solution = self._revert_group(change_group, solution)
                    if self.formulation.program.is_feasible(reduced_solution):
                        solution = reduced_solution
                        omitted_count += not change_group.incomplete_placements
            if set(solution.tolist()) == set(previous_solution.tolist()):
                return solution, changes, omitted_count

    def _revert_group(self, change_group: ChangeGroup, solution: IntArray) -> IntArray:
        remaining = np.setdiff1d(
            solution, [placement.candidate for placement in change_group.placements]
        )
        return add_gap_candidates(
            self.candidates,
            np.append(remaining, self._select_keepable_blocks(change_group.vacated_blocks)),
        )

    def _select_keepable_blocks(self, block_indices: Iterable[int]) -> IntArray:
        """Return those of `block_indices` that can stay in their current slots."""
        candidates = self.candidates
        return np.array(
            [
                n
                for n in block_indices
                if n < candidates.keep_count and n not in candidates.dependent_blocks
            ],
            np.int64,
        )

    def _find_dependent_rules(self, change_group: ChangeGroup, solution: IntArray) -> Iterator[str]:
        program = self.formulation.program
        if len(program.elastic_rows):
            activity = program.compute_activity(self._revert_group(change_group, solution))
            for row, rule in self.formulation.rule_descriptions.items():
                if not program.lower[row] - 1e-7 <= activity[row] <= program.upper[row] + 1e-7:
                    yield rule
