"""The grid without its overlays, in a pixmap of which an edit repaints only the changed columns."""

import math
import time
from collections.abc import Collection, Iterator
from dataclasses import fields
from datetime import date
from typing import NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QFont, QPainter, QPixmap

from daypart.core.project.project import Project
from daypart.core.schedule.genre_colours import list_genres
from daypart.ui.grid.block_appearance import BlockState, build_block_appearance, get_block_state
from daypart.ui.grid.block_renderer import BlockAppearance
from daypart.ui.grid.gain_overlay import GainOverlay
from daypart.ui.grid.geometry import GridGeometry
from daypart.ui.grid.grid_model import GridModel
from daypart.ui.grid.painter import GridPainter, get_block_rect
from daypart.ui.widgets import theme

_FIELDS_IN_BLOCK_STATE = {"scenarios", "catalogue", "estimates", "competitor_edits"}
_OTHER_FIELDS = [f.name for f in fields(Project) if f.name not in _FIELDS_IN_BLOCK_STATE]
"""A change to one of these rebuilds every block."""
_FRAME_BUDGET_SECONDS = 0.02
_UPDATE_BUDGET_SECONDS = 0.04
"""For building a model and painting its first frame together."""
_MAX_UNFINISHED_FRAMES = 8


class LayerStyle(NamedTuple):
    """The settings of the whole layer. A change to one repaints every column."""

    geometry: GridGeometry
    font: QFont
    pixel_ratio: float
    step_minutes: int
    by_rating: bool
    gain_overlay: GainOverlay | None


class _Block(NamedTuple):
    state: BlockState
    is_overlapping: bool


class _ColumnContent(NamedTuple):
    blocks: list[_Block]
    """Those in the viewport."""
    other_content: tuple[object, ...]


class GridLayer:
    def __init__(self, *, has_frame_budget: bool = False) -> None:
        """With `has_frame_budget`, a slow repaint is spread over several frames."""
        self._has_frame_budget = has_frame_budget
        self._unfinished_frame_count, self._update_deadline = 0, math.inf
        self._pixmap = QPixmap()
        self._inputs: object = None
        self._style: LayerStyle | None = None
        self._context: object = None
        self._columns: list[_ColumnContent] = []
        self._appearances: dict[tuple[int, int], tuple[BlockState, BlockAppearance]] = {}
        """By column index and start minute."""

    @property
    def is_complete(self) -> bool:
        return self._unfinished_frame_count == 0

    def start_update(self) -> None:
        """Call this before building a new model, whose time then counts toward the next frame."""
        self._update_deadline = min(
            self._update_deadline, time.perf_counter() + _UPDATE_BUDGET_SECONDS
        )

    def render_pixmap(self, model: GridModel, day: date, style: LayerStyle) -> QPixmap:
        """Return the image of `model`, with the header of `day` highlighted.

        If the frame budget runs out, return the previous image and leave `is_complete` false. The
        blocks that were rendered stay cached, so the next call gets further.
        """
        colours = theme.get_current_theme()
        if (inputs := (model, day, style, colours)) == self._inputs and self.is_complete:
            return self._pixmap
        may_stop = self._has_frame_budget and self._unfinished_frame_count < _MAX_UNFINISHED_FRAMES
        deadline = min(self._update_deadline, time.perf_counter() + _FRAME_BUDGET_SECONDS)
        deadline, self._update_deadline = deadline if may_stop else math.inf, math.inf
        project = model.week_forecast.project
        genres = list_genres(project.catalogue)
        context = colours, genres, project.plan.slots, [getattr(project, n) for n in _OTHER_FIELDS]
        if context != self._context:
            self._context, self._style, self._appearances = context, None, {}
        columns = list(_iterate_column_contents(model, day, style))
        pixmap: QPixmap | None = self._pixmap
        if style != self._style:
            pixmap = self._paint_columns(model, day, style, genres, columns, None, deadline)
        elif changed := [n for n, column in enumerate(columns) if column != self._columns[n]]:
            indices = range(changed[0], changed[-1] + 1)
            pixmap = self._paint_columns(model, day, style, genres, columns, indices, deadline)
        if pixmap is None:
            self._unfinished_frame_count += 1
        else:
            self._pixmap, self._unfinished_frame_count = pixmap, 0
            self._inputs, self._style, self._columns = inputs, style, columns
        return self._pixmap

    def find_block_rects(self, airing_ids: Collection[int], geometry: GridGeometry) -> list[QRect]:
        """Return the rectangles of the painted blocks that have one of the own `airing_ids`."""
        ids = set(airing_ids)
        return [
            get_block_rect(geometry, index, state.slot, is_overlapping)
            for index, column in enumerate(self._columns)
            for state, is_overlapping in column.blocks
            if not (state.is_competitor or ids.isdisjoint(state.airing_ids))
        ]

    def _paint_columns(
        self,
        model: GridModel,
        day: date,
        style: LayerStyle,
        genres: list[str],
        columns: list[_ColumnContent],
        indices: range | None,
        deadline: float,
    ) -> QPixmap | None:
        """Return a new image with the columns at `indices` repainted, or all of it if that is None.

        Return None if `time.perf_counter()` passes `deadline` first.
        """
        if indices is None:
            size = style.geometry.viewport_size
            pixmap = QPixmap(*(math.ceil(n * style.pixel_ratio) for n in size.toTuple()))
            pixmap.setDevicePixelRatio(style.pixel_ratio)
        else:
            pixmap = QPixmap(self._pixmap)
        with QPainter(pixmap) as painter:
            grid_painter = GridPainter(painter, style.geometry, model, style.font, indices)
            grid_painter.paint_background(style.step_minutes)
            grid_painter.paint_gaps()
            grid_painter.paint_vacated_spans()
            for index in grid_painter.column_indices:
                for state, is_overlapping in columns[index].blocks:
                    if time.perf_counter() > deadline:
                        return None
                    key = index, state.slot.minute
                    if key not in self._appearances or self._appearances[key][0] != state:
                        self._appearances[key] = state, build_block_appearance(model, state, genres)
                    appearance = self._appearances[key][1]
                    if style.gain_overlay and not (state.is_competitor or state.is_aired):
                        appearance = style.gain_overlay.recolour_block(appearance, *key)
                    rect = get_block_rect(style.geometry, index, state.slot, is_overlapping)
                    grid_painter.paint_block(appearance, rect)
            if style.gain_overlay:
                grid_painter.paint_gain_blocks(style.gain_overlay.build_gap_blocks())
            grid_painter.paint_headers(day)
            if indices is None:
                grid_painter.paint_time_axis()
        return pixmap


def _iterate_column_contents(
    model: GridModel, day: date, style: LayerStyle
) -> Iterator[_ColumnContent]:
    geometry = style.geometry
    first_minute = geometry.y_to_minute(geometry.body_rect.top())
    last_minute = geometry.y_to_minute(geometry.body_rect.bottom())
    for index, column in enumerate(model.columns):
        blocks, latest_end = [], 0
        for slot in column.timetable_column.slots:
            if slot.minute > last_minute:
                break
            if (end := slot.end) >= first_minute:
                state = get_block_state(model, column, slot, style.by_rating)
                blocks.append(_Block(state, slot.minute < latest_end))
                latest_end = max(latest_end, end)
        days = column.timetable_column.days
        other_content = (
            (column.heading, column.note, column.is_special_day, model.mean_rating_texts[index]),
            (days, day in days, column.competitor is None, column.unmeasured_ranges),
            [location for location in model.gap_locations if location[0] == index],
            [vacated for vacated in model.vacated_locations if vacated[0][0] == index],
        )
        yield _ColumnContent(blocks, other_content)
