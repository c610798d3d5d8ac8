"""The grid's edits, each applied to the cursor or selection as one named undo step."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from daypart.core.errors import DaypartError
from daypart.core.project.catalogue_edits import apply_plan_edit
from daypart.core.project.draft_review import get_runner_up
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.edits import airing_edits, series
from daypart.core.schedule.edits.edit_scope import (
    SCOPE_LABELS,
    AiringEdit,
    EditScope,
    RecurringEdit,
    list_placement_edits,
    list_selection_edits,
)
from daypart.core.schedule.edits.placement import (
    OverlapMode,
    Placement,
    apply_placement,
    describe_losses,
    find_displaced,
)
from daypart.core.schedule.edits.specials import is_special, restore_regular
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.text import format_count
from daypart.ui.grid.competitor_editor import CompetitorEditor
from daypart.ui.grid.drag_state import DragMode, DragState
from daypart.ui.grid.overlap_menu import show_overlap_menu
from daypart.ui.grid.scope_bar import ScopeQuestion
from daypart.ui.grid.title_editor import (
    Completer,
    TitleEditor,
    create_catalogue_completer,
    create_strand_completer,
)
from daypart.ui.grid.view import GridView
from daypart.ui.state.topics import Topic

_MAX_GAP_FILL_MINUTES = 120
"""A title that is not in the catalogue fills a gap up to this length.

In a longer gap it gets a short slot.
"""


class GridEditController(QObject):
    replacement_requested = Signal(object)
    """Emitted with the airing to find a replacement for. The shell opens the dialog."""
    scope_requested = Signal(object)
    """Emitted with a `ScopeQuestion` after an edit of a recurring slot."""

    def __init__(self, view: GridView) -> None:
        super().__init__(view)
        self.view, self.app_state = view, view.app_state
        self._extended_range = (0, 0), (0, -1)
        """Anchor and end position of the last Shift selection."""
        self.competitor_editor = CompetitorEditor(view)
        self.competitor_editor.scope_requested.connect(self.scope_requested)
        self.title_editor = TitleEditor(view)
        self.title_editor.title_entered.connect(self._on_title_entered)
        view.scrolled.connect(self.title_editor.close_editor)
        self.app_state.subscribe(view, {Topic.WEEK, Topic.SCENARIO}, self.title_editor.close_editor)

    @property
    def plan(self) -> Plan:
        return self.app_state.project.plan

    @property
    def clock(self) -> BroadcastClock:
        return self.app_state.project.channel.clock

    @property
    def selected_airings(self) -> list[Airing]:
        """The airings that an edit applies to.

        In the timetable view, those on all of a column's days.
        """
        return self.view.model.expand_selection(self.app_state.selection.airing_ids)

    def begin_interaction(self, *, keep_gain_overlay: bool = False) -> None:
        """Clear the warning, any preview and, unless `keep_gain_overlay`, the gain overlay."""
        self.view.show_warning("")
        if self.view.preview_plan is not None:
            self.app_state.preview_changed.emit(None)
        if not keep_gain_overlay:
            self.app_state.selection.select_title("")

    def run_edit(self, edit: Callable[[], object]) -> None:
        """Call `edit`, and show any `DaypartError` at the cursor and in the status bar."""
        try:
            edit()
        except DaypartError as error:
            self.view.show_warning(str(error))
            self.app_state.show_status(str(error))

    def commit_plan(self, undo_name: str, plan: Plan) -> None:
        self.app_state.selection.select_title("")
        if plan != self.plan:
            self.app_state.apply_edit(undo_name, apply_plan_edit(self.app_state.project, plan))

    def _commit_selection_edit(self, undo_name: str, plan: Plan) -> None:
        """Commit `plan`, an edit of the selected airings, and ask about their other weeks."""
        edits, old_plan = list_selection_edits(self.selected_airings, plan), self.plan
        self.commit_plan(undo_name, plan)
        if self.plan is not old_plan:
            self._request_scope(undo_name, RecurringEdit(edits, self.clock))

    def _request_scope(self, undo_name: str, edit: RecurringEdit) -> None:
        if all(map(self._is_one_off, edit.edits)):
            return
        week_counts: dict[EditScope, int | None] = {
            "following": edit.count_weeks(self.plan, "following"),
            "all": edit.count_weeks(self.plan, "all"),
        }
        if any(week_counts.values()):
            extend_edit = partial(self._extend_edit, undo_name, edit)
            self.scope_requested.emit(ScopeQuestion(undo_name, week_counts, extend_edit))

    def _is_one_off(self, edit: AiringEdit) -> bool:
        """Return whether `edit` gives a strand one week's title, which is not a series."""
        if not (edit.old.strand and edit.new and edit.new.title) or edit.keeps_content:
            return False
        title = self.app_state.project.catalogue.get(edit.new.title)
        return not (title and title.is_numbered)

    def _extend_edit(self, undo_name: str, edit: RecurringEdit, scope: EditScope) -> None:
        week_count = edit.count_weeks(self.plan, scope)
        plan, skipped_count = edit.apply_to(self.plan, scope)
        self.commit_plan(f"{undo_name}, {SCOPE_LABELS[scope].lower()}", plan)
        status = f"{undo_name}: also in {format_count(week_count - skipped_count, 'other week')}."
        skipped = f" Left as they were, being locked or outside the plan: {skipped_count}."
        self.app_state.show_status(status + skipped * bool(skipped_count))

    def _check_editable(self) -> bool:
        """Return whether the selection can be edited. If not, show the reason at the cursor."""
        is_read_only = self.app_state.selection.is_read_only
        if is_read_only:
            self.view.show_warning("What has aired cannot be changed.")
        return not is_read_only

    # Selection

    def get_adjacent_position(self, column_delta: int, row_delta: int) -> tuple[int, int]:
        """Return the column index and minute that an arrow key moves the cursor to."""
        view = self.view
        if column_delta and view.is_on_competitor:
            index = min(view.active_column_index + column_delta, len(view.model.columns) - 1)
            return index, view.cursor_minute
        if column_delta:
            index = view.model.get_adjacent_column_index(view.cursor_column_index, column_delta)
            return index, view.cursor_minute
        (start, end), slots = view.cursor_range, view.cursor_column.slots
        # Skip gaps no longer than a junction.
        tolerance = min(view.step_minutes, MAX_JUNCTION_MINUTES)
        if row_delta > 0:
            return view.active_column_index, next(
                (s.minute for s in slots if start < s.minute < end + tolerance), end
            )
        earlier_starts = [s.minute for s in slots if s.minute < start < s.end + tolerance]
        return view.active_column_index, earlier_starts[-1] if earlier_starts else start - 1

    def select_area(self, anchor: tuple[int, int], cursor: tuple[int, int]) -> None:
        (left, right), (top, bottom) = map(sorted, zip(anchor, cursor, strict=True))
        model = self.view.model
        columns = (
            model.columns[column_index].timetable_column
            for column_index in model.editable_indices
            if left <= column_index <= right
        )
        slots = (
            s for column in columns for s in column.slots if s.minute <= bottom and s.end > top
        )
        self.view.set_cursor_position(
            *cursor, [airing.id for slot in slots for airing in slot.airings]
        )

    def extend_selection(self, column_index: int, minute: int) -> None:
        """Extend the selection from its anchor to this position, like Shift in a spreadsheet."""
        view = self.view
        anchor, last_position = self._extended_range
        if last_position != (view.cursor_column_index, view.cursor_minute):
            anchor = view.cursor_column_index, view.cursor_minute
        self.select_area(anchor, (column_index, minute))
        self._extended_range = anchor, (view.cursor_column_index, view.cursor_minute)

    def select_day(self, column_index: int) -> None:
        slots = self.view.model.columns[column_index].timetable_column.slots
        self.view.set_cursor_position(
            column_index, self.view.cursor_minute, [a.id for slot in slots for a in slot.airings]
        )

    def select_time(self, minute: int) -> None:
        """Select the slot at `minute` in every editable column."""
        model = self.view.model
        slots = (
            model.columns[column_index].timetable_column.get_slot_at(minute)
            for column_index in model.editable_indices
        )
        self.view.set_cursor_position(
            self.view.cursor_column_index, minute, [a.id for s in slots if s for a in s.airings]
        )

    def go_to_competitor(self) -> None:
        """Move the cursor to the next competitor's column, or from the last one back to ours."""
        view, index = self.view, self.view.active_column_index + 1
        if index >= len(view.model.columns) or not view.model.columns[index].competitor:
            index = view.cursor_column_index
        view.set_cursor_position(index, view.cursor_minute)
        view.scroll_into_view(index, *view.cursor_range)

    def _list_selectable_airings(self) -> tuple[Airing, ...]:
        """Return the week's aired airings if the cursor is on one of their days, else its plan."""
        model = self.view.model
        is_aired_day = self.app_state.selection.is_aired_day
        return (model.aired_week if is_aired_day else model.week_forecast).airings

    def select_all(self) -> None:
        self.app_state.selection.select_airings(
            (a.id for a in self._list_selectable_airings()), self.app_state.selection.day
        )

    def select_same_title(self) -> None:
        titles = {airing.label for airing in self.selected_airings}
        self.app_state.selection.select_airings(
            (a.id for a in self._list_selectable_airings() if a.label in titles),
            self.app_state.selection.day,
        )

    # Placement

    def finish_drag(self) -> None:
        drag_state, model = self.view.drag_state, self.view.model
        self.view.set_drag_state(None)
        if drag_state and drag_state.has_moved:
            swap_placement = None if drag_state.is_swap else drag_state.build_swap_placement(model)
            self.run_edit(
                partial(self.request_placement, drag_state.build_placement(model), swap_placement)
            )

    def request_placement(
        self, placement: Placement, swap_placement: Placement | None = None
    ) -> None:
        """Commit `placement`. If it displaces airings and the overlap setting is "ask", show the
        overlap menu first.
        """
        if not placement.airings:
            raise DaypartError("Those slots are locked or have it already.")
        if self.view.settings.current.overlap != "ask" or not find_displaced(self.plan, placement):
            self.commit_placement(placement, self.view.default_overlap)
            return
        # Dry run: raise any error common to all choices before showing the menu.
        apply_placement(self.plan, placement, self.clock)
        show_overlap_menu(self.view, placement, swap_placement, self._on_overlap_chosen)

    def _on_overlap_chosen(self, placement: Placement, overlap: OverlapMode) -> None:
        self.run_edit(partial(self.commit_placement, placement, overlap))

    def commit_placement(self, placement: Placement, overlap: OverlapMode) -> None:
        old_plan = self.plan
        new_plan = apply_placement(old_plan, placement, self.clock, overlap)
        self.commit_placed_plan(new_plan, placement)
        if self.plan is not old_plan:
            edits = list_placement_edits(old_plan, placement)
            edit = RecurringEdit(edits, self.clock, overlap, placement.push_earlier)
            self._request_scope(placement.name, edit)

    def commit_placed_plan(self, new_plan: Plan, placement: Placement) -> None:
        """Commit `new_plan`, which has `placement`, select what was placed and report losses."""
        old_plan = self.plan
        self.commit_plan(placement.name, new_plan)
        starts = {airing.start for airing in placement.airings}
        locations = (self.view.model.locate_span(a.start, a.end) for a in placement.airings[:1])
        if location := next(locations, None):
            self.view.set_cursor_position(
                *location[:2],
                [a.id for a in self.app_state.week_forecast.airings if a.start in starts],
            )
        self.app_state.show_status(
            " ".join([f"{placement.name}.", *describe_losses(old_plan, new_plan, placement)])
        )

    def start_drag(self, mode: DragMode) -> None:
        """Start a keyboard drag of the selection."""
        self.begin_interaction()
        view = self.view
        if not view.is_on_competitor and self._check_editable() and (slot := view.cursor_slot):
            view.set_drag_state(
                DragState.from_slot(mode, view.cursor_column_index, slot, self.selected_airings)
            )

    def start_title_drag(self, title: str) -> None:
        """Start a keyboard drag of the catalogue title `title` at the cursor."""
        self.view.set_drag_state(None)
        self.begin_interaction(keep_gain_overlay=True)
        self.view.setFocus()
        self.view.set_drag_state(
            DragState(
                "title", self.view.cursor_column_index, self.view.cursor_range[0], title=title
            )
        )
        self.view.scroll_into_view(self.view.cursor_column_index, *self.view.cursor_range)

    # Title entry

    def open_title_editor(self, text: str = "") -> None:
        view = self.view
        self.begin_interaction()
        if not self._check_editable():
            return
        if not self.selected_airings:
            view.set_cursor_position(view.active_column_index, view.cursor_minute)
        view.scroll_into_view(view.active_column_index, *view.cursor_range)
        current_title = view.cursor_slot.typical_airing.title if view.cursor_slot else ""
        self.title_editor.open_editor(
            view.cursor_rect, text or current_title, self._create_completer(), select_text=not text
        )

    def _create_completer(self) -> Completer:
        if self.view.is_on_competitor:
            return self.competitor_editor.create_completer()
        airings = self.selected_airings
        if airings and all(airing.strand == airings[0].strand != "" for airing in airings):
            return create_strand_completer(self.app_state.week_forecast, airings[0])
        return create_catalogue_completer(self.app_state.project.catalogue)

    def _on_title_entered(self, title: str, column_delta: int, row_delta: int) -> None:
        edit = self._retitle_selection if self.selected_airings else self._fill_gap
        if self.view.is_on_competitor:
            edit = self._retitle_competitor
        self.run_edit(partial(edit, title, column_delta, row_delta))

    def _retitle_competitor(self, title: str, column_delta: int, row_delta: int) -> None:
        self.competitor_editor.set_title(title)
        self._advance_cursor(column_delta, row_delta)

    def _retitle_selection(self, title: str, column_delta: int, row_delta: int) -> None:
        slots = self.view.model.find_slots(self.app_state.selection.airing_ids)
        undo_name = f"Change {self._describe_selection()} to {title}"
        self._commit_selection_edit(
            undo_name, airing_edits.fill_slots(self.plan, slots, title, self.clock)
        )
        catalogue_title = self.app_state.project.catalogue.get(title)
        available_minutes = min(s.minutes for _, s in slots)
        if catalogue_title and catalogue_title.minutes > available_minutes:
            self.app_state.show_status(
                f"{title} runs {catalogue_title.minutes} min. Ctrl+J fits the slot to it."
            )
        elif len(slots) == 1:
            self._advance_cursor(column_delta, row_delta)

    def _fill_gap(self, title: str, column_delta: int, row_delta: int) -> None:
        view, project = self.view, self.app_state.project
        start = view.cursor_range[0]
        available_minutes = next(
            (s.minute - start for s in view.cursor_column.slots if s.minute > start), 0
        )
        if title not in project.catalogue and available_minutes > _MAX_GAP_FILL_MINUTES:
            available_minutes = 0
        duration = airing_edits.get_slot_length(
            title, project.catalogue, project.channel, available_minutes
        )
        self.request_placement(
            airing_edits.place_title(title, view.cursor_column.days, start, duration)
        )
        if self.app_state.project is not project:
            self._advance_cursor(column_delta, row_delta)

    def _advance_cursor(self, column_delta: int, row_delta: int) -> None:
        """Move the cursor to the adjacent cell so that the next title can be typed."""
        view = self.view
        if column_delta or row_delta:
            view.set_cursor_position(*self.get_adjacent_position(column_delta, row_delta))
            view.scroll_into_view(view.active_column_index, *view.cursor_range)

    # Edits of the selection

    def _describe_selection(self) -> str:
        return airing_edits.describe_airings(self.selected_airings)

    def delete_selection(self) -> None:
        self._commit_selection_edit(
            f"Delete {self._describe_selection()}",
            airing_edits.delete_airings(self.plan, self.selected_airings),
        )

    def toggle_lock(self) -> None:
        should_lock = not all(airing.locked for airing in self.selected_airings)
        undo_name = f"{'Lock' if should_lock else 'Unlock'} {self._describe_selection()}"
        self._commit_selection_edit(
            undo_name, airing_edits.set_locked(self.plan, self.selected_airings, should_lock)
        )

    def toggle_repeat(self) -> None:
        repeat = not all(map(series.is_repeat, self.selected_airings))
        undo_name = f"Make {self._describe_selection()} {'a repeat' if repeat else 'a first run'}"
        self._commit_selection_edit(
            undo_name, series.mark_repeat(self.plan, self.selected_airings, repeat)
        )

    def use_runner_up(self) -> None:
        title = get_runner_up(self.app_state.project, self.selected_airings[0])
        self._retitle_selection(title, 0, 0)

    def swap_slots(self) -> None:
        slots = {
            slot.typical_airing.id: slot
            for _, slot in self.view.model.find_slots(self.app_state.selection.airing_ids)
        }
        if len(slots) != 2:
            raise DaypartError("Select the two slots to swap.")
        first, second = slots.values()
        self.request_placement(airing_edits.swap_airings(first.airings, second.airings, self.clock))

    def fit_to_running_time(self) -> None:
        project = self.app_state.project
        self.request_placement(
            airing_edits.fit_airings(self.selected_airings, project.catalogue, project.channel)
        )

    def restore_regular_programmes(self) -> None:
        specials = [airing for airing in self.selected_airings if is_special(airing)]
        self.commit_plan(
            f"Remove special {airing_edits.describe_airings(specials)}",
            restore_regular(self.plan, specials),
        )

    def show_gain_overlay(self) -> None:
        self.app_state.selection.select_title(self.selected_airings[0].title)

    def request_replacement(self) -> None:
        self.replacement_requested.emit(self.selected_airings[0])
