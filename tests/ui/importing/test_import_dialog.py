from datetime import date

import pytest
from openpyxl import load_workbook
from PySide6.QtCore import QDate, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog
from sample_files import write_text

from daypart.core.importing.file_layout import FileLayout
from daypart.core.project.project import Project
from daypart.core.storage.backups import get_backup_directory, list_backups, load_backup
from daypart.ui.exporting.export_job import export_weeks
from daypart.ui.importing.actions import import_files
from daypart.ui.importing.dialog import ImportDialog
from daypart.ui.state.forecaster_controller import ForecasterController

RATINGS_CSV = "date,start,title,rating\n" + "".join(
    f"2027-01-{day},19:00,<b>Live</b>,5.5\n2027-01-{day},20:00,Quiz,4.5\n" for day in range(11, 18)
)


@pytest.fixture(autouse=True)
def _disable_tuning(monkeypatch):
    monkeypatch.setattr(ForecasterController, "start_tuning", lambda controller: None)


@pytest.fixture
def empty_window(open_window, create_app_state):
    return open_window(create_app_state(Project()))


@pytest.fixture
def open_preview(qtbot, tmp_path):
    """A function that opens the import dialog on paths or CSV texts and waits for their
    previews.
    """

    def open_dialog(window, *files, **options):
        paths = [
            write_text(tmp_path / f"file {n}.csv", source) if isinstance(source, str) else source
            for n, source in enumerate(files)
        ]
        return wait_until_idle(qtbot, import_files(window.app_state, window, paths, **options))

    return open_dialog


def wait_until_idle(qtbot, dialog):
    qtbot.waitUntil(
        lambda: not dialog.preview_queue.is_pending() and not dialog.progress.isVisible(),
        timeout=60_000,
    )
    return dialog


def select_option(box, value):
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())


def test_a_dropped_file_is_previewed_imported_and_undone(empty_window, qtbot, tmp_path):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(write_text(tmp_path / "week.csv", RATINGS_CSV))])
    button_and_modifiers = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    empty_window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime_data, *button_and_modifiers)
    )
    qtbot.waitUntil(lambda: empty_window.findChild(ImportDialog) is not None)
    dialog = wait_until_idle(qtbot, empty_window.findChild(ImportDialog))
    assert dialog.page.headline.text() == "14 broadcasts, 11 Jan 2027 to 17 Jan 2027"
    assert dialog.page.parsed_table.row_model.rows[0] == (
        "2027-01-11",
        "19:00",
        "<b>Live</b>",
        "5.5",
    )
    qtbot.keyClicks(dialog.name, "Harbour TV")
    dialog.ok_button.click()
    app_state = empty_window.app_state
    assert (app_state.project.channel.name, app_state.selection.week) == (
        "Harbour TV",
        date(2027, 1, 18),
    )
    assert app_state.workspace.undo_label == "Import week.csv"
    app_state.undo_edit()
    assert app_state.project == Project()


def test_project_is_backed_up_before_import(empty_window, open_preview):
    app_state = empty_window.app_state
    open_preview(empty_window, RATINGS_CSV).ok_button.click()
    (backup,) = list_backups(app_state.workspace.path)
    assert (backup.reason, load_backup(backup)) == ("before import", Project())
    assert len(app_state.project.history) == 14


def test_failed_backup_stops_import_and_keeps_dialog_open(empty_window, open_preview, qtbot):
    app_state = empty_window.app_state
    backup_directory = get_backup_directory(app_state.workspace.path)
    backup_directory.parent.mkdir(exist_ok=True)
    backup_directory.touch()
    dialog = open_preview(empty_window, RATINGS_CSV)
    with qtbot.waitSignal(app_state.error_reported) as blocker:
        dialog.ok_button.click()
    assert "No backup could be made" in blocker.args[0]
    assert app_state.project == Project()
    assert dialog.isVisible()


def test_cancelling_changes_nothing(empty_window, open_preview):
    open_preview(empty_window, RATINGS_CSV).reject()
    assert empty_window.app_state.project == Project()


def test_layout_correction_applies_to_matching_files_and_is_saved(
    empty_window, open_preview, qtbot
):
    text = "Dyddiad,Amser,Math,Enw,Nifer\n2027-01-{0},19:00,Drama un,Alpha,3\n"
    dialog = open_preview(empty_window, text.format(11), text.format(12))
    assert dialog.page.kind_box.currentText() == "Schedule"
    select_option(dialog.page.kind_box, "history")
    select_option(wait_until_idle(qtbot, dialog).page.column_mapping.role_boxes["Enw"], "title")
    assert (
        wait_until_idle(qtbot, dialog).page.column_mapping.role_boxes["Math"].currentText()
        == "Not used"
    )
    dialog.ok_button.click()
    assert empty_window.app_state.project.history["title"].tolist() == ["Alpha", "Alpha"]
    second_dialog = open_preview(empty_window, text.format(13))
    assert second_dialog.page.parsed_table.row_model.rows == (
        ("2027-01-13", "19:00", "Alpha", "3"),
    )
    second_dialog.reset_button.click()
    assert wait_until_idle(qtbot, second_dialog).page.kind_box.currentText() == "Schedule"


def test_ambiguity_shows_the_option_that_resolves_it(empty_window, open_preview, qtbot):
    dialog = open_preview(empty_window, "Time,Monday,Tuesday\n19:00,News,Quiz\n20:00,Film,Sport\n")
    page = dialog.page
    assert "Give its first day" in page.headline.text()
    assert page.layout_tabs.currentWidget() is page.layout_form
    assert page.result_tabs.currentWidget() is page.file_cells
    assert not dialog.ok_button.isEnabled()
    page.layout_form.first_day_edit.setDate(QDate(2030, 3, 4))
    wait_until_idle(qtbot, dialog).ok_button.click()
    assert empty_window.app_state.selection.week == date(2030, 3, 4)
    assert [a.title for a in empty_window.app_state.week_forecast.airings[:4]] == [
        "News",
        "Film",
        "Quiz",
        "Sport",
    ]


def test_enter_in_an_option_applies_it_without_importing(empty_window, open_preview, qtbot):
    dialog = open_preview(empty_window, RATINGS_CSV)
    dialog.page.layout_tabs.setCurrentWidget(dialog.page.layout_form)
    line_edit = dialog.page.layout_form.line_edits["channel"]
    line_edit.setFocus()
    qtbot.keyClicks(line_edit, "One\r")
    assert wait_until_idle(qtbot, dialog).page.headline.text().endswith(", One")
    assert dialog.isVisible()


def test_invalid_file_does_not_block_others_and_data_tab_lists_skipped_rows(
    empty_window, open_preview
):
    tab = empty_window.tabs.show_page("Data")
    assert tab.currentWidget() is tab.empty_state
    dialog = open_preview(empty_window, "%PDF-1.7", RATINGS_CSV + "2027-01-17,late,Film,1\n")
    assert "it is a PDF" in dialog.page.headline.text()
    dialog.file_tabs.setCurrentIndex(1)
    assert dialog.page.result_tabs.tabText(2) == "Left out (1)"
    assert dialog.ok_button.text() == "Import 1 of 2"
    dialog.ok_button.click()
    assert "14 broadcasts" in tab.coverage.summary.text()
    assert [row.place for row in tab.skipped_table.row_model.rows] == ["row 16"]
    tab.toggle_button.click()
    assert empty_window.app_state.project.history.empty
    assert tab.toggle_button.text() == "Use Again"
    tab.toggle_button.click()
    assert len(empty_window.app_state.project.history) == 14


def test_a_layout_is_saved_for_the_command_line(empty_window, open_preview, tmp_path, monkeypatch):
    path = tmp_path / "layout.json"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    open_preview(empty_window, RATINGS_CSV).save_layout_button.click()
    assert FileLayout.from_json(path.read_text()).columns["rating"] == "rating"


def test_titles_on_offer_are_not_licensed(empty_window, open_preview):
    open_preview(empty_window, "title,minutes\nFilm,90\n", on_offer=True).ok_button.click()
    assert empty_window.app_state.project.catalogue["Film"].source == "candidate"


def test_importing_edited_workbook_applies_its_edits(
    open_window, create_app_state, small_project, open_preview, tmp_path
):
    window = open_window(create_app_state(small_project))
    export_weeks(
        path := tmp_path / "week.xlsx", small_project, None, window.app_state.selection.week
    )
    workbook = load_workbook(path)
    next(
        cell for cell in workbook.worksheets[0]["C"][8:] if "\n" in str(cell.value)
    ).value = "Special"
    workbook.save(path)
    dialog = open_preview(window, path)
    assert "with 1 edit," in dialog.page.summary.text()
    dialog.ok_button.click()
    assert [a.title for a in window.app_state.week_forecast.airings].count("Special") == 1
    assert window.app_state.project.imports == small_project.imports


def test_importing_real_data_into_demo_creates_new_project(
    open_window, create_app_state, small_project, open_preview, shared_directory, qtbot
):
    window = open_window(create_app_state(small_project, inline=False))
    dialog = open_preview(
        window, *sorted((shared_directory / "data" / "exports").glob("taiwan-*.xlsx"))
    )
    assert "project of its own" in dialog.page.summary.text()
    dialog.audience.setCurrentText("15-44歲")
    with qtbot.waitSignal(dialog.accepted, timeout=60_000):
        dialog.ok_button.click()
    app_state = window.app_state
    assert (len(app_state.project.history), app_state.project.channel.audience) == (
        861 + 841,
        "15-44歲",
    )
    assert not app_state.project.channel.simulated
    assert app_state.selection.week == date(2024, 12, 2)
    assert sum(airing.minutes for airing in app_state.week_forecast.airings) == 7 * 1440


def test_question_is_answered_with_a_button(empty_window, open_preview, qtbot):
    dialog = open_preview(empty_window, RATINGS_CSV.replace("2027-01-14,20:00", "2027-10-14,20:00"))
    assert "row 9 is dated 14 Oct 2027" in dialog.page.headline.text()
    assert not dialog.preview_queue.ready_previews
    dialog.page.choice_bar.buttons[0].click()
    wait_until_idle(qtbot, dialog)
    assert dialog.page.headline.text() == "14 broadcasts, 11 Jan 2027 to 17 Jan 2027"
    assert not dialog.page.choice_bar.isVisible()


def test_week_grid_shows_the_reading_and_a_clicked_cell_corrects_it(
    empty_window, open_preview, qtbot
):
    text = "date,start,title,rating,Notes\n" + "".join(
        f"2027-01-{day},19:00,News,5.5,Harbour\n2027-01-{day},20:00,Quiz,4.5,Orchard\n"
        for day in range(11, 18)
    )
    dialog = open_preview(empty_window, text)
    page, table = dialog.page, dialog.page.file_cells.table
    assert page.result_tabs.currentWidget() is page.week_preview
    blocks = page.week_preview.canvas.week.blocks
    assert (len(blocks), blocks[0], blocks[-1].day_index) == (14, (0, 1140, 1200, "News"), 6)
    assert [table.item(1, column).toolTip() for column in (2, 4)] == ["Read as: Title", ""]

    page.result_tabs.setCurrentWidget(page.file_cells)
    point = table.visualItemRect(table.item(1, 4)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=point)
    menu = page.file_cells.menu
    next(action for action in menu.actions() if action.text() == "Title").trigger()
    menu.close()
    wait_until_idle(qtbot, dialog)
    assert page.week_preview.canvas.week.blocks[0].title == "Harbour"
    assert [table.item(1, column).toolTip() for column in (2, 4)] == ["", "Read as: Title"]


def test_an_import_lists_its_changes_to_the_plan_until_it_is_undone(
    empty_window, open_preview, qtbot
):
    panel = empty_window.import_changes
    open_preview(empty_window, RATINGS_CSV).ok_button.click()
    qtbot.waitUntil(panel.isVisible)
    assert panel.change_list.item(0).text().startswith("A plan was drafted from 18 Jan 2027")
    empty_window.app_state.undo_edit()
    assert not panel.isVisible()
