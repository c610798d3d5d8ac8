"""The dialog that selects the export format, sheets, weeks, version and output path."""

# Unlike pathlib, os.path never raises on an incomplete or invalid path.
import os.path
from datetime import date, datetime, timedelta
from pathlib import Path

from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from daypart.core.exporting.export_data import ExportData, format_date_range
from daypart.core.exporting.file_names import (
    build_file_stem,
    replace_version_label,
)
from daypart.core.exporting.workbook.sheet_choice import MEETING_SHEETS, OPTIONAL_SHEETS
from daypart.core.project.publishing import (
    create_publication,
    find_unpublished_changes,
    get_week_span,
)
from daypart.core.schedule.publications import Publication
from daypart.core.storage.app_directories import get_projects_directory
from daypart.core.storage.unused_path import find_unused_path
from daypart.core.text import format_count
from daypart.ui.exporting.formats import EXPORT_FORMATS
from daypart.ui.state.app_state import AppState
from daypart.ui.state.settings import get_settings
from daypart.ui.widgets.controls import create_button, create_button_box, create_label

_PENDING_CHANGES_MESSAGE = "Proposed changes that you have not accepted are left out."
_DIRECTORY_KEY, _SUFFIX_KEY, _OPEN_AFTER_KEY = "export/folder", "export/suffix", "export/open"
_SHEETS_KEY = "export/sheets"
_SHEET_COLUMN_COUNT = 4


def get_export_directory() -> Path:
    """Return the last used directory if it still exists, or else that of the projects."""
    directory = str(get_settings().value(_DIRECTORY_KEY, ""))
    return Path(directory) if os.path.isdir(directory) else get_projects_directory()  # noqa: PTH112


class ExportDialog(QDialog):
    def __init__(
        self,
        app_state: AppState,
        parent: QWidget,
        week: date | None = None,
        week_count: int = 1,
        *,
        publish: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Publish" if publish else "Export")
        self._app_state = app_state
        self.week = week = week or app_state.selection.week
        has_pending_changes = app_state.planning_controller.has_pending_changes
        self._proposal_warnings = [_PENDING_CHANGES_MESSAGE] if has_pending_changes else []
        settings = get_settings()
        self._directory = get_export_directory()

        self.format_buttons = {
            suffix: QRadioButton(export_format.label)
            for suffix, export_format in EXPORT_FORMATS.items()
        }
        default_button = next(iter(self.format_buttons.values()))
        self.format_buttons.get(str(settings.value(_SUFFIX_KEY)), default_button).setChecked(True)
        chosen_sheets = str(settings.value(_SHEETS_KEY, " ".join(MEETING_SHEETS))).split()
        self.sheet_checkboxes = {key: QCheckBox(label) for key, label in OPTIONAL_SHEETS.items()}
        for key, checkbox in self.sheet_checkboxes.items():
            checkbox.setChecked(key in chosen_sheets)
        project = app_state.project
        self.week_selector = QComboBox()
        for extra_weeks in range(max((project.plan.last_day - week).days // 7, 0) + 1):
            dates = format_date_range(week, week + timedelta(weeks=extra_weeks))
            self.week_selector.addItem(
                f"{extra_weeks + 1} weeks, {dates}" if extra_weeks else f"1 week, {dates}"
            )
        self.week_selector.setCurrentIndex(week_count - 1)
        self.publish_checkbox = QCheckBox()
        self.publish_checkbox.setChecked(publish)
        self.publish_checkbox.setToolTip("The grid then marks whatever changes in these weeks")
        self.amendment_checkbox = QCheckBox()
        self.amendment_checkbox.setChecked(True)
        self._version_number: int | None = None
        self._version_warnings: list[str] = []
        file_name = build_file_stem(project, week) + self.suffix
        self.path_input = QLineEdit(str(self._directory / file_name))
        self.path_input.setAccessibleName("File")
        self.open_after_checkbox = QCheckBox("&Open it afterwards")
        self.open_after_checkbox.setChecked(bool(settings.value(_OPEN_AFTER_KEY, False, bool)))
        self.notes_label = create_label(wrap=True)
        self.buttons = create_button_box(self)
        self._build_layout()

        self.week_selector.currentIndexChanged.connect(self._update_plan_warnings)
        self.publish_checkbox.toggled.connect(self._update_version)
        self.path_input.textChanged.connect(self._update_path_state)
        self.accepted.connect(self._save_settings)
        self._update_plan_warnings()

    @property
    def suffix(self) -> str:
        return next(
            suffix
            for suffix, radio_button in self.format_buttons.items()
            if radio_button.isChecked()
        )

    @property
    def week_count(self) -> int:
        return self.week_selector.currentIndex() + 1

    @property
    def sheets(self) -> list[str]:
        return [key for key, checkbox in self.sheet_checkboxes.items() if checkbox.isChecked()]

    @property
    def writes_amendment(self) -> bool:
        return self.amendment_checkbox.isEnabled() and self.amendment_checkbox.isChecked()

    @property
    def path(self) -> Path:
        """The output path. A relative one is in the last used directory; a missing suffix is
        added.
        """
        text = self.path_input.text().strip()
        extension = "" if text.lower().endswith(self.suffix) else self.suffix
        return self._directory / os.path.expanduser(text + extension)  # noqa: PTH111

    def create_publication(self) -> Publication | None:
        """Return the version that the export is, or None if it is not to be published."""
        return self._create_next_version() if self.publish_checkbox.isChecked() else None

    def _create_next_version(self) -> Publication:
        project = self._app_state.project
        span = get_week_span(project, self.week, self.week_count)
        return create_publication(project, span, datetime.now().replace(microsecond=0))

    def _build_layout(self) -> None:
        format_layout, group = QGridLayout(), QButtonGroup(self)
        zone = self._app_state.project.channel.clock.zone
        for row, (suffix, radio_button) in enumerate(self.format_buttons.items()):
            description = EXPORT_FORMATS[suffix].description
            if zone_note := EXPORT_FORMATS[suffix].format_zone_note(zone):
                description += f".\n{zone_note} Channel ▸ Settings changes that."
            group.addButton(radio_button)
            format_layout.addWidget(radio_button, row, 0)
            description_label = create_label(description, muted=True)
            description_label.setMinimumSize(description_label.sizeHint())
            format_layout.addWidget(description_label, row, 1)
        format_layout.setColumnStretch(1, 1)
        group.buttonClicked.connect(self._apply_format_suffix)
        browse_button = create_button("&Browse…", self._browse_for_path)
        browse_button.setAutoDefault(False)
        path_layout = QHBoxLayout()
        path_layout.addWidget(self.path_input)
        path_layout.addWidget(browse_button)
        grid_checkbox = QCheckBox("Grid")
        grid_checkbox.setChecked(True)
        grid_checkbox.setEnabled(False)
        sheet_layout = QGridLayout()
        for index, checkbox in enumerate([grid_checkbox, *self.sheet_checkboxes.values()]):
            sheet_layout.addWidget(checkbox, *divmod(index, _SHEET_COLUMN_COUNT))
        form = QFormLayout()
        form.addRow("Format", format_layout)
        form.addRow("Sheets", sheet_layout)
        form.addRow("&Weeks", self.week_selector)
        form.addRow("Version", self.publish_checkbox)
        form.addRow("", self.amendment_checkbox)
        form.addRow("File", path_layout)
        form.addRow("", self.open_after_checkbox)
        layout = QVBoxLayout(self)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetMinimumSize)
        layout.addLayout(form)
        layout.addWidget(self.notes_label)
        layout.addStretch()
        layout.addWidget(self.buttons)

    def _apply_format_suffix(self) -> None:
        stem, dot, extension = self.path_input.text().strip().rpartition(".")
        if dot + extension.lower() in EXPORT_FORMATS:
            self.path_input.setText(stem + self.suffix)
            if self._version_number:
                self._apply_version_label()
        self._update_path_state()

    def _browse_for_path(self) -> None:
        name_filter = f"{EXPORT_FORMATS[self.suffix].label} (*{self.suffix})"
        # The export dialog shows its own overwrite warning.
        options = QFileDialog.Option.DontConfirmOverwrite
        selected_path, _ = QFileDialog.getSaveFileName(
            self, "Export to", str(self.path), name_filter, options=options
        )
        if selected_path:
            self.path_input.setText(selected_path)

    def _update_plan_warnings(self) -> None:
        app_state = self._app_state
        self._plan_warnings = (
            ExportData(app_state.project, app_state.forecaster, self.week, self.week_count).warnings
            if self._has_airings()
            else []
        )
        self._update_version()

    def _has_airings(self) -> bool:
        project = self._app_state.project
        span = get_week_span(project, self.week, self.week_count)
        return bool(project.plan.get_airings_between(*span))

    def _update_version(self) -> None:
        project, publication = self._app_state.project, self._create_next_version()
        is_checked, is_new = (
            self.publish_checkbox.isChecked(),
            publication.key not in project.publications,
        )
        self.publish_checkbox.setText(
            f"&Publish as version {publication.number}"
            if is_new
            else f"&Publish version {publication.number} again: nothing has changed"
        )
        amendment = find_unpublished_changes(project, publication.span)
        change_count = len(amendment.changes) if is_new else 0
        self.amendment_checkbox.setEnabled(is_checked and change_count > 0)
        self.amendment_checkbox.setVisible(change_count > 0)
        self.amendment_checkbox.setText(
            f"Write the &amendment too, in Excel and PDF: {format_count(change_count, 'change')} "
            f"since {amendment.previous_text}"
        )
        other_count = len(find_unpublished_changes(project).changes) - change_count
        self._version_warnings = [
            f"This leaves out {format_count(other_count, 'change')} to other published weeks."
        ] * (is_checked and other_count > 0)
        version_number = publication.number if is_checked else None
        if version_number != self._version_number:
            self._version_number = version_number
            self._apply_version_label()
        self._update_path_state()

    def _apply_version_label(self) -> None:
        """Put the version number in the file name, and keep a version off any existing file."""
        if not self.path_input.text().strip():
            return
        stem = replace_version_label(self.path.name[: -len(self.suffix)], self._version_number)
        path = self.path.with_name(stem + self.suffix)
        self.path_input.setText(str(find_unused_path(path) if self._version_number else path))

    def _update_path_state(self) -> None:
        text = self.path_input.text().strip()
        if radio_button := self.format_buttons.get(Path(text).suffix.lower()):
            radio_button.setChecked(True)
        exists = os.path.isfile(self.path)  # noqa: PTH113
        overwrite_warnings = ["This replaces the file that is already there."] * exists
        warnings = self._proposal_warnings + self._plan_warnings + self._version_warnings
        self.notes_label.setText("\n".join(warnings + overwrite_warnings))
        for checkbox in self.sheet_checkboxes.values():
            checkbox.setEnabled(self.suffix == ".xlsx")
        ok_button = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        ok_button.setText("Replace" if exists else "Publish" if self._version_number else "Export")
        ok_button.setEnabled(bool(text) and self._has_airings())

    def _save_settings(self) -> None:
        settings = get_settings()
        settings.setValue(_DIRECTORY_KEY, str(self.path.parent))
        settings.setValue(_SHEETS_KEY, " ".join(self.sheets))
        settings.setValue(_SUFFIX_KEY, self.suffix)
        settings.setValue(_OPEN_AFTER_KEY, self.open_after_checkbox.isChecked())
