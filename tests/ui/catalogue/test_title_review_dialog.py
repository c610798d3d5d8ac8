from history_builders import import_rows, make_evening_history, make_history_row

from daypart.core.schedule.catalogue import Title
from daypart.ui.catalogue.title_review_dialog import TitleReviewDialog


def test_questions_are_answered_in_turn_and_joins_are_undone(qtbot, create_app_state):
    rows = [*make_evening_history(7), make_history_row(2, "21:00", 60, "Doctros Row")]
    project = import_rows(rows, titles=[Title("Doctors Row", 55), Title("The Quiz", 55)])
    app_state = create_app_state(project)
    dialog = TitleReviewDialog(app_state)
    qtbot.addWidget(dialog)
    dialog.show()
    qtbot.waitUntil(lambda: dialog.tabs.tabText(0) == "To review (2)")

    dialog.same_button.click()
    assert app_state.project.aliases == {"Doctros Row": "Doctors Row"}
    qtbot.waitUntil(lambda: dialog.tabs.tabText(0) == "To review (1)")
    dialog.different_button.click()
    qtbot.waitUntil(lambda: dialog.tabs.tabText(0) == "To review (0)")
    assert {"Quiz", "The Quiz"} <= app_state.project.catalogue.keys()

    dialog.joined_table.selectRow(0)
    dialog.separate_button.click()
    qtbot.waitUntil(lambda: dialog.tabs.tabText(1) == "Joined (0)")
    assert "Doctros Row" in set(app_state.project.history["title"])
    assert dialog.tabs.tabText(0) == "To review (0)"

    for _ in range(3):
        app_state.undo_edit()
    assert app_state.project == project
