"""Edits of the competitor's block that the grid's cursor is on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from daypart.core.errors import DaypartError
from daypart.core.history.competitor_edits import CompetitorEdit, list_block_edits
from daypart.core.project.competitor_grid_edits import (
    add_competitor_edits,
    build_competitor_catalogue,
    discard_competitor_edits,
)
from daypart.core.schedule.clock import MINUTE, BroadcastClock
from daypart.core.schedule.edits.edit_scope import SCOPE_LABELS, EditScope
from daypart.core.schedule.plan import Airing
from daypart.ui.grid.scope_bar import ScopeQuestion
from daypart.ui.grid.title_editor import Completer, create_catalogue_completer
from daypart.ui.grid.view import GridView
from daypart.ui.widgets.form_dialog import FormDialog

_NEW_BLOCK_MINUTES = 60


class CompetitorEditor(QObject):
    scope_requested = Signal(object)
    """Emitted with a `ScopeQuestion`."""

    def __init__(self, view: GridView) -> None:
        super().__init__(view)
        self._view, self._app_state = view, view.app_state

    @property
    def _name(self) -> str:
        return self._view.model.columns[self._view.active_column_index].heading

    @property
    def _blocks(self) -> Sequence[Airing]:
        slot = self._view.cursor_slot
        return slot.airings if slot else ()

    def create_completer(self) -> Completer:
        catalogue = build_competitor_catalogue(self._app_state.project, self._name)
        return create_catalogue_completer(catalogue)

    def set_title(self, title: str) -> None:
        """Retitle the block at the cursor, or add one in empty time."""
        view, start = self._view, self._view.cursor_range[0]
        pairs: list[tuple[Airing | None, Airing | None]]
        if blocks := self._blocks:
            pairs = [(old, replace(old, title=title)) for old in blocks if old.title != title]
        else:
            gaps = (slot.minute - start for slot in view.cursor_column.slots if slot.minute > start)
            minutes = min([_NEW_BLOCK_MINUTES, *gaps])
            pairs = [
                (None, Airing(BroadcastClock.to_datetime(day, start), minutes, title))
                for day in view.cursor_column.days
            ]
        self._commit_edits(f"Put {title} on {self._name}", pairs)

    def delete_block(self) -> None:
        if blocks := self._blocks:
            undo_name = f"Delete {blocks[0].title} from {self._name}"
            self._commit_edits(undo_name, [(old, None) for old in blocks])

    def open_times_dialog(self) -> None:
        if not (blocks := self._blocks):
            raise DaypartError("Type a title here first.")
        first, clock = blocks[0], self._app_state.project.channel.clock
        form = FormDialog(self._view, "Times", f"{first.title} on {self._name}, to the minute.")
        get_start_minute = form.add_time_input(clock.get_broadcast_minute(first.start))
        duration_input = form.add_duration_input(first.minutes, 5)
        undo_name = f"Edit {first.title} on {self._name}"

        def submit_times() -> None:
            shift = clock.wrap_minute(get_start_minute()) - clock.get_broadcast_minute(first.start)
            minutes = duration_input.value()
            retimed = (replace(a, start=a.start + shift * MINUTE, minutes=minutes) for a in blocks)
            pairs = zip(blocks, retimed, strict=True)
            self._commit_edits(undo_name, [(old, new) for old, new in pairs if old != new])

        form.open_form("Change", submit_times)

    def discard_edits(self) -> None:
        project = discard_competitor_edits(self._app_state.project, self._name)
        self._app_state.apply_edit(f"Discard edits of {self._name}", project)

    def _commit_edits(
        self, undo_name: str, pairs: Sequence[tuple[Airing | None, Airing | None]]
    ) -> None:
        app_state, project = self._app_state, self._app_state.project
        edits = [edit for pair in pairs for edit in list_block_edits(self._name, *pair)]
        if edits:
            app_state.apply_edit(undo_name, add_competitor_edits(project, edits))
        if app_state.project is not project:
            extend_edit = partial(self._extend_edits, undo_name, edits)
            question = ScopeQuestion(undo_name, {"following": None, "all": None}, extend_edit)
            self.scope_requested.emit(question)

    def _extend_edits(self, undo_name: str, edits: list[CompetitorEdit], scope: EditScope) -> None:
        extended = [replace(edit, scope=scope) for edit in edits]
        project = add_competitor_edits(self._app_state.project, extended)
        self._app_state.apply_edit(f"{undo_name}, {SCOPE_LABELS[scope].lower()}", project)
