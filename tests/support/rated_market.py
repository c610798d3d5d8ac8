"""A small synthetic market with known effects, for the ratings analysis.

Channel One airs the news, a weekday serial and a late programme each evening. Channel Two's
Big Match takes a fifth of One's 21:00 audience on alternate Wednesdays.
"""

import random
from functools import cache

from history_builders import import_rows, make_history_row

DAY_COUNT = 26 * 7
SERIALS = {"Harbour": 10.0, "Meadow": 10.4, "Summit": 9.8, "Quarry": 7.5}
"""Each airs for a quarter of the history, in this order."""
LATE_TITLES = {"Quiz": 5.0, "Garden": 4.0}
"""They take turns in four-week runs."""
MATCH_FACTOR = 0.8
TOTAL_VIEWING = 50


def make_market_rows(serials=SERIALS, day_count=DAY_COUNT):
    generator, rows = random.Random(3), []
    for day in range(day_count):
        weekday, week = day % 7, day // 7
        serial = list(serials)[min(day * len(serials) // DAY_COUNT, len(serials) - 1)]
        late = list(LATE_TITLES)[week // 4 % 2]
        is_match = weekday == 2 and week % 2 == 0
        evening = (
            ("Film", 9.0 if weekday == 5 else 6.0) if weekday > 4 else (serial, serials[serial])
        )
        for channel, clock_time, minutes, title, rating in (
            *(("One", f"{hour}:00", 60, f"Daytime {hour}", 8.0) for hour in (17, 18)),
            ("One", "19:00", 60, "News", 12.0),
            ("One", "20:00", 60, *evening),
            ("One", "21:00", 60, late, LATE_TITLES[late] * (MATCH_FACTOR if is_match else 1)),
            ("One", "22:00", 60, "Late News", 8.0),
            ("Two", "20:00", 60, "Rival Soap", 7.0),
            ("Two", "21:00", 60, *(("Big Match", 15.0) if is_match else ("Rival Talk", 3.0))),
        ):
            rating = round(rating * generator.gauss(1, 0.02), 2)
            share = 100 * rating / TOTAL_VIEWING
            rows.append(
                make_history_row(
                    day, clock_time, minutes, title, None, rating, channel, share=share
                )
            )
    return rows


@cache
def create_market_project():
    return import_rows(make_market_rows(), channel_name="One")
