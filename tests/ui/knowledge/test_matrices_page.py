from datetime import datetime, time

import numpy as np
from PySide6.QtWidgets import QApplication
from ui_driver import click_widget, press_keys, type_text

from daypart.core.fuzzy.editing.matrix_cells import MatrixCell
from daypart.core.fuzzy.parameter_layout import MATRICES, ParameterKey
from daypart.core.project.project import Project
from daypart.core.workspace import Workspace

EVENING_CELL = ParameterKey("H1", "Series", "Evening", "I")


def select_cell(page, cell):
    page.genre_combo.setCurrentText(cell.genre)
    page.genre_combo.activated.emit(page.genre_combo.currentIndex())
    view = page.views[0]
    index = [matrix_cell.parameter for matrix_cell in view.matrix_model.cells].index(cell)
    view.setFocus()
    click_widget(
        view.viewport(), view.visualRect(view.matrix_model.index(*divmod(index, 3))).center()
    )


def enter_cell_text(text):
    press_keys(text[0].upper())
    type_text(text[1:])
    press_keys("Return")
    QApplication.processEvents()


def get_projected_ratings(app_state):
    return app_state.week_forecast.projection["projected"].to_numpy()


def test_typed_label_pins_the_cell_updates_the_charts_and_can_be_undone(
    knowledge_tab, app_state, tuning_requests
):
    page, before = knowledge_tab.matrices_page, get_projected_ratings(app_state)
    select_cell(page, EVENING_CELL)
    images_before = [
        view.grab().toImage() for view in (knowledge_tab.charts.views[0], page.response_plot.plot)
    ]
    enter_cell_text("w-m")
    assert app_state.project.expert_settings.pins == {EVENING_CELL.key: "w-m"}
    assert page.sentence_label.text() == "In the evening, demand for Series rises moderately."
    assert page.explanation_label.text().startswith("Pinned at 0.33")
    assert np.nanmin(get_projected_ratings(app_state) / before) < 0.95
    assert knowledge_tab.charts.views[0].grab().toImage() != images_before[0]
    assert page.response_plot.plot.grab().toImage() != images_before[1]
    assert not tuning_requests
    press_keys("Ctrl+Z")
    assert np.allclose(get_projected_ratings(app_state), before, equal_nan=True)
    assert not page.release_button.isEnabled()


def test_an_edits_effect_on_the_projection_survives_retuning_until_it_is_released(
    knowledge_tab, app_state
):
    page = knowledge_tab.matrices_page
    before = get_projected_ratings(app_state)
    model = app_state.forecaster
    select_cell(page, EVENING_CELL)
    click_widget(page.strength_buttons["w"])
    effect = np.nanmean(get_projected_ratings(app_state) / before) - 1
    app_state.forecaster_controller.start_tuning()
    assert app_state.forecaster is not model
    retuned = get_projected_ratings(app_state)
    press_keys("Delete")
    assert app_state.project.expert_settings.pins == {}
    assert np.nanmean(retuned / get_projected_ratings(app_state)) - 1 < effect / 2 < -0.002


def test_invalid_text_is_rejected_and_opening_a_cell_pins_nothing(
    knowledge_tab, app_state, error_messages
):
    select_cell(knowledge_tab.matrices_page, EVENING_CELL)
    press_keys("F2", "Return")
    enter_cell_text("7")
    assert error_messages == ["“7” is not w, w-m, m, m-sh, sh or a number from 0 to 1."]
    assert app_state.project.expert_settings.pins == {}


def test_every_matrix_can_be_filled_at_once_and_reset(knowledge_tab, app_state):
    page = knowledge_tab.matrices_page
    for step in page.step_buttons.values():
        click_widget(step)
        for view in filter(lambda view: view.isVisible(), page.views):
            view.setFocus()
            press_keys("Ctrl+A")
            enter_cell_text("0.45")
    pins = app_state.project.expert_settings.pins
    assert {ParameterKey.parse_key(key).part for key in pins} == set(MATRICES)
    assert (len(pins), set(pins.values())) == (18 + 6 + 6 * 9, {0.45})
    reset_displayed, reset_all, _, pin_published_news, *_ = page.reset_button.menu().actions()
    pin_published_news.trigger()
    assert page.views[0].matrix_model.cells[0].value == 0.96
    reset_displayed.trigger()
    assert len(app_state.project.expert_settings.pins) == len(pins) - 9
    reset_all.trigger()
    assert app_state.project.expert_settings.pins == {}


def test_pin_can_be_converted_to_a_prior_range(knowledge_tab, app_state, tuning_requests):
    page = knowledge_tab.matrices_page
    select_cell(page, EVENING_CELL)
    page.slider.setValue(20)
    assert app_state.project.expert_settings.pins == {EVENING_CELL.key: 0.2}
    click_widget(page.use_as_range_button)
    expert_settings = app_state.project.expert_settings
    assert (expert_settings.pins, expert_settings.ranges, len(tuning_requests)) == (
        {},
        {EVENING_CELL.key: "w"},
        1,
    )


def test_empty_project_shows_prior_matrices_and_placeholders(knowledge_tab, app_state, tmp_path):
    for name in map(knowledge_tab.pages.tabText, range(knowledge_tab.pages.count())):
        if name != "Tuning":
            knowledge_tab.pages.show_page(name)
    app_state.open_workspace(Workspace.create_file(tmp_path / "empty.daypart", Project()))
    assert (
        "two weeks" in knowledge_tab.pages.show_page("Tuning").query_stack.placeholder.advice.text()
    )
    for name in ("Composite rules", "Balance demand"):
        assert (
            "once the model is tuned"
            in knowledge_tab.pages.show_page(name).query_stack.placeholder.advice.text()
        )
    assert len(knowledge_tab.pages.show_page("Membership curves").curves) == 6
    assert (
        knowledge_tab.pages.show_page("Genres and times").genres_panel.genre_table.current_row.name
        == "All programmes"
    )
    page = knowledge_tab.pages.show_page("Matrices")
    click_widget(page.strength_buttons["sh"])
    assert "Never measured" in page.explanation_label.text()
    assert list(app_state.project.expert_settings.pins.values()) == ["sh"]


def test_a_pin_states_its_effect_on_the_week_and_is_never_said_to_have_none(
    knowledge_tab, app_state
):
    page, before = knowledge_tab.matrices_page, app_state.week_forecast.mean_rating
    select_cell(page, EVENING_CELL)
    click_widget(page.strength_buttons["w"])
    after, format_rating = (
        app_state.week_forecast.mean_rating,
        app_state.project.channel.format_rating,
    )
    assert after < 0.995 * before
    assert f"from {format_rating(before)} to {format_rating(after)}" in page.effect_label.text()
    assert "No effect" not in page.explanation_label.text()
    click_widget(page.release_button)
    assert not page.effect_label.isVisible()


def test_a_pin_beyond_anything_measured_is_flagged_here_and_in_the_grid(window, app_state):
    page = window.tabs.show_page("Knowledge").matrices_page
    for genre in app_state.forecaster.knowledge_base.genres:
        for column, strength in (("I", "sh"), ("D", "w")):
            key = EVENING_CELL._replace(genre=genre, row="Morning", column=column)
            page.show_cell(MatrixCell(key, 0, "m", 0, True, None))
            click_widget(page.strength_buttons[strength])
    warning = page.warning_label.text()
    assert warning.startswith("Pinned far above anything measured")
    window.tabs.show_page("Grid")
    assert window.grid.charts.views[3].chart.caveat == warning
    for hour, is_flagged in ((8, True), (21, False)):
        start = datetime.combine(app_state.selection.week, time(hour, 10))
        app_state.selection.navigate_to_time(start)
        QApplication.processEvents()
        assert window.grid.inspector.pin_warning_label.isVisible() == is_flagged
