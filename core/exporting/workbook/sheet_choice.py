"""The sheets that a workbook may have besides its grids, which importing it back needs."""

OPTIONAL_SHEETS = {
    "summary": "Summary",
    "changes": "Changes",
    "timetables": "Timetables",
    "balance": "Balance demand",
    "list": "List",
    "charts": "Charts",
}
"""Labels by key, in the workbook's order."""
ALL_SHEETS = tuple(OPTIONAL_SHEETS)
MEETING_SHEETS = ("summary",)
"""The window's default. The commands' default is `ALL_SHEETS`."""
