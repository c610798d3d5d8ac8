"""Paths of the application's own files. `DAYPART_HOME` overrides them all with one directory."""

import ntpath
import os
import sys
from pathlib import Path

import platformdirs

from daypart.core.storage.unused_path import find_unused_path

PREBUILT_DIRECTORY = Path(sys.prefix, "daypart-prebuilt")
"""Build-time output, in the virtual environment or the bundle. A plain pip install has none."""


def get_data_directory() -> Path:
    """Return the directory for settings, the log, the demo project and compiled kernels."""
    home = os.environ.get("DAYPART_HOME")
    directory = Path(home) if home else platformdirs.user_data_path("Daypart", appauthor=False)
    directory.mkdir(parents=True, exist_ok=True)
    return directory.resolve()


def get_projects_directory() -> Path:
    """Return the default directory for new projects."""
    if os.environ.get("DAYPART_HOME"):
        return get_data_directory()
    documents = platformdirs.user_documents_path()
    return documents if documents.is_dir() else Path.home()


def find_unused_project_path(channel_name: str) -> Path:
    """Return a project path that is named after `channel_name` and does not exist yet."""
    name = "".join(c if c.isalnum() else " " for c in channel_name).strip()[:60] or "My channel"
    # Windows reserves device names such as Con and Aux, with any suffix.
    name = f"{name} channel" if ntpath.isreserved(name) else name
    return build_project_path(get_projects_directory(), name)


def build_project_path(directory: Path, name: str) -> Path:
    """Return the path of the project `name` in `directory`, numbered if that name is taken."""
    return find_unused_path(directory / f"{name}.daypart", " {}")


def get_log_path() -> Path:
    return get_data_directory() / "daypart.log"


def get_demo_path() -> Path:
    return get_data_directory() / "Demo channel.daypart"


def get_prebuilt_demo_path() -> Path:
    return PREBUILT_DIRECTORY / "demo.daypart"


def get_prebuilt_kernels_directory() -> Path:
    return PREBUILT_DIRECTORY / "kernels"
