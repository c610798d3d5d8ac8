import numpy as np
import pytest
from history_builders import import_rows, make_datetime, make_history_row

from daypart.core.fuzzy.expert_settings import UNKNOWN_GENRE, ExpertSettings
from daypart.core.fuzzy.inference_query import get_slot_indices
from daypart.core.fuzzy.tuning.fit import tune_knowledge_base


def tune_market(genres, share=None, rounds=1):
    """Tune on two channels that air one title at noon and one in prime time."""
    slots = [
        ("One", "12:00", "Cookery", 2.0),
        ("One", "20:00", "Western", 6.0),
        ("Two", "12:00", "Cartoon", 1.0),
        ("Two", "20:00", "Serial", 9.0),
    ]
    rows = [
        make_history_row(
            day,
            start,
            180 if title == "Cookery" else 60,
            title,
            rating=rating,
            channel=channel,
            genre=genres.get(title, ""),
            share=share and share * rating,
        )
        for day in range(14)
        for channel, start, title, rating in slots
    ]
    dataset = import_rows(rows, channel_name="One").dataset
    return tune_knowledge_base(dataset, ExpertSettings(), rounds=rounds)


def get_observed_audience(knowledge_base, genre, hour):
    index, observed = knowledge_base.genres.index(genre), knowledge_base.observed_demand
    slot = get_slot_indices(knowledge_base.clock, hour * 60)
    return observed.get_means(index, 1, slot) * observed.units[index]


@pytest.mark.parametrize(("share", "expected"), [(None, 15), (2.0, 50)])
def test_demand_is_total_viewing_if_share_is_known_and_else_the_sum_of_channels(share, expected):
    knowledge_base = tune_market({}, share)
    assert knowledge_base.observed_demand.uses_share == bool(share)
    assert get_observed_audience(knowledge_base, "All programmes", 20) == pytest.approx(expected)
    assert np.isnan(get_observed_audience(knowledge_base, "All programmes", 17))


def test_genres_divide_total_viewing_as_on_the_monitored_channels():
    knowledge_base = tune_market({"Cookery": "Lifestyle", "Western": "Film"}, share=2.0)
    assert knowledge_base.observed_demand.is_by_genre
    assert get_observed_audience(knowledge_base, "Film", 20) == pytest.approx(50 * 6 / 15)
    assert get_observed_audience(knowledge_base, UNKNOWN_GENRE, 20) == pytest.approx(50 * 9 / 15)


def test_titles_without_a_genre_do_not_compress_the_scale_of_genres():
    knowledge_base = tune_market({"Cookery": "Lifestyle", "Western": "Film"})
    film_unit = knowledge_base.observed_demand.units[knowledge_base.genres.index("Film")]
    assert get_observed_audience(knowledge_base, "Film", 20) / film_unit == pytest.approx(9)


def test_demand_by_genre_is_unknown_while_most_airtime_has_no_genre():
    knowledge_base = tune_market({"Western": "Film"}, rounds=12)
    assert knowledge_base.observed_demand.genre_coverage == pytest.approx(0.25)
    assert not knowledge_base.observed_demand.is_by_genre
    prime_time = np.array([make_datetime(14, "20:30")], "datetime64[s]")
    assert knowledge_base.predict_demand(prime_time).min() > 7
