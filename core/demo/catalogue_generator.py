"""Generate the demo channel's catalogue, with licence windows, run limits and costs."""

from dataclasses import replace
from datetime import timedelta
from math import log
from random import Random

from daypart.core.demo.audience_model import CLOCK
from daypart.core.demo.config import load_demo_config, parse_minute_of_day
from daypart.core.demo.market import SimulatedMarket
from daypart.core.demo.programme_factory import SimulatedProgramme
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.licences import Licence

_COUNTRIES = ("GB", "GB", "GB", "US", "US", "IE", "CA", "AU", "FR", "DK")
_WATERSHED_END_MINUTE = 5 * 60 + 30
_COMMISSIONED_SOAP_EPISODES = 260


def generate_catalogue(
    market: SimulatedMarket, planned_titles: set[str], random: Random
) -> list[Title]:
    """Return the channel's titles. The licences of `planned_titles` last at least 16 more weeks."""
    channel = load_demo_config().channels[0]
    history = market.past_schedules[0]
    last_episodes = (
        history.dropna(subset="episode").groupby("title")["episode"].last().astype(int).to_dict()
    )
    aired_titles = set(history["title"])
    titles = []
    for programme in market.programmes.values():
        name, episode = programme.name, last_episodes.get(programme.name, 0)
        if programme.channel != channel.name:
            continue
        if name in channel.regulars:
            titles.append(_create_regular_title(programme, episode))
        elif programme.pool:
            title = _create_acquired_title(
                programme, market, episode, name in planned_titles, random
            )
            is_finished = (
                programme.is_original and name in aired_titles and episode == programme.episodes
            )
            titles.append(replace(title, source="history") if is_finished else title)
    return titles


def _create_regular_title(programme: SimulatedProgramme, episode: int) -> Title:
    """Create an in-house title.

    It is restricted to its regular hours, except for the soap, which has repeats.
    """
    starts = [
        parse_minute_of_day(start_time)
        for _, start_time, source in load_demo_config().channels[0].slots
        if source == programme.name
    ]
    title = Title(
        programme.name,
        programme.minutes * 13 // 15,
        programme.genre,
        licences=(Licence(cost=programme.cost),),
        country=load_demo_config().country,
        description=programme.kind,
    )
    if episode:
        return replace(
            title, next_episode=episode + 1, episodes=episode + _COMMISSIONED_SOAP_EPISODES
        )
    latest = (max(starts) + programme.minutes) % MINUTES_PER_DAY
    return replace(
        title, licences=(Licence(cost=programme.cost, earliest=min(starts), latest=latest),)
    )


def _create_acquired_title(
    programme: SimulatedProgramme,
    market: SimulatedMarket,
    episode: int,
    is_planned: bool,
    random: Random,
) -> Title:
    pool = load_demo_config().pools[programme.pool]
    # The critics' score is only partly correlated with appeal.
    score = 6.5 + 2.4 * log(programme.appeal / pool.appeal) + random.gauss(0, 0.5)
    start_week, end_week = -random.randint(110, 150), random.randint(16, 90)
    is_film = programme.episodes is None
    if is_film and not is_planned:
        if random.random() < 0.12:
            start_week = random.randint(1, 12)
        elif random.random() < 0.15:
            end_week = random.randint(1, 8)
    return Title(
        programme.name,
        programme.minutes * 13 // 15 - (random.randint(-4, 8) if is_film else 0),
        programme.genre,
        score=round(min(max(score, 2), 9.5), 1),
        episodes=programme.episodes,
        next_episode=_get_next_episode(programme, episode),
        licences=(
            Licence(
                available_from=market.first_unrated_day + timedelta(weeks=start_week),
                available_to=CLOCK.get_week_days(
                    market.first_unrated_day + timedelta(weeks=end_week)
                )[-1],
                runs=random.randint(1 + is_planned, 3) if is_film else None,
                counted_from=market.first_unrated_day,
                earliest=parse_minute_of_day(pool.earliest_start) if pool.earliest_start else None,
                latest=_WATERSHED_END_MINUTE if pool.earliest_start else None,
                cost=programme.cost,
            ),
        ),
        year=market.first_unrated_day.year
        - (random.randint(0, 1) if programme.is_original else random.randint(3, 25)),
        country=load_demo_config().country if programme.is_original else random.choice(_COUNTRIES),
        description=programme.kind,
    )


def _get_next_episode(programme: SimulatedProgramme, last_episode: int) -> int | None:
    """Return the episode after `last_episode`. A library series wraps around to episode 1."""
    if programme.episodes is None:
        return None
    return last_episode + 1 if programme.is_original else last_episode % programme.episodes + 1
