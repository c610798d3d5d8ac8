"""Percent cells of an Excel 97–2003 workbook, whose number formats calamine does not report."""

import struct
from collections.abc import Iterator

import numpy as np

from daypart.core.importing.formats.cell_display import SheetDisplay, is_percent_format

_BOF, _SHEET, _FORMAT, _STYLE, _NUMBER_ROW = 0x0809, 0x0085, 0x041E, 0x00E0, 0x00BD
_NUMBER_RECORDS = (0x0006, 0x0203, 0x027E)
"""FORMULA, NUMBER and RK, which all begin with a row, a column and a style index."""
_BIFF8_VERSION = b"\x00\x06"
_MINI_STREAM_CUTOFF, _MINI_SECTOR_BYTES = 4096, 64


def read_xls_display(data: bytes) -> dict[str, SheetDisplay]:
    """Return the display properties by sheet name. Empty for a format before Excel 97."""
    stream = _read_workbook_stream(data)
    if stream[4:6] != _BIFF8_VERSION:
        return {}
    format_codes: dict[int, str] = {}
    is_percent_style: list[bool] = []
    names_by_offset: dict[int, str] = {}
    displays: dict[str, SheetDisplay] = {}
    cells: list[tuple[int, int]] = []
    for offset, record_type, body in _iter_records(stream):
        if record_type == _FORMAT:
            format_codes[int.from_bytes(body[:2], "little")] = _decode_string(body[4:])
        elif record_type == _STYLE:
            format_id = int.from_bytes(body[2:4], "little")
            is_percent_style.append(is_percent_format(format_id, format_codes.get(format_id, "")))
        elif record_type == _SHEET:
            names_by_offset[int.from_bytes(body[:4], "little")] = _decode_string(body[7:])
        elif record_type == _BOF and offset in names_by_offset:
            if not any(is_percent_style):
                break
            cells = displays.setdefault(names_by_offset[offset], SheetDisplay()).percent_cells
        elif record_type in (*_NUMBER_RECORDS, _NUMBER_ROW):
            row, first_column = struct.unpack_from("<HH", body)
            style_offsets = range(4, len(body) - 2, 6) if record_type == _NUMBER_ROW else [4]
            for column, style_offset in enumerate(style_offsets, first_column):
                (style,) = struct.unpack_from("<H", body, style_offset)
                if style < len(is_percent_style) and is_percent_style[style]:
                    cells.append((row, column))
    return displays


def _decode_string(data: bytes) -> str:
    """Decode a flag byte followed by one-byte or two-byte characters."""
    return data[1:].decode("utf-16-le" if data[0] & 1 else "latin-1", "replace")


def _iter_records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    offset = 0
    while offset + 4 <= len(stream):
        record_type, size = struct.unpack_from("<HH", stream, offset)
        yield offset, record_type, stream[offset + 4 : offset + 4 + size]
        offset += 4 + size


def _read_workbook_stream(data: bytes) -> bytes:
    """Return the stream "Workbook" of the compound file `data`, or nothing if it has none."""
    size = 1 << int.from_bytes(data[30:32], "little")
    sectors = data[size:]
    directory_start, mini_table_start, next_index = (
        struct.unpack_from("<i", data, offset)[0] for offset in (48, 60, 68)
    )
    table_indices = _unpack_indices(data[76:512])
    for _ in range(len(sectors) // size):
        if next_index < 0:
            break
        *indices, next_index = _unpack_indices(sectors[next_index * size : (next_index + 1) * size])
        table_indices += indices
    table = _unpack_indices(
        b"".join(
            sectors[index * size : (index + 1) * size] for index in table_indices if index >= 0
        )
    )
    directory = _read_chain(sectors, size, table, directory_start)
    for offset in range(0, len(directory) - 127, 128):
        if directory[offset : offset + 18].decode("utf-16-le", "replace").lower() == "workbook\0":
            start, length = struct.unpack_from("<iI", directory, offset + 116)
            if length >= _MINI_STREAM_CUTOFF:
                return _read_chain(sectors, size, table, start)[:length]
            mini_sectors = _read_chain(sectors, size, table, _unpack_indices(directory[116:120])[0])
            mini_table = _unpack_indices(_read_chain(sectors, size, table, mini_table_start))
            return _read_chain(mini_sectors, _MINI_SECTOR_BYTES, mini_table, start)[:length]
    return b""


def _unpack_indices(data: bytes) -> list[int]:
    return list(np.frombuffer(data, "<i4", len(data) // 4).tolist())


def _read_chain(sectors: bytes, size: int, next_indices: list[int], index: int) -> bytes:
    """Join the sectors that are linked from `index`, stopping at a cycle."""
    chain: dict[int, bytes] = {}
    while 0 <= index < len(next_indices) and index not in chain:
        chain[index] = sectors[index * size : (index + 1) * size]
        index = next_indices[index]
    return b"".join(chain.values())
