"""Check that the bundle just built plans a week and opens its window, on any platform.

Neither may compile a kernel, and the window may not tune the demo.
"""

import os
import sys
import tempfile
from pathlib import Path

from installers import BUILD_DIRECTORY
from installers.first_launch import has_compiled, has_tuned
from tests.check_installation import check_plan_command, check_window_opens

_EXECUTABLES = {"darwin": "Daypart.app/Contents/MacOS/daypart", "win32": "daypart/daypart.exe"}

if __name__ == "__main__":
    relative_path = Path(_EXECUTABLES.get(sys.platform, "daypart/daypart"))
    program, bundle = BUILD_DIRECTORY / relative_path, BUILD_DIRECTORY / relative_path.parts[0]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        os.environ["DAYPART_HOME"] = directory
        check_plan_command(program, Path(directory))
        check_window_opens(program, Path(directory))
        assert not has_tuned(Path(directory)), "the first launch tuned the demo"
        assert not has_compiled(bundle, Path(directory)), "a kernel was compiled"
    print("The bundle plans a week and opens the tuned demo, with nothing to compile.")
