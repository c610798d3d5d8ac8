"""A missing, empty or invalid input file gives a one-line error and modifies no file."""

import zipfile

import pytest

from daypart.app.cli import main

RATINGS_CSV = "date,start,title,rating\n2026-11-02,19:00,News,5.1\n"


def _write_zip_archive(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("letter.txt", "Dear all")


INVALID_FILE_WRITERS = {
    "missing.csv": lambda path: None,
    "folder.csv": lambda path: path.mkdir(),
    "empty.csv": lambda path: path.touch(),
    "empty.xlsx": lambda path: path.touch(),
    "headings.csv": lambda path: path.write_text(RATINGS_CSV.partition("\n")[0]),
    "letter.csv": lambda path: path.write_text("Dear all,\nthe ratings follow.\n"),
    "picture.csv": lambda path: path.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256))),
    "archive.xlsx": _write_zip_archive,
    "page.xml": lambda path: path.write_text("<html><body>Ratings</body></html>"),
}
COMMANDS = [
    "plan --history {bad} --out {out}",
    "plan --history {good} --catalogue {bad} --out {out}",
    "plan --history {good} --schedule {bad} --out {out}",
    "forecast --history {bad} --schedule {good} --out {out}",
    "forecast --history {good} --schedule {bad} --out {out}",
    "backtest --history {good} {bad} --out {out}",
    "convert {bad} --out {out}",
    "convert {good} --layout {bad} --out {out}",
    "solve {bad}",
]


@pytest.mark.parametrize("name", INVALID_FILE_WRITERS)
@pytest.mark.parametrize("command", COMMANDS)
def test_invalid_file_is_named_in_one_line_error(command, name, tmp_path, capsys):
    invalid_path, valid_path, output_path = (
        tmp_path / file for file in (name, "good.csv", "out.csv")
    )
    INVALID_FILE_WRITERS[name](invalid_path)
    valid_path.write_text(RATINGS_CSV)
    output_path.write_text("last week's")
    original_paths = set(tmp_path.iterdir())
    assert (
        main(
            [
                argument.format(bad=invalid_path, good=valid_path, out=output_path)
                for argument in command.split()
            ]
        )
        == 1
    )
    captured = capsys.readouterr()
    (line,) = captured.err.splitlines()
    assert name in line
    assert (captured.out, output_path.read_text(), set(tmp_path.iterdir())) == (
        "",
        "last week's",
        original_paths,
    )


def test_unknown_command_is_not_treated_as_project_path(capsys):
    assert main(["paln"]) == 1
    assert "paln is neither a project file nor a command" in capsys.readouterr().err
