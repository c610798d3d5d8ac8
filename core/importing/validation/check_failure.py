"""The result of a failed check."""

from dataclasses import dataclass

from daypart.core.importing.file_layout import CheckName


@dataclass(frozen=True)
class CheckFailure:
    """Something in a file that a reading does not explain. Either `check` or `role` is set."""

    message: str
    """The cause, as a sentence that follows the file name."""
    severity: float
    """The approximate fraction of the file that is affected, in (0, 1]."""
    check: CheckName | None = None
    role: str = ""
    """The role that seems to have the wrong column."""
    sheet_name: str = ""
    """Set if the whole of this sheet was not read."""
