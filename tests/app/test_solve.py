import json

import pytest

from daypart.app.cli import main


def test_solutions_are_printed_as_json_in_input_order(tmp_path, capsys):
    systems = [
        {"blocks": [[[0.9]], [[0.7]]], "join": "min", "target": [0.8], "name": "ignored"},
        {"blocks": [[[0.9]], [[0.7]]], "join": "max", "target": [0.8]},
    ]
    (path := tmp_path / "systems.json").write_text(json.dumps(systems))
    assert main(["solve", str(path)]) == 0
    assert json.loads(capsys.readouterr().out) == [
        {
            "reached": [0.7],
            "residual": pytest.approx(0.01),
            "solutions": [{"lower": [0.7, 0.7], "upper": [1, 1]}],
        },
        {"reached": [0.8], "residual": 0, "solutions": [{"lower": [0.8, 0], "upper": [0.8, 1]}]},
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a JSON list"),
        ('[{"blocks": [[[1]]], "join": "sum", "target": [1]}]', "join"),
        ('[{"blocks": [[[2]]], "join": "min", "target": [1]}]', "system 1: every number"),
    ],
)
def test_invalid_file_gives_one_line_error_and_no_output(tmp_path, capsys, text, cause):
    (path := tmp_path / "systems.json").write_text(text)
    assert main(["solve", str(path)]) != 0
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert "systems.json" in error and cause in error
