"""The markers and metadata that let an exported workbook be imported again."""

from dataclasses import dataclass
from datetime import date

from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.plan import Airing

METADATA_SHEET = "_daypart"
"""Hidden sheet. Column A holds a `WorkbookHeader`, then each `ExportedAiring`, as JSON."""
LIST_SHEET = "List"
GRID_CORNER = "Time"
CONTINUATION_PREFIX = "↳ "
"""Prefix of a grid block whose programme began on the previous broadcast day."""
ONE_LINE_SEPARATOR = "\N{EN SPACE}"
"""Separates a grid block's title from its details, in place of a line break."""
REPEAT_MARKER = "(R)"
OPEN_SLOT_LABELS = ("(Open)", "(Successor needed)")


@dataclass(frozen=True)
class WorkbookHeader:
    channel: str
    clock: BroadcastClock
    weeks: tuple[date, ...]


@dataclass(frozen=True)
class ExportedAiring:
    """An airing as exported, with the extent and text of its grid block."""

    airing: Airing
    genre: str
    top: int
    bottom: int
    """`top` and `bottom` are broadcast minutes."""
    text: str
