"""Everything a user has put into a project, as one immutable value.

An edit makes a new `Project` with `dataclasses.replace`, sharing whatever it left alone, and the
project file stores the difference. Fields hold only dataclasses, dicts with text keys, tuples and
plain values, and are never changed in place.
"""

from collections.abc import Callable, Iterator
from dataclasses import InitVar, dataclass, field, replace

import numpy as np
import pandas as pd

from daypart.core.array_types import BoolArray
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.history.competitor_edits import CompetitorEdit
from daypart.core.history.duration_imputation import impute_durations
from daypart.core.history.edit_archive import EditArchive
from daypart.core.history.identity.title_joins import TitleJoins, apply_title_joins
from daypart.core.history.row_revisions import rank_finality
from daypart.core.history.shares import fill_shares
from daypart.core.history.table_schemas import TableKind
from daypart.core.project.channel_schedule import ChannelSchedule
from daypart.core.project.import_batch import ImportBatch
from daypart.core.project.merged_table import MergedTable
from daypart.core.project.table_cache import ProjectCache
from daypart.core.project.transmissions import OutsideTransmissions, PastTransmissions
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.estimates import AiringEstimate
from daypart.core.schedule.licence_ledger import LicenceLedger, Transmissions
from daypart.core.schedule.plan import Plan


@dataclass(frozen=True)
class Project(ChannelSchedule):
    """The shown channel's fields, which are inherited, and those that all own channels share."""

    batches: dict[str, ImportBatch] = field(default_factory=dict)
    """Imported tables by digest."""
    imports: tuple[str, ...] = ()
    """Digests of the enabled batches, oldest first."""
    import_notes: dict[str, str] = field(default_factory=dict)
    """Import log of each batch, including skipped rows, as JSON."""
    default_channel_name: str = ""
    """Channel assigned to rows whose file names none."""
    aliases: dict[str, str] = field(default_factory=dict)
    """Maps each merged or renamed title to its current name."""
    title_joins: TitleJoins = field(default_factory=TitleJoins)
    """Details of the automatic `aliases`. `reconcile_titles` derives both after each import."""
    catalogue: dict[str, Title] = field(default_factory=dict)
    layouts: dict[str, str] = field(default_factory=dict)
    """Layouts of previously imported files, as JSON."""
    competitor_edits: tuple[CompetitorEdit, ...] = ()
    """The user's corrections of competitors' schedules, oldest first."""
    estimates: tuple[AiringEstimate, ...] = ()
    """The user's own expected ratings, on any channel and for all scenarios."""
    other_channels: dict[str, ChannelSchedule] = field(default_factory=dict)
    """The own channels that are not shown, by name."""
    _cache: InitVar[ProjectCache | None] = None
    """Not a field, so it is neither stored nor compared, but `replace` passes it on."""

    def __post_init__(self, _cache: ProjectCache | None) -> None:
        vars(self)["_cache"] = _cache or ProjectCache()

    @property
    def cache(self) -> ProjectCache:
        cache: ProjectCache = vars(self)["_cache"]
        return cache

    @property
    def own_channels(self) -> tuple[ChannelSchedule, ...]:
        """Every own channel, the shown one first."""
        return self, *self.other_channels.values()

    def switch_channel(self, name: str) -> Project:
        """Show the own channel `name`. Switching back restores an equal project."""
        if name == self.channel.name:
            return self
        others = {key: value for key, value in self.other_channels.items() if key != name}
        others[self.channel.name] = ChannelSchedule(**self.get_channel_fields())
        channel_fields = self.other_channels[name].get_channel_fields()
        return replace(self, other_channels=others, **channel_fields)

    def iterate_channel_views(self) -> Iterator[Project]:
        """Yield the project with each own channel shown in turn, starting with the current one."""
        return (self.switch_channel(own.channel.name) for own in self.own_channels)

    def edit_channels(self, edit: Callable[[Project], Project]) -> Project:
        """Apply `edit` with each own channel shown in turn. It must not rename the channel."""
        project = self
        for own in (*self.other_channels.values(), self):
            project = edit(project.switch_channel(own.channel.name))
        return project

    def replace_plan(self, plan: Plan) -> Project:
        """Replace the current scenario's plan and renumber its episodes."""
        numbered = renumber_episodes(plan, self.catalogue)
        return replace(self, scenarios={**self.scenarios, self.scenario: numbered})

    def get_edit_archive(self, scenario: str) -> EditArchive:
        return self.edit_archives.get(scenario, EditArchive())

    def replace_edit_archive(self, scenario: str, archive: EditArchive) -> Project:
        archives = self.edit_archives | {scenario: archive}
        return replace(self, edit_archives={name: a for name, a in archives.items() if a})

    def replace_catalogue(self, catalogue: dict[str, Title]) -> Project:
        """Replace the catalogue, and renumber every channel's scenarios with its episode counts."""
        return replace(self, catalogue=catalogue).edit_channels(Project._renumber_scenarios)

    def get_table(self, kind: TableKind) -> pd.DataFrame:
        """Return all enabled rows of `kind`. The frame is cached: do not modify it.

        A history has a row for each audience. `history` and `rated_airings` are smaller.
        """
        return self.cache.imported_tables.get_or_compute(
            self._get_table_key(kind), lambda: self._build_table(kind)
        )

    def get_unjoined_table(self, kind: TableKind) -> pd.DataFrame:
        """Return the enabled rows of `kind` with titles as in the files. Do not modify it."""
        merged = self.get_merged_table(kind)
        return self.cache.imported_tables.get_or_compute(merged, merged.decode_table)

    def get_merged_table(self, kind: TableKind) -> MergedTable:
        """Return the rows of `get_unjoined_table`, still encoded, to read a few columns."""

        def get_cached(merged: MergedTable) -> MergedTable:
            return self.cache.merged_tables.get_or_compute(merged, lambda: merged)

        merged = get_cached(MergedTable(kind, self.get_batches(kind)))
        if self.default_channel_name and merged.has_unnamed_channel:
            return get_cached(replace(merged, default_channel_name=self.default_channel_name))
        return merged

    def get_batches(self, kind: TableKind) -> tuple[ImportBatch, ...]:
        return tuple(batch for key in self.imports if (batch := self.batches[key]).kind == kind)

    @property
    def history(self) -> pd.DataFrame:
        """Every channel's ratings for the target audience. Cached: do not modify it."""
        key = self._get_table_key("history"), self.channel.audience, self.get_batches("minutes")
        return self.cache.imported_tables.get_or_compute(key, self._build_history)

    @property
    def rated_airings(self) -> pd.DataFrame:
        """The history with one row per airing, of any audience. Cached: do not modify it."""
        return self.cache.imported_tables.get_or_compute(
            (self._get_table_key("history"), "airings"),
            lambda: self._select_history_rows(self.get_merged_table("history").airing_mask),
        )

    @property
    def latest_week(self) -> pd.DataFrame:
        """The channel's last seven rated days. Cached: do not modify it."""
        key = self._get_table_key("history"), self.channel.audience, self.channel.name
        return self.cache.imported_tables.get_or_compute(key, self._select_latest_week)

    @property
    def dataset(self) -> ChannelDataset:
        return ChannelDataset(
            self.channel,
            self.history,
            self.catalogue,
            self.get_table("schedule"),
            self.get_table("breaks"),
            self.get_table("minutes"),
            competitor_edits=self.competitor_edits,
        )

    @property
    def transmissions(self) -> Transmissions:
        """By title, the own channels' past airings, and the other own channels' planned ones."""
        clocks = {own.channel.name: own.channel.clock for own in self.own_channels}
        past = self.cache.past_transmissions.get_or_compute(
            (self._get_table_key("history"), frozenset(clocks.items())),
            lambda: PastTransmissions(self.rated_airings, clocks),
        )
        return OutsideTransmissions(past, tuple(self.other_channels.values()))

    @property
    def ledger(self) -> LicenceLedger:
        """The use of every licence by the history and by each own channel's current scenario."""
        return self.cache.ledgers.get_or_compute(
            self._get_table_key("history"),
            lambda: LicenceLedger(
                self.catalogue, self.channel, self.plan.airings, self.transmissions
            ),
            identical=(self.catalogue, self.channel, self.plan, self.other_channels),
        )

    def _renumber_scenarios(self) -> Project:
        scenarios = {
            name: renumber_episodes(plan, self.catalogue) for name, plan in self.scenarios.items()
        }
        return replace(self, scenarios=scenarios)

    def _get_table_key(self, kind: TableKind) -> tuple[object, ...]:
        # A shared tuple is hashed once and compared by identity, however many aliases there are.
        joins = self.cache.join_keys.get_or_compute(
            None,
            lambda: (tuple(self.aliases.items()), tuple(self.title_joins.homonyms.items())),
            identical=(self.aliases, self.title_joins),
        )
        return kind, self.get_batches(kind), self.default_channel_name, joins

    def _build_table(self, kind: TableKind) -> pd.DataFrame:
        frame = apply_title_joins(self.get_unjoined_table(kind), self.aliases, self.title_joins)
        return impute_durations(frame) if kind == "schedule" else frame

    def _select_history_rows(self, row_mask: BoolArray) -> pd.DataFrame:
        if row_mask.all():
            return self.get_table("history")
        frame = self.cache.imported_tables.get_or_compute(
            (merged := self.get_merged_table("history"), np.packbits(row_mask).tobytes()),
            lambda: merged.decode_table(row_mask),
        )
        return apply_title_joins(frame, self.aliases, self.title_joins)

    def _build_history(self) -> pd.DataFrame:
        audiences = self.get_merged_table("history").audiences
        # Rows that name no audience come from files with only one, and count for any target.
        frame = self._select_history_rows(audiences.isin(["", self.channel.audience]).to_numpy())
        has_audience = frame["audience"] != ""
        if has_audience.any() and not has_audience.all():
            priorities = has_audience.astype(int) + 2 * rank_finality(frame)
            groups = priorities.groupby([frame["start"], frame["channel"]])
            frame = frame[priorities == groups.transform("max")]
        frame = impute_durations(frame.reset_index(drop=True))
        return fill_shares(frame, self.get_table("minutes"))

    def _select_latest_week(self) -> pd.DataFrame:
        rows = self.history[self.history["channel"] == self.channel.name]
        recent: pd.DataFrame = rows[rows["start"] > rows["start"].max() - pd.Timedelta(days=7)]
        return recent
