"""Freeze the installed Daypart with PyInstaller, and build the current platform's packages."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version

import PyInstaller.__main__

from daypart.app.bundled_kernels import build_numba_environment
from daypart.core.storage.app_directories import get_prebuilt_kernels_directory
from installers import (
    BUILD_DIRECTORY,
    DIST_DIRECTORY,
    INSTALLERS_DIRECTORY,
    icons,
    linux,
    macos,
    windows,
)
from installers.bundle import MAX_BUNDLE_MB, STRIPPABLE_LIBRARIES, measure_size_mb

_PLATFORMS = {"linux": linux, "win32": windows, "darwin": macos}


def run_prebuild() -> None:
    """Tune the demo, and compile the kernels for any CPU of this architecture."""
    cache_directory = get_prebuilt_kernels_directory()
    # `BundleCacheLocator` would accept kernels that were compiled from older source.
    shutil.rmtree(cache_directory, ignore_errors=True)
    environment = os.environ | build_numba_environment(cache_directory)
    subprocess.run(
        [sys.executable, "-I", "-m", "daypart.app.prebuild"], env=environment, check=True
    )


def main() -> None:
    run_prebuild()
    icons.render_icons(BUILD_DIRECTORY / "icons")
    directory_options = [
        "--workpath",
        str(BUILD_DIRECTORY / "frozen"),
        "--distpath",
        str(BUILD_DIRECTORY),
    ]
    PyInstaller.__main__.run(
        [str(INSTALLERS_DIRECTORY / "daypart.spec"), "-y", "--log-level=WARN", *directory_options]
    )
    bundle = BUILD_DIRECTORY / ("Daypart.app" if sys.platform == "darwin" else "daypart")
    if sys.platform == "linux":
        libraries = [
            file
            for pattern in STRIPPABLE_LIBRARIES
            for file in (bundle / "_internal").glob(pattern)
        ]
        subprocess.run(["strip", "--strip-unneeded", *libraries], check=True)
    print(f"{bundle}: {(size_mb := measure_size_mb(bundle)):.0f} MB")
    if size_mb >= MAX_BUNDLE_MB:
        sys.exit(f"The bundle is over its limit of {MAX_BUNDLE_MB} MB.")
    DIST_DIRECTORY.mkdir(exist_ok=True)
    for package in _PLATFORMS[sys.platform].build_packages(
        bundle, version("daypart"), DIST_DIRECTORY
    ):
        print(f"{package}: {package.stat().st_size / 1e6:.0f} MB")
