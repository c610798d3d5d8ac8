"""Paint page layouts with Qt, to a PDF file or a printer."""

import sys
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
)
from PySide6.QtWidgets import QApplication

from daypart.core.errors import DaypartError
from daypart.core.exporting import page_layout as layout
from daypart.core.exporting.export_data import ExportData, format_short_date
from daypart.core.exporting.page_layout import PageBlock, PageLayout, build_page_layouts
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.schedule.clock import format_clock_time

UNITS_PER_POINT = 10
"""Font pixel sizes are integers, so painter units are finer than points to allow fractional
sizes.
"""
_ALIGN = Qt.AlignmentFlag
_CENTRED = _ALIGN.AlignCenter.value
_WRAPPED = _ALIGN.AlignHCenter.value | Qt.TextFlag.TextWordWrap.value
_LEFT = (_ALIGN.AlignLeft | _ALIGN.AlignAbsolute | _ALIGN.AlignVCenter).value
_RIGHT = (_ALIGN.AlignRight | _ALIGN.AlignAbsolute | _ALIGN.AlignVCenter).value
_GRID_TOP = 76
_MIN_FONT_SCALE = 0.6


def open_pdf_writer(title: str) -> tuple[QPdfWriter, QBuffer]:
    """Return a writer of A4 pages, and the buffer that it writes to."""
    _ensure_application()
    content = QBuffer()
    content.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(content)
    writer.setTitle(title)
    writer.setCreator("Daypart")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    return writer, content


def render_pdf(export_data: ExportData, job: JobContext) -> bytes:
    writer, content = open_pdf_writer(export_data.format_heading(export_data.date_range_text))
    pages = build_page_layouts(export_data, job)
    configure_page(writer, pages[0])
    paint_pages(writer, pages, job)
    return bytes(content.data().data())


def configure_page(device: QPagedPaintDevice, page: PageLayout) -> None:
    orientation = QPageLayout.Orientation
    device.setPageOrientation(orientation.Landscape if page.landscape else orientation.Portrait)
    device.setPageMargins(QMarginsF(9, 9, 9, 9), QPageLayout.Unit.Millimeter)


def paint_pages(
    device: QPagedPaintDevice, pages: Sequence[PageLayout], job: JobContext = SILENT_JOB
) -> None:
    """Paint one week per page, scaled to the paper size of `device`."""
    painter = QPainter()
    if not painter.begin(device):
        raise DaypartError("The printer did not accept the job.")
    try:
        for index, page in enumerate(pages):
            job.raise_if_cancelled()
            if index:
                device.newPage()
            painter.save()
            _PagePainter(painter, page, device.width(), device.height()).draw_page()
            painter.restore()
    finally:
        painter.end()


def _ensure_application() -> None:
    """Create the QApplication that fonts require.

    On Linux, use the offscreen platform: no display.
    """
    if QApplication.instance() is None:
        QApplication(["daypart", *["-platform", "offscreen"] * (sys.platform == "linux")])


class _PagePainter:
    def __init__(self, painter: QPainter, page: PageLayout, width: int, height: int) -> None:
        self._painter, self._page = painter, page
        scale = min(
            width / (layout.TIME_COLUMN_WIDTH + 7 * page.column_width),
            height / (layout.HEADER_AND_LEGEND_HEIGHT + sum(page.row_heights)),
        )
        painter.scale(scale / UNITS_PER_POINT, scale / UNITS_PER_POINT)
        self._width = width / scale
        self._column_width = (self._width - layout.TIME_COLUMN_WIDTH) / 7
        stretch = min(
            (height / scale - layout.HEADER_AND_LEGEND_HEIGHT) / sum(page.row_heights), 1.5
        )
        self._row_tops = list(
            accumulate((h * stretch for h in page.row_heights), initial=_GRID_TOP)
        )

    def draw_page(self) -> None:
        page = self._page
        self._draw_text(
            create_rect(0, 0, self._width, 24),
            page.heading,
            create_font(15, True),
            layout.TEXT_COLOUR,
            _LEFT,
        )
        self._draw_text(
            create_rect(0, 24, self._width, 14),
            page.subheading,
            create_font(self._fit_font_size(page.subheading, 9)),
            layout.MUTED_COLOUR,
            _LEFT,
        )
        detail_font = create_font(layout.DETAIL_FONT_SIZE)
        for column, day in enumerate(page.days):
            self._draw_text(
                self._get_cell_rect(column, 42, 14),
                page.holidays.get(day, ""),
                detail_font,
                layout.TEXT_COLOUR,
            )
            header_rect = self._get_cell_rect(column, _GRID_TOP - 20, 20)
            self._painter.fillRect(
                header_rect, layout.MUTED_COLOUR if day in page.weekend else layout.TEXT_COLOUR
            )
            self._draw_text(
                header_rect,
                format_short_date(day),
                create_font(10, True),
                "white",
            )
        self._draw_times()
        for column, row in page.vacated_cells:
            top, bottom = self._row_tops[row : row + 2]
            self._painter.fillRect(
                self._get_cell_rect(column, top, bottom - top), layout.CHANGED_COLOUR
            )
        # Milestones last, so that no neighbour paints over their thick border.
        for block in sorted(page.blocks, key=lambda block: block.is_milestone):
            self._draw_block(block)
        legend_column_count = max(len(page.legend), 7)
        for index, (genre, fill) in enumerate(page.legend):
            width = 7 * self._column_width / legend_column_count
            swatch = create_rect(
                layout.TIME_COLUMN_WIDTH + index * width, self._row_tops[-1] + 16, width, 14
            )
            self._painter.fillRect(swatch, fill)
            self._draw_text(swatch, genre, detail_font, layout.TEXT_COLOUR)

    def _fit_font_size(self, text: str, points: float) -> float:
        """Return `points`, reduced if `text` would be wider than the page."""
        width = QFontMetricsF(create_font(points)).horizontalAdvance(text) / UNITS_PER_POINT
        return points * min(0.98 * self._width / max(width, 1), 1)

    def _draw_times(self) -> None:
        next_free_y = 0.0
        for minute, top in zip(self._page.times, self._row_tops, strict=True):
            if top >= next_free_y and (minute % 30 == 0 or top == _GRID_TOP):
                font = create_font(layout.DETAIL_FONT_SIZE, minute % 60 == 0)
                self._draw_text(
                    create_rect(0, top, layout.TIME_COLUMN_WIDTH, 10),
                    format_clock_time(minute),
                    font,
                    layout.TEXT_COLOUR,
                )
                next_free_y = top + 10

    def _draw_block(self, block: PageBlock) -> None:
        top, bottom = self._row_tops[block.top], self._row_tops[block.bottom]
        rect = self._get_cell_rect(block.column, top, bottom - top)
        pen = QPen(
            QColor(layout.BORDER_COLOUR if block.fill else layout.WARNING_COLOUR),
            0.5 * UNITS_PER_POINT,
        )
        if block.is_milestone:
            pen = QPen(QColor(layout.TEXT_COLOUR), 2 * UNITS_PER_POINT)
        pen.setStyle(Qt.PenStyle.SolidLine if block.fill else Qt.PenStyle.DashLine)
        self._painter.fillRect(rect, block.fill or "white")
        self._painter.setPen(pen)
        self._painter.drawRect(rect)
        text_rect = rect.adjusted(3 * UNITS_PER_POINT, 0, -3 * UNITS_PER_POINT, 0)
        if block.is_one_line:
            self._draw_line(block, text_rect)
            return
        # The layout only estimated the text size, so reduce the font until the text fits.
        for font_scale in (1, 0.9, 0.8, 0.7, _MIN_FONT_SCALE):
            fonts = (
                create_font(layout.TITLE_FONT_SIZE * font_scale, True),
                create_font(layout.DETAIL_FONT_SIZE * font_scale),
            )
            title, detail = (
                QFontMetricsF(font, self._painter.device()).boundingRect(text_rect, _WRAPPED, text)
                for font, text in zip(fonts, (block.title, block.detail), strict=True)
            )
            spare_height = text_rect.height() - title.height() - detail.height()
            if spare_height >= 0 and title.width() <= text_rect.width():
                break
        flags = _WRAPPED | Qt.TextFlag.TextWrapAnywhere.value * (title.width() > text_rect.width())
        text_rect.adjust(0, max(spare_height / 2, 0), 0, 0)
        self._draw_text(
            text_rect,
            block.title,
            fonts[0],
            "black" if block.fill else layout.WARNING_COLOUR,
            flags,
        )
        if spare_height >= 0:
            self._draw_text(
                text_rect.adjusted(0, title.height(), 0, 0),
                block.detail,
                fonts[1],
                layout.TEXT_COLOUR,
                _WRAPPED,
            )

    def _draw_line(self, block: PageBlock, rect: QRectF) -> None:
        """Centre the title and the details on one line, reduced if they do not fit."""
        texts, sizes = (
            (block.title + " ", block.detail),
            (layout.TITLE_FONT_SIZE, layout.DETAIL_FONT_SIZE),
        )
        parts = list(zip(texts, sizes, (True, False), strict=True))
        width = sum(
            QFontMetricsF(create_font(points, bold), self._painter.device()).horizontalAdvance(text)
            for text, points, bold in parts
        )
        font_scale, margin = min(rect.width() / width, 1), max(rect.width() - width, 0) / 2
        colour = "black" if block.fill else layout.WARNING_COLOUR
        for (text, points, bold), flags in zip(parts, (_LEFT, _RIGHT), strict=True):
            font = create_font(points * font_scale, bold)
            self._draw_text(rect.adjusted(margin, 0, -margin, 0), text, font, colour, flags)

    def _get_cell_rect(self, column: int, top: float, height: float) -> QRectF:
        return create_rect(
            layout.TIME_COLUMN_WIDTH + column * self._column_width, top, self._column_width, height
        )

    def _draw_text(
        self, rect: QRectF, text: str, font: QFont, colour: str, flags: int = _CENTRED
    ) -> None:
        self._painter.setFont(font)
        self._painter.setPen(colour)
        self._painter.drawText(rect, flags, text)


def create_rect(left: float, top: float, width: float, height: float) -> QRectF:
    return QRectF(
        left * UNITS_PER_POINT,
        top * UNITS_PER_POINT,
        width * UNITS_PER_POINT,
        height * UNITS_PER_POINT,
    )


def create_font(points: float, bold: bool = False) -> QFont:
    font = QFont(layout.FONT_FAMILY)
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setPixelSize(round(points * UNITS_PER_POINT))
    font.setBold(bold)
    return font
