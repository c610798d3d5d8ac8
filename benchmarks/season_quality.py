"""On simulated channels with 30 weeks of history, through the import, the draft and the forecast.

The film channel has three slots a day and 330 films with one run each. The serial channel has four
daily strips with next-day repeats, and 40 series. Of the licences, 40% expire inside the 13 weeks.
A plan is judged by the simulation's true ratings, as its share of the gain of the true optimum
over the mean of 20 random legal plans. The optimum comes from SciPy, on a model of its own.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import LinearConstraint, linear_sum_assignment, milp

from benchmarks.measurement import Measurement
from benchmarks.season_channels import (
    FILM_HOURS,
    FIRST_DAY,
    SimulatedChannel,
    compute_slot_rating,
    get_start,
    simulate_film_channel,
    simulate_serial_channel,
)
from daypart.core.forecast.training import train_forecaster
from daypart.core.planning.planner import plan_weeks
from daypart.core.planning.proposal import Proposal, apply_edits
from daypart.core.services.planning import (
    ForecasterAdapter,
    PlanningRequest,
    build_planning_problem,
    build_season_problem,
    create_proposal,
)

_SEEDS = (81, 82, 83)
_WEEK_COUNT = 13
_RANDOM_PLAN_COUNT = 20
_END = get_start(7 * _WEEK_COUNT, 6)


class _Option(NamedTuple):
    """A legal placement of one title, with its true total rating."""

    name: str
    strip: int
    slots: range
    value: float


def _list_open_strips(channel: SimulatedChannel) -> list[list[list[datetime]]]:
    """Return each strip's open slots, each as its start and those of its repeats."""
    plan = channel.project.plan
    if not plan.runs:
        return [[[get_start(day, hour)]] for day in range(7 * _WEEK_COUNT) for hour in FILM_HOURS]
    strips = defaultdict(list)
    for airing in plan.get_airings_between(datetime.min, _END):
        if not airing.title and airing.lag is None:
            strips[airing.run].append([airing.start])
        elif not airing.title:
            strips[airing.run][-1 - (airing.lag or 0)].append(airing.start)
    return list(strips.values())


def _list_options(channel: SimulatedChannel, strips: list[list[list[datetime]]]) -> list[_Option]:
    options = []
    for strip, slots in enumerate(strips):
        ratings = [sum(map(compute_slot_rating, starts)) for starts in slots]
        for name, title in channel.project.catalogue.items():
            if not any(licence.runs for licence in title.licences):
                continue
            for first in range(len(slots)):
                end = first + (title.episodes or 1)
                # A strip is daily, and the last episode is repeated on the next day.
                days_left = (title.licences[0].available_to - slots[first][0].date()).days
                if days_left >= (title.episodes or 0):
                    value = channel.appeals[name] * sum(ratings[first:end])
                    options.append(_Option(name, strip, range(first, min(end, len(slots))), value))
    return options


def _solve_optimum(options: list[_Option]) -> float:
    if all(len(option.slots) == 1 for option in options):
        names, rows = np.unique([option.name for option in options], return_inverse=True)
        values = np.zeros((len(names), options[-1].strip + 1))
        values[rows, [option.strip for option in options]] = [option.value for option in options]
        return values[linear_sum_assignment(values, maximize=True)].sum()
    row_by_key: dict[object, int] = {}
    entries = [
        (row_by_key.setdefault(key, len(row_by_key)), column)
        for column, option in enumerate(options)
        for key in (option.name, *((option.strip, slot) for slot in option.slots))
    ]
    matrix = sparse.csc_array((np.ones(len(entries)), tuple(np.array(entries).T)))
    # The relaxation is an upper bound, so a share is never overstated.
    result = milp([-option.value for option in options], constraints=LinearConstraint(matrix, ub=1))
    return -result.fun


def _sample_random_value(options: list[_Option], random: Random) -> float:
    by_start = defaultdict(list)
    for option in options:
        by_start[option.strip, option.slots.start].append(option)
    while True:
        used_names, filled, value = set(), set(), 0.0
        # The latest single slots have the fewest titles, so they choose first.
        for key in sorted(by_start, key=lambda key: (-key[0], key[1])):
            if key not in filled:
                if not (choices := [o for o in by_start[key] if o.name not in used_names]):
                    break
                choice = random.choice(choices)
                used_names.add(choice.name)
                filled.update((choice.strip, slot) for slot in choice.slots)
                value += choice.value
        else:
            return value


def _evaluate_proposal(channel: SimulatedChannel, proposal: Proposal) -> tuple[float, int, int]:
    """Return the true rating that the proposal adds, its empty slots and its broken rules."""
    project = channel.project
    planned = project.replace_plan(apply_edits(project.plan, (c.edit for c in proposal.changes)))
    before, after = (
        sum(
            channel.compute_true_rating(a.title, a.start.replace(hour=hour))
            for a in plan.get_airings_between(datetime.min, _END)
            # A film that starts between slots is rated as in the slot that holds its middle.
            for hour in [
                a.start.hour if plan.runs else (a.start + (a.end - a.start) / 2).hour // 2 * 2
            ]
        )
        for plan in (project.plan, planned.plan)
    )
    season = build_season_problem(planned, build_planning_problem(planned, FIRST_DAY), _WEEK_COUNT)
    problems = [problem for problem in season.schedule_problems if problem.start < _END]
    empty_count = sum(not a.title for a in season.airings)
    if not project.plan.runs:
        empty_count = max(len(FILM_HOURS) * 7 * _WEEK_COUNT - len(season.airings) + empty_count, 0)
    return after - before, empty_count, sum(problem.breaks_rule for problem in problems)


def measure_channel(channel: SimulatedChannel, has_weekly_plan: bool) -> list[tuple[float, ...]]:
    """Return (share of the gain, empty slots, broken rules) for the season, then week by week."""
    project = channel.project
    forecaster = train_forecaster(project.dataset, project.expert_settings)
    proposals = [create_proposal(project, forecaster, PlanningRequest(FIRST_DAY, _WEEK_COUNT))]
    if has_weekly_plan:
        problem = build_planning_problem(project, FIRST_DAY)
        proposals.append(plan_weeks(problem, ForecasterAdapter(project, forecaster), _WEEK_COUNT))
    options, random = _list_options(channel, _list_open_strips(channel)), Random(0)
    optimum = _solve_optimum(options)
    baseline = np.mean([_sample_random_value(options, random) for _ in range(_RANDOM_PLAN_COUNT)])
    results = (_evaluate_proposal(channel, proposal) for proposal in proposals)
    return [((value - baseline) / (optimum - baseline), *counts) for value, *counts in results]


def run_benchmark() -> Iterator[Measurement]:
    for name, simulate in (("Film", simulate_film_channel), ("Serial", simulate_serial_channel)):
        results = [measure_channel(simulate(seed), seed == _SEEDS[0]) for seed in _SEEDS]
        yield Measurement(
            f"{name} channel: share of the possible gain, by seed",
            _format_results([result[0] for result in results]),
            f"week by week, first seed: {_format_results(results[0][1:])}",
        )


def _format_results(results: list[tuple[float, ...]]) -> str:
    shares, empty_counts, violation_counts = zip(*results, strict=True)
    return (
        f"{', '.join(f'{share:.0%}' for share in shares)}; {sum(empty_counts)} empty slots, "
        f"{sum(violation_counts)} broken rules"
    )
