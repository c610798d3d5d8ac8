"""Placement of a Library title in the grid, using a trial scenario for a title on offer."""

from dataclasses import replace

from daypart.core.project.project import Project
from daypart.core.project.scenario_edits import create_trial_scenario
from daypart.core.schedule.edits.placement import Placement, apply_placement
from daypart.core.schedule.plan import Airing
from daypart.core.services.edit_evaluation import PlacementOption, rank_placements
from daypart.core.services.library_analysis import license_candidate
from daypart.core.services.week_forecast import WeekForecast


def find_placement_options(week_forecast: WeekForecast, name: str) -> list[PlacementOption]:
    """Return the best placements of title `name`. A title on offer is evaluated as if licensed."""
    return rank_placements(
        replace(week_forecast, project=license_candidate(week_forecast.project, name)), name
    )


def place_airing(project: Project, airing: Airing) -> Project:
    """Insert `airing` into the plan, or into a new scenario if its title is only on offer."""
    if project.catalogue[airing.title].source == "candidate":
        project = create_trial_scenario(project, airing.title)
    placement = Placement(f"Place {airing.title}", (airing,))
    return project.replace_plan(apply_placement(project.plan, placement, project.channel.clock))
