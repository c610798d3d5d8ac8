"""Conversion of times with a UTC offset or a zone abbreviation to the channel's clock."""

from collections.abc import Collection
from datetime import date, datetime

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.importing.file_layout import AmbiguousLayoutError
from daypart.core.importing.parsers.times import SECONDS_PER_DAY, SECONDS_PER_HOUR
from daypart.core.schedule.clock import BroadcastClock


def convert_to_local(
    seconds: FloatArray, offsets: FloatArray, stream_ids: IntArray, clock: BroadcastClock
) -> FloatArray:
    """Return epoch `seconds` with UTC `offsets` as wall-clock seconds in the zone of `clock`.

    When clocks go back, one wall-clock hour occurs twice. If a stream has a time in its second
    occurrence, both are scaled into that one hour, so that the programmes keep their order.
    """
    indices = np.flatnonzero(np.isfinite(seconds) & np.isfinite(offsets))
    instants = (seconds - offsets)[indices]
    times = _to_wall_clock(instants, clock)
    is_first_pass = _to_wall_clock(instants + SECONDS_PER_HOUR, clock) == times
    is_second_pass = _to_wall_clock(instants - SECONDS_PER_HOUR, clock) == times
    night_keys = times // SECONDS_PER_DAY * (stream_ids.max() + 1) + stream_ids[indices]
    is_scaled = is_second_pass | is_first_pass & np.isin(night_keys, night_keys[is_second_pass])
    past_hour = times % SECONDS_PER_HOUR
    scaled = times - past_hour + (past_hour + is_second_pass * SECONDS_PER_HOUR) // 2
    local = seconds.copy()
    local[indices] = np.where(is_scaled, scaled, times)
    return local


def require_own_zone_names(names: Collection[str], clock: BroadcastClock) -> None:
    """Raise unless the zone of `clock` uses each of the ambiguous abbreviations in `names`."""
    year = date.today().year
    own_names = {clock.to_aware(datetime(year, month, 1)).tzname() for month in (1, 7)}
    if foreign_names := sorted(set(names) - own_names):
        raise AmbiguousLayoutError(
            f"its times are in {foreign_names[0]}, which can mean several time zones, and is not "
            f"used in {clock.zone}. Set the channel's time zone, or take the times as written.",
            "local_times",
        )


def _to_wall_clock(instants: FloatArray, clock: BroadcastClock) -> IntArray:
    times = pd.DatetimeIndex(instants.astype(np.int64).astype("datetime64[s]"), tz="UTC")
    return times.tz_convert(clock.zone).tz_localize(None).to_numpy().astype(np.int64)
