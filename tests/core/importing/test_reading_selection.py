"""Tests that a file is read exactly or queried, and that each answer settles its question."""

from collections import Counter
from datetime import date, time
from functools import partial

import pytest
from disabled_detectors import read_airing_keys, read_without_detector
from random_listings import LAYOUTS, read_random_listing
from sample_files import format_rows, write_text

from daypart.core.importing.apply_import import apply_import
from daypart.core.importing.file_layout import AmbiguousLayoutError
from daypart.core.importing.preview import preview_file
from daypart.core.project.project import Project

SLOTS = [("07:00", "Dawn"), ("12:00", "Noon Show"), ("20:00", "Drama"), ("22:30", "Late Talk")]
HEADINGS = ["Date", "Start", "Title"]


def build_rows(days, slots=SLOTS):
    return [[f"2027-03-{day:02}", start, title] for day in days for start, title in slots]


def format_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def get_question(parse_content, content, match):
    with pytest.raises(AmbiguousLayoutError, match=match) as error:
        parse_content(content)
    return error.value


def test_random_listings_are_read_exactly_or_refused(tmp_path):
    outcomes = {seed: read_random_listing(seed, tmp_path)[0] for seed in range(2 * len(LAYOUTS))}
    assert [seed for seed, outcome in outcomes.items() if outcome == "misread"] == []
    assert Counter(outcomes.values())["exact"] >= 0.75 * len(outcomes)


@pytest.mark.parametrize(
    ("name", "detector"),
    [
        ("espn-list.xls", "roles by heading"),
        ("espn-list.xls", "second header row"),
        ("motors-date-headings.xls", "day headings"),
        ("motors-date-headings.xls", "midnight"),
        ("ngc-list.xls", "stray dates"),
        ("natgeo-music-grid.xls", "grids"),
    ],
)
def test_validator_stops_wrong_reading_when_detector_is_disabled(shared_directory, name, detector):
    path = shared_directory / "data" / "schedules" / name
    assert read_without_detector(path, detector, read_airing_keys(path)) != "misread"


def test_unread_sheet_is_queried(parse_content):
    other = [["Day", "Kick-off", "Fixture", "Ground"]] + [[*row, "Home"] for row in build_rows([9])]
    sheets = {"Guide": [HEADINGS, *build_rows([1, 2])], "Sport": other}
    question = get_question(parse_content, sheets, "4 entries.*row 2 of “Sport”")
    row_counts = [len(parse_content(sheets, **choice.changes).rows) for choice in question.choices]
    assert row_counts == [4, 8]


def test_day_with_unreadable_date_is_queried(parse_content):
    rows = build_rows(range(1, 29))
    for row in rows[8:12]:
        row[0] = "2027-03-33"
    get_question(parse_content, format_csv([HEADINGS, *rows]), "4 entries.*row 10")


def test_sheets_that_nearly_match_are_queried(parse_content):
    amended = build_rows([1, 2])
    amended[2][2] = "Special"
    sheets = {"First": [HEADINGS, *build_rows([1, 2])], "Amended": [HEADINGS, *amended]}
    question = get_question(parse_content, sheets, "versions of one schedule")
    assert "Special" in format_rows(parse_content(sheets, **question.choices[1].changes), "title")
    channels = format_rows(parse_content(sheets, **question.choices[2].changes), "channel")
    assert set(channels) == {"First", "Amended"}


def test_sheets_with_same_airings_and_other_ratings_are_audiences(parse_content):
    sheets = {
        name: [[*HEADINGS, "TVR"], *([*row, rating] for row in build_rows([1]))]
        for name, rating in (("Adults", 1.5), ("Women", 2.5))
    }
    assert set(format_rows(parse_content(sheets), "audience rating")) == {"Adults|1.5", "Women|2.5"}


def test_mistyped_date_is_queried_and_corrected(parse_content):
    rows = build_rows(range(1, 15))
    rows[45][0] = "2027-12-03"
    text = format_csv([HEADINGS, *rows])
    question = get_question(parse_content, text, "row 47 is dated 3 Dec 2027.*12 Mar 2027")
    corrected = parse_content(text, **question.choices[0].changes)
    assert format_rows(corrected) == list(map("|".join, build_rows(range(1, 15))))


def test_rows_that_differ_in_unused_column_are_not_duplicates(parse_content):
    rows = [[*row, panel, 1.5] for row in build_rows([1]) for panel in ("North", "South")]
    text = format_csv([[*HEADINGS, "Split", "TVR"], *rows])
    question = get_question(parse_content, text, "“North” and “South” in the column “Split”")
    row_counts = [len(parse_content(text, **choice.changes).rows) for choice in question.choices]
    assert row_counts == [8, 8, 8, 4]


@pytest.mark.parametrize(
    ("cell", "kind"), [("2027-02-28", None), ("21:00", "catalogue"), ("2", None)]
)
def test_unused_catalogue_column_is_queried(parse_content, cell, kind):
    parse_content = partial(parse_content, kind=kind)
    text = f"Title,Duration,Mipaka,Release date\nGlass River,90,{cell},1999-01-01\n"
    question = get_question(parse_content, text, "“Mipaka” holds")
    for choice in question.choices:
        assert [title.name for title in parse_content(text, **choice.changes).titles] == [
            "Glass River"
        ]


def test_programme_ends_where_channel_goes_off_air(parse_content):
    slots = [("07:00", "Dawn"), ("09:00", "*****"), ("20:00", "Drama"), ("22:00", "Closedown")]
    parsed_file = parse_content(format_csv([HEADINGS, *build_rows([1], slots)]))
    assert format_rows(parsed_file, "title minutes") == ["Dawn|120", "Drama|120"]


def test_formula_times_with_1900_dates_stay_on_their_day(parse_content):
    rows = [["Date", "Hour", "Title"], [date(2027, 3, 1)]]
    rows += [["", (1 + hours / 24 - 0.3 / 86400, "hh:mm"), "Show"] for hours in (7, 15, 22)]
    rows += [["", time(23), "Show"], ["", (1 + 1 / 24, "hh:mm"), "Show"]]
    assert format_rows(parse_content({"March": rows}), "date start") == [
        *(f"2027-03-01|{hour:02}:00" for hour in (7, 15, 22, 23)),
        "2027-03-02|01:00",
    ]


def test_encoding_answer_is_remembered_with_layout(tmp_path):
    header = "Date,Début,Titre,Durée,TVR\n"
    first = write_text(tmp_path / "a.csv", header + "2027-03-01,20:00,Météo,5,1.5\n", "cp1252")
    question = preview_file(first, Project())
    (choice,) = [choice for choice in question.choices if "Météo" in choice.label]
    answered = preview_file(first, Project(), question.requested_layout.apply_choice(choice))
    second = write_text(tmp_path / "b.csv", header + "2027-03-02,20:00,Noël,5,1.5\n", "cp1252")
    preview = preview_file(second, apply_import(Project(), [answered]))
    assert (preview.error_message, preview.uses_saved_layout) == ("", True)
    assert "Noël" in preview.parsed_excerpt.rows[0]


def test_files_imported_together_must_share_unit(tmp_path):
    previews = []
    for day, rating in ((1, 1.5), (2, 150.5)):
        text = format_csv([[*HEADINGS, "TVR"], *([*row, rating] for row in build_rows([day]))])
        previews.append(preview_file(write_text(tmp_path / f"{day}.csv", text), Project()))
    with pytest.raises(AmbiguousLayoutError, match=r"2\.csv: its ratings are 100 times higher"):
        apply_import(Project(), previews)


def test_preview_gives_role_of_each_cell(tmp_path):
    path = write_text(
        tmp_path / "grid.csv", ",2027-03-01,2027-03-02\n19:00,News,\n20:00,Film,Quiz\n"
    )
    rows = preview_file(path, Project()).raw_excerpt.rows
    assert tuple(tuple(cell.role for cell in row) for row in rows) == (
        ("", "date", "date"),
        ("start", "title", ""),
        ("start", "title", "title"),
    )


def test_month_abbreviation_is_read_among_other_captions(parse_content):
    rows = [["Airing hours for", "1 Mar 2027"], ["Time", "Title"], *SLOTS]
    assert set(format_rows(parse_content({"Lark Crime": rows}), "date")) == {"2027-03-01"}
