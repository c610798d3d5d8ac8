"""Parsers for season and episode numbers, in cells of their own or inside titles."""

import math
import re
from typing import NamedTuple

from daypart.core.importing.formats.cells import Cell, normalise_cell
from daypart.core.schedule.plan import MAX_EPISODES_PER_SLOT, SPECIALS_SEASON

EPISODE_WORDS = (
    "episodes?|épisodes?|episodio|episódio|epizoda|[eé]ps?|aflevering|afl|folgen?|cap[ií]tulo|cap"
    "|puntata|avsnitt|afsnit|jakso|odcinek|odc|díl|серия|серія|פרק|الحلقة"
)
_SEASON_WORDS = (
    "season|series|staffel|saison|seizoen|temporada|stagione|säsong|sesong|sæson|kausi|sezona?"
    "|сезон|עונה|الموسم"
)
_SPECIAL_WORDS = "specials?|sp|spezial|spécial|especial|speciale|спецвыпуск|特別篇|特别篇"
_SEASON = rf"(?:(?<![^\W\d_])(?:{_SEASON_WORDS})\.? ?|(?<![\w'’])s)(?P<season>\d{{1,4}})(?!\d)"
_SEASON_PREFIX = rf"(?:{_SEASON}[ ,:./–-]{{0,3}})?"
_EPISODE_RANGE = (
    r"(?P<episode>\d{1,5})(?!\d)"
    r"(?:(?:(?:[-–~]| ?[+&] ?)(?:ep?\.? ?|#)?| ?(?:[-–] )?ep?)(?P<episode_to>\d{1,5})(?!\d))?"
)
_EPISODE_TOTAL = r"(?: ?(?:/|of|von|van|av|de) ?\d+)?"

CERTAIN_MARKERS = (
    re.compile(rf"{_SEASON_PREFIX}第 ?{_EPISODE_RANGE} ?[集話话回]", re.I),
    re.compile(rf"\bs(?P<season>\d{{1,4}}) ?[.:/]? ?ep? ?{_EPISODE_RANGE}\b", re.I),
)
WORD_MARKERS = (
    re.compile(
        rf"{_SEASON_PREFIX}(?<![^\W\d_])(?:{EPISODE_WORDS})\.? ?#?{_EPISODE_RANGE}\b"
        + _EPISODE_TOTAL,
        re.I,
    ),
    re.compile(rf"{_SEASON_PREFIX}\((?P<episode>\d{{1,3}})/\d{{1,3}}\)", re.I),
    re.compile(
        rf"{_SEASON_PREFIX}\b{_EPISODE_RANGE}(?:-я серия| серия| серія|\. bölüm|\. díl|회)", re.I
    ),
)
SYMBOL_MARKERS = (
    re.compile(rf"{_SEASON_PREFIX}#+ ?{_EPISODE_RANGE}\b", re.I),
    re.compile(r"(?<= )(?P<season>\d\d?)x(?P<episode>\d\d)\b"),
)
"""Markers that also occur in names, as in `Love Potion #9`."""
PARENTHESISED_NUMBER = re.compile(rf"{_SEASON_PREFIX}\((?P<episode>\d{{1,3}})\)", re.I)

_EPISODE_CELLS = (
    re.compile(
        rf"{_SEASON_PREFIX}(?:e|#|第|(?:{EPISODE_WORDS})\.?)? ?"
        rf"{_EPISODE_RANGE}(?:[.,]0+)? ?[集話话回회]?{_EPISODE_TOTAL}"
    ),
    re.compile(rf"(?P<season>\d{{1,4}})x{_EPISODE_RANGE}"),
)
_SEASON_MARKER = re.compile(_SEASON, re.I)
_SEASON_CELL = re.compile(rf"{_SEASON}|第? ?(?P<number>\d{{1,4}})(?:[.,]0+)? ?季?")
_SPECIAL_CELL = re.compile(rf"(?:{_SPECIAL_WORDS})\.? ?(?P<episode>\d{{1,3}})?")


class EpisodeNumbers(NamedTuple):
    season: int | None = None
    episode: int | None = None
    episode_to: int | None = None


def extract_numbers(match: re.Match[str]) -> EpisodeNumbers:
    """Return the numbers that `match`, from a pattern of this module, has captured."""
    groups = match.groupdict()
    season, episode = _parse_integer(groups.get("season")), _parse_integer(groups.get("episode"))
    episode_to = _parse_integer(groups.get("episode_to"))
    is_range = episode is not None and 0 < (episode_to or 0) - episode < MAX_EPISODES_PER_SLOT
    return EpisodeNumbers(season, episode, episode_to if is_range else None)


def parse_episode_cell(cell: Cell) -> EpisodeNumbers | None:
    """Parse a cell such as `7`, `#7`, `Ep. 7`, `7/12`, `7-8`, `S02E07`, `2x07` or `Special`."""
    text = normalise_cell(cell)
    if match := _SPECIAL_CELL.fullmatch(text):
        return extract_numbers(match)._replace(season=SPECIALS_SEASON)
    matches = (pattern.fullmatch(text) for pattern in _EPISODE_CELLS)
    return next((extract_numbers(match) for match in matches if match), None)


def find_episode_numbers(text: str) -> EpisodeNumbers:
    """Return the numbers in free text such as `Series 3, Episode 2: Fog`, or `Series 3` alone."""
    if numbers := parse_episode_cell(text.strip()):
        return numbers
    patterns = (*CERTAIN_MARKERS, *WORD_MARKERS, *SYMBOL_MARKERS, _SEASON_MARKER)
    matches = (pattern.search(text) for pattern in patterns)
    return next((extract_numbers(match) for match in matches if match), EpisodeNumbers())


def parse_episode(cell: Cell) -> float:
    """Return the first episode number in `cell`, or NaN."""
    numbers = parse_episode_cell(cell)
    return math.nan if numbers is None or numbers.episode is None else numbers.episode


def parse_season(cell: Cell) -> float:
    """Parse a cell such as `2`, `S02`, `Series 2` or `Specials`. Return NaN if invalid."""
    text = normalise_cell(cell)
    if _SPECIAL_CELL.fullmatch(text):
        return SPECIALS_SEASON
    match = _SEASON_CELL.fullmatch(text)
    season = _parse_integer(match["season"] or match["number"]) if match else None
    return math.nan if season is None else season


def _parse_integer(digits: str | None) -> int | None:
    return int(digits) if digits else None
