import csv
import re
import shlex

import pytest
from sample_files import write_text

from daypart.app.cli import main
from daypart.core.importing.file_layout import FileLayout

RATINGS_CSV = (
    "Sender;Datum;Beginn;Dauer;Titel;Erwachsene 14-49;Frauen\n"
    "Eins;13.01.2027;20.15;90;Hafen Folge 3 (Wdh.);8,25%;9,5%\n"
    "Eins;13.01.2027;20.45;3;Werbung;7%;8%\n"
    "Eins;13.01.2027;25:30;30;=1+1;0,5%;0,25%\n"
)


@pytest.fixture
def run_convert(tmp_path):
    def run_command(text, *options):
        output_path = tmp_path / "out.csv"
        source = write_text(tmp_path / "in.csv", text)
        exit_code = main(["convert", str(source), "--out", str(output_path), *map(str, options)])
        return None if exit_code else output_path.read_text(encoding="utf-8")

    return run_command


def select_columns(text, columns):
    return ["|".join(map(row.get, columns)) for row in csv.DictReader(text.splitlines())]


def test_writes_one_row_per_broadcast_with_all_audiences_and_verbatim_text(
    run_convert, tmp_path, capsys
):
    breaks_path, skipped_path = tmp_path / "breaks.csv", tmp_path / "left.csv"
    output = run_convert(
        RATINGS_CSV, "--breaks", breaks_path, "--left-out", skipped_path, "--verbatim"
    )
    columns = ["date", "start", "title", "episode", "premiere", "rating", "rating: Frauen"]
    assert select_columns(output, columns) == [
        "2027-01-13|20:15|Hafen|3|no|8.25|9.5",
        "2027-01-14|01:30|=1+1|||0.5|0.25",
    ]
    assert select_columns(breaks_path.read_text(), ["start", "minutes"]) == ["20:45|3"]
    assert select_columns(skipped_path.read_text(), ["place"]) == ["row 3"]
    assert "2 broadcasts" in capsys.readouterr().err
    women = run_convert(RATINGS_CSV, "--audience", "Frauen")
    assert select_columns(women, ["audience", "rating"]) == ["Frauen|9.5", "Frauen|0.25"]


@pytest.mark.parametrize(
    "text",
    [
        RATINGS_CSV,
        "title,minutes,available to,earliest,cost\nFilm,105,2028-02-28,22:00,1250.5\n",
        "date,start,One,Two\n2027-01-15,19:10,9.5,3.2\n2027-01-15,19:11,9.125,3\n",
        "date,start,minutes\n2027-01-15,19:12:30,2.5\n2027-01-16,20:00,3\n",
        "viewer,title,time\nu1,Film,2027-01-15 20:05\n",
    ],
    ids=["ratings", "catalogue", "minutes", "breaks", "viewing"],
)
def test_conversion_is_idempotent(run_convert, text):
    first_output = run_convert(text)
    assert first_output
    assert run_convert(first_output) == first_output


def test_ambiguous_file_error_names_option_and_saved_layout_resolves_it(
    run_convert, tmp_path, capsys
):
    text = "date,start,title,x\n01/02/2027,19:00,News,3\n"
    assert run_convert(text) is None
    (error_line,) = capsys.readouterr().err.splitlines()
    assert "in.csv: row 2" in error_line
    assert "--date-order" in error_line
    assert not (tmp_path / "out.csv").exists()
    layout_path = write_text(tmp_path / "layout.json", FileLayout(date_order="mdy").to_json())
    output = run_convert(text, "--layout", layout_path, "--column", "x=rating")
    assert select_columns(output, ["date", "rating"]) == ["2027-01-02|3"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--column", "Titel=name"], "The roles are"),
        (["--column", "Title=title"], "no column “Title”"),
        (["--sheet", "March"], "no sheet “March”"),
        (["--audience", "Kinder"], "It has: Erwachsene 14-49, Frauen"),
        (["--zone", "Mars"], "not a time zone"),
        (["--layout", "missing.json"], "cannot be read as a layout"),
    ],
)
def test_invalid_option_reports_cause(run_convert, capsys, options, cause):
    assert run_convert(RATINGS_CSV, *options) is None
    assert cause in capsys.readouterr().err


def test_input_file_is_not_overwritten(tmp_path):
    source = write_text(tmp_path / "in.csv", RATINGS_CSV)
    assert main(["convert", str(source), "--out", str(source)]) == 1
    assert source.read_text(encoding="utf-8") == RATINGS_CSV


def test_each_option_printed_with_a_question_answers_it(run_convert, capsys):
    text = "Title,Duration,Last day\nGlass River,90,2027-02-28\n"
    assert run_convert(text) is None
    options = re.findall(r"^  (--.+?)  ", capsys.readouterr().err, re.M)
    outputs = [run_convert(text, *shlex.split(option)) for option in options]
    assert [select_columns(output, ["available_from", "available_to"]) for output in outputs] == [
        ["|2027-02-28"],
        ["2027-02-28|"],
        ["|"],
    ]


def test_formulas_are_escaped_by_default(run_convert):
    text = (
        "date,start,title,genre,rating,rating: =A1\n"
        "2027-01-13,20:00,=1+1,@SUM(A1),5,6\n"
        "2027-01-13,21:00,-2+3,Drama,4,5\n"
        "2027-01-13,22:00,News,+News,3,4\n"
    )
    output = run_convert(text)
    assert select_columns(output, ["title", "genre"]) == [
        "'=1+1|'@SUM(A1)",
        "'-2+3|Drama",
        "News|'+News",
    ]
    assert run_convert(output, "--verbatim") == run_convert(text, "--verbatim") != output
