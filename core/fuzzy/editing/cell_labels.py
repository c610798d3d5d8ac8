"""Display text for the matrices: titles, row and column labels, and a sentence for each cell."""

from daypart.core.fuzzy.expert_settings import ALL_GENRES, OTHER_GENRE, UNKNOWN_GENRE
from daypart.core.fuzzy.parameter_layout import ParameterKey

MATRIX_TITLES = {
    "H1": "Time of day → demand",
    "H2": "Day of the week → demand",
    "Q1": "Demand → change of score",
    "Q2": "Last week's score → change of score",
    "G": "Demand → break-factor",
    "R1": "Score → restored rating",
    "R2": "Break-factor → restored rating",
    "W": "Restored rating → channel rating",
}
_LEVEL_LABELS = {"D": "low", "St": "medium", "I": "high"}
_TREND_LABELS = {"D": "falls", "St": "holds steady", "I": "rises"}
_ACTION_LABELS = {"D": "lower", "N": "keep", "I": "raise"}
_CAUSE_TEMPLATES = {
    "Q1": "When demand is {level}",
    "Q2": "When last week's score was {level}",
    "G": "When demand for {genre} is {level}",
    "R1": "When the score on offer is {level}",
    "R2": "When the break-factor is {level}",
    "W": "When the restored rating of {genre} is {level}",
}
_EFFECT_TEMPLATES = {
    "H": "demand for {genre}",
    "G": "the break-factor",
    "R": "the restored rating",
    "W": "the channel's rating",
}
_TIME_PREPOSITIONS = {
    **dict.fromkeys(("morning", "afternoon", "evening"), "In the"),
    **dict.fromkeys(("midday", "noon", "night", "midnight", "breakfast", "lunchtime"), "At"),
}


def format_row_label(part: str, row: str) -> str:
    return row if part in ("H1", "H2") else f"{_LEVEL_LABELS[row].capitalize()} ({row})"


def format_column_label(part: str, column: str) -> str:
    word = (_ACTION_LABELS if part[0] == "Q" else _TREND_LABELS)[column].split()[-1]
    return f"{word.capitalize()} ({column})"


def describe_cell(cell: ParameterKey, strength: float) -> str:
    """Return a sentence such as "In the evening, demand for Serials rises sharply"."""
    genre = {
        ALL_GENRES: "television",
        UNKNOWN_GENRE: "titles without a genre",
        OTHER_GENRE: "other programmes",
    }.get(cell.genre, cell.genre)
    if cell.part == "H1":
        time = cell.row.lower()
        preposition = _TIME_PREPOSITIONS.get(time.split()[-1])
        cause = f"{preposition} {time}" if preposition else f"During {cell.row}"
    elif cell.part == "H2":
        cause = "On weekdays" if cell.row == "Weekday" else "At the weekend"
    else:
        cause = _CAUSE_TEMPLATES[cell.part].format(level=_LEVEL_LABELS[cell.row], genre=genre)
    tercile = min(int(strength * 3), 2)
    if cell.part[0] == "Q":
        adjective = ("weak", "moderate", "strong")[tercile]
        return f"{cause}, there is a {adjective} case to {_ACTION_LABELS[cell.column]} the score"
    effect = _EFFECT_TEMPLATES[cell.part[0]].format(genre=genre)
    if cell.column == "St":
        return f"{cause}, {effect} {('seldom', 'often', 'nearly always')[tercile]} holds steady"
    adverb = ("weakly", "moderately", "sharply")[tercile]
    return f"{cause}, {effect} {_TREND_LABELS[cell.column]} {adverb}"
