from evening_channel import create_evening_project, get_airing
from history_builders import make_datetime

from daypart.core.history.edit_archive import ArchivedAiring, EditArchive
from daypart.core.schedule.plan import Airing
from daypart.ui.scenarios.archived_edits_dialog import ArchivedEditsDialog


def test_selected_edits_are_restored_or_discarded_as_undo_steps(qtbot, create_app_state):
    project = create_evening_project()
    edits = (
        ArchivedAiring(Airing(make_datetime(-3, "20:00"), 60, "Gala"), "outside_plan"),
        ArchivedAiring(Airing(make_datetime(1, "19:00"), 60, "Match"), "replaced"),
    )
    project = project.replace_edit_archive(project.scenario, EditArchive(edits))
    app_state = create_app_state(project)
    dialog = ArchivedEditsDialog(app_state)
    qtbot.addWidget(dialog)
    dialog.show()
    qtbot.waitUntil(lambda: len(dialog.table.row_model.rows) == 2)

    dialog.table.selectRow(1)
    dialog.restore_button.click()
    assert get_airing(app_state.project, 1, "19:00").title == "Match"
    qtbot.waitUntil(lambda: len(dialog.table.row_model.rows) == 1)

    dialog.table.selectRow(0)
    assert not dialog.restore_button.isEnabled()
    dialog.discard_button.click()
    assert not app_state.project.edit_archives

    app_state.undo_edit()
    app_state.undo_edit()
    assert app_state.project == project
