import os
import sys
import threading
from datetime import date
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    # There the offscreen platform finds no fonts by itself.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

TODAY = date(2027, 1, 4)


@pytest.fixture(scope="session")
def qapp(qapp):
    from PySide6.QtGui import QFont

    from daypart.ui.widgets.item_view_keys import install_item_view_keys

    if sys.platform != "linux":
        # Without fontconfig, the offscreen platform's "Sans Serif" falls back to an arbitrary font.
        qapp.setFont(QFont("Arial", 9))
    install_item_view_keys(qapp)
    return qapp


@pytest.fixture(scope="session")
def shared_directory():
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not (directory / "data").is_dir():
        pytest.skip("the real data are not beside the checkout")
    return directory


@pytest.fixture(scope="session")
def small_project():
    from daypart.core.demo.project_builder import build_demo_project

    return build_demo_project(weeks=12, today=TODAY)


@pytest.fixture(scope="session")
def small_forecaster(small_project):
    from daypart.core.forecast.training import train_forecaster

    return train_forecaster(small_project.dataset, small_project.expert_settings)


@pytest.fixture(autouse=True)
def _isolate_home_directory(tmp_path, monkeypatch):
    """Keep settings, logs and new projects out of the real user's directories."""
    monkeypatch.setenv("DAYPART_HOME", str(tmp_path / "home"))


@pytest.fixture
def create_app_state(qapp, tmp_path):
    """A factory of `AppState` objects. The test fails if it leaves a thread running."""
    from daypart.core.workspace import Workspace
    from daypart.ui.state.app_state import AppState
    from daypart.ui.state.job_runner import JobRunner

    app_states, existing_threads = [], set(threading.enumerate())

    def create_state(project, forecaster=None, *, inline=True):
        workspace = Workspace.create_file(tmp_path / f"desk-{len(app_states)}.daypart", project)
        app_states.append(AppState(workspace, JobRunner(inline=inline), forecaster))
        # Tests read the deferred views straight after an edit.
        app_states[-1].changed.connect(app_states[-1].refresh_deferred_views)
        if inline:
            app_states[-1].jobs.failed.connect(_raise_unexpected_error)
        return app_states[-1]

    yield create_state
    for app_state in app_states:
        app_state.jobs.close()
        app_state.workspace.close()
    assert set(threading.enumerate()) <= existing_threads


def _raise_unexpected_error(error):
    from daypart.core.errors import DaypartError

    if not isinstance(error, DaypartError):
        raise error


@pytest.fixture
def app_state(create_app_state, small_project, small_forecaster):
    return create_app_state(small_project, small_forecaster)


@pytest.fixture
def open_window(qtbot):
    from daypart.ui.shell.main_window import MainWindow

    def create_window(app_state):
        window = MainWindow(app_state)
        qtbot.addWidget(window)
        window.resize(1366, 740)
        with qtbot.waitActive(window):
            window.show()
        qtbot.wait(1)
        return window

    return create_window


@pytest.fixture
def window(open_window, app_state):
    return open_window(app_state)
