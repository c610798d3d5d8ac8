"""Collects the licence notices of everything in a bundle."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Collection, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from installers import INSTALLERS_DIRECTORY

_LICENCES_DIRECTORY = INSTALLERS_DIRECTORY / "licences"
_NOTICE_FILENAME_PATTERN = re.compile(r"(licen[cs]e|copying|notice)(?!.*\.pyc?$)", re.IGNORECASE)


def build_notices(sources: Collection[Path]) -> str:
    """Return the notices text for a bundle built from the files `sources`."""
    sections = [
        ("Third-party notices", _read_text(_LICENCES_DIRECTORY / "preface.txt")),
        (f"Python {platform.python_version()}", _read_python_licence()),
        *_collect_library_notices(set(sources)),
        *_collect_system_notices(sources),
        *((file.stem, _read_text(file)) for file in sorted(_LICENCES_DIRECTORY.glob("*-*.txt"))),
    ]
    return "\n\n".join(
        f"{'=' * 79}\n{name}\n{'=' * 79}\n\n{text.strip()}" for name, text in sections
    )


def _read_python_licence() -> str:
    directory = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return _read_text(Path(directory, "LICENSE.txt"))


def _collect_library_notices(sources: set[Path]) -> Iterator[tuple[str, str]]:
    for library in sorted(distributions(), key=lambda library: library.name.lower()):
        files = [Path(file.locate()) for file in library.files or ()]
        if library.name != "daypart" and sources.intersection(files):
            texts = dict.fromkeys(
                _read_text(file) for file in files if _NOTICE_FILENAME_PATTERN.match(file.name)
            )
            yield (
                f"{library.name} {library.version}",
                "\n\n".join(texts) or _get_declared_licence(library),
            )


def _get_declared_licence(library: Distribution) -> str:
    """Return the licence named in the metadata of a library that ships no licence file."""
    for field in ("License-Expression", "License"):
        if terms := library.metadata.get_all(field):
            return f"Licence: {terms[0]}"
    raise SystemExit(f"{library.name} states no licence, so it cannot be bundled.")


def _collect_system_notices(sources: Collection[Path]) -> Iterator[tuple[str, str]]:
    system_files = [file for file in sources if file.parts[1:2] in (("lib",), ("usr",))]
    if system_files and shutil.which("dpkg-query"):
        # Search by file name, because dpkg records a file under only one of /lib and /usr/lib.
        names = [f"*/{file.name}" for file in system_files if ".so." in file.name]
        search_result = subprocess.run(
            ["dpkg-query", "--search", *names], capture_output=True, text=True
        )
        for package_name in sorted(
            {line.split(":")[0] for line in search_result.stdout.splitlines()}
        ):
            yield package_name, _read_text(Path("/usr/share/doc", package_name, "copyright"))


def _read_text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
