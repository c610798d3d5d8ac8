"""Tests of how seasons, episodes and episode titles are read, written and read back."""

from pathlib import Path

import pytest
from openpyxl import load_workbook
from planned_projects import WEEK, create_airing, create_planned_project
from sample_files import format_rows

from daypart.core.importing.reader import read_file
from daypart.core.project.import_batch import decode_batch, encode_batch
from daypart.core.project.workbook_edits import apply_workbook_edits
from daypart.core.schedule.catalogue import EpisodeTitle, Season, Title
from daypart.core.schedule.episode_labels import apply_episode_label, format_episode_label
from daypart.core.storage.project_file import open_project_copy
from daypart.ui.exporting.export_job import export_weeks

COLUMNS = "title season episode episode_to episode_title"
PROJECT = create_planned_project(
    [
        *(create_airing(day, "20:00", 60, "Harbour") for day in (0, 1, 4)),
        create_airing(2, "20:00", 120, "Harbour", episodes_per_slot=2),
        create_airing(3, "20:00", 60, "Harbour", season=0, episode_title="Live & <Kicking>"),
    ],
    Title(
        "Harbour",
        50,
        season=1,
        episodes=6,
        next_episode=5,
        other_seasons=(Season(2, 8),),
        episode_titles=(EpisodeTitle(1, 5, "Ep 9 (R)"), EpisodeTitle(1, 6, "Fog")),
    ),
)
EXPECTED_ROWS = [
    "Harbour|1|5||Ep 9 (R)",
    "Harbour|1|6||Fog",
    "Harbour|2|1|2|",
    "Harbour|0|||Live & <Kicking>",
    "Harbour|2|3||",
]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Harbour S02E07", "Harbour|2|7||"),
        ("Harbour S01E07-E08", "Harbour|1|7|8|"),
        ("Harbour S01E07E08", "Harbour|1|7|8|"),
        ("Harbour - S2 Ep 7 - The Ferry", "Harbour|2|7||The Ferry"),
        ("Harbour Series 3, Episode 2: Fog", "Harbour|3|2||Fog"),
        ("Harbour Staffel 2 Folge 3+4", "Harbour|2|3|4|"),
        ("Harbour Ep. 7 (R)", "Harbour||7||"),
        ("Harbour (R) Ep. 7", "Harbour||7||"),
        *((name, f"{name}||||") for name in ("Love Potion #9", "Toys (R) Us", "(R)evolution")),
    ],
)
def test_markers_in_titles(parse_content, title, expected):
    parsed_file = parse_content(f'date,start,title\n2027-01-11,20:00,"{title}"')
    assert format_rows(parsed_file, COLUMNS) == [expected]


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        ("title,episode", "Harbour,2x07", "Harbour|2|7||"),
        ("title,episode", "Harbour,7-8", "Harbour||7|8|"),
        ("title,episode", "Harbour,Special 2", "Harbour|0|2||"),
        ("title,episode", "Harbour,The Ferry", "Harbour||||The Ferry"),
        ("title,Series,Ep", "Harbour,3,4", "Harbour|3|4||"),
        ("Titel,Staffel,Folge,Folgentitel", "Harbour,S03,4,Nebel", "Harbour|3|4||Nebel"),
        ("title,episode title", ",The Wreck", "The Wreck||||"),
    ],
)
def test_episode_columns(parse_content, headings, cells, expected):
    rows = f"2027-01-11,19:00,Quiz{',' * headings.count(',')}\n2027-01-11,20:00,{cells}"
    parsed_file = parse_content(f"date,start,{headings}\n{rows}")
    assert format_rows(parsed_file, COLUMNS)[1] == expected


@pytest.mark.parametrize(
    ("system", "text", "expected"),
    [
        ("xmltv_ns", "1 . 6/8 . 0/1", "2|7"),
        ("onscreen", "Series 3", "3|"),
        ("onscreen", "Series 3, Episode 2", "3|2"),
        ("onscreen", "12", "|12"),
    ],
)
def test_xmltv_episode_numbers(tmp_path, system, text, expected):
    path = tmp_path / "guide.xml"
    path.write_text(
        '<tv><programme start="20270111200000 +0000" channel="one"><title>Harbour</title>'
        f'<episode-num system="{system}">{text}</episode-num></programme></tv>'
    )
    assert format_rows(read_file(path), "season episode") == [expected]


def test_a_format_1_batch_keeps_its_digest():
    path = Path(__file__).parents[2] / "fixtures" / "format_1" / "project.daypart"
    with open_project_copy(path) as project_file:
        batches = project_file.load_project().get_batches("history")
    assert batches
    for batch in batches:
        assert encode_batch(batch.kind, batch.name, decode_batch(batch)).digest == batch.digest


@pytest.mark.parametrize("suffix", [".csv", ".xml"])
def test_exports_read_back(tmp_path, suffix):
    path = tmp_path / f"week{suffix}"
    export_weeks(path, PROJECT, None, WEEK)
    assert format_rows(read_file(path), COLUMNS) == EXPECTED_ROWS


def test_labels_read_back():
    for airing in PROJECT.plan.airings:
        parsed = apply_episode_label(airing.replace_title("A"), format_episode_label([airing]))
        assert (parsed.season, parsed.episodes) == (airing.season, airing.episodes)


@pytest.mark.parametrize(
    ("sheet_name", "old", "new", "expected"),
    [
        ("Grid", "“Fog”", "“Mist”", ["S1 Ep 6 Mist", "S2 Ep 1–2 ", "S2 Ep 3 "]),
        ("Grid", "S1 Ep 6", "S2 Ep 8", ["S2 Ep 8 ", "S1 Ep 6 Fog", "S2 Ep 1 "]),
        ("Grid", "Ep 1–2", "Ep 1–3", ["S1 Ep 6 Fog", "S2 Ep 1–3 ", "S2 Ep 4 "]),
        ("List", "Episode title", "Mist", ["S1 Ep 6 Mist", "S2 Ep 1–2 ", "S2 Ep 3 "]),
        ("List", "Season", 2, ["S2 Ep 6 ", "S1 Ep 6 Fog", "S2 Ep 1 "]),
    ],
)
def test_workbook_edits_of_episodes(tmp_path, sheet_name, old, new, expected):
    path = tmp_path / "week.xlsx"
    export_weeks(path, PROJECT, None, WEEK)
    workbook = load_workbook(path)
    if sheet_name == "List":
        sheet = workbook["List"]
        sheet.cell(3, [cell.value for cell in sheet[1]].index(old) + 1).value = new
    else:
        cells = (cell for row in workbook.worksheets[0].iter_rows() for cell in row)
        (cell,) = (cell for cell in cells if old in str(cell.value))
        cell.value = cell.value.replace(old, new)
    workbook.save(path)
    first, *edited = apply_workbook_edits(PROJECT, read_file(path).workbook_edits).plan.airings
    special = edited.pop(2)
    assert [f"{format_episode_label([a])} {a.episode_title}" for a in edited] == expected
    assert [first, special] == [PROJECT.plan.airings[n] for n in (0, 3)]
