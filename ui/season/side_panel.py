"""The lists beside the timeline: the whole plan's problems, and the runs that will lapse."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTabWidget

from daypart.core.exporting.export_data import format_short_date
from daypart.core.view_models.season_overview import SeasonOverview, format_lapsing_run
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import configure_wrapping_list

_TARGET_ROLE = Qt.ItemDataRole.UserRole


class SeasonSidePanel(QTabWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(documentMode=True)
        self._app_state = app_state
        self.problem_list, self.lapsing_list = QListWidget(), QListWidget()
        configure_wrapping_list(self.problem_list, "Problems in the whole plan")
        configure_wrapping_list(self.lapsing_list, "Runs that will lapse")
        self.addTab(self.problem_list, "Problems")
        self.addTab(self.lapsing_list, "Lapsing runs")
        self.problem_list.setToolTip("Double-click a problem to open its week")
        self.problem_list.itemActivated.connect(self._open_problem)

    def show_overview(self, overview: SeasonOverview) -> None:
        get_day = overview.project.channel.clock.get_broadcast_day
        problems = [
            (f"{g.text}\n{format_short_date(get_day(g.start))[4:]}, {g.time_label}", g.start)
            for g in overview.problem_groups
        ]
        runs = [(f"{run.title}\n{format_lapsing_run(run)}", None) for run in overview.lapsing_runs]
        _fill_list(self.problem_list, problems, "No broken rules, gaps or overlaps in the plan.")
        _fill_list(self.lapsing_list, runs, "No licence ends within the plan with runs unused.")
        self.setTabText(0, f"Problems ({len(problems)})")
        self.setTabText(1, f"Lapsing runs ({len(runs)})")

    def _open_problem(self, item: QListWidgetItem) -> None:
        if start := item.data(_TARGET_ROLE):
            self._app_state.selection.navigate_to_time(start)


def _fill_list(widget: QListWidget, entries: Sequence[tuple[str, object]], empty_text: str) -> None:
    widget.clear()
    for text, target in entries or [(empty_text, None)]:
        QListWidgetItem(text, widget).setData(_TARGET_ROLE, target)
