"""Display rows for each title's planning limits, both inferred and explicit."""

from dataclasses import dataclass

from daypart.core.history.title_patterns import infer_title_rule
from daypart.core.project.project import Project
from daypart.core.schedule.rules import Hold, TitleRule
from daypart.core.services.planning import get_title_patterns

HOLD_LABELS: dict[Hold, str] = {
    "fixed": "Not touch it",
    "on air": "Only move it",
    "free": "Move or replace it",
}


@dataclass(frozen=True, slots=True)
class TitleRuleRow:
    name: str
    pattern: str
    inferred: TitleRule

    def format_limit(self, limit: str, explicit_rule: TitleRule) -> str:
        """Format the effective value of field `limit`, with a bullet if `explicit_rule` sets it."""
        explicit_value = getattr(explicit_rule, limit)
        value = getattr(self.inferred, limit) if explicit_value is None else explicit_value
        text = "" if value is None else HOLD_LABELS[value] if limit == "hold" else str(value)
        return text if explicit_value is None else f"{text} •"


def list_title_rule_rows(project: Project) -> list[TitleRuleRow]:
    """Return a row per title that is planned, licensed or has a rule, by planned minutes,
    descending.
    """
    patterns, planned_minutes = get_title_patterns(project), dict.fromkeys(project.rules.titles, 0)
    for airing in project.plan.airings:
        planned_minutes[airing.title] = planned_minutes.get(airing.title, 0) + airing.minutes
    titles = [t for t in project.catalogue.values() if t.is_licensed or t.name in planned_minutes]
    return [
        TitleRuleRow(title.name, str(pattern or "Never aired"), infer_title_rule(title, pattern))
        for title in sorted(
            titles, key=lambda t: (-planned_minutes.get(t.name, 0), t.name.casefold())
        )
        for pattern in [patterns.get(title.name)]
    ]
