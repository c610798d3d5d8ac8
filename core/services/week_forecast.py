"""One week of the current plan, with its projection and its problems."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyTable, Columns
from daypart.core.forecast.carry_through import adjust_projection
from daypart.core.forecast.strand_ranges import blend_strand_ranges
from daypart.core.history.channel_dataset import select_channel_rows
from daypart.core.history.table_schemas import build_schedule_columns, build_schedule_table
from daypart.core.project.project import Project
from daypart.core.schedule.clock import MINUTES_PER_WEEK, Span
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rule_checker import ScheduleProblem, find_problems
from daypart.core.schedule.simulcasts import find_simulcasts
from daypart.core.schedule.stale_repeats import find_stale_repeats
from daypart.core.services.estimated_ratings import EstimatedSchedule, EstimateTarget

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster, ScheduleForecast
    from daypart.core.services.edit_evaluation import PlacementOption


@dataclass(frozen=True, eq=False)
class WeekForecast:
    """One week of the current plan. Each property is computed on first access."""

    project: Project
    forecaster: Forecaster | None
    week: date
    placement_cache: dict[str, list[PlacementOption]] = field(
        default_factory=dict, init=False, repr=False
    )
    """Results of `rank_placements` for this week, by title."""

    @property
    def span(self) -> Span:
        return self.project.channel.clock.get_day_span(self.week, 7)

    @cached_property
    def airings(self) -> tuple[Airing, ...]:
        return self.project.plan.get_airings_between(*self.span)

    @cached_property
    def table(self) -> pd.DataFrame:
        return build_schedule_table(self.airings, self.project.channel.name, self.project.catalogue)

    @cached_property
    def columns(self) -> Columns:
        """`table` as arrays."""
        project = self.project
        return build_schedule_columns(self.airings, project.channel.name, project.catalogue)

    @cached_property
    def projection_columns(self) -> Columns | None:
        """One row per airing, or None without a forecaster or airings. Do not modify it."""
        if self.model_forecast is None:
            return None
        columns, schedule = self.model_forecast.columns, self.estimated_schedule
        if not schedule.nearby_estimates:
            return columns
        return columns | adjust_projection(columns, schedule.compute_ratings())

    @cached_property
    def projection(self) -> pd.DataFrame | None:
        """`projection_columns` as a frame."""
        return None if self.projection_columns is None else pd.DataFrame(self.projection_columns)

    @cached_property
    def ratings(self) -> np.ndarray:
        """The projected rating of each airing; NaN where there is none."""
        if self.projection_columns is None:
            return np.full(len(self.airings), np.nan)
        return self.projection_columns["projected"]

    @cached_property
    def estimated_schedule(self) -> EstimatedSchedule:
        forecast = self.model_forecast
        ratings = self.ratings if forecast is None else forecast.columns["projected"]
        return EstimatedSchedule(self.project, self.columns, ratings)

    def list_estimate_targets(self, airings: Iterable[Airing]) -> list[EstimateTarget]:
        """Return the targets for those of `airings` that are in this week and not open slots."""
        return [
            self.estimated_schedule.get_target(self._rows_by_id[airing.id], airing)
            for airing in airings
            if airing.id in self._rows_by_id and airing.listed_title
        ]

    @cached_property
    def estimated_ids(self) -> set[int]:
        return {self.airings[row].id for row in self.estimated_schedule.estimates_by_row}

    @cached_property
    def _rows_by_id(self) -> dict[int, int]:
        return {airing.id: row for row, airing in enumerate(self.airings)}

    @cached_property
    def model_forecast(self) -> ScheduleForecast | None:
        """The projection without the user's estimates."""
        if self.forecaster is None or not self.airings:
            return None
        forecast, minutes = self._forecast_columns(self.columns), self.columns["minutes"]
        usual_minutes = np.array(self._list_usual_minutes(), minutes.dtype)
        if not (is_lengthened := usual_minutes < minutes).any():
            return forecast
        # The model would take a longer slot for another kind of programme.
        usual = self._forecast_columns(self.columns | {"minutes": usual_minutes})

        def merge_columns(if_lengthened: Columns, other: Columns) -> Columns:
            return {
                name: np.where(is_lengthened, if_lengthened[name], other[name]) for name in other
            }

        return replace(
            forecast,
            columns=merge_columns(usual.columns, forecast.columns),
            compute_components=lambda: merge_columns(usual.components, forecast.components),
        )

    def _list_usual_minutes(self) -> list[int]:
        """Return each airing's length, less any time beyond both its drafted slot and its title."""
        project, lengths = self.project, []
        drafted = {a.slot: a for a in project.baseline.get_airings_between(*self.span) if a.slot}
        for airing in self.airings:
            minutes, slot = airing.minutes, drafted.get(airing.slot)
            if slot and slot.minutes < minutes:
                title = project.catalogue.get(airing.title)
                is_drafted = (airing.title, airing.episode_count) == (
                    slot.title,
                    slot.episode_count,
                )
                title_minutes = 0 if is_drafted or not title else title.minutes
                minutes = min(minutes, max(slot.minutes, title_minutes * airing.episode_count))
            lengths.append(minutes)
        return lengths

    def _forecast_columns(self, schedule: Columns) -> ScheduleForecast:
        project, forecaster, cache = self.project, self.forecaster, self.project.cache.projections
        assert forecaster is not None

        def compute_forecast() -> ScheduleForecast:
            # A week with a lengthened airing has two forecasts.
            previous = cache.list_latest(2)
            forecast = forecaster.forecast_schedule(
                schedule, project.catalogue, project.expert_settings, previous
            )
            own_history = select_channel_rows(project.history, project.channel.name)
            columns = blend_strand_ranges(forecast.columns, self.airings, own_history)
            return replace(forecast, columns=columns)

        # Undo, locking, a drop after a drag and a licence edit all leave the model's inputs as
        # they were in a recent projection.
        return cache.get_or_compute(
            (project.imports, *map(_to_hashable, schedule.values())),
            compute_forecast,
            identical=(forecaster, project.expert_settings),
        )

    @cached_property
    def problems(self) -> list[ScheduleProblem]:
        return find_project_problems(self.project, self.span)

    @cached_property
    def mean_rating(self) -> float:
        """The projected rating over the week's filled slots, weighted by their length."""
        return _compute_weighted_mean(self.ratings, self.columns["minutes"])

    @cached_property
    def minute_ratings(self) -> np.ndarray:
        """The projected rating for each minute from the start of the week; NaN where there is
        none.
        """
        return expand_to_minutes(self.columns, self.ratings, self.span[0])

    @cached_property
    def change_from_last_week(self) -> float:
        """The projected mean minus that of the last seven rated days, over the minutes in both."""
        latest = self.project.latest_week
        change = self.minute_ratings - expand_to_minutes(
            latest, latest["rating"].to_numpy(), self.span[0]
        )
        return _compute_weighted_mean(change, np.ones(MINUTES_PER_WEEK))


def find_project_problems(project: Project, span: Span) -> list[ScheduleProblem]:
    """Return the current plan's problems in `span`, including warnings, in time order."""
    problems = find_problems(
        project.plan,
        span,
        project.channel,
        project.catalogue,
        project.rules,
        project.transmissions,
    )
    problems += find_stale_repeats(project.plan, span, project.channel.clock)
    for other in project.other_channels.values():
        problems += find_simulcasts(
            project.plan.get_airings_between(*span), span, other.channel, other.plan
        )
    return sorted(problems, key=lambda problem: problem.start)


def create_week_forecast(
    project: Project, forecaster: Forecaster | None, week: date
) -> WeekForecast:
    return WeekForecast(project, forecaster, project.channel.clock.get_week_start(week))


def _to_hashable(values: np.ndarray) -> object:
    return tuple(values.tolist()) if values.dtype == object else values.tobytes()


def _compute_weighted_mean(values: np.ndarray, weights: np.ndarray) -> float:
    is_valid = ~np.isnan(values)
    return (
        float(np.average(values[is_valid], weights=weights[is_valid])) if is_valid.any() else np.nan
    )


def expand_to_minutes(table: AnyTable, ratings: np.ndarray, week_start: datetime) -> np.ndarray:
    """Return `ratings` per minute of the week, wrapping other weeks onto it by weekday; NaN
    elsewhere.
    """
    lengths = np.asarray(table["minutes"], np.int64)
    starts = (np.asarray(table["start"], "datetime64[m]") - np.datetime64(week_start, "m")).astype(
        np.int64
    )
    minutes = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
    minute_ratings = np.full(MINUTES_PER_WEEK, np.nan)
    minute_ratings[minutes % MINUTES_PER_WEEK] = np.repeat(ratings, lengths)
    return minute_ratings
