"""The legend below the grid: a colour key, or a hint for the current state."""

from datetime import date

from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from daypart.core.schedule.genre_colours import get_hue_index, list_genres
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.ui.grid.view import GridView
from daypart.ui.grid.view_settings import COMPETITORS_VIEW, TIMETABLE_VIEW
from daypart.ui.widgets import theme
from daypart.ui.widgets.text_drawing import derive_font, draw_elided_text

_RATING_SWATCH_COUNT = 5
_INDEX_SWATCHES = (67, 80, 90, 100, 110, 125, 150)


class GridLegend(QWidget):
    def __init__(self, view: GridView) -> None:
        super().__init__()
        self.view = view
        self.setFixedHeight(self.fontMetrics().height() + 6)
        self.setAccessibleName("Grid legend")
        view.refreshed.connect(self.update)

    def get_hint(self) -> str:
        view, app_state = self.view, self.view.app_state
        if view.drag_state:
            key_hint = "Arrows carry · Enter drops · Esc cancels · Hatched: it may not start there"
            return key_hint + " · Shift or S swaps · Ctrl or C copies" * (
                view.drag_state.mode == "move"
            )
        if app_state.selection.is_aired_day:
            return "" if app_state.aired_week.airings else "No ratings were imported for this week."
        if view.preview_plan is not None:
            return "A preview: what would change is marked with a pencil. Esc shows your plan."
        if view.placement_options:
            best_time = format_broadcast_time(
                view.placement_options[0].airing.start, app_state.project.channel.clock
            )
            title = app_state.selection.title
            return f"Green: what \u2068{title}\u2069 would gain, most on {best_time}. Esc clears."
        if app_state.selection.title:
            reason = (
                "has no allowed place in this week" if app_state.forecaster else "awaits tuning"
            )
            return f"\u2068{app_state.selection.title}\u2069 {reason}."
        if app_state.project.plan.first_day == date.min:
            return "Import ratings or a schedule to begin: drop the file here, or press Ctrl+I."
        if view.model.view_mode == COMPETITORS_VIEW and len(view.model.columns) == 1:
            return (
                "No competitors on this day. Import ratings or listings that hold other channels."
            )
        if not app_state.week_forecast.airings:
            return "This week is empty. Type a title, drag one in, or apply a template."
        return ""

    def get_swatches(self) -> list[tuple[QColor | None, str]]:
        view, project = self.view, self.view.app_state.project
        swatches: list[tuple[QColor | None, str]] = []
        if view.model.columns[view.cursor_column_index].is_aired:
            return [
                (None, "As aired, read-only. Index on the slot's four weeks before:"),
                *((theme.get_index_colour(index), str(index)) for index in _INDEX_SWATCHES),
            ]
        if view.model.view_mode == TIMETABLE_VIEW:
            swatches.append(
                (None, "Edits apply to all of a column's days; ≠ marks those that differ.")
            )
        if view.settings.current.by_rating:
            levels = [n / (_RATING_SWATCH_COUNT - 1) for n in range(_RATING_SWATCH_COUNT)]
            format_rating = project.channel.format_rating
            rating_swatches = [
                (theme.get_heat_colour(level), format_rating(level * view.model.rating_scale_max))
                for level in levels
            ]
            return [*swatches, (None, f"Projected rating {project.channel.unit}"), *rating_swatches]
        genres = list_genres(project.catalogue)
        if not genres:
            return [*swatches, (None, "Coloured by title. Edit ▸ Give Genres colours by genre.")]
        titles = (
            project.catalogue.get(airing.title) for airing in view.model.week_forecast.airings
        )
        visible_genres = {title.genre for title in titles if title}
        swatches += [
            (theme.get_hue_colour(get_hue_index("", genre, genres)), genre)
            for genre in genres
            if genre in visible_genres
        ]
        if "" in visible_genres:
            swatches.append((None, "Titles without a genre are coloured by title."))
        return swatches

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, free_rect = theme.get_current_theme(), self.rect().adjusted(6, 0, -4, 0)
        with QPainter(self) as painter:
            painter.setFont(derive_font(self.font(), 0.88))
            if hint := self.get_hint():
                painter.fillRect(
                    self.rect(), theme.blend_colours(colours.window, colours.accent, 0.18)
                )
                draw_elided_text(painter, free_rect, hint)
                return
            painter.setPen(QColor(colours.muted))
            swatch_size = self.height() // 2
            for colour, text in self.get_swatches():
                if colour and free_rect.width() > 2 * swatch_size:
                    painter.fillRect(
                        QRect(free_rect.left(), swatch_size // 2 + 1, swatch_size, swatch_size),
                        colour,
                    )
                    free_rect.setLeft(free_rect.left() + swatch_size + 4)
                if free_rect.width() > swatch_size:
                    draw_elided_text(painter, free_rect, text)
                free_rect.setLeft(
                    free_rect.left() + painter.fontMetrics().horizontalAdvance(text) + swatch_size
                )
