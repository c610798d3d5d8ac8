"""Reader for Excel and OpenDocument workbooks."""

import re
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np
from defusedxml import DefusedXmlException
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from daypart.core.errors import DaypartError
from daypart.core.importing import size_limits
from daypart.core.importing.formats.cell_display import (
    SheetDisplay,
    read_ods_display,
    read_xlsx_display,
)
from daypart.core.importing.formats.cells import (
    UNCALCULATED_CELL,
    CellDictionary,
    CodeArray,
    RawSheet,
    RawWorkbook,
    parse_column_letters,
)
from daypart.core.importing.formats.xls_display import read_xls_display
from daypart.core.job import JobContext

_CHUNK_ROWS = 20_000
_MAX_SCANNED_BYTES = 4 * size_limits.MEGABYTE
_USED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*[^/>]>(?!</c>)')
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def open_spreadsheet(path: Path, *, is_zip: bool, job: JobContext) -> RawWorkbook:
    try:
        is_ods = is_zip and _check_archive(path)
        # Open a file object so that calamine detects the format: exports are often misnamed .xls.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheets = _read_sheets(workbook, is_ods=is_ods, job=job)
        if is_zip:
            with zipfile.ZipFile(path) as archive:
                displays = (read_ods_display if is_ods else read_xlsx_display)(archive)
        else:
            displays = read_xls_display(path.read_bytes())
        sheets = [
            _apply_display(sheet, displays.get(sheet.name, SheetDisplay())) for sheet in sheets
        ]
        return RawWorkbook(tuple(sheets), sheets[0].dictionary if sheets else CellDictionary())
    except PasswordError:
        raise DaypartError("it is protected by a password. Save a copy without one.") from None
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        struct.error,
        EOFError,
        ParseError,
        DefusedXmlException,
    ) as error:
        raise DaypartError(f"it is damaged, or is not a workbook ({error}).") from None


def _read_sheets(workbook: CalamineWorkbook, *, is_ods: bool, job: JobContext) -> list[RawSheet]:
    dictionary, sheets = CellDictionary(), []
    worksheets = [
        metadata for metadata in workbook.sheets_metadata if metadata.typ == SheetTypeEnum.WorkSheet
    ]
    row_count = cell_count = 0
    for index, metadata in enumerate(worksheets):
        source = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
        if source.end is None:
            continue
        height, width = source.end[0] + 1, source.end[1] + 1
        row_count, cell_count = row_count + height, cell_count + height * width
        size_limits.check_extent(row_count - 1, cell_count)
        subjob = job.create_subjob(index / len(worksheets), (index + 1) / len(worksheets))
        codes = _encode_sheet(source, np.zeros((height, width), np.int32), dictionary, subjob)
        merges = []
        if height <= size_limits.MAX_GRID_ROWS and not is_ods:
            merged = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
            merges = merged.merged_cell_ranges
        hidden = metadata.visible != SheetVisibleEnum.Visible
        sheets.append(RawSheet(metadata.name, codes, dictionary, tuple(merges), hidden))
    return sheets


def _apply_display(sheet: RawSheet, display: SheetDisplay) -> RawSheet:
    """Return `sheet` with percent cells multiplied by 100 and uncalculated formulas marked."""
    codes, dictionary = sheet.codes, sheet.dictionary
    if display.uncalculated_cells:
        positions = np.array(display.uncalculated_cells)
        shape = np.maximum(positions.max(axis=0) + 1, codes.shape)
        size_limits.check_extent(int(shape[0]) - 1, int(shape.prod()))
        codes = np.pad(codes, [(0, extra) for extra in shape - codes.shape])
        codes[*positions.T] = dictionary.encode_values([UNCALCULATED_CELL])[0]
    if display.percent_cells:
        positions = np.array(display.percent_cells)
        rows, columns = positions[(positions < codes.shape).all(axis=1)].T
        fractions = dictionary.build_column(codes[rows, columns])
        percentages = [
            cell if isinstance(cell, str) else float(f"{100 * cell:.14g}")
            for cell in fractions.cells
        ]
        codes[rows, columns] = fractions.expand_to_rows(dictionary.encode_values(percentages))
    return replace(sheet, codes=codes, merged_ranges=(*sheet.merged_ranges, *display.merged_ranges))


def _encode_sheet(
    source: CalamineSheet, codes: CodeArray, dictionary: CellDictionary, job: JobContext
) -> CodeArray:
    rows: Iterator[Sequence[object]] = source.iter_rows(preserve_errors=True)
    row_offset = 0
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        cells = chain.from_iterable(chunk)
        values = [cell.value if type(cell) is CellError else cell for cell in cells]
        # calamine omits leading empty columns.
        block = dictionary.encode_values(values).reshape(len(chunk), -1)
        codes[row_offset : row_offset + len(chunk), -block.shape[1] :] = block
        row_offset += len(chunk)
        job.raise_if_cancelled()
        job.report_progress(row_offset / len(codes), "Reading rows")
    return codes


def _check_archive(path: Path) -> bool:
    """Raise DaypartError if the archive exceeds the size limits.

    Return whether it is OpenDocument.
    """
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        size_limits.check_bytes(size, size_limits.MAX_UNPACKED_BYTES, "unpacked, it")
        for member in members:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                # A single distant cell makes calamine allocate the whole bounding rectangle.
                with archive.open(member) as sheet:
                    scan_all = member.file_size <= _MAX_SCANNED_BYTES
                    pattern = _USED_CELL if scan_all else _DIMENSION
                    references = pattern.findall(
                        sheet.read(_MAX_SCANNED_BYTES if scan_all else 4096)
                    )
                row_count = max((int(row) for _, row in references), default=0)
                width = max(
                    map(parse_column_letters, {letters for letters, _ in references}), default=0
                )
                size_limits.check_extent(row_count, row_count * width)
        return "content.xml" in archive.namelist()
