"""The command-line options that answer a question about a file."""

import shlex

from daypart.core.importing.file_layout import AmbiguousLayoutError, LayoutChoice

_OPTION_HINTS = {
    "columns": "--column HEADING=ROLE or --kind",
    "date_order": "--date-order dmy or mdy",
    "decimal": "--decimal . or --decimal ,",
    "encoding": "--encoding NAME",
    "local_times": "no --zone, to take the times as written",
    "week": "--week YYYY-MM-DD",
}


def format_question(error: AmbiguousLayoutError, *, has_layout_options: bool) -> str:
    """Return the message of `error`, followed by the options of `daypart convert` that answer it.

    `has_layout_options` is whether the running command takes those options itself.
    """
    lead = (
        "Use" if has_layout_options else "Give a --layout file, or run daypart convert first, with"
    )
    if not error.choices:
        return f"{error} {lead} {_OPTION_HINTS.get(error.setting, error.setting)}."
    options = [_format_choice(choice) for choice in error.choices]
    width = max(map(len, options))
    lines = [
        f"  {option:{width}}  {choice.label}"
        for option, choice in zip(options, error.choices, strict=True)
    ]
    return "\n".join([f"{error} {lead} one of:", *lines])


def _format_choice(choice: LayoutChoice) -> str:
    arguments = []
    for name, value in choice.changes.items():
        if name == "columns":
            for heading, role in value.items():
                arguments += ["--column", f"{heading}={role}"]
        else:
            arguments += [f"--{name.replace('_', '-')}", *(value if name == "accept" else [value])]
    return " ".join(
        argument if argument == shlex.quote(argument) else f'"{argument}"' for argument in arguments
    )
