"""Ends a series whose rights expire in mid-run, so that its slots can take a successor.

Removing only this week's airings would shift their episodes into later slots.
"""

from collections.abc import Iterator
from dataclasses import replace

from daypart.core.planning.problem import PlanningProblem
from daypart.core.planning.proposal import PlanEdit
from daypart.core.schedule.episode_numbering import create_run_key
from daypart.core.schedule.licence_ledger import create_transmission, has_lapsed
from daypart.core.schedule.plan import Airing, Run
from daypart.core.schedule.rule_checker import ScheduleProblem


def find_rights_expiries(
    problem: PlanningProblem,
) -> Iterator[tuple[ScheduleProblem, list[Airing], PlanEdit]]:
    """Yield (violation, the run's airings in the week from the expiry on, edit) per expired run."""
    runs, handled_runs = dict(problem.plan.runs), set()
    for first_expired, schedule_problem in _find_expired_airings(problem):
        if first_expired.run in handled_runs:
            continue
        handled_runs.add(first_expired.run)
        remaining_airings = [
            a
            for a in problem.plan.airings
            if a.run == first_expired.run and a.start >= first_expired.start
        ]
        week_airings = [airing for airing in remaining_airings if airing.start < problem.span[1]]
        if any(a.locked or a.live for a in remaining_airings) or not all(
            map(problem.scope.covers_airing, week_airings)
        ):
            continue
        run = runs[first_expired.run]
        season = first_expired.season
        episode_count = problem.get_title(first_expired.title).get_episode_count(season)
        if episode_count is None or first_expired.title not in run.series:
            yield (
                schedule_problem,
                week_airings,
                PlanEdit(put=tuple(airing.replace_title("") for airing in remaining_airings)),
            )
            continue
        series_index = run.series.index(first_expired.title)
        run_key = create_run_key(first_expired.title, runs)
        runs[run_key] = Run(
            run.series[series_index:],
            episode_count + 1,
            run.premiere,
            season=season,
            last_season=season,
        )
        split_runs = {
            first_expired.run: replace(run, series=run.series[: series_index + 1]),
            run_key: runs[run_key],
        }
        yield (
            schedule_problem,
            week_airings,
            PlanEdit(
                put=tuple(replace(a, run=run_key) for a in remaining_airings), runs=split_runs
            ),
        )


def _find_expired_airings(problem: PlanningProblem) -> Iterator[tuple[Airing, ScheduleProblem]]:
    run_airings_by_id = {
        airing.id: airing for airing in problem.airings if airing.run in problem.plan.runs
    }
    for schedule_problem in problem.schedule_problems:
        if (
            schedule_problem.breaks_rule
            and schedule_problem.airing_ids
            and schedule_problem.airing_ids[0] in run_airings_by_id
        ):
            airing = run_airings_by_id[schedule_problem.airing_ids[0]]
            title = problem.get_title(airing.title)
            # An episode's excess repeat does not end its series.
            is_run_spent = schedule_problem.kind == "runs" and (
                airing.lag is None or any(lic.counting == "airing" for lic in title.licences)
            )
            if is_run_spent or has_lapsed(title, create_transmission(airing, problem.channel)):
                yield airing, schedule_problem
