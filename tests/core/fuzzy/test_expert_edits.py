from dataclasses import replace

import numpy as np
import pytest
from history_builders import import_rows, make_evening_history

from daypart.core.errors import DaypartError
from daypart.core.fuzzy.editing import genre_time_edits
from daypart.core.fuzzy.editing.cell_labels import describe_cell
from daypart.core.fuzzy.editing.matrix_cells import get_published_pins, list_matrix_cells
from daypart.core.fuzzy.editing.membership_functions import build_linguistic_variable
from daypart.core.fuzzy.editing.sensitivity import CellSensitivity, compute_sensitivities
from daypart.core.fuzzy.expert_settings import (
    ALL_GENRES,
    UNKNOWN_GENRE,
    ExpertSettings,
    parse_pin_value,
)
from daypart.core.fuzzy.genre_mapping import build_genre_mapping
from daypart.core.fuzzy.parameter_layout import MATRICES, ParameterKey
from daypart.core.fuzzy.tuning.fit import tune_knowledge_base
from daypart.core.project.catalogue_edits import edit_titles
from daypart.core.services.training import compute_input_hash

DEFAULT_SETTINGS = ExpertSettings()
CELL = ParameterKey("H1", "Series", "Evening", "I")


@pytest.mark.parametrize(
    ("typed", "entry"), [("SH", "sh"), (" w – m ", "w-m"), ("0,25", 0.25), ("1", 1), (".5", 0.5)]
)
def test_pin_value_is_parsed_from_a_label_or_a_number(typed, entry):
    assert parse_pin_value(typed) == entry


@pytest.mark.parametrize("typed", ["strong", "1.01", "-0.1", "nan", "inf", "w-sh"])
def test_invalid_pin_value_is_rejected(typed):
    with pytest.raises(DaypartError, match="is not w, w-m"):
        parse_pin_value(typed)


@pytest.mark.parametrize(
    ("cell", "strength", "said"),
    [
        (
            ParameterKey("H1", "serials", "Evening", "I"),
            0.9,
            "In the evening, demand for serials rises sharply",
        ),
        (
            ParameterKey("H1", ALL_GENRES, "Prime", "D"),
            0.1,
            "During Prime, demand for television falls weakly",
        ),
        (
            ParameterKey("H2", "{0}", "Weekend", "St"),
            0.5,
            "At the weekend, demand for {0} often holds steady",
        ),
        (
            ParameterKey("Q1", "", "I", "I"),
            1,
            "When demand is high, there is a strong case to raise the score",
        ),
    ],
)
def test_cell_is_described_as_a_sentence(cell, strength, said):
    assert describe_cell(cell, strength) == said


def test_sensitivity_matches_the_effect_of_pinning_each_cell(knowledge_base):
    timestamps = np.datetime64("2027-01-04T06:15") + np.timedelta64(30, "m") * np.arange(336)
    before, seen_sensitivities = knowledge_base.predict_demand(timestamps), set()

    def changes_demand(matrix_cell, values):
        pins = (
            DEFAULT_SETTINGS.add_pins({matrix_cell.parameter.key: float(np.clip(v, 0, 1))})
            for v in values
        )
        return any(
            np.abs(knowledge_base.predict_demand(timestamps, pin) - before).max() > 1e-9
            for pin in pins
        )

    for genre in range(3):
        sensitivities = compute_sensitivities(
            knowledge_base, knowledge_base.get_parameters(), "H1", genre
        )
        for matrix_cell, sensitivity in zip(
            list_matrix_cells(knowledge_base, DEFAULT_SETTINGS, ["H1"], genre),
            sensitivities,
            strict=True,
        ):
            assert changes_demand(matrix_cell, matrix_cell.tuned + np.array([-0.05, 0.05])) == (
                sensitivity is CellSensitivity.ACTIVE
            )
            assert changes_demand(matrix_cell, np.linspace(0, 1, 5)) == (
                sensitivity is not CellSensitivity.INACTIVE
            )
            seen_sensitivities.add(sensitivity)
    assert seen_sensitivities >= {CellSensitivity.ACTIVE, CellSensitivity.DOMINATED}


def test_published_values_map_to_the_nearest_time_of_day(knowledge_base):
    pins = get_published_pins(
        knowledge_base, DEFAULT_SETTINGS, ["H1", "Q1"], knowledge_base.genres.index("Series"), 1
    )
    assert (pins[CELL.key], pins[CELL._replace(row="Morning").key]) == (1.0, 0.16)
    assert pins[ParameterKey("Q1", "", "D", "D").key] == 0.98


def test_resetting_matrices_keeps_curve_pins():
    curve = {ParameterKey("score", "", "I", "centre").key: 8.0}
    edited = DEFAULT_SETTINGS.set_ranges({CELL.key: "w"}).add_pins({CELL.key: 0.2} | curve)
    assert edited.reset_parts(MATRICES) == DEFAULT_SETTINGS.add_pins(curve)


def test_only_tuning_inputs_change_the_input_hash(small_project):
    def is_stale(expert_settings):
        return compute_input_hash(
            replace(small_project, expert_settings=expert_settings)
        ) != compute_input_hash(small_project)

    assert not is_stale(DEFAULT_SETTINGS.add_pins({CELL.key: "w"}))
    assert is_stale(DEFAULT_SETTINGS.set_ranges({CELL.key: "w"}))
    assert is_stale(genre_time_edits.add_time_of_day(DEFAULT_SETTINGS, "Late", 23.5))
    assert is_stale(genre_time_edits.merge_genres(DEFAULT_SETTINGS, ["Film"], "Series"))


def test_pin_survives_renames_before_and_after_tuning(knowledge_base, small_project):
    pinned = DEFAULT_SETTINGS.add_pins({CELL.key: 0.123})
    once = genre_time_edits.rename_genre(pinned, knowledge_base.genres, "Series", " Soap \t opera ")
    twice = genre_time_edits.rename_genre(once, [], "Soap opera", "Drama")
    assert (knowledge_base.get_parameters(twice) == knowledge_base.get_parameters(pinned)).all()
    renamed = genre_time_edits.change_time_of_day(twice, DEFAULT_SETTINGS.times[4], "Prime", 21.5)
    tuned = tune_knowledge_base(small_project.dataset, renamed, rounds=1)
    assert (
        tuned.get_parameters(renamed)[
            tuned.layout.index_by_cell[ParameterKey("H1", "Drama", "Prime", "I")]
        ]
        == 0.123
    )
    assert genre_time_edits.rename_genre(once, [], "Soap opera", "Series").pins == pinned.pins


def test_merged_genres_share_an_index_until_restored(small_project):
    dataset = small_project.dataset
    merged = genre_time_edits.merge_genres(
        DEFAULT_SETTINGS.add_pins({CELL.key: "w"}), ["Series"], "Film"
    )
    genres = build_genre_mapping(dataset, merged)[0]
    assert ("Series" in genres.names, merged.pins) == (False, {})
    assert genres.get_index("Series") == genres.names.index("Film")
    assert genre_time_edits.restore_genre(merged, "Film") == DEFAULT_SETTINGS


def test_pins_survive_adding_the_first_genre():
    project = import_rows(make_evening_history(14))
    pinned = DEFAULT_SETTINGS.add_pins({CELL._replace(genre=ALL_GENRES).key: 0.123})
    assert 0.123 in tune_knowledge_base(project.dataset, pinned, rounds=1).get_parameters(pinned)
    project_with_genre = edit_titles(project, [min(project.catalogue)], {"genre": "News"})
    tuned = tune_knowledge_base(project_with_genre.dataset, pinned, rounds=1)
    assert (
        tuned.get_parameters(pinned)[tuned.layout.index_by_cell[CELL._replace(genre=UNKNOWN_GENRE)]]
        == 0.123
    )


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda: genre_time_edits.add_genre(DEFAULT_SETTINGS, ["News"], "news"), "already a genre"),
        (lambda: genre_time_edits.add_genre(DEFAULT_SETTINGS, [], "  "), "needs a name"),
        (
            lambda: genre_time_edits.add_genre(DEFAULT_SETTINGS, list("ABCDEFGHIJKL"), "M"),
            "at most 12",
        ),
        (
            lambda: genre_time_edits.add_genre(
                genre_time_edits.merge_genres(DEFAULT_SETTINGS, ["A"], "B"), ["B"], "A"
            ),
            "goes by",
        ),
        (
            lambda: genre_time_edits.add_time_of_day(DEFAULT_SETTINGS, "night", 4),
            "already a time of day",
        ),
        (
            lambda: genre_time_edits.add_time_of_day(DEFAULT_SETTINGS, "Breakfast", 8),
            "already has that hour",
        ),
        (
            lambda: genre_time_edits.remove_time_of_day(
                ExpertSettings(times=DEFAULT_SETTINGS.times[:2]), DEFAULT_SETTINGS.times[0]
            ),
            "least 2",
        ),
    ],
)
def test_invalid_genre_and_time_edits_are_rejected(edit, cause):
    with pytest.raises(DaypartError, match=cause):
        edit()


def test_curve_parameters_are_parsed_in_axis_units(knowledge_base):
    night = build_linguistic_variable(knowledge_base, DEFAULT_SETTINGS, "hour").terms[-1]
    assert night.centre.parse_value("01:30") == 25.5
    with pytest.raises(DaypartError, match=r"from 0\.5 to 6"):
        night.width.parse_value("0")
    middle = build_linguistic_variable(knowledge_base, DEFAULT_SETTINGS, "rating").terms[1].centre
    moved = DEFAULT_SETTINGS.add_pins(middle.create_pin(middle.minimum * 1.5))
    displayed = build_linguistic_variable(knowledge_base, moved, "rating").terms[1].centre
    assert (displayed.value, displayed.is_pinned) == (
        pytest.approx(middle.minimum * 1.5, rel=1e-3),
        True,
    )
