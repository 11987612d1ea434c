"""Local clock readings ("wall" seconds, counted from 1970 as if in UTC) across clock changes."""

import re
from datetime import UTC, datetime, tzinfo

import numpy as np
from numpy.typing import NDArray

Seconds = NDArray[np.float64]

QUARTER_HOUR_S = 900  # clocks only ever change on one
UNBROKEN_S = 300  # readings this close belong to one stretch of recording


def utc_offsets_s(wall_s: Seconds, zone: tzinfo) -> tuple[Seconds, Seconds]:
    """Each reading's offset by the rule before and after a nearby clock change.

    The first is greater in a repeated hour, smaller in a skipped one, and otherwise the same.
    """
    quarters, quarter_of = np.unique(np.floor(wall_s / QUARTER_HOUR_S), return_inverse=True)
    offsets = np.array([_offsets_at(q * QUARTER_HOUR_S, zone) for q in quarters]).reshape(-1, 2)
    return offsets[quarter_of, 0], offsets[quarter_of, 1]


def settle_repeated_hour(wall_s: Seconds, neighbours_s: Seconds, zone: tzinfo) -> Seconds:
    """Unix times for readings of one repeated hour, given oldest first; NaN where unsettled.

    Either the readings show the clock going back, or they run on unbroken from `neighbours_s`
    (readings outside the hour) on one side only.
    """
    before_s, after_s = _offsets_at(wall_s[0], zone)
    steps_back = np.flatnonzero(np.diff(wall_s) < -UNBROKEN_S)
    if len(steps_back) == 1:
        return wall_s - np.where(np.arange(len(wall_s)) <= steps_back[0], before_s, after_s)

    start_s = wall_s[0] // QUARTER_HOUR_S * QUARTER_HOUR_S
    while _offsets_at(start_s - QUARTER_HOUR_S, zone) == (before_s, after_s):
        start_s -= QUARTER_HOUR_S
    end_s = start_s + before_s - after_s
    timeline = np.sort(np.concatenate([wall_s, [start_s, end_s]]))
    stretches = np.concatenate([[0], np.cumsum(np.diff(timeline) > UNBROKEN_S)])
    unix_s = np.full(len(wall_s), np.nan)
    if stretches[-1] == 0:  # a stretch that fills the hour may hold both passes
        return unix_s
    stretch_of = stretches[np.searchsorted(timeline, wall_s)]
    for edge_s, stretch, offset_s in ((start_s, 0, before_s), (end_s, stretches[-1], after_s)):
        if (np.abs(neighbours_s - edge_s) <= UNBROKEN_S).any():
            unix_s = np.where(stretch_of == stretch, wall_s - offset_s, unix_s)
    return unix_s


def stated_offset_s(text: str) -> float | None:
    """The UTC offset in a file's header, such as `GMT +01:00` or `-04:00:00`, if it is one."""
    match = re.fullmatch(r"(?:GMT|UTC)? *([+-]?)(\d\d?)(?::([0-5]\d))?(?::00)?", text.strip())
    if not match or int(match[2]) > 14:
        return None
    return (int(match[2]) * 3600 + int(match[3] or 0) * 60) * (-1 if match[1] == "-" else 1)


def spell_wall_time(wall_s: float) -> str:
    return f"{datetime.fromtimestamp(wall_s, UTC):%Y-%m-%d %H:%M:%S}"


def _offsets_at(wall_s: float, zone: tzinfo) -> tuple[float, float]:
    reading = datetime.fromtimestamp(wall_s // 1, UTC)
    before, after = (reading.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    return (reading - before).total_seconds(), (reading - after).total_seconds()
