"""Edits of scenarios: alternative plans for the same weeks, one of which is current."""

from dataclasses import replace
from itertools import count

from daypart.core.errors import DaypartError
from daypart.core.history.edit_archive import EditArchive
from daypart.core.project.project import Project

MAX_SCENARIO_NAME_LENGTH = 60


def suggest_scenario_name(project: Project) -> str:
    return next(name for n in count(2) if (name := f"Scenario {n}") not in project.scenarios)


def switch_scenario(project: Project, name: str) -> Project:
    return replace(project, scenario=name)


def duplicate_scenario(project: Project, name: str) -> Project:
    """Copy the current scenario to `name`, and make the copy current."""
    name = _validate_name(project, name)
    project = project.replace_edit_archive(name, project.get_edit_archive(project.scenario))
    return replace(project, scenarios={**project.scenarios, name: project.plan}, scenario=name)


def create_trial_scenario(project: Project, subject: str) -> Project:
    """Copy the current scenario to an unused name that starts "Try `subject`"."""
    stem = f"Try {subject}"[: MAX_SCENARIO_NAME_LENGTH - 4].strip()
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return duplicate_scenario(project, next(n for n in names if n not in project.scenarios))


def rename_scenario(project: Project, name: str) -> Project:
    if name.strip() == project.scenario:
        return project
    name, old = _validate_name(project, name), project.scenario
    plans = {name if key == old else key: plan for key, plan in project.scenarios.items()}
    archives = {name if key == old else key: a for key, a in project.edit_archives.items()}
    return replace(project, scenarios=plans, scenario=name, edit_archives=archives)


def delete_scenario(project: Project) -> Project:
    """Delete the current scenario, and make the first remaining one current."""
    plans = {name: plan for name, plan in project.scenarios.items() if name != project.scenario}
    if not plans:
        raise DaypartError("A project needs at least one scenario.")
    project = project.replace_edit_archive(project.scenario, EditArchive())
    return replace(project, scenarios=plans, scenario=next(iter(plans)))


def _validate_name(project: Project, name: str) -> str:
    name = name.strip()
    if not name:
        raise DaypartError("A scenario needs a name.")
    if len(name) > MAX_SCENARIO_NAME_LENGTH:
        raise DaypartError(f"A scenario's name has at most {MAX_SCENARIO_NAME_LENGTH} characters.")
    if name in project.scenarios:
        raise DaypartError(f"There is already a scenario called “{name}”.")
    return name
