"""The runs in the recent history, which decide the series and the episode in a numbered slot."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd

from daypart.core.history.airings import table_to_airings
from daypart.core.history.draft.candidates import Candidate
from daypart.core.history.draft.strip_handovers import apply_strip_handovers
from daypart.core.history.draft.timeline import EVENT, Timeline
from daypart.core.history.run_detection import detect_runs
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.plan import SPECIALS_SEASON, Airing, Run
from daypart.core.schedule.strands import MIN_FILM_MINUTES

_RUN_DETECTION_DAYS = 42
_MIN_ADVANCING_COUNT = 3
_START_TOLERANCE_MINUTES = 5


class CurrentRuns:
    def __init__(
        self,
        timeline: Timeline,
        own_history: pd.DataFrame,
        catalogue: Catalogue,
        existing_runs: dict[str, Run],
    ) -> None:
        """`timeline` has one airing per row of `own_history`. New keys avoid `existing_runs`."""
        self._timeline, self._catalogue = timeline, catalogue
        self._premieres = own_history["premiere"].to_numpy(np.float64)
        self._is_special = (own_history["season"] == SPECIALS_SEASON).to_numpy()
        days_ago = timeline.day_count - timeline.days
        rows = np.flatnonzero(
            timeline.is_numbered & (days_ago > 0) & (days_ago <= _RUN_DETECTION_DAYS)
        )
        numbered = own_history[timeline.is_numbered]
        self._episode_counts = numbered.groupby("title")["episode"].nunique().to_dict()
        airings = [
            replace(airing, id=row)
            for row, airing in zip(
                rows.tolist(), table_to_airings(own_history.iloc[rows]), strict=True
            )
            if self._is_series(airing)
        ]
        self._airings_by_row, self.runs = detect_runs(airings, existing_runs)
        apply_strip_handovers(timeline, self._airings_by_row)
        looping_titles = _find_looping_titles(numbered)
        for key, run in self.runs.items():
            entry = catalogue.get(run.series[0])
            has_inferred_length = entry and entry.source == "history" and entry.episodes
            if has_inferred_length and run.series[0] in looping_titles:
                # A series that is queued again restarts.
                self.runs[key] = replace(run, series=run.series * 2)

    def relabel_timeline(self) -> Timeline:
        """Return the timeline with each run's airings under its current series.

        A series then inherits the votes of the one that it succeeded. Specials do not vote.
        """
        timeline = self._timeline
        codes = np.where(self._is_special, EVENT, timeline.codes)
        codes_by_title = {title: code for code, title in enumerate(timeline.titles)}
        for row, airing in self._airings_by_row.items():
            codes[row] = codes_by_title[self.runs[airing.run].series[0]]
        return timeline.replace_codes(codes)

    def drop_outdated_lengths(self, candidates: list[Candidate]) -> list[Candidate]:
        """Return one weekday's `candidates` without those that have a predecessor's length, where
        the current series has aired at the same start with its own.
        """
        current = [c for c in candidates if any(map(self._is_current_series, c.rows))]
        return [
            candidate
            for candidate in candidates
            if candidate in current
            or not any(
                other.code == candidate.code
                and abs(other.start - candidate.start) <= _START_TOLERANCE_MINUTES
                for other in current
            )
        ]

    def _is_current_series(self, row: int) -> bool:
        airing = self._airings_by_row.get(row)
        return airing is not None and airing.title == self.runs[airing.run].series[0]

    def find_template(self, rows: list[int]) -> Airing | None:
        """Return what to copy into a slot that held `rows`, which are in `Candidate.rows` order.

        Return None if the slot held a numbered programme that has no current run.
        """
        timeline, row = self._timeline, rows[0]
        if (airing := self._airings_by_row.get(row)) is None:
            if timeline.is_numbered[row]:
                return None
            premiere = None if np.isnan(self._premieres[row]) else bool(self._premieres[row])
            return Airing(datetime.min, 0, timeline.titles[timeline.codes[row]], premiere=premiere)
        return replace(airing, lag=None) if self._was_substitute(airing, rows) else airing

    def _was_substitute(self, airing: Airing, rows: list[int]) -> bool:
        """Return whether `airing` is in a slot that advanced its run a week earlier, and on
        several days since.
        """
        day, origin = self._timeline.days[rows[0]], self._timeline.day_count
        advancing_days = {
            self._timeline.days[row]
            for row in rows
            if (other := self._airings_by_row.get(row))
            and (other.run, other.lag) == (airing.run, None)
        }
        latest_count = sum(other >= origin - 7 for other in advancing_days)
        return day - 7 in advancing_days and latest_count >= _MIN_ADVANCING_COUNT

    def _is_series(self, airing: Airing) -> bool:
        """Return whether `airing` is a numbered episode of a multi-episode series."""
        if airing.episode is None or airing.season == SPECIALS_SEASON:
            return False
        if airing.episode_count > 1 or (airing.season is not None and airing.episode > 1):
            return True
        entry = self._catalogue.get(airing.title)
        if entry and entry.source == "catalogue" and entry.episodes is not None:
            return entry.episodes > 1
        is_launch = airing.episode == 1 and airing.minutes < MIN_FILM_MINUTES
        return is_launch or self._episode_counts.get(airing.title, 0) > 1


def _find_looping_titles(numbered: pd.DataFrame) -> set[str]:
    """Return the titles that still had their slot a week after their last known episode."""
    positions = numbered[["title", "season", "episode"]].fillna({"season": -1})
    last_positions = positions.sort_values(["season", "episode"]).drop_duplicates(
        "title", keep="last"
    )
    airings = positions.assign(start=numbered["start"])
    finales = airings.merge(last_positions)
    finales["start"] += pd.Timedelta(weeks=1)
    later = finales.merge(airings, on=["title", "start"], suffixes=("", "_later"))
    return set(later.loc[later["episode_later"] < later["episode"], "title"])
