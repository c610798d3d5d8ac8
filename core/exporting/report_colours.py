"""The colours of a printed ratings report."""

from daypart.core.view_models.ratings_report import SLOT_AVERAGE_SERIES, ReportChart

PANEL_COLOUR = "#eef1f5"
_CHANNEL_COLOURS = ("#0b66b3", "#e69f00", "#009e73", "#cc79a7")
_SLOT_AVERAGE_COLOUR = "#8792a0"
_INDEX_FILLS = ((80, "#f7b566"), (92, "#fcdfba"), (109, ""), (125, "#c9e3f7"))
"""(upper bound, fill) in ascending order. Orange and blue remain distinct with colour blindness."""
_TOP_INDEX_FILL = "#86c1ed"


def get_index_fill(index: float) -> str:
    """Return the background for `index`, or "" if it is near 100 or NaN."""
    return next(
        (fill for bound, fill in _INDEX_FILLS if index < bound), _TOP_INDEX_FILL * (index > 0)
    )


def get_series_colours(chart: ReportChart) -> dict[str, str]:
    colours = dict(zip(chart.series, _CHANNEL_COLOURS, strict=False))
    return colours | {SLOT_AVERAGE_SERIES: _SLOT_AVERAGE_COLOUR}
