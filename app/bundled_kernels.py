"""Configures numba to use the kernels that a frozen bundle ships."""

import hashlib
import os
from pathlib import Path

from daypart.core.storage.app_directories import get_data_directory, get_prebuilt_kernels_directory
from daypart.core.storage.atomic_write import write_atomically


def build_numba_environment(cache_directory: Path) -> dict[str, str]:
    """Return the environment variables with which a bundle's kernels are compiled and loaded."""
    return {
        "NUMBA_CACHE_DIR": str(cache_directory),
        "NUMBA_CACHE_LOCATOR_CLASSES": "daypart.app.kernel_locator.BundleCacheLocator",
        # The architecture's baseline instructions run on every CPU, and tune about as fast.
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
    }


def install_bundled_kernels() -> None:
    """Copy the bundle's kernels to a cache directory for this build, and make numba use it.

    numba cannot use a read-only cache, since it writes on any miss. Call this before importing it.
    """
    paths = sorted(get_prebuilt_kernels_directory().glob("*.nb[ic]"))
    content_by_name = {path.name: path.read_bytes() for path in paths}
    build_digest = hashlib.sha256(b"".join(content_by_name.values())).hexdigest()[:12]
    cache_directory = get_data_directory() / "compiled" / build_digest
    cache_directory.mkdir(parents=True, exist_ok=True)
    for name, content in content_by_name.items():
        if not (cache_directory / name).exists():
            with write_atomically(cache_directory / name) as temporary_path:
                temporary_path.write_bytes(content)
    os.environ.update(build_numba_environment(cache_directory))
