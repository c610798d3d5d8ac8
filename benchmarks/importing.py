"""Importing ratings: time and memory, and the real files that can be read.

The generated files are simulated ratings for ten channels in eight columns, with episode numbers
inside the titles. The CSV has day-first dates; the workbook has Excel's own dates and times and
shared strings. "Read" is the preview, from the path to checked rows. "Imported" adds inferring the
channel, carrying its schedule forward and saving the project file. Each import runs in a fresh
process with its libraries loaded, and memory is that process's peak. The baseline is pandas loading
the same file (workbooks through calamine) and parsing its dates, with no checks and no project.
"""

import tempfile
import zipfile
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

from benchmarks.measurement import (
    SHARED_DIRECTORY,
    Measurement,
    format_peak_memory,
    run_in_subprocess,
    time_call,
)
from daypart.core.errors import DaypartError
from daypart.core.importing.apply_import import apply_import
from daypart.core.importing.file_layout import FileLayout
from daypart.core.importing.formats.format_detection import IMPORT_SUFFIXES
from daypart.core.importing.preview import ImportPreview, preview_file
from daypart.core.importing.reader import read_file
from daypart.core.project.project import Project
from daypart.core.storage.project_file import create_project_file

_ROW_COUNTS = (1_000, 100_000, 1_000_000)
_CHANNEL_COUNT, _SLOTS_PER_DAY, _EPISODES_PER_SERIES = 10, 48, 60
_WEEK_COUNT, _WEEKLY_ROW_COUNT = 200, 7 * _CHANNEL_COUNT * _SLOTS_PER_DAY
_SHEET_MEMBER = "xl/worksheets/sheet1.xml"


def run_benchmark() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        for row_count in _ROW_COUNTS:
            for suffix in ("csv", "xlsx"):
                path = Path(directory, f"{row_count}.{suffix}")
                run_in_subprocess(partial(_generate_ratings_file, path, row_count))
                yield _measure_file(f"Import {row_count:,} simulated rows from {suffix}", path)
        path = Path(directory, "audiences.csv")
        run_in_subprocess(partial(_generate_ratings_file, path, 200_000, audience_count=20))
        yield _measure_file("Import 200,000 simulated rows with 20 audiences from csv", path)
        yield Measurement(
            f"Import one of {_WEEK_COUNT} weekly files of {_WEEKLY_ROW_COUNT:,} simulated rows",
            run_in_subprocess(partial(_time_weekly_imports, Path(directory))),
        )
    if (SHARED_DIRECTORY / "data").is_dir():
        yield from _measure_real_files(SHARED_DIRECTORY / "data")


def _measure_real_files(data_directory: Path) -> Iterator[Measurement]:
    yield _measure_file(
        "Import flanders.csv, 26,526 rows", data_directory / "ratings" / "flanders.csv"
    )
    for directory in ("exports", "schedules", "xmltv"):
        paths = [
            path
            for path in sorted((data_directory / directory).iterdir())
            if path.suffix in IMPORT_SUFFIXES
        ]
        outcomes = {path.name: time_call(partial(_describe_read_outcome, path)) for path in paths}
        success_count = sum(not outcome for outcome, _ in outcomes.values())
        exceptions = "".join(
            f"; {name} {description}" for name, (description, _) in outcomes.items() if description
        )
        max_seconds = max(seconds for _, seconds in outcomes.values())
        yield Measurement(
            f"Real files in {directory}/ that read with no correction",
            f"{success_count} of {len(paths)}, the slowest in {max_seconds:.2f} s{exceptions}",
        )


def _describe_read_outcome(path: Path) -> str:
    for description, layout in (
        ("", FileLayout()),
        ("needs its first day", FileLayout(week=date(2027, 1, 4))),
    ):
        try:
            read_file(path, layout=layout)
        except DaypartError as error:
            cause = str(error).partition(": ")[2].rstrip(".")
        else:
            return description
    return f"is refused: {cause}"


def _measure_file(label: str, path: Path) -> Measurement:
    return Measurement(
        label,
        run_in_subprocess(partial(_time_import, path)),
        run_in_subprocess(partial(_time_pandas_load, path)),
    )


def _time_import(path: Path) -> str:
    preview, read_seconds = time_call(partial(preview_file, path, Project()))
    assert preview.payload, preview.error_message
    assert not preview.payload.log.left_out
    with tempfile.TemporaryDirectory() as directory:
        _, apply_seconds = time_call(
            lambda: create_project_file(
                Path(directory, "p.daypart"), apply_import(Project(), [preview])
            )
        )
    total_seconds = read_seconds + apply_seconds
    return (
        f"read in {read_seconds:.2f} s, imported in {total_seconds:.2f} s, {format_peak_memory()}"
    )


def _time_weekly_imports(directory: Path) -> str:
    """Time the 10th and the last weekly import, each into a project with the earlier weeks."""
    path = directory / "weeks.csv"
    _generate_ratings_file(path, _WEEK_COUNT * _WEEKLY_ROW_COUNT)
    header, *lines = path.read_text().splitlines(keepends=True)

    def preview_week(project: Project, week_index: int) -> ImportPreview:
        start = week_index * _WEEKLY_ROW_COUNT
        path.write_text("".join([header, *lines[start : start + _WEEKLY_ROW_COUNT]]))
        return preview_file(path, project, FileLayout(date_order="dmy"))

    def import_week(project: Project, week_index: int) -> Project:
        return apply_import(project, [preview_week(project, week_index)])

    previews = [preview_week(Project(), index) for index in range(_WEEK_COUNT - 1)]
    results = []
    for week_number in (10, _WEEK_COUNT):
        project = apply_import(Project(), previews[: week_number - 1])
        _, seconds = time_call(partial(import_week, project, week_number - 1))
        results.append(f"the {week_number}th in {seconds:.2f} s")
    return ", ".join(results)


def _time_pandas_load(path: Path) -> str:
    def load_file() -> None:
        is_csv = path.suffix == ".csv"
        rows = pd.read_csv(path) if is_csv else pd.read_excel(path, engine="calamine")
        dates = rows.iloc[:, 1]
        pd.to_datetime(dates, dayfirst="/" in str(dates[0]))

    return f"pandas, loading alone: {time_call(load_file)[1]:.2f} s, {format_peak_memory()}"


def _generate_ratings_file(path: Path, row_count: int, audience_count: int = 1) -> str:
    row, random = np.arange(row_count), np.random.default_rng(0)
    channel, slot, day = (
        row // _SLOTS_PER_DAY % _CHANNEL_COUNT,
        row % _SLOTS_PER_DAY,
        row // (_SLOTS_PER_DAY * _CHANNEL_COUNT),
    )
    series = pd.Series(
        (channel * _SLOTS_PER_DAY + slot) * 10 + day // _EPISODES_PER_SERIES % 10
    ).astype(str)
    rows = pd.DataFrame(
        {
            "Channel": "Channel " + pd.Series(channel + 1).astype(str),
            "Date": np.datetime64("2020-01-13") + day,
            "Start": slot / _SLOTS_PER_DAY,
            "Duration": 30,
            "Programme": "Series "
            + series
            + " Ep. "
            + pd.Series(day % _EPISODES_PER_SERIES + 1).astype(str),
            "Genre": np.array(["drama", "news", "film", "sport"])[slot % 4],
            "Premiere": np.where(slot >= 36, "yes", "no"),
            "TVR": random.gamma(2, 1.5, row_count).round(2),
        }
    )
    for age in range(20, 19 + audience_count):
        rows[f"TVR {age}+"] = random.gamma(2, 1.5, row_count).round(2)
    if path.suffix == ".xlsx":
        _write_workbook(rows.assign(Date=day + 43843), path)
    else:
        starts = np.array([f"{n // 2:02}:{n % 2 * 30:02}" for n in range(_SLOTS_PER_DAY)])[slot]
        rows.assign(Start=starts).to_csv(path, index=False, date_format="%d/%m/%Y")
    return ""


def _write_workbook(rows: pd.DataFrame, path: Path) -> None:
    """Write the sheet XML directly.

    xlsxwriter would take minutes, so it writes only the shared strings and the formats.
    """
    text_columns = [name for name in rows if rows[name].dtype.kind == "O"]
    strings = pd.Index(
        pd.concat([pd.Series(rows.columns), *(rows[n] for n in text_columns)]).unique()
    )
    with xlsxwriter.Workbook(path.with_suffix(".zip")) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, strings)
        for column, number_format in enumerate(("dd/mm/yyyy", "hh:mm"), 1):
            sheet.write_number(0, column, 0, workbook.add_format({"num_format": number_format}))
    cell_attributes = dict.fromkeys(text_columns, ' t="s"') | {"Date": ' s="1"', "Start": ' s="2"'}
    columns = list(zip("ABCDEFGH", rows.columns, strict=True))
    header_xml = "".join(
        f'<c r="{letter}1" t="s"><v>{n}</v></c>' for n, (letter, _) in enumerate(columns)
    )
    row_template = "".join(
        f'<c r="{letter}{{0}}"{cell_attributes.get(name, "")}><v>{{{n}}}</v></c>'
        for n, (letter, name) in enumerate(columns, 1)
    )
    encoded = rows.assign(
        **{str(name): strings.get_indexer(pd.Index(rows[name])) for name in text_columns}
    )
    records = enumerate(encoded.itertuples(index=False), 2)
    body = "".join(f'<row r="{n}">{row_template.format(n, *record)}</row>' for n, record in records)
    with (
        zipfile.ZipFile(path.with_suffix(".zip")) as template,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in set(template.namelist()) - {_SHEET_MEMBER}:
            archive.writestr(name, template.read(name))
        xml_prefix = template.read(_SHEET_MEMBER).decode().partition("<dimension")[0]
        archive.writestr(
            _SHEET_MEMBER,
            f'{xml_prefix}<dimension ref="A1:H{len(rows) + 1}"/><sheetData>'
            f'<row r="1">{header_xml}</row>{body}</sheetData></worksheet>',
        )
