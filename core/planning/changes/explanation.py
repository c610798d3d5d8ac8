"""Converts each change group to a `ProposedChange`, with its projected gain and its reason."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from math import hypot

import numpy as np

from daypart.core.planning.changes.change_groups import ChangeGroup
from daypart.core.planning.changes.later_effects import LaterEffects
from daypart.core.planning.changes.placements import PlacedCandidate
from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.model.week_structure import build_measured_mask
from daypart.core.planning.problem import Z80, PlanningProblem
from daypart.core.planning.proposal import ChangePurpose, PlanEdit, ProposedChange, apply_edits
from daypart.core.planning.revenue import compute_revenue
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rule_checker import ScheduleProblem
from daypart.core.schedule.time_format import (
    format_broadcast_time,
    format_duration,
    format_weekdays,
)
from daypart.core.text import format_date

_MAX_LISTED_PLACEMENTS = 4
"""Placements named in the description of a long chain of moves. The rest are only counted."""
_MIN_GAIN_MINUTES, _MIN_GAIN_SHARE = 6, 0.02
"""A gain matters if it is worth this many average minutes, and this share of those it changes."""


@dataclass(frozen=True, slots=True)
class _Valuation:
    minutes: int
    rating: float
    objective_value: float
    standard_error: float
    gross_value: float
    """`objective_value` before the programme's cost."""


def _value_airings(airings: Sequence[Airing], estimator: RatingEstimator) -> dict[int, _Valuation]:
    """Return the forecast valuation of each titled airing or strand, keyed by airing id."""
    problem, titled_airings = estimator.problem, [a for a in airings if a.listed_title]
    if not titled_airings:
        return {}
    table = estimator.build_table(titled_airings)
    ratings = np.nan_to_num(estimator.rating_model.predict_schedule(table))
    standard_errors = np.nan_to_num(estimator.rating_model.predict_placements(table)[1])
    if estimator.maximises_profit:
        break_factors = estimator.predict_retention(table)
        objective_values, objective_errors = (
            compute_revenue(titled_airings, values, break_factors, problem.rules)
            for values in (ratings, standard_errors)
        )
    else:
        objective_values, objective_errors = (
            values * table["minutes"].to_numpy() for values in (ratings, standard_errors)
        )
    measured = build_measured_mask(problem)
    starts = (problem.to_week_minute(airing.start) for airing in titled_airings)
    measured_shares = np.array(
        [
            measured[start : start + airing.minutes].sum() / max(airing.minutes, 1)
            for start, airing in zip(starts, titled_airings, strict=True)
        ]
    )
    gross_values = objective_values * measured_shares
    costs = [
        problem.ledger.compute_cost([airing]) if estimator.maximises_profit and airing.title else 0
        for airing in titled_airings
    ]
    rows = zip(
        titled_airings,
        ratings.tolist(),
        (gross_values - costs).tolist(),
        (objective_errors * measured_shares).tolist(),
        gross_values.tolist(),
        strict=True,
    )
    return {airing.id: _Valuation(airing.minutes, *row) for airing, *row in rows}


class ChangeExplainer:
    """Explains change groups by comparing the week's forecast before and after all of them."""

    def __init__(
        self,
        candidates: CandidateSet,
        estimator: RatingEstimator,
        change_groups: list[ChangeGroup],
        plan_after: Plan,
    ) -> None:
        self.candidates, self.problem = candidates, candidates.problem
        airings_after = plan_after.get_airings_between(*self.problem.span)
        self._later_effects = LaterEffects(self.problem, plan_after)
        self.values_before, self.values_after = (
            _value_airings(item, estimator) for item in (self.problem.airings, airings_after)
        )
        self._gain_divisor = _get_gain_divisor(estimator)
        group_by_airing_id = {
            airing.id: group_index
            for group_index, item in enumerate(change_groups)
            for airing in item.airings
        }
        self._lead_in_gains = [0.0] * len(change_groups)
        """Per change group, the gain of the following programmes from their new lead-ins."""
        group_by_follower_id = {
            second.id: group_by_airing_id[first.id]
            for week_airings in (self.problem.airings, airings_after)
            for first, second in pairwise(week_airings)
            if first.id in group_by_airing_id and second.id not in group_by_airing_id
            if second.start - first.end <= MAX_JUNCTION_MINUTES * MINUTE
        }
        for airing_id in (
            group_by_follower_id.keys() & self.values_before.keys() & self.values_after.keys()
        ):
            self._lead_in_gains[group_by_follower_id[airing_id]] += (
                self.values_after[airing_id].objective_value
                - self.values_before[airing_id].objective_value
            )

    def explain_change(
        self, group_index: int, change_group: ChangeGroup, required_by_rules: Sequence[str]
    ) -> ProposedChange:
        """Build a group's `ProposedChange`.

        `required_by_rules` lists the weekly rules that fail without it.
        """
        old_values = [
            self._value_block(block.airings, self.values_before)
            for block in change_group.vacated_blocks.values()
        ]
        old_values += [
            self._value_block([slot], self.values_before) for slot in change_group.filled_strands
        ]
        new_values = [
            self._value_block(item.airings, self.values_after) for item in change_group.placements
        ]
        gain = sum(item.objective_value for item in new_values) - sum(
            item.objective_value for item in old_values
        )
        error_margin = Z80 * hypot(*(item.standard_error for item in (*old_values, *new_values)))
        reasons = list(
            dict.fromkeys(
                block.violation.text
                for block in change_group.vacated_blocks.values()
                if block.violation
            )
        )
        reasons += [f"Needed for the rule that {rule}" for rule in required_by_rules]
        filled_minutes = self._count_filled_minutes(change_group)
        is_fill = filled_minutes > MAX_JUNCTION_MINUTES * bool(change_group.vacated_blocks)
        purpose: ChangePurpose = "rule" if reasons else "fill" if is_fill else "gain"
        if is_fill and not any(block.violation for block in change_group.vacated_blocks.values()):
            reasons.append(_describe_filled_time(change_group, filled_minutes))
        if new_values:
            reasons.append(self._format_rating_comparison(new_values, old_values))
        reasons += self._describe_side_effects(change_group, self._lead_in_gains[group_index], gain)
        lead_in_gain = self._lead_in_gains[group_index]
        # Costs, and the audience of time that was or becomes open, are not scaled.
        audience_gain = lead_in_gain + sum(item.gross_value for item in new_values)
        audience_gain -= sum(item.gross_value for item in old_values)
        is_swap = bool(old_values and new_values) and not is_fill
        correction = (self.problem.gain_scale - 1) * audience_gain * is_swap
        return ProposedChange(
            min(airing.start for airing in change_group.airings),
            _describe_change_group(change_group, self.problem),
            " ".join(f"{reason}." for reason in reasons),
            purpose,
            (gain + lead_in_gain + correction) / self._gain_divisor,
            error_margin / self._gain_divisor,
            change_group.edit,
        )

    def get_min_gain(self, change_group: ChangeGroup) -> float:
        """Return the smallest gain for which `change_group` matters to the channel."""
        week = _sum_valuations(list(self.values_before.values()))
        changed_minutes = sum(
            airing.minutes
            for block in change_group.vacated_blocks.values()
            for airing in block.airings
        )
        minutes = max(_MIN_GAIN_MINUTES, _MIN_GAIN_SHARE * changed_minutes)
        return minutes * week.gross_value / max(week.minutes, 1) / self._gain_divisor

    def _count_filled_minutes(self, change_group: ChangeGroup) -> int:
        """Return the open minutes that the group fills, net of the minutes that it vacates."""
        placed_minutes = sum(
            airing.minutes for placement in change_group.placements for airing in placement.airings
        )
        structure, problem = self.candidates.structure, self.problem
        filled = structure.filled | ~structure.plannable
        open_minutes = sum(
            int(
                (
                    ~filled[
                        problem.to_week_minute(airing.start) : problem.to_week_minute(airing.end)
                    ]
                ).sum()
            )
            for placement in change_group.placements
            for airing in placement.airings
        )
        vacated_minutes = sum(
            airing.minutes
            for block in change_group.vacated_blocks.values()
            for airing in block.airings
        )
        return min(open_minutes, placed_minutes - vacated_minutes)

    @staticmethod
    def _value_block(airings: Iterable[Airing], values_by_id: dict[int, _Valuation]) -> _Valuation:
        """Sum the valuations of `airings`.

        Errors within one title are fully correlated, so they add linearly.
        """
        return _sum_valuations(
            [values_by_id[airing.id] for airing in airings if airing.id in values_by_id]
        )

    def _format_rating_comparison(
        self, new_values: list[_Valuation], old_values: list[_Valuation]
    ) -> str:
        channel = self.problem.channel
        new_total, old_total = _sum_valuations(new_values), _sum_valuations(old_values)
        decimals = channel.decimals + (
            channel.format_rating(new_total.rating) == channel.format_rating(old_total.rating)
        )
        text = f"Projected at {new_total.rating:,.{decimals}f}"
        if old_total.minutes:
            text += f" against {old_total.rating:,.{decimals}f}"
        minutes = new_total.minutes
        return f"{text} over {format_duration(minutes)}"

    def _describe_side_effects(
        self, change_group: ChangeGroup, lead_in_gain: float, gain: float
    ) -> Iterable[str]:
        problem = self.problem
        for placement in change_group.placements[:_MAX_LISTED_PLACEMENTS]:
            pattern = problem.title_patterns.get(placement.title)
            if pattern and not placement.moved_block:
                yield f"{placement.title} last aired on {format_date(pattern.last_aired)}"
        if abs(lead_in_gain) > 0.15 * abs(gain):
            yield f"It is a {'stronger' if lead_in_gain > 0 else 'weaker'} lead-in to what follows"
        if problem.rules.objective == "profit":
            cost_saving = sum(
                problem.ledger.compute_cost(block.airings)
                for block in change_group.vacated_blocks.values()
            )
            cost_saving -= sum(
                problem.ledger.compute_cost(placement.airings)
                for placement in change_group.placements
            )
            if round(cost_saving):
                yield f"It costs {abs(cost_saving):,.0f} {'less' if cost_saving > 0 else 'more'}"
        if later_effects := self._later_effects.describe_edit(change_group.edit):
            yield later_effects
        elif problem.week + timedelta(7) <= problem.plan.last_day and any(
            block.is_recurring for block in change_group.vacated_blocks.values()
        ):
            yield "Later weeks stay as they are"


def explain_rights_expiry(
    schedule_problem: ScheduleProblem,
    airings: list[Airing],
    edit: PlanEdit,
    estimator: RatingEstimator,
) -> ProposedChange:
    """Build the change that ends a series early. Refilling its slots is a separate change."""
    problem, name = estimator.problem, airings[0].title
    lost_value = _sum_valuations(
        list(_value_airings([a for a in airings if a.title == name], estimator).values())
    )
    gain_divisor = _get_gain_divisor(estimator)
    description = (
        f"End {name} before {format_broadcast_time(airings[0].start, problem.channel.clock)}"
    )
    reason = f"{schedule_problem.text}. Its slots go to whatever follows it."
    plan_after = renumber_episodes(apply_edits(problem.plan, [edit]), problem.catalogue)
    if later_effects := LaterEffects(problem, plan_after).describe_edit(edit):
        reason += f" {later_effects}."
    return ProposedChange(
        airings[0].start,
        description,
        reason,
        "rule",
        -lost_value.objective_value / gain_divisor,
        Z80 * lost_value.standard_error / gain_divisor,
        edit,
    )


def _get_gain_divisor(estimator: RatingEstimator) -> int:
    """Return 1 for profit, which is a total, or the measured minutes for mean rating."""
    return (
        1
        if estimator.maximises_profit
        else max(int(build_measured_mask(estimator.problem).sum()), 1)
    )


def _sum_valuations(valuations: list[_Valuation]) -> _Valuation:
    minutes = sum(valuation.minutes for valuation in valuations)
    rating = sum(valuation.rating * valuation.minutes for valuation in valuations) / (minutes or 1)
    return _Valuation(
        minutes,
        rating,
        sum(valuation.objective_value for valuation in valuations),
        sum(valuation.standard_error for valuation in valuations),
        sum(valuation.gross_value for valuation in valuations),
    )


def _describe_filled_time(change_group: ChangeGroup, filled_minutes: int) -> str:
    if any(placement.predecessor_run for placement in change_group.placements):
        return "The series in this slot ends"
    if change_group.vacated_blocks:
        return f"It also fills {filled_minutes} min that had no title"
    if len(names := {slot.strand for slot in change_group.filled_strands}) == 1:
        return f"{names.pop()} had no title"
    return "Nothing was scheduled"


def _describe_change_group(change_group: ChangeGroup, problem: PlanningProblem) -> str:
    descriptions = [
        _describe_placement(placement, problem) for placement in change_group.placements
    ]
    if len(descriptions) > _MAX_LISTED_PLACEMENTS + 1:
        descriptions[_MAX_LISTED_PLACEMENTS:] = [
            f"{len(descriptions) - _MAX_LISTED_PLACEMENTS} more placements"
        ]
    dropped = change_group.dropped_blocks
    names = ", ".join(dict.fromkeys(block.first_airing.title for block in dropped))
    if not descriptions:
        return f"Take off {names}, {_format_slot_times(dropped[0].airings, problem)}"
    text = "; ".join(descriptions)
    if not dropped:
        return text
    return f"{text}, in place of {names}" if len(descriptions) == 1 else f"{text}; take off {names}"


def _describe_placement(placement: PlacedCandidate, problem: PlanningProblem) -> str:
    slot_times = _format_slot_times(placement.airings, problem)
    if placement.moved_block:
        old_times = _format_slot_times(placement.moved_block.airings, problem)
        return f"Move {placement.title} from {old_times} to {slot_times}"
    if placement.predecessor_run:
        predecessor = problem.plan.runs[placement.predecessor_run].series[-1]
        return f"Follow {predecessor} with {placement.title}, {slot_times}"
    return f"{'Start' if placement.new_run else 'Show'} {placement.title}, {slot_times}"


def _format_slot_times(airings: Sequence[Airing], problem: PlanningProblem) -> str:
    original_airings = [airing for airing in airings if airing.lag is None] or list(airings)
    days = sorted(
        {problem.channel.clock.get_broadcast_day(airing.start) for airing in original_airings}
    )
    return f"{format_weekdays(days)} {original_airings[0].start:%H:%M}"
