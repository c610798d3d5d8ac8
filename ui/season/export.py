"""Save a season overview on one page, as PDF or as an Excel workbook."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QPageLayout, QPageSize, QPainter
from PySide6.QtWidgets import QFileDialog, QWidget

from daypart.core.errors import DaypartError
from daypart.core.exporting.file_names import build_file_stem
from daypart.core.exporting.workbook.season_workbook import render_season_workbook
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.project import Project
from daypart.core.storage.atomic_write import write_export_file
from daypart.core.view_models.season_overview import SeasonFilter, SeasonOverview
from daypart.ui.exporting.pdf_painter import UNITS_PER_POINT, create_font, open_pdf_writer
from daypart.ui.season.geometry import SeasonGeometry
from daypart.ui.season.painter import SeasonPainter, count_footer_bands, count_header_bands
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.text_drawing import ALIGN_LEFT
from daypart.ui.widgets.theme import LIGHT

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster

_SUFFIXES_BY_FILTER = {"PDF (*.pdf)": ".pdf", "Excel workbook (*.xlsx)": ".xlsx"}
_LINE_HEIGHT, _TITLE_HEIGHT, _FOOTNOTE_HEIGHT = 19, 64, 28
"""In painter units, which are scaled to fit the page."""
_MIN_WIDTH, _MIN_WEEK_WIDTH = 1500, 36
_MAX_LANDSCAPE_ASPECT_RATIO = 1.0


def open_season_export(app_state: AppState, parent: QWidget, row_filter: SeasonFilter) -> None:
    project, directory = app_state.project, str(app_state.workspace.path.parent)
    dialog = QFileDialog(parent, "Save the Season", directory, ";;".join(_SUFFIXES_BY_FILTER))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(".pdf")
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(_SUFFIXES_BY_FILTER[name]))
    dialog.selectFile(f"{build_file_stem(project, project.plan.first_day)} season".replace(".", ""))
    dialog.fileSelected.connect(partial(_start_export, app_state, row_filter))
    dialog.open()


def write_season(
    path: Path,
    project: Project,
    forecaster: Forecaster | None,
    row_filter: SeasonFilter,
    *,
    job: JobContext = SILENT_JOB,
) -> None:
    """Write the overview in the format given by the suffix of `path`."""
    render = {".pdf": render_season_pdf, ".xlsx": render_season_workbook}.get(path.suffix.lower())
    if render is None:
        raise DaypartError(f"{path}: the name must end in .pdf or .xlsx.")
    content = render(SeasonOverview(project, forecaster, row_filter))
    job.raise_if_cancelled()
    write_export_file(path, content)


def render_season_pdf(overview: SeasonOverview) -> bytes:
    """Return one A3 page, in portrait if that makes the text larger."""
    writer, content = open_pdf_writer(overview.heading)
    week_count = len(overview.timeline.weeks)
    min_width = max(_MIN_WIDTH, (week_count + 7) * _MIN_WEEK_WIDTH)
    geometry = SeasonGeometry(min_width, week_count, _LINE_HEIGHT)
    rows_top = _TITLE_HEIGHT + count_header_bands(overview) * geometry.band_height
    footer_height = count_footer_bands(len(overview.totals)) * geometry.band_height
    fixed_height = rows_top + footer_height + _FOOTNOTE_HEIGHT
    height = fixed_height + len(overview.rows) * geometry.row_height
    is_landscape = height <= _MAX_LANDSCAPE_ASPECT_RATIO * min_width
    orientation = QPageLayout.Orientation
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A3))
    writer.setPageOrientation(orientation.Landscape if is_landscape else orientation.Portrait)
    writer.setPageMargins(QMarginsF(12, 12, 12, 12), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as qt_painter:
        scale = min(writer.width() / min_width, writer.height() / height)
        qt_painter.scale(scale, scale)
        row_height = (writer.height() / scale - fixed_height) / max(len(overview.rows), 1)
        geometry = SeasonGeometry(writer.width() / scale, week_count, _LINE_HEIGHT, row_height)
        footer_top = rows_top + len(overview.rows) * geometry.row_height
        for text, top, size, is_bold in (
            (overview.heading, 0, 26, True),
            (overview.summary, 34, 15, False),
            (overview.footnote, footer_top + footer_height + 4, 12, False),
        ):
            qt_painter.setFont(create_font(size / UNITS_PER_POINT, is_bold))
            qt_painter.setPen(QColor(LIGHT.text if is_bold else LIGHT.muted))
            qt_painter.drawText(QRectF(0, top, geometry.width, 1.4 * size), ALIGN_LEFT, text)
        painter = SeasonPainter(qt_painter, overview, geometry, LIGHT)
        painter.draw_header(_TITLE_HEIGHT)
        painter.draw_rows(overview.rows, rows_top)
        painter.draw_footer(overview.totals, footer_top)
    return bytes(content.data().data())


def _start_export(app_state: AppState, row_filter: SeasonFilter, file_name: str) -> None:
    path = Path(file_name)
    is_pending = app_state.planning_controller.has_pending_changes
    note = ", without the changes that you have not accepted" * is_pending
    app_state.jobs.start_job(
        f"Saving {path.name}",
        write_season,
        path,
        app_state.project,
        app_state.forecaster,
        row_filter,
        on_done=lambda _: app_state.show_status(f"Saved {path}{note}"),
    )
