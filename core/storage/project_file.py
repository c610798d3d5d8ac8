"""Opening, creating and updating a `*.daypart` file, with errors that name their cause."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from daypart.core.errors import DaypartError
from daypart.core.project.project import Project
from daypart.core.serialisation import UnknownFieldError
from daypart.core.storage import database
from daypart.core.storage.atomic_write import write_atomically
from daypart.core.storage.migrations.registry import FORMAT_VERSION
from daypart.core.storage.records import create_plan_encoder, decode_project, encode_changes

PROJECT_SUFFIX = ".daypart"

type RecordChanges = list[database.RecordChange]

_READ_ONLY = "it or its folder is read-only. Copy it to a folder that you can write to"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "it is open in another Daypart window",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_NOTADB: "it is not a Daypart project",
    sqlite3.SQLITE_CORRUPT: "it is damaged. Use File ▸ Restore Backup",
    sqlite3.SQLITE_IOERR: "the disk is full, faulty or disconnected",
}


class ProjectFile:
    """An open project file, locked against other windows until it is closed."""

    def __init__(self, path: Path, before_migration: Callable[[Path], object]) -> None:
        """Open `path`. If its format is older, call `before_migration(path)`, then rewrite it."""
        self.path = path
        self._status: os.stat_result
        self._plan_encoder = create_plan_encoder()
        _require_file(path)
        if not (os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)):
            raise DaypartError(f"{path} cannot be opened: {_READ_ONLY}.")
        with _translate_errors(f"{path} cannot be opened"):
            self._connection = database.open_database(path)
            try:
                if self._read_supported_version() < FORMAT_VERSION:
                    self._migrate_file(before_migration)
                self._record_file_state()
            except Exception:
                self._connection.close()
                raise

    def load_project(self) -> Project:
        message = f"{self.path} cannot be opened"
        with _translate_errors(message):
            records = database.read_records(self._connection)
            version = database.read_format_version(self._connection)
        try:
            return decode_project(records, version)
        except UnknownFieldError as error:
            raise DaypartError(f"{message}: {error}. Update Daypart to open it.") from error
        except (TypeError, ValueError) as error:
            raise DaypartError(f"{message}: {_CAUSES[sqlite3.SQLITE_CORRUPT]}.") from error

    def save_changes(
        self, before: Project, after: Project, changes: RecordChanges | None = None
    ) -> None:
        """Write the records that differ between `before` and `after`, in one transaction.

        `changes` are those records, if they are encoded and compressed already.
        """
        with _translate_errors(f"{self.path} could not take the change, which was not made"):
            records = changes or database.compress_changes(
                encode_changes(before, after, self._plan_encoder)
            )
            database.write_records(self._connection, records)
            self._record_file_state()

    def load_derived(self, name: str) -> tuple[str, bytes] | None:
        """Return the input hash and the value of the cached result `name`, if there is one."""
        with _translate_errors(f"{self.path} cannot be read"):
            return database.read_derived(self._connection, name)

    def save_derived(self, name: str, input_hash: str, value: bytes) -> None:
        with _translate_errors(f"{self.path} could not take the tuned model"):
            database.write_derived(self._connection, name, input_hash, value)
            self._record_file_state()

    def is_detached(self) -> bool:
        """Whether another program has deleted, moved or overwritten the file at `path`."""
        try:
            status = self.path.stat()
            if not os.path.samestat(status, self._status):
                return True
            if (status.st_size, status.st_mtime_ns) == (
                self._status.st_size,
                self._status.st_mtime_ns,
            ):
                return False
            # A sync tool may change the timestamp alone.
            with database.connect_to_main_file(self.path) as connection:
                checksum_total = database.read_checksum_total(connection)
        except OSError, sqlite3.Error:
            return True
        if (checksum_total, status.st_size) != (self._checksum_total, self._status.st_size):
            return True
        self._status = status
        return False

    def close(self) -> None:
        self._connection.close()

    def _read_supported_version(self) -> int:
        version = database.read_format_version(self._connection)
        if version > FORMAT_VERSION:
            raise DaypartError(
                f"{self.path} was saved by a newer Daypart. Update Daypart to open it."
            )
        if version < 1:
            raise database.NotAProjectError
        return version

    def _migrate_file(self, before_migration: Callable[[Path], object]) -> None:
        """Replace the file with one in the current format. Derived results are recomputed."""
        project = self.load_project()
        self._connection.close()
        before_migration(self.path)
        create_project_file(self.path, project)
        self._connection = database.open_database(self.path)

    def _record_file_state(self) -> None:
        self._checksum_total = database.read_checksum_total(self._connection)
        # If the file has just disappeared, the previous status makes `is_detached` report it.
        with suppress(OSError):
            self._status = self.path.stat()


def create_project_file(path: Path, project: Project) -> None:
    """Write all of `project` to `path`, replacing any file there unless a window has it open."""
    with _translate_errors(f"{path} was not written"), write_atomically(path) as temporary_path:
        database.create_database(temporary_path, encode_changes(None, project))
        if path.is_file():
            try:
                database.open_database(path).close()
            except sqlite3.Error as error:
                if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                    raise
        for suffix in database.JOURNAL_SUFFIXES:
            Path(f"{path.resolve()}{suffix}").unlink(missing_ok=True)


@contextmanager
def open_project_copy(path: Path) -> Iterator[ProjectFile]:
    """Open a temporary copy of `path`, which may be read-only or open in another process."""
    _require_file(path)
    with tempfile.TemporaryDirectory() as directory:
        copy_path = Path(directory, path.name)
        try:
            shutil.copyfile(path, copy_path)
            for suffix in database.JOURNAL_SUFFIXES:
                with suppress(FileNotFoundError):
                    shutil.copyfile(f"{path.resolve()}{suffix}", f"{copy_path}{suffix}")
        except OSError as error:
            raise DaypartError(f"{path} cannot be opened: {error.strerror}.") from error
        try:
            with closing(ProjectFile(copy_path, before_migration=lambda _: None)) as file:
                yield file
        except DaypartError as error:
            raise DaypartError(str(error).replace(str(copy_path), str(path))) from error


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise DaypartError(f"{path} cannot be opened: there is no such file.")


@contextmanager
def _translate_errors(message: str) -> Iterator[None]:
    """Raise a database error as a `DaypartError` of `message` followed by the cause."""
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        cause = _CAUSES.get(code, _CAUSES[sqlite3.SQLITE_CORRUPT])
        raise DaypartError(f"{message}: {cause}.") from error
