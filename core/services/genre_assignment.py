"""Giving genres to the titles that have none: in order of airtime, with suggestions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from daypart.core.fuzzy.tuning.slot_sampling import compute_recency_weights
from daypart.core.library.genre_classifier import GenreClassifier
from daypart.core.project.catalogue_edits import edit_titles
from daypart.core.project.project import Project
from daypart.core.schedule.title_spelling import compute_title_key


@dataclass(frozen=True, slots=True)
class GenreRow:
    name: str
    minutes: int
    airtime: float
    """The title's fraction of the channel's airtime, weighted toward recent weeks."""
    genre: str
    """The genre given so far, or ""."""
    suggestion: str
    is_listed: bool
    """Whether an imported file states `suggestion` for this title."""


class GenreQueue:
    """The titles of `project` that have no genre, most airtime first."""

    def __init__(self, project: Project) -> None:
        catalogue, columns = project.catalogue, ["start", "minutes", "title", "genre"]
        tables = project.history, project.get_table("schedule")
        airings = pd.concat([table[columns] for table in tables], ignore_index=True)
        self._airtimes = _compute_airtimes(project.dataset.own_history)
        self._titles = sorted(
            (title for title in catalogue.values() if not title.genre),
            key=lambda title: (-self._airtimes.get(title.name, 0), title.name.casefold()),
        )
        labelled = airings[(airings["genre"] != "") & airings["minutes"].notna()]
        counts = labelled[labelled["title"] != ""].value_counts(["title", "genre"], ascending=True)
        # A title's most frequent genre comes last, and so is kept.
        listed: dict[str, str] = dict(counts.index.tolist())
        self._examples = listed | {name: t.genre for name, t in catalogue.items() if t.genre}
        by_key = {compute_title_key(name): genre for name, genre in listed.items()}
        self._listed = {
            title.name: genre
            for title in self._titles
            if (genre := by_key.get(compute_title_key(title.name)))
        }
        self._classifier = GenreClassifier(catalogue, airings)

    def list_rows(self, assigned: Mapping[str, str]) -> list[GenreRow]:
        """Return a row per title, with suggestions that also learn from the genres `assigned`."""
        suggestions = self._classifier.predict_genres({**self._examples, **assigned}) | self._listed
        return [
            GenreRow(
                title.name,
                title.minutes,
                self._airtimes.get(title.name, 0.0),
                assigned.get(title.name, ""),
                "" if title.name in assigned else suggestions.get(title.name, ""),
                title.name in self._listed,
            )
            for title in self._titles
        ]

    def compute_coverage(self, assigned: Mapping[str, str]) -> float:
        """Return the fraction of airtime that has a genre, counting the titles in `assigned`."""
        missing = (self._airtimes.get(t.name, 0) for t in self._titles if t.name not in assigned)
        return max(sum(self._airtimes.values()) - sum(missing), 0.0)


def assign_genres(project: Project, assigned: Mapping[str, str]) -> Project:
    """Give each title in `assigned` its genre."""
    names_by_genre = defaultdict(list)
    for name, genre in assigned.items():
        names_by_genre[genre].append(name)
    for genre, names in names_by_genre.items():
        project = edit_titles(project, names, {"genre": genre})
    return project


def _compute_airtimes(own_history: pd.DataFrame) -> dict[str, float]:
    starts = own_history["start"]
    ages = ((starts.max() - starts).dt.days // 7).to_numpy()
    airtimes = (own_history["minutes"] * compute_recency_weights(ages)).groupby(
        own_history["title"]
    )
    return {str(name): value for name, value in (airtimes.sum() / airtimes.sum().sum()).items()}
