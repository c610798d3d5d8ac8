import random
from dataclasses import replace

import pandas as pd
import pytest
from random_plan_edits import edit_randomly

from daypart.core.forecast.forecaster import HistoryContext
from daypart.core.project.licence_edits import set_hold
from daypart.core.services.week_forecast import create_week_forecast


@pytest.fixture
def week_forecast(small_project, small_forecaster):
    return create_week_forecast(small_project, small_forecaster, small_project.plan.last_day)


def test_a_lengthened_programme_keeps_its_projection(week_forecast):
    project = week_forecast.project
    index, airing = [pair for pair in enumerate(week_forecast.airings) if pair[1].title][-1]
    plan = project.plan.replace_airings(put=[replace(airing, minutes=airing.minutes + 45)])
    edited = replace(week_forecast, project=project.replace_plan(plan))
    assert edited.ratings[index] == pytest.approx(week_forecast.ratings[index])


def test_a_licence_edit_reuses_the_projection(week_forecast):
    project = set_hold(week_forecast.project, [week_forecast.airings[0].title], "Legal")
    edited = replace(week_forecast, project=project)
    assert edited.model_forecast is week_forecast.model_forecast


@pytest.mark.parametrize("field_name", ["genre", "score", "episodes"])
def test_a_title_edit_is_projected_as_with_an_empty_cache(week_forecast, field_name):
    project, original = week_forecast.project, week_forecast.projection
    airing = next(a for a in week_forecast.airings if a.episode and a.title)
    value = {"genre": "Film", "score": 1.0, "episodes": airing.episode}[field_name]
    title = replace(project.catalogue[airing.title], **{field_name: value})
    project = replace(project, catalogue=project.catalogue | {title.name: title})
    expected = replace(week_forecast, project=replace(project, _cache=None)).projection
    assert not expected.equals(original)
    pd.testing.assert_frame_equal(replace(week_forecast, project=project).projection, expected)


def test_the_projection_after_random_edits_equals_a_full_one(week_forecast):
    rng, forecaster = random.Random(0), week_forecast.forecaster
    for _ in range(15):
        project = week_forecast.project
        project = project.replace_plan(edit_randomly(rng, project.plan, week_forecast.airings))
        week_forecast = replace(week_forecast, project=project)
        forecast = week_forecast.model_forecast
        expected = forecaster.predict_schedule(
            week_forecast.table, project.catalogue, project.expert_settings
        )
        actual = pd.DataFrame(forecast.columns | forecast.components)
        # The ensemble's 32-bit sums depend on the size of the batch in their last digit.
        pd.testing.assert_frame_equal(actual, expected, check_like=True, rtol=1e-6, atol=1e-5)


def test_an_edit_builds_features_only_for_the_changed_airing(week_forecast, monkeypatch):
    project, airing = week_forecast.project, week_forecast.airings[5]
    assert week_forecast.model_forecast
    row_counts, build_terms = [], HistoryContext.build_terms
    monkeypatch.setattr(
        HistoryContext,
        "build_terms",
        lambda context, rows: row_counts.append(len(rows)) or build_terms(context, rows),
    )
    plan = project.plan.replace_airings(put=[replace(airing, minutes=airing.minutes - 3)])
    assert replace(week_forecast, project=project.replace_plan(plan)).model_forecast
    assert row_counts == [1]
