from datetime import date

import pytest
from sample_files import write_text

from daypart.core.importing.apply_import import apply_import, list_import_choices
from daypart.core.importing.data_inventory import build_data_inventory, toggle_import
from daypart.core.importing.file_layout import FileLayout
from daypart.core.importing.import_log import ImportLog
from daypart.core.importing.preview import preview_file
from daypart.core.project.project import Project

CSV_HEADER = "channel,date,start,minutes,title,rating\n"


def build_ratings_csv(days, channel="One", scale=1):
    return CSV_HEADER + "".join(
        f"{channel},2027-01-{day:02},{start},60,{title},{rating * scale}\n"
        for day in days
        for start, title, rating in (("19:00", "News", 5.5), ("20:00", "Quiz", 4.5))
    )


@pytest.fixture
def preview_csv(tmp_path):
    def write_and_preview(project, text, layout=None):
        return preview_file(write_text(tmp_path / "file.csv", text), project, layout)

    return write_and_preview


@pytest.fixture
def project(preview_csv):
    return apply_import(Project(), [preview_csv(Project(), build_ratings_csv(range(4, 18)))])


def test_a_file_imported_twice_adds_nothing(preview_csv, project):
    duplicate = preview_csv(project, build_ratings_csv(range(4, 18)).replace(",", ";"))
    assert "nothing will be added" in duplicate.effect
    assert apply_import(project, [duplicate]) == project


def test_revised_figures_replace_the_old_even_where_the_start_has_moved(preview_csv, project):
    final = preview_csv(
        project, CSV_HEADER + "One,2027-01-17,19:00,62,News,6\nOne,2027-01-17,20:02,58,Quiz,7\n"
    )
    history = apply_import(project, [final]).history
    assert len(history) == len(project.history)
    assert history["rating"].tolist()[-4:] == [5.5, 4.5, 6, 7]


def test_a_revision_leaves_other_channels_alone(preview_csv, project):
    competitor = preview_csv(project, build_ratings_csv([17], "Two"))
    assert "competitors" in competitor.effect
    assert len(apply_import(project, [competitor]).history) == len(project.history) + 2


def test_a_forward_schedule_starts_the_plan_and_a_reissue_replaces_it(preview_csv, project):
    def list_monday_titles(project):
        return [
            a.title
            for a in project.plan.get_airings_between(
                *project.channel.clock.get_day_span(date(2027, 1, 18))
            )
        ]

    header = "date,start,title\n"
    first = preview_csv(project, header + "2027-01-18,19:00,Sport\n2027-01-18,20:00,Drama\n")
    assert first.effect == "The plan will follow this schedule: 18 Jan 2027."
    project = apply_import(project, [first])
    assert list_monday_titles(project) == ["Sport", "Drama"]
    second = preview_csv(project, header + "2027-01-18,19:00,Final\n2027-01-18,21:00,Talk\n")
    assert list_monday_titles(apply_import(project, [second])) == ["Final", "Talk"]


def test_unit_or_audience_mismatch_is_reported(preview_csv, project):
    assert (
        "100 times lower" in preview_csv(project, build_ratings_csv([18], scale=0.01)).error_message
    )
    wide = "date,start,title,{}\n2027-01-11,19:00,News,1.5,2.5\n"
    project = apply_import(Project(), [preview_csv(Project(), wide.format("Adults,Women"))])
    assert "no ratings for Adults" in preview_csv(project, wide.format("Men,Women")).effect


def test_first_ratings_import_offers_channel_and_audience_choices(preview_csv, project):
    text = "channel,date,start,title,Adults,Women\nOne,2027-01-11,19:00,A,1.5,2\n"
    preview = preview_csv(Project(), text + "Two,2027-01-11,19:00,B,2.5,3\n")
    assert list_import_choices(Project(), [preview.payload]) == (
        ["Two", "One"],
        ["Adults", "Women"],
    )
    assert list_import_choices(project, [preview.payload]) == ([], [])
    channel = apply_import(Project(), [preview], channel="One", audience="Women").channel
    assert (channel.name, channel.audience) == ("One", "Women")


def test_layout_is_saved_without_file_specific_fields(preview_csv):
    text = "date,start,title\n{},19:00,News\n"
    layout = FileLayout(date_order="mdy", channel="One", week=date(2027, 1, 1))
    project = apply_import(Project(), [preview_csv(Project(), text.format("01/02/2027"), layout)])
    later = preview_csv(project, text.format("01/03/2027"))
    assert later.uses_saved_layout
    assert later.requested_layout == FileLayout(date_order="mdy")
    assert later.parsed_excerpt.rows[0][0] == "2027-01-03"
    reset_preview = preview_csv(project, text.format("2027-01-04"), FileLayout())
    assert not apply_import(project, [reset_preview]).layouts


def test_inventory_reports_gaps_and_imports_can_be_disabled(preview_csv, project):
    later = preview_csv(project, build_ratings_csv([21, 22]) + "One,2027-01-22,22:00,60,Film,n/a\n")
    project = apply_import(project, [later])
    inventory = build_data_inventory(project)
    (coverage,) = inventory.channels
    assert (coverage.broadcast_count, coverage.missing_day_count, coverage.mean_rating) == (
        32,
        3,
        5,
    )
    assert coverage.format_gaps() == "18 Jan 2027 to 20 Jan 2027"
    latest = inventory.imports[0]
    assert [skipped_row.reason for skipped_row in latest.log.listed] == ["no rating"]
    assert ImportLog.from_json(latest.log.to_json()) == latest.log
    disabled = toggle_import(project, latest.key)
    assert (len(disabled.history), build_data_inventory(disabled).imports[0].is_enabled) == (
        28,
        False,
    )
    assert toggle_import(disabled, latest.key).history.equals(project.history)
