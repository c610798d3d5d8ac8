"""The handlers of File > Export, Publish, Versions and Print."""

from dataclasses import replace
from datetime import date
from functools import partial

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtPrintSupport import QPrinter, QPrintPreviewDialog
from PySide6.QtWidgets import QWidget

from daypart.core.errors import DaypartError
from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.page_layout import PageLayout, build_page_layouts
from daypart.core.forecast.snapshot import ForecastSnapshot
from daypart.core.project.publishing import (
    add_publication,
    find_published_changes,
    find_weeks_to_republish,
    get_week_span,
)
from daypart.core.project.weeks import get_first_full_week
from daypart.core.schedule.publications import list_publications
from daypart.ui.exporting import pdf_painter
from daypart.ui.exporting.dialog import ExportDialog
from daypart.ui.exporting.export_job import export_with_snapshots
from daypart.ui.exporting.report_dialog import open_report_dialog
from daypart.ui.exporting.versions_dialog import VersionsDialog
from daypart.ui.state.app_state import AppState


def open_export_dialog(app_state: AppState, parent: QWidget) -> None:
    """Export the displayed week: its plan, or its ratings report if it has aired."""
    if app_state.aired_week.is_whole_week:
        open_report_dialog(app_state, parent, app_state.selection.week, 7)
    else:
        _open_export_form(app_state, parent, app_state.selection.week)


def open_publish_dialog(app_state: AppState, parent: QWidget, *, amend: bool = False) -> None:
    """Offer the displayed week of the plan.

    If it is published already, or with `amend`, offer any published weeks that have changed.
    """
    project = app_state.project
    is_aired = app_state.aired_week.is_whole_week
    week = get_first_full_week(project) if is_aired else app_state.selection.week
    is_published = list_publications(project.publications.values(), get_week_span(project, week))
    outdated_weeks = find_weeks_to_republish(project) if amend or is_published else None
    week, week_count = outdated_weeks or (week, 1)
    _open_export_form(app_state, parent, week, week_count, publish=True)


def open_versions_dialog(app_state: AppState, parent: QWidget) -> None:
    dialog = VersionsDialog(app_state, parent)
    dialog.publish_requested.connect(lambda: open_publish_dialog(app_state, parent, amend=True))
    dialog.open()


def open_print_preview(app_state: AppState, parent: QWidget) -> None:
    """Open a print preview of the current week, with the system's page setup and printers.

    An aired week has no plan to print, so its report is offered instead.
    """
    if app_state.aired_week.is_whole_week:
        open_report_dialog(app_state, parent, app_state.selection.week, 7)
        return
    if export_data := _load_weeks(app_state, app_state.selection.week):
        app_state.jobs.start_job(
            "Laying out the page",
            build_page_layouts,
            export_data,
            on_done=partial(_show_print_preview, app_state, parent, export_data),
            in_process=True,
        )


def _show_print_preview(
    app_state: AppState, parent: QWidget, export_data: ExportData, pages: list[PageLayout]
) -> None:
    preview = QPrintPreviewDialog(parent)
    preview.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    preview.printer().setDocName(export_data.format_heading(export_data.date_range_text))
    pdf_painter.configure_page(preview.printer(), pages[0])

    def paint_preview(printer: QPrinter) -> None:
        try:
            pdf_painter.paint_pages(printer, pages)
        except DaypartError as error:
            app_state.report_error(error)

    preview.paintRequested.connect(paint_preview)
    preview.resize(760, 680)
    preview.setModal(True)
    preview.show()


def _load_weeks(app_state: AppState, week: date, week_count: int = 1) -> ExportData | None:
    try:
        return ExportData(app_state.project, app_state.forecaster, week, week_count)
    except DaypartError as error:
        app_state.report_error(error)
        return None


def _open_export_form(
    app_state: AppState, parent: QWidget, week: date, week_count: int = 1, *, publish: bool = False
) -> None:
    if _load_weeks(app_state, week, week_count):
        dialog = ExportDialog(app_state, parent, week, week_count, publish=publish)
        dialog.accepted.connect(lambda: _start_export(app_state, dialog))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()


def _start_export(app_state: AppState, dialog: ExportDialog) -> None:
    path, open_after = dialog.path, dialog.open_after_checkbox.isChecked()
    project, publication, amendment = app_state.project, dialog.create_publication(), None
    channel_name = project.channel.name
    if publication:
        # The job's copy has the version already. The project gets it once the files are written.
        project = add_publication(project, publication, channel_name)
        if dialog.writes_amendment:
            amendment = find_published_changes(project, publication)

    def finish_export(snapshots: dict[str, ForecastSnapshot]) -> None:
        edited, label, status = app_state.project, "Save the exported projection", "Exported"
        if snapshots and edited.channel.name == channel_name:
            edited = replace(edited, forecast_snapshots=edited.forecast_snapshots | snapshots)
        if publication:
            edited = add_publication(edited, publication, channel_name)
            label = f"Publish version {publication.number}"
            status = (
                f"Published version {publication.number}{' and its amendment' * bool(amendment)}:"
            )
        if edited is not app_state.project:
            app_state.apply_edit(label, edited)
        app_state.show_status(f"{status} {path}")
        if open_after:
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))

    app_state.jobs.start_job(
        f"Exporting {path.name}",
        export_with_snapshots,
        *(path, project, app_state.forecaster, dialog.week, dialog.week_count),
        *(dialog.sheets, amendment),
        on_done=finish_export,
    )
