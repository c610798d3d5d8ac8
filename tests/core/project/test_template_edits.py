from dataclasses import replace
from datetime import timedelta

import pytest
from evening_channel import create_evening_project, format_day, get_airing
from history_builders import MONDAY

from daypart.core.errors import DaypartError
from daypart.core.project.template_edits import delete_template, fill_weeks, save_template
from daypart.core.schedule.edits.airing_edits import delete_airings


def delete_monday_news(project):
    return project.replace_plan(delete_airings(project.plan, [get_airing(project, 0, "19:00")]))


def test_saving_under_existing_name_replaces_template():
    project = save_template(create_evening_project(), "Autumn", MONDAY)
    assert len(project.templates["Autumn"].airings) == 21
    project = save_template(delete_monday_news(project), "Autumn", MONDAY)
    assert {name: len(t.airings) for name, t in project.templates.items()} == {"Autumn": 20}


def test_blank_name_is_rejected():
    with pytest.raises(DaypartError, match="name"):
        save_template(create_evening_project(), " ", MONDAY)


def test_delete_removes_only_named_template():
    project = save_template(create_evening_project(), "Autumn", MONDAY)
    updated = delete_template(save_template(project, "Winter", MONDAY), "Autumn")
    assert updated == replace(project, templates={"Winter": project.templates["Autumn"]})


def test_fill_weeks_changes_only_requested_weeks():
    project = save_template(delete_monday_news(create_evening_project()), "No news", MONDAY)
    filled = project.replace_plan(fill_weeks(project, "No news", MONDAY + timedelta(14), 2))
    assert [len(format_day(filled, day)) for day in (7, 14, 21, 28)] == [3, 2, 2, 3]
