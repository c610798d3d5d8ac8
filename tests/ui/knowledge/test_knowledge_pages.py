import csv
from dataclasses import replace

import pytest
from openpyxl import load_workbook
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from ui_driver import (
    LEFT_BUTTON,
    NO_MODIFIER,
    activate_window,
    click_widget,
    get_open_dialog,
    press_keys,
    type_text,
)

from daypart.core.fuzzy.parameter_layout import ParameterKey
from daypart.core.fuzzy.rules.rule_base import RULE_INPUTS
from daypart.core.fuzzy.tuning.fit import TUNING_ROUNDS, LossHistory
from daypart.ui.knowledge.controller import KnowledgeBaseController


def drag_handle(plot, handle, distance):
    def map_to_viewport(shift):
        position = handle.pos() + QPointF(shift, 0)
        return plot.mapFromScene(plot.getViewBox().mapViewToScene(position))

    path = [map_to_viewport(distance * fraction) for fraction in (0, 0.5, 1)]
    QTest.mouseMove(plot.viewport(), path[0])
    QTest.mousePress(plot.viewport(), LEFT_BUTTON, NO_MODIFIER, path[0])
    for waypoint in path[1:]:
        QTest.qWait(20)
        QTest.mouseMove(plot.viewport(), waypoint)
    QTest.mouseRelease(plot.viewport(), LEFT_BUTTON, NO_MODIFIER, path[-1])
    QTest.qWait(10)


def submit_form(button, text=""):
    click_widget(button)
    get_open_dialog()
    type_text(text)
    press_keys("Return")
    activate_window(button)


def test_a_curve_is_dragged_by_its_peak_and_its_shoulder(knowledge_tab, app_state):
    page = knowledge_tab.pages.show_page("Membership curves")
    before = app_state.week_forecast.mean_rating
    QTest.qWait(10)
    term = page.table.row_model.rows[4]
    drag_handle(page.plot, page.curves[4].peak_handle, 2)
    drag_handle(page.plot, page.curves[4].shoulder_handle, 0.5)
    assert app_state.project.expert_settings.pins == {
        term.centre.key: pytest.approx(term.centre.value + 2, abs=0.1),
        term.width.key: pytest.approx(term.width.value + 1, abs=0.15),
    }
    assert app_state.week_forecast.mean_rating != before
    page.table.select_key(term.name)
    click_widget(page.release_button)
    assert app_state.week_forecast.mean_rating == before


def test_a_curve_is_typed_within_its_limits(knowledge_tab, app_state, error_messages):
    page = knowledge_tab.pages.show_page("Membership curves")
    click_widget(page.variable_buttons["Score"])
    for text in ("9", "4,5"):
        page.table.row_model.setData(page.table.row_model.index(1, 1), text)
    assert error_messages == ["“9” is not a number from 3.5 to 6.5."]
    assert app_state.project.expert_settings.pins == {
        ParameterKey("score", "", "St", "centre").key: 4.5
    }
    for variable_button in page.variable_buttons.values():
        click_widget(variable_button)
        assert len(page.curves) == len(page.table.row_model.rows) > 1


def test_genres_are_added_filled_renamed_and_merged(knowledge_tab, app_state, tuning_requests):
    panel = knowledge_tab.pages.show_page("Genres and times").genres_panel
    submit_form(panel.add_button, "<b>Quiz")
    assert (panel.genre_table.current_row.name, panel.genre_table.current_row.titles) == (
        "<b>Quiz",
        (),
    )
    panel.genre_table.select_key("Sport")
    panel.title_table.selectRow(0)
    (title,) = panel.title_table.get_selected_rows()
    click_widget(panel.move_button)
    get_open_dialog()
    press_keys("End", "Return")
    activate_window(panel)
    assert app_state.project.catalogue[title].genre == "<b>Quiz"
    panel.genre_table.select_key("Series")
    click_widget(panel.rename_button)
    form = get_open_dialog()
    type_text("film")
    press_keys("Return")
    assert "already a genre" in form.error_label.text()
    press_keys("Ctrl+A")
    type_text("Drama")
    press_keys("Return")
    activate_window(panel)
    submit_form(panel.merge_button)
    assert (panel.genre_table.current_row.name, panel.genre_table.current_row.aliases) == (
        "Children",
        ("Series", "Drama"),
    )
    assert len(tuning_requests) == 4
    click_widget(panel.restore_button)
    assert app_state.project.expert_settings.renamed_genres == {}


def test_a_new_time_of_day_gets_a_row_in_the_matrix(knowledge_tab, app_state):
    submit_form(knowledge_tab.pages.show_page("Genres and times").times_panel.add_button, "Late")
    rows = [
        matrix_cell.parameter.row
        for matrix_cell in knowledge_tab.pages.show_page("Matrices").views[0].matrix_model.cells
    ]
    assert rows[::3][-3:] == ["Evening", "Late", "Night"]


def test_tuning_plots_progress_and_stop_keeps_the_best_so_far(knowledge_tab, app_state):
    page, point_counts = knowledge_tab.pages.show_page("Tuning"), []
    days = page.error_table.row_model.rows
    assert [errors.day_type for errors in days] == ["All days", "Weekdays", "Weekends"]
    assert days[0].error_reduction > 0.35
    assert len(page.curve.yData) == TUNING_ROUNDS + 1

    def record_progress(progress):
        if isinstance(progress.partial_result, LossHistory):
            point_counts.append(len(page.curve.yData))
            if len(point_counts) == 4:
                page.stop_button.click()

    app_state.forecaster_controller.tuning_progressed.connect(record_progress)
    click_widget(page.restart_button)
    losses = app_state.forecaster.knowledge_base.losses
    assert (point_counts, len(losses)) == ([2, 3, 4, 5], 5)
    assert losses[-1] < losses[0] / 4
    assert not page.stop_button.isEnabled()

    worst = page.disagreement_table.current_row
    click_widget(page.show_cell_button)
    assert knowledge_tab.matrices_page.isVisible()
    assert knowledge_tab.matrices_page.sentence_label.text() == f"{worst.sentence}."
    assert "The data disagree" in knowledge_tab.matrices_page.explanation_label.text()


def test_the_rules_that_fire_follow_the_selected_slot(knowledge_tab, app_state):
    evening = next(
        a for a in app_state.week_forecast.airings if a.start.weekday() == 5 and a.start.hour > 19
    )
    app_state.selection.select_airings([evening.id])
    page = knowledge_tab.pages.show_page("Composite rules")
    genre = app_state.project.catalogue[evening.title].genre
    assert [(rule.variable, rule.genre) for rule in page.firing_table.row_model.rows] == [
        (v, genre) for v in RULE_INPUTS
    ]
    assert evening.title in page.slot_combo.currentText()
    assert page.day_buttons["Weekend"].isChecked()
    page.slot_combo.setFocus()
    press_keys("Home")
    assert app_state.selection.airings == app_state.week_forecast.airings[:1]
    assert page.day_buttons["Weekdays"].isChecked()

    click_widget(
        page.demand_bands, page.demand_bands.get_range_rect(2, 1200, 1201).center().toPoint()
    )
    first = page.query.result.genres[0]
    assert (
        page.tree.currentItem()
        is page.tree.rule_items[page.query.result.find_demand_rule(first, False, 1200)]
    )
    page.by_class_checkbox.setChecked(True)
    page.supported_checkbox.setChecked(True)
    page.search_input.setText("news")
    assert {(rule.genre, rule.support > 0) for rule in page.tree.rule_items} == {("News", True)}


def test_rule_export_escapes_formula_like_names(knowledge_tab, app_state, tmp_path, error_messages):
    model = app_state.forecaster
    genre_mapping = replace(
        model.knowledge_base.genre_mapping, names=("=1+1", *model.knowledge_base.genres[1:])
    )
    app_state.forecaster = replace(
        model, knowledge_base=replace(model.knowledge_base, genre_mapping=genre_mapping)
    )
    page = knowledge_tab.pages.show_page("Composite rules")
    rules = page.query.result.rules
    for name in ("rules.xlsx", "rules.csv", "rules.doc"):
        KnowledgeBaseController(app_state).export_rules(tmp_path / name)
    assert error_messages == ["rules.doc was not written: rules are saved as .xlsx or .csv."]
    workbook = load_workbook(tmp_path / "rules.xlsx", data_only=True)
    rows = list(map(list, workbook["Rules"].values))[3:]
    assert rows == [
        [rule.variable, rule.genre, rule.premise, rule.conclusion, rule.support] for rule in rules
    ]
    assert workbook.sheetnames == ["Rules", "Slots", "Agreement"]
    with (tmp_path / "rules.csv").open(encoding="utf-8-sig") as file:
        csv_rows = list(csv.DictReader(file))
    assert (len(csv_rows), csv_rows[0]["genre"]) == (len(rules), "'=1+1")


def test_balance_demand_shows_both_timetables_and_puts_an_offer_in_the_grid(
    knowledge_tab, app_state
):
    page = knowledge_tab.pages.show_page("Balance demand")
    click_widget(page.day_buttons["Weekend"])
    assert {
        balance.slot.typical_airing.start.weekday() for balance in page.table.row_model.rows
    } <= {5, 6, 0}
    click_widget(page.day_buttons["Weekday"])
    balance = next(
        balance
        for balance in page.table.row_model.rows
        if balance.offer and not balance.offer.is_current
    )
    page.table.select_key(balance.slot.minute)
    assert balance.slot.typical_airing.title in page.detail.text()
    page.offer_menu.actions()[0].trigger()
    assert page.table.current_row.slot.typical_airing.title in balance.offer.titles
    click_widget(page.show_in_grid_button)
    assert app_state.selection.airings[0].title in balance.offer.titles
