from dataclasses import replace
from datetime import date, datetime, time

import pytest
from openpyxl import load_workbook
from planned_projects import WEEK, create_airing, create_planned_project

from daypart.core.errors import DaypartError
from daypart.core.importing.reader import read_file
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.project.workbook_edits import apply_workbook_edits
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.estimates import AiringEstimate
from daypart.ui.exporting.export_job import export_weeks

PROJECT = create_planned_project(
    [
        *(create_airing(day, "19:00", 30, "News", locked=True) for day in range(7)),
        *(create_airing(day, "20:00", 60, "Harbour") for day in (0, 1, 2, 7)),
        create_airing(4, "21:00", 120, "Film"),
        create_airing(5, "21:00", 60, ""),
        create_airing(6, "05:00", 120, "Dawn"),
    ],
    Title("Harbour", 50, "Series", episodes=24, next_episode=5),
)


class WorkbookEditor:
    def __init__(self, path):
        export_weeks(path, PROJECT, None, WEEK)
        self.path, self.workbook = path, load_workbook(path)
        self.grid_sheet, self.list_sheet = self.workbook.worksheets[0], self.workbook["List"]

    def get_grid_cell(self, day, clock_time):
        times = [cell.value for cell in self.grid_sheet["A"]]
        return self.grid_sheet.cell(times.index(time.fromisoformat(clock_time)) + 1, day + 2)

    def merge_cells(self, first, last):
        self.grid_sheet.merge_cells(f"{first.coordinate}:{last.coordinate}")

    def find_list_row(self, day, title):
        headings = [cell.value.lower() for cell in self.list_sheet[1]]
        rows = (
            dict(zip(headings, row, strict=True)) for row in self.list_sheet.iter_rows(min_row=2)
        )
        return next(
            r for r in rows if (r["date"].value.weekday(), r["title"].value) == (day, title)
        )

    def read_edits(self):
        self.workbook.save(self.path)
        return read_file(self.path).workbook_edits

    def diff_plan(self):
        """Return the removed and the added airings. Assert that the edits are idempotent."""
        workbook_edits = self.read_edits()
        edited_project = apply_workbook_edits(PROJECT, workbook_edits)
        before, after = describe_airings(PROJECT), describe_airings(edited_project)
        assert describe_airings(apply_workbook_edits(edited_project, workbook_edits)) == after
        return before - after, after - before


def describe_airings(project):
    return {
        f"{a.start:%a %d %H:%M} {a.minutes} {a.label}" + f" {a.episode}" * bool(a.episode)
        for a in project.plan.airings
    }


@pytest.fixture
def editor(tmp_path):
    return WorkbookEditor(tmp_path / "week.xlsx")


def test_an_unedited_workbook_changes_nothing(tmp_path, editor, small_project):
    assert editor.read_edits().edit_count == 0
    assert apply_workbook_edits(PROJECT, editor.read_edits()) == PROJECT
    export_weeks(
        path := tmp_path / "demo.xlsx", small_project, None, get_first_full_week(small_project), 2
    )
    assert (
        apply_workbook_edits(small_project, read_file(path).workbook_edits).plan
        == small_project.plan
    )


@pytest.mark.parametrize("sheet", ["grid", "grid with the old details", "list"])
def test_overwriting_an_episode_renumbers_later_episodes(editor, sheet):
    if sheet == "list":
        editor.find_list_row(1, "Harbour")["title"].value = "Match"
    else:
        block = editor.get_grid_cell(1, "20:00")
        block.value = "Match" if sheet == "grid" else block.value.replace("Harbour", "Match")
    assert editor.diff_plan()[1] == {
        "Tue 12 20:00 60 Match",
        "Wed 13 20:00 60 Harbour 6",
        "Mon 18 20:00 60 Harbour 7",
    }
    assert apply_workbook_edits(PROJECT, editor.read_edits()).catalogue["Match"].genre == ""


def test_a_block_is_moved_by_cut_and_paste(editor):
    old, new = editor.get_grid_cell(2, "20:00"), editor.get_grid_cell(3, "21:00")
    new.value, old.value = old.value, None
    editor.merge_cells(new, editor.get_grid_cell(3, "21:30"))
    assert editor.diff_plan() == ({"Wed 13 20:00 60 Harbour 7"}, {"Thu 14 21:00 60 Harbour 7"})


def test_a_block_merged_across_days_is_a_strip(editor):
    editor.get_grid_cell(0, "22:00").value = "24"
    editor.merge_cells(editor.get_grid_cell(0, "22:00"), editor.get_grid_cell(1, "22:30"))
    assert editor.diff_plan() == (set(), {"Mon 11 22:00 60 24", "Tue 12 22:00 60 24"})


def test_an_open_slot_is_filled_and_a_block_cleared(editor):
    editor.get_grid_cell(5, "21:00").value, editor.get_grid_cell(4, "21:00").value = "Quiz", None
    removed = {"Sat 16 21:00 60 Open", "Fri 15 21:00 120 Film"}
    assert editor.diff_plan() == (removed, {"Sat 16 21:00 60 Quiz"})


def test_a_time_and_an_episode_are_typed_into_blocks(editor):
    editor.get_grid_cell(4, "21:00").value = "Film\n21:10"
    editor.get_grid_cell(2, "20:00").value = "Harbour\n20:00 · Ep 5 (R)"
    assert {"Fri 15 21:10 110 Film", "Wed 13 20:00 60 Harbour 5"} <= editor.diff_plan()[1]


def test_airing_across_day_boundary_keeps_duration(editor):
    editor.get_grid_cell(5, "05:00").value = "Sunrise"
    assert editor.diff_plan() == ({"Sun 17 05:00 120 Dawn"}, {"Sun 17 05:00 120 Sunrise"})


def test_list_edits_combine_with_grid_edits(editor):
    editor.find_list_row(4, "Film")["start"].value = "21.30"
    editor.list_sheet.delete_rows(editor.find_list_row(3, "News")["title"].row)
    editor.list_sheet.append(["One", datetime(2027, 1, 12), time(1, 30), 45, "Night", "Talk"])
    editor.get_grid_cell(0, "19:00").value = "Vote"
    assert editor.diff_plan() == (
        {"Fri 15 21:00 120 Film", "Thu 14 19:00 30 News", "Mon 11 19:00 30 News"},
        {"Fri 15 21:30 120 Film", "Tue 12 01:30 45 Night", "Mon 11 19:00 30 Vote"},
    )
    assert apply_workbook_edits(PROJECT, editor.read_edits()).catalogue["Night"].genre == "Talk"


def test_lengthened_row_trims_next_airing_and_stays_locked(editor):
    editor.find_list_row(0, "News")["minutes"].value = 75
    assert editor.diff_plan()[1] == {"Mon 11 19:00 75 News", "Mon 11 20:15 45 Harbour 5"}
    assert apply_workbook_edits(PROJECT, editor.read_edits()).plan.airings[0].locked


def test_the_same_edit_on_both_sheets_counts_once(editor):
    editor.get_grid_cell(4, "21:00").value = editor.find_list_row(4, "Film")["title"].value = "Gala"
    assert editor.diff_plan()[1] == {"Fri 15 21:00 120 Gala"}
    assert editor.read_edits().edit_count == 1


def test_conflicting_edits_error_names_both_cells(editor):
    editor.get_grid_cell(4, "21:00").value = "Gala"
    editor.find_list_row(4, "Film")["title"].value = "Opera"
    with pytest.raises(DaypartError, match=r"Gala in cell F\d+ of Grid.*Opera in cell E10 of List"):
        editor.read_edits()


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("start", "soon", "C10 of List holds “soon”, and needs a time"),
        ("minutes", None, "D10 of List is empty"),
        ("minutes", -5, "D10 of List holds “-5”"),
        ("date", "Friday-ish", "B10 of List"),
        ("date", datetime(2027, 3, 1), "is in another week"),
    ],
)
def test_invalid_cell_error_names_cell(editor, column, value, cause):
    editor.find_list_row(4, "Film")[column].value = value
    with pytest.raises(DaypartError, match=cause):
        editor.read_edits()


def test_corrupt_metadata_sheet_is_rejected(editor):
    editor.workbook["_daypart"]["A2"] = "oops"
    with pytest.raises(DaypartError, match="hidden sheet"):
        editor.read_edits()


def test_an_empty_project_starts_from_the_workbook(editor):
    new_project = apply_workbook_edits(Project(), editor.read_edits())
    assert {"Fri 15 21:00 120 Film", "Tue 12 20:00 60 Harbour 6"} <= describe_airings(new_project)


def test_workbook_for_other_channel_or_aired_week_is_rejected(editor):
    other = replace(PROJECT, channel=replace(PROJECT.channel, name="Two"))
    later = PROJECT.replace_plan(replace(PROJECT.plan, first_day=date(2027, 1, 18)))
    for project, cause in ((other, "schedules Two"), (later, "has aired")):
        with pytest.raises(DaypartError, match=cause):
            apply_workbook_edits(project, editor.read_edits())


def test_exported_estimate_is_listed_and_is_no_edit(tmp_path):
    airing, path = PROJECT.plan.airings[0], tmp_path / "week.xlsx"
    estimate = AiringEstimate(PROJECT.channel.name, airing.start, 30, airing.title, "rating", 7.5)
    export_weeks(path, replace(PROJECT, estimates=(estimate,)), None, WEEK)
    column = [row[-1].value for row in load_workbook(path)["List"].iter_rows(max_row=3)]
    assert column == ["Estimate", 7.5, None]
    assert read_file(path).workbook_edits.edit_count == 0


def test_estimates_are_typed_cleared_and_kept_in_the_list(
    small_project, small_forecaster, tmp_path
):
    week, path = get_first_full_week(small_project), tmp_path / "week.xlsx"
    first, second, third, fourth = small_project.plan.airings[:4]

    def create_estimate(airing, value):
        name, audience = small_project.channel.name, small_project.channel.audience
        fields = name, airing.start, airing.minutes, airing.title, "rating", value
        return AiringEstimate(*fields, audience=audience)

    exported = create_estimate(first, 7.5), create_estimate(second, 3.0)
    project = replace(small_project, estimates=exported)
    export_weeks(path, project, small_forecaster, week, sheets=["list"])
    workbook = load_workbook(path)
    cells = [row[-1] for row in workbook["List"].iter_rows(min_row=2, max_row=4)]
    cells[1].value, cells[2].value = None, 9
    workbook.save(path)
    later = create_estimate(fourth, 2.0)
    workbook_edits = read_file(path).workbook_edits
    edited = apply_workbook_edits(replace(project, estimates=(*exported, later)), workbook_edits)
    assert set(edited.estimates) == {exported[0], create_estimate(third, 9), later}

    cells[2].value = "high"
    workbook.save(path)
    with pytest.raises(DaypartError, match="4 of List holds “high”, and needs a rating"):
        read_file(path)


def test_a_crowded_grid_has_one_line_blocks_that_can_be_edited(tmp_path):
    clock_times = [f"{hour:02}:{minute:02}" for hour in range(6, 24) for minute in (0, 20, 40)]
    airings = [create_airing(0, t, 20, "Quiz") for t in clock_times]
    project = create_planned_project([*airings, create_airing(1, "20:01", 19, "Talk")])
    export_weeks(path := tmp_path / "week.xlsx", project, None, WEEK, sheets=())
    workbook = load_workbook(path)
    sheet = workbook.worksheets[0]
    heights = [row.height for row in sheet.row_dimensions.values()]
    assert min(heights) > 0 and not any(row.hidden for row in sheet.row_dimensions.values())
    assert 9 * 790 / sum(heights) >= 6.5
    (cell,) = (cell for cell in sheet["B"] if cell.value == "Quiz\N{EN SPACE}20:00")
    cell.value = cell.value.replace("Quiz", "Match")
    workbook.save(path)
    edited = apply_workbook_edits(project, read_file(path).workbook_edits)
    assert describe_airings(edited) - describe_airings(project) == {"Mon 11 20:00 20 Match"}
