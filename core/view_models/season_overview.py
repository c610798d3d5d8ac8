"""What the Season tab and its one-page exports show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan, nan
from typing import TYPE_CHECKING

from daypart.core.job import JobContext
from daypart.core.planning.season.lapsing_runs import LapsingRun, find_lapsing_runs
from daypart.core.project.channel_schedule import FIRST_SCENARIO
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_unaired_day
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rule_checker import ScheduleProblem
from daypart.core.schedule.rules import TimeWindow
from daypart.core.services.week_forecast import (
    WeekForecast,
    create_week_forecast,
    find_project_problems,
)
from daypart.core.text import format_count, format_date
from daypart.core.view_models.problem_groups import ProblemGroup, group_span_problems
from daypart.core.view_models.season_timeline import SeasonBar, SeasonRow, SeasonTimeline
from daypart.core.view_models.season_totals import TotalRow, build_total_rows

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster

WHOLE_DAY, EVENING = "Whole day", "Evening"
_EVENING_HOURS = TimeWindow(18 * 60, 0)
_MAX_WHOLE_DAY_ROWS = 36


@dataclass(frozen=True)
class SeasonFilter:
    hours_name: str = ""
    """A key of `list_hours_choices`. Any other value selects by the number of rows."""
    includes_minor: bool = False
    """Whether to show the rows of repeats and short items."""


def list_hours_choices(project: Project) -> dict[str, TimeWindow]:
    dayparts = {daypart.name: daypart.hours for daypart in project.rules.dayparts}
    return {WHOLE_DAY: TimeWindow(), EVENING: _EVENING_HOURS} | dayparts


class SeasonOverview:
    """Each property is computed on first access. `rows` is fast; the others need the forecast or
    the rule checker.
    """

    def __init__(
        self, project: Project, forecaster: Forecaster | None, row_filter: SeasonFilter
    ) -> None:
        self.project, self._forecaster, self._filter = project, forecaster, row_filter
        self.timeline = SeasonTimeline(project)
        first_day = get_first_unaired_day(project)
        self._span = project.channel.clock.get_day_span(
            first_day, (project.plan.last_day - first_day).days + 1
        )

    @cached_property
    def hours_name(self) -> str:
        if self._filter.hours_name in list_hours_choices(self.project):
            return self._filter.hours_name
        is_long = len(self._select_rows(TimeWindow())) > _MAX_WHOLE_DAY_ROWS
        return EVENING if is_long and self._select_rows(_EVENING_HOURS) else WHOLE_DAY

    @property
    def hours(self) -> TimeWindow:
        return list_hours_choices(self.project)[self.hours_name]

    @cached_property
    def rows(self) -> list[SeasonRow]:
        return self._select_rows(self.hours)

    @cached_property
    def forecasts(self) -> list[WeekForecast]:
        weeks = self.timeline.weeks
        return [create_week_forecast(self.project, self._forecaster, week) for week in weeks]

    @cached_property
    def problems(self) -> list[ScheduleProblem]:
        return find_project_problems(self.project, self._span)

    @cached_property
    def problem_groups(self) -> list[ProblemGroup]:
        groups = group_span_problems(self.project, self.problems, self._span)
        groups += [
            ProblemGroup(f"{bar.label} is cut short", row.label, bar.airings[-1].start, ())
            for row in self.timeline.rows
            for bar in row.bars
            if bar.is_cut_short
        ]
        return sorted(groups, key=lambda group: group.start)

    @cached_property
    def violating_ids(self) -> set[int]:
        """The ids of the airings that break a rule."""
        return {n for problem in self.problems if problem.breaks_rule for n in problem.airing_ids}

    @cached_property
    def lapsing_runs(self) -> list[LapsingRun]:
        plan = self.project.plan
        return find_lapsing_runs(self.project.ledger, plan.first_day, plan.last_day)

    @cached_property
    def totals(self) -> list[TotalRow]:
        return build_total_rows(self.timeline, self.forecasts, self.problems, self.hours)

    @property
    def heading(self) -> str:
        project, channel = self.project, self.project.channel
        dates = f"{format_date(project.plan.first_day)} – {format_date(project.plan.last_day)}"
        parts = (
            f"Season, {dates}",
            project.scenario * (project.scenario != FIRST_SCENARIO),
            channel.name + " (simulated)" * channel.simulated,
        )
        return " · ".join(filter(None, parts))

    @cached_property
    def summary(self) -> str:
        """Counts for the whole day."""
        bars: list[SeasonBar] = [bar for row in self.timeline.rows for bar in row.bars]
        open_runs = {a.run for a in self.project.plan.airings if a.run and not a.title}
        launch_count = sum(bar.is_launch for bar in bars)
        counts = {
            "finale": sum(bar.is_finale for bar in bars),
            "missing successor": len(open_runs),
            "unannounced strand slot": sum(
                len(bar.airings) for bar in bars if bar.kind == "strand"
            ),
        }
        parts = [f"{launch_count or 'No'} launch{'es' * (launch_count != 1)}"]
        parts += [format_count(count, noun) for noun, count in counts.items() if count]
        if unknown_names := {bar.label for bar in bars if bar.has_unknown_length}:
            parts.append(f"{len(unknown_names)} series of unknown length")
        problem_count = len(self.problem_groups)
        parts.append(format_count(problem_count, "problem") if problem_count else "no problems")
        if runs := self.lapsing_runs:
            cost = sum(run.cost for run in runs)
            parts.append(
                f"{format_count(len(runs), 'licence')} with runs that lapse"
                + f", worth {cost:,.0f}" * bool(cost)
            )
        return " · ".join(parts)

    @property
    def footnote(self) -> str:
        unit = self.project.channel.unit
        sentences = (
            f"Ratings{f' ({unit})' * bool(unit)} are projected, over the filled slots.",
            f"Slots and ratings are for {self.hours}; other figures are for the whole day."
            * (self.hours_name != WHOLE_DAY),
            "Repeats and short items are not drawn." * (not self._filter.includes_minor),
        )
        return " ".join(filter(None, sentences))

    def compute_mean_rating(self, airings: Sequence[Airing]) -> float:
        """Return the projected rating of `airings`, weighted by length. NaN if they have none."""
        rated = [airing for airing in airings if airing.id in self._ratings_by_id]
        total = sum(self._ratings_by_id[airing.id] * airing.minutes for airing in rated)
        return total / sum(airing.minutes for airing in rated) if rated else nan

    def format_mean_rating(self, airings: Sequence[Airing]) -> str:
        rating = self.compute_mean_rating(airings)
        return "" if isnan(rating) else self.project.channel.format_rating(rating)

    @cached_property
    def _ratings_by_id(self) -> dict[int, float]:
        return {
            airing.id: rating
            for forecast in self.forecasts
            if forecast.projection is not None
            for airing, rating in zip(
                forecast.airings, forecast.projection["projected"].tolist(), strict=True
            )
            if not isnan(rating)
        }

    def compute_totals(self, *, job: JobContext) -> None:
        """Compute the slow properties, so that the window can do that in a thread."""
        for forecast in self.forecasts:
            _ = forecast.projection
            job.raise_if_cancelled()
        _ = self._ratings_by_id, self.problems, self.totals, self.summary

    def _select_rows(self, hours: TimeWindow) -> list[SeasonRow]:
        return [
            row
            for row in self.timeline.rows
            if (self._filter.includes_minor or not row.is_minor)
            and hours.count_overlap(row.minute, 1)
        ]


def format_lapsing_run(run: LapsingRun) -> str:
    cost = f", worth {run.cost:,.0f}" * bool(run.cost)
    return f"{format_count(run.airing_count, 'airing')} unused on {format_date(run.last_day)}{cost}"
