"""Exceptions for expected failures, as opposed to bugs."""


class DaypartError(Exception):
    """An error that the user can act on. The message is one line and names the cause."""


class JobCancelledError(Exception):
    """A job was cancelled before it had a usable result."""
