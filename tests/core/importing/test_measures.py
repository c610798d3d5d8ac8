"""Share, total viewing, overnight and consolidated figures, and regions in ratings files."""

from itertools import permutations

import pytest

from daypart.core.importing.canonical_csv import format_canonical_table, select_audience
from daypart.core.project.channel_edits import choose_audience, list_audiences
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project

MEASURES = ["rating", "share", "overnight", "consolidated"]


def build_csv(headings, *rows, start="20:00"):
    lines = [f"2026-03-16,{start},60,Harbour,{row}" for row in rows]
    return "\n".join([f"date,start,minutes,title,{headings}", *lines])


def import_files(*parsed_files):
    batches = [batch for parsed_file in parsed_files for batch in parsed_file.encode_batches()]
    return merge_imported_data(Project(), batches=batches)


def list_values(table, columns=MEASURES):
    return table[columns].astype(object).where(table[columns].notna(), None).to_numpy().tolist()


@pytest.mark.parametrize(
    ("headings", "rows", "expected"),
    [
        ("rating,share", ["4.1,20.5"], [4.1, 20.5, None, None]),
        ("share", ["20.5"], [20.5, None, None, None]),
        ("rating,Total TV", ["4.5,18"], [4.5, 25, None, None]),
        ("rating,share,PUT", ["4.5,,18"], [4.5, 25, None, None]),
        ("rating,share", ["4.1,205"], [4.1, None, None, None]),
        ("Overnight,Consolidated", ["4.1,6.5"], [6.5, None, 4.1, 6.5]),
        ("Overnight,Consolidated", ["4.1,"], [4.1, None, 4.1, None]),
        ("TVR (Live+7),TVR (VOSDAL)", ["6.5,4.1"], [6.5, None, 4.1, 6.5]),
        (
            "Overnight TVR,Final TVR,Overnight share,Final share",
            ["4.1,6.5,20.5,24.5"],
            [6.5, 24.5, 4.1, 6.5],
        ),
        ("data type,rating", ["Consolidated,6.5", "Overnight,4.1"], [6.5, None, 4.1, 6.5]),
        ("type,rating", ["Provisional,4.1", "Final,6.5"], [6.5, None, 4.1, 6.5]),
    ],
)
def test_measures_of_one_airing_are_not_audiences(parse_content, headings, rows, expected):
    project = import_files(parse_content(build_csv(headings, *rows)))
    assert list_values(project.history) == [expected]
    assert list_audiences(project) == []
    assert project.history["genre"].tolist() == [""]


def test_the_genre_live_is_not_a_data_type(parse_content):
    table = parse_content(build_csv("genre,rating", "Live,4.1")).table
    assert list_values(table, ["genre", "overnight"]) == [["Live", None]]


def test_an_overnight_never_replaces_a_consolidated_figure(parse_content):
    files = [
        parse_content(build_csv("Overnight,share", "4.1,20.5")),
        parse_content(build_csv("rating", "5.2", start="20:01")),
        parse_content(build_csv("Consolidated", "6.5", start="20:02")),
    ]
    for order in permutations(files):
        assert list_values(import_files(*order).history) == [[6.5, None, 4.1, 6.5]]
    named_overnight = parse_content(build_csv("Adults overnight", "4.1", start="20:02"))
    assert import_files(files[2], named_overnight).history["rating"].tolist() == [6.5]


def test_each_audience_keeps_its_own_measures_through_a_conversion(parse_content):
    parsed_file = parse_content(
        build_csv(
            "TVR Adults,TVR Women 25-54,Share Women 25-54,Share Adults,Overnight TVR Women 25-54",
            "6.5,8.5,30.5,20.5,7.5",
        )
    )
    expected = [["TVR Adults", 6.5, 20.5, None, None], ["TVR Women 25-54", 8.5, 30.5, 7.5, None]]
    assert list_values(parsed_file.table, ["audience", *MEASURES]) == expected
    converted = parse_content(format_canonical_table(parsed_file.rows).to_csv(index=False))
    assert list_values(converted.table, ["audience", *MEASURES]) == expected
    selected = select_audience(parsed_file.rows, "TVR Women 25-54")
    assert list_values(selected, MEASURES[:3]) == [[8.5, 30.5, 7.5]]


def test_total_viewing_divides_the_rating_in_its_own_unit(parse_content):
    table = parse_content(build_csv("TVR,Viewers,Total TV", "4.5,900,3600")).table
    assert list_values(table, ["audience", "share"]) == [["TVR", None], ["Viewers", 25]]


def test_rows_that_differ_in_region_are_all_kept(parse_content):
    parsed_file = parse_content(build_csv("region,rating", ",5.5", "North,4.1", "South,6.5"))
    project = import_files(parsed_file)
    assert not parsed_file.skipped_rows
    assert list_audiences(project) == ["National", "North", "South"]
    assert project.history["rating"].tolist() == [5.5]
    assert choose_audience(project, "South").history["rating"].tolist() == [6.5]


def test_regions_that_only_divide_the_channels_keep_them_as_competitors(parse_content):
    content = build_csv("channel,region,rating", "One,North,4.1", "Two,South,6.5")
    assert import_files(parse_content(content)).history["channel"].tolist() == ["One", "Two"]


def test_total_viewing_listed_as_a_channel_gives_shares(parse_content):
    project = import_files(
        parse_content(
            "channel,date,start,minutes,title,rating\n"
            "Total TV,2026-03-16,20:00,15,Band,10\nTotal TV,2026-03-16,20:15,45,Band,30\n"
            "One,2026-03-16,20:00,60,Harbour,5\nOne,2026-03-16,21:00,60,Quiz,3"
        )
    )
    assert project.channel.name == "One"
    assert list_values(project.history, ["title", "share"]) == [["Harbour", 20], ["Quiz", None]]


def test_total_viewing_in_minute_ratings_gives_shares(parse_content):
    lines = [f"2026-03-16,20:{minute:02},4.5,{10 if minute < 15 else 30}" for minute in range(60)]
    minute_file = parse_content("\n".join(["date,start,One,Total TV", *lines]))
    project = import_files(parse_content(build_csv("channel,rating", "One,5")), minute_file)
    assert project.history["share"].tolist() == [20]
