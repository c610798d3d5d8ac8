"""The list of the week's rule violations, gaps and overlaps. Activating an item navigates to it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from daypart.core.view_models.problem_groups import ProblemGroup, group_problems
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import configure_wrapping_list


class ProblemList(QListWidget):
    navigated = Signal()

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.app_state = app_state
        self._current_group: ProblemGroup | None = None
        configure_wrapping_list(self, "Problems in this week")
        self.itemClicked.connect(self._on_item_activated)
        self.itemActivated.connect(self._on_item_activated)
        app_state.subscribe(self, {Topic.WEEK_FORECAST, Topic.THEME}, self._refresh_items)

    def _refresh_items(self) -> None:
        scroll_position, colours = self.verticalScrollBar().value(), theme.get_current_theme()
        self.clear()
        for group in group_problems(self.app_state.week_forecast):
            QListWidgetItem(
                theme.get_icon("alert", colours.bad), f"{group.time_label}\n{group.text}", self
            )
        if not self.count():
            text = "No broken rules, gaps or overlaps in this week."
            placeholder = QListWidgetItem(theme.get_icon("check", colours.good), text, self)
            placeholder.setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.verticalScrollBar().setValue(scroll_position)

    def _on_item_activated(self, item: QListWidgetItem) -> None:
        if groups := group_problems(self.app_state.week_forecast):
            self._go_to_problem(groups[self.row(item)])

    def go_to_next_problem(self) -> None:
        groups, previous = group_problems(self.app_state.week_forecast), self._current_group
        if not groups:
            self.app_state.show_status("This week has no problems.")
            return
        if previous in groups:
            row = (groups.index(previous) + 1) % len(groups)
        else:
            row = next(
                (n for n, group in enumerate(groups) if previous and group.start >= previous.start),
                0,
            )
        self.setCurrentRow(row)
        self._go_to_problem(groups[row])

    def _go_to_problem(self, group: ProblemGroup) -> None:
        self._current_group = group
        self.app_state.selection.navigate_to_time(group.start)
        self.app_state.selection.select_airings(group.airing_ids, self.app_state.selection.day)
        self.app_state.show_status(group.text)
        self.navigated.emit()
