"""The wording of questions about a file, and the answers that each one offers."""

from collections.abc import Mapping, Sequence

from daypart.core.importing.detection.raw_table import RawTable
from daypart.core.importing.detection.unused_columns import UnexplainedLimit
from daypart.core.importing.file_layout import ROLE_LABELS, AmbiguousLayoutError, LayoutChoice
from daypart.core.importing.formats.cells import RawWorkbook, quote_cell
from daypart.core.importing.formats.delimited import ENCODING_LABELS
from daypart.core.importing.reading import Reading
from daypart.core.text import truncate_text

_MAX_SAMPLE_LENGTH = 26


def create_column_choice(heading: str, role: str) -> LayoutChoice:
    meaning = f"means {ROLE_LABELS[role]}" if role else "is not used"
    return LayoutChoice(f"{quote_cell(heading)} {meaning}", {"columns": {heading: role}})


def build_failure_question(
    reading: Reading, choices: Sequence[LayoutChoice]
) -> AmbiguousLayoutError:
    """Ask about the most severe failure of `reading`. `choices` are readings that score higher."""
    failure = reading.failures[0]
    if failure.role:
        heading = reading.get_heading(failure.role)
        confirmation = [create_column_choice(heading, failure.role)] if heading else []
        question = f"Which column holds the {ROLE_LABELS[failure.role].lower()}?"
        return AmbiguousLayoutError(
            f"{failure.message} {question}", "columns", (*choices, *confirmation)
        )
    if failure.sheet_name:
        sheet_choice = LayoutChoice(
            f"Read Only “{failure.sheet_name}”", {"sheet": failure.sheet_name}
        )
        choices = [*choices, sheet_choice]
    return AmbiguousLayoutError(
        f"{failure.message} Is that right?",
        "accept",
        (*choices, LayoutChoice("Yes, Read It So", {"accept": (failure.check,)})),
    )


def build_column_question(table: RawTable, role: str, headings: list[str]) -> AmbiguousLayoutError:
    columns = " or ".join(
        f"{quote_cell(heading)} ({_quote_example(table, heading)})" for heading in headings
    )
    return AmbiguousLayoutError(
        f"which column holds the {ROLE_LABELS[role].lower()}: {columns}?",
        "columns",
        tuple(create_column_choice(heading, role) for heading in headings),
    )


def build_limit_question(limit: UnexplainedLimit, roles: Mapping[str, str]) -> AmbiguousLayoutError:
    free_roles = [role for role in limit.possible_roles if role not in roles.values()]
    return AmbiguousLayoutError(
        f"{quote_cell(limit.heading)} holds {limit.content}, such as {quote_cell(limit.example)}, "
        "which may limit the rights. What does it mean?",
        "columns",
        tuple(create_column_choice(limit.heading, role) for role in (*free_roles, "")),
    )


def build_encoding_question(workbook: RawWorkbook) -> AmbiguousLayoutError:
    return AmbiguousLayoutError(
        "its text encoding is uncertain. Which of these spells its titles right?",
        "encoding",
        tuple(
            LayoutChoice(
                f"{ENCODING_LABELS[encoding]}: {truncate_text(text, _MAX_SAMPLE_LENGTH)}",
                {"encoding": encoding},
            )
            for encoding, text in workbook.encoding_samples.items()
        ),
    )


def _quote_example(table: RawTable, heading: str) -> str:
    return quote_cell(next(filter(None, table.get_column(heading).cells), ""))
