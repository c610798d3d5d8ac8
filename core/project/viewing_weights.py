"""A rough weight for ranking airings by the viewing that is at stake, without a forecaster."""

from collections.abc import Callable

from daypart.core.project.project import Project
from daypart.core.schedule.plan import Airing

_HALF_LIFE_DAYS = 14


def create_viewing_estimator(project: Project) -> Callable[[Airing], float]:
    """Return a function that weights an airing.

    The weight is its minutes times the latest week's mean rating at its hour. It halves every
    `_HALF_LIFE_DAYS` into the plan, so that the next weeks rank above later ones.
    """
    latest = project.latest_week
    hourly_ratings = latest["rating"].groupby(latest["start"].dt.hour).mean().dropna().to_dict()
    default_rating = min(hourly_ratings.values(), default=1.0)

    def estimate_viewing(airing: Airing) -> float:
        half_lives = (airing.start.date() - project.plan.first_day).days / _HALF_LIFE_DAYS
        rating = hourly_ratings.get(airing.start.hour, default_rating)
        return float(airing.minutes * rating * 0.5**half_lives)

    return estimate_viewing
