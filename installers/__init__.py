"""Builds standalone packages that need no Python.

`python -m installers` builds the current platform's.
"""

from pathlib import Path

INSTALLERS_DIRECTORY = Path(__file__).resolve().parent
REPOSITORY_ROOT = INSTALLERS_DIRECTORY.parent
BUILD_DIRECTORY = REPOSITORY_ROOT / "build" / "package"
DIST_DIRECTORY = REPOSITORY_ROOT / "dist"
NOTICES_FILENAME = "THIRD-PARTY-NOTICES.txt"
