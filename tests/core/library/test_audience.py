import numpy as np
import pandas as pd
import pytest
from synthetic_library import generate_fan_log, generate_titles

from daypart.core.errors import DaypartError
from daypart.core.library.audience.audience_model import fit_audience_model
from daypart.core.library.audience.segmentation import shrink_group_shares
from daypart.core.schedule.catalogue import Title

GROUP_SIZES = {"Crime": 60, "Nature": 40, "Cookery": 20}
UNVIEWED_TITLE = Title("Unseen", 50, "Nature", description="whale reef glacier")


@pytest.fixture(scope="module")
def log():
    return generate_fan_log(generate_titles(), GROUP_SIZES)


@pytest.fixture(scope="module")
def audience(log):
    return fit_audience_model([*generate_titles(), UNVIEWED_TITLE], log, 3)


def test_segmentation_recovers_true_groups_and_their_top_titles(audience):
    assert {group.name: group.viewer_count for group in audience.groups} == GROUP_SIZES
    for group_index, genre in enumerate(GROUP_SIZES):
        for kind in ("watched", "next"):
            assert all(
                entry.title.startswith(genre)
                for entry in audience.get_top_titles(group_index, 5, kind)
            )


def test_unviewed_title_gets_audience_and_score_from_content(audience):
    crime, nature, cookery = audience.get_title_profile("Unseen")
    assert nature.share > 3 * max(crime.share, cookery.share)
    expected_scores = np.mean(
        [[entry.score for entry in audience.get_title_profile(f"Nature {n}")] for n in range(20)], 0
    )
    assert [crime.score, nature.score, cookery.score] == pytest.approx(expected_scores, abs=1)
    assert nature.score > crime.score + 1
    assert nature.observed_share is None
    assert [entry.title for entry in audience.get_top_titles(1, 5, "new")] == ["Unseen"]
    overlaps = audience.get_top_overlaps("Unseen", 5)
    assert all(entry.title.startswith("Nature") and not entry.is_observed for entry in overlaps)


def test_overlap_is_a_fraction_of_the_first_title_viewers(audience, log):
    viewers = log.groupby("title")["viewer"].agg(set)
    for second in ("Crime 2", "Cookery 2"):
        expected_share = len(viewers["Crime 1"] & viewers[second]) / len(viewers["Crime 1"])
        assert audience.get_overlap("Crime 1", second).share == pytest.approx(
            expected_share, abs=0.06
        )
    assert (
        audience.get_overlap("Crime 1", "Crime 2").lift
        > 1
        > audience.get_overlap("Crime 1", "Cookery 2").lift
    )


def test_repeat_views_are_ignored_and_scores_and_catalogue_are_optional(log):
    model = fit_audience_model([], pd.concat([log, log]).assign(score=np.nan), 3)
    assert [group.viewer_count for group in model.groups] == list(GROUP_SIZES.values())
    assert model.groups[0].name.startswith("Viewers of Crime")
    assert model.viewer_counts.sum() == len(log)
    assert model.get_top_titles(0, 1)[0].score is None


def test_shrinkage_improves_small_groups_and_preserves_large_ones():
    rng = np.random.default_rng(0)
    base_shares, other_shares = rng.beta(2, 6, (2, 300))
    truth = np.array([base_shares, base_shares * 0.7, other_shares])
    sizes = np.array([2000, 8, 2000])
    counts = rng.binomial(sizes[:, None], truth)
    estimated, observed = shrink_group_shares(counts, sizes), counts / sizes[:, None]
    assert np.abs(estimated - truth)[1].mean() < 0.4 * np.abs(observed - truth)[1].mean()
    assert estimated[2] == pytest.approx(observed[2], abs=0.01)


def test_log_with_too_few_viewers_is_rejected():
    with pytest.raises(DaypartError, match=r"has 5 viewers.*at least 20 viewers"):
        fit_audience_model(generate_titles(), generate_fan_log(generate_titles(), {"Crime": 5}))


def test_similar_groups_get_unique_names(log):
    names = [group.name for group in fit_audience_model(generate_titles(), log, 8).groups]
    assert len(set(names)) == len(names) > len(GROUP_SIZES)
