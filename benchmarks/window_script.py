"""The features of the window, as script lines for `WindowDriver`.

`{history_file}` is a file of past ratings, and `{week_file}` one of the week after them.
"""

VIEW_LINES = (
    "@0 20:15 > @3 20:15 > @5 18:00",
    "Next Week > Next Week > Previous Week > Previous Week",
    "Previous Week > Previous Week > @2 20:15 > Next Week > Next Week",
    "Weekday | Weekend > Competitors > Seven Days > Zoom In > Zoom Out > Fit the Whole Day",
    "Search titles=der > Search titles= > Next Problem",
    "Season > Repeats and short items > Repeats and short items > Problems > Problems",
    "Ratings > Title > Titles, by recent viewing#1 > Titles, by recent viewing#2",
    "Slot > Competition > Rankings > Opportunities > Overnights",
    "Catalogue > Search titles=der > Search titles= > Catalogue#1 > Edit… > Esc",
    "Knowledge > Membership curves > Genres and times > Composite rules > Balance demand",
    "Accuracy > Saved Plans > Your Estimates > Real Changes > Backtest",
    "Data > Grid",
    "Rules… > Esc > Holidays and Periods… > Esc > Settings… > Esc",
    "Plan With Options… > Esc",
    "Review the Draft… > ?Esc",
    "Archived Edits… > ?Esc",
    "Review Titles… > Esc",
    "Print… > Esc",
    "Manual > Esc",
    "About Daypart > Esc",
    "Dark > Light",
)
"""Features that change nothing."""

EDIT_LINES = (
    "Duplicate Scenario… > OK",
    "@3 20:15 > Show Best Places > Copy > @4 20:15 > Lock or Unlock > Undo",
    "@3 20:15 > Your Estimate… > OK > Repeat as a Strip… > Esc > Create or Edit a Strand… > Esc",
    "@1 18:05 > ?Queue a Successor… > ?Esc > Add a Special… > Esc",
    "Copy Day To… > Esc > Copy Week To… > OK > Save Week as Template… > Esc",
    "Compare Scenarios… > Esc > Scenario=#0",
    "Catalogue > Catalogue#3 > Add Licence… > OK",
    "Allow Reruns > Of the Whole History > Grid > @3 20:15",
    "Season > Length of the plan=52 > Grid > @2 20:15 > Season > Length of the plan=13 > Grid",
)
"""Edits that start no job."""

JOB_LINES = (
    "Plan > ?Proposed changes#0 > ?Accept this one > ?Accept > ?Discard",
    "Publish… > OK",
    "@1 19:00 > Overrun… > OK",
    "@2 20:15 > Insert a Programme… > Esc",
    "Publish… > OK > Versions and Amendments… > Esc",
    "Ratings Report… > OK > OK",
    "Season > Fill All > ?Discard > One Page… > OK > Grid",
    "Library > Keywords=krimi > Acquisitions > Audience > Audience growth > Grid",
    "Accuracy > Weeks to test=1 > Run Backtest > Grid",
    "drop {week_file} > OK > wait > Grid > Undo > Redo",
)
"""A scheduler's pass from a proposal to the next week's ratings."""

RETUNING_LINES = (
    "Catalogue > Catalogue#1 > Edit… > Title=Renamed title > OK",
    "Catalogue#4,5 > Merge… > OK > Undo",
    "Grid > Review Titles… > ?Same Programme > Esc",
    "Give Genres… > ?Accept Suggestion > ?OK",
    "Data > Imports#0 > Stop Using > Undo > Grid",
    "Restore Backup… > ?OK > ?Esc",
    "?Target audience=#1",
    "Channel=#2 > Undo",
    "Settings… > OK > Holidays and Periods… > OK > Rules… > OK",
)
"""Edits that start a tuning."""

CANCEL_LINES = (
    "Tune & > Cancel",
    "Plan & > ?Cancel > ?Discard",
    "Season > Plan Season & > ?Cancel > ?Discard",
    "Plan & > ?Stop > ?Discard",
    "Accuracy > Run Backtest & > Cancel > Grid",
    "Export… > OK & > ?Cancel",
    "drop {history_file} & > Cancel",
    "Data > Imports#0 > Stop Using & > ?Cancel > Data > ?Use Again > Grid",
)

FIRST_IMPORT_LINE = "drop {history_file} > Channel=ZDF > OK > wait"
REOPENING_LINE = "Open Demo Channel > drop ZDF.daypart > wait"
ALL_LINES = (*VIEW_LINES, *EDIT_LINES, *JOB_LINES, *CANCEL_LINES, *RETUNING_LINES)
