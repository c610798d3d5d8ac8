"""The content of the Real Changes page: how projected gains compared with realised ones."""

from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from daypart.core.forecast.gain_check import compute_direction_rate
from daypart.core.text import format_count

if TYPE_CHECKING:
    from daypart.core.forecast.gain_check import GainCheck


class CheckedChange(NamedTuple):
    start: datetime
    old_title: str
    new_title: str
    projected: float
    realised: float

    @property
    def direction(self) -> str:
        product = self.projected * self.realised
        return "Right" if product > 0 else "Wrong" if product < 0 else "No change"


def list_checked_changes(check: GainCheck) -> list[CheckedChange]:
    """Return the changes, latest first."""
    columns = (
        check.starts.astype("datetime64[m]").tolist(),
        check.old_titles,
        check.new_titles,
        check.projected.tolist(),
        check.realised.tolist(),
    )
    return [CheckedChange(*row) for row in zip(*columns, strict=True)][::-1]


def format_gain_summary(check: GainCheck) -> str:
    rate, average_rate = (
        compute_direction_rate(gains, check.realised)
        for gains in (check.projected, check.by_averages)
    )
    changes = format_count(len(check.realised), "real change")
    if rate != rate or check.ratio != check.ratio:
        return f"The {changes} showed no difference, so quoted gains are not scaled."
    scale_text = (
        "That is too few to go by, so quoted gains are not scaled."
        if check.scale == 1
        else f"The gains that Daypart quotes are multiplied by {check.scale:.2f}."
    )
    return (
        f"Over {changes}, the projection had the direction right {rate:.0%} of the time, against "
        f"{average_rate:.0%} for the titles' own averages. Realised gains were "
        f"{check.ratio:.2f} times the projected ones. {scale_text}"
    )
