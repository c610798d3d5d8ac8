"""Default file names for exports."""

import ntpath
import re
from datetime import date

from daypart.core.project.channel_schedule import FIRST_SCENARIO
from daypart.core.project.project import Project

_VERSION_LABEL = re.compile(r" v\d+( \(\d+\))?$")


def build_file_stem(project: Project, week: date) -> str:
    """Return a default file name from the channel, `week` and any non-default scenario, without
    characters that file systems reject.
    """
    scenario = "" if project.scenario == FIRST_SCENARIO else project.scenario
    return sanitise_file_stem(f"{project.channel.name[:40]} {week} {scenario[:30]}")


def build_report_stem(project: Project, first_day: date, *, is_weekly: bool) -> str:
    kind = "weekly report" if is_weekly else "overnights"
    return sanitise_file_stem(f"{project.channel.name[:40]} {kind} {first_day}")


def sanitise_file_stem(stem: str) -> str:
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", stem)
    stem = " ".join(stem.split()).strip(".")
    # Windows takes a name for a device if the part before its first dot is one, as in Con.TV.
    return f"_{stem}" if ntpath.isreserved(f"{stem}.csv") else stem


def replace_version_label(stem: str, number: int | None) -> str:
    """Return `stem` ending in ` v<number>`, or with no such label if `number` is None."""
    return _VERSION_LABEL.sub("", stem) + ("" if number is None else f" v{number}")


def format_amendment_stem(stem: str) -> str:
    return f"{stem} amendment"
