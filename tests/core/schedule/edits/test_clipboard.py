from datetime import timedelta

import pytest
from evening_channel import create_evening_project
from history_builders import MONDAY

from daypart.core.errors import DaypartError
from daypart.core.schedule.edits import clipboard
from daypart.core.schedule.edits.airing_edits import place_title
from daypart.core.schedule.timetable import build_day_column

PROJECT = create_evening_project()
CLOCK = PROJECT.channel.clock
WEEK_COLUMNS = [
    build_day_column(PROJECT.plan.airings, CLOCK, MONDAY + timedelta(n)) for n in range(7)
]
TITLES = ["Новини", "חדשות", "新聞", "Tom & Jerry's", "=1+1", "<b>Live</b>", "24", "NA", '"Q" time']


def paste_and_format(text, cursor=(0, 600)):
    airings = clipboard.paste_text(
        text, WEEK_COLUMNS, cursor, 30, PROJECT.channel, PROJECT.catalogue
    ).airings
    return [f"{a.start:%a %H:%M}–{a.end:%H:%M} {a.title}" for a in airings]


def test_week_round_trips_regardless_of_cursor():
    text = clipboard.format_tsv(clipboard.build_cells(WEEK_COLUMNS))
    pasted_airings = clipboard.paste_text(
        text, WEEK_COLUMNS, (3, 600), 30, PROJECT.channel, PROJECT.catalogue
    ).airings
    assert [(a.start, a.minutes, a.title, a.episode) for a in pasted_airings] == [
        (a.start, a.minutes, a.title, a.episode) for a in PROJECT.plan.airings[:21]
    ]


@pytest.mark.parametrize("title", [*TITLES, "'=quoted", "-", "20:00"])
def test_title_round_trips_with_formulas_and_markup_escaped(title):
    column = build_day_column(place_title(title, [MONDAY], 19 * 60, 60).airings, CLOCK, MONDAY)
    cells = clipboard.build_cells([column])
    assert paste_and_format(clipboard.format_tsv(cells)) == [f"Mon 19:00–20:00 {title}"]
    assert "\t=" not in clipboard.format_tsv(cells)
    assert "<b>" not in clipboard.format_html(cells)


@pytest.mark.parametrize(
    ("text", "airings"),
    [
        ("News\r\nComedy\r\n", ["Mon 10:00–11:00 News", "Mon 11:00–12:30 Comedy"]),
        ("News\tQuiz", ["Mon 10:00–11:00 News", "Tue 10:00–11:00 Quiz"]),
        ("A\n\n\nB\n\n", ["Mon 10:00–11:30 A", "Mon 11:30–12:30 B"]),
        ("7:00 PM\tA\n8:30 PM\tNews", ["Mon 19:00–20:30 A", "Mon 20:30–21:30 News"]),
        ("23:00-00:30\tA\n00:30-01:00\tB", ["Mon 23:00–00:30 A", "Tue 00:30–01:00 B"]),
        ("\tSat\tSun\n19:00–20:00\tA\tB", ["Sat 19:00–20:00 A", "Sun 19:00–20:00 B"]),
        ('19:00–20:00\t"News\n5.2"', ["Mon 19:00–20:00 News"]),
        ("19:00\tA\n\t\n20:00\tNews", ["Mon 19:00–20:00 A", "Mon 20:00–21:00 News"]),
    ],
)
def test_common_cell_layouts_are_parsed(text, airings):
    assert paste_and_format(text) == airings


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "no titles"),
        ("\t\n\t", "no titles"),
        ("19:75\tA", "19:75 is not a time"),
        ("20:00\tA\n19:00\tB\n21:00\tC", "out of order"),
        ("\t".join("ABCDEFGH"), "8 columns"),
        ("A\n" * 30_000, "too many"),
        ("19:00\tA\n\tB", "row with B has no time"),
        ("word " * 200, "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_invalid_text_raises_specific_error(text, expected_message):
    with pytest.raises(DaypartError, match=expected_message):
        paste_and_format(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Allo \'Allo!" special', '"Allo \'Allo!" special'),
        ('"Heroes"\r\n', '"Heroes"'),
        ('"The ""Late"" Show\n4.5"\r\n', 'The "Late" Show'),
    ],
)
def test_quotation_marks_paste_as_excel_copies_them(text, expected):
    (airing,) = paste_and_format(text)
    assert airing.split(" ", 2)[2] == expected
