"""Project file operations that tests run in a subprocess, to kill it or drop its privileges."""

import multiprocessing
import os
import sys
from dataclasses import replace
from itertools import count

from history_builders import import_rows

from daypart.core.errors import DaypartError
from daypart.core.schedule.catalogue import Title
from daypart.core.workspace import Workspace

_NOBODY = 65534


def get_process_context():
    if sys.platform == "win32":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["daypart.core.workspace", "daypart.core.project.import_edits"])
    return context


def edit_until_killed(path, progress_pipe):
    """Each edit adds a numbered title and layout; every third also adds an import."""
    workspace = Workspace(path)
    for index in count(len(workspace.project.layouts)):
        project = workspace.project
        if index % 3 == 0:
            rows = [{"title": f"Title {index}", "text": f"Review {n}"} for n in range(300)]
            project = import_rows(rows, project, "reviews")
        title = Title(f"Title {index}", 30)
        workspace.apply_edit(
            "Edit",
            replace(
                project,
                catalogue={**project.catalogue, title.name: title},
                layouts={**project.layouts, str(index): "{}"},
            ),
        )
        progress_pipe.send(index + 1)


def get_unprivileged_error(function, *args):
    """Call `function` as a non-root user, and return the message of its `DaypartError`."""
    if sys.platform != "win32" and os.geteuid() == 0:
        os.setuid(_NOBODY)
    try:
        function(*args)
    except DaypartError as error:
        return str(error)
    return "no error"
