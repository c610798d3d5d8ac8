import pytest
from history_builders import import_rows, make_evening_history, make_history_row
from ui_driver import GridDriver, click_widget, get_open_dialog, press_keys, type_text

from daypart.core.view_models.forecast_explanation import explain_forecast


def wait_for_suggestions(qtbot, inspector, heading):
    qtbot.waitUntil(lambda: inspector.suggestion_list.heading_label.text().startswith(heading))
    return inspector.suggestion_list


def test_explanation_components_sum_to_displayed_rating(window):
    app_state, inspector = window.app_state, window.grid.inspector
    GridDriver(window.grid.pane).click_cell(2, "20:10")
    explanation = explain_forecast(app_state.week_forecast, app_state.selection.airing_ids)
    assert inspector.heading_label.text() == app_state.selection.airings[0].title
    assert inspector.rating_label.text() == app_state.project.channel.format_rating(
        explanation.projected
    )
    assert sum(part.value for part in explanation.components) == pytest.approx(
        explanation.projected
    )
    assert explanation.low < explanation.projected < explanation.high


def test_advice_names_the_first_alternative_and_its_gain(qtbot, window):
    inspector = window.grid.inspector
    GridDriver(window.grid.pane).click_cell(5, "21:10")
    best = wait_for_suggestions(qtbot, inspector, "Alternatives").suggestions[0]
    gain = best.detail.split("(")[1].rstrip(")")
    assert inspector.advice_label.text() == f"Try {best.name}: projected {gain}."


def test_applying_alternative_is_one_undo_step_and_adds_no_problem(qtbot, window):
    app_state, grid = window.app_state, GridDriver(window.grid.pane)
    grid.click_cell(5, "21:10")
    plan, problem_count = app_state.project.plan, len(app_state.week_forecast.problems)
    suggestion_list = wait_for_suggestions(qtbot, window.grid.inspector, "Alternatives")
    best = suggestion_list.suggestions[0]
    best_title = best.name
    click_widget(suggestion_list.apply_button)
    assert best.detail.startswith(f"{window.grid.inspector.rating_label.text()} (")
    assert any(block.startswith(f"21:00 {best_title}") for block in grid.get_block_labels(5))
    assert len(app_state.week_forecast.problems) == problem_count
    app_state.undo_edit()
    assert app_state.project.plan == plan


def test_a_locked_slot_has_no_alternatives(qtbot, window):
    GridDriver(window.grid.pane).click_cell(5, "21:10")
    press_keys("Ctrl+L")
    suggestion_list = wait_for_suggestions(qtbot, window.grid.inspector, "Alternatives")
    assert not suggestion_list.suggestions
    assert suggestion_list.note_label.text().startswith("Unlock")


def test_series_of_unknown_length_is_listed_and_length_can_be_set(
    qtbot, open_window, create_app_state
):
    window = open_window(create_app_state(import_rows(make_evening_history(21))))
    suggestion_list = wait_for_suggestions(qtbot, window.grid.inspector, "Length unknown")
    assert [suggestion.name for suggestion in suggestion_list.suggestions] == ["Harbour"]
    click_widget(suggestion_list.apply_button)
    get_open_dialog()
    type_text("17")
    press_keys("Return")
    grid = GridDriver(window.grid.pane)
    assert grid.get_block_labels(1)[-1] == "20:00 Harbour 17"
    assert grid.get_block_labels(2)[-1] == "20:00 Successor needed"


def test_reruns_can_be_allowed_where_ratings_alone_offer_no_alternative(
    qtbot, open_window, create_app_state
):
    rows = [row for row in make_evening_history(21) if row["title"] != "Quiz"]
    rows += [make_history_row(day, "20:00", 60, f"Film {day}") for day in (5, 6, 12, 13, 19, 20)]
    window = open_window(create_app_state(import_rows(rows)))
    window.menus.tune_action.trigger()
    GridDriver(window.grid.pane).click_cell(5, "20:10")
    suggestion_list = wait_for_suggestions(qtbot, window.grid.inspector, "Could go here")
    assert suggestion_list.apply_button.text() == "Allow"
    click_widget(suggestion_list.apply_button)
    assert window.app_state.project.catalogue["Film 5"].is_licensed
    qtbot.waitUntil(lambda: suggestion_list.apply_button.text() != "Allow")
