"""The import dialog. It previews each file and imports them all as one undoable edit."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from daypart.core.errors import DaypartError
from daypart.core.importing.apply_import import apply_import, list_import_choices, review_catalogues
from daypart.core.importing.file_layout import FileLayout
from daypart.core.project.catalogue_review import CatalogueReview
from daypart.core.project.project import Project
from daypart.core.reports.new_ratings import find_new_days
from daypart.core.storage.atomic_write import write_atomically
from daypart.core.text import format_count
from daypart.ui.importing.background_edit import ImportEdit
from daypart.ui.importing.preview_page import PreviewPage
from daypart.ui.importing.preview_queue import PreviewQueue
from daypart.ui.importing.rights_questions import RightsQuestions
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import DayLink
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import (
    create_button,
    create_button_box,
    create_label,
    escape_mnemonics,
)

_IMPORT_JOB = "Importing"


class ImportDialog(QDialog):
    def __init__(
        self, app_state: AppState, parent: QWidget, paths: Sequence[Path], *, on_offer: bool
    ) -> None:
        super().__init__(parent)
        self._app_state = app_state
        self.setWindowTitle("Import")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.preview_queue = PreviewQueue(
            app_state, self, paths, FileLayout("catalogue") if on_offer else None
        )
        self.file_tabs = QTabBar(expanding=False, drawBase=False)
        self.file_tabs.setAccessibleName("Files")
        for path in self.preview_queue.paths:
            self.file_tabs.addTab(escape_mnemonics(path.name))
        self.page = PreviewPage(app_state.selection.week)
        self.channel, self.audience = QComboBox(), QComboBox()
        self.name = QLineEdit(placeholderText="My channel")
        self._field_labels = {
            self.channel: create_label("Channel to plan"),
            self.name: create_label("Your channel's name"),
            self.audience: create_label("Target audience"),
        }
        for field, caption in self._field_labels.items():
            field.setAccessibleName(caption.text())
        self.on_offer = QCheckBox("These titles are on offer, not yet licensed")
        self.on_offer.setChecked(on_offer)
        plan = app_state.project.plan
        self.rights_questions = RightsQuestions(plan.first_day if plan.airings else date.today())
        self.progress = QProgressBar(maximum=0, textVisible=False)
        self.progress.setMaximumWidth(120)
        self.reset_button = create_button("Start Afresh", lambda: self._set_layout(FileLayout()))
        self.reset_button.setToolTip("Drop the corrections, and work the layout out from the file.")
        self.save_layout_button = create_button("Save Layout…", self._save_layout)
        self.save_layout_button.setToolTip("For --layout on the command line.")
        buttons = create_button_box(self, "Import")
        self.ok_button = buttons.button(QDialogButtonBox.StandardButton.Ok)

        bottom_row = QHBoxLayout()
        for layout_button in (self.reset_button, self.save_layout_button):
            layout_button.setAutoDefault(False)
            bottom_row.addWidget(layout_button)
        bottom_row.addWidget(self.progress)
        bottom_row.addStretch()
        for field, caption in self._field_labels.items():
            field.setAccessibleName(caption.text())
            field.setFixedWidth(150)
            bottom_row.addWidget(caption)
            bottom_row.addWidget(field)
        bottom_row.addWidget(self.on_offer)
        bottom_row.addSpacing(12)
        bottom_row.addWidget(buttons)
        layout = QVBoxLayout(self)
        layout.addWidget(self.file_tabs)
        layout.addWidget(self.page, 1)
        layout.addWidget(self.rights_questions)
        layout.addLayout(bottom_row)
        self.resize(QSize(1200, 660).boundedTo(parent.window().size()))

        self.file_tabs.currentChanged.connect(self._update_widgets)
        self.preview_queue.changed.connect(self._update_widgets)
        self.rights_questions.answered.connect(self._update_widgets)
        self.on_offer.toggled.connect(self._update_widgets)
        self.page.layout_changed.connect(self._set_layout)
        self._update_widgets()

    @property
    def _current_path(self) -> Path:
        return self.preview_queue.paths[self.file_tabs.currentIndex()]

    def _update_widgets(self) -> None:
        queue, is_importing = self.preview_queue, self._app_state.jobs.is_running(_IMPORT_JOB)
        for tab_index, path in enumerate(queue.paths):
            self.file_tabs.setTabIcon(tab_index, theme.get_icon(*self._get_status_icon(path)))
        preview = queue.previews.get(self._current_path)
        if preview:
            self.page.show_preview(preview)
        else:
            self.page.show_loading(self._current_path)
        self.page.setEnabled(preview is not None and not is_importing)
        self.reset_button.setEnabled(
            bool(preview and preview.requested_layout != FileLayout()) and not is_importing
        )
        self.save_layout_button.setEnabled(bool(preview and preview.examples))
        self.progress.setVisible(queue.is_pending() or is_importing)
        ready_previews, file_count = queue.ready_previews, len(queue.paths)
        is_partial = not queue.is_pending() and 0 < len(ready_previews) < file_count
        self.ok_button.setText(
            f"Import {len(ready_previews)} of {file_count}" if is_partial else "Import"
        )
        self.rights_questions.show_review(
            CatalogueReview()
            if self.on_offer.isChecked()
            else review_catalogues(self._app_state.project, ready_previews)
        )
        self.ok_button.setEnabled(
            bool(ready_previews)
            and not queue.is_pending()
            and not is_importing
            and self.rights_questions.is_complete
        )
        payloads = [
            ready_preview.payload for ready_preview in ready_previews if ready_preview.payload
        ]
        channels, audiences = list_import_choices(self._app_state.project, payloads)
        _set_items(self.channel, [name for name in channels if name])
        _set_items(self.audience, audiences)
        visibility = self.channel.count() > 1, channels == [""], len(audiences) > 1
        for (field, caption), visible in zip(self._field_labels.items(), visibility, strict=True):
            field.setVisible(visible)
            caption.setVisible(visible)
        self.on_offer.setVisible(any(payload.titles for payload in payloads))

    def _get_status_icon(self, path: Path) -> tuple[str, str]:
        preview, colours = self.preview_queue.previews.get(path), theme.get_current_theme()
        if not preview or self.preview_queue.is_pending(path):
            return "timer-sand", colours.muted
        if not preview.payload:
            return (
                ("help-circle", colours.warning)
                if preview.ambiguous_setting
                else ("cancel", colours.bad)
            )
        return ("alert", colours.warning) if preview.payload.log.faulty else ("check", colours.good)

    def _set_layout(self, layout: FileLayout) -> None:
        self.preview_queue.set_layout(self._current_path, layout)

    def _save_layout(self) -> None:
        default_path = str(self._current_path.with_suffix(".layout.json"))
        selected_path, _ = QFileDialog.getSaveFileName(
            self, "Save Layout", default_path, "Layouts (*.json)"
        )
        if not selected_path:
            return
        try:
            with write_atomically(Path(selected_path)) as temporary_path:
                layout = self.preview_queue.previews[self._current_path].resolved_layout
                temporary_path.write_text(
                    layout.clear_file_specific_fields().to_json(), encoding="utf-8"
                )
        except DaypartError as error:
            self._app_state.report_error(error)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a layout option commits that option only, so the user sees the new preview before
        # importing.
        is_enter_key = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_enter_key and self.page.layout_form.isAncestorOf(self.focusWidget() or self)):
            super().keyPressEvent(event)

    def accept(self) -> None:
        previews = self.preview_queue.ready_previews
        compute_project = partial(
            apply_import,
            previews=previews,
            channel=self.channel.currentText() or self.name.text().strip(),
            audience=self.audience.currentText(),
            as_candidates=self.on_offer.isChecked(),
            hold_unlisted=self.rights_questions.holds_unlisted,
            counted_from=self.rights_questions.counted_from,
        )
        description = (
            previews[0].path.name if len(previews) == 1 else format_count(len(previews), "file")
        )
        # If the edit cannot be saved, the dialog stays open with its layouts for a retry.
        ImportEdit(
            self._app_state,
            _IMPORT_JOB,
            f"Import {description}",
            compute_project,
            adds_files=True,
            on_done=partial(self._finish_import, description),
            on_end=self._update_widgets,
        ).start_jobs()
        self._update_widgets()

    def _finish_import(self, description: str, previous_project: Project, project: Project) -> None:
        app_state = self._app_state
        if project is previous_project:
            app_state.show_status(f"The project already holds {description}. Nothing was added.")
            self.done(QDialog.DialogCode.Accepted)
            return
        invalid_row_count = sum(
            preview.payload.log.faulty
            for preview in self.preview_queue.ready_previews
            if preview.payload
        )
        invalid_rows_note = (
            f" {format_count(invalid_row_count, 'row')} could not be used: see the Data tab."
            * bool(invalid_row_count)
        )
        app_state.show_status(f"Imported {description}.{invalid_rows_note}")
        if days := find_new_days(previous_project, project):
            app_state.ratings_requested.emit(DayLink(days.last_day, days.day_count))
        self.done(QDialog.DialogCode.Accepted)

    def done(self, result: int) -> None:
        self.preview_queue.cancel_all()
        self._app_state.jobs.discard_job(_IMPORT_JOB)
        super().done(result)


def _set_items(box: QComboBox, names: list[str]) -> None:
    if names != [box.itemText(index) for index in range(box.count())]:
        box.clear()
        box.addItems(names)
