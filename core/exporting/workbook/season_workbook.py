"""A season overview as a workbook of one page, with a narrow column for each day."""

from datetime import date, timedelta
from io import BytesIO

from daypart.core.exporting.page_layout import TEXT_COLOUR, WARNING_COLOUR, estimate_line_count
from daypart.core.exporting.report_colours import PANEL_COLOUR
from daypart.core.exporting.workbook.sheet_writer import (
    GRIDLINE_COLOUR,
    HEADER_STYLE,
    INTEGER,
    NOTE_STYLE,
    CellStyle,
    SheetWriter,
    WorkbookStyles,
    create_workbook,
)
from daypart.core.schedule.genre_colours import HUES
from daypart.core.view_models.season_overview import SeasonOverview
from daypart.core.view_models.season_timeline import SeasonBar, SeasonRow
from daypart.core.view_models.season_totals import TotalCell, TotalRow

_A3_PAPER_CODE = 8
_LABEL_WIDTH, _OVERALL_WIDTH, _TIMELINE_WIDTH, _MIN_DAY_WIDTH = 112, 60, 950, 4.5
_ROW_HEIGHT, _LINE_HEIGHT = 16, 11
_MAX_TWO_LINE_ROWS, _MAX_LANDSCAPE_ROWS = 22, 48
_TINT = 0.3
_LEGEND = "► launch   ♦ finale   ◊ estimated finale"
_CELL: CellStyle = {"font_size": 9, "border": 1, "border_color": "#ffffff", "align": "left"}
_CENTRED: CellStyle = _CELL | {"align": "center", "shrink": True}
_ALERT: CellStyle = {"font_color": WARNING_COLOUR, "bg_color": "#fbe9e2"}


def render_season_workbook(overview: SeasonOverview) -> bytes:
    content = BytesIO()
    with create_workbook(content) as workbook:
        _SeasonSheet(WorkbookStyles(workbook, overview.project.channel), overview).write_page()
    return content.getvalue()


class _SeasonSheet(SheetWriter[WorkbookStyles]):
    def __init__(self, styles: WorkbookStyles, overview: SeasonOverview) -> None:
        self._overview, self._timeline = overview, overview.timeline
        self._day_count = 7 * len(self._timeline.weeks)
        day_width = max(_TIMELINE_WIDTH / self._day_count, _MIN_DAY_WIDTH)
        widths = [_LABEL_WIDTH, *[day_width] * self._day_count, _OVERALL_WIDTH]
        is_landscape = len(overview.rows) <= _MAX_LANDSCAPE_ROWS * sum(widths) / _TIMELINE_WIDTH
        super().__init__(styles, "Season", widths, landscape=is_landscape)
        is_roomy = len(overview.rows) <= _MAX_TWO_LINE_ROWS * sum(widths) / _TIMELINE_WIDTH
        self._slot_height = _ROW_HEIGHT + _LINE_HEIGHT * is_roomy
        self.worksheet.set_paper(_A3_PAPER_CODE)
        self.worksheet.fit_to_pages(1, 1)

    def write_page(self) -> None:
        overview = self._overview
        self.write_heading(overview.heading, overview.summary)
        self._write_calendar()
        self.worksheet.freeze_panes(self.next_row, 1)
        for row in overview.rows:
            self._write_slot(row)
        self.next_row += 1
        for total in overview.totals:
            self._write_total(total)
        self.write_line(f"{_LEGEND}.   {overview.footnote}", NOTE_STYLE)
        holidays = (f"{day.day} {day:%b} {name}" for day, name in self._timeline.holidays.items())
        if text := " · ".join(holidays):
            self.write_line(f"Holidays: {text}", NOTE_STYLE)

    def _write_calendar(self) -> None:
        header = _CENTRED | HEADER_STYLE | {"text_wrap": False}
        for first_day, last_day in self._timeline.months:
            self._write_days(first_day, last_day, first_day, header | {"num_format": "mmm yyyy"})
        self._end_row("", {})
        style = _CENTRED | {"bg_color": PANEL_COLOUR, "num_format": "d mmm"}
        for week in self._timeline.weeks:
            self._write_days(week, week + timedelta(6), week, style)
        self.write_cell(self.next_row, self._day_count + 1, "Projected", style)
        self._end_row("Week of", {"bg_color": PANEL_COLOUR})
        if holidays := self._timeline.holidays:
            for day in holidays:
                self._write_days(day, day, "", _CELL | {"bg_color": HUES[2]})
            self._end_row("Holidays", {})

    def _write_slot(self, row: SeasonRow) -> None:
        for bar in row.bars:
            left, right = (round(7 * row.get_position(n)) for n in (bar.first_cell, bar.end_cell))
            # With several slots a day, a short bar can be narrower than a column.
            if left == right:
                continue
            style = _get_bar_style(bar)
            if any(airing.id in self._overview.violating_ids for airing in bar.airings):
                style |= {"border_color": WARNING_COLOUR}
            width = (right - left) * self.column_widths[1]
            text = _format_bar(bar)
            if estimate_line_count(text, 9, width) * _LINE_HEIGHT > self._slot_height:
                text = bar.label
                style |= {"text_wrap": self._slot_height > _ROW_HEIGHT, "valign": "top"}
            self._write_span(left + 1, right, text, style)
        rating = self._overview.compute_mean_rating(row.airings)
        rating_style = _CENTRED | self.writer.get_rating_style()
        self.write_cell(self.next_row, self._day_count + 1, rating, rating_style)
        self._end_row(row.label, {"bottom_color": GRIDLINE_COLOUR, "shrink": True})
        self.set_row_height(self.next_row - 1, self._slot_height)

    def _write_total(self, total: TotalRow) -> None:
        number_style = self.writer.get_rating_style() if total.measure == "rating" else INTEGER

        def get_style(cell: TotalCell) -> CellStyle:
            return (
                _CENTRED | number_style | (_ALERT if cell.is_alert else {"bg_color": PANEL_COLOUR})
            )

        overall_style = get_style(total.overall) | {"bold": True}
        self.write_cell(self.next_row, self._day_count + 1, "Overall", _CENTRED)
        self.write_cell(self.next_row + 1, self._day_count + 1, total.overall.value, overall_style)
        for label, cells in ((total.label, total.weeks), ("by month", total.months)):
            for cell in cells:
                self._write_days(cell.first_day, cell.last_day, cell.value, get_style(cell))
            self._end_row(label, {"bold": cells is total.weeks})

    def _write_days(self, first_day: date, last_day: date, value: object, style: CellStyle) -> None:
        left, right = ((day - self._timeline.weeks[0]).days + 1 for day in (first_day, last_day))
        self._write_span(left, right, value, style)

    def _write_span(self, left: int, right: int, value: object, style: CellStyle) -> None:
        self.merge_cells(self.next_row, left, self.next_row, right, style)
        self.write_cell(self.next_row, left, value, style)

    def _end_row(self, label: str, style: CellStyle) -> None:
        self.write_cell(self.next_row, 0, label, _CELL | style)
        self.set_row_height(self.next_row, _ROW_HEIGHT)
        self.next_row += 1


def _format_bar(bar: SeasonBar) -> str:
    end = bar.licence_end
    parts = (
        "► " * bar.is_launch + bar.label,
        bar.detail,
        "cut short" * bar.is_cut_short,
        f"licence ends {end.day} {end:%b}" if end else "",
    )
    return ", ".join(filter(None, parts)) + (" ◊" if bar.is_estimate else " ♦") * bar.is_finale


def _get_bar_style(bar: SeasonBar) -> CellStyle:
    style = _CELL | {"num_format": "@", "reading_order": 1, "text_wrap": True}
    match bar.kind:
        case "hole":
            return style | _ALERT
        case "strand":
            return style | {"bg_color": PANEL_COLOUR, "italic": True}
        case "special":
            return style | {"bg_color": TEXT_COLOUR, "font_color": "#ffffff"}
    channels = bytes.fromhex(HUES[bar.hue_index][1:])
    tint = bytes(round(255 - _TINT * (255 - value)) for value in channels)
    return style | {"bg_color": f"#{tint.hex()}", "bold": bar.kind == "series"}
