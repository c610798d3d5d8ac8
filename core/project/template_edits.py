"""Saving, deleting and applying a project's week templates."""

from dataclasses import replace
from datetime import date, timedelta

from daypart.core.errors import DaypartError
from daypart.core.project.project import Project
from daypart.core.schedule.edits.templates import apply_template, create_template
from daypart.core.schedule.plan import Plan


def save_template(project: Project, name: str, week: date) -> Project:
    """Save `week` of the current plan as the template `name`, replacing any with that name."""
    if not name.strip():
        raise DaypartError("Give the template a name.")
    template = create_template(project.plan, week, project.channel.clock)
    return replace(project, templates={**project.templates, name: template})


def delete_template(project: Project, name: str) -> Project:
    templates = {key: template for key, template in project.templates.items() if key != name}
    return replace(project, templates=templates)


def fill_weeks(project: Project, template_name: str, first_week: date, week_count: int) -> Plan:
    """Return the current plan with a template applied to `week_count` weeks from `first_week`."""
    plan, template = project.plan, project.templates[template_name]
    for index in range(week_count):
        week = first_week + timedelta(weeks=index)
        plan = apply_template(plan, template, week, project.channel.clock)
    return plan
