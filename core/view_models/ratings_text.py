"""The Ratings tab's headline figures, verdicts and evidence, in a scheduler's words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import isnan, nan
from typing import Any

import pandas as pd

from daypart.core.reports.daypart_shares import ALL_DAY
from daypart.core.reports.opportunities import FindingKind, Opportunity
from daypart.core.reports.overnights import Overnights
from daypart.core.reports.ratings_index import MIN_PROGRAMME_MINUTES, Period
from daypart.core.reports.replacements import RANGE_Z
from daypart.core.reports.title_performance import TitleReport, Verdict
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.rules import Daypart
from daypart.core.text import format_count, format_date
from daypart.core.view_models.aired_text import format_share

LEVEL_EXPLANATION = "A slot's level is what it usually draws over a year, adjusted for the season."
FINDING_NAMES = {
    FindingKind.WEAK: "Weak title",
    FindingKind.FADING: "Fading",
    FindingKind.WEAK_LEAD_IN: "Weak lead-in",
    FindingKind.BETTER_ELSEWHERE: "Better elsewhere",
}
_VERDICT_NAMES = {
    Verdict.TOO_EARLY: ("Too few airings to judge", 0),
    Verdict.RENEW: ("Renew", 1),
    Verdict.BORDERLINE: ("Watch", 0),
    Verdict.MOVE: ("Move", -1),
    Verdict.DROP: ("Drop", -1),
}
_MIN_CHANGE = 0.02
"""A smaller change is not coloured."""


@dataclass(frozen=True)
class Headline:
    caption: str
    value: str
    note: str = ""
    tone: int = 0
    """1 for good news, -1 for bad."""


def format_day(day: date) -> str:
    return f"{day:%a} {format_date(day)}"


def format_period(period: Period) -> str:
    first, last = period.first_day, period.last_day
    if first == last:
        return f"{first:%A} {first.day} {first:%B %Y}"
    if first.year != last.year:
        return f"{format_date(first)} – {format_date(last)}"
    if first.month != last.month:
        return f"{first.day} {first:%b} – {format_date(last)}"
    return f"{first.day}–{format_date(last)}"


def format_change(ratio: float) -> str:
    """Format a ratio as a change: 1.04 gives `+4%`."""
    return "–" if isnan(ratio) else _normalise_sign(f"{ratio - 1:+z.0%}")


def format_gain(channel: Channel, gain: float) -> str:
    return _normalise_sign(channel.format_rating(gain, signed=True))


def get_tone(ratio: float) -> int:
    return int(ratio >= 1 + _MIN_CHANGE) - int(ratio <= 1 - _MIN_CHANGE)


def name_seasons(season_table: pd.DataFrame) -> list[str]:
    """Name each season by its number, or else by its months."""
    names = []
    for number, first, last in season_table[["season", "first_day", "last_day"]].to_numpy(object):
        start = f"{first:%b}" if first.year == last.year else f"{first:%b %Y}"
        is_one_month = (first.year, first.month) == (last.year, last.month)
        months = f"{last:%b %Y}" if is_one_month else f"{start} – {last:%b %Y}"
        names.append(months if isnan(number) else f"Season {number:.0f}, {months}")
    return names


def summarise_overnights(
    overnights: Overnights, channel: Channel, prime_time: Daypart
) -> list[Headline]:
    airings, dayparts = overnights.airings, overnights.dayparts
    own_dayparts = dayparts[dayparts["channel"] == channel.name].to_dict("records")
    headlines = []
    for name in dict.fromkeys([prime_time.name, ALL_DAY.name]):
        for row in (row for row in own_dayparts if row["daypart"] == name):
            ratio = row["index"] / 100
            note = (
                "No earlier weeks"
                if isnan(ratio)
                else f"{format_change(ratio)} on the last four weeks"
            )
            headlines.append(_create_rating_headline(channel, name, row, note, get_tone(ratio)))
    programmes = airings[airings["minutes"] >= MIN_PROGRAMME_MINUTES]
    if len(programmes):
        best = programmes.iloc[programmes["rating"].to_numpy().argmax()]
        headlines.append(
            Headline("Most watched", channel.format_rating(best["rating"]), best["title"])
        )
    if indexed_count := programmes["index"].count():
        value = f"{(programmes['index'].round() > 100).sum()} of {indexed_count}"
        headlines.append(Headline("Above slot average", value, "programmes"))
    if contested_count := (programmes["winner"] != "").sum():
        value = f"{(programmes['winner'] == channel.name).sum()} of {contested_count}"
        headlines.append(Headline("Slots won", value, "against rated competitors"))
    return headlines


def summarise_title(report: TitleReport, channel: Channel) -> list[Headline]:
    seasons = report.season_table.to_dict("records")
    season = seasons[-1]
    rating = season["rating"]
    count = format_count(season["airing_count"], "airing")
    headlines = [_create_rating_headline(channel, "Average", season, count)]
    if (trend := report.trend) and not isnan(trend.change):
        note = format_change(1 + trend.change)
        if not isnan(trend.net_change):
            note += f", or {format_change(1 + trend.net_change)} net of season"
        caption = f"Trend over {trend.airing_count} airings"
        direction = ("No clear trend", "Rising", "Falling")[trend.direction]
        headlines.append(Headline(caption, direction, note, trend.direction))
    comparisons = [("On its predecessor", report.predecessor_rating, report.predecessor)]
    if len(seasons) > 1:
        name = name_seasons(report.season_table)[-2]
        comparisons.insert(0, ("On the season before", seasons[-2]["rating"], name))
    for caption, other_rating, name in comparisons:
        if other_rating > 0:
            headlines.append(Headline(caption, format_change(rating / other_rating), name))
    if not isnan(report.retention):
        lead_ins = report.episodes["lead_in"]
        usual = lead_ins[lead_ins != ""].value_counts().index[0]
        headlines.append(
            Headline("Lead-in retention", f"{report.retention:.0f}%", f"after {usual}")
        )
    return headlines


def describe_verdict(report: TitleReport, channel: Channel) -> Headline:
    """Answer "renew, move or drop?", with what a typical replacement would draw."""
    performance, replacement, level = report.performance, report.replacement, report.level
    format_rating, sentences = channel.format_rating, []
    if not performance.day_count:
        sentences.append("Too few weeks are rated at this time to know the slot's level.")
    else:
        sentences.append(
            f"On its last {format_count(performance.day_count, 'day')} here it was "
            f"{_describe_ratio(performance.observed)} the slot's level, net of its lead-in."
        )
        sentences.append(
            f"A typical replacement would draw {format_rating(level * replacement.typical)} "
            f"(likely {format_rating(level * replacement.low)}–"
            f"{format_rating(level * replacement.high)}), going by the "
            f"{format_count(replacement.title_count, 'other title')} that had the slot."
            if replacement
            else "Little else has had this slot, so that level is the best guide to a replacement."
        )
    if report.verdict is Verdict.MOVE and report.better_slot:
        slot, ratio = report.better_slot
        sentences.append(f"At {slot} it was {format_change(ratio)} on that slot's level.")
    name, tone = _VERDICT_NAMES[report.verdict]
    return Headline("Renew, move or drop?", name, " ".join(sentences), tone)


def compare_title(report: TitleReport) -> dict[str, float]:
    """Return the ratings that the verdict weighs, by label."""
    level, replacement = report.level, report.replacement
    ratings = {
        "This title": level * report.performance.observed,
        "Slot's level": level,
        "Replacement": level * replacement.typical if replacement else nan,
    }
    return {label: rating for label, rating in ratings.items() if not isnan(rating)}


def compare_opportunity(opportunity: Opportunity) -> dict[str, float]:
    return {
        "Last four weeks": opportunity.rating,
        "Projected as it is": opportunity.expected,
        "With the change": opportunity.projected,
    }


def describe_backtest(results: pd.DataFrame) -> str:
    """Summarise the output of `backtest_opportunities`."""
    is_below, is_flagged = results["performance"] < 1, results["kind"] != ""
    if not is_flagged.any():
        return "No finding on this channel's past can be checked."
    return (
        f"Of {format_count(is_flagged.sum(), 'finding')} on this channel's past, "
        f"{is_below[is_flagged].mean():.0%} stayed below the slot's level for the next four weeks, "
        f"against {is_below.mean():.0%} of all titles."
    )


def describe_opportunity(opportunity: Opportunity, channel: Channel) -> str:
    """Return the evidence for a finding."""
    current, format_rating = opportunity.current, channel.format_rating
    other = _describe_ratio(opportunity.other_performance)
    shortfall = _describe_ratio(opportunity.rating / opportunity.level)
    evidence = {
        FindingKind.WEAK: "",
        FindingKind.FADING: f"In the four weeks before, it was {other} that level.",
        FindingKind.WEAK_LEAD_IN: (
            f"Its lead-in, {opportunity.target_title}, is {other} its own slot's level, which "
            "explains most of the shortfall."
        ),
        FindingKind.BETTER_ELSEWHERE: (
            f"At {opportunity.other_slot} it was {other} the level, and beat what airs there now."
        ),
    }[opportunity.kind]
    sentences = (
        f"On {format_count(current.performance.day_count, 'day')} in the last four weeks it drew "
        f"{format_rating(opportunity.rating)}, {shortfall} the slot's level of "
        f"{format_rating(opportunity.level)}.",
        evidence,
        f"With a typical replacement for {opportunity.target_title}, the projected gain here is "
        f"{format_gain(channel, opportunity.gain)} an airing (likely "
        f"{format_gain_range(channel, opportunity.low, opportunity.high)}).",
    )
    return " ".join(filter(None, sentences))


def format_gain_range(channel: Channel, low: float, high: float) -> str:
    return f"{format_gain(channel, low)} to {format_gain(channel, high)}"


def is_clear_effect(effect: float, margin: float) -> bool:
    """Return whether `effect`, with `margin` its 80% half-width, exceeds two standard errors."""
    return abs(effect) > 2 * margin / RANGE_Z


def describe_competitor_effect(
    channel: Channel, caption: str, effect: float, margin: float
) -> Headline:
    if isnan(effect):
        note = "It has aired too seldom, or is too seldom absent, to compare with and without it."
        return Headline(caption, "Its cost cannot be measured", note)
    note = (
        f"When it is on, our rating changes by {format_gain(channel, effect)} (likely "
        f"{format_gain_range(channel, effect - margin, effect + margin)}), compared with the same "
        "time on days without it, with the season allowed for."
    )
    if not is_clear_effect(effect, margin):
        return Headline(caption, "No clear cost", note)
    if effect > 0:
        return Headline(caption, "We do better against it", note, 1)
    return Headline(caption, f"Costs us {format_gain(channel, -effect).lstrip('+')}", note, -1)


def format_title_list(titles: Sequence[str]) -> str:
    return ", ".join(titles[:2]) + (f" and {len(titles) - 2} more" if len(titles) > 2 else "")


def _normalise_sign(number: str) -> str:
    return number.replace("-", "−") if number.strip("+0.%") else number.removeprefix("+")


def _create_rating_headline(
    channel: Channel, caption: str, row: Mapping[Any, Any], note: str, tone: int = 0
) -> Headline:
    rating = channel.format_rating(row["rating"])
    if isnan(row["share"]):
        return Headline(caption, rating, note, tone)
    return Headline(
        f"{caption}: rating, share", f"{rating} · {format_share(row['share'])}", note, tone
    )


def _describe_ratio(ratio: float) -> str:
    if abs(ratio - 1) < 0.005:
        return "at"
    return f"{abs(ratio - 1):.0%} {'above' if ratio >= 1 else 'below'}"
