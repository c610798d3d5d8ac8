from dataclasses import replace

import pytest
from history_builders import (
    import_rows,
    list_day_airings,
    make_datetime,
    make_evening_history,
    make_history_row,
)
from licensed_titles import create_title

from daypart.core.errors import DaypartError
from daypart.core.project.channel_edits import choose_audience, choose_channel
from daypart.core.project.import_edits import disable_batch, merge_imported_data
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.episode_numbering import queue_successor
from daypart.core.schedule.plan import Airing


@pytest.fixture(scope="module")
def project():
    return import_rows(make_evening_history(28))


def get_airing_at(project, day, clock_time):
    return next(
        item for item in project.plan.airings if item.start == make_datetime(day, clock_time)
    )


def test_importing_the_same_rows_again_changes_nothing(project):
    assert import_rows(make_evening_history(28), project) == project


def test_revised_ratings_replace_old_ones_until_disabled(project):
    revised = import_rows([make_history_row(27, "19:00", 60, "News", rating=9.0)], project)
    assert len(revised.history) == len(project.history)
    assert revised.history["rating"].max() == 9
    assert disable_batch(revised, revised.imports[-1]).history.equals(project.history)


def test_user_edits_survive_import_of_next_week(project):
    project = merge_imported_data(
        project, titles=[Title("Harbour", 60, episodes=27), Title("Orchard", 60, episodes=9)]
    )
    match = Airing(make_datetime(40, "20:00"), 120, "Match", locked=True)
    dropped = [get_airing_at(project, 40, "20:00").id, get_airing_at(project, 41, "19:00").id]
    plan = project.plan.replace_airings(put=[match], remove=dropped)
    plan = queue_successor(plan, get_airing_at(project, 28, "20:00").run, "Orchard")
    later = import_rows(make_evening_history(7, first_day=28), project.replace_plan(plan))
    assert list_day_airings(later, 28) == []
    assert list_day_airings(later, 36)[-1] == ("20:00", "Harbour", 27)
    assert list_day_airings(later, 37)[-1] == ("20:00", "Orchard", 1)
    assert replace(get_airing_at(later, 40, "20:00"), id=0) == match
    assert list_day_airings(later, 41) == [("20:00", "Quiz", None)]


def test_aired_film_uses_one_run(project):
    project = merge_imported_data(project, titles=[create_title("Heist", 100, runs=2)])
    aired = [*make_evening_history(7, first_day=28), make_history_row(32, "21:00", 120, "Heist")]
    assert import_rows(aired, project).ledger.get_balances("Heist")[0].runs_left == 1


def test_a_catalogue_entry_keeps_what_a_later_one_leaves_blank(project):
    project = merge_imported_data(
        project, titles=[create_title("Quiz", 50, genre="Game", cost=10.0)]
    )
    quiz = merge_imported_data(project, titles=[create_title("Quiz", 50, cost=12.0)]).catalogue[
        "Quiz"
    ]
    assert (quiz.genre, quiz.cost, quiz.source) == ("Game", 12.0, "catalogue")


def test_the_most_watched_channel_is_chosen_unless_another_is_named():
    rows = make_evening_history(14) + [
        make_history_row(day, "19:00", 30, "Cartoon", channel="Kids") for day in range(14)
    ]
    assert import_rows(rows).channel.name == "One"
    assert import_rows(rows, channel_name="kids").channel.name == "Kids"
    assert list_day_airings(choose_channel(import_rows(rows), "Kids"), 14) == [
        ("19:00", "Cartoon", None)
    ]
    with pytest.raises(DaypartError, match=r"no channel called Two\. It has: One, Kids"):
        import_rows(rows, channel_name="Two")


def test_each_audience_has_its_own_ratings():
    audiences = {"All": 4.0, "Young": 0.02}
    rows = [
        item | {"audience": a, "rating": r}
        for item in make_evening_history(14)
        for a, r in audiences.items()
    ]
    project = import_rows(rows)
    assert set(project.history["rating"]) == {4.0}
    young = choose_audience(project, "Young")
    assert set(young.history["rating"]) == {0.02}
    assert young.channel.decimals > project.channel.decimals


def test_real_ratings_replace_simulated_project(small_project):
    project = import_rows(make_evening_history(14), small_project)
    assert not project.channel.simulated
    assert set(project.history["channel"]) == {"One"}
    assert set(project.catalogue) == {"News", "Quiz", "Harbour"}
