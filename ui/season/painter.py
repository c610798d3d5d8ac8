"""Paint a season overview, in the window or on a page."""

from collections.abc import Iterable, Sequence, Set
from datetime import date, timedelta
from itertools import groupby
from math import ceil, isnan
from statistics import mode

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainter, QPen, QPolygonF

from daypart.core.schedule.clock import format_clock_time
from daypart.core.schedule.genre_colours import HUES
from daypart.core.schedule.plan import Airing
from daypart.core.view_models.season_overview import SeasonOverview
from daypart.core.view_models.season_timeline import SeasonBar, SeasonRow
from daypart.core.view_models.season_totals import TotalCell, TotalRow, format_total
from daypart.ui.season.geometry import SeasonGeometry
from daypart.ui.widgets.text_drawing import ALIGN_LEFT, ALIGN_RIGHT
from daypart.ui.widgets.theme import Theme, blend_colours

_ALIGN_CENTRE = Qt.AlignmentFlag.AlignCenter
_TEXT_FLAGS = Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
_LEGEND = {
    "Launch": SeasonBar("series", 0, 0, (), is_launch=True),
    "Finale": SeasonBar("series", 0, 0, (), is_finale=True),
    "Estimated finale": SeasonBar("series", 0, 0, (), is_finale=True, is_estimate=True),
    "Strand, to be announced": SeasonBar("strand", 0, 0, ()),
    "Unfilled": SeasonBar("hole", 0, 0, ()),
    "Special": SeasonBar("special", 0, 0, ()),
}


def count_header_bands(overview: SeasonOverview) -> int:
    return 2 + bool(overview.timeline.holidays)


def count_footer_bands(total_row_count: int) -> float:
    """Count the bands of the totals by week and by month, and of the legend."""
    return 2 * total_row_count + 1.9


class SeasonPainter:
    def __init__(
        self,
        painter: QPainter,
        overview: SeasonOverview,
        geometry: SeasonGeometry,
        theme: Theme,
        *,
        is_stale: bool = False,
    ) -> None:
        """If `is_stale`, the ratings and problems of `overview` are not computed or drawn."""
        self._is_stale = is_stale
        self._painter, self._overview, self._geometry = painter, overview, geometry
        self._timeline, self._theme = overview.timeline, theme
        self._fonts = {is_bold: QFont(painter.font()) for is_bold in (False, True)}
        for is_bold, font in self._fonts.items():
            font.setPixelSize(round(0.74 * geometry.line_height))
            font.setBold(is_bold)
        self._metrics = {is_bold: QFontMetricsF(font) for is_bold, font in self._fonts.items()}
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def draw_header(self, top: float) -> None:
        """Draw the months, the weeks' first days and the holidays."""
        geometry, theme, height = self._geometry, self._theme, self._geometry.band_height
        full_height = count_header_bands(self._overview) * height
        self._painter.fillRect(QRectF(0, top, geometry.width, full_height), QColor(theme.window))
        for first_day, last_day in self._timeline.months:
            rect = self._get_days_rect(first_day, last_day, top)
            self._draw_line(QLineF(rect.topLeft(), rect.bottomLeft()), theme.muted)
            names = (f"{first_day:{pattern}}" for pattern in ("%B %Y", "%b %Y", "%b"))
            self._draw_fitting_text(rect.adjusted(4, 0, 0, 0), names, ALIGN_LEFT, is_bold=True)
        self._draw_label(top + height, "Week of")
        heading_rect = QRectF(
            geometry.right, top + height, geometry.width - geometry.right - 6, height
        )
        self._draw_text(heading_rect, "Projected", theme.muted, ALIGN_RIGHT)
        for week in self._timeline.weeks:
            rect = self._get_days_rect(week, week + timedelta(6), top + height)
            self._draw_line(QLineF(rect.topLeft(), rect.bottomLeft()), theme.line)
            is_wide = geometry.week_width > 3.2 * geometry.line_height
            self._draw_text(rect, f"{week.day}" + f" {week:%b}" * is_wide, align=_ALIGN_CENTRE)
        if holidays := self._timeline.holidays:
            self._draw_label(top + 2 * height, "Holidays")
            groups = groupby(enumerate(holidays), lambda pair: pair[1].toordinal() - pair[0])
            periods = [[day for _, day in group] for _, group in groups]
            ends = [*(self._get_x(days[0]) for days in periods[1:]), geometry.width]
            for days, end in zip(periods, ends, strict=True):
                rect = self._get_days_rect(days[0], days[-1], top + 2 * height)
                self._painter.fillRect(rect.adjusted(0, 3, 0, -3), QColor(theme.good))
                rect.setCoords(rect.right() + 3, rect.top(), end - 2, rect.bottom())
                self._draw_text(rect, mode(holidays[day] for day in days), theme.good)

    def draw_rows(
        self,
        rows: Sequence[SeasonRow],
        top: float,
        proposed_ids: Set[int] = frozenset(),
    ) -> None:
        geometry, theme, height = self._geometry, self._theme, self._geometry.row_height
        bottom = top + height * len(rows)
        violating_ids = set() if self._is_stale else self._overview.violating_ids
        past_width = self._get_x(self._overview.project.plan.first_day) - geometry.left
        self._painter.fillRect(
            QRectF(geometry.left, top, past_width, bottom - top), QColor(theme.window)
        )
        for index in range(geometry.week_count + 1):
            x = geometry.position_to_x(index)
            self._draw_line(QLineF(x, top, x, bottom), blend_colours(theme.base, theme.line, 0.6))
        for index, row in enumerate(rows):
            y, time_width = top + index * height, 2.9 * geometry.line_height
            if index == 0 or rows[index - 1].minute != row.minute:
                self._draw_line(QLineF(0, y, geometry.width, y), theme.line)
                time_rect = QRectF(6, y, time_width, height)
                self._draw_text(time_rect, format_clock_time(row.minute), is_bold=True)
            days_rect = QRectF(time_width, y, geometry.left - time_width - 3, height)
            self._draw_text(days_rect, row.days_label, theme.muted)
            rating_rect = QRectF(geometry.right, y, geometry.width - geometry.right - 6, height)
            self._draw_text(rating_rect, self._format_rating(row.airings), align=ALIGN_RIGHT)
            for bar in row.bars:
                rect = geometry.get_cells_rect(row, bar.first_cell, bar.end_cell, y)
                rating = self._format_rating(bar.airings) if len(row.bars) > 1 else ""
                self._draw_bar(bar, rect, rating=rating)
                if any(airing.id in violating_ids for airing in bar.airings):
                    self.draw_outline(rect, theme.bad)
                elif any(airing.id in proposed_ids for airing in bar.airings):
                    self.draw_outline(rect, theme.accent, Qt.PenStyle.DashLine)
                if bar.licence_end:
                    self._draw_licence_end(rect, self._get_x(bar.licence_end + timedelta(1)))
        self._draw_line(QLineF(0, bottom, geometry.width, bottom), theme.line)

    def draw_footer(self, totals: Sequence[TotalRow], top: float) -> None:
        """Draw `totals` by week and by month, then the legend."""
        geometry, height = self._geometry, self._geometry.band_height
        rect = QRectF(0, top, geometry.width, count_footer_bands(len(totals)) * height)
        self._painter.fillRect(rect, QColor(self._theme.window))
        self._draw_line(QLineF(rect.topLeft(), rect.topRight()), self._theme.line)
        self._painter.setOpacity(0.45 if self._is_stale else 1)
        top += 0.25 * height
        for row in totals:
            self._draw_text(QRectF(6, top, geometry.left - 6, height), row.label, is_bold=True)
            self._draw_label(top + height, "by month")
            self._draw_total_cells(row, row.weeks, top)
            self._draw_total_cells(row, row.months, top + height)
            overall_rect = QRectF(geometry.right, top, geometry.width - geometry.right - 6, height)
            self._draw_text(overall_rect, "Overall", self._theme.muted, ALIGN_RIGHT)
            self._draw_total(row, row.overall, overall_rect.translated(0, height), ALIGN_RIGHT)
            top += 2 * height
        self._painter.setOpacity(1)
        self._draw_legend(top + 0.3 * height)

    def draw_drag_preview(self, bar: SeasonBar, rect: QRectF, text: str) -> None:
        self._painter.fillRect(rect, QColor(self._theme.base))
        self._draw_bar(bar, rect, f"{text} · {bar.label}")
        self.draw_outline(rect, self._theme.accent)

    def draw_outline(
        self, rect: QRectF, colour: str, style: Qt.PenStyle = Qt.PenStyle.SolidLine
    ) -> None:
        self._painter.setPen(
            QPen(QColor(colour), 1.6 if style == Qt.PenStyle.SolidLine else 1, style)
        )
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        self._painter.drawRoundedRect(rect, 3, 3)

    def _draw_bar(
        self, bar: SeasonBar, rect: QRectF, text: str | None = None, rating: str = ""
    ) -> None:
        painter, theme = self._painter, self._theme
        hue = blend_colours(HUES[bar.hue_index], "#ffffff", 0.25 * theme.dark)
        fill, pen, text_colour = hue, QPen(Qt.PenStyle.NoPen), theme.text
        match bar.kind:
            case "hole":
                fill, text_colour = blend_colours(theme.base, theme.bad, 0.07), theme.bad
                pen = QPen(QColor(theme.bad), 1, Qt.PenStyle.DashLine)
            case "strand":
                fill, text_colour = QColor(theme.alternate), theme.muted
                pen = QPen(blend_colours(theme.line, theme.muted, 0.4), 1)
            case "special":
                fill, text_colour = QColor(theme.text), theme.base
            case _:
                fill = blend_colours(theme.base, hue, 0.36 if bar.kind == "series" else 0.2)
        painter.setPen(pen)
        painter.setBrush(fill)
        painter.drawRoundedRect(rect, 3, 3)
        size, middle = min(0.27 * self._geometry.line_height, rect.width() / 6), rect.center().y()
        text_rect = rect.adjusted(4, 0, -2, 0)
        if bar.is_launch:
            left = rect.left() + 2
            corners = (left, middle - size), (left + 1.6 * size, middle), (left, middle + size)
            self._draw_marker(corners, theme.text)
            text_rect.adjust(1.6 * size + 1, 0, 0, 0)
        if bar.is_finale:
            x = rect.right() - size - 2
            diamond = (x - size, middle), (x, middle - size), (x + size, middle), (x, middle + size)
            self._draw_marker(diamond, theme.base if bar.is_estimate else theme.text)
            text_rect.adjust(0, 0, -2 * size - 2, 0)
        if bar.is_cut_short:
            edge = QRectF(rect.right() - 3, rect.top(), 3, rect.height())
            painter.fillRect(edge, QColor(theme.bad))
        text = bar.label if text is None else text
        if text:
            self._draw_bar_text(bar, text_rect, text, text_colour, rating)

    def _draw_bar_text(
        self, bar: SeasonBar, rect: QRectF, text: str, colour: str, rating: str
    ) -> None:
        """Draw `text`, and as much of the bar's detail as fits beside or below it."""
        is_bold = bar.kind == "series"
        metrics = self._metrics[is_bold]
        text_width, has_two_lines = (
            metrics.horizontalAdvance(text),
            rect.height() >= 2 * metrics.height(),
        )
        episodes = bar.detail.partition(",")[0]
        choices = (bar.detail, rating), (episodes, rating), (episodes,)
        details = [" · ".join(filter(None, parts)) for parts in choices]
        detail_rect = rect.adjusted(text_width + 8, 0, 0, 0)
        if has_two_lines and detail_rect.width() < metrics.horizontalAdvance(details[0]):
            rect = QRectF(rect.left(), rect.center().y(), rect.width(), metrics.height())
            detail_rect, rect = rect, rect.translated(0, -metrics.height())
            if text_width > rect.width():
                length = len(metrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width()))
                length = text.rfind(" ", 0, length) + 1 or length - 1
                if length > 1:
                    self._draw_text(detail_rect, text[length:], colour, is_bold=is_bold)
                    text = text[:length].rstrip()
                details = []
        self._draw_text(rect, text, colour, is_bold=is_bold)
        if bar.kind != "special":
            colour = blend_colours(self._theme.muted, colour, 0.45).name()
            self._draw_fitting_text(detail_rect, details, ALIGN_LEFT, colour)

    def _draw_marker(
        self, corners: Iterable[tuple[float, float]], fill: str, outline: str = ""
    ) -> None:
        self._painter.setPen(QPen(QColor(outline or self._theme.text), 1))
        self._painter.setBrush(QBrush(QColor(fill)))
        self._painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in corners]))

    def _draw_licence_end(self, rect: QRectF, end_x: float) -> None:
        """Draw a flag at `end_x`, or at the nearest edge of `rect`."""
        size, colour = 0.3 * self._geometry.line_height, self._theme.warning
        x, top = max(min(end_x, rect.right() - 1), rect.left()), rect.top() - 1
        self._draw_line(QLineF(x, top, x, rect.bottom()), colour, 1.6)
        self._draw_marker(
            ((x, top), (x - 1.4 * size, top + size / 2), (x, top + size)), colour, colour
        )

    def _draw_total_cells(self, row: TotalRow, cells: Sequence[TotalCell], top: float) -> None:
        theme = self._theme
        values = [cell.value for cell in row.weeks if not isnan(cell.value)]
        low, high = min(values, default=0), max(values, default=0)
        for cell in cells:
            rect = self._get_days_rect(cell.first_day, cell.last_day, top).adjusted(0.5, 1, -0.5, 0)
            fill = QColor(theme.base)
            if cell.is_alert:
                fill = blend_colours(theme.base, theme.bad, 0.14)
            elif row.measure == "rating" and high > 0 and not isnan(cell.value):
                # The scale spans at least a tenth of the rating, so that noise stays faint.
                level = (cell.value - low) / max(high - low, 0.1 * high)
                fill = blend_colours(theme.base, theme.accent, 0.06 + 0.34 * min(max(level, 0), 1))
            self._painter.fillRect(rect, fill)
            if not self._draw_total(row, cell, rect, _ALIGN_CENTRE) and cell.value > 0 < high:
                bar_top = rect.height() * (1 - min(cell.value / high, 1))
                colour = blend_colours(fill, theme.bad if cell.is_alert else theme.accent, 0.55)
                inset = 0.3 * rect.width()
                self._painter.fillRect(rect.adjusted(inset, bar_top, -inset, 0), colour)

    def _draw_total(
        self, row: TotalRow, cell: TotalCell, rect: QRectF, align: Qt.AlignmentFlag
    ) -> bool:
        texts = format_total(cell.value, row.measure, self._overview.project)
        colour = self._theme.bad if cell.is_alert else self._theme.text
        return self._draw_fitting_text(rect, texts, align, colour, is_bold=cell is row.overall)

    def _draw_legend(self, top: float) -> None:
        height, x = self._geometry.band_height, 6.0
        for name in (*_LEGEND, "Licence ends", "Breaks a rule"):
            sample = QRectF(x, top + 2, 1.3 * height, height - 3)
            if name in _LEGEND:
                self._draw_bar(_LEGEND[name], sample, "")
            elif name == "Licence ends":
                self._draw_licence_end(sample, sample.center().x())
            else:
                self.draw_outline(sample, self._theme.bad)
            width = ceil(self._metrics[False].horizontalAdvance(name)) + 1
            self._draw_text(QRectF(sample.right() + 5, top, width, height), name, self._theme.muted)
            x = sample.right() + width + height

    def _format_rating(self, airings: Sequence[Airing]) -> str:
        return "" if self._is_stale else self._overview.format_mean_rating(airings)

    def _get_x(self, day: date) -> float:
        return self._geometry.position_to_x(self._timeline.get_position(day))

    def _get_days_rect(self, first_day: date, last_day: date, top: float) -> QRectF:
        left, right = self._get_x(first_day), self._get_x(last_day + timedelta(1))
        return QRectF(left, top, right - left, self._geometry.band_height)

    def _draw_label(self, top: float, text: str) -> None:
        rect = QRectF(6, top, self._geometry.left - 6, self._geometry.band_height)
        self._draw_text(rect, text, self._theme.muted)

    def _draw_line(self, line: QLineF, colour: str | QColor, width: float = 1) -> None:
        self._painter.setPen(QPen(QColor(colour), width))
        self._painter.drawLine(line)

    def _draw_fitting_text(
        self,
        rect: QRectF,
        texts: Iterable[str],
        align: Qt.AlignmentFlag,
        colour: str = "",
        *,
        is_bold: bool = False,
    ) -> bool:
        """Draw the first of `texts` that fits in `rect`. Return whether one does."""
        for text in texts:
            if self._metrics[is_bold].horizontalAdvance(text) < rect.width() - 1:
                self._draw_text(rect, text, colour, align, is_bold=is_bold)
                return True
        return False

    def _draw_text(
        self,
        rect: QRectF,
        text: str,
        colour: str = "",
        align: Qt.AlignmentFlag = ALIGN_LEFT,
        *,
        is_bold: bool = False,
    ) -> None:
        text = self._metrics[is_bold].elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
        if text.strip("…"):
            self._painter.setFont(self._fonts[is_bold])
            self._painter.setPen(QColor(colour or self._theme.text))
            self._painter.drawText(rect, align | _TEXT_FLAGS, text)
