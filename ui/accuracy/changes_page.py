"""The Real Changes page, which compares projected gains with those that the history realised."""

from functools import partial
from operator import attrgetter

from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from daypart.core.view_models.gain_check_view import format_gain_summary, list_checked_changes
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import EmptyState, create_label
from daypart.ui.widgets.table import SortableTable, TableColumn

_EXPLANATION = (
    "Wherever the channel put a new title in a slot, the gain is its rating minus what the old "
    "title had drawn there in the last four weeks. The fewer the changes, the nearer to 1 the "
    "multiplier stays."
)


class RealChangesPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.summary_label = create_label(wrap=True, bold=True)
        self.table = SortableTable("Real changes")
        results = QWidget()
        results_layout = QVBoxLayout(results)
        results_layout.setContentsMargins(0, 0, 0, 0)
        results_layout.addWidget(self.summary_label)
        results_layout.addWidget(create_label(_EXPLANATION, wrap=True, muted=True))
        results_layout.addWidget(self.table, 1)
        advice = "Once the channel is tuned, each change of title in its ratings is checked here."
        self._stack = QStackedWidget()
        self._stack.addWidget(EmptyState("No real changes to check yet", advice))
        self._stack.addWidget(results)
        QVBoxLayout(self).addWidget(self._stack)
        app_state.subscribe(self, {Topic.FORECASTER, Topic.CHANNEL}, self._refresh_changes)

    def _refresh_changes(self) -> None:
        forecaster = self._app_state.forecaster
        changes = list_checked_changes(forecaster.gain_check) if forecaster else []
        format_gain = partial(self._app_state.project.channel.format_rating, signed=True)
        self.table.set_rows(
            changes,
            [
                TableColumn("Aired", attrgetter("start"), "{:%a %d %b %Y %H:%M}".format),
                TableColumn("Old title", attrgetter("old_title"), stretch=True),
                TableColumn("New title", attrgetter("new_title"), stretch=True),
                TableColumn("Projected gain", attrgetter("projected"), format_gain),
                TableColumn("Realised gain", attrgetter("realised"), format_gain),
                TableColumn("Direction", attrgetter("direction")),
            ],
        )
        if forecaster and changes:
            self.summary_label.setText(format_gain_summary(forecaster.gain_check))
        self._stack.setCurrentIndex(bool(changes))
