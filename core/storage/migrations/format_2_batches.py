"""Format 1 compressed a batch whole, with zlib. Format 2 compresses each column, with Zstandard."""

import zlib
from compression import zstd
from typing import Any

import msgspec

type Columns = dict[str, tuple[bytes, list[str]]]


def recompress_batch(batch: dict[str, Any]) -> None:
    batch["data"] = pack_columns(
        msgspec.msgpack.decode(zlib.decompress(batch["data"]), type=Columns)
    )


def pack_columns(columns: Columns) -> bytes:
    return msgspec.msgpack.encode(
        {name: (zstd.compress(values, 1), labels) for name, (values, labels) in columns.items()}
    )


def unpack_columns(data: bytes) -> Columns:
    columns: Columns = msgspec.msgpack.decode(data, type=Columns)
    return {name: (zstd.decompress(values), labels) for name, (values, labels) in columns.items()}
