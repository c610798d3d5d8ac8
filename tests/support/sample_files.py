"""Writers for small input files, and a text format for comparing parsed rows."""

from datetime import date, time

import xlsxwriter

from daypart.core.importing.canonical_csv import format_canonical_table


def write_text(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def write_workbook(path, sheets, merges=()):
    """Write `sheets`, a mapping of sheet name to rows.

    A (number, format) cell is written with that number format.
    """
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for merge in merges:
                sheet.merge_range(merge, "")
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    number_format = {date: "dd/mm/yyyy", time: "hh:mm"}.get(type(cell), "General")
                    value, number_format = (
                        cell if isinstance(cell, tuple) else (cell, number_format)
                    )
                    sheet.write(
                        row, column, value, workbook.add_format({"num_format": number_format})
                    )
    return path


def format_rows(parsed_file, columns="date start title"):
    return [
        "|".join(row)
        for row in format_canonical_table(parsed_file.rows)[columns.split()].to_numpy()
    ]
