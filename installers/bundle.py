"""Selects the modules and files that go into the frozen bundle."""

import re
from collections.abc import Collection
from pathlib import Path, PurePath

MAX_BUNDLE_MB = 500

EXCLUDED_MODULES = [
    # Optional dependencies of our libraries, and build-time tools. readline is also GPL.
    *("PIL", "openpyxl", "readline", "requests", "setuptools", "tkinter", "pydoc_data", "pytest"),
    *("PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtUiTools"),
]
LINUX_LIBRARIES = [
    # Libraries that a desktop may not have, or has under another name. All others must come from
    # the system.
    *("libbz2.*", "libcrypto.*", "libffi.*", "libgomp.*", "liblzma.*", "libsqlite3.*", "libssl.*"),
    *("libexpat.*", "libzstd.*"),
    *(
        f"libxcb-{part}.*"
        for part in ("cursor", "icccm", "image", "keysyms", "render-util", "util")
    ),
]
STRIPPABLE_LIBRARIES = [
    # Linux libraries that ship with debug symbols. `strip` breaks some libraries that are not
    # listed.
    *("libpython*", "python3*/lib-dynload/*.so", "llvmlite/**/*.so", "numba/**/*.so"),
    *("lightgbm/**/*.so", "highspy/*.so", "scipy/optimize/_highspy/*.so"),
]
_UNUSED_FILE_PATTERN = re.compile(
    r"""
    PySide6/(Qt/)?translations/
    | /plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations)/
    | /plugins/imageformats/(?!(lib)?qsvg)
    | (lib)?q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|gtk3|direct2d|tvirtualkeyboard)\w*\.
    | Qt6?(EglFS|EglFs|Network|Pdf|Qml|Quick|VirtualKeyboard)
    | opengl32sw
    | holidays/locale/(?!en_US/)
    | numba/np/ufunc/tbbpool
    | \.(pyi|pxd|pyx|h|hpp|c|cpp|lib|a|tp)$
    """,
    re.VERBOSE,
)


def is_needed(name: str, locales: Collection[str]) -> bool:
    """Return whether Daypart uses the file `name` that PyInstaller collected."""
    path = PurePath(name)
    if path.parent.name == "locale-data" and path.suffix == ".dat":
        return path.stem in locales
    return not _UNUSED_FILE_PATTERN.search(path.as_posix())


def list_required_locales() -> set[str]:
    """Return the Babel locales that the importer loads, including their parent locales."""
    from babel import localedata

    from daypart.core.importing.parsers.calendar_names import LANGUAGES

    for language in LANGUAGES.split():
        localedata.load(language)
    return set(localedata._cache)


def find_modules(package: Path) -> list[str]:
    """Return the name of every module in `package`, including those that are imported lazily."""
    return [
        ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
        for file in package.rglob("*.py")
    ]


def measure_size_mb(directory: Path) -> float:
    return sum(file.lstat().st_size for file in directory.rglob("*") if not file.is_dir()) / 1e6
