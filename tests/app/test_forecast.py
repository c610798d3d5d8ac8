"""`daypart forecast` and `daypart backtest`."""

import pandas as pd
import pytest
from history_builders import make_datetime
from synthetic_ratings import create_schedule_row, generate_history

from daypart.app.cli import main
from daypart.core.forecast.forecaster import COMPONENT_LABELS

TITLES = ["=1+1", "NA", "24", "新聞", "Tom & Jerry's"]


def write_airings_csv(path, rows, *omitted_columns):
    frame = pd.DataFrame(rows)
    frame.insert(0, "date", frame["start"].dt.strftime("%Y-%m-%d"))
    frame["start"] = frame["start"].dt.strftime("%H:%M")
    frame.drop(columns=["episode", *omitted_columns]).to_csv(path, index=False)
    return str(path)


def read_csv_as_text(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.fixture
def run_forecast(tmp_path):
    def run_command(history, week, *options, omitted_columns=()):
        history_path = write_airings_csv(tmp_path / "history.csv", history)
        schedule_path = write_airings_csv(tmp_path / "week.csv", week, "rating", *omitted_columns)
        output_path = tmp_path / "out.csv"
        arguments = [
            "forecast",
            "--history",
            history_path,
            "--schedule",
            schedule_path,
            "--out",
            str(output_path),
            *options,
        ]
        assert (main(arguments) == 0) == output_path.exists()
        return pd.read_csv(output_path) if output_path.exists() else None

    return run_command


def test_output_preserves_input_columns_and_appends_projection(run_forecast, tmp_path, capsys):
    week = [row | {"note": "007"} for row in generate_history(2, first_day=14)[::-1]]
    for row, title in zip(week, TITLES, strict=False):
        row["title"] = title
    result = run_forecast(generate_history(14), [*week, week[0]], "--why", "--verbatim")
    input_rows, output_rows = (
        read_csv_as_text(tmp_path / "week.csv"),
        read_csv_as_text(tmp_path / "out.csv"),
    )
    assert output_rows.columns.tolist() == [
        *input_rows.columns,
        "projected",
        "low",
        "high",
        *COMPONENT_LABELS,
    ]
    pd.testing.assert_frame_equal(output_rows[input_rows.columns], input_rows)
    assert result["projected"].between(result["low"], result["high"]).all()
    assert result[list(COMPONENT_LABELS)].sum(axis=1).tolist() == pytest.approx(
        result["projected"], abs=1e-5
    )
    assert "Only 14 days of ratings" in capsys.readouterr().err


def test_output_has_share_only_for_channels_with_share(run_forecast):
    history = [row | {"share": 10 * row["rating"] ** 0.5} for row in generate_history(14)]
    week = generate_history(1, first_day=14)
    result = run_forecast(
        history + generate_history(14, channel="Two"),
        week + generate_history(1, first_day=14, channel="Two"),
    )
    assert result.columns[-4:].tolist() == ["projected", "low", "high", "share"]
    assert result["share"].notna().tolist() == (result["channel"] == "One").tolist()


def test_output_keeps_rows_that_cannot_be_projected(run_forecast, capsys):
    week = generate_history(1, first_day=14)
    week[1]["title"], week[2]["title"] = "", "Commercial break"
    result = run_forecast(generate_history(14), [week[4], *week])
    assert result["projected"].isna().tolist() == [False, False, True, False, False, False, False]
    assert result["projected"][0] == result["projected"][5]
    assert "week.csv: 1 left out (row 4): no title" in capsys.readouterr().err


def test_input_file_is_not_overwritten(run_forecast, tmp_path, capsys):
    assert (
        run_forecast(
            generate_history(14),
            generate_history(7, first_day=14),
            "--out",
            str(tmp_path / "history.csv"),
        )
        is None
    )
    assert "one of the inputs" in capsys.readouterr().err
    assert "rating" in read_csv_as_text(tmp_path / "history.csv")


def test_only_date_start_and_title_are_required(run_forecast):
    week = generate_history(7, first_day=21)
    result = run_forecast(generate_history(21), week, omitted_columns=("channel", "minutes"))
    assert result["projected"].corr(pd.DataFrame(week)["rating"]) > 0.9


def test_each_channel_is_projected_at_its_own_rating_level(run_forecast, capsys):
    small = [row | {"rating": row["rating"] / 20} for row in generate_history(14, 1, channel="Two")]
    week = [
        row
        for name in ("One", "two", "Three")
        for row in generate_history(7, first_day=14, channel=name)
    ]
    means = run_forecast(generate_history(14) + small, week).groupby("channel")["projected"].mean()
    assert means["One"] / means["two"] == pytest.approx(20, rel=0.2)
    assert means["Three"] < means["One"]
    assert "No ratings for Three" in capsys.readouterr().err


def test_target_audience_defaults_to_first(run_forecast):
    young = [row | {"rating": row["rating"] / 4} for row in generate_history(14, audience="Young")]
    history, week = generate_history(14, audience="All") + young, generate_history(7, first_day=14)
    default_mean, young_mean = (
        run_forecast(history, week, *options)["projected"].mean()
        for options in ((), ("--audience", "Young"))
    )
    assert default_mean / young_mean == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize(
    ("first", "options", "cause"),
    [
        (-7, (), "no ratings before the schedule opens"),
        (14, ("--audience", "Owls"), "no audience Owls"),
        (14, ("--channel", "Nine"), "no channel called Nine"),
        (14, ("--catalogue", "absent.csv"), "absent.csv"),
        (14, ("--out", "absent/out.csv"), "out.csv"),
    ],
)
def test_invalid_request_gives_one_line_error_and_no_output(
    run_forecast, capsys, first, options, cause
):
    assert (
        run_forecast(generate_history(14), generate_history(7, first_day=first), *options) is None
    )
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_backtest_prints_tables_and_writes_rows(tmp_path, capsys):
    history, output_path = (
        write_airings_csv(tmp_path / "history.csv", generate_history(35)),
        tmp_path / "rows.csv",
    )
    assert main(["backtest", "--history", history, "--weeks", "1", "--out", str(output_path)]) == 0
    text = capsys.readouterr().out
    for expected_text in ("4 weeks ahead. Over 1 week", "8 weeks ahead. The history is too short"):
        assert expected_text in text
    for heading in ("Decision tree", "Week of", "Weekdays", "Weekends", "Largest misses"):
        assert f"\n{heading}" in text
    assert pd.read_csv(output_path)["ahead"].value_counts().to_dict() == {1: 42, 4: 42}


@pytest.mark.parametrize(("days", "weeks", "cause"), [(14, "0", "from 1 to 52"), (5, "2", "week")])
def test_invalid_backtest_reports_cause(tmp_path, capsys, days, weeks, cause):
    history = write_airings_csv(tmp_path / "history.csv", generate_history(days))
    assert main(["backtest", "--history", history, "--weeks", weeks]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_letter_case_of_the_schedule_changes_no_projection(run_forecast):
    history, week = generate_history(14), generate_history(2, first_day=14)
    expected = run_forecast(history, week)["projected"].tolist()
    respelt = [row | {"title": row["title"].swapcase()} for row in week]
    assert run_forecast(history, respelt)["projected"].tolist() == expected


def test_estimate_column_sets_the_projection_and_keeps_its_name(run_forecast):
    week = [row | {"estimate": None} for row in generate_history(1, first_day=14)]
    week[-2]["estimate"] = 40
    result = run_forecast(generate_history(14), week, "--why")
    assert result[["estimate", "projected"]].iloc[-2].tolist() == [40, 40]
    assert result["estimate_part"].iloc[-1] > 1
    parts = result.loc[:, "fuzzy_estimate":].sum(axis=1)
    assert parts.tolist() == pytest.approx(result["projected"], abs=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--country", "XX"], "no holiday calendar for the country “XX”"),
        (["--country", "GB-XX"], "ENG, NIR, SCT, WLS"),
        (["--country", "GB", "--holidays", "school"], "no holiday category “school”"),
        (["--period", "Cup", "2026-06-02", "2026-06-01"], "is before first_day"),
    ],
)
def test_invalid_calendar_option_is_refused(run_forecast, capsys, options, message):
    assert run_forecast(generate_history(1), generate_history(1, first_day=1), *options) is None
    assert message in capsys.readouterr().err


def test_period_effect_is_learned_from_earlier_periods_of_that_name(run_forecast):
    first_days, history, options = (21, 56, 98), generate_history(98), []
    for first_day in first_days:
        days = [make_datetime(first_day + offset, "00:00") for offset in (0, 4, 5)]
        options += ["--period", "School holidays", *(f"{day:%Y-%m-%d}" for day in days[:2])]
        for row in history:
            if days[0] <= row["start"] < days[2] and row["start"].hour < 15:
                row["rating"] *= 1.5
    week = [
        create_schedule_row(day, "14:00", "Garden", episode=None, rating=0) for day in (98, 105)
    ]
    inside, after = run_forecast(history, week, *options)["projected"]
    assert inside / after == pytest.approx(1.5, rel=0.15)
