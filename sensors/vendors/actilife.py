"""ActiLife's raw CSV export: ten lines about the device, then samples in g."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path

from sensors.errors import UnreadableFileError
from sensors.motion import MotionBatch
from sensors.time_column import EARLIEST_S, LATEST_S
from sensors.vendors.counted_rows import CountedRows, read_counted
from sensors.vendors.device_clock import MAX_RATE_HZ, clock_offset_s
from sensors.wrist_columns import plain_name
from sensors.wrist_csv import read_motion
from sensors.wrist_hints import WristHints
from sensors.wrist_text import DELIMITERS, is_blank, split_rows

_AXES = ("accelerometerx", "accelerometery", "accelerometerz")
_EXPORT = "export it from ActiLife again, as a raw CSV"


def is_actilife(head: list[str]) -> bool:
    return any("data file created by actigraph" in line.lower() for line in head)


def read_actilife(
    path: Path, head: list[str], zone: tzinfo, advance: Callable[[int], None]
) -> Iterator[MotionBatch]:
    rule = next((n for n, line in enumerate(head) if re.fullmatch(r"\W*-{20}\W*", line)), 0)
    about = "\n".join(head[:rule]).lower()
    if re.search(r"epoch period \(hh:mm:ss\) [0:]*[1-9]", about):
        raise UnreadableFileError(path, f"holds activity counts, not acceleration; {_EXPORT}")
    rate = re.search(r"at (\d+) hz", about)
    date_format = re.search(r"date format (\S+)", about)
    order = "".join(dict.fromkeys(re.findall("[dmy]", date_format[1]))) if date_format else "mdy"
    start_wall_s = _start_wall_s(about, order)
    if not (rate and 1 <= int(rate[1]) <= MAX_RATE_HZ and EARLIEST_S <= start_wall_s < LATEST_S):
        raise UnreadableFileError(path, f"its first lines give no start or rate; {_EXPORT}")
    offset_s = clock_offset_s(start_wall_s, zone)

    below = range(rule + 1, len(head))
    first = next((n for n in below if not is_blank(head[n]) and head[n][0] != "#"), rule)
    delimiter = next((mark for mark in DELIMITERS[::-1] if mark in head[first]), ",")
    names = [plain_name(cell) for cell in next(split_rows(head[first], delimiter))]
    if "timestamp" in names or ":" in head[first]:
        hints = WristHints(date_order="day-first" if order == "dmy" else "month-first")
        for batch in read_motion(path, timezone(timedelta(seconds=offset_s)), advance, hints=hints):
            if (recorded := batch.acceleration_g.any(axis=1)).any():  # zeros fill the gaps
                yield MotionBatch(batch.time_s[recorded], batch.acceleration_g[recorded])
        return
    named = bool(re.search("[a-z]", names[0]))
    columns = tuple(map(names.index, _AXES)) if set(_AXES) <= set(names) else (0, 1, 2)
    table = CountedRows(first + named, delimiter, columns, start_wall_s - offset_s, int(rate[1]), 1)
    yield from read_counted(path, table, advance)


def _start_wall_s(about: str, order: str) -> float:
    """Zero if it cannot be read."""
    date = re.search(r"start date (\d{1,4})\D{1,2}(\d\d?)\D{1,2}(\d{1,4})", about)
    clock = re.search(r"start time (\d\d?)[:.](\d\d)[:.](\d\d)", about)
    if not date or not clock or len(order) != 3:
        return 0
    year, month, day = (int(date[order.index(part) + 1]) for part in "ymd")
    hour, minute, second = map(int, clock.groups())
    try:
        year += 2000 if year < 100 else 0
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        return 0
