"""Tracks which changes of a proposal have been accepted, across undo and redo."""

from collections.abc import Collection, Iterable

from daypart.core.planning.proposal import Proposal, apply_edits
from daypart.core.project.project import Project
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rule_checker import ScheduleProblem, find_problems
from daypart.core.services.accepted_proposals import record_accepted_changes


class ProposalReview:
    def __init__(self, project: Project, proposal: Proposal) -> None:
        """`project` is the one that `proposal` was made for."""
        self.proposal, self._base = proposal, project
        self._known_plans: list[tuple[Plan, frozenset[int]]] = [(project.plan, frozenset())]
        """Each plan that this review has produced, with the indices of its changes."""

    def get_accepted_indices(self, project: Project) -> frozenset[int] | None:
        """Return the indices of the changes in `project`, or None if the proposal is stale."""
        if _get_planner_inputs(project) != _get_planner_inputs(self._base):
            return None
        return next((indices for plan, indices in self._known_plans if plan == project.plan), None)

    def include_prerequisites(self, change_indices: Iterable[int]) -> frozenset[int]:
        """Return `change_indices` plus the earlier changes that they depend on."""
        changes, required_indices = self.proposal.changes, set(change_indices)
        affected_keys: set[int | str] = set()
        placed_airings: list[Airing] = []
        for index in reversed(range(len(changes))):
            edit = changes[index].edit
            if (
                index in required_indices
                or edit.affected_keys & affected_keys
                or any(
                    airing.start < end and start < airing.end
                    for start, end in changes[index].vacated_spans
                    for airing in placed_airings
                )
            ):
                placed_airings += edit.put
                required_indices.add(index)
                affected_keys |= edit.affected_keys
                affected_keys |= {airing.run for airing in edit.put if airing.run}
        return frozenset(required_indices)

    def build_plan(self, change_indices: Iterable[int]) -> Plan:
        """Return the original plan with `change_indices` and their prerequisites applied."""
        indices = sorted(self.include_prerequisites(change_indices))
        edits = (self.proposal.changes[index].edit for index in indices)
        return self._base.replace_plan(apply_edits(self._base.plan, edits)).plan

    def accept_changes(self, project: Project, change_indices: Iterable[int]) -> Project:
        """Return `project` with the plan of `build_plan`, and with the changes' reasons recorded.

        `change_indices` must include the changes that are already accepted.
        """
        indices = self.include_prerequisites(change_indices)
        updated = project.replace_plan(self.build_plan(indices))
        self._known_plans.append((updated.plan, indices))
        return record_accepted_changes(self._base, updated, self.proposal, indices)

    def find_new_violations(self, change_indices: Collection[int]) -> list[ScheduleProblem]:
        """Return the violations, such as an exceeded budget, from applying only these changes."""
        base, new_plan = self._base, self.build_plan(change_indices)
        clock = base.channel.clock
        days = (clock.get_broadcast_day(self.proposal.changes[n].start) for n in change_indices)
        violations: list[ScheduleProblem] = []
        for week in sorted(set(map(clock.get_week_start, days))):
            span = clock.get_day_span(week, 7)
            before, after = (
                find_problems(
                    plan, span, base.channel, base.catalogue, base.rules, base.transmissions
                )
                for plan in (base.plan, new_plan)
            )
            existing_keys = {(problem.kind, problem.start) for problem in before}
            violations += [
                problem
                for problem in after
                if problem.breaks_rule and (problem.kind, problem.start) not in existing_keys
            ]
        return violations


def _get_planner_inputs(project: Project) -> tuple[object, ...]:
    """Return the fields, other than the plan, that a proposal depends on."""
    return (
        project.scenario,
        project.channel,
        project.imports,
        project.rules,
        project.catalogue,
        project.expert_settings,
    )
