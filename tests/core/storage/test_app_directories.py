import pytest

from daypart.core.project.project import Project
from daypart.core.storage.app_directories import find_unused_project_path
from daypart.core.workspace import Workspace


@pytest.mark.parametrize(
    ("channel_name", "expected"),
    [("Con", "Con channel"), ("AUX", "AUX channel"), ("COM1", "COM1 channel"), ("Conan", "Conan")],
)
def test_project_name_avoids_windows_device_names(channel_name, expected):
    Workspace.create_file(path := find_unused_project_path(channel_name), Project()).close()
    assert path.stem == expected
