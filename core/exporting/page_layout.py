"""Layout of a week's grid on one page, in points. Shared by the workbook, PDF and printing."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from daypart.core.array_types import FloatArray
from daypart.core.exporting.export_data import ExportData, format_date_range
from daypart.core.exporting.round_trip_metadata import (
    CONTINUATION_PREFIX,
    ONE_LINE_SEPARATOR,
    OPEN_SLOT_LABELS,
    REPEAT_MARKER,
)
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.publishing import Amendment, find_latest_amendment
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import DAY_NAMES
from daypart.core.schedule.episode_labels import format_episode_label
from daypart.core.schedule.genre_colours import HUES, get_hue_index, list_genres
from daypart.core.schedule.holidays import get_holidays
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.timetable import TimetableSlot, build_day_column
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.amendment_table import format_amendment_status

FONT_FAMILY = "Arial"
TEXT_COLOUR = "#1f2d3d"
MUTED_COLOUR = "#4f5b69"
BORDER_COLOUR = "#8792a0"
WARNING_COLOUR = "#a4262c"
CHANGED_COLOUR = "#ffe94d"
TITLE_FONT_SIZE, DETAIL_FONT_SIZE = 9, 8
LINE_HEIGHT = 11.5
TIME_COLUMN_WIDTH = 36
HEADER_AND_LEGEND_HEIGHT = 110
"""Combined height of the heading, the day names and the legend."""

_CHANGED_MARKER = "CHANGED"
_DRAFTED_STRAND_PREFIX = re.compile(rf"^({'|'.join(DAY_NAMES)}) \d\d:\d\d (programme$)?")
"""The part of a drafted strand's name that adds nothing to the block's position."""
_STRAND_COLOUR = "#eef1f5"
_COLOUR_STRENGTH, _FADED_STRENGTH = 0.38, 0.17
_PORTRAIT_AREA, _LANDSCAPE_AREA = (545, 790), (790, 545)
"""The printable width and height of A4."""
_MIN_PRINTED_FONT_SIZE = 6.5
_DETAIL_WIDTH_FONT_SIZE = 0.88 * DETAIL_FONT_SIZE
"""The size at which details are measured, as digits and dots are narrower than letters."""
_COLUMN_WIDTHS = range(96, 200, 12)
_CAPITAL_EXTRA_WIDTH = 0.25
_CHARACTER_WIDTH_RATIO = 0.56
"""Conservative estimate of a character's width as a fraction of the font size."""
_PADDING = 4
_POINTS_PER_MINUTE, _COMPACT_POINTS_PER_MINUTE = 0.4, 0.03
_MAX_EMPTY_ROW_MINUTES = 30
"""A period with no programme on any day is drawn as at most this many minutes."""
_MAX_TITLE_LINES = 4
_MIN_ROW_HEIGHT = 0.8
"""Just over a pixel. A spreadsheet hides a lower row, and the text of a block that starts there."""


@dataclass(frozen=True)
class PageBlock:
    airing: Airing
    column: int
    top: int
    bottom: int
    """`top` and `bottom` are indices into `PageLayout.times`."""
    title: str
    detail: str
    fill: str
    """Background colour; empty for an open slot."""
    is_milestone: bool
    """Whether it is a launch or a finale."""
    is_one_line: bool = False

    @property
    def separator(self) -> str:
        return ONE_LINE_SEPARATOR if self.is_one_line else "\n"

    @property
    def text(self) -> str:
        return self.title + self.separator + self.detail


class _PageFit(NamedTuple):
    scale: float
    """Printed size on A4, divided by the size in the layout."""
    column_width: float
    landscape: bool
    row_heights: list[float]
    blocks: list[PageBlock]


@dataclass(frozen=True)
class PageLayout:
    week: date
    heading: str
    subheading: str
    days: list[date]
    weekend: list[date]
    holidays: dict[date, str]
    times: list[int]
    """The broadcast minute at which each row starts, followed by the end of the last row."""
    row_heights: list[float]
    column_width: float
    landscape: bool
    blocks: list[PageBlock]
    legend: list[tuple[str, str]]
    """(genre, colour) pairs for the genres on the page."""
    vacated_cells: list[tuple[int, int]]
    """(column, row) of each empty cell that had a programme in the previous version."""


def build_page_layouts(export_data: ExportData, job: JobContext = SILENT_JOB) -> list[PageLayout]:
    pages: list[PageLayout] = []
    for week_forecast in export_data.week_forecasts:
        job.raise_if_cancelled()
        job.report_progress(
            0.5 * len(pages) / len(export_data.week_forecasts), "Laying out the grid"
        )
        orientations = [pages[0].landscape] if pages else [False, True]
        pages.append(_build_page_layout(export_data, week_forecast, orientations))
    return pages


def _build_page_layout(
    export_data: ExportData, week_forecast: WeekForecast, orientations: Sequence[bool]
) -> PageLayout:
    clock, channel = export_data.clock, export_data.channel
    days = clock.get_week_days(week_forecast.week)
    airings = export_data.project.plan.get_airings_between(
        clock.get_day_span(days[0], -1)[1], week_forecast.span[1]
    )
    slots = [_resolve_overlaps(build_day_column(airings, clock, day).slots) for day in days]
    edges = {minute for column in slots for _, start, end in column for minute in (start, end)}
    times = sorted(edges | _get_regular_row_times(slots, channel.step))
    row_by_minute = {minute: index for index, minute in enumerate(times)}
    amendment = find_latest_amendment(export_data.project, week_forecast.span)
    palette = ExportPalette(export_data, is_faded=bool(amendment.changes))
    changed = {(c.now.start, c.now.listed_title) for c in amendment.changes if c.now}
    withdrawn = [change.was for change in amendment.changes if change.was]
    blocks = []
    for column, day in enumerate(days):
        for airing, start, end in slots[column]:
            title = get_display_title(airing)
            title = (
                title
                if clock.get_broadcast_day(airing.start) == day
                else CONTINUATION_PREFIX + title
            )
            is_changed = (airing.start, airing.listed_title) in changed or (
                not airing.listed_title
                and any(a.start < airing.end and airing.start < a.end for a in withdrawn)
            )
            blocks.append(
                PageBlock(
                    airing,
                    column,
                    row_by_minute[start],
                    row_by_minute[end],
                    title,
                    _format_detail(airing, export_data, is_changed=is_changed),
                    CHANGED_COLOUR if is_changed else palette.get_fill_colour(airing),
                    airing.id in export_data.milestones,
                )
            )
    fit = _fit_to_page(times, blocks, orientations)
    return PageLayout(
        week_forecast.week,
        export_data.format_heading(
            f"Week of {format_date_range(week_forecast.week, week_forecast.week)}"
        ),
        _format_subheading(export_data, week_forecast, blocks, amendment),
        days,
        [day for day in days if clock.is_weekend(day)],
        get_holidays(channel, days[0], days[-1]),
        times,
        fit.row_heights,
        fit.column_width,
        fit.landscape,
        fit.blocks,
        [("Changed or removed", CHANGED_COLOUR)] * bool(amendment.changes)
        + palette.build_legend(week_forecast.airings),
        _find_vacated_cells(
            [build_day_column(withdrawn, clock, d).slots for d in days], times, blocks
        ),
    )


def _find_vacated_cells(
    withdrawn_slots: Sequence[Sequence[TimetableSlot]], times: list[int], blocks: list[PageBlock]
) -> list[tuple[int, int]]:
    """Return the cells without a block that overlap their column's `withdrawn_slots`."""
    occupied = {(block.column, row) for block in blocks for row in range(block.top, block.bottom)}
    return [
        (column, row)
        for column, slots in enumerate(withdrawn_slots)
        for row, (start, end) in enumerate(pairwise(times))
        if (column, row) not in occupied and any(s.minute < end and start < s.end for s in slots)
    ]


def _format_subheading(
    export_data: ExportData,
    week_forecast: WeekForecast,
    blocks: Sequence[PageBlock],
    amendment: Amendment,
) -> str:
    channel, notes = export_data.channel, []
    if status := format_amendment_status(amendment):
        notes.append(status)
    if not np.isnan(week_forecast.mean_rating):
        mean_text = channel.format_rating(week_forecast.mean_rating)
        notes.append(f"Projected at {mean_text} {channel.unit}".strip())
        notes.append("The last figure in a block is its projected rating")
    if any(REPEAT_MARKER in block.detail for block in blocks):
        notes.append(f"{REPEAT_MARKER} is a repeat")
    if _has_unmeasured_time(channel, week_forecast.week):
        notes.append("Blank time is not measured")
    if len(export_data.project.scenarios) > 1:
        notes.append(f"Scenario: {export_data.project.scenario}")
    return " · ".join(notes)


def _has_unmeasured_time(channel: Channel, week: date) -> bool:
    """Return whether any day of `week` has an unmeasured period between its measured spans."""
    return any(
        len(channel.get_measured_spans(day)) > 1 for day in channel.clock.get_week_days(week)
    )


class ExportPalette:
    """The grid's genre colours, lightened so that black text is legible on them.

    `is_faded` lightens them further, so that highlighted changes stand out.
    """

    def __init__(self, export_data: ExportData, *, is_faded: bool = False) -> None:
        self._strength = _FADED_STRENGTH if is_faded else _COLOUR_STRENGTH
        self._catalogue = export_data.project.catalogue
        self._genres = list_genres(self._catalogue)

    def get_fill_colour(self, airing: Airing) -> str:
        if airing.is_unannounced:
            return _STRAND_COLOUR
        title = airing.title
        return self._lighten_colour(self.get_hue(self._get_genre(title), title)) if title else ""

    def get_hue(self, genre: str, title: str = "") -> str:
        return HUES[get_hue_index(title, genre, self._genres)]

    def build_legend(self, airings: Sequence[Airing]) -> list[tuple[str, str]]:
        used_genres = {self._get_genre(airing.title) for airing in airings if airing.title}
        return [
            (genre, self._lighten_colour(self.get_hue(genre)))
            for genre in self._genres
            if genre in used_genres
        ]

    def _lighten_colour(self, colour: str) -> str:
        channels = bytes.fromhex(colour[1:])
        return "#" + bytes(round(255 - (255 - c) * self._strength) for c in channels).hex()

    def _get_genre(self, title: str) -> str:
        return self._catalogue[title].genre if title in self._catalogue else ""


def get_display_title(airing: Airing) -> str:
    return airing.listed_title or OPEN_SLOT_LABELS[bool(airing.run)]


def estimate_line_count(text: str, font_size: float, width: float) -> int:
    """Estimate how many lines `text` wraps to in `width` points. XlsxWriter cannot measure text."""
    line_capacity = (width - _PADDING) / (font_size * _CHARACTER_WIDTH_RATIO)
    line_count = 0
    for paragraph in text.split("\n"):
        line_count, used = line_count + 1, 0.0
        for word in paragraph.split(" "):
            length = _measure_text(word)
            if used and used + length > line_capacity:
                line_count, used = line_count + 1, 0
            line_count += int(length // line_capacity)
            used += length % line_capacity + 0.5
    return line_count


def _measure_text(text: str) -> float:
    """Return the width of `text` in average characters."""
    if text.isascii():
        return len(text) + _CAPITAL_EXTRA_WIDTH * sum(map(str.isupper, text))
    return sum(map(_get_character_width, text))


def _get_character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.8
    return 1 + _CAPITAL_EXTRA_WIDTH * character.isupper()


def _resolve_overlaps(slots: Sequence[TimetableSlot]) -> list[tuple[Airing, int, int]]:
    """Return (airing, start, end) per slot, cutting each at the next start but keeping one
    minute.
    """
    starts: list[int] = []
    for slot in slots:
        starts.append(max(slot.minute, starts[-1] + 1) if starts else slot.minute)
    ends = [max(slot.end, start + 1) for slot, start in zip(slots, starts, strict=True)]
    ends[:-1] = map(min, ends, starts[1:], strict=False)
    return list(zip((slot.typical_airing for slot in slots), starts, ends, strict=True))


def _get_regular_row_times(columns: list[list[tuple[Airing, int, int]]], step: int) -> set[int]:
    """Return row boundaries every 30 to 60 minutes within the blocks, so that a block can be moved
    to any of them in a spreadsheet.
    """
    step = min(max(step, 30), 60)
    return {
        minute
        for column in columns
        for _, start, end in column
        for minute in range(start + -start % step, end, step)
    }


def _format_detail(airing: Airing, export_data: ExportData, *, is_changed: bool) -> str:
    parts = [f"{airing.start:%H:%M}"]
    if label := format_episode_label([airing]):
        parts.append(label + f" {REPEAT_MARKER}" * (airing.premiere is False))
    if airing.episode_title:
        parts.append(f"“{' '.join(airing.episode_title.split())}”")
    if airing.live:
        parts.append("Live")
    if airing.strand and airing.title:
        # Curly quotation marks would be read back as an episode title.
        name = re.sub("[“”]", '"', _DRAFTED_STRAND_PREFIX.sub("", airing.strand))
        parts.append(f"[{' '.join(name.split()) or 'strand'}]")
    if milestone := export_data.milestones.get(airing.id):
        parts.append(milestone.upper())
    if is_changed:
        parts.append(_CHANGED_MARKER)
    if airing.id in export_data.projected_by_id:
        parts.append(export_data.channel.format_rating(export_data.projected_by_id[airing.id]))
    return " · ".join(parts)


def _fit_to_page(
    times: list[int], blocks: list[PageBlock], orientations: Sequence[bool]
) -> _PageFit:
    """Return the fit with the largest printed font. `orientations` are the allowed `landscape`
    values. A page is made compact only if its font would otherwise be too small.
    """
    used = np.zeros(len(times) - 1, bool)
    for block in blocks:
        used[block.top : block.bottom] = True
    minutes = np.where(used, np.diff(times), np.minimum(np.diff(times), _MAX_EMPTY_ROW_MINUTES))

    def list_fits(points_per_minute: float, *, is_compact: bool) -> Iterator[_PageFit]:
        for width in _COLUMN_WIDTHS:
            fitted = [_join_lines(block, width) for block in blocks] if is_compact else blocks
            requirements = [(b.top, b.bottom, _estimate_block_height(b, width)) for b in fitted]
            heights = _compute_row_heights(
                np.maximum(minutes * points_per_minute, _MIN_ROW_HEIGHT), requirements
            )
            total_width = TIME_COLUMN_WIDTH + 7 * width
            total_height = HEADER_AND_LEGEND_HEIGHT + heights.sum()
            for landscape in orientations:
                page_width, page_height = _LANDSCAPE_AREA if landscape else _PORTRAIT_AREA
                scale = min(page_width / total_width, page_height / total_height)
                spare_height = min(page_height / scale - total_height, 2 * heights.sum())
                stretched_heights = heights + spare_height * minutes / minutes.sum()
                yield _PageFit(scale, width, landscape, stretched_heights.tolist(), fitted)

    get_scale = attrgetter("scale")
    best = max(list_fits(_POINTS_PER_MINUTE, is_compact=False), key=get_scale)
    if best.scale * TITLE_FONT_SIZE >= _MIN_PRINTED_FONT_SIZE:
        return best
    return max(list_fits(_COMPACT_POINTS_PER_MINUTE, is_compact=True), key=get_scale)


def _join_lines(block: PageBlock, width: float) -> PageBlock:
    """Return `block` with its title and details on one line, if they fit in `width` points."""
    length = _measure_text(block.title) * TITLE_FONT_SIZE
    length += (1 + _measure_text(block.detail)) * _DETAIL_WIDTH_FONT_SIZE
    fits = length * _CHARACTER_WIDTH_RATIO <= width - _PADDING and "\n" not in block.title
    return replace(block, is_one_line=True) if fits else block


def _estimate_block_height(block: PageBlock, width: float) -> float:
    if block.is_one_line:
        return LINE_HEIGHT + 1
    title_line_count = min(
        estimate_line_count(block.title, TITLE_FONT_SIZE, width), _MAX_TITLE_LINES
    )
    detail_line_count = estimate_line_count(block.detail, _DETAIL_WIDTH_FONT_SIZE, width)
    return LINE_HEIGHT * (title_line_count + detail_line_count) + 2


def _compute_row_heights(
    min_heights: FloatArray, requirements: list[tuple[int, int, float]]
) -> FloatArray:
    """Return row heights of minimal total that satisfy `min_heights` and `requirements`.

    Each requirement is (top row, bottom row, height). Packing from the top and from the bottom are
    both minimal; their mean distributes the extra height evenly.
    """
    row_count = len(min_heights)
    mirrored = [
        (row_count - bottom, row_count - top, required_height)
        for top, bottom, required_height in requirements
    ]
    return (
        _pack_rows(min_heights, requirements) + _pack_rows(min_heights[::-1], mirrored)[::-1]
    ) / 2


def _pack_rows(min_heights: FloatArray, requirements: list[tuple[int, int, float]]) -> FloatArray:
    spans = requirements + [(row, row + 1, height) for row, height in enumerate(min_heights)]
    edges = [0.0] * (len(min_heights) + 1)
    for top, bottom, required_height in sorted(spans):
        edges[bottom] = max(edges[bottom], edges[top] + required_height)
    return np.diff(edges)
