"""The search box and the category and genre filters for a list of titles."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from daypart.core.schedule.catalogue import Title
from daypart.core.view_models.catalogue_summary import ALL_TITLES, CatalogueSummary, TitleSearch
from daypart.ui.widgets.theme import get_icon


class TitleFilters(QObject):
    """Creates `search_input`, `category_selector` and `genre_selector`.

    The owner adds them to its layout.
    """

    search_changed = Signal()
    filter_changed = Signal()

    def __init__(self, parent: QWidget, categories: Iterable[str]) -> None:
        super().__init__(parent)
        self._title_search = TitleSearch()
        self.search_input = QLineEdit(placeholderText="Search titles", clearButtonEnabled=True)
        self.search_input.setAccessibleName("Search titles")
        self.search_input.addAction(get_icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.category_selector, self.genre_selector = QComboBox(), QComboBox()
        self.category_selector.addItems(list(categories))
        self.category_selector.setMaxVisibleItems(20)
        self.search_input.textChanged.connect(self.search_changed)
        for combo_box, name in (
            (self.category_selector, "Titles to show"),
            (self.genre_selector, "Genre to show"),
        ):
            combo_box.setAccessibleName(name)
            combo_box.setSizeAdjustPolicy(
                combo_box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            combo_box.currentIndexChanged.connect(self.filter_changed)

    def set_genres(self, genres: list[str]) -> None:
        selected_genre = self.genre_selector.currentData()
        with QSignalBlocker(self.genre_selector):
            self.genre_selector.clear()
            self.genre_selector.addItem("All genres", "")
            for genre in genres:
                self.genre_selector.addItem(genre, genre)
            self.genre_selector.setCurrentIndex(
                max(self.genre_selector.findData(selected_genre), 0)
            )
        self.genre_selector.setEnabled(bool(genres))

    def filter_titles(self, summary: CatalogueSummary) -> list[Title]:
        """Return the titles in the selected category and genre."""
        titles = summary.apply_filter(self.category_selector.currentText())
        genre = self.genre_selector.currentData()
        return [title for title in titles if title.genre == genre] if genre else titles

    def search_titles(self, titles: list[Title]) -> list[Title]:
        return self._title_search.find_titles(titles, self.search_input.text())

    def clear_filters(self) -> None:
        self.search_input.clear()
        self.category_selector.setCurrentText(ALL_TITLES)
        self.genre_selector.setCurrentIndex(0)
