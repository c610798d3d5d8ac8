"""Zones, encodings, lengths and episode numbers in XMLTV listings."""

import pytest
from sample_files import format_rows

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import BroadcastClock

BRUSSELS = BroadcastClock("Europe/Brussels")


def format_programme(start, title="News", stop="", content=""):
    stop_attribute = f' stop="{stop}"' if stop else ""
    return (
        f'<programme channel="a" start="{start}"{stop_attribute}>'
        f"<title>{title}</title>{content}</programme>"
    )


@pytest.mark.parametrize(
    ("zone", "expected"),
    [("", "21:00"), ("MSK", "18:00"), ("JST", "12:00"), ("AEST", "11:00"), ("ACST", "11:30")],
)
def test_zone_abbreviation_is_converted_and_the_default_is_utc(parse_content, zone, expected):
    text = f"<tv>{format_programme(f'20270111200000 {zone}')}</tv>"
    assert format_rows(parse_content(text, clock=BRUSSELS), "start") == [expected]


def test_ambiguous_abbreviation_needs_a_channel_zone_that_uses_it(parse_content):
    text = f"<tv>{format_programme('20270111200000 CST')}</tv>"
    for zone in ("Asia/Taipei", "America/Chicago"):
        assert format_rows(parse_content(text, clock=BroadcastClock(zone)), "start") == ["20:00"]
    with pytest.raises(DaypartError, match="CST, which can mean several"):
        parse_content(text, clock=BRUSSELS)
    assert format_rows(parse_content(text, clock=BRUSSELS, local_times=True), "start") == ["20:00"]


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("Big5", "新聞"), ("Shift_JIS", "ニュース"), ("ISO-8859-1", "Café"), ("UTF-16", "Новини")],
)
def test_declared_encoding_is_used(parse_content, encoding, title):
    text = (
        f'<?xml version="1.0" encoding="{encoding}"?>'
        f"<tv>{format_programme('20270111200000', title)}</tv>"
    )
    assert format_rows(parse_content(text, file_encoding=encoding), "title") == [title]


def test_length_without_advertising_is_not_the_slot(parse_content):
    length = '<length units="minutes">45</length>'
    text = f"<tv>{format_programme('20270111200000', 'A', '20270111210000', length)}</tv>"
    assert format_rows(parse_content(text), "minutes") == ["60"]


def test_series_number_is_a_season(parse_content):
    number = '<episode-num system="onscreen">Series 3</episode-num>'
    text = f"<tv>{format_programme('20270111200000', content=number)}</tv>"
    assert format_rows(parse_content(text), "season episode") == ["3|"]


def test_programmes_in_the_repeated_hour_keep_their_order(parse_content):
    times = ["0100 +0200", "0230 +0200", "0210 +0100", "0230 +0100", "0400 +0100"]
    programmes = [
        format_programme(f"20271031{start}", title, f"20271031{stop}")
        for title, start, stop in zip("ABCD", times, times[1:], strict=False)
    ]
    parsed_file = parse_content(f"<tv>{''.join(programmes)}</tv>", clock=BRUSSELS)
    assert format_rows(parsed_file, "start minutes title") == [
        "01:00|75|A",
        "02:15|20|B",
        "02:35|10|C",
        "02:45|75|D",
    ]
