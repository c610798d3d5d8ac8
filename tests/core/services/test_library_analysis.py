from dataclasses import replace

import pytest
from history_builders import import_rows, make_datetime, make_evening_history, make_history_row
from synthetic_library import generate_fan_log, generate_titles

from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.plan import Airing
from daypart.core.services.library_analysis import analyse_acquisitions
from daypart.core.services.title_placement import place_airing


def test_popularity_source_prefers_catalogue_then_log_then_ratings():
    titles = generate_titles(12)
    history_rows = [
        make_history_row(
            day, "20:00", 60, title.name, rating=6.0 if title.genre == "Crime" else 2.0
        )
        for day, title in enumerate(titles)
    ]
    candidate = replace(titles[0], name="New", source="candidate")
    project = import_rows(history_rows, titles=[*titles, candidate])
    analysis = analyse_acquisitions(project)
    assert analysis.measure == "rating"
    assert analysis.assessment.candidates[0].popularity == pytest.approx(6, rel=0.3)
    log = generate_fan_log(titles, {"Crime": 30, "Nature": 30, "Cookery": 30})
    project = merge_imported_data(project, batches=[encode_batch("viewing", "log", log)])
    assert analyse_acquisitions(project).measure == "viewers"
    project = merge_imported_data(
        project, titles=[replace(title, popularity=900) for title in titles]
    )
    assert analyse_acquisitions(project).measure == "popularity"


def test_each_candidate_placement_creates_a_scenario():
    name = "A very long name " * 6 + "indeed"
    project = import_rows(make_evening_history(14), titles=[Title(name, 60, source="candidate")])
    airing = Airing(make_datetime(15, "20:00"), 60, name)
    updated_project = place_airing(place_airing(project, airing), airing)
    assert len(updated_project.scenarios) == 3
    assert updated_project.scenarios["Main plan"] == project.plan
    assert name in {planned_airing.title for planned_airing in updated_project.plan.airings}
