"""The part of a project that each own channel has to itself."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from daypart.core.forecast.snapshot import ForecastSnapshot
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.history.edit_archive import EditArchive
from daypart.core.project.accepted_proposal import AcceptedProposal
from daypart.core.project.confirmed_slot import ConfirmedSlot
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.edits.templates import Template
from daypart.core.schedule.plan import HORIZON_WEEKS, Plan
from daypart.core.schedule.publications import Publication
from daypart.core.schedule.rules import PlanningRules

FIRST_SCENARIO = "Main plan"


@dataclass(frozen=True)
class ChannelSchedule:
    """The per-channel fields. `Project` inherits them for the channel that is shown."""

    channel: Channel = field(default_factory=Channel)
    scenarios: dict[str, Plan] = field(default_factory=lambda: {FIRST_SCENARIO: Plan()})
    scenario: str = FIRST_SCENARIO
    baseline: Plan = field(default_factory=Plan)
    """The plan derived from the history. A scenario's differences from it are the user's edits."""
    templates: dict[str, Template] = field(default_factory=dict)
    rules: PlanningRules = field(default_factory=PlanningRules)
    expert_settings: ExpertSettings = field(default_factory=ExpertSettings)
    forecast_snapshots: dict[str, ForecastSnapshot] = field(default_factory=dict)
    accepted_proposals: tuple[AcceptedProposal, ...] = ()
    """Accepted planner changes with their reasons, oldest first, for all scenarios."""
    edit_archives: dict[str, EditArchive] = field(default_factory=dict)
    """The edits that each scenario cannot currently show. A scenario with none has no entry."""
    confirmed_slots: tuple[ConfirmedSlot, ...] = ()
    """The doubtful slots of the draft that the user has confirmed, for all scenarios."""
    publications: dict[str, Publication] = field(default_factory=dict)
    """The published versions by `Publication.key`, for all scenarios."""
    horizon_weeks: int = HORIZON_WEEKS
    """The number of full weeks that the baseline covers."""

    @property
    def plan(self) -> Plan:
        return self.scenarios[self.scenario]

    @property
    def published_until(self) -> datetime:
        """The end of the last published week, or `datetime.min` if there is none."""
        return max((p.end for p in self.publications.values()), default=datetime.min)

    @property
    def has_published_days(self) -> bool:
        """Whether a published week has days that are still in the plan."""
        if not self.publications:
            return False
        return self.channel.clock.get_day_span(self.plan.first_day)[0] < self.published_until

    def find_scheduled_titles(self) -> dict[str, str]:
        """Map each title that is scheduled or queued to the name of a scenario that has it."""
        return {
            name: scenario
            for scenario, plan in self.scenarios.items()
            for name in (
                *(airing.title for airing in plan.airings),
                *(name for run in plan.runs.values() for name in run.series[1:]),
            )
        }

    def get_channel_fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(ChannelSchedule)}
