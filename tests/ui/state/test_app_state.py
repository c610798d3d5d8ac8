"""Background tuning, the cached forecaster and error reporting in `AppState`."""

import multiprocessing
from dataclasses import fields

import pytest
from evening_channel import create_evening_project
from history_builders import import_rows, make_evening_history

from daypart.core.project.project import Project
from daypart.core.services import training
from daypart.core.services.forecaster_cache import get_forecaster_cache_key
from daypart.core.workspace import Workspace
from daypart.ui.state.forecaster_controller import TUNING_JOB
from daypart.ui.state.topics import Topic

TIMEOUT_MS = 120_000


def record_job_labels(app_state):
    """Return a set that collects the label of every job started after this call."""
    labels = set()
    app_state.jobs.changed.connect(lambda: labels.update(app_state.jobs.active_jobs))
    return labels


def reopen_project(app_state):
    path = app_state.workspace.path
    app_state.workspace.close()
    app_state.open_workspace(Workspace(path))


@pytest.fixture
def tuned_state(create_app_state):
    app_state = create_app_state(import_rows(make_evening_history(21)))
    app_state.forecaster_controller.load_cached_forecaster()
    return app_state


def test_every_project_field_has_a_topic():
    assert {field.name for field in fields(Project)} <= set(Topic)


def test_deleting_selected_airing_deselects_it_in_one_notification(create_app_state):
    app_state = create_app_state(import_rows(make_evening_history(21)))
    deleted_id, remaining_id = (airing.id for airing in app_state.week_forecast.airings[:2])
    app_state.selection.select_airings([deleted_id, remaining_id])
    notifications = []
    app_state.changed.connect(notifications.append)
    app_state.apply_plan_edit("Delete", app_state.project.plan.replace_airings(remove={deleted_id}))
    assert app_state.selection.airing_ids == (remaining_id,)
    assert notifications == [{Topic.SCENARIOS, Topic.SELECTION, Topic.WEEK_FORECAST}]


def test_reopened_project_gives_same_forecast_without_tuning(tuned_state):
    before, job_labels = (
        tuned_state.week_forecast.projection["projected"].tolist(),
        record_job_labels(tuned_state),
    )
    reopen_project(tuned_state)
    assert tuned_state.week_forecast.projection["projected"].tolist() == before
    assert TUNING_JOB not in job_labels


def test_new_ratings_trigger_tuning_but_plan_edit_does_not(tuned_state):
    before, job_labels = tuned_state.week_forecast.mean_rating, record_job_labels(tuned_state)
    plan = tuned_state.project.plan
    tuned_state.apply_plan_edit("Delete", plan.replace_airings(remove={plan.airings[-1].id}))
    assert TUNING_JOB not in job_labels
    doubled = [
        {**row, "rating": 2 * row["rating"]} for row in make_evening_history(7, first_day=21)
    ]
    tuned_state.apply_edit("Import", import_rows(doubled, tuned_state.project))
    assert TUNING_JOB in job_labels
    assert tuned_state.week_forecast.mean_rating > 1.1 * before


def test_new_ratings_update_the_model_until_the_history_has_grown(create_app_state):
    app_state = create_app_state(import_rows(make_evening_history(42)))
    app_state.forecaster_controller.load_cached_forecaster()
    trained, before = app_state.forecaster, app_state.week_forecast.mean_rating

    def import_week(first_day):
        rows = [
            {**row, "rating": 1.4 * row["rating"]} for row in make_evening_history(7, first_day)
        ]
        app_state.apply_edit("Import", import_rows(rows, app_state.project))
        return app_state.forecaster

    updated = import_week(42)
    assert updated.context.rated_day_count == 49
    assert updated.trained_day == trained.trained_day
    assert app_state.week_forecast.mean_rating > 1.05 * before
    reopen_project(app_state)
    assert app_state.forecaster.context.rated_day_count == 49
    assert import_week(49).trained_day == trained.trained_day + 14


def test_corrupt_cached_model_triggers_tuning(tuned_state):
    before = tuned_state.week_forecast.mean_rating
    tuned_state.workspace.save_derived(
        get_forecaster_cache_key(tuned_state.project),
        training.compute_input_hash(tuned_state.project),
        b"damaged",
    )
    reopen_project(tuned_state)
    assert tuned_state.week_forecast.mean_rating == pytest.approx(before)


def test_tuning_without_ratings_reports_error(qtbot, create_app_state):
    app_state = create_app_state(create_evening_project())
    with qtbot.waitSignal(app_state.error_reported) as blocker:
        app_state.forecaster_controller.start_tuning()
    assert "Import past ratings" in blocker.args[0]


def test_unexpected_error_is_logged_and_reported(qtbot, create_app_state, caplog):
    app_state = create_app_state(create_evening_project())
    with qtbot.waitSignal(app_state.error_reported) as blocker:
        app_state.report_error(KeyError("rating"))
    assert "rating" in blocker.args[0]
    assert "KeyError" in caplog.text


def test_editing_switching_and_quitting_during_tuning_are_safe(
    qtbot, open_window, create_app_state, tmp_path
):
    children = set(multiprocessing.active_children())
    app_state = create_app_state(import_rows(make_evening_history(21)), inline=False)
    window, first_path, failures = open_window(app_state), app_state.workspace.path, []
    app_state.error_reported.connect(failures.append)
    app_state.forecaster_controller.load_cached_forecaster()
    plan = app_state.project.plan
    app_state.apply_plan_edit("Delete", plan.replace_airings(remove={plan.airings[0].id}))
    edited_plan = app_state.project.plan
    assert app_state.jobs.is_running(TUNING_JOB)
    qtbot.waitUntil(lambda: app_state.forecaster is not None, timeout=TIMEOUT_MS)
    assert app_state.project.plan is edited_plan

    app_state.forecaster_controller.start_tuning()
    app_state.open_workspace(
        Workspace.create_file(tmp_path / "other.daypart", create_evening_project())
    )
    qtbot.waitUntil(lambda: not app_state.jobs._threads, timeout=TIMEOUT_MS)
    assert app_state.forecaster is None

    app_state.open_workspace(Workspace(first_path))
    app_state.forecaster_controller.start_tuning()
    window.close()
    assert set(multiprocessing.active_children()) <= children
    assert not failures
    reopen_project(app_state)
    assert app_state.project.plan == edited_plan
