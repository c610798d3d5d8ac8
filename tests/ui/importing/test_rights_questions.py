from history_builders import import_rows, make_evening_history
from licensed_titles import create_title
from ui_driver import press_keys

from daypart.core.project.project import Project
from daypart.ui.importing.dialog import ImportDialog


def test_new_catalogue_that_lacks_a_title_asks_before_importing(
    open_window, create_app_state, qtbot, tmp_path
):
    window = open_window(create_app_state(Project()))
    app_state = window.app_state
    titles = [create_title("Heist", 100, runs=3)]
    app_state.apply_edit("Import", import_rows(make_evening_history(7), titles=titles))
    (path := tmp_path / "catalogue.csv").write_text("title,minutes,runs left\nQuiz,50,9\n")
    dialog = ImportDialog(app_state, window, [path], on_offer=False)
    dialog.open()
    qtbot.waitUntil(lambda: not dialog.preview_queue.is_pending())
    questions = dialog.rights_questions
    assert "Heist" in questions.unlisted_label.text()
    assert "Quiz" in questions.runs_label.text()
    assert not dialog.ok_button.isEnabled()
    questions.unlisted_choice.setCurrentText("Put them on hold")
    questions.runs_choice.setCurrentText("Runs are those left on")
    dialog.ok_button.click()
    project = app_state.project
    assert project.catalogue["Heist"].hold
    assert project.catalogue["Quiz"].licences[0].counted_from == project.plan.first_day


def test_planner_without_catalogue_offers_reruns_as_one_undo_step(open_window, create_app_state):
    window = open_window(create_app_state(Project()))
    app_state, panel = window.app_state, window.proposal_panel
    app_state.apply_edit("Import", import_rows(make_evening_history(14)))
    press_keys("F5")
    assert panel.reruns_button.text() == "Allow reruns of 2 titles"
    panel.reruns_button.click()
    catalogue = app_state.project.catalogue
    assert {name for name, title in catalogue.items() if title.is_licensed} == {"Harbour", "Quiz"}
    assert panel.reruns_button.isHidden()
    app_state.undo_edit()
    assert not any(title.is_licensed for title in app_state.project.catalogue.values())
