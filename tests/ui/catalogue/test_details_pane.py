from datetime import date

import pytest
from history_builders import import_rows, make_datetime, make_evening_history, make_history_row
from PySide6.QtWidgets import QLineEdit
from ui_driver import (
    activate_window,
    click_menu_item,
    click_widget,
    get_open_dialog,
    press_keys,
    type_text,
)

from daypart.core.project.channel_edits import choose_channel
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.seasons import get_season_lengths


@pytest.fixture(scope="module")
def project():
    """The film Heist has 2 runs. It aired once on One, and is planned on One and then on Two."""
    rows = [*make_evening_history(14), make_history_row(3, "21:00", 120, "Heist", rating=7.0)]
    rows += [make_history_row(day, "19:00", 30, "Cartoon", channel="Two") for day in range(14)]
    project = choose_channel(import_rows(rows), "Two")
    heist = Title("Heist", 100, "Film", licences=(Licence(runs=2, counted_from=date(2026, 1, 1)),))
    project = merge_imported_data(project, titles=[heist])
    for name, day in (("Two", 60), ("One", 50)):
        project = project.switch_channel(name)
        airing = Airing(make_datetime(day, "21:00"), 120, "Heist")
        project = project.replace_plan(project.plan.replace_airings(put=[airing]))
    return project


@pytest.fixture
def tab(open_window, create_app_state, project, monkeypatch):
    app_state = create_app_state(project)
    monkeypatch.setattr(app_state.forecaster_controller, "start_tuning", lambda: None)
    return open_window(app_state).tabs.show_page("Catalogue")


def get_catalogue(tab):
    return tab.window().app_state.project.catalogue


def get_index(table, row, heading):
    headings = [column.heading for column in table.row_model.columns]
    return table.row_model.index(row, headings.index(heading))


def list_cells(table, heading):
    return [get_index(table, row, heading).data() for row in range(len(table.row_model.rows))]


def edit_cell(table, row, heading, text):
    table.setFocus()
    table.setCurrentIndex(get_index(table, row, heading))
    press_keys("F2", "Ctrl+A")
    type_text(text)
    press_keys("Return", "Shift")


def choose_menu_item(tab, menu, prefix):
    menu.popup(tab.mapToGlobal(tab.rect().center()))
    click_menu_item(prefix)


def submit_terms(tab, **texts):
    form = get_open_dialog()
    for key, text in texts.items():
        form.findChild(QLineEdit, key).setText(text)
    press_keys("Return")
    return form


def test_airings_of_all_own_channels_share_the_runs_and_open_in_the_grid(tab):
    tab.table.select_names({"Heist"})
    pane, app_state = tab.details_pane, tab.window().app_state
    assert list_cells(pane.airing_table, "Channel") == ["One", "One", "Two"]
    assert list_cells(tab.table, "Aired on") == ["Two", "One", "One", "One", "One"]
    assert float(list_cells(pane.airing_table, "Rating")[0]) == 7
    statuses = list_cells(pane.airing_table, "Status")
    assert statuses == ["Aired", "Planned", "Heist has used its 2 runs"]

    edit_cell(pane.licence_table, 0, "Runs", "4")
    assert list_cells(pane.airing_table, "Status")[-1] == "Planned"
    assert list_cells(pane.licence_table, "Left after plan") == ["1"]
    assert pane.licence_table.hasFocus()

    pane.airing_table.setFocus()
    pane.airing_table.setCurrentIndex(get_index(pane.airing_table, 2, "Day"))
    press_keys("Delete", "Return")
    assert app_state.project.channel.name == "Two"
    assert [airing.title for airing in app_state.selection.airings] == ["Heist"]


def test_licences_are_added_changed_and_removed(tab):
    tab.table.select_names({"Heist", "Quiz"})
    choose_menu_item(tab, tab.rights_menus.licences_menu, "Add Licence")
    form = submit_terms(tab, available_from="2028-03-01", available_to="2028-02-01", runs="3")
    assert "end before they begin" in form.error_label.text()
    submit_terms(tab, available_to="2028-04-01")
    activate_window(tab)
    choose_menu_item(tab, tab.rights_menus.licences_menu, "Change Terms")
    submit_terms(tab, cost="50")
    activate_window(tab)
    assert [(lic.runs, lic.cost) for lic in get_catalogue(tab)["Heist"].licences] == [
        (2, 50),
        (3, 50),
    ]

    tab.table.select_names({"Quiz"})
    pane = tab.details_pane
    assert list_cells(pane.licence_table, "Status") == ["Not begun"]
    pane.licence_table.selectRow(0)
    click_widget(pane.remove_licence_button)
    assert not get_catalogue(tab)["Quiz"].is_licensed


def test_hold_is_shown_until_it_is_released(tab):
    tab.table.select_names({"Heist"})
    choose_menu_item(tab, tab.rights_menus.licences_menu, "Put on Hold")
    get_open_dialog()
    type_text("<b>dispute")
    press_keys("Return")
    pane = tab.details_pane
    assert pane.rights_label.text() == "On hold: <b>dispute"
    assert list_cells(pane.airing_table, "Status")[1] == "Heist is on hold: <b>dispute"
    click_widget(pane.release_button)
    assert not get_catalogue(tab)["Heist"].hold
    assert not pane.release_button.isVisible()


def test_reruns_are_allowed_in_one_undo_step(tab, project):
    def list_rerun_names():
        return sorted(name for name, title in get_catalogue(tab).items() if title.allows_reruns)

    choose_menu_item(tab, tab.rights_menus.reruns_menu, "Of the Whole History")
    assert list_rerun_names() == ["Harbour", "Quiz"]
    tab.window().app_state.undo_edit()
    assert get_catalogue(tab) == project.catalogue
    tab.table.select_names({"Cartoon"})
    click_widget(tab.details_pane.reruns_button)
    assert list_rerun_names() == ["Cartoon"]
    choose_menu_item(tab, tab.rights_menus.reruns_menu, "Withdraw")
    assert list_rerun_names() == []


def test_seasons_are_added_edited_and_removed(tab):
    tab.table.select_names({"Harbour"})
    pane = tab.details_pane
    pane.pages.setCurrentIndex(1)
    click_widget(pane.add_season_button)
    get_open_dialog()
    press_keys("Up", "Return")
    activate_window(tab)
    edit_cell(pane.season_table, 0, "Episodes", "12")
    assert get_season_lengths(get_catalogue(tab)["Harbour"]) == {1: 12, 2: 10}
    # Episodes 11 and 12, and the repeat of episode 10.
    assert list_cells(pane.season_table, "Episodes planned") == ["3", "10"]
    pane.season_table.selectRow(1)
    click_widget(pane.remove_season_button)
    assert list_cells(pane.season_table, "Season") == ["1"]
