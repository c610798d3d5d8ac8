from dataclasses import replace

from history_builders import import_rows, make_evening_history, make_history_row
from ui_driver import get_open_dialog, press_keys, type_text

from daypart.core.schedule.rules import CertificateWatershed
from daypart.ui.planning.rules_dialog import RulesDialog
from daypart.ui.state.forecaster_controller import TUNING_JOB


def test_each_channel_keeps_its_rules_and_its_model(open_window, create_app_state):
    rows = make_evening_history(14)
    rows += [make_history_row(day, "19:30", 30, "News", channel="Two") for day in range(14)]
    project = import_rows(rows)
    app_state = create_app_state(replace(project, rules=replace(project.rules, budget=5.0)))
    app_state.forecaster_controller.load_cached_forecaster()
    tool_bar = open_window(app_state).tool_bar
    first_rating = app_state.week_forecast.mean_rating
    app_state.selection.select_airings([app_state.week_forecast.airings[0].id])
    assert not tool_bar.remove_channel_action.isEnabled()

    tool_bar.channel_box.setFocus()
    press_keys("Down")
    assert (app_state.project.channel.name, app_state.project.rules.budget) == ("Two", None)
    assert app_state.selection.airing_ids == ()
    assert app_state.week_forecast.mean_rating < first_rating / 2
    assert "News is on One at the same time" in {p.text for p in app_state.week_forecast.problems}

    job_labels = []
    app_state.jobs.changed.connect(lambda: job_labels.extend(app_state.jobs.active_jobs))
    press_keys("Up")
    assert (app_state.project.channel.name, app_state.project.rules.budget) == ("One", 5.0)
    assert app_state.week_forecast.mean_rating == first_rating
    assert job_labels
    assert TUNING_JOB not in job_labels

    tool_bar.remove_channel_action.trigger()
    assert [own.channel.name for own in app_state.project.own_channels] == ["Two"]
    app_state.undo_edit()
    assert app_state.project.rules.budget == 5.0


def test_certificate_can_be_added_to_the_watersheds(qtbot, open_window, create_app_state):
    app_state = create_app_state(import_rows(make_evening_history(14)))
    RulesDialog(app_state, open_window(app_state)).open()
    dialog = get_open_dialog()
    dialog.pages.setCurrentWidget(dialog.certificates)
    qtbot.wait(1)
    dialog.certificates.add_button.setFocus()
    press_keys("Space", "Ctrl+A")
    type_text("PG-13")
    press_keys("Return")
    assert app_state.project.rules.certificate_watersheds[-1] == CertificateWatershed("PG-13")
