"""Tests that one table parses identically across delimiters, encodings and value formats."""

import csv
import io
from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sample_files import format_rows

from daypart.core.errors import DaypartError
from daypart.core.importing.file_layout import AmbiguousLayoutError

HEADINGS = ["date", "start", "title", "rating"]
ROWS = [
    (datetime(2027, 1, 12, 7, 0), "Café Müller", 1.5),
    (datetime(2027, 1, 13, 12, 30), 'Tom & Jerry\'s; Again, "Live"', 12.25),
    (datetime(2027, 1, 14, 20, 55), "Größtes Quiz", 1204.5),
]
EXPECTED = [f"{start:%Y-%m-%d|%H:%M}|{title}|{rating}" for start, title, rating in ROWS]
ALL_COLUMNS = "date start title rating"


def build_csv(
    day="%Y-%m-%d",
    clock="%H:%M",
    number=str,
    headings=HEADINGS,
    above=(),
    newline="\r\n",
    **dialect,
):
    buffer = io.StringIO()
    rows = [[f"{start:{day}}", f"{start:{clock}}", title, number(n)] for start, title, n in ROWS]
    csv.writer(buffer, **dialect).writerows([*above, headings, *rows])
    return buffer.getvalue().replace("\r\n", newline)


def format_decimal_comma(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


CSV_VARIANTS = {
    "plain": {},
    "semicolons": {"delimiter": ";", "number": format_decimal_comma},
    "tabs": {"delimiter": "\t"},
    "bars": {"delimiter": "|"},
    "quoted": {"quoting": csv.QUOTE_ALL},
    "old Mac lines": {"newline": "\r"},
    "empty rows": {"newline": "\n,,,\n\n"},
    "capitals": {"headings": [" DATE", "Start Time ", "PROGRAMME", "TVR"]},
    "German": {"headings": ["Datum", "Beginn", "Titel", "Quote"], "day": "%d.%m.%Y"},
    "unknown words": {"headings": ["Dyddiad", "Amser", "Rhaglen", "Cyfradd"]},
    "no headings": {"headings": []},
    "title rows": {"above": [["Overnights, January 2027"], ["Printed", "15/01/2027"], []]},
    "separator line": {"above": [["sep=", ""]]},
    "per cent": {"number": "{}%".format},
    "thousands": {"number": "{:,}".format},
    "spaced thousands": {"number": lambda n: format_decimal_comma(n).replace(".", "\u202f")},
    **{day: {"day": day} for day in ("%d/%m/%Y", "%m/%d/%y", "%Y%m%d", "%d-%b-%y", "%Y年%m月%d日")},
    **{day: {"day": day} for day in ("%A %d %B %Y", "%b %d, %Y", "%Y-%m-%d 00:00:00")},
    **{clock: {"clock": clock} for clock in ("%H%M", "%H.%M", "%Hh%M", "%I:%M %p", "%H:%M:%S")},
}


@pytest.mark.parametrize("variant", CSV_VARIANTS)
def test_csv_variants_parse_to_same_rows(parse_content, variant):
    assert format_rows(parse_content(build_csv(**CSV_VARIANTS[variant])), ALL_COLUMNS) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_parse_to_same_rows(parse_content, encoding):
    assert format_rows(parse_content(build_csv(), file_encoding=encoding), ALL_COLUMNS) == EXPECTED


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("房泵郎囱", "utf-8"),
        ("Fumi 👨‍🔧 ✅", "utf-8"),
        ("Deë Lörî-Viçtîdö", "utf-8"),
        ("Сніданок з 1+1 та новини", "cp1251"),
        ("蠟筆小新的新聞", "cp950"),
    ],
)
def test_encoding_is_detected_in_short_file(parse_content, title, encoding):
    parsed_file = parse_content(
        f"date,start,title\n2027-01-12,19:00,{title}\n", file_encoding=encoding
    )
    assert format_rows(parsed_file, "title") == [title]
    assert bool(parsed_file.notes) == (encoding != "utf-8")


def test_uncertain_encoding_is_queried_with_the_titles(parse_content):
    with pytest.raises(AmbiguousLayoutError, match="encoding is uncertain") as error:
        parse_content(build_csv(), file_encoding="cp1252")
    assert "Größtes Quiz" in error.value.choices[0].label
    answer = error.value.choices[0].changes
    assert answer == {"encoding": "cp1252"}
    parsed_file = parse_content(build_csv(), file_encoding="cp1252", **answer)
    assert format_rows(parsed_file, ALL_COLUMNS) == EXPECTED


def test_explicit_encoding_overrides_detection(parse_content):
    text = "date,start,title\n2027-01-12,19:00,Météo\n"
    assert format_rows(parse_content(text, file_encoding="cp1252", encoding="cp1252"), "title") == [
        "Météo"
    ]
    with pytest.raises(AmbiguousLayoutError, match="not utf-8 text"):
        parse_content(text, file_encoding="cp1252", encoding="utf-8")


def test_native_workbook_dates_and_times_are_parsed(parse_content):
    rows = [[start.date(), start.time(), title, rating] for start, title, rating in ROWS]
    parsed_file = parse_content(
        {"Ratings": [["Overnights"], [], HEADINGS, *rows, ["Total", "", "", 9]]}
    )
    assert format_rows(parsed_file, ALL_COLUMNS) == EXPECTED
    assert [
        (skipped_row.place, skipped_row.reason) for skipped_row in parsed_file.skipped_rows
    ] == [
        ("row 1", "above the headings"),
        ("row 7", "a total or an average"),
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("25:30", "2027-01-12|01:30"),
        ("PT25H30M00S", "2027-01-12|01:30"),
        ("2530", "2027-01-12|01:30"),
        (1.0625, "2027-01-12|01:30"),
        ((1.0625, "[h]:mm"), "2027-01-12|01:30"),
        ((1.0625, "hh:mm"), "2027-01-12|01:30"),
        ((0, "hh:mm"), "2027-01-11|00:00"),
        (((9 * 3600 - 0.014) / 86400, "hh:mm:ss"), "2027-01-11|09:00"),
        ("08:59:59.986", "2027-01-11|09:00"),
        (700, "2027-01-11|07:00"),
        (20.55, "2027-01-11|20:55"),
        ("12:00 AM", "2027-01-11|00:00"),
        ("23:00~24:00", "2027-01-11|23:00"),
    ],
)
def test_hours_past_24_and_midnight_are_parsed(parse_content, cell, expected):
    parsed_file = parse_content({"A": [HEADINGS, [date(2027, 1, 11), cell, "Late", 1.5]]})
    assert format_rows(parsed_file, "date start") == [expected]


TITLES = ["Новини", "חדשות", "新聞", "Tom & Jerry's", "=1+1", "<b>Live</b>", "24", "NA", "20/20"]
TITLES += ["Total", "9-1-1", "Catch 22", "Room 101 (2019)", "-273", "null"]


def test_titles_are_preserved_in_csv_and_workbook(parse_content):
    rows = [[date(2027, 1, 11), time(6 + n), title, 1.5] for n, title in enumerate(TITLES)]
    text = "\n".join(",".join(map(str, row)) for row in [HEADINGS, *rows])
    rows[TITLES.index("24")][2] = 24
    assert (
        format_rows(parse_content(text), "title")
        == format_rows(parse_content({"A": [HEADINGS, *rows]}), "title")
        == TITLES
    )


def test_a_byte_order_mark_and_escaped_formulas_are_stripped(parse_content):
    titles = ["'=1+1", "''=quoted", "'@home", "'Allo 'Allo!"]
    text = "date,start,title\n" + "".join(f"2027-01-11,1{n}:00,{t}\n" for n, t in enumerate(titles))
    parsed_titles = format_rows(parse_content(text, file_encoding="utf-8-sig"), "title")
    assert parsed_titles == ["=1+1", "'=quoted", "@home", "'Allo 'Allo!"]


@pytest.mark.parametrize(
    ("row", "setting", "answer", "expected"),
    [
        ("01/02/2027;19:00;A;1", "date_order", "mdy", "2027-01-02|19:00|A|1"),
        ("01/02/2027;19:00;A;1", "date_order", "dmy", "2027-02-01|19:00|A|1"),
        ("2027-01-11;19:00;A;1.234", "decimal", ",", "2027-01-11|19:00|A|1234"),
        ("2027-01-11;19:00;A;1,234", "decimal", ",", "2027-01-11|19:00|A|1.234"),
        ("12 Jan;19:00;A;1", "week", date(2027, 1, 11), "2027-01-12|19:00|A|1"),
    ],
)
def test_ambiguous_value_error_names_row_and_setting(parse_content, row, setting, answer, expected):
    text = f"date;start;title;rating\n{row}\n"
    with pytest.raises(AmbiguousLayoutError, match=r"file\.csv: row 2: “") as raised:
        parse_content(text)
    assert raised.value.setting == setting
    assert format_rows(parse_content(text, **{setting: answer}), ALL_COLUMNS) == [expected]


def test_decimal_mark_is_inferred_from_other_columns(parse_content):
    parsed_file = parse_content(
        'Date,Start,Title,Aud (000s),TVR\n14/01/2027,20:00,Midwife,"7,512",12.3\n'
    )
    assert parsed_file.table.set_index("audience")["rating"].to_dict() == {
        "TVR": 12.3,
        "Aud (000s)": 7512,
    }


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dates(date(2001, 1, 1), date(2040, 1, 1)),
    st.integers(1, 20),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%m-%d-%Y"]),
)
def test_consecutive_dates_parse_correctly_or_raise_ambiguity(
    parse_content, first, count, date_format
):
    days = [first + timedelta(n) for n in range(count)]
    try:
        parsed_file = parse_content(
            "date,start,title\n" + "".join(f"{d:{date_format}},19:00,News\n" for d in days)
        )
    except AmbiguousLayoutError:
        assert count == 1
    else:
        assert format_rows(parsed_file, "date") == list(map(str, days))


CELLS = [*HEADINGS, "", "", "minutes", "Monday", "Tuesday", "2027-01-11", "12/01/2027", "19:00"]
CELLS += ["20:30", "01:00", "News", "1.5", "30", '"', "1e999", "9999-12-31", "-4"]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=6))
def test_arbitrary_cells_parse_or_raise_single_line_error(parse_content, rows):
    try:
        assert len(parse_content("\n".join(map(",".join, rows))).table)
    except DaypartError as error:
        assert str(error).startswith("file.csv: ")
        assert "\n" not in str(error)
