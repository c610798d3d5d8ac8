"""The grid's immutable model: columns of slots with their ratings and problems."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property

import numpy as np

from daypart.core.project.publishing import find_unpublished_changes
from daypart.core.reports.aired_week import AiredWeek
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, Span
from daypart.core.schedule.edits.placement import subtract_spans
from daypart.core.schedule.holidays import list_day_labels
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.publications import AiringChange
from daypart.core.schedule.rule_checker import ScheduleProblem
from daypart.core.schedule.timetable import (
    TimetableColumn,
    TimetableSlot,
    build_day_column,
    build_merged_column,
    build_timetable,
    format_weekday,
)
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.aired_text import format_share
from daypart.ui.grid.competitor_model import CompetitorWeek
from daypart.ui.grid.view_settings import COMPETITORS_VIEW, TIMETABLE_VIEW

MinuteRange = tuple[int, int]
"""Start and end, in broadcast minutes."""
GridLocation = tuple[int, int, int]
"""Column index, start minute and end minute."""


@dataclass(frozen=True)
class GridColumn:
    timetable_column: TimetableColumn
    heading: str
    note: str = ""
    """Second header line: a holiday, a clock change, or the source of a competitor's schedule."""
    competitor: CompetitorWeek | None = None
    unmeasured_ranges: tuple[MinuteRange, ...] = ()
    is_special_day: bool = False
    """Whether `note` reports a holiday or a clock change."""
    is_aired: bool = False
    """Whether the column shows the channel's own past, which is read-only."""


@dataclass(frozen=True, eq=False)
class GridModel:
    week_forecast: WeekForecast
    aired_week: AiredWeek
    view_mode: str
    day: date
    competitors: Sequence[CompetitorWeek] = ()
    proposed_ids: Set[int] = field(default_factory=frozenset)
    """IDs of the airings that differ from the current plan, during a preview."""

    @cached_property
    def columns(self) -> list[GridColumn]:
        project, week = self.week_forecast.project, self.week_forecast.week
        clock, aired_week = project.channel.clock, self.aired_week
        if self.view_mode == TIMETABLE_VIEW:
            timetable_columns = build_timetable(
                (aired_week if aired_week.is_whole_week else self.week_forecast).airings,
                clock,
                week,
            )
        else:
            days = [self.day] if self.view_mode == COMPETITORS_VIEW else clock.get_week_days(week)
            nearby_airings = (
                aired_week.airings
                if day in aired_week.days
                else project.plan.get_airings_between(*clock.get_day_span(day - timedelta(1), 2))
                for day in days
            )
            timetable_columns = [
                build_day_column(airings, clock, day)
                for airings, day in zip(nearby_airings, days, strict=True)
            ]
        return [
            grid_column
            for column in timetable_columns
            for grid_column in self._build_columns(column)
        ]

    @cached_property
    def editable_indices(self) -> list[int]:
        """Indices of the channel's own columns, which alone take drags and selections."""
        return [
            index
            for index, grid_column in enumerate(self.columns)
            if grid_column.competitor is None
        ]

    @cached_property
    def ratings(self) -> dict[int, float]:
        airing_ids = (airing.id for airing in self.week_forecast.airings)
        return dict(zip(airing_ids, self.week_forecast.ratings.tolist(), strict=True))

    @cached_property
    def rating_scale_max(self) -> float:
        """The 97th percentile of the ratings, so that an outlier cannot compress the scale."""
        sources = (self.ratings, *(competitor.ratings for competitor in self.competitors))
        positive_ratings = [
            rating for source in sources for rating in source.values() if rating > 0
        ]
        return float(np.quantile(positive_ratings, 0.97)) if positive_ratings else 1.0

    @cached_property
    def mean_rating_texts(self) -> list[str]:
        """Each column's mean rating, formatted for its header."""
        means = (
            self.compute_mean_rating(grid_column, grid_column.timetable_column.slots)
            for grid_column in self.columns
        )
        return [
            self.week_forecast.project.channel.format_rating(mean) if not math.isnan(mean) else ""
            for mean in means
        ]

    @cached_property
    def problems_by_airing(self) -> dict[int, list[ScheduleProblem]]:
        by_airing: dict[int, list[ScheduleProblem]] = {}
        for problem in self.week_forecast.problems:
            for airing_id in problem.airing_ids:
                by_airing.setdefault(airing_id, []).append(problem)
        return by_airing

    @cached_property
    def unpublished_changes(self) -> tuple[AiringChange, ...]:
        """How the week differs from its last published version."""
        return find_unpublished_changes(self.week_forecast.project, self.week_forecast.span).changes

    @cached_property
    def changes_by_airing(self) -> dict[int, AiringChange]:
        return {change.now.id: change for change in self.unpublished_changes if change.now}

    @cached_property
    def gap_locations(self) -> list[GridLocation]:
        """The gap problems, which cover a time range and have no airing."""
        gaps = (problem for problem in self.week_forecast.problems if problem.kind == "gap")
        return [location for gap in gaps if (location := self.locate_span(gap.start, gap.end))]

    @cached_property
    def vacated_locations(self) -> list[tuple[GridLocation, Airing]]:
        """The times that are now without a programme, each with the airing published for it."""
        withdrawn = [change.was for change in self.unpublished_changes if change.was]
        airings = self.week_forecast.airings if withdrawn else ()
        filled = [(a.start, a.end) for a in airings if a.listed_title]
        return [
            (location, airing)
            for airing in withdrawn
            for span in subtract_spans((airing.start, airing.end), filled)
            if (location := self.locate_span(*span))
        ]

    def compute_mean_rating(self, grid_column: GridColumn, slots: Sequence[TimetableSlot]) -> float:
        """Return the duration-weighted mean rating of `slots`, or NaN if none is rated."""
        if grid_column.is_aired:
            return self.aired_week.compute_figures([a for s in slots for a in s.airings]).rating
        ratings = (grid_column.competitor or self).ratings
        total, total_minutes = 0.0, 0
        for slot in slots:
            for airing in slot.airings:
                if not math.isnan(rating := ratings.get(airing.id, math.nan)):
                    total += rating * airing.minutes
                    total_minutes += airing.minutes
        return total / total_minutes if total_minutes else math.nan

    def find_column_index(self, day: date) -> int | None:
        return next(
            (
                index
                for index in self.editable_indices
                if day in self.columns[index].timetable_column.days
            ),
            None,
        )

    def get_adjacent_column_index(self, column_index: int, delta: int) -> int:
        """Return the editable column `delta` positions from `column_index`, clamped."""
        indices = self.editable_indices
        return indices[min(max(indices.index(column_index) + delta, 0), len(indices) - 1)]

    def locate_span(self, start: datetime, end: datetime) -> GridLocation | None:
        """Return None if the day of `start` is not displayed."""
        clock = self.week_forecast.project.channel.clock
        column_index = self.find_column_index(clock.get_broadcast_day(start))
        minute = clock.get_broadcast_minute(start)
        if column_index is None:
            return None
        return (
            column_index,
            minute,
            min(minute + (end - start) // MINUTE, clock.day_start + MINUTES_PER_DAY),
        )

    def find_slots(
        self, airing_ids: Collection[int]
    ) -> list[tuple[TimetableColumn, TimetableSlot]]:
        """Return the slots that contain any of `airing_ids`, each with its column."""
        positions = {
            p for airing_id in airing_ids for p in self._positions_by_id.get(airing_id, ())
        }
        return [
            (column := self.columns[column_index].timetable_column, column.slots[slot_index])
            for column_index, slot_index in sorted(positions)
        ]

    @cached_property
    def _positions_by_id(self) -> dict[int, list[tuple[int, int]]]:
        """The column and slot indices of each own airing. One across days has two."""
        positions = defaultdict[int, list[tuple[int, int]]](list)
        for column_index in self.editable_indices:
            for slot_index, slot in enumerate(self.columns[column_index].timetable_column.slots):
                for airing in slot.airings:
                    positions[airing.id].append((column_index, slot_index))
        return positions

    def expand_selection(self, airing_ids: Collection[int]) -> list[Airing]:
        """Return the airings with `airing_ids` and, in the timetable view, those in the same slots
        on other days.
        """
        return list(
            {a.id: a for _, slot in self.find_slots(airing_ids) for a in slot.airings}.values()
        )

    def _format_aired_note(self, column: TimetableColumn) -> str:
        if not column.slots:
            return "no ratings"
        share = self.aired_week.compute_figures([a for s in column.slots for a in s.airings]).share
        return "as aired" if math.isnan(share) else f"{format_share(share)} share"

    def _build_columns(self, column: TimetableColumn) -> list[GridColumn]:
        channel = self.week_forecast.project.channel
        clock, day = channel.clock, column.days[0]
        notes = []
        for column_day in column.days:
            prefix = f"{format_weekday(column_day)}: " if self.view_mode == TIMETABLE_VIEW else ""
            notes += [prefix + name for name in list_day_labels(channel, column_day)]
            day_minutes = clock.get_elapsed_minutes(*clock.get_day_span(column_day))
            if day_minutes != MINUTES_PER_DAY:
                notes.append(f"{prefix}{day_minutes / 60:g}-hour day")
        heading, is_special_day = column.name, bool(notes)
        is_aired = day in self.aired_week.days and (
            self.view_mode != TIMETABLE_VIEW or self.aired_week.is_whole_week
        )
        if is_aired:
            notes.append(self._format_aired_note(column))
        elif self.aired_week.days:
            notes.append("your plan")
        if self.view_mode == TIMETABLE_VIEW:
            heading += f" ({', '.join(map(format_weekday, column.days))})"
        elif self.view_mode == COMPETITORS_VIEW:
            heading, notes = channel.name, notes or ["your plan"]
        measured: list[Span] = [
            (start - (column_day - day), end - (column_day - day))
            for column_day in column.days
            for start, end in channel.get_measured_spans(column_day)
        ]
        unmeasured = tuple(
            (
                clock.get_broadcast_minute(start),
                clock.get_broadcast_minute(start) + (end - start) // MINUTE,
            )
            for start, end in subtract_spans(clock.get_day_span(day), measured)
        )
        grid_columns = [
            GridColumn(
                column,
                heading,
                " · ".join(notes),
                unmeasured_ranges=() if is_aired else unmeasured,
                is_special_day=is_special_day,
                is_aired=is_aired,
            )
        ]
        for competitor in self.competitors:
            if self.view_mode == TIMETABLE_VIEW:
                competitor_column = build_merged_column(
                    competitor.name, competitor.airings, clock, column.days
                )
            else:
                competitor_column = build_day_column(competitor.airings, clock, day)
            if (
                competitor_column.slots
                or competitor.is_edited
                or self.view_mode != COMPETITORS_VIEW
            ):
                note = competitor.basis_labels.get(day, "nothing known")
                grid_columns.append(
                    GridColumn(competitor_column, competitor.name, note, competitor)
                )
        return grid_columns
