import csv
import re
from datetime import timedelta

import pytest
from pdf_text import read_pdf_pages
from planned_projects import (
    WEEK,
    create_airing,
    create_planned_project,
    create_unusual_titles_project,
)
from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrinter, QPrintPreviewDialog
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from daypart.core.services.forecast_snapshots import list_snapshots
from daypart.ui.exporting import actions
from daypart.ui.exporting.dialog import ExportDialog
from daypart.ui.exporting.export_job import export_weeks
from daypart.ui.exporting.formats import EXPORT_FORMATS, ExportFormat, format_suffix_list


@pytest.fixture
def parent(qtbot, app_state):
    qtbot.addWidget(widget := QWidget())
    return widget


def open_dialog(app_state, parent):
    actions.open_export_dialog(app_state, parent)
    return parent.findChildren(ExportDialog)[-1]


def get_ok_button(dialog):
    return dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)


def test_the_dialog_exports_the_chosen_weeks_and_remembers_the_choice(
    qtbot, app_state, parent, tmp_path
):
    dialog = open_dialog(app_state, parent)
    assert dialog.path.name == "Larkfield One 2027-01-04.xlsx"
    dialog.path_input.setText(str(tmp_path / "meeting.xlsx"))
    dialog.format_buttons[".csv"].click()
    assert dialog.notes_label.text() == ""
    dialog.week_selector.setCurrentIndex(1)
    assert "3 unfilled slots" in dialog.notes_label.text()
    with qtbot.waitSignal(app_state.status_posted):
        qtbot.mouseClick(get_ok_button(dialog), Qt.MouseButton.LeftButton)
    rows = list(csv.DictReader((tmp_path / "meeting.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["date"], rows[-1]["date"]) == ("2027-01-04", "2027-01-18")
    assert [snapshot.week.day for snapshot in list_snapshots(app_state.project)] == [11, 4]

    second_dialog = open_dialog(app_state, parent)
    assert second_dialog.path == tmp_path / "Larkfield One 2027-01-04.csv"
    assert get_ok_button(second_dialog).text() == "Export"
    second_dialog.path_input.setText("meeting")
    assert get_ok_button(second_dialog).text() == "Replace"
    second_dialog.path_input.setText("guide.XML")
    assert second_dialog.suffix == ".xml"
    second_dialog.path_input.clear()
    assert not get_ok_button(second_dialog).isEnabled()


def test_a_registered_format_is_offered_and_written(app_state, parent, tmp_path, monkeypatch):
    def render_first_title(export_data, job):
        return export_data.airings[0].title.encode()

    monkeypatch.setitem(EXPORT_FORMATS, ".txt", ExportFormat("Text", "", render_first_title))
    dialog = open_dialog(app_state, parent)
    dialog.path_input.setText(str(tmp_path / "week.xlsx"))
    dialog.format_buttons[".txt"].click()
    get_ok_button(dialog).click()
    assert (tmp_path / "week.txt").read_text() == "Early Headlines"
    assert format_suffix_list() == ".xlsx, .pdf, .csv, .xml or .txt"


def test_export_failure_is_reported(qtbot, app_state, parent, tmp_path):
    dialog = open_dialog(app_state, parent)
    dialog.path_input.setText(str(tmp_path / "gone" / "week.csv"))
    with qtbot.waitSignal(app_state.error_reported) as blocker:
        get_ok_button(dialog).click()
    assert "its folder does not exist" in blocker.args[0]
    assert not app_state.project.forecast_snapshots


@pytest.mark.parametrize("command", [actions.open_export_dialog, actions.open_print_preview])
def test_an_empty_week_opens_no_dialog(qtbot, app_state, parent, command):
    app_state.selection.show_week(app_state.selection.week + timedelta(weeks=40))
    with qtbot.waitSignal(app_state.error_reported) as blocker:
        command(app_state, parent)
    assert "Nothing is scheduled" in blocker.args[0]
    assert not parent.findChildren(QDialog)


def test_a_pdf_has_a_page_for_each_week(qapp, tmp_path):
    project = create_planned_project(
        [create_airing(1, "03:15", 60, "Night Owl"), create_airing(7, "20:00", 60, "Gala")]
    )
    export_weeks(path := tmp_path / "week.pdf", project, None, WEEK, 2)
    first, second = read_pdf_pages(path)
    assert "Night Owl" in first and "03:15" in first and "Gala" not in first
    assert "18–24 Jan 2027" in second and "Gala" in second


def test_pdf_shows_titles_verbatim(qapp, tmp_path):
    export_weeks(path := tmp_path / "week.pdf", create_unusual_titles_project(), None, WEEK)
    # Each block ends with its start time.
    block_titles = re.split(r"\s*\d\d:\d\d\s*", read_pdf_pages(path)[0])
    assert {"Новини", "Tom & Jerry's", "=1+1", "<b>Live</b>"} <= set(block_titles)


def test_printing_paints_the_week_on_one_page(app_state, parent, tmp_path):
    actions.open_print_preview(app_state, parent)
    preview = parent.findChild(QPrintPreviewDialog)
    printer = QPrinter()
    printer.setOutputFileName(str(path := tmp_path / "printed.pdf"))
    preview.paintRequested.emit(printer)
    preview.close()
    (page,) = read_pdf_pages(path)
    assert page.count("Evening News") == 7
