"""File layout settings: the kind of table, the column roles and the options that resolve ambiguous
input.
"""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal

import msgspec

from daypart.core.errors import DaypartError
from daypart.core.history.table_schemas import TableKind
from daypart.core.serialisation import decode_json

FileKind = TableKind | Literal["catalogue"]
DateOrder = Literal["", "dmy", "mdy", "ymd"]
DecimalMark = Literal["", ".", ","]
Structure = Literal["", "list", "side_by_side", "grid"]
CheckName = Literal["rows", "days", "timeline", "channels", "duplicates", "units"]
"""The checks that `FileLayout.accept` can waive. Assigning a role settles a column check."""

_FILE_SPECIFIC_CHECKS = ("rows", "days", "units")

FILE_KIND_LABELS: dict[FileKind, str] = {
    "history": "Ratings",
    "schedule": "Schedule",
    "catalogue": "Catalogue",
    "breaks": "Ad breaks",
    "minutes": "Minute ratings",
    "viewing": "Viewing log",
    "reviews": "Reviews",
}

ROLE_LABELS = {
    "date": "Date",
    "start": "Start time",
    "end": "End time",
    "minutes": "Length",
    "title": "Title",
    "rating": "Rating",
    "channel": "Channel",
    "audience": "Audience name",
    "share": "Share",
    "total_viewing": "Total viewing",
    "data_type": "Overnight or consolidated",
    "region": "Region",
    "estimate": "Own estimate",
    "season": "Season",
    "episode": "Episode",
    "episode_to": "Last episode in the slot",
    "episode_title": "Episode title",
    "premiere": "Premiere",
    "repeat": "Repeat",
    "finale": "Finale",
    "genre": "Genre",
    "score": "Score",
    "buzz": "Buzz",
    "break_factor": "Break-factor",
    "episodes": "Number of episodes",
    "next_episode": "Next episode",
    "available_from": "Available from",
    "available_to": "Available to",
    "runs_left": "Runs left",
    "runs_allowed": "Runs allowed",
    "runs_used": "Runs used",
    "counted_from": "Date of the run count",
    "counting": "What a run is",
    "channels": "Licensed channels",
    "free_repeat_days": "Free repeat within days",
    "free_repeats": "Number of free repeats",
    "hold": "On hold",
    "earliest": "Earliest start",
    "latest": "Latest end",
    "cost": "Cost per airing",
    "year": "Year",
    "country": "Country",
    "cast": "Cast",
    "director": "Director",
    "description": "Description",
    "tags": "Keywords",
    "certificate": "Age rating",
    "popularity": "Votes or admissions",
    "viewer": "Viewer",
    "text": "Review text",
}
"""Display label by column role."""
REPEATABLE_ROLES = ("rating", "share", "total_viewing")
"""The roles that may be assigned to more than one column."""

_TIMING_ROLES = ("date", "start", "end", "minutes", "channel")
_EPISODE_ROLES = ("season", "episode", "episode_to", "episode_title")
_PROGRAMME_ROLES = (
    "title",
    *_EPISODE_ROLES,
    "premiere",
    "repeat",
    "finale",
    "genre",
    "score",
    "buzz",
)
_ROLE_NAMES = list(ROLE_LABELS)
_CATALOGUE_ROLES = _ROLE_NAMES[_ROLE_NAMES.index("episodes") : _ROLE_NAMES.index("viewer")]
ALLOWED_ROLES: dict[FileKind, tuple[str, ...]] = {
    "history": (
        *_TIMING_ROLES,
        *_PROGRAMME_ROLES,
        *REPEATABLE_ROLES,
        "audience",
        "data_type",
        "region",
        "break_factor",
    ),
    "schedule": (*_TIMING_ROLES, *_PROGRAMME_ROLES, "estimate"),
    "catalogue": ("title", "season", "minutes", "genre", "score", *_CATALOGUE_ROLES),
    "breaks": (*_TIMING_ROLES, "title", "rating"),
    "minutes": ("date", "start", "channel", "rating"),
    "viewing": ("viewer", "title", "date", "start", "score"),
    "reviews": ("title", "text"),
}
REQUIRED_ROLES: dict[FileKind, tuple[str, ...]] = {
    "history": ("start", "title", "rating"),
    "schedule": ("start", "title"),
    "catalogue": ("title", "minutes"),
    "breaks": ("start",),
    "minutes": ("start", "rating"),
    "viewing": ("viewer", "title"),
    "reviews": ("title", "text"),
}
"""A date is also required, but may come from a heading or the sheet name."""


@dataclass(frozen=True)
class FileLayout:
    """Settings for parsing a file.

    Fields left at their defaults are detected. The field names are the documented JSON keys.
    """

    kind: FileKind | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """Role by column heading. An empty role excludes the column."""
    header_row: int | None = None
    """One-based. 0 means that the file has no header."""
    sheet: str = ""
    date_order: DateOrder = ""
    """Applies only to ambiguous dates."""
    decimal: DecimalMark = ""
    dates: Literal["", "calendar", "broadcast"] = ""
    """Whether 01:00 under Monday is on Monday (calendar) or in the night after (broadcast)."""
    week: date | None = None
    """The first day, for a file that has only weekdays or omits the year."""
    channel: str = ""
    """The channel of rows that name none. Overrides the name in a single-channel file."""
    marks: bool = True
    """Whether to extract episode numbers and premiere markers from titles."""
    local_times: bool = False
    """Whether to ignore UTC offsets and take the clock times as written."""
    break_title: str = ""
    """An additional title that identifies ad breaks in this file."""
    encoding: str = ""
    every_row: bool = False
    """Whether a schedule retains its ad breaks, date outliers and duplicate rows."""
    structure: Structure = ""
    sheets: Literal["", "channels", "together"] = ""
    """Whether sheets that cover the same times are separate channels."""
    stray_dates: Literal["", "correct", "skip", "keep"] = ""
    """The treatment of dates that are out of step with the rows around them."""
    accept: tuple[CheckName, ...] = ()
    """The failed checks that the user has overruled."""

    def apply_choice(self, choice: LayoutChoice) -> FileLayout:
        changes = dict(choice.changes)
        layout = replace(self, accept=(*self.accept, *changes.pop("accept", ())))
        for heading, role in changes.pop("columns", {}).items():
            layout = layout.assign_role(heading, role)
        return replace(layout, **changes)

    def assign_role(self, heading: str, role: str) -> FileLayout:
        """Assign `role` to `heading`. Unless it is repeatable, remove it from other columns."""
        columns = {
            name: "" if current_role == role and role not in REPEATABLE_ROLES else current_role
            for name, current_role in self.columns.items()
        }
        return replace(self, columns=columns | {heading: role})

    def clear_file_specific_fields(self) -> FileLayout:
        """Return a copy without the settings that do not apply to the next file."""
        accept = tuple(name for name in self.accept if name not in _FILE_SPECIFIC_CHECKS)
        return replace(self, week=None, channel="", stray_dates="", accept=accept)

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode()

    @staticmethod
    def from_json(text: str) -> FileLayout:
        try:
            layout = decode_json(text, FileLayout)
        except msgspec.DecodeError as error:
            raise DaypartError(f"The saved layout cannot be read: {error}.") from None
        for heading, role in layout.columns.items():
            if role and role not in ROLE_LABELS:
                raise DaypartError(f"The saved layout gives “{heading}” an unknown role, “{role}”.")
        return layout


@dataclass(frozen=True)
class LayoutChoice:
    """One answer to an `AmbiguousLayoutError`."""

    label: str
    changes: dict[str, Any]
    """New values by `FileLayout` field. `columns` and `accept` add to the current values."""


class AmbiguousLayoutError(DaypartError):
    """The file has more than one interpretation, or none that explains it.

    `setting` names the `FileLayout` field that selects one. `choices` lists the likely answers.
    """

    def __init__(
        self, message: str, setting: str = "", choices: tuple[LayoutChoice, ...] = ()
    ) -> None:
        super().__init__(message)
        self.setting, self.choices = setting, choices

    def add_prefix(self, prefix: str) -> AmbiguousLayoutError:
        """Return a copy whose message starts with `prefix`, such as a file name or a row."""
        return AmbiguousLayoutError(f"{prefix}: {self}", self.setting, self.choices)
