"""The panel beside the grid, for finding a title and dragging it into the plan."""

from PySide6.QtCore import QMimeData, QPoint, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QDrag, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QStackedWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.genre_colours import get_hue_index, list_genres
from daypart.core.text import format_count
from daypart.core.view_models.catalogue_summary import ALL_TITLES, CatalogueSummary
from daypart.ui.catalogue.filters import TitleFilters
from daypart.ui.catalogue.title_dialogs import open_edit_titles_dialog, open_series_length_dialog
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import EmptyState, create_action, create_label
from daypart.ui.widgets.table import ModelIndex, SortableTable, TableColumn

TITLE_MIME = "application/x-daypart-title"
_CATEGORIES = (
    ALL_TITLES,
    "In the plan",
    "Not in the plan",
    "Series",
    "Single programmes",
    "Licensed",
)


class CataloguePanel(QWidget):
    title_activated = Signal(str)
    """Emitted with a title's name on Enter or a double click, to place it at the grid's cursor."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._filtered_titles: list[Title] = []
        self.filters = TitleFilters(self, _CATEGORIES)
        self.title_list = TitleList(CatalogueSummary(app_state.project))
        self._empty_state = EmptyState()
        self._count_label = create_label(muted=True, scale=0.9)

        filter_layout = QHBoxLayout()
        filter_layout.addWidget(self.filters.category_selector, 1)
        filter_layout.addWidget(self.filters.genre_selector, 1)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.title_list)
        self._pages.addWidget(self._empty_state)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 0, 2)
        layout.setSpacing(4)
        layout.addWidget(self.filters.search_input)
        layout.addLayout(filter_layout)
        layout.addWidget(self._pages, 1)
        layout.addWidget(self._count_label)
        self.setMinimumWidth(150)

        self.title_list.addAction(create_action(self, "Place at the Cursor", self._activate_title))
        self.title_list.addAction(create_action(self, "Edit Title…", self._open_edit_dialog))
        self.series_length_action = create_action(
            self, "Set Length of the Series…", self._open_series_length_dialog
        )
        self.title_list.addAction(self.series_length_action)
        self.title_list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.title_list.doubleClicked.connect(self._activate_title)
        self.title_list.selectionModel().selectionChanged.connect(self._on_selection_changed)
        self.filters.search_changed.connect(self._apply_search)
        self.filters.filter_changed.connect(self._apply_filters)
        app_state.subscribe(self, {Topic.CATALOGUE, Topic.SCENARIO}, self._reload_catalogue)
        app_state.subscribe(self, {Topic.SCENARIOS}, self._update_planned_counts, is_deferred=True)
        app_state.subscribe(self, {Topic.TITLE}, self._sync_selection)

    def sizeHint(self) -> QSize:
        return QSize(210, 400)

    def focus_search(self) -> None:
        self.filters.search_input.setFocus()
        self.filters.search_input.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Handle the keys that the search box and the list do not consume."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter or event.key() == Qt.Key.Key_Down:
            if not self.title_list.selected_name:
                self.title_list.selectRow(0)
            self.title_list.setFocus()
            if is_enter:
                self._activate_title()
        elif event.key() == Qt.Key.Key_Escape:
            self.filters.search_input.clear()
            self._app_state.selection.select_title("")
        else:
            super().keyPressEvent(event)

    def _reload_catalogue(self) -> None:
        self.title_list.summary = CatalogueSummary(self._app_state.project)
        self.title_list.genres = list_genres(self._app_state.project.catalogue)
        self.filters.set_genres(self.title_list.genres)
        self._apply_filters()

    def _update_planned_counts(self) -> None:
        old_summary, summary = self.title_list.summary, CatalogueSummary(self._app_state.project)
        self.title_list.summary = summary
        if (
            summary.planned_counts.keys() != old_summary.planned_counts.keys()
            and self.filters.category_selector.currentIndex()
        ):
            self._apply_filters()
        elif summary.planned_counts != old_summary.planned_counts:
            self.title_list.viewport().update()

    def _apply_filters(self) -> None:
        self._filtered_titles = self.title_list.summary.list_schedulable(
            self.filters.filter_titles(self.title_list.summary)
        )
        self._apply_search()

    def _apply_search(self) -> None:
        matches = self.filters.search_titles(self._filtered_titles)
        self.title_list.set_rows(matches)
        self._sync_selection()
        self._pages.setCurrentWidget(self.title_list if matches else self._empty_state)
        self._count_label.setText(
            f"{format_count(len(matches), 'title')} · drag to the grid" if matches else ""
        )
        if self._app_state.project.catalogue:
            self._empty_state.set_text("No match", "Try fewer words, or another filter.")
        else:
            self._empty_state.set_text("No titles yet", "Import past ratings or a catalogue.")

    def _sync_selection(self) -> None:
        """Select the row of the title that is selected in `AppState`."""
        name = self._app_state.selection.title
        self.series_length_action.setEnabled(
            bool(name) and self._app_state.project.catalogue[name].is_numbered
        )
        if name == self.title_list.selected_name:
            return
        rows = (
            row for row, title in enumerate(self.title_list.row_model.rows) if title.name == name
        )
        with QSignalBlocker(self.title_list.selectionModel()):
            self.title_list.clearSelection()
            if name and (row := next(rows, None)) is not None:
                self.title_list.selectRow(row)
                self.title_list.scrollTo(self.title_list.currentIndex())
        self.title_list.viewport().update()

    def _on_selection_changed(self) -> None:
        self._app_state.selection.select_title(self.title_list.selected_name)

    def _activate_title(self) -> None:
        if self.title_list.selected_name:
            self.title_activated.emit(self.title_list.selected_name)

    def _open_series_length_dialog(self) -> None:
        open_series_length_dialog(self._app_state, self, self._app_state.selection.title)

    def _open_edit_dialog(self) -> None:
        if self.title_list.selected_name:
            open_edit_titles_dialog(self._app_state, self, self.title_list.get_selected_rows())


class TitleList(SortableTable):
    """A one-column table, because a QListView queries every row before it paints any."""

    def __init__(self, summary: CatalogueSummary) -> None:
        super().__init__("Catalogue", [TableColumn("Title", self._format_title, stretch=True)])
        self.summary = summary
        self.genres: list[str] = []
        self._press_point: QPoint | None = None
        self.horizontalHeader().hide()
        self.setAlternatingRowColors(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 6)
        self.setItemDelegate(_TitleDelegate(self))

    @property
    def selected_name(self) -> str:
        return next((title.name for title in self.get_selected_rows()), "")

    def _format_title(self, title: Title) -> str:
        lines = title.name, self.summary.format_summary(title), self.summary.get_warning(title)
        return "\n".join(filter(None, lines))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        is_on_item = event.button() == Qt.MouseButton.LeftButton and self.indexAt(point).isValid()
        self._press_point = point if is_on_item else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press_point is None or not event.buttons() & Qt.MouseButton.LeftButton:
            return
        distance = (event.position().toPoint() - self._press_point).manhattanLength()
        if self.selected_name and distance >= QApplication.startDragDistance():
            self._press_point = None
            drag = QDrag(self)
            drag.setMimeData(self.create_mime_data())
            drag.exec(Qt.DropAction.CopyAction)

    def create_mime_data(self) -> QMimeData:
        mime_data = QMimeData()
        mime_data.setData(TITLE_MIME, self.selected_name.encode())
        mime_data.setText(self.selected_name)
        return mime_data


class _TitleDelegate(QStyledItemDelegate):
    def __init__(self, title_list: TitleList) -> None:
        super().__init__(title_list)
        self._title_list = title_list

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        view, colours, rect = self._title_list, theme.get_current_theme(), option.rect
        title = view.row_model.rows[index.row()]
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, theme.blend_colours(colours.base, colours.accent, 0.22))
        hue = theme.get_hue_colour(get_hue_index(title.name, title.genre, view.genres))
        painter.fillRect(QRect(rect.left() + 3, rect.top() + 4, 4, rect.height() - 8), hue)
        line_rect = QRect(
            rect.left() + 12, rect.top() + 3, rect.width() - 15, rect.height() // 2 - 2
        )
        small_font = view.font()
        small_font.setPointSizeF(small_font.pointSizeF() * 0.88)
        secondary_colour = colours.warning if view.summary.get_warning(title) else colours.muted
        painter.save()
        for text, font, colour in (
            (title.name, view.font(), colours.text),
            (view.summary.format_summary(title), small_font, secondary_colour),
        ):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            elided_text = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, line_rect.width()
            )
            painter.drawText(
                line_rect, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft, elided_text
            )
            line_rect.translate(0, line_rect.height() - 1)
        painter.restore()
