"""Imported tables, compressed once so that they are cheap to store and to send to a job.

Each column is compressed separately, so that a table with many audiences is never held whole.
"""

import hashlib
from collections.abc import Callable, Sequence
from compression import zstd
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.history.table_schemas import (
    COLUMNS,
    NUMBER,
    OPTIONAL_COLUMNS,
    TEXT,
    TIME,
    TableKind,
    coerce_to_schema,
)

# Explicit byte orders, since the bytes go into project files. Text is stored as codes.
_STORED_DTYPES = {TEXT: "<i4", NUMBER: "<f8", TIME: "<M8[s]"}

type _StoredColumns = dict[str, tuple[memoryview, list[str]]]
"""By column name, the compressed values and the categories that text codes refer to."""


@dataclass(frozen=True, slots=True)
class ImportBatch:
    kind: TableKind
    digest: str
    """SHA-256 of the content, so identical rows give the same batch regardless of file name."""
    name: str = field(compare=False)
    row_count: int = field(compare=False)
    data: bytes = field(compare=False, repr=False)


def encode_batch(kind: TableKind, name: str, frame: pd.DataFrame) -> ImportBatch:
    return encode_columns(kind, name, coerce_to_schema(kind, frame).__getitem__)


def encode_columns(
    kind: TableKind, name: str, get_column: Callable[[str], pd.Series[Any]]
) -> ImportBatch:
    """Encode the table whose schema columns `get_column` returns. Text may be categorical."""
    dtypes = {
        column: dtype
        for column, dtype in COLUMNS[kind].items()
        if column not in OPTIONAL_COLUMNS or not _is_blank(get_column(column), dtype)
    }
    # The digest is that of one MessagePack map of the uncompressed columns, hashed entry by entry.
    map_header = msgspec.msgpack.encode(dict.fromkeys(range(len(dtypes))))[: -2 * len(dtypes)]
    digest = hashlib.sha256(map_header)
    columns = {}
    for column, dtype in dtypes.items():
        series = get_column(column)
        values, uniques = pd.factorize(series) if dtype == TEXT else (series, pd.Index([]))
        buffer = np.ascontiguousarray(values, _STORED_DTYPES[dtype]).view(np.uint8).data
        categories = uniques.tolist()
        digest.update(msgspec.msgpack.encode(column))
        digest.update(msgspec.msgpack.encode((buffer, categories)))
        columns[column] = zstd.compress(buffer, 1), categories
    return ImportBatch(kind, digest.hexdigest(), name, len(series), msgspec.msgpack.encode(columns))


def decode_batch(batch: ImportBatch) -> pd.DataFrame:
    return coerce_to_schema(batch.kind, decode_columns(batch, list(COLUMNS[batch.kind])))


def decode_columns(batch: ImportBatch, names: Sequence[str]) -> pd.DataFrame:
    """Return those of the columns `names` that the batch's kind has. Text is categorical."""
    decoder = BatchDecoder(batch.kind, [batch])
    return decoder.decode_columns([name for name in names if name in COLUMNS[batch.kind]])


class BatchDecoder:
    """Decodes columns of the concatenation of `batches`."""

    def __init__(
        self, kind: TableKind, batches: Sequence[ImportBatch], default_channel_name: str = ""
    ) -> None:
        self._dtypes, self._default_channel_name = COLUMNS[kind], default_channel_name
        self.row_counts = np.array([batch.row_count for batch in batches], np.intp)
        self._row_count = int(self.row_counts.sum())
        self._tables: list[_StoredColumns] = [
            msgspec.msgpack.decode(batch.data, type=_StoredColumns) for batch in batches
        ]

    def has_stored_column(self, name: str) -> bool:
        return any(name in table for table in self._tables)

    def has_unnamed_channel(self) -> bool:
        return any("" in table["channel"][1] for table in self._tables if "channel" in table)

    def decode_columns(
        self, names: Sequence[str], rows: NDArray[np.integer] | slice = slice(None)
    ) -> pd.DataFrame:
        """Return the `rows` of the columns `names`. Text is categorical, with sorted categories."""
        return pd.DataFrame({name: self._decode_column(name, rows) for name in names}, copy=False)

    def _decode_column(
        self, name: str, rows: NDArray[np.integer] | slice
    ) -> NDArray[Any] | pd.Categorical:
        dtype = self._dtypes[name]
        stored_dtype = _STORED_DTYPES[dtype]
        blank = np.array(0 if dtype == TEXT else None, stored_dtype)
        chunks, labels = [], list[str]()
        parts = zip(self._tables, self.row_counts.tolist(), strict=True)
        for table, row_count in parts if self.has_stored_column(name) else [({}, self._row_count)]:
            data, categories = table.get(name, (None, [""]))
            chunk = (
                np.broadcast_to(blank, row_count)
                if data is None
                else np.frombuffer(zstd.decompress(data), stored_dtype)
            )
            chunks.append(chunk + len(labels) if dtype == TEXT and labels else chunk)
            labels += categories
        values = chunks[0] if len(chunks) == 1 else np.concat(chunks)
        if dtype != TEXT:
            return np.require(values[rows], requirements="W")
        if name == "channel":
            labels = [label or self._default_channel_name for label in labels]
        return pd.Categorical(pd.array(labels, TEXT)).take(values[rows])


def _is_blank(column: pd.Series[Any], dtype: str) -> bool:
    return bool((column == "" if dtype == TEXT else column.isna()).all())
