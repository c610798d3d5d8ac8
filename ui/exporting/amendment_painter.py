"""Paint an amendment as a table, on as many landscape PDF pages as it needs."""

from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QLineF, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPageLayout, QPainter, QPen

from daypart.core.exporting import page_layout as layout
from daypart.core.exporting.amendment_document import (
    COLUMN_HEADINGS,
    COLUMN_WIDTHS,
    AmendmentDocument,
)
from daypart.core.exporting.export_data import format_short_date
from daypart.core.view_models.amendment_table import AmendmentRow
from daypart.ui.exporting.pdf_painter import (
    UNITS_PER_POINT,
    create_font,
    create_rect,
    open_pdf_writer,
)
from daypart.ui.widgets.text_drawing import ALIGN_LEFT, ALIGN_RIGHT

_PAGE_WIDTH = sum(COLUMN_WIDTHS)
_COLUMN_LEFTS = list(accumulate(COLUMN_WIDTHS[:-1], initial=0))
_HEADER_TOP, _TABLE_TOP, _PADDING, _FONT_SIZE = 44, 62, 3, 9
_WRAPPED = ALIGN_LEFT.value | Qt.TextFlag.TextWordWrap.value


def render_amendment_pdf(document: AmendmentDocument) -> bytes:
    writer, content = open_pdf_writer(document.heading)
    writer.setPageOrientation(QPageLayout.Orientation.Landscape)
    writer.setPageMargins(QMarginsF(10, 10, 10, 10), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        scale = writer.width() / _PAGE_WIDTH
        painter.scale(scale / UNITS_PER_POINT, scale / UNITS_PER_POINT)
        pages = _paginate_rows(document.rows, writer.height() / scale - _TABLE_TOP)
        for number, rows in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            _draw_header(painter, document, f"Page {number} of {len(pages)}")
            _draw_rows(painter, rows)
    return bytes(content.data().data())


def _paginate_rows(
    rows: Sequence[AmendmentRow], page_height: float
) -> list[list[tuple[AmendmentRow, float]]]:
    """Return each page's rows with their heights, in points."""
    metrics = QFontMetricsF(create_font(_FONT_SIZE, bold=True))
    pages: list[list[tuple[AmendmentRow, float]]] = []
    free_height = 0.0
    for row in rows:
        text_height = max(
            metrics.boundingRect(_get_text_rect(column, 0, page_height), _WRAPPED, text).height()
            for column, text in enumerate(row.cells, 1)
        )
        height = min(text_height / UNITS_PER_POINT + 2 * _PADDING, page_height)
        if height > free_height:
            pages.append([])
            free_height = page_height
        pages[-1].append((row, height))
        free_height -= height
    return pages


def _draw_header(painter: QPainter, document: AmendmentDocument, page_label: str) -> None:
    painter.setPen(layout.TEXT_COLOUR)
    painter.setFont(create_font(15, bold=True))
    painter.drawText(create_rect(0, 0, _PAGE_WIDTH, 24), ALIGN_LEFT, document.heading)
    painter.setFont(create_font(_FONT_SIZE))
    painter.drawText(create_rect(0, 24, _PAGE_WIDTH, 14), ALIGN_LEFT, document.subheading)
    painter.drawText(create_rect(0, 24, _PAGE_WIDTH, 14), ALIGN_RIGHT, page_label)
    height = _TABLE_TOP - _HEADER_TOP
    painter.fillRect(create_rect(0, _HEADER_TOP, _PAGE_WIDTH, height), QColor(layout.TEXT_COLOUR))
    painter.setPen("white")
    painter.setFont(create_font(_FONT_SIZE, bold=True))
    for column, heading in enumerate(COLUMN_HEADINGS):
        painter.drawText(_get_text_rect(column, _HEADER_TOP, height), _WRAPPED, heading)


def _draw_rows(painter: QPainter, rows: Sequence[tuple[AmendmentRow, float]]) -> None:
    top, previous_day = float(_TABLE_TOP), None
    for row, height in rows:
        starts_day = row.day != previous_day
        for column, text in enumerate((format_short_date(row.day) * starts_day, *row.cells)):
            is_new = bool(text) and row.is_new_value(column - 1)
            if is_new:
                cell = create_rect(_COLUMN_LEFTS[column], top, COLUMN_WIDTHS[column], height)
                painter.fillRect(cell, QColor(layout.CHANGED_COLOUR))
            painter.setPen(layout.TEXT_COLOUR)
            painter.setFont(create_font(_FONT_SIZE, bold=is_new or column == 0))
            painter.drawText(_get_text_rect(column, top, height), _WRAPPED, text)
        rule = create_rect(0 if starts_day else COLUMN_WIDTHS[0], top, 0, 0).topLeft()
        painter.setPen(QPen(QColor(layout.BORDER_COLOUR), 12 if starts_day else 3))
        painter.drawLine(QLineF(rule.x(), rule.y(), _PAGE_WIDTH * UNITS_PER_POINT, rule.y()))
        top, previous_day = top + height, row.day


def _get_text_rect(column: int, top: float, height: float) -> QRectF:
    left, width = _COLUMN_LEFTS[column], COLUMN_WIDTHS[column]
    return create_rect(left + _PADDING, top, width - 2 * _PADDING, height)
