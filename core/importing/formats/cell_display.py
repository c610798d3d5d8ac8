"""Cell properties that calamine does not report: percent formats and formulas without a value."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from defusedxml import ElementTree

from daypart.core.importing.formats.cells import MergedRange, parse_column_letters

CellPosition = tuple[int, int]

_CHUNK_BYTES = 4_000_000
_BUILT_IN_PERCENT_FORMAT_IDS = (9, 10)
_FORMAT_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^]]*\]|[_*].')
_CELL_START = rb'<c (?=[^>]*?\br="([A-Z]+)(\d+)")'
_FORMULA_WITHOUT_VALUE = re.compile(
    _CELL_START + rb"([^>]*)><f\b(?:[^>]*/>|[^>]*>[^<]*</f>)(<v ?/>|<v></v>)?</c>"
)
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class SheetDisplay:
    """Zero-based (row, column) positions in one sheet."""

    percent_cells: list[CellPosition] = field(default_factory=list)
    uncalculated_cells: list[CellPosition] = field(default_factory=list)
    merged_ranges: list[MergedRange] = field(default_factory=list)
    """Filled only for OpenDocument, whose merged ranges calamine does not report."""


def is_percent_format(format_id: int, format_code: str) -> bool:
    """Return whether an Excel number format shows a number multiplied by 100."""
    return format_id in _BUILT_IN_PERCENT_FORMAT_IDS or "%" in _FORMAT_LITERAL.sub("", format_code)


def read_xlsx_display(archive: zipfile.ZipFile) -> dict[str, SheetDisplay]:
    """Return the display properties by sheet name."""
    style_indices = b"|".join(b"%d" % index for index in _find_percent_styles(archive))
    percent_cell = re.compile(_CELL_START + rb'[^>]*?\bs="(?:%s)"[^>]*(?<!/)>' % style_indices)
    displays = {}
    for name, member in _list_sheet_members(archive).items():
        display = displays[name] = SheetDisplay()
        for chunk in _iter_row_chunks(archive, member):
            for letters, row in percent_cell.findall(chunk) if style_indices else ():
                display.percent_cells.append((int(row) - 1, parse_column_letters(letters) - 1))
            formulas = _FORMULA_WITHOUT_VALUE.findall(chunk) if b"<f" in chunk else ()
            display.uncalculated_cells += [
                (int(row) - 1, parse_column_letters(letters) - 1)
                for letters, row, attributes, value in formulas
                # A string formula with an empty value was calculated, and gave "".
                if not (value and b't="str"' in attributes)
            ]
    return displays


def read_ods_display(archive: zipfile.ZipFile) -> dict[str, SheetDisplay]:
    """Return the display properties by sheet name."""
    displays, display, row = {}, SheetDisplay(), 0
    with archive.open("content.xml") as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag == _ODS_TABLE + "table-row":
                row_repeats, column = int(element.get(_ODS_TABLE + "number-rows-repeated", 1)), 0
                for cell in element:
                    row_span, column_span, repeats = (
                        int(cell.get(f"{_ODS_TABLE}number-{name}", 1))
                        for name in ("rows-spanned", "columns-spanned", "columns-repeated")
                    )
                    if row_span * column_span > 1:
                        last = (row + row_span - 1, column + column_span - 1)
                        display.merged_ranges.append(((row, column), last))
                    if cell.get(_ODS_VALUE_TYPE) == "percentage":
                        display.percent_cells += [
                            (row + down, column + across)
                            for down in range(row_repeats)
                            for across in range(repeats)
                        ]
                    column += repeats
                row += row_repeats
                element.clear()
            elif element.tag == _ODS_TABLE + "table":
                displays[element.get(_ODS_TABLE + "name", "")] = display
                display, row = SheetDisplay(), 0
    return displays


def _find_percent_styles(archive: zipfile.ZipFile) -> list[int]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {
        number_format.get("numFmtId"): number_format.get("formatCode", "")
        for number_format in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    format_ids = [style.get("numFmtId", "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return [
        index
        for index, format_id in enumerate(format_ids)
        if format_id.isdecimal() and is_percent_format(int(format_id), codes.get(format_id, ""))
    ]


def _list_sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return each worksheet's archive member by sheet name. Empty for a binary workbook."""
    names = set(archive.namelist())
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= names:
        return {}
    targets = {
        relationship.get("Id"): str(PurePosixPath("/xl", relationship.get("Target", "")))[1:]
        for relationship in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    return {
        sheet.get("name", ""): targets[value]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
        for attribute, value in sheet.items()
        if attribute.endswith("}id") and targets.get(value) in names
    }


def _iter_row_chunks(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """Yield the XML of `member` in chunks that end at a row boundary."""
    remainder = b""
    with archive.open(member) as sheet:
        while data := sheet.read(_CHUNK_BYTES):
            chunk, _, remainder = (remainder + data).rpartition(b"</row>")
            yield chunk
