"""Text for the figures of aired programmes and weeks."""

import math

from daypart.core.reports.aired_week import AiredFigures, AiredWeek
from daypart.core.schedule.channel import Channel


def format_share(share: float) -> str:
    """Format the percentage `share`. NaN gives an empty string."""
    return "" if math.isnan(share) else f"{share:.1f}%"


def list_figure_lines(figures: AiredFigures, channel: Channel) -> list[str]:
    """Return one line for each known measure other than the rating."""
    format_rating = channel.format_rating
    lines = [
        (figures.share, f"Share {format_share(figures.share)}"),
        (
            figures.slot_index,
            f"Index {figures.slot_index:.0f} on a slot average of "
            f"{format_rating(figures.slot_average)}",
        ),
        (figures.overnight, f"Overnight {format_rating(figures.overnight)}"),
        (figures.consolidated, f"Consolidated {format_rating(figures.consolidated)}"),
    ]
    return [text for value, text in lines if not math.isnan(value)]


def format_aired_summary(aired_week: AiredWeek) -> str:
    """Return a one-line summary of the week, for the status bar."""
    if not aired_week.airings:
        return "No ratings were imported for this week."
    channel, figures = aired_week.project.channel, aired_week.compute_figures(aired_week.airings)
    rating = f"Week rated {channel.format_rating(figures.rating)} {channel.unit}".strip()
    return " · ".join([rating, *list_figure_lines(figures, channel)])
