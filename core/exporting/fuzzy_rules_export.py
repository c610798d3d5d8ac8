"""Export the fuzzy rule base as CSV, or as a workbook that adds time slots and model agreement."""

from datetime import date
from io import BytesIO
from pathlib import Path

import pandas as pd

from daypart.core.errors import DaypartError
from daypart.core.exporting.csv_encoding import encode_csv
from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.workbook.builder import create_workbook_writer
from daypart.core.exporting.workbook.sheet_writer import (
    CENTRED_TIME,
    INTEGER,
    PERCENT,
    TEXT,
    SheetColumn,
    SheetWriter,
    WorkbookWriter,
    convert_minute_to_time,
)
from daypart.core.fuzzy.rules.rule_base import CLASS_LEGEND, DEMAND, RuleBase
from daypart.core.project.project import Project
from daypart.core.storage.atomic_write import write_export_file

_RULE_COLUMNS = (
    *(SheetColumn(name, TEXT) for name in ("Variable", "Genre", "If", "Then")),
    SheetColumn("Support", INTEGER),
)


def export_fuzzy_rules(path: Path, rule_base: RuleBase, project: Project, week: date) -> None:
    rows = [(r.variable, r.genre, r.premise, r.conclusion, r.support) for r in rule_base.rules]
    if path.suffix.lower() == ".csv":
        table = pd.DataFrame(rows, columns=[column.name.lower() for column in _RULE_COLUMNS])
        write_export_file(path, encode_csv(table, "spreadsheet"))
        return
    if path.suffix.lower() != ".xlsx":
        raise DaypartError(f"{path.name} was not written: rules are saved as .xlsx or .csv.")
    content = BytesIO()
    writer = create_workbook_writer(content, ExportData(project, None, week))
    sheet = SheetWriter(writer, "Rules", (95, 120, 380, 130, 55), landscape=True)
    note = f"{CLASS_LEGEND} Support is the number of past airings for which a rule fires."
    sheet.write_heading(writer.export_data.format_heading("Composite rules"), note)
    sheet.worksheet.autofilter(
        sheet.next_row, 0, sheet.next_row + len(rows), len(_RULE_COLUMNS) - 1
    )
    sheet.worksheet.freeze_panes(sheet.next_row + 1, 0)
    sheet.write_table(_RULE_COLUMNS, rows)
    _write_slots_sheet(writer, rule_base)
    _write_agreement_sheet(writer, rule_base)
    writer.workbook.close()
    write_export_file(path, content.getvalue())


def _write_slots_sheet(writer: WorkbookWriter, rule_base: RuleBase) -> None:
    sheet = SheetWriter(
        writer, "Slots", (42, 42, *[80] * max(len(rule_base.genres), 5)), landscape=True
    )
    sheet.write_heading(
        writer.export_data.format_heading("The day in slots"),
        f"Each genre's class of demand. {CLASS_LEGEND}",
    )
    columns = [SheetColumn("From", CENTRED_TIME), SheetColumn("To", CENTRED_TIME)]
    columns += [SheetColumn(genre, TEXT) for genre in rule_base.genres]
    class_names = rule_base.scales[DEMAND].names
    for weekend, days in enumerate(
        ("Weekdays", "Weekend")[: 1 + bool(writer.export_data.clock.weekend)]
    ):
        sheet.write_section(days)
        sheet.write_header(columns)
        ranges = [rule_base.get_demand_ranges(genre, bool(weekend)) for genre in rule_base.genres]
        for start, end in rule_base.split_day_by_demand(bool(weekend)):
            classes = [
                class_names[class_index]
                for day in ranges
                for a, b, class_index in day
                if a <= start < b
            ]
            sheet.write_row(
                [convert_minute_to_time(start), convert_minute_to_time(end), *classes],
                [column.style for column in columns],
            )


def _write_agreement_sheet(writer: WorkbookWriter, rule_base: RuleBase) -> None:
    sheet = SheetWriter(writer, "Agreement", (130, 110, 110, 110))
    note = "The share of the week's inputs for which the rules give the model's own class."
    sheet.write_heading(writer.export_data.format_heading("Agreement"), note)
    share_columns = (
        SheetColumn(name, PERCENT) for name in ("Before tuning", "Same class", "Within one class")
    )
    rows = (
        (name, agreement.untuned, agreement.exact, agreement.within_one_class)
        for name, agreement in rule_base.agreement.items()
    )
    sheet.write_table([SheetColumn("Variable", TEXT), *share_columns], rows)
