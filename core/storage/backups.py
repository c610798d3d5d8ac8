"""Rotating backups of project files, kept in Daypart's data directory."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from daypart.core.errors import DaypartError
from daypart.core.project.project import Project
from daypart.core.storage.app_directories import get_data_directory
from daypart.core.storage.atomic_write import write_atomically
from daypart.core.storage.project_file import PROJECT_SUFFIX, create_project_file, open_project_copy

MIGRATION_REASON = "before upgrade"
RECENT_BACKUP_COUNT = 10
DAILY_BACKUP_COUNT = 20

_TIMESTAMP_FORMAT = "%Y%m%dT%H%M%S.%f"


@dataclass(frozen=True)
class Backup:
    path: Path
    project_name: str
    created: datetime
    reason: str


def get_backup_directory(project_path: Path) -> Path:
    """Return the directory for `project_path`. A hash separates projects that share a name."""
    path_hash = hashlib.sha256(bytes(project_path.resolve())).hexdigest()[:8]
    return _get_backup_root() / f"{project_path.stem[:60]} {path_hash}"


def list_backups(project_path: Path | None = None) -> list[Backup]:
    """Return the backups of `project_path`, or of all projects, newest first."""
    directories = (
        [get_backup_directory(project_path)] if project_path else _get_backup_root().glob("*/")
    )
    backups = []
    for directory in directories:
        for path in directory.glob(f"*{PROJECT_SUFFIX}"):
            timestamp, _, reason = path.stem.partition(" ")
            # A file that a user put here has no timestamp, and is neither listed nor rotated.
            with suppress(ValueError):
                created = datetime.strptime(timestamp, _TIMESTAMP_FORMAT)
                backups.append(Backup(path, directory.name.rpartition(" ")[0], created, reason))
    return sorted(backups, key=lambda backup: backup.created, reverse=True)


def load_backup(backup: Backup) -> Project:
    """Read `backup` without changing it, whatever its format version."""
    with open_project_copy(backup.path) as file:
        return file.load_project()


def write_backup(project_path: Path, project: Project, reason: str) -> None:
    """Save `project` as a backup of `project_path`, and delete the backups that have expired."""
    create_project_file(_create_backup_path(project_path, reason), project)
    for backup in select_expired_backups(list_backups(project_path)):
        with suppress(OSError):
            backup.path.unlink()


def copy_before_migration(project_path: Path) -> None:
    """Back up the closed file byte for byte, so that the release that wrote it can open it."""
    with write_atomically(_create_backup_path(project_path, MIGRATION_REASON)) as temporary_path:
        shutil.copyfile(project_path, temporary_path)


def select_expired_backups(backups: Sequence[Backup]) -> list[Backup]:
    """Return those of `backups`, newest first, that the rotation deletes.

    It keeps the most recent ones, the last of each recent day of work, and all that precede a
    migration.
    """
    last_by_day = {backup.created.date(): backup for backup in reversed(backups)}
    retained = {*backups[:RECENT_BACKUP_COUNT], *list(last_by_day.values())[-DAILY_BACKUP_COUNT:]}
    return [
        backup for backup in backups if backup not in retained and backup.reason != MIGRATION_REASON
    ]


def _get_backup_root() -> Path:
    return get_data_directory() / "backups"


def _create_backup_path(project_path: Path, reason: str) -> Path:
    try:
        directory = get_backup_directory(project_path)
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DaypartError(
            f"No backup could be made in {error.filename}: {error.strerror}."
        ) from error
    return directory / f"{datetime.now():{_TIMESTAMP_FORMAT}} {reason}{PROJECT_SUFFIX}"
