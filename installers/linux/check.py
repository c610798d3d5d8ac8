"""Install the .deb, exercise the GUI and the commands, and remove it. Run this as root:

`sudo python3 -m installers.linux.check dist/daypart_*.deb`

Daypart runs under strace as the user nobody, with a temporary home directory, an empty PATH and no
network. The check requires Xvfb, xdotool and strace.
"""

import argparse
import os
import re
import shutil
import signal
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from installers.first_launch import has_compiled, has_tuned, read_log
from installers.linux.screen import VirtualScreen, open_virtual_screen, wait_until

EXECUTABLE = "/usr/bin/daypart"
BUNDLE_DIRECTORY = Path("/opt/daypart")
WINDOW_TITLE_PATTERN = "Demo channel.*Daypart"
_USER = "nobody"
_DATA_SUBDIRECTORY = ".local/share/Daypart"
_DESKTOP_FILES = (
    "applications/daypart.desktop",
    "mime/packages/daypart.xml",
    "icons/hicolor/scalable/apps/daypart.svg",
)
_RATINGS_CSV = "date;start;title;rating\n" + "".join(
    f"{day} novembre 2026;19:00;News;5,{day}\n{day} novembre 2026;20:00;新聞;3,{day}\n"
    for day in range(2, 30)
)


@contextmanager
def run_sandboxed(
    home: Path, *arguments: str, display: str = ""
) -> Iterator[subprocess.Popen[bytes]]:
    """Run Daypart under strace, and check that it opens no network socket and executes no
    Python.
    """
    with tempfile.NamedTemporaryFile("r") as trace:
        command = ["unshare", "--net", "strace", "-f", "-qq", "--seccomp-bpf", "-o", trace.name]
        command += ["-e", "trace=socket,execve", "-e", "signal=none", "-u", _USER]
        command += ["env", "-i", f"HOME={home}", "PATH=/nonexistent", f"DISPLAY={display}"]
        command += ["LANG=C.UTF-8", EXECUTABLE, *arguments]
        with subprocess.Popen(command, cwd=home, start_new_session=True) as process:
            try:
                yield process
                check_condition(
                    process.wait(300) == 0, " ".join(["daypart", *arguments, "ends well"])
                )
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        system_calls = trace.read()
    check_condition("AF_INET" not in system_calls, "it opens no network socket")
    executed_programs = re.findall(r'execve\("([^"]+)"', system_calls)
    check_condition(
        EXECUTABLE in executed_programs and not any("python" in name for name in executed_programs),
        "nor any Python",
    )


def check_gui(home: Path, screen: VirtualScreen) -> None:
    def try_export() -> bool:
        """Accept the current proposal, export, and return whether the workbook lists its
        changes.
        """
        screen.press_keys(WINDOW_TITLE_PATTERN, "alt+a")
        screen.press_keys(WINDOW_TITLE_PATTERN, "ctrl+e")
        screen.press_keys("^Export$", "Return")
        wait_until(lambda: list(home.glob("*.xlsx")), "the workbook")
        (workbook,) = home.glob("*.xlsx")
        shared_strings = _read_shared_strings(workbook)
        workbook.unlink()
        return "projected to move" in shared_strings and "Projected at" in shared_strings

    data_directory = home / _DATA_SUBDIRECTORY
    data_directory.mkdir(parents=True, exist_ok=True)
    # The Changes sheet is not among the export dialog's defaults.
    (data_directory / "settings.ini").write_text("[export]\nsheets=changes\n")
    for path in home.rglob("*"):
        shutil.chown(path, _USER)
    with run_sandboxed(home, display=screen.display):
        # Planning waits until the forecaster is loaded.
        screen.press_keys(WINDOW_TITLE_PATTERN, "F5")
        wait_until(
            try_export, "a workbook with projections and the planner's changes", interval_seconds=5
        )
        print("ok: the window opens the demo, plans and exports")
        for keys in ("alt+2", "alt+3", "alt+4", "alt+5", "alt+6", "alt+1", "ctrl+q"):
            screen.press_keys(WINDOW_TITLE_PATTERN, keys)
    log = read_log(data_directory)
    print(log, end="")
    check_condition("Traceback" not in log, "every tab opens, with no error in the log")
    check_condition(not has_tuned(data_directory), "the first launch does not tune")
    check_condition(not has_compiled(BUNDLE_DIRECTORY, data_directory), "nor compile")


def check_commands(home: Path) -> None:
    (home / "past.csv").write_text(_RATINGS_CSV, encoding="utf-8")
    for name in ("week.xlsx", "week.pdf"):
        with run_sandboxed(home, "plan", "--history", "past.csv", "--country", "FR", "--out", name):
            pass
    check_condition(
        "新聞" in _read_shared_strings(home / "week.xlsx"), "the command writes a workbook"
    )
    check_condition(
        (home / "week.pdf").read_bytes().startswith(b"%PDF"), "and a PDF, with no display"
    )
    check_condition(
        not has_compiled(BUNDLE_DIRECTORY, home / _DATA_SUBDIRECTORY),
        "tuning on new ratings compiles nothing",
    )


def check_condition(condition: bool, description: str) -> None:
    if not condition:
        raise SystemExit(f"FAILED: {description}")
    print(f"ok: {description}", flush=True)


def _read_shared_strings(workbook: Path) -> str:
    with zipfile.ZipFile(workbook) as archive:
        return archive.read("xl/sharedStrings.xml").decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("deb", type=Path)
    deb = parser.parse_args().deb.resolve()
    if os.path.lexists(EXECUTABLE):
        raise SystemExit("Daypart is installed already, and this check would remove it.")
    subprocess.run(["apt-get", "install", "-qq", "-y", "--no-install-recommends", deb], check=True)
    try:
        installed = all(Path("/usr/share", name).is_file() for name in _DESKTOP_FILES)
        check_condition(installed, "the menu entry, file type and icon are installed")
        with (
            tempfile.TemporaryDirectory(prefix="Daypart check ") as home,
            open_virtual_screen() as screen,
        ):
            shutil.chown(home, _USER)
            check_gui(Path(home), screen)
            check_commands(Path(home))
    finally:
        subprocess.run(["dpkg", "--purge", "daypart"], check=True)
    check_condition(not BUNDLE_DIRECTORY.exists(), "removing it leaves nothing behind")


if __name__ == "__main__":
    main()
