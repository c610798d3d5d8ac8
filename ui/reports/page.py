"""The frame of every Ratings page: a row of controls over its content, or an empty state."""

__lazy_modules__ = ["daypart.ui.importing.actions"]

from collections.abc import Iterable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QStackedWidget, QWidget

from daypart.core.reports.ratings_index import (
    ChannelRatings,
    Period,
    RatingsIndex,
    get_ratings_index,
)
from daypart.core.schedule.channel import Channel
from daypart.ui.importing.actions import import_files
from daypart.ui.reports.table import Row
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import TitleLink
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import EmptyState, create_button
from daypart.ui.widgets.layouts import create_vbox, set_content_widget

_TOPICS = (
    *(Topic.CHANNEL, Topic.IMPORTS, Topic.ALIASES, Topic.DEFAULT_CHANNEL_NAME, Topic.CATALOGUE),
    *(Topic.RULES, Topic.FORECAST_SNAPSHOTS, Topic.THEME),
)


class RatingsPage(QWidget):
    """A subclass calls `set_content` once, and implements `show_ratings`."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.app_state = app_state
        self._import_button = create_button("Import…", lambda: import_files(app_state, self))
        self.empty_state = EmptyState("", "", self._import_button)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty_state)
        # A wide row of controls must not set the window's minimum size.
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._needs_refresh = False
        self._subject = self._get_subject()
        app_state.changed.connect(self._reset_if_subject_changed)
        app_state.subscribe(self, _TOPICS, self.refresh_page)

    @property
    def channel(self) -> Channel:
        return self.app_state.project.channel

    @property
    def index(self) -> RatingsIndex:
        return get_ratings_index(self.app_state.project)

    def set_content(self, controls: QWidget, content: QWidget) -> None:
        self._controls = controls
        self._stack.addWidget(content)
        set_content_widget(self, create_vbox(controls, self._stack, stretch=self._stack))

    def showEvent(self, event: QShowEvent) -> None:
        if self._needs_refresh:
            self.refresh_page()

    def refresh_page(self) -> None:
        """Fill the page, now if it is visible, and else when it is shown."""
        self._needs_refresh = not self.isVisible()
        if self._needs_refresh:
            return
        ratings = self.index.get_channel(self.channel.name)
        rated = ratings.period
        if rated is None:
            advice = "Import past ratings to see how each programme, title and slot has done."
            self.show_missing_data("No ratings yet", advice)
        else:
            self._controls.show()
            self._stack.setCurrentIndex(1)
            self.show_ratings(ratings, rated)

    def reset_choices(self) -> None:
        """Forget the choices that belong to another project, channel or target audience."""

    def show_ratings(self, ratings: ChannelRatings, rated: Period) -> None:
        """Fill the page from the scheduled channel's `ratings`, which span `rated`."""
        raise NotImplementedError

    def show_empty_state(self, heading: str, advice: str) -> None:
        """Replace the content, leaving the controls for another choice."""
        self.empty_state.set_text(heading, advice)
        self._import_button.hide()
        self._stack.setCurrentIndex(0)

    def show_missing_data(self, heading: str, advice: str) -> None:
        """Replace the whole page with an offer to import."""
        self.show_empty_state(heading, advice)
        self._controls.hide()
        self._import_button.show()

    def open_title(self, row: Row) -> None:
        start = row["title_slot"].last_start if "title_slot" in row else row.get("start")
        self.app_state.ratings_requested.emit(
            TitleLink(row["title"], row.get("channel", ""), start)
        )

    def _get_subject(self) -> tuple[object, ...]:
        return self.app_state.workspace.path, self.channel.name, self.channel.audience

    def _reset_if_subject_changed(self) -> None:
        if (subject := self._get_subject()) != self._subject:
            self._subject = subject
            self.reset_choices()


def offer_choices(box: QComboBox, choices: Iterable[str], default: str = "") -> str:
    """Fill `box`, keeping the user's choice while it is offered. Return the current one.

    A box with a single choice is hidden.
    """
    previous, names = box.currentText(), list(choices)
    box.clear()
    box.addItems(names)
    box.setCurrentIndex(next((names.index(n) for n in (previous, default) if n in names), 0))
    box.setVisible(len(names) > 1)
    return box.currentText()
