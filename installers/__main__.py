"""Build the wheel, install it in a separate virtual environment, and freeze Daypart from there."""

import argparse
import shutil
import subprocess
import sys

from installers import BUILD_DIRECTORY, INSTALLERS_DIRECTORY, REPOSITORY_ROOT


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m installers", description=__doc__)
    parser.add_argument(
        "--python",
        default=sys.executable,
        help="the interpreter to freeze with, which needs a shared libpython; default: this one",
    )
    interpreter = parser.parse_args().python
    environment, wheel_directory = (
        REPOSITORY_ROOT / "build" / "environment",
        BUILD_DIRECTORY / "wheel",
    )
    # setuptools would otherwise include deleted modules from an earlier build in the wheel.
    for stale_directory in (BUILD_DIRECTORY, REPOSITORY_ROOT / "build" / "lib"):
        shutil.rmtree(stale_directory, ignore_errors=True)
    subprocess.run([interpreter, "-m", "venv", "--clear", "--without-pip", environment], check=True)

    def run_pip(*arguments: object) -> None:
        command = [sys.executable, "-m", "pip", "--python", environment, *arguments]
        # The wheel requires 3.15, but its source also runs on 3.14 so that packaging can be tested.
        command += ["--ignore-requires-python", "--quiet"]
        subprocess.run(list(map(str, command)), check=True)

    run_pip("wheel", "--no-deps", "--wheel-dir", wheel_directory, REPOSITORY_ROOT)
    (wheel,) = wheel_directory.glob("*.whl")
    run_pip(
        "install",
        "-c",
        REPOSITORY_ROOT / "requirements.lock",
        "-r",
        INSTALLERS_DIRECTORY / "requirements.txt",
        wheel,
    )
    python = environment / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    # The checkout is last on `sys.path`, so that it cannot shadow the installed wheel.
    code = "import sys; sys.path += sys.argv[1:]; from installers.package import main; main()"
    sys.exit(subprocess.call([python, "-I", "-c", code, REPOSITORY_ROOT]))


if __name__ == "__main__":
    main()
