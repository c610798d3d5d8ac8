from datetime import timedelta

import pytest
from evening_channel import create_evening_project
from history_builders import MONDAY, import_rows, make_evening_history, make_history_row
from ui_driver import activate_window, click_widget, get_open_dialog, press_keys, type_text


@pytest.fixture
def open_catalogue_tab(open_window, create_app_state):
    def create_tab(project):
        window = open_window(create_app_state(project))
        tab = window.tabs.show_page("Catalogue")
        tab.table.setFocus()
        return window.app_state, tab

    return create_tab


def get_title_names(tab):
    return [title.name for title in tab.table.row_model.rows]


def get_cell_index(tab, name, heading):
    headings = [column.heading for column in tab.table.row_model.columns]
    return tab.table.row_model.index(get_title_names(tab).index(name), headings.index(heading))


def click_cell(tab, name, heading="Title"):
    tab.table.scrollTo(index := get_cell_index(tab, name, heading))
    click_widget(tab.table.viewport(), tab.table.visualRect(index).center())


def test_table_shows_remaining_episodes_finale_and_planned_count(open_catalogue_tab):
    _, tab = open_catalogue_tab(create_evening_project())
    assert get_cell_index(tab, "Harbour", "Episodes left").data() == "13"
    assert get_cell_index(tab, "Harbour", "Finale").data() == str(MONDAY + timedelta(16))
    assert get_cell_index(tab, "News", "Planned").data() == "35"


def test_search_ignores_case_and_accents_in_any_script(open_catalogue_tab):
    titles = ["Café Noir", "Новини", "חדשות", "新聞", "=1+1"]
    rows = [make_history_row(day, "20:00", 60, title) for day, title in enumerate(titles)]
    _, tab = open_catalogue_tab(import_rows(rows))
    for title, query in zip(titles, ["CAFE", "новин", "חדש", "聞", "1+1"], strict=True):
        press_keys("Ctrl+F", "Ctrl+A")
        type_text(query)
        assert get_title_names(tab) == [title]


def test_genre_shortcut_sets_genre_and_selects_next_title(open_catalogue_tab):
    app_state, tab = open_catalogue_tab(import_rows(make_evening_history(14)))
    tab.filters.category_selector.setCurrentText("Without a genre")
    click_cell(tab, "Harbour")
    press_keys("Ctrl+2", "Ctrl+1", "Ctrl+3")
    genres = {name: title.genre for name, title in app_state.project.catalogue.items()}
    assert genres == {"Harbour": "Series", "News": "News", "Quiz": "Entertainment"}


def test_cell_edit_applies_to_all_selected_titles_in_one_undo_step(open_catalogue_tab):
    app_state, tab = open_catalogue_tab(create_evening_project())
    before = app_state.project
    click_cell(tab, "Comedy", "Score")
    press_keys("Shift+Down", "Shift+Down", "F2")
    type_text("3")
    press_keys("Return", "Shift")
    changed_names = {
        name for name, title in app_state.project.catalogue.items() if title.score == 3
    }
    assert changed_names == {"Comedy", "Harbour", "Late Talk"}
    app_state.undo_edit()
    assert app_state.project.catalogue == before.catalogue


def test_invalid_value_keeps_dialog_open_with_error(open_catalogue_tab):
    app_state, tab = open_catalogue_tab(create_evening_project())
    click_cell(tab, "Comedy")
    press_keys("Ctrl+Return")
    form = get_open_dialog()
    form.inputs["episodes"].setText("12")
    form.inputs["continuing"].setText("Yes")
    press_keys("Return")
    assert "cannot both" in form.error_label.text()
    assert form.isVisible()
    assert not app_state.workspace.undo_label


def test_merge_applies_to_history_plan_and_later_imports(open_catalogue_tab):
    rows = make_evening_history(14)
    next(record for record in reversed(rows) if record["title"] == "News")["title"] = "Evening News"
    app_state, tab = open_catalogue_tab(import_rows(rows))
    tab.filters.search_input.setText("news")
    assert sorted(get_title_names(tab)) == ["Evening News", "News"]
    press_keys("Ctrl+A", "Ctrl+M")
    get_open_dialog()
    press_keys("Return")
    activate_window(tab)
    reimported = import_rows([make_history_row(14, "19:00", 60, "Evening News")], app_state.project)
    assert (
        set(reimported.history["title"]) == set(reimported.catalogue) == {"News", "Harbour", "Quiz"}
    )
    assert "Evening News" not in {airing.title for airing in app_state.project.plan.airings}


def test_only_unscheduled_title_can_be_removed(qtbot, open_catalogue_tab):
    app_state, tab = open_catalogue_tab(create_evening_project())
    click_cell(tab, "Comedy")
    press_keys("Delete")
    assert "Comedy" not in app_state.project.catalogue
    click_cell(tab, "News")
    with qtbot.waitSignal(app_state.error_reported) as failure:
        press_keys("Delete")
    assert "“News” is scheduled" in failure.args[0]
    assert "News" in app_state.project.catalogue


def test_table_shows_airing_history(open_catalogue_tab):
    rows = [make_history_row(day, "20:00", 60, "News") for day in range(3)]
    app_state, tab = open_catalogue_tab(import_rows(rows))
    expected_rating = app_state.project.channel.format_rating(rows[0]["rating"])
    assert get_cell_index(tab, "News", "Times aired").data() == "3"
    assert get_cell_index(tab, "News", "Last aired").data() == str(MONDAY + timedelta(2))
    assert get_cell_index(tab, "News", "Mean rating").data() == expected_rating
