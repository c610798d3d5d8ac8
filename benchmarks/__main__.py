"""Run the benchmarks and print each area's measurements as a Markdown table."""

import argparse
import importlib
import inspect

AREAS = {
    "forecast": "Forecast",
    "forecast_speed": "Forecast speed",
    "forecast_trees": "Forecast trees",
    "real_changes": "Real changes and estimates",
    "fuzzy": "Fuzzy",
    "carry_forward": "Carry forward",
    "strands": "Strands",
    "planner": "Planner",
    "season_quality": "Season planner",
    "season_speed": "Season planner speed",
    "free_week": "Free week",
    "importing": "Importing",
    "title_identity": "Title identity",
    "genre_suggestions": "Genre suggestions",
    "exporting": "Exporting",
    "library": "Library",
    "gui": "GUI",
    "gui_tenfold": "GUI at ten times the size",
    "edit_latency": "Edit latency",
    "opportunities": "Opportunities",
    "commands": "Commands",
    "bundle": "Bundle",
}
"""The section heading of each benchmark module."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "areas", nargs="*", choices=AREAS, metavar="AREA", help=f"any of {', '.join(AREAS)}"
    )
    for area in parser.parse_args().areas or AREAS:
        module = importlib.import_module(f"benchmarks.{area}")
        print(f"\n## {AREAS[area]}\n\n{inspect.getdoc(module)}\n")
        print("| Measure | Daypart | Beside it |\n| --- | --- | --- |")
        for measurement in module.run_benchmark():
            cells = measurement.name, measurement.value, measurement.reference
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
