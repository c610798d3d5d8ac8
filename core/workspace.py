"""An open project: its file, its current value, its backups and the undo stack."""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path

from daypart.core.errors import DaypartError
from daypart.core.project.project import Project
from daypart.core.storage.app_directories import build_project_path, get_projects_directory
from daypart.core.storage.backups import copy_before_migration, write_backup
from daypart.core.storage.database import compress_changes
from daypart.core.storage.project_file import ProjectFile, RecordChanges, create_project_file
from daypart.core.storage.records import encode_changes

MAX_UNDO_STEPS = 500
BACKUP_INTERVAL_SECONDS = 15 * 60

ChangedFields = frozenset[str]
"""Names of the `Project` fields that an edit changed."""


@dataclass(frozen=True)
class UndoStep:
    label: str
    before: Project
    after: Project
    redo_records: RecordChanges | None = None
    undo_records: RecordChanges | None = None


def encode_undo_step(label: str, before: Project, after: Project) -> UndoStep:
    """Return a step that is quick to apply and to undo, however much it changes. Thread-safe."""
    redo_records = compress_changes(encode_changes(before, after))
    undo_records = compress_changes(encode_changes(after, before))
    return UndoStep(label, before, after, redo_records, undo_records)


class Workspace:
    def __init__(self, path: Path, project: Project | None = None) -> None:
        """Open `path`. `project` is its content, if known, and then keeps its caches."""
        self._file = ProjectFile(path, copy_before_migration)
        try:
            self.project = project or self._file.load_project()
        except Exception:
            self._file.close()
            raise
        self.on_relocated: Callable[[str], object] = lambda message: None
        """Called with a message for the user when the project had to move to a new file."""
        self._undo_steps: deque[UndoStep] = deque(maxlen=MAX_UNDO_STEPS)
        self._redo_steps: list[UndoStep] = []
        self._backed_up_project, self._backup_time = self.project, time.monotonic()
        self._is_closed = False

    @classmethod
    def create_file(cls, path: Path, project: Project) -> Workspace:
        create_project_file(path, project)
        return cls(path, project)

    @property
    def path(self) -> Path:
        return self._file.path

    @property
    def undo_label(self) -> str:
        return self._undo_steps[-1].label if self._undo_steps else ""

    @property
    def redo_label(self) -> str:
        return self._redo_steps[-1].label if self._redo_steps else ""

    @property
    def is_backup_due(self) -> bool:
        is_outdated = time.monotonic() - self._backup_time >= BACKUP_INTERVAL_SECONDS
        return is_outdated and self.project is not self._backed_up_project

    def apply_edit(self, label: str, project: Project) -> ChangedFields:
        """Save `project` as one undoable step. If it cannot be saved, nothing changes."""
        return self.apply_step(UndoStep(label, self.project, project))

    def apply_step(self, step: UndoStep) -> ChangedFields:
        """Like `apply_edit`. `step.before` must be the current project."""
        assert step.before is self.project
        changes = self._save_project(step.after, step.redo_records)
        if changes:
            self._undo_steps.append(step)
            self._redo_steps.clear()
        return changes

    def undo_edit(self) -> ChangedFields:
        if not self._undo_steps:
            return frozenset()
        step = self._undo_steps[-1]
        changes = self._save_project(step.before, step.undo_records)
        self._redo_steps.append(self._undo_steps.pop())
        return changes

    def redo_edit(self) -> ChangedFields:
        if not self._redo_steps:
            return frozenset()
        step = self._redo_steps[-1]
        changes = self._save_project(step.after, step.redo_records)
        self._undo_steps.append(self._redo_steps.pop())
        return changes

    def load_derived(self, name: str) -> tuple[str, bytes] | None:
        """Return the input hash and the value of the cached result `name`, if there is one."""
        self._relocate_if_detached()
        return self._file.load_derived(name)

    def save_derived(self, name: str, input_hash: str, value: bytes) -> None:
        self._relocate_if_detached()
        self._file.save_derived(name, input_hash, value)

    def save_as(self, path: Path) -> None:
        """Continue in a copy at `path`, with the undo history."""
        if path.resolve() != self.path.resolve():
            create_project_file(path, self.project)
            copy = ProjectFile(path, copy_before_migration)
            self._file.close()
            self._file = copy

    def create_backup(self, reason: str) -> None:
        """Back up the current project. `reason` becomes part of the backup's file name.

        It may run in another thread than the edits.
        """
        project = self.project
        write_backup(self.path, project, reason)
        self._backed_up_project, self._backup_time = project, time.monotonic()

    def check_file(self) -> None:
        """Check that the file is still there. Call it often."""
        if not self._is_closed:
            self._relocate_if_detached()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self.back_up_if_edited("on closing")
            self._file.close()

    def back_up_if_edited(self, reason: str) -> None:
        if self.project is not self._backed_up_project:
            try:
                self.create_backup(reason)
            except DaypartError:
                # The project file itself is saved, so the user's work is not interrupted.
                logging.getLogger(__name__).exception("The backup of %s failed", self.path)
                self._backup_time = time.monotonic()

    def _relocate_if_detached(self) -> None:
        """Continue in a complete new file if another program deleted or replaced this one."""
        if not self._file.is_detached():
            return
        old_path = self.path
        name = f"{old_path.stem} (recovered)"
        try:
            self.save_as(build_project_path(old_path.parent, name))
        except DaypartError:
            self.save_as(build_project_path(get_projects_directory(), name))
        self.on_relocated(
            f"{old_path} was deleted, moved or replaced while it was open. "
            f"All your work is saved in {self.path}, and you are now working in that file."
        )

    def _save_project(self, project: Project, records: RecordChanges | None) -> ChangedFields:
        changes = frozenset(
            field.name
            for field in fields(Project)
            if (old := getattr(self.project, field.name)) is not getattr(project, field.name)
            and old != getattr(project, field.name)
        )
        if changes:
            self._relocate_if_detached()
            self._file.save_changes(self.project, project, records)
            self.project = project
        return changes
