"""The state of a mouse or keyboard drag, and the placement that dropping it produces."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock
from daypart.core.schedule.edits import airing_edits
from daypart.core.schedule.edits.placement import Placement
from daypart.core.schedule.edits.replication import create_strip
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.timetable import TimetableSlot
from daypart.core.services import edit_evaluation
from daypart.ui.grid.grid_model import GridModel, MinuteRange
from daypart.ui.grid.view_settings import TIMETABLE_VIEW

DragMode = Literal["move", "start", "end", "title"]


@dataclass(frozen=True, slots=True)
class DragState:
    mode: DragMode
    column_index: int
    minute: int
    """Current broadcast minute of the dragged edge."""
    origin: tuple[int, int] = (0, 0)
    airings: tuple[Airing, ...] = ()
    title: str = ""
    """Name of the title being dragged from the catalogue, in "title" mode."""
    is_copy: bool = False
    is_swap: bool = False

    @classmethod
    def from_slot(
        cls, mode: DragMode, column_index: int, slot: TimetableSlot, other_airings: list[Airing]
    ) -> DragState:
        minute = slot.end if mode == "end" else slot.minute
        airings_by_id = {
            airing.id: airing for airing in (slot.typical_airing, *slot.airings, *other_airings)
        }
        return cls(
            mode, column_index, minute, (column_index, minute), tuple(airings_by_id.values())
        )

    @property
    def has_moved(self) -> bool:
        return self.mode == "title" or (self.column_index, self.minute) != self.origin

    def move_to(self, model: GridModel, column_index: int, minute: int) -> DragState:
        """Return the state at `column_index` and `minute`, clamped to the broadcast day and a
        5-minute duration.
        """
        day_start = model.week_forecast.project.channel.clock.day_start
        if self.mode in ("start", "end"):
            column_index = self.column_index
            min_duration = min(airing.minutes for airing in self.airings)
            max_shrink = max(min_duration - 5, 0)
            origin_minute = self.origin[1]
            minute = (
                max(minute, origin_minute - max_shrink)
                if self.mode == "end"
                else min(minute, origin_minute + max_shrink)
            )
        max_minute = day_start + MINUTES_PER_DAY - (0 if self.mode == "end" else 5)
        return replace(
            self, column_index=column_index, minute=min(max(minute, day_start), max_minute)
        )

    def find_swap_target(self, model: GridModel, minute: int) -> TimetableSlot | None:
        """Return the slot at `minute` in the current column, if it can be swapped with."""
        slot = model.columns[self.column_index].timetable_column.get_slot_at(minute)
        slot_count = len(
            {
                dragged_slot.typical_airing.id
                for _, dragged_slot in model.find_slots([a.id for a in self.airings])
            }
        )
        if self.mode != "move" or self.is_copy or slot_count != 1 or slot is None:
            return None
        return None if set(slot.airings) & set(self.airings) else slot

    def build_swap_placement(self, model: GridModel) -> Placement | None:
        target_slot = self.find_swap_target(model, self.minute)
        if target_slot is None or (
            model.view_mode == TIMETABLE_VIEW and self.column_index != self.origin[0]
        ):
            return None
        return airing_edits.swap_airings(
            self.airings, target_slot.airings, model.week_forecast.project.channel.clock
        )

    def build_placement(self, model: GridModel) -> Placement:
        project = model.week_forecast.project
        column = model.columns[self.column_index].timetable_column
        if self.mode == "title":
            slot = column.get_slot_at(self.minute)
            available_minutes = slot.minutes if slot and slot.minute == self.minute else 0
            duration = airing_edits.get_slot_length(
                self.title, project.catalogue, project.channel, available_minutes
            )
            return airing_edits.place_title(self.title, column.days, self.minute, duration)
        minute_offset = self.minute - self.origin[1]
        if self.mode != "move":
            return airing_edits.resize_airings(self.airings, **{self.mode: minute_offset})
        if self.is_swap and (swap_placement := self.build_swap_placement(model)):
            return swap_placement
        if model.view_mode == TIMETABLE_VIEW and self.column_index != self.origin[0]:
            copies = airing_edits.duplicate_airings(self.airings, 0, minute_offset).airings
            return create_strip(project.plan, copies, column.days, project.channel.clock)
        day_offset = (column.days[0] - model.columns[self.origin[0]].timetable_column.days[0]).days
        return (airing_edits.duplicate_airings if self.is_copy else airing_edits.move_airings)(
            self.airings, day_offset, minute_offset
        )


def get_snap_minutes(model: GridModel, column_index: int, step: int) -> list[int]:
    """Return the sorted snap points for an edge: multiples of `step`, and slot edges."""
    day_start = model.week_forecast.project.channel.clock.day_start
    edges = (
        m
        for slot in model.columns[column_index].timetable_column.slots
        for m in (slot.minute, slot.end)
    )
    return sorted(
        {
            day_start,
            day_start + MINUTES_PER_DAY,
            *range(day_start + -day_start % step, day_start + MINUTES_PER_DAY, step),
            *edges,
        }
    )


def find_forbidden_ranges(
    model: GridModel, drag_state: DragState, step: int
) -> dict[int, list[MinuteRange]]:
    """Return, by column index, the minute ranges in which the dragged airing may not start."""
    if drag_state.mode in ("start", "end"):
        return {}
    project = model.week_forecast.project
    airing = (
        drag_state.airings[0]
        if drag_state.airings
        else drag_state.build_placement(model).airings[0]
    )
    ranges_by_column: dict[int, list[MinuteRange]] = {}
    for column_index in model.editable_indices:
        minutes = get_snap_minutes(model, column_index, max(step, 15))
        days = model.columns[column_index].timetable_column.days
        starts = (
            BroadcastClock.to_datetime(day, minute) for day in days for minute in minutes[:-1]
        )
        forbidden_minutes = set(
            map(
                project.channel.clock.get_broadcast_minute,
                edit_evaluation.find_invalid_starts(project, airing, starts),
            )
        )
        ranges = ranges_by_column.setdefault(column_index, [])
        for minute, next_minute in pairwise(minutes):
            if minute in forbidden_minutes:
                is_adjacent = ranges and ranges[-1][1] == minute
                ranges.append((ranges.pop()[0] if is_adjacent else minute, next_minute))
    return ranges_by_column
