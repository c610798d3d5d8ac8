"""Atomic file writes: a file is either replaced completely or left unchanged."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from daypart.core.errors import DaypartError

_LOCK_FILE_PATTERNS = ("~${}", ".~lock.{}#")
"""Lock files that Excel and LibreOffice create beside an open file.

Only Windows blocks the write.
"""

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EROFS: "the folder is read-only",
    errno.EACCES: "the folder is read-only, or the file is open in another program such as Excel",
    errno.ENOENT: "its folder does not exist",
    errno.EISDIR: "it is a folder",
}


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` unless the block raises."""
    try:
        target = path.resolve()
        with _create_temporary_directory(target.parent) as directory:
            if target.is_file() and not os.access(target, os.W_OK):
                raise DaypartError(f"{path} was not written: it is write-protected.")
            # A short name keeps the temporary path within Windows' limit of 260 characters.
            temporary_path = directory / "new"
            yield temporary_path
            _flush_to_disk(temporary_path)
            if target.is_file():
                shutil.copymode(target, temporary_path)
            temporary_path.replace(target)
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, error.strerror or str(error))
        raise DaypartError(f"{path} was not written: {cause}.") from error


def _flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
        if sys.platform == "darwin":
            import fcntl

            # There `fsync` leaves the data in the drive's cache. Network volumes reject this call.
            with suppress(OSError):
                fcntl.fcntl(file, fcntl.F_FULLFSYNC)


@contextmanager
def _create_temporary_directory(parent: Path) -> Iterator[Path]:
    # On Windows mode 0o700, which `tempfile` uses, sets an owner-only ACL that a file keeps when it
    # is moved out. Any other mode inherits the ACL of `parent`.
    directory = parent / f".daypart-{token_hex(4)}"
    directory.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)


def write_export_file(path: Path, content: bytes) -> None:
    """Write `content` to `path` atomically.

    Raise if it is write-protected or open in a spreadsheet.
    """
    with write_atomically(path) as temporary_path:
        if path.is_file():
            for lock_file in (
                path.with_name(pattern.format(path.name)) for pattern in _LOCK_FILE_PATTERNS
            ):
                if os.path.lexists(lock_file):
                    raise DaypartError(
                        f"{path} was not written: it is open in Excel or LibreOffice. Close it, "
                        f"or if it is not open, delete {lock_file.name} beside it."
                    )
        temporary_path.write_bytes(content)
