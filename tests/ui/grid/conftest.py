import pytest
from evening_channel import create_evening_project
from history_builders import MONDAY
from PySide6.QtWidgets import QApplication
from ui_driver import GridDriver, activate_window

from daypart.ui.grid.pane import GridPane


@pytest.fixture
def open_grid(qtbot, create_app_state):
    """Return a factory that shows a `GridPane` without the surrounding panels."""

    def create_grid(project, forecaster=None, week=MONDAY):
        app_state = create_app_state(project, forecaster)
        app_state.selection.show_week(week or app_state.selection.week)
        pane = GridPane(app_state)
        qtbot.addWidget(pane)
        pane.resize(1000, 800)
        pane.show()
        activate_window(pane)
        pane.setFocus()
        return GridDriver(pane)

    yield create_grid
    # Qt would otherwise delete the clipboard's data after Python has gone.
    QApplication.clipboard().clear()


@pytest.fixture
def grid(open_grid):
    return open_grid(create_evening_project())


@pytest.fixture
def demo_grid(open_grid, small_project, small_forecaster):
    return open_grid(small_project, small_forecaster, week=None)
