import pytest
from evening_channel import create_evening_project

from daypart.core.errors import DaypartError
from daypart.core.storage.app_directories import get_demo_path
from daypart.core.storage.project_file import create_project_file
from daypart.ui.shell.startup_project import open_startup_workspace
from daypart.ui.state.job_runner import JobRunner
from daypart.ui.state.settings import add_recent_project


@pytest.fixture
def run_startup(qapp):
    """A function that runs start-up and returns the opened channel and the reported error."""

    def open_project(requested_path=None):
        workspace, error = open_startup_workspace(requested_path, JobRunner(inline=True))
        workspace.close()
        return workspace.project.channel, error

    return open_project


def test_first_launch_opens_demo_and_later_launches_open_recent_project(run_startup, tmp_path):
    channel, error = run_startup()
    assert (channel.simulated, error) == (True, None)
    create_project_file(tmp_path / "mine.daypart", create_evening_project())
    add_recent_project(tmp_path / "mine.daypart")
    assert run_startup() == (create_evening_project().channel, None)


def test_corrupt_recent_project_is_reported_and_not_modified(run_startup, tmp_path):
    create_project_file(get_demo_path(), create_evening_project(simulated=True))
    corrupt_path = tmp_path / "mine.daypart"
    corrupt_path.write_bytes(b"not a project")
    add_recent_project(corrupt_path)
    channel, error = run_startup()
    assert channel.simulated
    assert "mine.daypart" in str(error)
    with pytest.raises(DaypartError, match=r"mine\.daypart"):
        run_startup(corrupt_path)
    assert corrupt_path.read_bytes() == b"not a project"
