"""Generate names, synopses and reviews for simulated titles from phrase lists."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

COUNTRIES = ("United States", "United Kingdom", "France", "Denmark", "South Korea")


@dataclass(frozen=True)
class SynopsisSubject:
    tag: str
    genres: tuple[str, ...]
    """Substrings of the genre names that this subject suits."""
    nouns: tuple[str, ...]
    protagonists: tuple[str, ...]
    plots: tuple[str, ...]
    is_purchasable: bool = True


def _create_subject(
    tag: str, genres: str, nouns: str, protagonists: str, plots: str, is_purchasable: bool = True
) -> SynopsisSubject:
    return SynopsisSubject(
        tag,
        tuple(genres.split()),
        tuple(nouns.split()),
        tuple(protagonists.split("|")),
        tuple(plots.split("|")),
        is_purchasable,
    )


_FICTION_GENRES = "film movie drama seri soap fiction"
SUBJECTS = (
    _create_subject(
        "crime",
        f"{_FICTION_GENRES} crime",
        "Witness Alibi Verdict Precinct Suspect",
        "A weary detective|A police inspector|A forensic expert|A former burglar",
        "reopens a murder case|hunts a gang of thieves|follows the clues to a police cover-up",
    ),
    _create_subject(
        "romance",
        _FICTION_GENRES,
        "Wedding Promise Letters Waltz Hearts",
        "A widowed baker|A shy florist|A runaway bride|A wedding planner",
        "falls in love with a rival|meets a first love again|must choose between love and family",
    ),
    _create_subject(
        "science fiction",
        "film movie fiction",
        "Orbit Signal Colony Comet Android",
        "A stranded astronaut|A robot engineer|A space station's crew|A young physicist",
        "answers an alien signal|races to save a space colony|travels to a distant planet",
    ),
    _create_subject(
        "period",
        _FICTION_GENRES,
        "Crown Regiment Manor Empire Dynasty",
        "An exiled queen|A wartime nurse|A young soldier|The heir to an estate",
        "survives the last winter of the war|plots for the throne|defends a fading dynasty",
    ),
    _create_subject(
        "comedy",
        "film movie comedy sitcom",
        "Lodgers In-Laws Reunion Neighbours Mix-Up",
        "A hapless landlord|A chaotic family|A failed comedian|An office of misfits",
        "bungles a family holiday|keeps up a ridiculous lie|feuds with the neighbours",
    ),
    _create_subject(
        "nature",
        "doc fact nature",
        "Reef Tundra Herd Wetlands Canopy",
        "A wildlife crew|A marine biologist|A park ranger|A team of divers",
        "follows migrating whales|films wild animals for a year|tracks the last wolves",
    ),
    _create_subject(
        "history",
        "doc fact hist",
        "Ruins Archive Voyage Tombs Relics",
        "An archaeologist|A historian|A museum curator|A team of restorers",
        "uncovers an ancient city|retraces a forgotten war|searches the archives of an empire",
    ),
    _create_subject(
        "contest",
        "entertain quiz game reality show",
        "Challenge Jackpot Showdown Spotlight Podium",
        "A panel of judges|A quizmaster|A studio audience|A team of coaches",
        "tests contestants for a cash prize|picks the best amateur singer|sets rival teams a quiz",
    ),
    _create_subject(
        "home and food",
        "life cook reality magazine",
        "Kitchen Garden Table Makeover Pantry",
        "A travelling chef|A gardener|A pair of builders|A home cook",
        "collects family recipes|restores a house and garden|cooks with the season's harvest",
    ),
    _create_subject(
        "animation",
        "child kid cartoon anim",
        "Dragon Treehouse Puppies Rocket Burrow",
        "A curious fox cub|A small dragon|A band of toys|A young inventor",
        "sets off on a magic adventure|learns to make friends|builds a flying machine",
    ),
    _create_subject(
        "current affairs",
        "news current talk politic weather",
        "Briefing Report Agenda",
        "The newsroom|A team of reporters|A panel of guests",
        "reports on politics and the economy|debates the day's news|explains the headlines",
        is_purchasable=False,
    ),
    _create_subject(
        "live sport",
        "sport",
        "League Derby Final",
        "A commentary team|A panel of former players|The sports desk",
        "follows the championship|covers the match and its highlights|previews the league",
        is_purchasable=False,
    ),
)

_ADJECTIVES = """
Amber Autumn Borrowed Bright Broken Copper Crimson Distant Eastern Endless Faraway Frozen Golden
Hidden Hollow Ivory Last Little Lost Midnight Northern Painted Quiet Restless Scarlet Second Secret
Silent Silver Southern Summer Velvet Wandering Wild Winter
"""
_LOCATIONS = (
    "in a harbour town",
    "in the capital",
    "high in the mountains",
    "on a remote island",
    "in a border village",
    "along the coast",
    "far from home",
)
_REVIEW_ASPECTS = ("script", "acting", "photography", "music", "ending", "pace")
_POSITIVE_ADJECTIVES = ("superb", "gripping", "wonderful", "excellent", "memorable")
_NEGATIVE_ADJECTIVES = ("dull", "predictable", "weak", "tedious", "disappointing")


def find_subjects(genre: str) -> list[int]:
    """Return the indices of the subjects that suit `genre`, or of all purchasable ones if none
    does.
    """
    name = genre.lower()
    matches = [
        index
        for index, subject in enumerate(SUBJECTS)
        if any(fragment in name for fragment in subject.genres)
    ]
    return matches or [index for index, subject in enumerate(SUBJECTS) if subject.is_purchasable]


def generate_title_name(
    subject_index: int, used_names: Collection[str], rng: np.random.Generator
) -> str:
    adjective = _choose_random(_ADJECTIVES.split(), rng)
    name = f"The {adjective} {_choose_random(SUBJECTS[subject_index].nouns, rng)}"
    sequels = (name if part == 1 else f"{name} {part}" for part in range(1, len(used_names) + 2))
    return next(sequel for sequel in sequels if sequel not in used_names)


def generate_synopsis(subject_index: int, rng: np.random.Generator) -> str:
    subject = SUBJECTS[subject_index]
    location = f" {_choose_random(_LOCATIONS, rng)}" if subject.is_purchasable else ""
    protagonist = _choose_random(subject.protagonists, rng)
    return f"{protagonist} {_choose_random(subject.plots, rng)}{location}."


def generate_review(subject_index: int, quality: float, rng: np.random.Generator) -> str:
    first, second = (
        _choose_random(
            _POSITIVE_ADJECTIVES if rng.normal(quality, 0.6) > 0 else _NEGATIVE_ADJECTIVES, rng
        )
        for _ in "12"
    )
    tag, aspect = SUBJECTS[subject_index].tag, _choose_random(_REVIEW_ASPECTS, rng)
    return f"Simulated review. As {tag} it is {first}. The {aspect} is {second}."


def _choose_random(choices: Sequence[str], rng: np.random.Generator) -> str:
    return choices[int(rng.integers(len(choices)))]
