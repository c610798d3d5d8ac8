"""Application of a project's estimates to the ratings that the model projects."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyTable, Columns
from daypart.core.columns import concatenate_rows
from daypart.core.errors import DaypartError
from daypart.core.forecast.carry_through import (
    carry_estimates,
    select_anchor_columns,
)
from daypart.core.history.competitor_edits import AIRED
from daypart.core.history.competitors import build_competitor_grid
from daypart.core.history.table_schemas import TIME, build_schedule_columns
from daypart.core.project.estimate_edits import list_estimates, replace_estimates
from daypart.core.project.project import Project
from daypart.core.schedule.estimates import AiringEstimate, EstimateKind, match_estimates
from daypart.core.schedule.plan import Airing


class EstimateTarget(NamedTuple):
    """An airing that can be given an estimate, and the one that it has."""

    channel: str
    airing: Airing
    model_rating: float
    estimate: AiringEstimate | None


@dataclass(frozen=True, eq=False)
class EstimatedSchedule:
    """Airings of one channel, with the model's ratings and the estimates that bear on them."""

    project: Project
    table: AnyTable
    model_ratings: AnyFloatArray

    @cached_property
    def nearby_estimates(self) -> list[AiringEstimate]:
        """The estimates on any channel within a day of the airings."""
        estimates = list_estimates(self.project)
        if not estimates or not len(self.model_ratings):
            return []
        margin, starts = timedelta(days=1), np.asarray(self.table["start"], TIME)
        first, last = starts.min().item() - margin, starts.max().item() + margin
        return [estimate for estimate in estimates if first <= estimate.start <= last]

    @cached_property
    def estimates_by_row(self) -> dict[int, AiringEstimate]:
        return match_estimates(self.nearby_estimates, self.table)

    @cached_property
    def estimated_table(self) -> Columns:
        """The `ANCHOR_COLUMNS` of `table`."""
        return _assign_estimates(self.table, self.model_ratings, self.estimates_by_row)

    @cached_property
    def _channel_names(self) -> list[str]:
        names: list[str] = self.table["channel"].tolist()
        return names

    def get_target(self, row: int, airing: Airing) -> EstimateTarget:
        channel, model_rating = self._channel_names[row], float(self.model_ratings[row])
        return EstimateTarget(channel, airing, model_rating, self.estimates_by_row.get(row))

    def compute_competitor_ratings(self, own_schedule: EstimatedSchedule) -> AnyFloatArray:
        """Return the ratings of a competitor's grid, in which those that have aired are fixed."""
        is_aired = self.table["basis"] == AIRED
        return np.where(is_aired, self.model_ratings, self.compute_ratings(own_schedule))

    def compute_ratings(self, own_schedule: EstimatedSchedule | None = None) -> AnyFloatArray:
        """Return the ratings with every estimate applied. `own_schedule` adds its anchors."""
        if not self.nearby_estimates:
            return self.model_ratings
        project = self.project
        tables = [s.estimated_table for s in (self, own_schedule) if s is not None]
        covered_channels = {project.channel.name, self._channel_names[0]}
        clock = project.channel.clock
        others = [e for e in self.nearby_estimates if e.channel not in covered_channels]
        weeks = {
            (e.channel, clock.get_week_start(clock.get_broadcast_day(e.start))) for e in others
        }
        for channel, week in sorted(weeks):
            tables.append(_build_competitor_anchors(project, channel, week, others))
        anchors = concatenate_rows(tables)
        return carry_estimates(self.estimated_table, anchors)


def set_estimates(
    project: Project,
    targets: Sequence[EstimateTarget],
    kind: EstimateKind,
    value: float,
    note: str = "",
    like: str = "",
) -> Project:
    """Give each of `targets` the estimate. The kind `none` removes theirs."""
    if kind == "percent" and any(math.isnan(target.model_rating) for target in targets):
        raise DaypartError("The model has no projection here yet. Give a rating instead.")
    new = [
        AiringEstimate(
            channel,
            airing.start,
            airing.minutes,
            airing.listed_title,
            kind,
            value,
            note,
            like,
            None if math.isnan(model_rating) else model_rating,
            project.channel.audience,
        )
        for channel, airing, model_rating, _ in targets
        if kind != "none"
    ]
    return replace_estimates(project, [t.estimate for t in targets if t.estimate], new)


def apply_placement_estimates(
    project: Project, table: pd.DataFrame, model_ratings: AnyFloatArray
) -> AnyFloatArray:
    """Return the ratings of independent placements, with the estimated airings' own figures."""
    ratings = model_ratings.copy()
    for row, estimate in EstimatedSchedule(project, table, ratings).estimates_by_row.items():
        is_same = (table["start"] == table["start"].iloc[row]) & (table["title"] == estimate.title)
        ratings[is_same.to_numpy()] = estimate.compute_rating(float(model_ratings[row]))
    return ratings


def _assign_estimates(
    table: AnyTable, model_ratings: AnyFloatArray, estimates: Mapping[int, AiringEstimate]
) -> Columns:
    values = np.full(len(model_ratings), np.nan)
    for row, estimate in estimates.items():
        values[row] = estimate.compute_rating(float(model_ratings[row]))
    return select_anchor_columns(table, model_ratings, values)


def _build_competitor_anchors(
    project: Project, channel: str, week: date, estimates: list[AiringEstimate]
) -> Columns:
    """Return one week of `channel` as the grid shows it, with its estimates."""
    if other := project.other_channels.get(channel):
        # Its plan is not projected while it is hidden, so the stored model ratings stand in.
        airings = other.plan.get_airings_between(*project.channel.clock.get_day_span(week, 7))
        table = build_schedule_columns(airings, channel, project.catalogue)
        matches = match_estimates(estimates, table)
        ratings = [
            matches[row].model_rating if row in matches else None for row in range(len(airings))
        ]
        return _assign_estimates(table, np.array(ratings, float), matches)
    grid = build_competitor_grid(project.dataset, channel, week)
    return _assign_estimates(grid, grid["rating"], match_estimates(estimates, grid))
