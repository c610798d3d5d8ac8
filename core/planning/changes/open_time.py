"""Finds why a slot has been left without a title."""

from collections.abc import Sequence

import numpy as np

from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.slot_restrictions import (
    build_budget_mask,
    build_rerun_mask,
    is_binding_strand,
)
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.plan import Airing


def find_open_slot_causes(
    candidates: CandidateSet, problem_after: PlanningProblem, slots: Sequence[Airing]
) -> list[str]:
    """Return, for each of `slots`, the first requirement that leaves no title for it.

    `problem_after` has the proposal applied.
    """
    problem, availability = candidates.problem, candidates.availability
    titles = availability.titles
    is_licensed = np.array([title.is_licensed for title in titles], bool)
    if not slots or not is_licensed.any():
        return ["there is no catalogue"] * len(slots)
    kind_mask = problem.kinds.build_mask(titles, slots, is_freed=problem.frees_kinds)
    budget_mask = build_budget_mask(availability, slots, problem)
    rerun_mask = build_rerun_mask(availability, slots, problem)
    _, min_minutes, max_minutes = availability.slot_lengths.T
    counts = np.array([problem_after.airing_counts[title.name, None] for title in titles])
    is_unused = np.where(availability.is_series, counts == 0, counts < availability.per_week)
    earlier_open_runs = {
        a.run for a in problem.plan.airings if a.run and not a.title and a.start < problem.span[0]
    }
    causes = []
    for index, slot in enumerate(slots):
        has_fixed_length = bool(slot.run) or is_binding_strand(slot, problem)
        start = np.array([max(problem.to_week_minute(slot.start), 0)])
        is_allowed = availability.build_allowed_mask(
            np.arange(len(titles)), start, np.array([1]), problem.channel.clock.day_start
        )[:, 0]
        kind = problem.kinds.get_slot_kind(slot, is_freed=problem.frees_kinds)
        requirements = [
            (kind_mask[:, index], f"no title is of the slot's kind ({kind})"),
            (
                (min_minutes <= slot.minutes)
                & ((slot.minutes <= max_minutes) | (not has_fixed_length)),
                "no title of the slot's kind has the right length",
            ),
            (budget_mask[:, index], "every title that fits is over the strand's budget"),
            (
                availability.is_offered & is_allowed,
                "the titles that fit are on air, resting, or outside their rights or hours",
            ),
            (is_unused, "every title that fits is used elsewhere in the week"),
            (
                np.full(len(titles), slot.run not in earlier_open_runs),
                "the series ends in an earlier week, which must be planned first",
            ),
            (
                rerun_mask[:, index],
                "the reruns that fit would be stray episodes, or may be out of date",
            ),
            (
                ~availability.is_series,
                "only series fit, and none can have a whole run there within its rights and limits",
            ),
        ]
        remaining = is_licensed.copy()
        for mask, cause in requirements:
            remaining &= mask
            if not remaining.any():
                causes.append(cause)
                break
        else:
            limits = "budget, quotas, " * bool(problem.weekly_limits)
            causes.append(f"the titles that are left do not fit the {limits}hours and start times")
    return causes
