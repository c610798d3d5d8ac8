import random
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest
from history_builders import MONDAY, import_rows, make_evening_history, make_history_row
from licensed_titles import create_title

from daypart.core.errors import DaypartError
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.project.catalogue_edits import add_title, apply_plan_edit, edit_titles
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import disable_batch, merge_imported_data
from daypart.core.project.project import Project
from daypart.core.project.title_identity_edits import (
    confirm_matches,
    join_table_titles,
    reject_matches,
    separate_spellings,
)
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.possible_matches import SimilarNameIndex
from daypart.core.schedule.title_spelling import compute_title_key
from daypart.core.services.week_forecast import create_week_forecast
from daypart.core.view_models.title_review import list_likely_matches
from daypart.core.workspace import Workspace

EPISODE_NAMES = ("Low Tide", "The Ferry", "Old Debts", "Fog")


def make_weekly_rows(names, minutes=60, first_day=2, clock_time="21:00", **columns):
    return [
        make_history_row(first_day + 7 * week, clock_time, minutes, name, **columns)
        for week, name in enumerate(names)
    ]


def create_project(rows, titles=()):
    return import_rows(make_evening_history(28) + rows, titles=list(titles))


def list_aired_titles(project):
    return set(project.history["title"]) - {"News", "Quiz", "Harbour"}


def list_problems(project):
    return create_week_forecast(project, None, MONDAY + timedelta(28)).problems


def list_questions(project):
    return [(row.spelling, row.title) for row in list_likely_matches(project)]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("DOCTORS  ROW", "Doctor’s Row", True),
        ("AMELIE", "Amélie", True),
        ("STRASSE", "Straße", True),
        ("LODZ", "Łódź", True),
        ("НОВИНИ", "Новини", True),
        ("ＮＥＷＳ７", "News 7", True),
        ("Rocky 1.5", "Rocky 15", False),
        ("Canal+", "Canal", False),
        ("カラス", "ガラス", False),
        ("Мой", "Мои", False),
        ("दिल", "दाल", False),
        ("?", "!", False),
    ],
)
def test_key_ignores_only_optional_differences(first, second, is_same):
    assert (compute_title_key(first) == compute_title_key(second)) == is_same


@pytest.mark.parametrize(
    ("names", "minutes", "expected"),
    [
        (["CAFE ROYAL", "CAFE ROYAL", "Café Royal", "cafe  royal"], 60, {"Café Royal"}),
        (["MUENCHEN HEUTE", "München heute"], 60, {"München heute"}),
        ([f"Saltmarsh: {name}" for name in EPISODE_NAMES], 60, {"Saltmarsh"}),
        (
            ["The Great Northern Rai", "The Great Northern Railway"],
            60,
            {"The Great Northern Railway"},
        ),
        (["The Great No…", "The Great Northern Railway"], 60, {"The Great Northern Railway"}),
        (["The Adventures Part II", "The Adventures Part III"], 60, None),
        (["The Great Northern Ra", "The Great Northern Race", "The Great Northern Rail"], 60, None),
        (["Star Voyage: Dawn", "Star Voyage: Beyond", "Star Voyage: Nemesis"], 120, None),
        ([f"Lab: {city}" for city in ("Rome", "Oslo", "Bern") for _ in range(2)], 60, None),
    ],
)
def test_only_certain_matches_join(names, minutes, expected):
    project = import_rows(make_weekly_rows(names, minutes))
    assert list_aired_titles(project) == (expected or set(names))


def test_episode_names_fill_their_column_and_the_series_keeps_its_slot():
    project = create_project(make_weekly_rows(f"Saltmarsh - {name}" for name in EPISODE_NAMES))
    rows = project.history[project.history["title"] == "Saltmarsh"]
    assert tuple(rows["episode_title"]) == EPISODE_NAMES
    assert "Saltmarsh" in {airing.title for airing in project.plan.airings}


def test_joins_do_not_depend_on_import_order_or_on_disabled_imports():
    weekly_rows = zip(
        make_weekly_rows(f"Saltmarsh: {name}" for name in EPISODE_NAMES),
        make_weekly_rows(["DOCTORS ROW", "Doctors Row", "doctors row", "DOCTORS ROW"], first_day=3),
        make_weekly_rows(["The Great Northern Rai"] * 4, first_day=4),
        make_weekly_rows(["Fargo", "FARGO", "Fargo", "Fargo"], 45, first_day=5),
        strict=True,
    )
    batches = [encode_batch("history", "week", pd.DataFrame(rows)) for rows in weekly_rows]
    steps = [{"batches": [batch]} for batch in batches] + [
        {"titles": [create_title("DOCTORS' ROW", 55), create_title("Fargo", 98, "Film")]},
        {
            "titles": [
                create_title("Doctors Row", 55),
                create_title("The Great Northern Railway", 50),
            ]
        },
    ]
    expected = ["Saltmarsh", "Doctors Row", "The Great Northern Railway", "Fargo (series)"]
    rng = random.Random(0)
    for _ in range(4):
        project = Project()
        for step in rng.sample(steps, len(steps)):
            project = merge_imported_data(project, **step)
        batch = rng.choice(batches)
        project = merge_imported_data(disable_batch(project, batch.digest), batches=[batch])
        assert project.history["title"].tolist() == expected * 4
        assert set(project.catalogue) == {*expected, "Fargo"}
        assert {airing.title for airing in project.plan.airings} - {""} == set(expected)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ([{"year": 1960}, {"year": 2016}], {"Rivals (1960)", "Rivals (2016)"}),
        ([{"episodes": 1}, {"minutes": 45, "episodes": 8}], {"Rivals (film)", "Rivals (series)"}),
        ([{}, {"minutes": 25}], {"Rivals (100 min)", "Rivals (25 min)"}),
        ([{}, {"minutes": 95}], {"Rivals"}),
    ],
)
def test_programmes_with_one_name_stay_apart(fields, expected):
    titles = [replace(Title("Rivals", 100), **values) for values in fields]
    project = merge_imported_data(Project(), titles=titles)
    assert set(project.catalogue) == expected
    assert set(merge_imported_data(project, titles=titles[:1]).catalogue) == expected


def test_airings_of_a_shared_name_are_assigned_by_length():
    rows = make_weekly_rows(["RIVALS"], 120) + make_weekly_rows(["RIVALS"], 30, first_day=3)
    project = import_rows(rows, titles=[Title("Rivals", 100), Title("Rivals", 25)])
    assert project.history["title"].tolist() == ["Rivals (100 min)", "Rivals (25 min)"]


def test_remakes_of_equal_length_are_questions():
    titles = [Title("Rivals", 100, year=1960), Title("Rivals", 105, year=2016)]
    project = import_rows(make_weekly_rows(["Rivals"], 120), titles=titles)
    assert list_questions(project) == [("Rivals", "Rivals (1960)"), ("Rivals", "Rivals (2016)")]
    project = confirm_matches(project, [("Rivals", "Rivals (2016)")])
    assert project.history["title"].tolist() == ["Rivals (2016)"]


@pytest.mark.parametrize(
    ("name", "other_name", "is_similar"),
    [
        ("Doctors Row", "Doctros Row", True),
        ("The Bill", "Bill, The", True),
        ("Tom & Jerry", "Tom and Jerry", True),
        ("Casablanca", "Monday Cinema: Casablanca", True),
        ("News", "News of the World", False),
        ("Rocky II", "Rocky III", False),
        ("Movie Ba", "Movie Bb", False),
    ],
)
def test_similar_names(name, other_name, is_similar):
    assert bool(SimilarNameIndex([name]).find_similar_names(other_name)) == is_similar


@pytest.fixture(scope="module")
def doubtful_project():
    expired = create_title("Doctors Row", 55, available_to=MONDAY)
    return create_project(make_weekly_rows(["Doctros Row"] * 4), [expired])


def test_possible_match_is_held_to_the_rights_of_its_row(doubtful_project):
    assert list_questions(doubtful_project) == [("Doctros Row", "Doctors Row")]
    (problem,) = (problem for problem in list_problems(doubtful_project) if problem.breaks_rule)
    assert "Doctros Row may be Doctors Row" in problem.text


def test_possible_match_within_its_rights_is_listed_but_breaks_no_rule():
    project = create_project(make_weekly_rows(["Doctros Row"] * 4), [Title("Doctors Row", 55)])
    problems = [problem for problem in list_problems(project) if "Doctors Row" in problem.text]
    assert [(problem.kind, problem.breaks_rule) for problem in problems] == [("identity", False)]


def test_answers_apply_to_later_imports_in_other_spellings(doubtful_project):
    pairs, later_rows = list_questions(doubtful_project), make_weekly_rows(["DOCTROS ROW"], 60, 30)
    joined = import_rows(later_rows, confirm_matches(doubtful_project, pairs))
    assert (list_aired_titles(joined), list_questions(joined)) == ({"Doctors Row"}, [])
    apart = reject_matches(doubtful_project, pairs)
    assert not any(problem.breaks_rule for problem in list_problems(apart))
    apart = import_rows(later_rows, apart, titles=[Title("DOCTORS ROW", 55)])
    assert (list_aired_titles(apart), list_questions(apart)) == ({"Doctros Row"}, [])


def test_separated_spelling_stays_apart_and_renamed_series_keeps_its_episodes():
    project = import_rows(make_weekly_rows(f"Saltmarsh: {name}" for name in EPISODE_NAMES))
    project = separate_spellings(project, ["Saltmarsh: Fog"])
    project = edit_titles(project, ["Saltmarsh"], {"name": "Marsh"})
    project = import_rows(make_weekly_rows(["SALTMARSH: Home"], first_day=30), project)
    assert project.history["title"].tolist() == [*["Marsh"] * 3, "Saltmarsh: Fog", "Marsh"]


def test_typed_spelling_is_the_existing_title(doubtful_project):
    plan = doubtful_project.plan
    airing = plan.airings[0].replace_title("DOCTORS ROW")
    project = apply_plan_edit(doubtful_project, plan.replace_airings(put=[airing]))
    assert project.plan.airings[0].title == "Doctors Row"
    with pytest.raises(DaypartError, match="is a spelling of “Doctors Row”"):
        add_title(project, Title("doctors row", 55))


def test_schedule_to_forecast_takes_the_names_in_the_history():
    rows = make_weekly_rows(f"SALTMARSH: {name}" for name in EPISODE_NAMES)
    project = create_project(rows + make_weekly_rows(["THE GREAT NORTHERN RAI"], first_day=3))
    names = ["NEWS", "Saltmarsh: Home", "Saltmarsh", "The Great Northern Railway", "New Show"]
    rows = [make_history_row(30 + day, "21:00", 60, name) for day, name in enumerate(names)]
    table = join_table_titles(project, coerce_to_schema("schedule", pd.DataFrame(rows)))
    expected = ["News", "SALTMARSH", "SALTMARSH", "THE GREAT NORTHERN RAI", "New Show"]
    assert table["title"].tolist() == expected


def test_film_and_series_with_one_name_stay_apart_without_a_catalogue():
    rows = make_weekly_rows(["Fargo"] * 2, 50, genre="Drama")
    project = import_rows(rows + make_weekly_rows(["Fargo"], 110, first_day=12, genre="Film"))
    assert project.history["title"].tolist() == ["Fargo", "Fargo", "Fargo (film)"]


def test_joins_and_answers_are_saved(doubtful_project, tmp_path):
    project = reject_matches(doubtful_project, list_questions(doubtful_project))
    rows = make_weekly_rows((f"Saltmarsh: {name}" for name in EPISODE_NAMES), first_day=3)
    rows += make_weekly_rows(["RIVALS"], 30, first_day=4)
    project = import_rows(rows, project, titles=[Title("Rivals", 100), Title("Rivals", 25)])
    Workspace.create_file(tmp_path / "titles.daypart", project).close()
    workspace = Workspace(tmp_path / "titles.daypart")
    workspace.close()
    assert workspace.project == project
