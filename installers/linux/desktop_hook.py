"""A PyInstaller runtime hook that puts the bundle's `xdg-open` wrapper first on PATH."""

import os
import sys

_path_prefix = f"{sys._MEIPASS}/desktop:"
os.environ["PATH"] = _path_prefix + os.environ.get("PATH", os.defpath).removeprefix(_path_prefix)
