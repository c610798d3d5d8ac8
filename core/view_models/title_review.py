"""Rows of the title review: likely matches to confirm, and the joins already made."""

from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd

from daypart.core.history.title_patterns import RECENT_WEEKS
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.possible_matches import (
    MatchReason,
    SimilarNameIndex,
    can_be_same_programme,
    get_possible_matches,
    get_year,
)
from daypart.core.schedule.title_spelling import are_similar_lengths
from daypart.core.text import format_count

_MAX_VARIANT_AIRINGS = 6
"""Two titles that each aired more often than this, in the same period, are two programmes."""
_REASON_TEXTS: dict[MatchReason | None, str] = {
    "spelling": "Capitals, accents or spacing",
    "same name": "Same name",
    "truncated": "Cut short",
    "episode": "Series and episode",
    "similar": "Nearly the same",
    None: "Joined by you",
}


@dataclass(frozen=True, slots=True)
class TitleMatchRow:
    spelling: str
    title: str
    """The name that is kept if they are one programme."""
    reason: str
    spelling_details: str = ""
    title_details: str = ""


@dataclass(frozen=True, slots=True)
class _AiredPeriod:
    airing_count: int = 0
    first_day: date = date.max
    last_day: date = date.min


def list_likely_matches(project: Project) -> list[TitleMatchRow]:
    """Return the unanswered matches: those with catalogue rows, then those among recent titles."""
    catalogue, periods = project.catalogue, _summarise_periods(project)
    matches = {
        (name, row_name): reason
        for name, rows in sorted(get_possible_matches(catalogue).items())
        if catalogue[name].source == "history"
        for row_name, reason in rows.items()
    } | _match_aired_titles(project, periods)
    return [
        TitleMatchRow(
            spelling,
            name,
            _REASON_TEXTS[reason],
            _describe_title(catalogue[spelling], periods),
            _describe_title(catalogue[name], periods),
        )
        for (spelling, name), reason in matches.items()
    ]


def list_joined_spellings(project: Project) -> list[TitleMatchRow]:
    reasons = project.title_joins.reasons
    return [
        TitleMatchRow(spelling, name, _REASON_TEXTS[reasons.get(spelling)])
        for spelling, name in sorted(project.aliases.items(), key=lambda a: (a[1].casefold(), a[0]))
    ]


def _match_aired_titles(
    project: Project, periods: dict[str, _AiredPeriod]
) -> dict[tuple[str, str], MatchReason]:
    titles = {n: t for n, t in project.catalogue.items() if n in periods and t.source == "history"}
    if not titles:
        return {}
    first_day = max(period.last_day for period in periods.values()) - timedelta(weeks=RECENT_WEEKS)
    index = SimilarNameIndex(titles)
    matches = {}
    for name in titles:
        if periods[name].last_day < first_day:
            continue
        for other_name, reason in index.find_similar_names(name).items():
            rare, frequent = sorted((name, other_name), key=lambda n: (periods[n].airing_count, n))
            if reason == "episode":
                frequent, rare = sorted((name, other_name), key=len)
            is_variant = periods[rare].airing_count <= _MAX_VARIANT_AIRINGS or (
                max(periods[n].first_day for n in (rare, frequent))
                > min(periods[n].last_day for n in (rare, frequent))
            )
            if (
                is_variant
                and are_similar_lengths(titles[rare].minutes, titles[frequent].minutes)
                and can_be_same_programme(titles[rare], titles[frequent])
            ):
                matches[rare, frequent] = reason
    return dict(sorted(matches.items(), key=lambda m: (-periods[m[0][1]].airing_count, m[0][::-1])))


def _summarise_periods(project: Project) -> dict[str, _AiredPeriod]:
    own_history = pd.concat(view.dataset.own_history for view in project.iterate_channel_views())
    summary = own_history.groupby("title")["start"].agg(["size", "min", "max"])
    return {
        name: _AiredPeriod(airing_count, first_start.date(), last_start.date())
        for name, airing_count, first_start, last_start in summary.itertuples()
    }


def _describe_title(title: Title, periods: dict[str, _AiredPeriod]) -> str:
    airing_count = periods.get(title.name, _AiredPeriod()).airing_count
    parts = (
        "In the catalogue" if title.source == "catalogue" else "",
        format_count(airing_count, "airing") if airing_count else "",
        f"{title.minutes} min",
        str(get_year(title) or ""),
        title.genre,
    )
    return ", ".join(filter(None, parts))
