from history_builders import import_rows, make_history_row
from ui_driver import get_open_dialog, press_keys, type_text

from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.services.genre_assignment import GenreQueue

SLOTS = [
    ("06:00", 180, "Breakfast News"),
    ("20:00", 120, "Harbour Mystery"),
    ("12:00", 60, "Lunchtime News"),
    ("22:00", 50, "Valley Mystery"),
    ("16:00", 30, "Zebra Club"),
    ("17:00", 10, "Allotments"),
]


def test_genres_are_given_in_order_of_airtime_with_learned_and_listed_suggestions(
    qtbot, open_window, create_app_state
):
    project = import_rows([make_history_row(day, *slot) for day in range(7) for slot in SLOTS])
    listing = make_history_row(8, "09:00", 30, "ZEBRA CLUB", channel="Two", genre="Cartoons")
    project = import_rows([listing], project, kind="schedule")
    app_state = create_app_state(project)
    app_state.forecaster_controller.tune_if_stale = lambda: None
    open_window(app_state).tabs.show_page("Catalogue").genres_action.trigger()
    dialog = get_open_dialog()
    qtbot.waitUntil(dialog.table.hasFocus)
    assert [row.name for row in dialog.table.row_model.rows] == [name for *_, name in SLOTS]
    assert dialog.coverage_label.text().startswith("0% of")

    press_keys("1", "2")
    assert [row.genre for row in dialog.table.row_model.rows[:3]] == ["News", "Series", ""]
    suggestions = [row.suggestion for row in dialog.table.row_model.rows]
    assert suggestions[2:5] == ["News", "Series", "Cartoons"]
    assert dialog.coverage_label.text() == "67% of recent airtime has a genre."
    press_keys("Return", "Return", "Return")
    dialog.genre_input.setFocus()
    type_text("Gardening")
    press_keys("Return", "Up", "Up", "Backspace", "Esc")
    genres = [app_state.project.catalogue[name].genre for *_, name in SLOTS]
    assert genres == ["News", "Series", "News", "", "Cartoons", "Gardening"]
    app_state.undo_edit()
    assert app_state.project == project


def test_a_catalogue_without_ratings_gets_suggestions_from_its_names():
    titles = [Title("Morning News", 30, "News"), Title("Big Match", 90, "Sport")]
    titles.append(Title("Evening News", 30))
    queue = GenreQueue(Project(catalogue={title.name: title for title in titles}))
    assert [(row.name, row.suggestion) for row in queue.list_rows({})] == [("Evening News", "News")]
    assert queue.compute_coverage({}) == 0
