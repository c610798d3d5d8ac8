"""Check that Daypart works outside its checkout when installed from a wheel and from a git URL.

This installs every dependency, so pytest does not run it. Run `python -m tests.check_installation`.
"""

import os
import subprocess
import sys
import tempfile
import time
import venv
from datetime import date, timedelta
from pathlib import Path

from installers.first_launch import LOADED_LOG_MESSAGE, TUNING_LOG_MESSAGE, read_log

ROOT = Path(__file__).resolve().parents[1]
TIMEOUT_SECONDS = 300


def run_pip(environment, *arguments):
    command = [sys.executable, "-m", "pip", "--python", environment, *arguments, "--quiet"]
    subprocess.run(command, check=True, cwd=environment)


def check_plan_command(executable, directory):
    days = [date(2026, 11, 2) + timedelta(n) for n in range(28)]
    rows = [f"{day},19:00,60,News,5.{day.day}\n{day},20:00,60,Quiz,3.{day.day}" for day in days]
    (directory / "past.csv").write_text("\n".join(["date,start,minutes,title,rating", *rows]))
    command = [executable, "plan", "--history", "past.csv", "--out", "week.csv"]
    subprocess.run(command, check=True, cwd=directory)
    assert (directory / "week.csv").read_text(encoding="utf-8").count(",19:00,60,News,") == 7


def check_window_opens(executable, directory):
    """Start the GUI and wait until it has loaded the demo's forecaster or begun to tune one."""
    messages = LOADED_LOG_MESSAGE, TUNING_LOG_MESSAGE
    environment = {**os.environ, "DAYPART_HOME": str(directory), "QT_QPA_PLATFORM": "offscreen"}
    deadline = time.monotonic() + TIMEOUT_SECONDS
    # A worker that is still starting outlives the window, and needs its working directory to exist.
    with subprocess.Popen([executable], cwd=tempfile.gettempdir(), env=environment) as process:
        try:
            while not any(message in read_log(directory) for message in messages):
                assert process.poll() is None, "the window ended early"
                assert time.monotonic() < deadline, "the window did not open"
                time.sleep(0.1)
        finally:
            process.terminate()
    assert "Traceback" not in read_log(directory), read_log(directory)


def main():
    with tempfile.TemporaryDirectory() as temporary_directory:
        environment, source = (
            Path(temporary_directory, "environment"),
            Path(temporary_directory, "source"),
        )
        venv.create(environment, symlinks=sys.platform != "win32")
        executable = environment / ("Scripts" if sys.platform == "win32" else "bin") / "daypart"
        subprocess.run(["git", "clone", "--quiet", ROOT, source], check=True)
        run_pip(environment, "wheel", "--no-deps", "--wheel-dir", temporary_directory, source)
        (wheel,) = Path(temporary_directory).glob("*.whl")
        for name, requirement in (("a wheel", wheel), ("a git URL", f"git+{source.as_uri()}")):
            run_pip(environment, "install", "--constraint", ROOT / "requirements.lock", requirement)
            directory = Path(tempfile.mkdtemp(dir=temporary_directory))
            check_plan_command(executable, directory)
            check_window_opens(executable, directory)
            run_pip(environment, "uninstall", "--yes", "daypart")
            print(f"Installed from {name}: a week is planned, and the window opens.")


if __name__ == "__main__":
    main()
