"""The week's figure in the status bar, and its change in a drag's callout."""

from evening_channel import create_evening_project, get_airing
from fixed_forecaster import FixedForecaster
from history_builders import MONDAY

from daypart.core.schedule.edits.airing_edits import move_airings
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.drop_summary import evaluate_drop
from daypart.core.view_models.week_summary import format_week_summary

PROJECT = create_evening_project(decimals=0)


def compute_hourly_ratings(table):
    return table["start"].dt.hour.map({18: 168.0, 19: 184.0, 20: 300.0, 21: 50.0})


def create_forecast(project=PROJECT):
    return WeekForecast(project, FixedForecaster(compute_hourly_ratings), MONDAY)


def format_news_move(minutes):
    placement = move_airings([get_airing(PROJECT, 0, "19:00")], 0, minutes)
    return evaluate_drop(create_forecast(), placement, "replace").forecast_text


def test_move_into_empty_time_shows_change_of_weekly_mean():
    assert format_news_move(-60).startswith(f"Projected 168 · week {(168 - 184) / 21:+.2f}")


def test_move_that_removes_weak_programme_shows_loss():
    assert format_news_move(120) == f"Projected 50 · week {-184 / 21:+.2f} · leaves 60 min open"


def test_summary_states_unfilled_time():
    weak_ids = {airing.id for airing in PROJECT.plan.airings if airing.start.hour != 20}
    emptied = PROJECT.replace_plan(PROJECT.plan.replace_airings(remove=weak_ids))
    assert format_week_summary(create_forecast()) == "Week projected at 178 · no problems"
    assert format_week_summary(create_forecast(emptied)).startswith(
        "Week projected at 300 where filled · 14 h unfilled"
    )


def test_emptied_week_is_compared_with_same_minutes(small_project, small_forecaster):
    week = small_project.channel.clock.get_week_start(small_project.plan.airings[400].start.date())
    full = WeekForecast(small_project, small_forecaster, week)
    removed_ids = {airing.id for airing in full.airings if not 18 <= airing.start.hour < 23}
    plan = small_project.plan.replace_airings(remove=removed_ids)
    emptied = WeekForecast(small_project.replace_plan(plan), small_forecaster, week)
    rise = emptied.mean_rating - full.mean_rating
    assert emptied.change_from_last_week - full.change_from_last_week < rise / 5
    assert "on the same hours of the last rated week" in format_week_summary(emptied)
