"""User edits that a scenario cannot currently show, kept so that no import deletes one."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from daypart.core.schedule.plan import Airing, EpisodePosition, Run

ArchiveReason = Literal["aired", "outside_plan", "in_baseline", "replaced"]
"""Why an edit is archived.

`aired`: imported ratings cover it. `outside_plan`: the plan no longer has its day or its run.
`in_baseline`: the baseline now has the same content, so it is no longer a difference. These three
are reapplied by any rebase in which they fit. `replaced`: an imported workbook or a later edit has
its time, and only the user can restore it.
"""


@dataclass(frozen=True, slots=True)
class ArchivedAiring:
    """An airing that the user added to the baseline, or removed from it."""

    airing: Airing
    reason: ArchiveReason
    is_removal: bool = False


@dataclass(frozen=True, slots=True)
class ArchivedRun:
    """A run in which the user queued successors or changed the next episode."""

    key: str
    run: Run
    baseline_episode: int | None
    """The run's next episode in the baseline that the user edited; None if the user created it."""
    plan_start: date
    """First day of the plan that could not hold the edit. A later plan never restores it."""
    reason: ArchiveReason
    baseline_season: int | None = None

    @property
    def baseline_position(self) -> EpisodePosition | None:
        if self.baseline_episode is None:
            return None
        return EpisodePosition(self.baseline_season, self.baseline_episode)

    @property
    def overrides_episode(self) -> bool:
        return self.baseline_position not in (None, self.run.position)


@dataclass(frozen=True, slots=True)
class EditArchive:
    """One scenario's archived edits, oldest first."""

    airings: tuple[ArchivedAiring, ...] = ()
    runs: tuple[ArchivedRun, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.airings or self.runs)
