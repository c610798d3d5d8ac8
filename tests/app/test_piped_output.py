import io
import sys

from daypart.app.cli import main
from daypart.app.commands import solve
from daypart.core.errors import DaypartError


def test_output_is_utf_8_whatever_the_code_page(monkeypatch):
    def print_title_and_fail(args, job):
        print("Новини")
        raise DaypartError("新聞")

    monkeypatch.setattr(solve, "run_command", print_title_and_fail)
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert main(["solve", "systems.json"]) == 1
    assert sys.stdout.buffer.getvalue().decode().strip() == "Новини"
    assert sys.stderr.buffer.getvalue().decode().strip() == "daypart: 新聞"
