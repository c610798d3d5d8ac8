from dataclasses import replace

from evening_channel import create_evening_project, get_airing
from history_builders import import_rows, make_datetime, make_evening_history

from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.episode_numbering import queue_successor
from daypart.core.view_models.import_changes import list_import_changes


def list_texts(before, after):
    return [change.text for change in list_import_changes(before, after)]


def test_an_ordinary_week_only_extends_the_plan():
    before = import_rows(make_evening_history(21))
    assert list_texts(Project(), before) == ["A plan was drafted from 23 Nov 2026 to 21 Feb 2027."]
    assert list_texts(before, import_rows(make_evening_history(7, first_day=21), before)) == [
        "The plan now runs from 30 Nov 2026 to 28 Feb 2027.",
        "No planned programme, time or episode changed.",
    ]


def test_changes_are_grouped_by_slot_and_ranked():
    before = create_evening_project()
    weekdays = [day for day in range(7, 35) if day % 7 < 5]
    plan = before.plan.replace_airings(
        put=[
            *(get_airing(before, day, "21:00").replace_title("Quiz") for day in weekdays),
            replace(get_airing(before, 5, "21:00"), start=make_datetime(5, "21:20")),
            replace(get_airing(before, 6, "21:00"), minutes=55),
        ],
        remove=[get_airing(before, 33, "19:00").id, get_airing(before, 14, "20:00").id],
    )
    assert list_texts(before, before.replace_plan(plan))[:2] == [
        "Mon–Fri 21:00 from 9 Nov: Quiz replaces Late Talk.",
        "Tue 17 Nov 20:00: Harbour is at episode 22, not episode 23.",
    ]
    assert {
        "Sat 7 Nov 21:20: Late Talk moves from 21:00.",
        "Sat 5 Dec 19:00: News is dropped.",
        "1 slot shifted by 10 minutes or less.",
    } < set(list_texts(before, before.replace_plan(plan)))


def test_a_successor_that_moves_is_listed_by_its_start():
    project = import_rows(
        make_evening_history(14),
        titles=[Title("Harbour", 50, episodes=20), Title("Quay", 50, episodes=30)],
    )
    project = project.replace_plan(
        queue_successor(project.plan, next(iter(project.plan.runs)), "Quay")
    )
    rows = [row for row in make_evening_history(7, 14) if row["episode"] != 15]
    lines = [change.text for change in list_import_changes(project, import_rows(rows, project))]
    assert "Tue 1 Dec 20:00: Quay starts here, not Mon 30 Nov 20:00." in lines
