"""Tests for the detection of list and grid layouts, column roles and file kinds."""

import zipfile
from datetime import date, time

import pytest
from sample_files import format_rows

from daypart.core.importing.file_layout import AmbiguousLayoutError
from daypart.core.importing.reader import read_file
from daypart.core.schedule.clock import BroadcastClock

EXPECTED_ROLLOVER_ROWS = [
    "2027-01-11|23:40|Film",
    "2027-01-12|01:10|Weather",
    "2027-01-12|06:00|Breakfast",
]
MONDAY, TUESDAY = date(2027, 1, 11), date(2027, 1, 12)


@pytest.mark.parametrize(
    "content",
    [
        "date,start,title\n2027-01-11,23:40,Film\n2027-01-11,01:10,Weather\n"
        "2027-01-12,06:00,Breakfast",
        "date,start,title\n2027-01-11,23:40,Film\n2027-01-12,01:10,Weather\n"
        "2027-01-12,06:00,Breakfast",
        "date,start,title\n2027-01-11,23:40,Film\n,01:10,Weather\n2027-01-12,06:00,Breakfast",
        "LUNDI 11 JANVIER 2027,\n23h40,Film\n01h10,Weather\nMARDI 12 JANVIER 2027,\n"
        "06h00,Breakfast",
        "Year,Month,Day,Hour,Minute,Title\n2027,1,11,23,40,Film\n2027,1,12,1,10,Weather\n"
        "2027,1,12,6,0,Breakfast",
        {
            "11 Jan 2027": [["Time", "Title"], ["23:40", "Film"], ["01:10", "Weather"]],
            "12 Jan 2027": [["Time", "Title"], ["06:00", "Breakfast"]],
        },
    ],
    ids=["broadcast days", "calendar", "dated once", "date headings", "parts", "a sheet a day"],
)
def test_list_rows_after_midnight_roll_over_to_next_day(parse_content, content):
    assert format_rows(parse_content(content)) == EXPECTED_ROLLOVER_ROWS


def test_unordered_list_rolls_over_only_with_broadcast_dates(parse_content):
    text = "date,start,title,rating\n" + "".join(
        f"2027-01-11,{start},Show,1.5\n" for start in ("20:00", "13:00", "22:00", "01:00", "19:00")
    )
    default_result = parse_content(text)
    assert format_rows(default_result, "date")[3] == "2027-01-11"
    assert "broadcast days" in default_result.notes[0]
    assert (
        format_rows(parse_content(text, dates="broadcast"), "date start")[3] == "2027-01-12|01:00"
    )


def test_grid_merged_cells_set_duration_and_days(parse_content):
    rows = [["Week 2"], ["", MONDAY, TUESDAY], [time(22), "News"], [time(23), "Film", "Quiz"]]
    rows += [[time(0), "", "Jazz"], [time(1), "Late", "Later"]]
    parsed_file = parse_content({"Grid": rows}, merges=["B3:C3", "B4:B5"])
    assert format_rows(parsed_file, "date start minutes title") == [
        "2027-01-11|22:00|60|News",
        "2027-01-11|23:00|120|Film",
        "2027-01-12|01:00|60|Late",
        "2027-01-12|22:00|60|News",
        "2027-01-12|23:00|60|Quiz",
        "2027-01-13|00:00|60|Jazz",
        "2027-01-13|01:00|60|Later",
    ]


def test_opendocument_merged_cells_set_duration(tmp_path):
    def build_row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def build_cell(text, row_span=1):
        attributes = f'office:value-type="string" table:number-rows-spanned="{row_span}"'
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    rows = build_row(*map(build_cell, ["Time", MONDAY, TUESDAY]))
    rows += build_row(build_cell("19:00"), build_cell("Film", 2), build_cell("Quiz"))
    rows += build_row(build_cell("20:00"), "<table:covered-table-cell/><table:table-cell/>")
    rows += build_row(*map(build_cell, ["21:00", "News", "News"]))
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    namespaces = " ".join(
        f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path := tmp_path / "grid.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Week">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert format_rows(read_file(path), "title minutes") == [
        "Film|120",
        "News|60",
        "Quiz|60",
        "News|60",
    ]


def test_transposed_grid_is_detected(parse_content):
    parsed_file = parse_content(",19:00,20:00\n2027-01-11,News,Film\n2027-01-12,Quiz,Sport\n")
    assert format_rows(parsed_file)[1:3] == ["2027-01-11|20:00|Film", "2027-01-12|19:00|Quiz"]


def test_weekday_grid_requires_week(parse_content):
    text = "Zeit,Montag,Dienstag\n19:00,News,Quiz\n20:00,Film,Sport\n"
    with pytest.raises(AmbiguousLayoutError, match="first day"):
        parse_content(text)
    assert format_rows(parse_content(text, week=MONDAY))[-1] == "2027-01-12|20:00|Sport"


@pytest.mark.parametrize("ages", [("12", "16", "18"), ("PG", "15", "18"), ("12+", "16+", "0+")])
def test_an_age_rating_is_neither_an_audience_rating_nor_a_score(parse_content, ages):
    text = "Date,Time,Title,Rating\n" + "".join(
        f"2027-01-11,2{n}:00,Show {n},{age}\n" for n, age in enumerate(ages)
    )
    parsed_file = parse_content(text)
    assert (parsed_file.kind, format_rows(parsed_file, "score")) == ("schedule", [""] * 3)
    with pytest.raises(AmbiguousLayoutError, match="holds age ratings"):
        parse_content(text, kind="history")


def test_heading_or_decimals_distinguish_ratings_from_ages(parse_content):
    rows = "2027-01-11,20:00,A,12{0}\n2027-01-11,21:00,B,16{0}\n2027-01-11,22:00,C,18{0}\n"
    assert parse_content("Date,Time,Title,TVR\n" + rows.format("")).kind == "history"
    assert parse_content("Date,Time,Title,Rating\n" + rows.format(".0")).kind == "history"


def test_ad_breaks_are_separated_with_second_precision(parse_content):
    parsed_file = parse_content(
        "Date,Start,End,Title,TVR\n2027-01-11,20:00:00,21:00:00,Drama,5.5\n"
        "2027-01-11,20:20:30,20:23:00,Commercial break,4.5\n"
        "2027-01-11,20:40:00,20:42:00,Blocco X,4\n2027-01-11,21:00:00,22:30:00,Break,2\n",
        break_title="blocco x",
    )
    assert format_rows(parsed_file, "title") == ["Drama", "Break"]
    assert parsed_file.breaks["minutes"].tolist() == [2.5, 2]
    assert parsed_file.breaks["start"][0].second == 30
    assert [batch.kind for batch in parsed_file.encode_batches()] == ["history", "breaks"]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Harbour S02E07 - The Storm", "Harbour|7||"),
        ("Harbour (Ep. 7/12) (R)", "Harbour|7|no|"),
        ("Harbour #12 (Finale)", "Harbour|12||yes"),
        ("Hafen, Folge 3 (Wdh.)", "Hafen|3|no|"),
        ("NEW: Harbour", "Harbour||yes|"),
        ("長相思 (第 13 集)(普)(首播)", "長相思|13|yes|"),
        (
            "Star Wars: Episode 1 - The Phantom Menace",
            "Star Wars: Episode 1 - The Phantom Menace|||",
        ),
    ],
)
def test_title_markers_become_columns(parse_content, title, expected):
    text = f"date;start;title\n2027-01-11;20:00;{title}\n"
    assert format_rows(parse_content(text), "title episode premiere finale") == [expected]
    assert format_rows(parse_content(text, marks=False), "title episode") == [f"{title}|"]


def test_wide_and_long_audience_formats_are_equivalent(parse_content):
    wide = parse_content("date,start,title,Adults 18-49,Women\n2027-01-11,20:00,A,1.5,2.5\n")
    long = parse_content(
        "date,start,title,target,tvr\n2027-01-11,20:00,A,Adults 18-49,1.5\n"
        "2027-01-11,20:00,A,Women,2.5\n"
    )
    assert wide.table.equals(long.table)
    assert wide.table["audience"].tolist() == ["Adults 18-49", "Women"]


def test_explicit_roles_apply_to_unrecognised_headings(parse_content):
    text = "ថ្ងៃ,ម៉ោង,ក,ខ,គ\n2027-01-11,20:00,Drama one,Alpha,3\n2027-01-11,21:00,Drama two,Beta,4\n"
    roles = {"ក": "", "ខ": "title", "គ": "rating"}
    assert format_rows(parse_content(text, columns=roles), "title rating") == ["Alpha|3", "Beta|4"]


def test_channel_override_applies_only_to_single_channel_file(parse_content):
    text = "channel,date,start,title\nOne HD,2027-01-11,20:00,A\n"
    assert format_rows(parse_content(text, channel="One"), "channel") == ["One"]
    two_channels = parse_content(text + "Two,2027-01-11,20:00,B\n", channel="One")
    assert format_rows(two_channels, "channel") == ["One HD", "Two"]


def test_skipped_rows_are_listed_with_reasons(parse_content):
    parsed_file = parse_content(
        "date,start,title,rating\n2027-01-11,18:00,A,1\n2027-02-30,19:00,B,1\n2027-01-11,soon,C,1\n"
        "2027-01-11,20:00,,1\n2027-01-11,21:00,E,n/a\n2027-01-11,22:00,F,-1\n"
        "2027-01-11,23:00,G, H,1\n2027-01-11,18:00,A,2\n"
    )
    assert format_rows(parsed_file, "title rating") == ["A|2"]
    assert [
        (skipped_row.place, skipped_row.reason.partition(":")[0])
        for skipped_row in parsed_file.skipped_rows
    ] == [
        ("row 2", "listed again further down"),
        ("row 3", "its date cannot be read"),
        ("row 4", "its start time cannot be read"),
        ("row 5", "no title"),
        ("row 6", "no rating"),
        ("row 7", "a rating below zero"),
        ("row 8", "more fields than headings"),
    ]


@pytest.mark.parametrize("year", [2072, 2026])
def test_date_outlier_is_queried(parse_content, year):
    days = [f"2027-01-{day:02}" for day in range(1, 29)] + [f"{year}-01-29"]
    text = "date,start,title\n" + "".join(f"{day},20:00,News\n" for day in days)
    with pytest.raises(AmbiguousLayoutError, match=f"row 30 is dated 29 Jan {year}"):
        parse_content(text)
    parsed_file = parse_content(text, stray_dates="skip")
    assert (len(parsed_file.rows), [row.place for row in parsed_file.skipped_rows]) == (
        28,
        ["row 30"],
    )
    assert len(parse_content(text, stray_dates="keep").rows) == 29


@pytest.mark.parametrize("length", ["90", "5400", "01:30", "1:30:00", "1h 30m", "90 min"])
def test_duration_unit_is_inferred(parse_content, length):
    text = f"date,start,duration,title\n2027-01-11,20:00,{length},A\n2027-01-11,21:30,{length},B\n"
    assert format_rows(parse_content(text), "minutes") == ["90", "90"]


def test_utc_offsets_convert_to_channel_zone_with_daylight_saving(parse_content):
    text = "<tv>{}</tv>".format(
        "".join(
            f'<programme channel="a" start="2027{month}11170000 +0000"><title>News</title>'
            '<episode-num system="xmltv_ns">0.4.</episode-num></programme>'
            for month in ("01", "07")
        )
    )
    assert format_rows(
        parse_content(text, clock=BroadcastClock("Europe/Kyiv")), "start episode"
    ) == ["19:00|5", "20:00|5"]
    assert (
        format_rows(
            parse_content(text, clock=BroadcastClock("Europe/Kyiv"), local_times=True), "start"
        )
        == ["17:00"] * 2
    )


def test_catalogue_parses_rights_and_skips_invalid_rows(parse_content):
    parsed_file = parse_content(
        "Title;Runtime;Licence start;Licence end;Runs;Not before;Cost\n"
        "Film;105;01/03/2027;28/02/2028;unlimited;22:00;€1.250,50\n"
        "Doubtful;60;01/03/2027;to be agreed;2;;\nTotal;165;;;;;1.250,50\n"
    )
    film, doubtful = parsed_file.titles
    assert doubtful.hold == "“to be agreed” under “Licence end” cannot be read"
    (licence,) = film.licences
    assert (film.name, film.minutes, licence.runs, film.cost) == ("Film", 105, None, 1250.5)
    assert (licence.available_from, licence.earliest) == (date(2027, 3, 1), 22 * 60)
    assert [skipped_row.faulty for skipped_row in parsed_file.skipped_rows] == [False]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("viewing", "user,title,watched at,stars\nu1,Film,2027-01-15 20:05,4\n"),
        ("reviews", "title,review\nFilm,Far too long.\n"),
        (
            "breaks",
            "date,start,minutes,remark\n2027-01-15,19:12:30,2.5,ok\n2027-01-16,20:00,3,no\n",
        ),
        ("minutes", "date,start,One,Two,x\n2027-01-15,19:10,9.5,3.2,ok\n2027-01-15,19:11,9,3,no\n"),
    ],
)
def test_file_kind_is_detected_from_columns(parse_content, kind, text):
    assert parse_content(text).kind == kind


def test_title_that_starts_like_a_season_keeps_its_name(parse_content):
    text = "date,start,title\n2027-01-11,20:00,Series 7 Ep. 3\n2027-01-12,20:00,Series 7 Ep. 14\n"
    assert format_rows(parse_content(text), "title season episode") == [
        "Series 7||3",
        "Series 7||14",
    ]
