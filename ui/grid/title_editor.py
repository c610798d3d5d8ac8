"""The inline editor for a slot's title, with completions from the catalogue."""

# The planner is slow to import, and the first screen does not need it.
__lazy_modules__ = ["daypart.core.services.strand_candidates"]

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.edits.airing_edits import MAX_TITLE_LENGTH, complete_title
from daypart.core.schedule.plan import Airing
from daypart.core.services.strand_candidates import StrandCandidate, StrandCandidateRanker
from daypart.core.services.week_forecast import WeekForecast

_MAX_COMPLETIONS = 7
_NAME_ROLE = Qt.ItemDataRole.UserRole


type Completer = Callable[[str, int], list[tuple[str, str]]]
"""Maps the typed text and a maximum count to titles, best first, each with a line of detail."""


def create_catalogue_completer(catalogue: Catalogue) -> Completer:
    return lambda text, max_count: [
        (name, f"{catalogue[name].minutes} min" if name in catalogue else "new title")
        for name in complete_title(text, catalogue, max_count)
    ]


def create_strand_completer(week_forecast: WeekForecast, airing: Airing) -> Completer:
    """Return a completer that ranks the candidates for `airing`, a slot of a strand."""
    ranker, project = StrandCandidateRanker(week_forecast, airing), week_forecast.project

    def format_detail(candidate: StrandCandidate) -> str:
        if candidate.name not in project.catalogue:
            return "new title"
        rating = candidate.projected
        projected = "" if rating is None else f"projected {project.channel.format_rating(rating)}"
        length = f"{project.catalogue[candidate.name].minutes} min"
        return "  ·  ".join(filter(None, (projected or length, candidate.caveat)))

    return lambda text, max_count: [
        (candidate.name, format_detail(candidate))
        for candidate in ranker.rank_candidates(text, max_count)
    ]


class TitleEditor(QLineEdit):
    title_entered = Signal(str, int, int)
    """Emitted with the title, and the column and row deltas by which to move the cursor."""

    def __init__(self, grid: QWidget) -> None:
        super().__init__(grid)
        self._grid = grid
        self._complete = create_catalogue_completer({})
        self.setAccessibleName("Title")
        self.setMaxLength(MAX_TITLE_LENGTH)
        self.setPlaceholderText("Type a title")
        self.completion_list = QListWidget(grid)
        self.completion_list.setAccessibleName("Matching titles")
        self.completion_list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.completion_list.setFocusProxy(self)
        self.completion_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.completion_list.itemClicked.connect(lambda: self._submit_title(0, 0))
        self.textChanged.connect(self._update_completions)
        self.close_editor()

    def open_editor(
        self, cell_rect: QRect, text: str, complete: Completer, *, select_text: bool
    ) -> None:
        self._complete = complete
        height, grid_rect = self.sizeHint().height(), self._grid.contentsRect()
        width = min(max(cell_rect.width(), 12 * height), grid_rect.width())
        left = max(min(cell_rect.left(), grid_rect.right() - width - height), 0)
        self.setGeometry(
            left, min(max(cell_rect.top(), height), grid_rect.bottom() - height), width, height
        )
        self.setText(text)
        if select_text:
            self.selectAll()
        self.show()
        self.setFocus()
        self._update_completions()

    def close_editor(self) -> None:
        if self.hasFocus():
            self._grid.setFocus()
        self.hide()
        self.completion_list.hide()

    def _update_completions(self) -> None:
        completion_list = self.completion_list
        completion_list.clear()
        for name, detail in self._complete(self.text(), _MAX_COMPLETIONS):
            item = QListWidgetItem(f"\u2068{name}\u2069  ·  {detail}")
            item.setData(_NAME_ROLE, name)
            completion_list.addItem(item)
        completion_list.setCurrentRow(0)
        height = (
            completion_list.count() * completion_list.sizeHintForRow(0)
            + 2 * completion_list.frameWidth()
        )
        fits_below = self.y() + self.height() + height <= self._grid.height()
        top = self.y() + self.height() if fits_below else max(self.y() - height, 0)
        width = max(self.width(), completion_list.sizeHintForColumn(0) + 2 * self.height())
        width = min(width, self._grid.width())
        completion_list.setGeometry(min(self.x(), self._grid.width() - width), top, width, height)
        completion_list.setVisible(self.isVisible() and completion_list.count() > 0)

    def _submit_title(self, column_delta: int, row_delta: int) -> None:
        name = (
            self.completion_list.currentItem().data(_NAME_ROLE)
            if self.completion_list.count()
            else ""
        )
        self.close_editor()
        if name:
            self.title_entered.emit(name, column_delta, row_delta)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, completion_list = event.key(), self.completion_list
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._submit_title(
                0, 0 if event.modifiers() & Qt.KeyboardModifier.ControlModifier else 1
            )
        elif key == Qt.Key.Key_Escape:
            self.close_editor()
        elif key in (Qt.Key.Key_Down, Qt.Key.Key_Up) and completion_list.count():
            delta = 1 if key == Qt.Key.Key_Down else -1
            completion_list.setCurrentRow(
                (completion_list.currentRow() + delta) % completion_list.count()
            )
        else:
            super().keyPressEvent(event)
        # An unaccepted event would propagate to the grid.
        event.accept()

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab submits the title and moves to the next day, as in a spreadsheet."""
        if self.isVisible() and self.hasFocus():
            self._submit_title(1 if next else -1, 0)
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (
            Qt.FocusReason.PopupFocusReason,
            Qt.FocusReason.ActiveWindowFocusReason,
        ):
            self.close_editor()
