"""The columns that several of the Ratings tab's tables share."""

from collections.abc import Sequence
from operator import itemgetter

from daypart.core.schedule.channel import Channel
from daypart.core.text import format_date, format_integer
from daypart.core.view_models.aired_text import format_share
from daypart.core.view_models.ratings_text import format_change, format_day
from daypart.ui.reports.table import ReportColumn, Row, create_column

TITLE = create_column("Title", "title", stretch=True, is_optional=False)
CHANNEL = create_column("Channel", "channel", is_text=True)
DAY = create_column("Date", "day", format_day, is_text=True, is_date=True)
START = create_column("Start", "start", "{:%H:%M}".format, is_text=True)
SHARE = create_column("Share", "share", format_share)
AIRING_COUNT = create_column("Airings", "airing_count", format_integer)
LAST_DAY = create_column("Last aired", "last_day", format_date, is_date=True)
FIRST_DAY = create_column("First aired", "first_day", format_date, is_date=True)
INDEX = create_column(
    "Index",
    "index",
    format_integer,
    get_index=itemgetter("index"),
    explanation="100 × rating / slot average: the same minutes in the four weeks before",
)


def create_rating_column(
    channel: Channel, heading: str = "Rating", key: str = "rating", explanation: str = ""
) -> ReportColumn:
    return create_column(heading, key, channel.format_rating, explanation=explanation)


def create_rating_bar_column(channel: Channel, rows: Sequence[Row]) -> ReportColumn:
    maximum = max((row["rating"] for row in rows), default=0) or 1
    return create_column(
        "Rating", "rating", channel.format_rating, get_bar=lambda row: row["rating"] / maximum
    )


def create_ratio_column(heading: str, key: str, explanation: str) -> ReportColumn:
    """Show a ratio as a coloured change."""
    return create_column(
        heading, key, format_change, get_index=lambda row: 100 * row[key], explanation=explanation
    )


PERFORMANCE = create_ratio_column(
    "On level", "performance", "Against the slot's level: what it usually draws in that season"
)
ADJUSTED = create_ratio_column(
    "Net of lead-in", "adjusted", "Against the slot's level, with the lead-in allowed for too"
)
