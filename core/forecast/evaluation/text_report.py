"""Format a backtest result as summary sentences and plain-text tables."""

from collections.abc import Iterable, Sequence

import pandas as pd

from daypart.core.forecast.evaluation.metrics import (
    BACKTEST_HORIZONS,
    DAYPART_MODEL,
    SLOT_AVERAGE_MODEL,
    BacktestResult,
)
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import format_clock_time
from daypart.core.text import format_count

_MEAN_COLUMN_LABELS = {
    "rating": "Actual",
    DAYPART_MODEL: "Projected",
    SLOT_AVERAGE_MODEL: "Slot average",
}


def format_percentage(fraction: float, *, signed: bool = False) -> str:
    return "–" if fraction != fraction else f"{fraction:{'+' if signed else ''}z.1%}"


def format_rmse(error: float, channel: Channel) -> str:
    """Format `error` with one more decimal than a rating (if below 1000), to distinguish close
    models.
    """
    return f"{error:,.{channel.decimals + (error < 1000)}f}"


def format_backtest_summary(result: BacktestResult, channel: Channel) -> str:
    """Summarise the error and interval coverage of a `result` that holds a single horizon."""
    daypart_score = result.compute_score(DAYPART_MODEL)
    baseline_score = result.compute_score(SLOT_AVERAGE_MODEL)
    margin = f"{abs(daypart_score.gain):.0%} {'below' if daypart_score.gain >= 0 else 'above'}"
    week_count = result.rows["week"].nunique()
    comparison = (
        f", {margin} the slot average's {format_rmse(baseline_score.rmse, channel)}"
        * bool(baseline_score.rmse)
    )
    return (
        f"Over {format_count(week_count, 'week')} and {len(result.rows):,} airings, the "
        f"projection's error was {format_rmse(daypart_score.rmse, channel)}{comparison}. "
        f"The 80% range held {result.interval_coverage:.0%} of the ratings."
    )


def format_member_weights(result: BacktestResult) -> str:
    weights = sorted(result.member_weights.items(), key=lambda item: -item[1])
    weights_text = ", ".join(
        f"{name.lower()} {weight:.0%}" for name, weight in weights if weight >= 0.005
    )
    return f"Weights in the latest correction: {weights_text or 'none, for lack of history'}."


def format_backtest_report(result: BacktestResult, channel: Channel) -> str:
    subject = ", ".join(filter(None, (channel.name, channel.audience)))
    sections = [f"Backtest of {subject}"]
    for horizon in BACKTEST_HORIZONS:
        heading = f"{format_count(horizon, 'week')} ahead. "
        if horizon not in result.horizons:
            sections.append(heading + "The history is too short.")
            continue
        horizon_result = result.select_horizon(horizon)
        scores = [
            (
                score.model,
                format_rmse(score.rmse, channel),
                format_percentage(score.relative_mae),
                format_percentage(score.bias, signed=True),
                format_percentage(score.gain, signed=True),
            )
            for score in horizon_result.compute_scores()
        ]
        headings = ("Model", "RMSE", "Mean miss", "Bias", "Gain on slot average")
        summary = format_backtest_summary(horizon_result, channel)
        sections.append(f"{heading}{summary}\n{_format_table(headings, scores)}")
    shortest_horizon = result.select_horizon(result.horizons[0])
    weeks = shortest_horizon.aggregate_by_week().rename(index=lambda week: f"{week:%Y-%m-%d}")
    sections.append(
        _format_means_table(
            "Week of", weeks, _MEAN_COLUMN_LABELS | {"low": "Low", "high": "High"}, channel
        )
    )
    for name, weekend in (("Weekdays", False), ("Weekends", True)):
        hours = shortest_horizon.aggregate_by_hour(weekend=weekend).rename(
            index=lambda hour: format_clock_time(60 * hour)
        )
        sections.append(_format_means_table(name, hours, _MEAN_COLUMN_LABELS, channel))
    error_rows = [
        (f"{start:%a %Y-%m-%d %H:%M}", *map(channel.format_rating, (rating, projected)), title)
        for start, title, projected, _, _, rating, _ in shortest_horizon.find_largest_errors(
            10
        ).itertuples(index=False)
    ]
    lines = _format_table(
        ("Largest misses", "Actual", "Projected"), [row[:3] for row in error_rows]
    )
    titles = ["Title", *(row[3] for row in error_rows)]
    sections.append("\n".join(map("  ".join, zip(lines.split("\n"), titles, strict=True))))
    return "\n\n".join([*sections, format_member_weights(result)])


def _format_means_table(
    index_heading: str, means: pd.DataFrame, columns: dict[str, str], channel: Channel
) -> str:
    rows = means[list(columns)].map(channel.format_rating).itertuples()
    return _format_table((index_heading, *columns.values()), rows)


def _format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Format a table with the first column left-aligned and the others right-aligned."""
    lines = [headings, *rows]
    first_width, *other_widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join(
            [line[0].ljust(first_width), *map(str.rjust, line[1:], other_widths, strict=True)]
        )
        for line in lines
    )
