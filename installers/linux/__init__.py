"""Builds the Debian package and the portable archive."""

import platform
import shutil
import subprocess
from pathlib import Path

from installers import NOTICES_FILENAME, REPOSITORY_ROOT
from installers.bundle import measure_size_mb

_TEMPLATE_DIRECTORY = Path(__file__).parent


def build_packages(bundle: Path, version: str, output_directory: Path) -> list[Path]:
    # Make the files world-readable regardless of the builder's umask.
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", bundle], check=True)
    archive = output_directory / f"daypart-{version}-linux-{platform.machine()}.tar.gz"
    owner_options = ["--owner=0", "--group=0"]
    subprocess.run(
        ["tar", *owner_options, "-czf", archive, "-C", bundle.parent, bundle.name], check=True
    )
    return [_build_deb(bundle, version, output_directory), archive]


def _build_deb(bundle: Path, version: str, output_directory: Path) -> Path:
    staging_directory = bundle.parent / "deb"
    shutil.copytree(bundle, staging_directory / "opt" / "daypart", symlinks=True)
    icon = REPOSITORY_ROOT / "resources" / "icons" / "daypart.svg"
    for source, relative_path in (
        (_TEMPLATE_DIRECTORY / "daypart.desktop", "applications/daypart.desktop"),
        (_TEMPLATE_DIRECTORY / "daypart.xml", "mime/packages/daypart.xml"),
        (icon, "icons/hicolor/scalable/apps/daypart.svg"),
        (bundle.parent / NOTICES_FILENAME, "doc/daypart/copyright"),
    ):
        shutil.copyfile(
            source, _ensure_parent_directory(staging_directory / "usr" / "share" / relative_path)
        )
    _ensure_parent_directory(staging_directory / "usr" / "bin" / "daypart").symlink_to(
        "/opt/daypart/daypart"
    )
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = (
        (_TEMPLATE_DIRECTORY / "control")
        .read_text()
        .format(
            version=version,
            architecture=architecture,
            kibibytes=round(measure_size_mb(staging_directory) * 1e6 / 1024),
            # The bundle requires at least the libc version that it was built against.
            libc=platform.libc_ver()[1],
        )
    )
    _ensure_parent_directory(staging_directory / "DEBIAN" / "control").write_text(control)
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", staging_directory], check=True)
    deb = output_directory / f"daypart_{version}_{architecture}.deb"
    options = ["--root-owner-group", "-Zxz", "-z2"]
    subprocess.run(
        ["dpkg-deb", *options, "--build", staging_directory, deb],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return deb


def _ensure_parent_directory(file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file
