"""Builds the macOS disk image."""

import platform
import shutil
import subprocess
from pathlib import Path

from installers import NOTICES_FILENAME

INFO_PLIST = {
    "NSPrincipalClass": "NSApplication",
    "LSApplicationCategoryType": "public.app-category.business",
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Daypart project",
            "CFBundleTypeExtensions": ["daypart"],
            "CFBundleTypeIconFile": "daypart.icns",
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
        }
    ],
}


def build_packages(bundle: Path, version: str, output_directory: Path) -> list[Path]:
    volume, image = (
        bundle.parent / "volume",
        output_directory / f"Daypart-{version}-{platform.machine()}.dmg",
    )
    # ditto keeps the links and attributes that the bundle's signature covers.
    subprocess.run(["ditto", bundle, volume / bundle.name], check=True)
    shutil.copy(bundle.parent / NOTICES_FILENAME, volume)
    (volume / "Applications").symlink_to("/Applications")
    options = ["-volname", "Daypart", "-format", "ULFO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", volume, image], check=True)
    return [image]
