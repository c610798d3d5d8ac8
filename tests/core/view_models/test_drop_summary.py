from evening_channel import create_evening_project, format_day, get_airing
from history_builders import MONDAY

from daypart.core.schedule.edits.airing_edits import move_airings, set_locked
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.drop_summary import evaluate_drop


def evaluate_late_talk_move(project):
    placement = move_airings([get_airing(project, 0, "21:00")], 0, 60)
    return evaluate_drop(WeekForecast(project, None, MONDAY), placement, "replace")


def test_drop_in_unmeasured_time_returns_plan_with_warning():
    project = create_evening_project()
    summary = evaluate_late_talk_move(project)
    assert format_day(project.replace_plan(summary.plan), 0)[-1] == "22:00–23:00 Late Talk"
    assert summary.warning == "This time is not measured, so it counts as occupied."
    assert summary.forecast_text == ""


def test_rejected_drop_returns_reason_and_no_plan():
    project = create_evening_project()
    locked = project.replace_plan(set_locked(project.plan, [get_airing(project, 0, "21:00")], True))
    assert evaluate_late_talk_move(locked) == (None, "", "Late Talk on Mon at 21:00 is locked.")
