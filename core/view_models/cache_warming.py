"""Fills a project's caches ahead of the views that read them."""

from datetime import date

from daypart.core.history.channel_inference import list_channels
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.licence_edits import list_rerun_candidates
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.reports.competition import LEADING_COMPETITOR_COUNT, rank_competitors
from daypart.core.reports.overnights import estimate_ratings
from daypart.core.reports.periods import LAST_52_WEEKS, list_periods
from daypart.core.reports.ratings_index import Period, get_ratings_index
from daypart.core.schedule.possible_matches import SimilarNameIndex
from daypart.core.services.planning import get_title_patterns
from daypart.core.services.training import compute_target_hash
from daypart.core.services.week_forecast import WeekForecast, create_week_forecast
from daypart.core.view_models.catalogue_summary import CatalogueSummary
from daypart.core.view_models.week_charts import build_week_charts
from daypart.core.view_models.week_summary import format_week_summary


def warm_view_caches(
    project: Project, shown: WeekForecast | None, job: JobContext = SILENT_JOB
) -> None:
    """Compute what the window reads from the history when it is given `project`.

    `shown` is the week on display, or None if `project` is from another file.
    After a change of history this takes up to seconds, so the window calls it in a thread.
    """
    if project.plan.first_day == date.min:
        return
    list_channels(project.history)
    _ = project.latest_week
    ratings = get_ratings_index(project).get_channel(project.channel.name)
    _ = ratings.title_codes
    if ratings.period:
        estimate_ratings(ratings, Period.from_last_day(ratings.period.last_day, 1))
    _ = CatalogueSummary(project).title_histories
    forecaster, weeks = None, [get_first_full_week(project)]
    if shown and compute_target_hash(project) == compute_target_hash(shown.project):
        forecaster = shown.forecaster
    if shown and weeks[0] < shown.week <= project.plan.last_day:
        weeks.append(shown.week)
    for week in weeks:
        job.raise_if_cancelled()
        forecast = create_week_forecast(project, forecaster, week)
        format_week_summary(forecast)
        build_week_charts(forecast)
    job.raise_if_cancelled()


def warm_later_caches(project: Project, job: JobContext = SILENT_JOB) -> None:
    """Compute what the first screen does not need, but a selection, week or tab may."""
    if project.plan.first_day != date.min:
        get_title_patterns(project)
        job.raise_if_cancelled()
        # The last week is past the competitors' listings, so it drafts their usual grids.
        last_week = create_week_forecast(project, None, project.plan.last_day)
        build_week_charts(last_week)
        _ = CatalogueSummary(project).title_histories
        list_rerun_candidates(project)
        # This caches the keys of every name, which the project's first licence needs.
        SimilarNameIndex(project.catalogue)
        job.raise_if_cancelled()
        index = get_ratings_index(project)
        ratings = index.get_channel(project.channel.name)
        names = [name for name in index.channel_names if name != ratings.name]
        if ratings.period and names:
            competitors = list(map(index.get_channel, names[:LEADING_COMPETITOR_COUNT]))
            rank_competitors(ratings, competitors, list_periods(ratings.period)[LAST_52_WEEKS])
