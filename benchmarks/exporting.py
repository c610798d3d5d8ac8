"""Benchmarks of exports, the workbook round trip, and generating the demo channel.

Each channel is tuned on its last 12 weeks, and 1 and 13 weeks of its baseline plan are exported in
each format, including the forecast. The baseline is pandas writing only the flat list to a
workbook, with the forecast precomputed. For the round trip, a third of a week's grid blocks are
retitled with openpyxl, and the workbook is imported into its original project.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from openpyxl import load_workbook

from benchmarks.measurement import SHARED_DIRECTORY, Measurement, time_call
from daypart.core.demo.project_builder import build_demo_project
from daypart.core.exporting.csv_export import build_list_table
from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.round_trip_metadata import CONTINUATION_PREFIX
from daypart.core.forecast.training import train_forecaster
from daypart.core.importing.reader import read_file
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.project.workbook_edits import apply_workbook_edits
from daypart.ui.exporting.export_job import export_weeks
from daypart.ui.exporting.formats import EXPORT_FORMATS

_REAL_CHANNELS = {"taiwan": "ELTA", "flanders": "VRT 1", "israel": ""}


def run_benchmark() -> Iterator[Measurement]:
    for weeks in (12, 104, 1040):
        project, seconds = time_call(partial(build_demo_project, weeks=weeks))
        yield Measurement(
            f"Simulate {weeks} weeks, {len(project.history):,} ratings", f"{seconds:.2f} s"
        )
    with tempfile.TemporaryDirectory() as directory:
        for name, project in _load_channels():
            yield from _benchmark_exports(name, project, Path(directory))
            yield _benchmark_round_trip(name, project, Path(directory, "edited.xlsx"))


def _load_channels() -> Iterator[tuple[str, Project]]:
    yield "demo", build_demo_project(weeks=12)
    for name, channel in _REAL_CHANNELS.items():
        if (path := SHARED_DIRECTORY / "data" / "ratings" / f"{name}.csv").is_file():
            table = read_file(path).table
            recent = table[table["start"] > table["start"].max() - pd.Timedelta(weeks=12)]
            batch = encode_batch("history", name, recent)
            yield name, merge_imported_data(Project(), batches=[batch], channel_name=channel)


def _benchmark_exports(name: str, project: Project, directory: Path) -> Iterator[Measurement]:
    export_arguments = (
        project,
        train_forecaster(project.dataset, project.expert_settings),
        get_first_full_week(project),
    )
    for suffix in EXPORT_FORMATS:
        # Untimed, so that no figure includes importing a library.
        export_weeks(directory / f"week{suffix}", *export_arguments)
    for weeks in (1, 13):
        rows = build_list_table(ExportData(*export_arguments, weeks))
        _, baseline_seconds = time_call(
            partial(rows.to_excel, directory / "plain.xlsx", engine="xlsxwriter")
        )
        times = []
        for suffix in EXPORT_FORMATS:
            path = directory / f"week{suffix}"
            _, seconds = time_call(partial(export_weeks, path, *export_arguments, weeks))
            times.append(f"{suffix} {seconds:.2f} s")
        yield Measurement(
            f"Export {name}, {weeks} week{'s' * (weeks > 1)}, {len(rows):,} programmes",
            ", ".join(times),
            f"pandas, the list alone: {baseline_seconds:.2f} s",
        )


def _benchmark_round_trip(name: str, project: Project, path: Path) -> Measurement:
    week = get_first_full_week(project)
    export_weeks(path, project, None, week)
    workbook = load_workbook(path)
    cells = [cell for column in workbook.worksheets[0].iter_cols(min_col=2) for cell in column]
    blocks = [
        c
        for c in cells
        if "\n" in str(c.value) and not str(c.value).startswith(CONTINUATION_PREFIX)
    ]
    airings = ExportData(project, None, week).airings
    expected = set()
    for index, (cell, airing) in enumerate(list(zip(blocks, airings, strict=True))[::3]):
        cell.value = f"New title {index}"
        expected.add((airing.start, airing.minutes, cell.value))
    workbook.save(path)
    parsed_file, seconds = time_call(partial(read_file, path))
    assert parsed_file.workbook_edits
    imported_airings = ExportData(
        apply_workbook_edits(project, parsed_file.workbook_edits), None, week
    ).airings
    recovered = expected & {
        (airing.start, airing.minutes, airing.title) for airing in imported_airings
    }
    return Measurement(
        f"Edits that come back from a spreadsheet, {name}",
        f"{len(recovered)} of {len(expected)}, read in {seconds:.2f} s",
    )
