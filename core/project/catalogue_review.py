"""The questions that a catalogue file raises: the titles that it lacks, and its counts' date."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from daypart.core.project.project import Project
from daypart.core.project.title_identity_edits import name_catalogue_rows
from daypart.core.project.title_import import UNLISTED_HOLD, merge_title_updates
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licence_ledger import LicenceLedger
from daypart.core.schedule.licences import Licence
from daypart.core.text import format_count

_MAX_NAMED_TITLES = 5


@dataclass(frozen=True)
class CatalogueReview:
    """What importing a catalogue's rows would mean for a project."""

    unlisted: tuple[str, ...] = ()
    """Labels of the licensed titles and seasons that the rows lack."""
    has_undated_runs: bool = False
    deducted_titles: tuple[str, ...] = ()
    """The titles whose past airings would be deducted from a run count that has no date."""
    overruled_titles: tuple[str, ...] = ()
    """The titles in which a typed value differs from the rows', and is kept."""

    @property
    def unlisted_text(self) -> str:
        count = format_count(len(self.unlisted), "licensed title")
        return f"The file does not list {count}: {_join_names(self.unlisted)}." * bool(
            self.unlisted
        )

    @property
    def deduction_text(self) -> str:
        return (
            "The run counts have no date, so every past airing within a licence is deducted, for "
            f"{_join_names(self.deducted_titles)}."
        ) * bool(self.deducted_titles)

    @property
    def overruled_text(self) -> str:
        names = _join_names(self.overruled_titles)
        return f"What you typed differs from the file, and is kept, for {names}." * bool(names)


def review_catalogue(project: Project, titles: Sequence[Title]) -> CatalogueReview:
    """Compare `titles`, the rows of one or more catalogue files, with `project`."""
    if not titles:
        return CatalogueReview()
    titles = name_catalogue_rows(project, titles)
    unlisted = (
        name if licence.season is None else f"{name} season {licence.season}"
        for name, licences in _find_unlisted_licences(project, titles).items()
        for licence in licences
    )
    merged = project.catalogue | merge_title_updates(project, titles)
    undated_names = dict.fromkeys(t.name for t in titles if any(map(_is_undated, t.licences)))
    ledger = LicenceLedger(merged, project.channel, (), project.transmissions)
    deducted = (
        name
        for name in undated_names
        if any(_is_undated(b.licence) and b.has_past_use for b in ledger.get_balances(name))
    )
    unprotected = {
        title.name: _clear_typed_fields(old)
        for title in titles
        if (old := project.catalogue.get(title.name))
        and (old.typed_fields or any(licence.typed_fields for licence in old.licences))
    }
    overwritten = unprotected | merge_title_updates(replace(project, catalogue=unprotected), titles)
    overruled = (n for n in unprotected if overwritten[n] != _clear_typed_fields(merged[n]))
    return CatalogueReview(
        tuple(dict.fromkeys(unlisted)), bool(undated_names), tuple(deducted), tuple(overruled)
    )


def hold_unlisted_titles(project: Project, titles: Sequence[Title]) -> Project:
    """Put on hold the current licences of the titles and seasons that `titles` lacks."""
    held_titles = {}
    unlisted = _find_unlisted_licences(project, name_catalogue_rows(project, titles))
    for name, licences in unlisted.items():
        title = project.catalogue[name]
        terms = (
            replace(lic, hold=UNLISTED_HOLD) if lic in licences else lic for lic in title.terms
        )
        held_titles[name] = replace(title, licences=tuple(terms))
    return project.replace_catalogue(project.catalogue | held_titles) if held_titles else project


def date_run_counts(titles: Iterable[Title], day: date) -> list[Title]:
    """Return `titles` with each undated run count referring to the start of `day`."""

    def date_licence(licence: Licence) -> Licence:
        return replace(licence, counted_from=day) if _is_undated(licence) else licence

    return [
        replace(title, licences=tuple(map(date_licence, title.licences)))
        if title.has_run_limit
        else title
        for title in titles
    ]


def _is_undated(licence: Licence) -> bool:
    return bool(licence.runs) and licence.counted_from is None and licence.runs_used is None


def _find_unlisted_licences(project: Project, titles: Sequence[Title]) -> dict[str, list[Licence]]:
    """Return, by title, the licences in force that `titles` lacks. A typed title is exempt."""
    listed: dict[str, list[Licence]] = defaultdict(list)
    for title in titles:
        listed[title.name] += title.terms
    unlisted = {
        name: [
            licence
            for licence in title.terms
            if not licence.hold
            and licence.overlaps_days(project.plan.first_day, None)
            and not any(row.covers_season(licence.season) for row in listed.get(name, ()))
        ]
        for name, title in project.catalogue.items()
        if title.source == "catalogue" and "name" not in title.typed_fields
    }
    return {name: licences for name, licences in unlisted.items() if licences}


def _clear_typed_fields(title: Title) -> Title:
    licences = tuple(replace(licence, typed_fields=()) for licence in title.licences)
    return replace(title, typed_fields=(), licences=licences)


def _join_names(names: Sequence[str]) -> str:
    hidden_count = len(names) - _MAX_NAMED_TITLES
    return ", ".join(names[:_MAX_NAMED_TITLES]) + f" and {hidden_count:,} more" * (hidden_count > 0)
