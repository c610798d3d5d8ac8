"""Competitors' weekly schedules, converted to airings for the grid."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial

import numpy as np

from daypart.core.history.competitor_edits import AIRED, EDITED, LISTED, USUAL
from daypart.core.history.competitors import build_competitor_grid, list_competitors
from daypart.core.project.project import Project
from daypart.core.schedule.plan import Airing
from daypart.core.services.estimated_ratings import EstimatedSchedule, EstimateTarget
from daypart.core.services.week_forecast import WeekForecast

_MAX_COMPETITORS = 8
"""The number of competitor columns that fit beside one editable column."""
_BASIS_LABELS = {AIRED: "as aired", LISTED: "as listed", USUAL: "its usual day", EDITED: "edited"}


@dataclass(frozen=True, eq=False)
class CompetitorWeek:
    name: str
    airings: tuple[Airing, ...]
    ratings: dict[int, float]
    genres: dict[int, str]
    basis_labels: dict[date, str]
    schedule: EstimatedSchedule
    """One row per airing, whose id is the row's position."""
    is_edited: bool
    """If so, its column is shown even when the edits have emptied it."""

    @cached_property
    def estimated_ids(self) -> set[int]:
        return set(self.schedule.estimates_by_row)

    def apply_estimates(self, week_forecast: WeekForecast) -> CompetitorWeek:
        """Return a copy whose upcoming ratings reflect the estimates on every channel."""
        schedule = replace(self.schedule, project=week_forecast.project)
        ratings = schedule.compute_competitor_ratings(week_forecast.estimated_schedule)
        return replace(self, ratings=dict(enumerate(ratings.tolist())), schedule=schedule)

    def list_estimate_targets(self, airings: Iterable[Airing]) -> list[EstimateTarget]:
        """Return the targets for those of `airings` that have not aired."""
        bases = np.asarray(self.schedule.table["basis"])
        return [self.schedule.get_target(a.id, a) for a in airings if bases[a.id] != AIRED]


def list_competitor_weeks(
    project: Project, week: date, only_name: str | None = None
) -> list[CompetitorWeek]:
    """Return the week of `only_name`, or else of the main competitors, without any estimates."""
    dataset = project.dataset
    names = [name for name in list_competitors(dataset) if only_name in (None, name)]
    return [
        project.cache.view_models.get_or_compute(
            (
                CompetitorWeek,
                name,
                week,
                *(e for e in dataset.competitor_edits if e.channel == name),
            ),
            partial(_build_competitor_week, project, week, name),
            identical=(dataset.history, dataset.listings, dataset.channel),
        )
        for name in names[:_MAX_COMPETITORS]
    ]


def _build_competitor_week(project: Project, week: date, name: str) -> CompetitorWeek:
    grid = build_competitor_grid(project.dataset, name, week)
    starts, durations = grid["start"].tolist(), grid["minutes"].clip(1).astype(int).tolist()
    fields = enumerate(zip(starts, durations, grid["title"].tolist(), strict=True))
    days = project.channel.clock.get_broadcast_days(grid["start"]).tolist()
    # A day takes the basis of its last row, so edited rows are sorted last.
    bases = sorted(zip(days, grid["basis"], strict=True), key=lambda pair: pair[1] == EDITED)
    return CompetitorWeek(
        name,
        tuple(Airing(start, minutes, title, id=row) for row, (start, minutes, title) in fields),
        dict(enumerate(grid["rating"].tolist())),
        dict(enumerate(grid["genre"].tolist())),
        {day: _BASIS_LABELS[basis] for day, basis in bases},
        EstimatedSchedule(project, grid, grid["rating"]),
        any(edit.channel == name for edit in project.competitor_edits),
    )
