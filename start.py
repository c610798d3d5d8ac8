"""Run Daypart from a checkout, first setting up its environment in .venv if necessary.

python start.py               open the window
python start.py test [...]    run the tests; further arguments go to pytest
python start.py check         run ruff, mypy and import-linter
python start.py bench [...]   run the benchmarks
python start.py COMMAND ...   run a daypart command, such as plan
"""

# An older interpreter must reach the version check in main, so annotations are not evaluated.
from __future__ import annotations

import ctypes
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
PREBUILD_MARKER = ENVIRONMENT / "prebuilt"
PACKAGES = ("app", "core", "docs", "resources", "ui")
MIN_PYTHON_VERSION = (3, 15)

BASE_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libgomp.so.1": "libgomp1",
}
"""The Linux libraries that Qt and LightGBM load, with the Debian package of each."""
X11_LIBRARIES = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
"""The further libraries that Qt needs to show a window on X11."""


def run_program(
    program: str | Path, *arguments: str | Path, working_directory: Path | None = ROOT
) -> None:
    if exit_code := subprocess.call([program, *arguments], cwd=working_directory):
        sys.exit(exit_code)


def require_libraries(packages_by_library: dict[str, str]) -> None:
    """On Linux, exit with the names of the shared libraries that cannot be loaded."""
    if sys.platform != "linux":
        return
    missing = {}
    for library, package in packages_by_library.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing[library] = package
    if missing:
        sys.exit(
            f"These system libraries are missing: {', '.join(missing)}.\n"
            f"On Debian or Ubuntu: sudo apt install {' '.join(missing.values())}"
        )


def install_environment() -> None:
    """Install the locked libraries and the checkout, unless their inputs are unchanged."""
    lock_path, hash_path = ROOT / "requirements.lock", ENVIRONMENT / "installed"
    inputs = bytes(ROOT) + lock_path.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    input_hash = hashlib.sha256(inputs).hexdigest()
    if hash_path.is_file() and hash_path.read_text() == input_hash:
        return
    print("Installing Daypart's libraries in .venv. This takes a minute or two.", file=sys.stderr)
    # An environment that another Python version created is rebuilt.
    config_path = ENVIRONMENT / "pyvenv.cfg"
    version = f"= {sys.version_info.major}.{sys.version_info.minor}."
    if not config_path.is_file() or version not in config_path.read_text():
        venv.create(ENVIRONMENT, clear=True, symlinks=sys.platform != "win32")
    pip_install = ("-m", "pip", "--python", ENVIRONMENT, "install", "--quiet")
    run_program(sys.executable, *pip_install, "--requirement", lock_path, "--editable", ROOT)
    PREBUILD_MARKER.unlink(missing_ok=True)
    hash_path.write_text(input_hash)


def run_prebuild() -> None:
    """Compile the kernels and tune the demo, once per installation."""
    if not PREBUILD_MARKER.exists():
        print("Compiling the model and tuning the demo. This happens only once.", file=sys.stderr)
        # After a failure the window still opens, and does this work itself.
        if subprocess.call([SCRIPTS / "python", "-P", "-m", "daypart.app.prebuild"]) == 0:
            PREBUILD_MARKER.touch()


def run_checks() -> None:
    # mypy cannot follow the mapping of top-level directories into one package, so it reads links.
    link_directory = ROOT / ".types" / "daypart"
    link_directory.mkdir(parents=True, exist_ok=True)
    for name in PACKAGES:
        if (link := link_directory / name).exists():
            continue
        if sys.platform == "win32":
            # Unlike a symbolic link, a junction needs no privilege.
            run_program("cmd", "/c", "mklink", "/J", link.relative_to(ROOT), name)
        else:
            link.symlink_to(Path("..", "..", name))
    run_program(SCRIPTS / "ruff", "check", ".")
    run_program(SCRIPTS / "ruff", "format", "--check", "--quiet", ".")
    run_program(SCRIPTS / "mypy", "--strict")
    run_program(SCRIPTS / "lint-imports")


def main(arguments: list[str]) -> None:
    if sys.version_info < MIN_PYTHON_VERSION:
        sys.exit("Daypart needs Python 3.15 or later.")
    opens_window = not arguments or arguments[0].endswith(".daypart")
    if opens_window:
        uses_x11 = "DISPLAY" in os.environ and "WAYLAND_DISPLAY" not in os.environ
        require_libraries({**BASE_LIBRARIES, **(X11_LIBRARIES if uses_x11 else {})})
    elif arguments[0] in ("test", "bench"):
        require_libraries(BASE_LIBRARIES)
    install_environment()
    if opens_window:
        run_prebuild()
    if arguments[:1] == ["test"]:
        run_program(SCRIPTS / "pytest", "--numprocesses=2", "--dist=worksteal", *arguments[1:])
    elif arguments[:1] == ["check"]:
        run_checks()
    elif arguments[:1] == ["bench"]:
        run_program(SCRIPTS / "python", "-m", "benchmarks", *arguments[1:])
    else:
        run_program(SCRIPTS / "daypart", *arguments, working_directory=None)


if __name__ == "__main__":
    main(sys.argv[1:])
