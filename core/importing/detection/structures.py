"""The structures that a file's cells can have, and the flat table that each of them yields."""

from collections.abc import Sequence
from dataclasses import replace

from daypart.core.importing.detection.date_components import merge_date_components
from daypart.core.importing.detection.grid_layout import read_grids
from daypart.core.importing.detection.list_layout import (
    find_heading_roles,
    list_main_headings,
    read_list,
)
from daypart.core.importing.detection.raw_table import RawTable, describe_skipped_sheet
from daypart.core.importing.detection.side_by_side import split_sheets
from daypart.core.importing.file_layout import FileLayout, Structure
from daypart.core.importing.formats.cells import RawSheet, RawWorkbook
from daypart.core.importing.parsers.header_synonyms import match_header_roles


def select_sheets(workbook: RawWorkbook, sheet_name: str) -> list[RawSheet]:
    """Return the sheet called `sheet_name`, or else the visible sheets that are not empty."""
    sheets = [sheet for sheet in workbook.sheets if sheet.codes.any()]
    named_sheets = [sheet for sheet in sheets if sheet.name == sheet_name and sheet.name]
    return named_sheets or [sheet for sheet in sheets if not sheet.hidden] or sheets


def list_structures(
    workbook: RawWorkbook, sheets: Sequence[RawSheet], layout: FileLayout
) -> list[Structure]:
    """Return the structures that `layout` allows, the most likely first."""
    if workbook.is_xmltv:
        return ["list"]
    if layout.structure:
        return [layout.structure]
    if layout.header_row is not None or layout.kind not in (None, "schedule", "history"):
        return ["list"]
    if layout.kind == "history":
        return ["list", "side_by_side"]
    headings = list_main_headings(sheets)
    has_title = any(
        role == "title" for heading in headings for role, _ in match_header_roles(heading)[:1]
    )
    roles = find_heading_roles(headings)
    if (has_title and len(roles) > 1) or {"date", "start"} <= roles:
        return ["list", "side_by_side", "grid"]
    return ["grid", "list", "side_by_side"]


def extract_table(
    workbook: RawWorkbook, sheets: Sequence[RawSheet], structure: Structure, layout: FileLayout
) -> RawTable | None:
    """Flatten `sheets` as `structure`. Return None if they do not have that structure."""
    if workbook.is_xmltv:
        listing = read_list(sheets, 1)
        roles = {heading: heading for heading in listing.headings}
        return replace(
            listing, line_numbers=listing.line_numbers - 1, roles=roles, record_label="programme"
        )
    if structure == "grid":
        table = read_grids(sheets, layout)
    else:
        parts = sheets if structure == "list" else split_sheets(sheets)
        table = read_list(parts, layout.header_row) if parts else None
        table = merge_date_components(table) if table else table
    if table is None:
        return None
    skipped = tuple(
        describe_skipped_sheet(sheet, "a hidden sheet" if sheet.hidden else "not the chosen sheet")
        for sheet in workbook.sheets
        if sheet not in sheets and sheet.codes.any()
    )
    return replace(table, skipped_rows=table.skipped_rows + skipped)
