"""Licences from catalogue files, and the runs that the history and the plans leave."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import openpyxl
import pandas as pd
import pytest
from history_builders import (
    MONDAY,
    import_rows,
    make_datetime,
    make_evening_history,
    make_history_row,
)
from licensed_titles import create_title
from random_channels import create_problem, plan_and_apply
from random_channels import make_datetime as make_planning_datetime

from daypart.core.importing.reader import read_file
from daypart.core.project.catalogue_edits import edit_titles
from daypart.core.project.catalogue_review import (
    date_run_counts,
    hold_unlisted_titles,
    review_catalogue,
)
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import disable_batch, merge_imported_data
from daypart.core.project.licence_edits import allow_reruns, edit_licence
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rule_checker import find_problems

FILM = create_title("Café Heist", 100, runs=3)


def create_week_batch(week, film_name=""):
    rows = make_evening_history(7, first_day=7 * week)
    if film_name:
        rows.append(make_history_row(8 * week + 3, "21:00", 120, film_name))
    return encode_batch("history", f"week {week}", pd.DataFrame(rows))


def import_weeks(*batches, project=None):
    for batch in batches:
        project = merge_imported_data(project or Project(), batches=[batch])
    return project


def get_runs_left(project):
    (name,) = (name for name, title in project.catalogue.items() if title.has_run_limit)
    return project.ledger.get_balances(name)[0].runs_left


def list_violations(project, *airings):
    plan = project.replace_plan(project.plan.replace_airings(put=airings)).plan
    span = make_datetime(0, "06:00"), make_datetime(60, "06:00")
    arguments = project.channel, project.catalogue, project.rules, project.transmissions
    return [p.text for p in find_problems(plan, span, *arguments) if p.breaks_rule]


@pytest.fixture(scope="module")
def aired_project():
    """Two weeks of ratings, in the second of which the film airs."""
    project = merge_imported_data(Project(), batches=[create_week_batch(0)], titles=[FILM])
    return import_weeks(create_week_batch(1, FILM.name), project=project)


@pytest.fixture
def read_titles(tmp_path):
    def write_and_read(text):
        (path := tmp_path / "catalogue.csv").write_text(text, encoding="utf-8")
        return read_file(path, kind="catalogue").titles

    return write_and_read


def test_toggling_ratings_or_reimporting_the_catalogue_uses_one_run(aired_project):
    project, batch = aired_project, create_week_batch(1, FILM.name)
    for _ in range(2):
        project = disable_batch(project, batch.digest)
        assert get_runs_left(project) == 3
        project = import_weeks(batch, project=project)
        assert get_runs_left(project) == 2
    assert get_runs_left(merge_imported_data(project, titles=[FILM])) == 2


@pytest.mark.parametrize("seed", range(8))
def test_runs_left_are_independent_of_import_order_and_spelling(seed):
    random = Random(seed)
    spellings = ["Café Heist", "CAFE HEIST", "cafe  heist", "CAFÉ HEIST"]
    batches = [create_week_batch(n, random.choice(spellings) * (n != 1)) for n in range(3)]
    film = replace(FILM, name=random.choice(spellings))
    # The dated count already allows for the airing in week 0.
    titles, expected = random.choice(
        [([film], 1), (date_run_counts([film], MONDAY + timedelta(7)), 2)]
    )
    project = Project()
    for step in random.sample([*batches, titles, titles], 5):
        if step is titles:
            project = merge_imported_data(project, titles=titles)
        else:
            project = import_weeks(step, project=project)
            if random.random() < 0.4:
                project = import_weeks(step, project=disable_batch(project, step.digest))
    assert get_runs_left(project) == expected


def test_runs_used_are_not_deducted_twice(aired_project, read_titles):
    titles = read_titles("Title,Duration,Runs allowed,Runs used\nCafé Heist,100,5,1\n")
    assert get_runs_left(merge_imported_data(aired_project, titles=titles)) == 4


def test_title_missing_from_new_catalogue_is_listed_and_held_until_it_returns(aired_project):
    titles = [Title("Other", 60)]
    assert review_catalogue(aired_project, titles).unlisted == (FILM.name,)
    held = hold_unlisted_titles(aired_project, titles)
    assert not held.ledger.find_licences(Airing(make_datetime(50, "21:00"), 120, FILM.name))
    assert not merge_imported_data(held, titles=[FILM]).catalogue[FILM.name].hold


@pytest.mark.parametrize("heading", ["Available to", "Runs left"])
@pytest.mark.parametrize("cell", ["#REF!", "#N/A", "=A9", "TBC"])
def test_unreadable_limit_puts_title_on_hold(aired_project, tmp_path, heading, cell):
    workbook = openpyxl.Workbook()
    for row in (["Title", "Minutes", heading], ["Quiz", 50, cell]):
        workbook.active.append(row)
    workbook.save(path := tmp_path / "catalogue.xlsx")
    project = merge_imported_data(aired_project, titles=read_file(path, kind="catalogue").titles)
    violations = list_violations(project)
    assert violations
    assert all(text.startswith("Quiz is on hold") and heading in text for text in violations)


def test_one_run_of_a_series_is_each_episode_once():
    series = create_title("Saga", 55, episodes=12, runs=1)
    problem = create_problem([], [series], hours=(1200, 1260), days=range(5), weeks=3)
    _, plan = plan_and_apply(problem, weeks=3)
    assert [airing.episode for airing in plan.airings if airing.title] == list(range(1, 13))
    repeat = Airing(make_planning_datetime(5, 1200), 60, "Saga", 3)
    assert not problem.ledger.replace_airings(plan.airings).permits_airings([repeat])


def test_allowing_reruns_restarts_a_finished_serial_as_a_repeat():
    rows = [make_history_row(day, "19:00", 60, "News") for day in range(28)]
    rows += [make_history_row(day, "20:00", 60, "Saga", day + 1) for day in range(5)]
    rows.append(make_history_row(6, "20:00", 60, "Cup Final"))
    catalogue = allow_reruns(import_rows(rows)).catalogue
    assert [name for name, title in catalogue.items() if title.is_licensed] == ["Saga"]
    _, plan = plan_and_apply(
        create_problem([], catalogue.values(), hours=(1200, 1260), days=range(5))
    )
    assert [(a.episode, a.premiere) for a in plan.airings] == [(n, False) for n in range(1, 6)]


def test_blanket_reruns_leave_out_magazines_specials_and_annual_events_by_their_pattern():
    rows = []
    for week in range(30):
        day = 7 * week + 700
        rows.append(make_history_row(day, "21:00", 45, "Hustings" if week == 9 else "Outlook"))
        rows += [make_history_row(day + 1, time, 30, "Sitcom") for time in ("18:00", "18:30")]
    rows += [make_history_row(day, "20:00", 180, "Appeal") for day in (5, 369, 733)]
    rows.append(make_history_row(802, "20:00", 90, "Feature"))
    catalogue = allow_reruns(import_rows(rows)).catalogue
    assert {name for name, title in catalogue.items() if title.is_licensed} == {"Sitcom", "Feature"}


def test_film_planned_within_its_rest_is_flagged(aired_project):
    soon, rested = (Airing(make_datetime(day, "21:00"), 120, FILM.name) for day in (18, 39))
    assert list_violations(aired_project, rested) == []
    (text,) = list_violations(aired_project, soon)
    assert text.endswith("must rest for 28 days")


@pytest.mark.parametrize(("days", "expected_count"), [((44,), 1), ((47,), 0), ((44, 46, 48), 0)])
def test_short_one_off_must_rest_unless_it_may_be_a_regular(days, expected_count):
    project = import_rows([*make_evening_history(42), make_history_row(33, "21:00", 45, "Report")])
    airings = [Airing(make_datetime(day, "21:00"), 45, "Report") for day in days]
    assert len(list_violations(project, *airings)) == expected_count


def test_free_repeat_uses_no_run_and_has_no_cost(aired_project):
    terms = {"runs": 2, "cost": 100.0, "free_repeat_days": 3}
    project = edit_licence(aired_project, FILM.name, 0, terms)
    first, repeat, late = (Airing(make_datetime(d, "21:00"), 120, FILM.name) for d in (40, 43, 44))
    assert project.ledger.permits_airings([first, repeat])
    assert not project.ledger.permits_airings([first, late])
    assert project.ledger.replace_airings([first, repeat]).compute_cost([first, repeat]) == 100


def test_import_keeps_typed_values_and_says_so(aired_project):
    project = edit_titles(aired_project, [FILM.name], {"genre": "Thriller", "minutes": 95})
    project = edit_licence(project, FILM.name, 0, {"runs": 1})
    titles = [create_title(FILM.name, 100, "Film", year=1999, runs=3, cost=5.0)]
    assert review_catalogue(project, titles).overruled_titles == (FILM.name,)
    film = merge_imported_data(project, titles=titles).catalogue[FILM.name]
    assert (film.genre, film.minutes, film.year) == ("Thriller", 95, 1999)
    assert [(licence.runs, licence.cost) for licence in film.licences] == [(1, 5.0)]
