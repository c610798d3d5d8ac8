"""The SQLite database inside a project file: schema, locking, checksums and crash recovery.

It uses a rollback journal, so the main file is complete whenever no transaction is running.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterable
from compression import zstd
from contextlib import closing
from itertools import batched, chain
from pathlib import Path
from urllib.parse import quote

from daypart.core.storage.migrations.registry import FORMAT_VERSION
from daypart.core.storage.records import Records

JOURNAL_SUFFIXES = ("-journal", "-wal")
"""Of the files that SQLite keeps beside a database. Only format 1 used a write-ahead log."""

_APPLICATION_ID = int.from_bytes(b"Dprt")
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE record (
        field TEXT NOT NULL, key TEXT NOT NULL, checksum INTEGER NOT NULL, value BLOB NOT NULL,
        UNIQUE (field, key)
    );
    CREATE TABLE manifest (checksum_total INTEGER NOT NULL);
    INSERT INTO manifest VALUES (0);
    CREATE TABLE derived (
        name TEXT PRIMARY KEY, input_hash TEXT NOT NULL, checksum INTEGER NOT NULL,
        value BLOB NOT NULL
    );
"""
_UPSERT_RECORDS = """
    INSERT INTO record VALUES {values}
    ON CONFLICT (field, key) DO UPDATE SET checksum = excluded.checksum, value = excluded.value
"""
_DELETE_RECORDS = """
    DELETE FROM record WHERE rowid IN (
        SELECT record.rowid FROM (VALUES {values}) JOIN record ON field = column1 AND key = column2
    )
"""
_ROWS_PER_STATEMENT = 200


class NotAProjectError(sqlite3.DatabaseError):
    sqlite_errorcode = sqlite3.SQLITE_NOTADB


type RecordChange = tuple[str, str, bytes | None]
"""The field, key and value of a record. A value of None deletes the record."""


def compress_changes(changes: Iterable[RecordChange]) -> list[RecordChange]:
    # A plan shrinks about tenfold, which saves more in flushing than it costs.
    compressor = zstd.ZstdCompressor(1)
    return [
        (name, key, None if value is None else compressor.compress(value, compressor.FLUSH_FRAME))
        for name, key, value in changes
    ]


def create_database(path: Path, changes: Iterable[RecordChange]) -> None:
    """Write a new database. The caller flushes it and moves it into place."""
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        write_records(connection, compress_changes(changes))


def open_database(path: Path) -> sqlite3.Connection:
    """Connect to `path`, and lock it against all other connections."""
    _discard_stale_journals(path)
    # The window opens a project in one thread and then uses it in another.
    connection = sqlite3.connect(path, timeout=0, check_same_thread=False)
    try:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        read_format_version(connection)
        # Without fullfsync, macOS leaves flushed data in the drive's cache.
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; BEGIN EXCLUSIVE; COMMIT"
        )
    except Exception:
        connection.close()
        raise
    return connection


def read_format_version(connection: sqlite3.Connection) -> int:
    if _query_value(connection, "PRAGMA application_id") != _APPLICATION_ID:
        raise NotAProjectError
    return _query_value(connection, "PRAGMA user_version")


def read_records(connection: sqlite3.Connection) -> Records:
    """Return all records. Raise `sqlite3.DatabaseError` if one is corrupt, lost or outdated."""
    (integrity,) = connection.execute("PRAGMA integrity_check(record)").fetchone()
    rows = connection.execute("SELECT * FROM record ORDER BY rowid").fetchall()
    is_valid = integrity == "ok" and all(
        isinstance(value, bytes) and zlib.crc32(value) == checksum for _, _, checksum, value in rows
    )
    # Format 1 has neither compression nor the total, which ties all records to one transaction.
    is_format_1 = read_format_version(connection) == 1
    if is_valid and not is_format_1:
        is_valid = read_checksum_total(connection) == sum(row[2] for row in rows)
    if not is_valid:
        raise sqlite3.DatabaseError("a checksum or an index does not match the records")
    try:
        return {
            (name, key): value if is_format_1 else zstd.decompress(value)
            for name, key, _, value in rows
        }
    except zstd.ZstdError as error:
        raise sqlite3.DatabaseError(str(error)) from error


def write_records(connection: sqlite3.Connection, changes: list[RecordChange]) -> None:
    """Apply `changes`, which come from `compress_changes`, in one transaction."""
    deleted_keys = [(name, key) for name, key, data in changes if data is None]
    rows = [(name, key, zlib.crc32(data), data) for name, key, data in changes if data is not None]
    with connection:
        _execute_in_batches(connection, _DELETE_RECORDS, deleted_keys)
        _execute_in_batches(connection, _UPSERT_RECORDS, rows)
        connection.execute(
            "UPDATE manifest SET checksum_total = (SELECT sum(checksum) FROM record)"
        )


def read_checksum_total(connection: sqlite3.Connection) -> int:
    return _query_value(connection, "SELECT max(checksum_total) FROM manifest")


def read_derived(connection: sqlite3.Connection, name: str) -> tuple[str, bytes] | None:
    query = "SELECT input_hash, checksum, value FROM derived WHERE name = ?"
    for input_hash, checksum, value in connection.execute(query, [name]).fetchall():
        if zlib.crc32(value) == checksum:
            return input_hash, value
    return None


def write_derived(connection: sqlite3.Connection, name: str, input_hash: str, value: bytes) -> None:
    with connection:
        row = name, input_hash, zlib.crc32(value), value
        connection.execute("REPLACE INTO derived VALUES (?, ?, ?, ?)", row)


def connect_to_main_file(path: Path) -> closing[sqlite3.Connection]:
    """Connect read-only to `path` alone, ignoring its locks and journals."""
    return closing(sqlite3.connect(f"{_format_uri(path)}?immutable=1", uri=True))


def _execute_in_batches(
    connection: sqlite3.Connection, statement: str, rows: Iterable[tuple[object, ...]]
) -> None:
    # `executemany` releases the GIL for each row, and waits for it while another thread computes.
    for batch in batched(rows, _ROWS_PER_STATEMENT, strict=False):
        values = ", ".join([f"({', '.join('?' * len(batch[0]))})"] * len(batch))
        connection.execute(statement.format(values=values), list(chain.from_iterable(batch)))


def _format_uri(path: Path) -> str:
    # `Path.as_uri` would give a Windows network path a host name, which SQLite rejects.
    return f"file:{quote(os.fsencode(path.resolve()))}"


def _discard_stale_journals(path: Path) -> None:
    """Delete the journals that a crash left, if the main file is complete without them.

    SQLite applies a journal to whichever file has its name, so it would corrupt a backup that was
    copied over the project. A main file that is incomplete still gets its rollback.
    """
    journals = [Path(f"{path.resolve()}{suffix}") for suffix in JOURNAL_SUFFIXES]
    if not any(journal.exists() for journal in journals):
        return
    try:
        with connect_to_main_file(path) as connection:
            if read_format_version(connection) == 1:
                # Its finished edits are in the log, and it never had a rollback journal.
                journals = [journal for journal in journals if not journal.name.endswith("-wal")]
            elif connection.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                return
            read_records(connection)
    except sqlite3.Error, UnicodeDecodeError:
        return
    _raise_if_locked(path)
    for journal in journals:
        journal.unlink(missing_ok=True)


def _raise_if_locked(path: Path) -> None:
    """Raise if another connection holds `path`. A read-only connection applies no journal."""
    uri = f"{_format_uri(path)}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA user_version")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise


def _query_value(connection: sqlite3.Connection, query: str) -> int:
    value: int = connection.execute(query).fetchone()[0]
    return value
