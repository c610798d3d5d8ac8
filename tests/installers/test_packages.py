"""Tests of the platform packages, built from a stub bundle.

`installers.linux.check` tests a real one.
"""

import configparser
import os
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import distribution
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImageReader

from daypart.core.storage.project_file import PROJECT_SUFFIX
from installers import (
    INSTALLERS_DIRECTORY,
    NOTICES_FILENAME,
    REPOSITORY_ROOT,
    bundle,
    linux,
    windows,
)
from installers.notices import build_notices


def require_program(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def stub_bundle(tmp_path):
    directory = tmp_path / "daypart"
    (directory / "_internal").mkdir(parents=True, mode=0o700)
    (directory / "daypart").touch(0o700)
    (tmp_path / NOTICES_FILENAME).write_text("Notices")
    return directory


@require_program("dpkg-deb")
def test_linux_packages_are_world_readable_and_register_mime_type(stub_bundle, tmp_path):
    deb, archive = linux.build_packages(stub_bundle, "1.2", tmp_path)
    subprocess.run(["dpkg-deb", "--extract", deb, root := tmp_path / "root"], check=True)
    program = root / (root / "usr/bin/daypart").readlink().relative_to("/")
    assert program.stat().st_mode & 0o777 == 0o755

    share, desktop_file = root / "usr/share", configparser.RawConfigParser()
    desktop_file.read(share / "applications/daypart.desktop")
    entry, (mime_type,) = (
        desktop_file["Desktop Entry"],
        ElementTree.parse(share / "mime/packages/daypart.xml").getroot(),
    )
    assert entry["MimeType"] == f"{mime_type.get('type')};"
    assert mime_type.find("{*}glob").get("pattern") == f"*{PROJECT_SUFFIX}"
    assert QImageReader(str(share / f"icons/hicolor/scalable/apps/{entry['Icon']}.svg")).canRead()
    with tarfile.open(archive) as portable:
        assert {(member.uid, member.mode) for member in portable} == {(0, 0o755)}


@require_program("makensis")
def test_the_windows_installer_compiles_without_a_warning(stub_bundle, tmp_path):
    (tmp_path / "icons").mkdir()
    icon = QImageReader(str(REPOSITORY_ROOT / "resources/icons/daypart.svg")).read()
    assert icon.scaled(32, 32).save(str(tmp_path / "icons/daypart.ico"))
    (installer,) = windows.build_packages(stub_bundle, "1.2", tmp_path)
    assert installer.read_bytes().startswith(b"MZ")


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux bundle has the wrapper")
def test_xdg_open_wrapper_clears_bundle_library_path(tmp_path):
    (tmp_path / "xdg-open").write_text('#!/bin/sh\necho "$1" "${LD_LIBRARY_PATH-none}"')
    (tmp_path / "xdg-open").chmod(0o755)
    environment = {
        "PATH": f"{INSTALLERS_DIRECTORY / 'linux'}:{tmp_path}:{os.defpath}",
        "LD_LIBRARY_PATH": "/bundle",
    }
    assert subprocess.check_output(["xdg-open", "a b.xlsx"], env=environment) == b"a b.xlsx none\n"


def test_notices_cover_only_bundled_libraries():
    text = build_notices([Path(distribution("numpy").locate_file("numpy/__init__.py"))])
    assert "NumPy Developers" in text
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text
    assert "\npandas " not in text


def test_packages_and_modules_are_listed(tmp_path):
    (tmp_path / "daypart" / "ui").mkdir(parents=True)
    for name in ("ui/__init__.py", "ui/tab.py", "cli.py"):
        (tmp_path / "daypart" / name).touch()
    module_names = sorted(bundle.find_modules(tmp_path / "daypart"))
    assert module_names == ["daypart.cli", "daypart.ui", "daypart.ui.tab"]


def test_file_filter_keeps_required_platform_files():
    languages = bundle.list_required_locales()
    required_files = [
        *(
            f"PySide6/plugins/{name}"
            for name in ("platforms/qwindows.dll", "imageformats/qsvg.dll")
        ),
        *(f"PySide6/Qt/plugins/platforms/libq{name}" for name in ("cocoa.dylib", "xcb.so")),
        *(f"babel/locale-data/{name}.dat" for name in ("root", "uk", "zh_Hant", "no")),
    ]
    unused_files = ["babel/locale-data/cy.dat", "PySide6/Qt/lib/libQt6Quick.so.6"]
    assert [
        name for name in required_files + unused_files if bundle.is_needed(name, languages)
    ] == required_files
