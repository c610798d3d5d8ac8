"""The numba cache locator of a frozen bundle. Only numba imports this module."""

from collections.abc import Callable
from typing import Self

from numba.core import config
from numba.core.caching import UserProvidedCacheLocator


class BundleCacheLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Caches every kernel directly in `NUMBA_CACHE_DIR`, which must be unique to one build.

    numba's own locators key the cache by the installation path and by a hash of the executable.
    Neither is known when the kernels are compiled.
    """

    @classmethod
    def from_function(cls, py_func: Callable[..., object], py_file: str) -> Self:
        # The base class rejects a function whose source file does not exist, as in a bundle.
        return cls(py_func, py_file)

    def get_cache_path(self) -> str:
        return str(config.CACHE_DIR)

    def get_source_stamp(self) -> None:
        return None
