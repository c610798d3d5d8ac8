"""User preferences and the recent projects list, persisted between launches."""

from pathlib import Path

from PySide6.QtCore import QSettings

from daypart.core.storage.app_directories import get_data_directory

_MAX_RECENT_PROJECTS = 8


def get_settings() -> QSettings:
    return QSettings(str(get_data_directory() / "settings.ini"), QSettings.Format.IniFormat)


def list_recent_projects() -> list[Path]:
    """Return the recent project paths that still exist, most recent first."""
    lines = str(get_settings().value("recent", "")).splitlines()
    return [path for path in map(Path, lines) if path.is_file()]


def add_recent_project(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *list_recent_projects()])
    get_settings().setValue("recent", "\n".join(map(str, list(paths)[:_MAX_RECENT_PROJECTS])))
