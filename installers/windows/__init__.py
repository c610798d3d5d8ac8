"""Builds the Windows installer with NSIS."""

import os
import shutil
import subprocess
from pathlib import Path

from installers.bundle import measure_size_mb


def build_packages(bundle: Path, version: str, output_directory: Path) -> list[Path]:
    # The NSIS installer does not add makensis to PATH.
    default_directory = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    makensis = shutil.which("makensis") or shutil.which("makensis", path=default_directory)
    if not makensis:
        raise SystemExit("Install NSIS 3 to build the Windows installer.")
    installer = output_directory / f"Daypart-{version}-setup.exe"
    values = {
        "BUNDLE": bundle,
        "ICON": bundle.parent / "icons" / "daypart.ico",
        "KILOBYTES": round(1000 * measure_size_mb(bundle)),
        "OUT": installer,
        "VERSION": version,
    }
    defines = [f"-D{name}={value}" for name, value in values.items()]
    script = Path(__file__).with_name("daypart.nsi")
    subprocess.run([makensis, "-V2", "-WX", *defines, script], check=True)
    return [installer]
