"""The review of the draft's doubtful slots, with one key for each answer."""

from datetime import datetime

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from daypart.core.project.draft_review import (
    DoubtfulSlot,
    confirm_slots,
    get_runner_up,
    list_doubtful_slots,
    replace_with_strand,
    use_runner_up,
)
from daypart.core.project.project import Project
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.text import format_count
from daypart.core.view_models.slot_description import format_runner_up
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_action, create_button, create_label
from daypart.ui.widgets.table import SortableTable, TableColumn

REVIEW_TOPICS = {Topic.SCENARIOS, Topic.SCENARIO, Topic.BASELINE, Topic.CONFIRMED_SLOTS}


class DraftReviewDialog(QDialog):
    """It is not modal, and the grid follows the selected row."""

    def __init__(self, app_state: AppState, parent: QWidget) -> None:
        super().__init__(parent)
        self._app_state = app_state
        self.setWindowTitle("Review the Draft")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.summary_label = create_label(wrap=True, muted=True)
        self.table = SortableTable("Doubtful slots", self._build_columns())
        self.table.setSelectionMode(SortableTable.SelectionMode.SingleSelection)
        self.table.setSortingEnabled(False)
        self.table.setTabKeyNavigation(False)
        self.table.installEventFilter(self)
        self.table.selectionModel().selectionChanged.connect(self._show_selected_slot)
        self.keep_button = create_button("Keep (Enter)", self._keep_selected)
        self.runner_up_button = create_button("Use the Runner-up (R)", self._use_runner_up)
        self.strand_button = create_button("Make It a Strand (S)", self._replace_with_strand)
        self.keep_all_button = create_button("Keep All", self._keep_all)
        button_row = QHBoxLayout()
        for button in (
            self.keep_button,
            self.runner_up_button,
            self.strand_button,
            self.keep_all_button,
            create_button("Close", self.reject),
        ):
            button.setAutoDefault(False)
            button_row.addWidget(button)
        button_row.insertStretch(3)
        layout = QVBoxLayout(self)
        layout.addWidget(self.summary_label)
        layout.addWidget(self.table)
        layout.addLayout(button_row)
        self.addAction(create_action(self, "Undo", app_state.undo_edit, "Ctrl+Z"))
        line_height = self.fontMetrics().height()
        self.resize(72 * line_height, 22 * line_height)
        app_state.subscribe(self, REVIEW_TOPICS, self._refresh_rows)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            buttons: dict[int, QPushButton] = {
                Qt.Key.Key_Return: self.keep_button,
                Qt.Key.Key_Enter: self.keep_button,
                Qt.Key.Key_R: self.runner_up_button,
                Qt.Key.Key_S: self.strand_button,
            }
            if button := buttons.get(event.key()):
                button.click()
                return True
        return False

    def _build_columns(self) -> list[TableColumn[DoubtfulSlot]]:
        def format_slot(row: DoubtfulSlot) -> str:
            airing, clock = row.airings[0], self._app_state.project.channel.clock
            return f"{format_broadcast_time(airing.start, clock)}–{airing.end:%H:%M}"

        return [
            TableColumn("Slot", format_slot),
            TableColumn("From", lambda row: row.airings[0].start, self._format_day),
            TableColumn("Drafted", lambda row: row.airings[0].label),
            TableColumn("Why", lambda row: row.slot.format_evidence(), stretch=True),
            TableColumn(
                "Runner-up",
                lambda row: format_runner_up(self._app_state.project, row.airings[0]),
            ),
        ]

    def _format_day(self, start: datetime) -> str:
        day = self._app_state.project.channel.clock.get_broadcast_day(start)
        return f"{day.day} {day:%b}"

    @property
    def _selected_slot(self) -> DoubtfulSlot | None:
        return next(iter(self.table.get_selected_rows()), None)

    def _refresh_rows(self) -> None:
        row_index = max(self.table.currentIndex().row(), 0)
        rows = list_doubtful_slots(self._app_state.project)
        self.table.set_rows(rows)
        self.table.selectRow(min(row_index, len(rows) - 1))
        self.summary_label.setText(
            f"The past weeks disagree on {format_count(len(rows), 'slot')}. "
            "An answer applies to every week in which you have not edited the slot."
            if rows
            else "Nothing in the draft is left to review."
        )
        for button in (self.keep_button, self.keep_all_button):
            button.setEnabled(bool(rows))
        if not rows:
            self.runner_up_button.setEnabled(False)
            self.strand_button.setEnabled(False)

    def _show_selected_slot(self) -> None:
        if row := self._selected_slot:
            app_state = self._app_state
            self.runner_up_button.setEnabled(bool(get_runner_up(app_state.project, row.airings[0])))
            self.strand_button.setEnabled(not row.airings[0].strand)
            week_start = app_state.week_forecast.span[0]
            airing = next((a for a in row.airings if a.start >= week_start), row.airings[0])
            app_state.selection.navigate_to_time(airing.start)

    def _keep_selected(self) -> None:
        if row := self._selected_slot:
            project = confirm_slots(self._app_state.project, [row])
            self._apply_answer(f"Keep {row.airings[0].label}", project)

    def _keep_all(self) -> None:
        project = confirm_slots(self._app_state.project, self.table.row_model.rows)
        self._apply_answer("Keep the doubtful slots", project)

    def _use_runner_up(self) -> None:
        if row := self._selected_slot:
            project, airing = self._app_state.project, row.airings[0]
            undo_name = f"Change {airing.label} to {get_runner_up(project, airing)}"
            self._apply_answer(undo_name, use_runner_up(project, row))

    def _replace_with_strand(self) -> None:
        if row := self._selected_slot:
            project = replace_with_strand(self._app_state.project, row)
            self._apply_answer(f"Change {row.airings[0].label} to a strand", project)

    def _apply_answer(self, undo_name: str, project: Project) -> None:
        self._app_state.apply_edit(undo_name, project)
        self.table.setFocus()


def open_review_dialog(app_state: AppState, parent: QWidget) -> None:
    dialog = parent.findChild(DraftReviewDialog) or DraftReviewDialog(app_state, parent)
    dialog.show()
    dialog.activateWindow()
