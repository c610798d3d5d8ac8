"""The dialog that saves a one-page overnight or weekly report."""

from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QDate, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDateEdit, QFileDialog, QWidget

from daypart.core.exporting.file_names import build_report_stem
from daypart.core.view_models.ratings_report import build_ratings_report
from daypart.ui.exporting.report_job import REPORT_FORMATS, write_report
from daypart.ui.state.app_state import AppState
from daypart.ui.state.settings import get_settings
from daypart.ui.widgets.form_dialog import FormDialog

_DIRECTORY_KEY, _FORMAT_KEY, _OPEN_AFTER_KEY = "report/directory", "report/format", "report/open"


class ReportDialog(FormDialog):
    def __init__(self, app_state: AppState, parent: QWidget, day: date, is_weekly: bool) -> None:
        super().__init__(
            parent,
            "Ratings Report",
            "One page: the dayparts and the programmes, against their slots and the competition.",
        )
        self._app_state, settings = app_state, get_settings()
        self.period_box = self.add_combo_box("&Report", ["Overnights for a day", "The whole week"])
        self.period_box.setCurrentIndex(is_weekly)
        self.date_edit = QDateEdit(QDate(day.year, day.month, day.day))
        self.date_edit.setCalendarPopup(True)
        self.date_edit.setDisplayFormat("ddd d MMM yyyy")
        self.form_layout.addRow("&Day", self.date_edit)
        self.format_box = self.add_combo_box("&Format", REPORT_FORMATS.values())
        self.format_box.setCurrentText(str(settings.value(_FORMAT_KEY, "")))
        self.open_after_checkbox = self.add_check_box(
            "&Open it afterwards", bool(settings.value(_OPEN_AFTER_KEY, False, bool))
        )
        self.open_form("Save…", self._open_file_dialog)

    def _open_file_dialog(self) -> None:
        app_state, settings = self._app_state, get_settings()
        day, is_weekly = (
            cast(date, self.date_edit.date().toPython()),
            bool(self.period_box.currentIndex()),
        )
        # Raises for a day without ratings, while the form is still open.
        report = build_ratings_report(app_state.project, day, is_weekly=is_weekly)
        suffix, label = list(REPORT_FORMATS.items())[self.format_box.currentIndex()]
        open_after = self.open_after_checkbox.isChecked()
        settings.setValue(_FORMAT_KEY, label)
        settings.setValue(_OPEN_AFTER_KEY, open_after)
        directory = str(settings.value(_DIRECTORY_KEY, str(app_state.workspace.path.parent)))
        dialog = QFileDialog(self.parentWidget(), "Save Report", directory, f"{label} (*{suffix})")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        first_day = report.overnights.period.first_day
        dialog.selectFile(
            build_report_stem(report.project, first_day, is_weekly=is_weekly) + suffix
        )
        dialog.fileSelected.connect(partial(_start_job, app_state, day, is_weekly, open_after))
        dialog.open()


def open_report_dialog(
    app_state: AppState, parent: QWidget, first_day: date | None = None, day_count: int = 1
) -> None:
    """Offer a report on `day_count` days from `first_day`: one day, or else the last day's week.

    By default it is on the selected day if that has aired, and else on the latest rated day.
    """
    rated, selection = app_state.aired_week.ratings.period, app_state.selection
    if rated is None:
        app_state.error_reported.emit("There are no ratings to report on. Import some first.")
        return
    day = first_day + timedelta(day_count - 1) if first_day else selection.day
    ReportDialog(app_state, parent, min(day, rated.last_day), day_count > 1)


def _start_job(
    app_state: AppState, day: date, is_weekly: bool, open_after: bool, file_name: str
) -> None:
    path = Path(file_name)
    get_settings().setValue(_DIRECTORY_KEY, str(path.parent))

    def finish_job(_: None) -> None:
        app_state.show_status(f"Saved {path}")
        if open_after:
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))

    app_state.jobs.start_job(
        f"Saving {path.name}",
        write_report,
        path,
        app_state.project,
        day,
        is_weekly,
        on_done=finish_job,
    )
