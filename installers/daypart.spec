# The PyInstaller spec. `python -m installers` runs it on the installed wheel.

import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

import daypart.app
from daypart.core.storage.app_directories import PREBUILT_DIRECTORY
from installers import INSTALLERS_DIRECTORY, NOTICES_FILENAME, BUILD_DIRECTORY, bundle, macos
from installers.notices import build_notices

package = Path(daypart.app.__file__).parents[1]
on_linux, on_windows = sys.platform == "linux", sys.platform == "win32"
data_packages = (
    "daypart.docs",
    "daypart.resources",
    "chardet",
    "holidays",
    "tzdata",
    "vaderSentiment",
)

analysis = Analysis(
    [package / "app" / "__main__.py"],
    hiddenimports=bundle.find_modules(package),
    datas=[
        *(file for name in data_packages for file in collect_data_files(name)),
        *copy_metadata("daypart"),
        (PREBUILT_DIRECTORY, PREBUILT_DIRECTORY.name),
        *[(INSTALLERS_DIRECTORY / "linux" / "xdg-open", "desktop")] * on_linux,
    ],
    runtime_hooks=[str(INSTALLERS_DIRECTORY / "linux" / "desktop_hook.py")] * on_linux,
    excludes=bundle.EXCLUDED_MODULES,
)
if on_linux:
    analysis.exclude_system_libraries(bundle.LINUX_LIBRARIES)
    # Where the system has an older library of the same name, Python's modules need Python's own.
    analysis.binaries = [
        (name, str(own) if (own := Path(sys.base_prefix, "lib", name)).is_file() else source, kind)
        for name, source, kind in analysis.binaries
    ]
locales = bundle.list_required_locales()
files = [
    file for file in (*analysis.binaries, *analysis.datas) if bundle.is_needed(file[0], locales)
]
sources = [Path(source) for _, source, _ in (*files, *analysis.pure) if source]
(BUILD_DIRECTORY / NOTICES_FILENAME).write_text(build_notices(sources), encoding="utf-8")
files.append((NOTICES_FILENAME, str(BUILD_DIRECTORY / NOTICES_FILENAME), "DATA"))

modules = PYZ(analysis.pure)
# On Windows a program either has a console or has none, so there are two, as with Python itself.
consoles = {"daypart": True, "daypartw": False} if on_windows else {"daypart": on_linux}
executables = [
    EXE(
        modules,
        analysis.scripts,
        # Otherwise piped output on Windows uses a code page, which fails on most titles.
        [("X utf8", None, "OPTION")],
        name=name,
        console=console,
        exclude_binaries=True,
        upx=False,
        icon=str(BUILD_DIRECTORY / "icons" / "daypart.ico") if on_windows else None,
    )
    for name, console in consoles.items()
]
collection = COLLECT(*executables, files, name="daypart", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        collection,
        name="Daypart.app",
        icon=str(BUILD_DIRECTORY / "icons" / "daypart.icns"),
        bundle_identifier="app.daypart.Daypart",
        version=version("daypart"),
        info_plist=macos.INFO_PLIST,
    )
