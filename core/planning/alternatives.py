"""Ranks the titles that could take one slot while the rest of the week is unchanged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from daypart.core.array_types import IntArray
from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.planning.model.slot_restrictions import build_budget_mask
from daypart.core.planning.model.title_availability import build_title_availability
from daypart.core.planning.problem import Z80, PlanningProblem, RatingModel
from daypart.core.planning.revenue import compute_revenue
from daypart.core.schedule.episode_numbering import queue_successor
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rule_checker import get_placement_error
from daypart.core.schedule.weekly_limits import group_by_title_period


@dataclass(frozen=True, slots=True)
class SlotAlternative:
    airing: Airing
    """The slot's airing with the alternative title."""
    projected: float
    low: float
    high: float
    rating_change: float
    """`projected` minus the slot's current title's. An open slot has a rating of 0."""
    gain: float
    """The quoted gain: `rating_change`, times the gain scale if a title is replaced."""
    successor_of: str = ""
    """Key of the run that this series would be queued behind, or ""."""

    @property
    def title(self) -> str:
        return self.airing.title

    def apply_to(self, plan: Plan) -> Plan:
        """Return `plan` with this alternative applied.

        The caller must then call `renumber_episodes`.
        """
        if self.successor_of:
            return queue_successor(plan, self.successor_of, self.title)
        return plan.replace_airings(put=[self.airing])


class AlternativeRanker:
    """Ranks alternatives for any slot of one week. The per-week work is done once."""

    def __init__(self, problem: PlanningProblem) -> None:
        self._problem = problem
        self._availability = build_title_availability(problem)
        self._limit_usages = [
            (limit, limit.compute_usage(problem.airings)) for limit in problem.weekly_limits
        ]

    def rank_alternatives(
        self, slot: Airing, rating_model: RatingModel, gain_scale: float = 1.0
    ) -> list[SlotAlternative]:
        """Return the legal alternatives for `slot`, best objective value first.

        Each rating is reduced by one standard error for the ranking.
        """
        problem = self._problem
        if slot.locked or not problem.span[0] <= slot.start < problem.span[1]:
            return []
        options = list(self._find_legal_options(slot))
        if not options:
            return []
        airings = [*(airing for airing, _ in options), slot]
        table = build_schedule_table(airings, problem.channel.name, problem.catalogue)
        ratings, standard_errors = map(np.nan_to_num, rating_model.predict_placements(table))
        objective_values = ratings - standard_errors
        if problem.rules.objective == "profit":
            objective_values = compute_revenue(
                airings, objective_values, rating_model.predict_break_factors(table), problem.rules
            )
            objective_values -= [problem.ledger.compute_cost([airing]) for airing in airings]
        margins, changes = Z80 * standard_errors, ratings - ratings[-1]
        return [
            SlotAlternative(
                airings[index],
                projected=float(ratings[index]),
                low=float(max(ratings[index] - margins[index], 0)),
                high=float(ratings[index] + margins[index]),
                rating_change=float(changes[index]),
                gain=float(changes[index]) * (gain_scale if slot.listed_title else 1),
                successor_of=options[index][1],
            )
            for index in np.argsort(-objective_values[:-1], kind="stable").tolist()
        ]

    def _find_legal_options(self, slot: Airing) -> Iterator[tuple[Airing, str]]:
        """Yield (`slot` with another title, key of the run that the title would succeed or "")."""
        problem, availability = self._problem, self._availability
        open_run_slots = [a for a in problem.airings if a.run and a.run == slot.run and not a.title]
        for row in self._find_fitting_titles(slot).tolist():
            name = availability.titles[row].name
            is_successor = bool(availability.is_series[row]) and slot in open_run_slots
            old_airings = open_run_slots if is_successor else [slot]
            new_airings = [airing.replace_title(name) for airing in old_airings]
            if (
                name != slot.title
                and not problem.is_outdated_rerun(availability.titles[row])
                and availability.episodes_left[row] >= sum(a.lag is None for a in old_airings)
                and all(map(self._is_legal_placement, new_airings))
                and self._is_within_frequency_limits(row, new_airings)
                and self._is_within_weekly_limits(old_airings, new_airings)
            ):
                premiere = False if availability.is_repeat[row] else None
                new_airing = replace(slot.replace_title(name), premiere=premiere)
                yield new_airing, slot.run if is_successor else ""

    def _find_fitting_titles(self, slot: Airing) -> IntArray:
        """Return the rows of the offered titles whose kind, length, cost and rights suit `slot`."""
        problem, availability, channel = self._problem, self._availability, self._problem.channel
        _, min_minutes, max_minutes = availability.slot_lengths.T
        fits = (min_minutes <= slot.minutes) & (slot.minutes <= max_minutes)
        fits &= build_budget_mask(availability, [slot], problem)[:, 0]
        rows = np.flatnonzero(availability.is_offered & fits)
        titles = [availability.titles[row] for row in rows.tolist()]
        rows = rows[problem.kinds.build_mask(titles, [slot], is_freed=problem.frees_kinds)[:, 0]]
        starts = np.array([self._problem.to_week_minute(slot.start)])
        is_allowed = availability.build_allowed_mask(
            rows, starts, np.array([slot.minutes]), channel.clock.day_start
        )
        return rows[is_allowed[:, 0]]

    def _is_legal_placement(self, airing: Airing) -> bool:
        problem = self._problem
        rules = problem.effective_rules
        return not get_placement_error(airing, problem.channel, problem.catalogue, rules)

    def _is_within_frequency_limits(self, row: int, new_airings: list[Airing]) -> bool:
        per_day, per_week = self._availability.per_day[row], self._availability.per_week[row]
        groups = group_by_title_period(new_airings, self._problem.channel.clock)
        return all(
            self._problem.airing_counts[name, day] + len(group) <= (per_day if day else per_week)
            for (name, day), group in groups.items()
        )

    def _is_within_weekly_limits(
        self, old_airings: list[Airing], new_airings: list[Airing]
    ) -> bool:
        """Return whether every limit is satisfied after the replacement, or violated no further."""
        return all(
            limit.allows_change(
                usage, usage + limit.compute_usage(new_airings) - limit.compute_usage(old_airings)
            )
            for limit, usage in self._limit_usages
        )
