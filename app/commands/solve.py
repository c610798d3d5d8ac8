"""Solve max-min relational equations exactly: the nearest solvable target, and every solution."""

import argparse
from pathlib import Path

import msgspec

from daypart.core.errors import DaypartError
from daypart.core.fuzzy.rules.relational_equations import (
    RelationalSystem,
    SystemSolution,
    solve_system,
)
from daypart.core.job import JobContext

_MAX_FILE_BYTES = 20_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "systems",
        type=Path,
        metavar="SYSTEMS.json",
        help='[{"blocks": [matrix, ...], "join": "min" or "max", "target": [...]}, ...]',
    )


def run_command(args: argparse.Namespace, job: JobContext) -> None:
    systems, solutions = _read_systems(args.systems), []
    for number, system in enumerate(systems, 1):
        try:
            solutions.append(_to_json_object(solve_system(system)))
        except DaypartError as error:
            raise DaypartError(f"{args.systems}, system {number}: {error}.") from None
        job.report_progress(number / len(systems), "Solving")
    print(msgspec.json.encode(solutions).decode())


def _to_json_object(solution: SystemSolution) -> dict[str, object]:
    """Return `solution` under the documented output keys."""
    return {
        "reached": solution.solvable_target,
        "residual": solution.residual,
        "solutions": solution.boxes,
    }


def _read_systems(path: Path) -> list[RelationalSystem]:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise DaypartError(f"{path} is larger than {_MAX_FILE_BYTES // 1_000_000} MB.")
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=list[RelationalSystem])
    except OSError as error:
        raise DaypartError(f"{path} cannot be read: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise DaypartError(f"{path} is not a JSON list of systems: {error}.") from None
