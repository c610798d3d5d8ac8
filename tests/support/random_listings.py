"""Random schedules, written in random combinations of broadcasters' layouts and spellings.

`python tests/support/random_listings.py COUNT` prints the outcomes of the first COUNT seeds.
"""

import csv
import random
import sys
import tempfile
from collections import Counter
from datetime import date, datetime, time, timedelta
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import xlsxwriter

from daypart.core.errors import DaypartError
from daypart.core.importing.reader import read_file

_TITLES = [
    f"{first} {second}"
    for first in ("Dawn", "Harbour", "Kitchen", "Night", "Wild", "Glass", "Paper")
    for second in ("Patrol", "Garden", "Ladder", "Owls", "River", "Stories")
]
_DATE_FORMATS = (None, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%A %d %B %Y", "%d %m %Y")
_TIME_FORMATS = (None, "%H:%M", "%H:%M:%S", "%H%M", "%H.%M", "%Hh%M", "%I:%M %p")
_COLUMNS = ("date", "start", "title", "genre", "subtitle", "synopsis", "zone", "rating", "channel")
_HEADINGS = (
    "Date,Start,Title,Genre,Episode title,Synopsis,GMT,TVR,Channel",
    "Tx Date,Time (CET),Programme,Category,Episode,Description,Time (GMT),Rating %,Station",
    "Datum,Beginn,Sendung,Genre,Untertitel,Inhalt,UTC,Quote,Sender",
    "Siku,Saa,Kipindi,Aina,Sehemu,Maelezo,Ukanda,Kiwango,Kituo",
)
_CHANNELS = ("Lark One", "Lark Life")


class Broadcast(NamedTuple):
    channel: str
    day: date
    """The broadcast day."""
    start: datetime
    title: str
    rating: float


class ListingWriter:
    """Draws the spellings and the columns of one file, and lays out broadcasts with them."""

    def __init__(self, rng):
        self.rng = rng
        self.date_format, self.time_format = rng.choice(_DATE_FORMATS), rng.choice(_TIME_FORMATS)
        self.headings = dict(zip(_COLUMNS, rng.choice(_HEADINGS).split(","), strict=True))
        extras = [name for name in _COLUMNS[3:8] if rng.random() < 0.3]
        self.columns = ["start", *["zone"] * ("zone" in extras), "title"]
        self.columns += [name for name in extras if name != "zone"]
        self.has_headings = rng.random() < 0.85
        self.captions = [["Programme schedule"], []] * (rng.random() < 0.4)
        self.uses_calendar_dates = rng.random() < 0.5

    def format_day(self, day):
        return day.strftime(self.date_format) if self.date_format else day

    def format_time(self, start):
        return start.strftime(self.time_format) if self.time_format else start.time()

    def format_row(self, broadcast, columns):
        number = broadcast.start.toordinal() % 100 * 24 + broadcast.start.hour
        day = broadcast.start.date() if self.uses_calendar_dates else broadcast.day
        cells = {
            "date": self.format_day(day),
            "start": self.format_time(broadcast.start),
            "zone": self.format_time(broadcast.start - timedelta(hours=1)),
            "title": broadcast.title,
            "genre": ("Drama", "Factual", "Comedy")[len(broadcast.title) % 3],
            "subtitle": f"The {_TITLES[number % 41].split()[1]} of {_TITLES[number % 37]}",
            "synopsis": f"A made-up story, number {number}, that goes on for long enough to be "
            "told from a title.",
            "rating": broadcast.rating,
            "channel": broadcast.channel,
        }
        return [cells[name] for name in columns]

    def format_table(self, broadcasts, leading_columns=()):
        columns = [*leading_columns, *self.columns]
        header = [[self.headings[name] for name in columns]] * self.has_headings
        return header + [self.format_row(broadcast, columns) for broadcast in broadcasts]


def group_by(broadcasts, get_key):
    keys = dict.fromkeys(map(get_key, broadcasts))
    return {key: [item for item in broadcasts if get_key(item) == key] for key in keys}


def group_by_day(broadcasts):
    return group_by(broadcasts, lambda broadcast: broadcast.day)


def group_by_channel(broadcasts):
    return group_by(broadcasts, lambda broadcast: broadcast.channel)


def group_by_week(broadcasts):
    weeks = group_by(broadcasts, lambda broadcast: (broadcast.day - broadcasts[0].day).days // 7)
    return {f"Week {index + 1}": week for index, week in weeks.items()}


def join_side_by_side(tables):
    width = max(len(row) for table in tables for row in table)
    return [
        [cell for row in rows for cell in [*row, *[""] * width][:width]]
        for rows in zip_longest(*tables, fillvalue=[])
    ]


def write_list(writer, broadcasts):
    return {"Guide": writer.captions + writer.format_table(broadcasts, ["date"])}


def write_channel_column(writer, broadcasts):
    return {"Guide": writer.format_table(broadcasts, ["channel", "date"])}


def write_two_heading_rows(writer, broadcasts):
    rows = [["Date", "Start", "Title", "", "", "Synopsis"], ["", "", "Live", "HD", "Title"]]
    for broadcast in broadcasts:
        day, start, title, synopsis = writer.format_row(broadcast, [*_COLUMNS[:3], "synopsis"])
        flags = [flag * (writer.rng.random() < 0.7) for flag in ("LIVE", "HD")]
        rows.append([day, start, *flags, title, synopsis])
    return {"Guide": rows}


def write_date_headings(writer, broadcasts):
    rows = writer.format_table([])
    for day, items in group_by_day(broadcasts).items():
        rows += [[writer.format_day(day)], *writer.format_table(items)[writer.has_headings :], []]
    return {"Guide": writer.captions + rows}


def write_weekday_column(writer, broadcasts):
    sheets = {}
    for name, week in group_by_week(broadcasts).items():
        rows = [[f"{item.day:%A}", *writer.format_row(item, writer.columns)] for item in week]
        header = ["Day", *(writer.headings[column] for column in writer.columns)]
        sheets[name] = [[f"Week of {week[0].day:%d %B %Y}"], header, *rows]
    return sheets


def write_sheet_per_day(writer, broadcasts):
    days = group_by_day(broadcasts)
    return {f"{day:%d %b %Y}": writer.format_table(items) for day, items in days.items()}


def write_sheet_per_channel(writer, broadcasts):
    channels = group_by_channel(broadcasts)
    return {name: writer.format_table(items, ["date"]) for name, items in channels.items()}


def write_channel_blocks(writer, broadcasts):
    sheets = write_sheet_per_channel(writer, broadcasts)
    return {"Guide": [row for name, rows in sheets.items() for row in [[name], *rows, []]]}


def write_channels_side_by_side(writer, broadcasts):
    sheets = write_sheet_per_channel(writer, broadcasts)
    return {"Guide": join_side_by_side([[[name], *rows] for name, rows in sheets.items()])}


def write_sheet_per_zone(writer, broadcasts):
    shifted = [item._replace(start=item.start - timedelta(hours=1)) for item in broadcasts]
    return {
        "CET": write_list(writer, broadcasts)["Guide"],
        "GMT": write_list(writer, shifted)["Guide"],
    }


def write_copies(writer, broadcasts):
    second_day = list(group_by_day(broadcasts).values())[1]
    parts = {"Guide": broadcasts, "Tidied": broadcasts, "Changed days": second_day}
    return {name: writer.format_table(items, ["date"]) for name, items in parts.items()}


def write_days_side_by_side(writer, broadcasts):
    return {
        name: writer.captions
        + join_side_by_side(
            [
                [[writer.format_day(day)], *writer.format_table(items)]
                for day, items in group_by_day(week).items()
            ]
        )
        for name, week in group_by_week(broadcasts).items()
    }


def write_grid(writer, broadcasts, format_cell=lambda broadcast: broadcast.title):
    sheets = {}
    for name, week in group_by_week(broadcasts).items():
        days = group_by_day(week)
        slots = group_by(week, lambda item: item.start - datetime.combine(item.day, time()))
        rows = [["", *map(writer.format_day, days)]]
        for _, items in sorted(slots.items()):
            cells = {item.day: format_cell(item) for item in items}
            rows.append([writer.format_time(items[0].start), *(cells.get(day, "") for day in days)])
        sheets[name] = rows
    return sheets


def write_transposed_grid(writer, broadcasts):
    grids = write_grid(writer, broadcasts)
    return {name: list(map(list, zip(*rows, strict=True))) for name, rows in grids.items()}


def write_grid_with_timed_cells(writer, broadcasts):
    grids = write_grid(writer, broadcasts, lambda item: f"{item.start:%H:%M} {item.title}")
    first_column = writer.rng.randrange(2)
    return {name: [row[first_column:] for row in rows] for name, rows in grids.items()}


_TWO_CHANNEL_LAYOUTS = (
    write_channel_column,
    write_sheet_per_channel,
    write_channel_blocks,
    write_channels_side_by_side,
)
_UNRATED_LAYOUTS = (
    write_two_heading_rows,
    write_grid,
    write_transposed_grid,
    write_grid_with_timed_cells,
)
LAYOUTS = (
    write_list,
    write_date_headings,
    write_weekday_column,
    write_sheet_per_day,
    write_sheet_per_zone,
    write_copies,
    write_days_side_by_side,
    *_TWO_CHANNEL_LAYOUTS,
    *_UNRATED_LAYOUTS,
)


def draw_broadcasts(rng, channels):
    first_day = date(2026, 1, 5) + timedelta(weeks=rng.randrange(80))
    day_count, broadcasts = rng.choice((3, 7, 7, 14)), []
    for channel in channels:
        hours = [7, *sorted(rng.sample(range(8, 22), rng.randint(3, 7))), 22, 23, 25][
            : 12 - rng.randrange(3)
        ]
        offsets = [timedelta(hours=hour, minutes=rng.choice((0, 0, 15, 30, 45))) for hour in hours]
        usual_titles = rng.sample(_TITLES, len(offsets))
        for day in (first_day + timedelta(index) for index in range(day_count)):
            for index, (offset, title) in enumerate(zip(offsets, usual_titles, strict=True)):
                if index in (1, 2) and rng.random() < 0.1:
                    continue
                shown = title if rng.random() < 0.7 else rng.choice(_TITLES)
                start = datetime.combine(day, time()) + offset
                broadcasts.append(Broadcast(channel, day, start, shown, rng.randint(11, 999) / 100))
    return broadcasts


def write_random_listing(seed, directory):
    """Write the file for `seed`. Return its path and its sorted (channel, start, title, rating)."""
    rng, layout = random.Random(seed), LAYOUTS[seed % len(LAYOUTS)]
    writer = ListingWriter(rng)
    broadcasts = draw_broadcasts(rng, _CHANNELS if layout in _TWO_CHANNEL_LAYOUTS else [""])
    if rng.random() < 0.2:
        index = rng.randrange(len(broadcasts))
        broadcasts[index] = broadcasts[index]._replace(title="*****")
    sheets = layout(writer, broadcasts)
    if rng.random() < 0.25:
        sheets["Index"] = [["Title", "Episodes", "Duration"], *([name, 12, 30] for name in _TITLES)]
    is_csv = len(sheets) == 1 and rng.random() < 0.5
    path = directory / f"listing.{'csv' if is_csv else 'xlsx'}"
    if is_csv:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=rng.choice(",;\t")).writerows(*sheets.values())
    else:
        _write_sheets(path, sheets)
    has_ratings = "rating" in writer.columns and layout not in _UNRATED_LAYOUTS
    return path, sorted(
        (item.channel, item.start, item.title, item.rating if has_ratings else None)
        for item in broadcasts
        if item.title != "*****"
    )


def _write_sheets(path, sheets):
    with xlsxwriter.Workbook(path, {"in_memory": True}) as workbook:
        styles = {
            date: workbook.add_format({"num_format": "dd/mm/yyyy"}),
            time: workbook.add_format({"num_format": "hh:mm"}),
        }
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    sheet.write(row, column, cell, styles.get(type(cell)))


def read_random_listing(seed, directory):
    """Return "exact", "refused" or "misread", and the message of a refusal."""
    path, expected = write_random_listing(seed, directory)
    try:
        rows = read_file(path).rows
    except DaypartError as error:
        return "refused", str(error)
    if "start" not in rows or "title" not in rows:
        return "misread", ""
    ratings = rows.get("rating", [None] * len(rows))
    actual = sorted(zip(rows["channel"], rows["start"], rows["title"], ratings, strict=True))
    return "exact" if actual == expected else "misread", ""


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seeds = range(int(sys.argv[1]))
        print(Counter(read_random_listing(seed, Path(scratch))[0] for seed in seeds))
