"""Paint a ratings report on one PDF page."""

from itertools import accumulate

import numpy as np
from PySide6.QtCore import QLineF, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPageLayout, QPainter, QPen

from daypart.core.exporting.page_layout import BORDER_COLOUR, MUTED_COLOUR, TEXT_COLOUR
from daypart.core.exporting.report_colours import PANEL_COLOUR, get_index_fill, get_series_colours
from daypart.core.view_models.ratings_report import RatingsReport, ReportSection
from daypart.ui.charts.painter import compute_ticks
from daypart.ui.exporting.pdf_painter import (
    UNITS_PER_POINT,
    create_font,
    create_rect,
    open_pdf_writer,
)
from daypart.ui.widgets.text_drawing import ALIGN_LEFT, ALIGN_RIGHT

_PAGE_WIDTH = 560
"""Lengths are in points of a page of this width."""
_CHART_TOP, _MIN_CHART_HEIGHT, _MAX_CHART_HEIGHT = 98, 130, 220
_FOOTNOTE_HEIGHT, _SECTION_GAP, _MAX_ROW_HEIGHT = 32, 8, 14
_ALIGN_CENTRE = Qt.AlignmentFlag.AlignCenter


def render_report_pdf(report: RatingsReport) -> bytes:
    writer, content = open_pdf_writer(report.heading)
    writer.setPageMargins(QMarginsF(10, 10, 10, 10), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        scale = writer.width() / _PAGE_WIDTH
        painter.scale(scale / UNITS_PER_POINT, scale / UNITS_PER_POINT)
        _ReportPainter(painter, report).draw_page(writer.height() / scale)
    return bytes(content.data().data())


class _ReportPainter:
    def __init__(self, painter: QPainter, report: RatingsReport) -> None:
        self._painter, self._report = painter, report
        widths = [column.width for column in report.columns]
        self._edges = [x * _PAGE_WIDTH / sum(widths) for x in accumulate(widths, initial=0)]

    def draw_page(self, height: float) -> None:
        report = self._report
        self._draw_text(create_rect(0, 0, _PAGE_WIDTH, 24), report.heading, 18, bold=True)
        self._draw_text(create_rect(0, 24, _PAGE_WIDTH, 15), report.subheading, 10, MUTED_COLOUR)
        self._draw_key_figures()
        row_count = sum(len(section.rows) + 1 for section in report.sections)
        free_height = height - _CHART_TOP - _FOOTNOTE_HEIGHT - _SECTION_GAP * len(report.sections)
        row_height = min((free_height - _MIN_CHART_HEIGHT) / row_count, _MAX_ROW_HEIGHT)
        top = _CHART_TOP + min(free_height - row_count * row_height, _MAX_CHART_HEIGHT)
        self._draw_chart(top)
        for section in report.sections:
            self._draw_section(section, top + _SECTION_GAP, row_height)
            top += _SECTION_GAP + row_height * (len(section.rows) + 1)
        self._painter.setFont(create_font(6.5))
        self._painter.setPen(MUTED_COLOUR)
        self._painter.drawText(
            create_rect(0, top + 6, _PAGE_WIDTH, _FOOTNOTE_HEIGHT),
            Qt.TextFlag.TextWordWrap,
            report.footnote,
        )

    def _draw_key_figures(self) -> None:
        figures = self._report.key_figures
        width = (_PAGE_WIDTH + 5) / max(len(figures), 1)
        for index, (label, text) in enumerate(figures):
            left = index * width
            self._painter.fillRect(create_rect(left, 46, width - 5, 44), QColor(PANEL_COLOUR))
            self._draw_text(create_rect(left + 4, 50, width - 9, 22), text, 16, bold=True)
            self._draw_text(create_rect(left + 4, 72, width - 9, 13), label, 8, MUTED_COLOUR)

    def _draw_chart(self, bottom: float) -> None:
        painter, chart = self._painter, self._report.chart
        colours = get_series_colours(chart)
        self._draw_text(create_rect(0, _CHART_TOP, 180, 14), chart.title, 9.5, bold=True)
        for index, name in enumerate(reversed(chart.series), 1):
            left = _PAGE_WIDTH - 75 * index
            painter.fillRect(create_rect(left, _CHART_TOP + 5, 9, 4), QColor(colours[name]))
            self._draw_text(create_rect(left + 9, _CHART_TOP, 66, 14), name, 7.5)
        plot = create_rect(42, _CHART_TOP + 22, _PAGE_WIDTH - 42, bottom - _CHART_TOP - 34)
        maximum = 1.05 * np.nanmax(list(chart.series.values()), initial=0) or 1
        y_scale, step = plot.height() / maximum, plot.width() / len(chart.labels)
        label_height = 11 * UNITS_PER_POINT
        for value, text in compute_ticks(0, maximum, 5):
            y = plot.bottom() - value * y_scale
            painter.setPen(QPen(QColor(PANEL_COLOUR if value else BORDER_COLOUR), 6))
            painter.drawLine(QLineF(plot.left(), y, plot.right(), y))
            rect = QRectF(0, y - label_height / 2, plot.left(), label_height)
            self._draw_text(rect, text, 7, MUTED_COLOUR, ALIGN_RIGHT)
        for index in range(0, len(chart.labels), chart.label_interval):
            x = plot.left() + step * (index + 0.5 * (not chart.is_curve))
            rect = QRectF(x - 2 * label_height, plot.bottom(), 4 * label_height, label_height)
            self._draw_text(rect, chart.labels[index], 7, MUTED_COLOUR, _ALIGN_CENTRE)
        xs = plot.left() + step * np.arange(len(chart.labels))
        # In reverse, so that the channel's own series is on top.
        for order, (name, values) in reversed(list(enumerate(chart.series.items()))):
            ys = plot.bottom() - values * y_scale
            if chart.is_curve:
                lines = np.r_[np.c_[xs, ys, xs + step, ys], np.c_[xs[1:], ys[:-1], xs[1:], ys[1:]]]
                painter.setPen(QPen(QColor(colours[name]), 7 if order else 16))
                painter.drawLines(
                    [QLineF(*line) for line in lines[np.isfinite(lines).all(1)].tolist()]
                )
                continue
            width = 0.76 * step / max(len(chart.series), 2)
            lefts = xs + (step - width * len(chart.series)) / 2 + order * width
            for left, y in np.c_[lefts, ys][np.isfinite(ys)].tolist():
                painter.fillRect(
                    QRectF(left, y, 0.92 * width, plot.bottom() - y), QColor(colours[name])
                )

    def _draw_section(self, section: ReportSection, top: float, row_height: float) -> None:
        painter, report = self._painter, self._report
        font_size = min(0.6 * row_height, 7.4)
        painter.fillRect(create_rect(0, top, _PAGE_WIDTH, row_height), QColor(TEXT_COLOUR))
        for row in range(2, len(section.rows) + 1, 2):
            stripe = create_rect(0, top + row * row_height, _PAGE_WIDTH, row_height)
            painter.fillRect(stripe, QColor(PANEL_COLOUR))
        for column, left, right in zip(report.columns, self._edges, self._edges[1:], strict=False):
            if column.key not in section.rows:
                continue
            align = ALIGN_LEFT if column.kind == "text" else ALIGN_RIGHT
            indent = 7 * (column.key == "against")
            cell = create_rect(left + indent, top, right - left - indent, row_height)
            heading = column.heading or section.heading
            heading_size = font_size * (0.88 if column.heading else 1.05)
            self._draw_text(cell, heading, heading_size, "white", align, bold=not column.heading)
            for value in section.rows[column.key].tolist():
                cell.translate(0, cell.height())
                if column.kind == "index" and (fill := get_index_fill(value)):
                    painter.fillRect(cell.adjusted(cell.width() / 5, 0, 0, 0), QColor(fill))
                text = report.format_value(value, column)
                self._draw_text(cell, text, font_size, align=align, bold=column.key == "rating")

    def _draw_text(
        self,
        rect: QRectF,
        text: str,
        size: float,
        colour: str = TEXT_COLOUR,
        align: Qt.AlignmentFlag = ALIGN_LEFT,
        *,
        bold: bool = False,
    ) -> None:
        """Draw `text` on one line. Titles are elided to fit, but a number is never cut."""
        font, rect = (
            create_font(size, bold),
            rect.adjusted(2 * UNITS_PER_POINT, 0, -2 * UNITS_PER_POINT, 0),
        )
        if align == ALIGN_LEFT:
            text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
        self._painter.setFont(font)
        self._painter.setPen(colour)
        flags = align | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
        self._painter.drawText(rect, flags, text)
