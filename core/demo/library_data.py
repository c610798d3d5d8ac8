"""Simulated library data: synopses, acquisition candidates, a catch-up log and reviews.

The log is simulated per viewer, from subject preferences and a viewing delay. Views also depend on
promotion, word of mouth and the day of the week. No growth model's formula is used.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.demo.text_generator import (
    COUNTRIES,
    SUBJECTS,
    find_subjects,
    generate_review,
    generate_synopsis,
    generate_title_name,
)
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licences import Licence

CANDIDATE_COUNT, ARCHIVE_TITLE_COUNT, LOG_DAYS = 60, 200, 365
_ACTOR_COUNT, _DIRECTOR_COUNT, _SEGMENT_COUNT = 70, 20, 5


@dataclass(frozen=True, eq=False)
class LibraryData:
    titles: tuple[Title, ...]
    viewing: pd.DataFrame
    reviews: pd.DataFrame


def generate_library_data(
    titles: Sequence[Title],
    appeal: Mapping[str, float],
    last_day: date,
    *,
    seed: int = 0,
    viewer_count: int = 1200,
) -> LibraryData:
    """Add metadata to `titles`, generate candidates and catch-up-only titles, and simulate viewing
    and reviews.

    `appeal` maps a title's name to its true appeal, a multiplier around 1.
    """
    rng = np.random.default_rng([seed, 8])
    all_titles = [*titles, *_generate_extra_titles(titles, last_day, rng)]
    actor_effects = np.sort(rng.normal(0, 0.35, _ACTOR_COUNT))
    director_effects = rng.normal(0, 0.3, _DIRECTOR_COUNT)
    subject_effects = rng.normal(0, 0.25, len(SUBJECTS))
    described, subjects, log_appeals = [], [], []
    for title in all_titles:
        subject = _choose_subject(title, rng)
        director, country = rng.integers(_DIRECTOR_COUNT), rng.integers(len(COUNTRIES))
        given_log_appeal = np.log(appeal[title.name]) if title.name in appeal else None
        # If the appeal is given, sample a cast that matches it. Otherwise derive it from the cast.
        cast_weights = np.exp(12 * actor_effects * np.clip(given_log_appeal or 0, -0.5, 0.5))
        cast = rng.choice(_ACTOR_COUNT, 3, replace=False, p=cast_weights / cast_weights.sum())
        log_appeal = (
            actor_effects[cast].sum() * 0.6
            + director_effects[director]
            + subject_effects[subject]
            - 0.08 * (country - 2)
        )
        log_appeal = (
            log_appeal + rng.normal(0, 0.2)
            if given_log_appeal is None
            else given_log_appeal + subject_effects[subject]
        )
        is_owned = title.source != "candidate"
        described.append(
            replace(
                title,
                description=generate_synopsis(subject, rng),
                tags=SUBJECTS[subject].tag,
                year=title.year or last_day.year - int(rng.integers(8)),
                country=COUNTRIES[country],
                cast=", ".join(f"Simulated actor {actor + 1}" for actor in cast),
                director=f"Simulated director {director + 1}",
                popularity=float(round(9000 * np.exp(1.5 * log_appeal + rng.normal(0, 0.3))))
                if is_owned
                else None,
                licences=title.licences
                if is_owned or not title.cost
                else (
                    replace(
                        title.licences[0],
                        cost=float(f"{title.cost * np.exp(0.5 * log_appeal):.2g}"),
                    ),
                ),
            )
        )
        subjects.append(subject)
        log_appeals.append(log_appeal)
    owned_indices = [row for row, title in enumerate(all_titles) if title.source != "candidate"]
    names = [all_titles[row].name for row in owned_indices]
    quality = 0.8 * np.array(log_appeals)[owned_indices] + rng.normal(0, 0.6, len(owned_indices))
    viewing = _simulate_viewing_log(
        names,
        np.array(subjects)[owned_indices],
        np.array(log_appeals)[owned_indices],
        quality,
        viewer_count,
        last_day,
        rng,
    )
    reviews = [
        (name, generate_review(subjects[row], title_quality, rng))
        for name, row, title_quality in zip(names, owned_indices, quality, strict=True)
        for _ in range(rng.integers(4))
    ]
    return LibraryData(
        tuple(described),
        viewing,
        coerce_to_schema("reviews", pd.DataFrame(reviews, columns=["title", "text"])),
    )


def _choose_subject(title: Title, rng: np.random.Generator) -> int:
    """Return the index of a subject that suits the genre, preferring one whose noun is in the
    title's name.
    """
    suitable = find_subjects(title.genre)
    name_matches = [s for s in suitable if any(noun in title.name for noun in SUBJECTS[s].nouns)]
    return int(rng.choice(name_matches or suitable))


def _generate_extra_titles(
    titles: Sequence[Title], last_day: date, rng: np.random.Generator
) -> list[Title]:
    """Generate titles with the genres, durations and costs of the channel's purchased titles."""
    purchased = [
        title
        for title in titles
        if title.cost and SUBJECTS[find_subjects(title.genre)[0]].is_purchasable
    ]
    templates = purchased or [Title("", 90, "Film", licences=(Licence(cost=5000.0),))]
    used_names = {title.name for title in titles}
    extra_titles = []
    for index in range(CANDIDATE_COUNT + ARCHIVE_TITLE_COUNT):
        template = templates[rng.integers(len(templates))]
        name = generate_title_name(int(rng.choice(find_subjects(template.genre))), used_names, rng)
        used_names.add(name)
        title = Title(name, template.minutes, template.genre, source="history")
        if index < CANDIDATE_COUNT:
            episodes = int(rng.choice([6, 8, 10])) if template.is_numbered else None
            title = replace(
                title,
                source="candidate",
                year=last_day.year,
                episodes=episodes,
                licences=(
                    Licence(
                        runs=1 if episodes else 2,
                        cost=template.cost,
                        available_to=last_day + timedelta(730),
                    ),
                ),
            )
        extra_titles.append(title)
    return extra_titles


def _simulate_viewing_log(
    names: list[str],
    subjects: AnyIntArray,
    log_appeals: AnyFloatArray,
    quality: AnyFloatArray,
    viewer_count: int,
    last_day: date,
    rng: np.random.Generator,
) -> pd.DataFrame:
    segment = rng.integers(_SEGMENT_COUNT, size=viewer_count)
    preference = rng.normal(0, 0.9, (_SEGMENT_COUNT, len(SUBJECTS)))[segment]
    preference = (preference + rng.normal(0, 0.4, preference.shape))[:, subjects]
    viewing_rate = 0.06 * np.exp(rng.normal(0, 0.5, (viewer_count, 1)) + preference + log_appeals)
    mean_delay_days = np.exp(
        rng.normal(1.1, 0.4, _SEGMENT_COUNT)[segment] + rng.normal(0, 0.9, viewer_count)
    )
    promotion = np.exp(rng.normal(0, 0.4, len(names)))
    uniform = rng.random(viewing_rate.shape)
    direct_probability = 1 - np.exp(-viewing_rate * promotion)
    # Word of mouth adds a delayed second wave, which grows with the title's quality.
    total_probability = 1 - np.exp(-viewing_rate * (promotion + 0.4 * np.exp(quality)))
    viewer, title = np.nonzero(uniform < total_probability)
    is_word_of_mouth = uniform[viewer, title] >= direct_probability[viewer, title]
    delay_days = rng.exponential(mean_delay_days[viewer]) + is_word_of_mouth * rng.gamma(
        2.5, 3, len(viewer)
    )
    first_day = np.datetime64(last_day - timedelta(LOG_DAYS - 1))
    launch = rng.permutation(np.linspace(0, LOG_DAYS - 2, len(names)).astype(int))
    day = first_day + (launch[title] + delay_days.astype(int)).astype("timedelta64[D]")
    to_saturday = (5 - (day.astype(np.int64) + 3) % 7) % 7
    day = day + np.where(rng.random(len(day)) < 0.2, to_saturday, 0).astype("timedelta64[D]")
    mean_score = (
        6
        + 0.7 * preference[viewer, title]
        + quality[title]
        + rng.normal(0, 0.6, viewer_count)[viewer]
    )
    score = np.clip(np.round(mean_score + rng.normal(0, 0.8, len(day))), 1, 10)
    log = pd.DataFrame(
        {
            "viewer": np.array([f"Simulated viewer {n + 1}" for n in range(viewer_count)])[viewer],
            "title": np.array(names)[title],
            "time": day + rng.integers(17 * 3600, 24 * 3600, len(day)).astype("timedelta64[s]"),
            "score": np.where(rng.random(len(day)) < 0.4, score, np.nan),
        }
    )
    return coerce_to_schema(
        "viewing", log[day <= np.datetime64(last_day)].sort_values("time", kind="stable")
    )
