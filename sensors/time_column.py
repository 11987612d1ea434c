"""Reads a table's time column: Unix numbers, ISO 8601 and other spellings of a date."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sensors.wall_clock import Seconds
from sensors.wrist_hints import DateOrder
from sensors.wrist_table import as_numpy

EARLIEST_S, LATEST_S = 946_598_400, 4_102_444_800  # the years 2000 to 2099

_SPELLED = (
    r"(?i)^\s*(?P<date>.*?\d)[\sT_,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>[\d.,]+))?"
    r"[\s\pZ]*(?P<half>[ap]\.?m\.?)?\s*(?P<offset>Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?)?\s*$"
)
_BASIC_ISO = r"^\s*(\d{8})[T_ ](\d\d)(\d\d)(\d\d)"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_EPOCH = date(1970, 1, 1)


def unix_seconds(numbers: Seconds) -> Seconds:
    """From seconds, or milli-, micro- or nanoseconds, which their size tells apart."""
    if numbers.max() < LATEST_S:
        return numbers
    sizes = [numbers < LATEST_S * scale for scale in (1, 1e3, 1e6)]
    per_second: Seconds = np.select(sizes, [1, 1e3, 1e6], 1e9)
    return numbers / per_second


def spelled_seconds(
    texts: pa.Array, date_order: Callable[[], DateOrder]
) -> tuple[Seconds, NDArray[np.bool_]]:
    """Seconds since 1970 (NaN where unreadable), and which are local for want of an offset.

    `date_order` is asked only if a date can be read both ways.
    """
    for zone in ("UTC", None):
        with suppress(pa.ArrowInvalid):
            kind = pa.timestamp("us", zone)
            texts[:1].cast(kind)  # failing on every row of a block is slow
            microseconds = as_numpy(texts.cast(kind).view(pa.int64()))
            return microseconds / 1e6, np.full(len(texts), zone is None)

    parts = pc.extract_regex(
        pc.replace_substring_regex(texts, _BASIC_ISO, r"\1 \2:\3:\4"), _SPELLED
    )

    def read(name: str, parse: Callable[[str], float]) -> Seconds:
        distinct = parts.field(name).dictionary_encode()
        values = np.full(len(distinct.dictionary), np.nan)
        for i, text in enumerate(distinct.dictionary.to_pylist()):
            with suppress(ValueError):
                values[i] = parse(text.lower())
        return values.take(as_numpy(distinct.indices))

    hour, minute = read("hour", float), read("minute", float)
    second = read("second", lambda text: float(text.replace(",", ".") or 0))
    half_day = read("half", lambda text: "ap".index(text[0]) if text else np.nan)
    has_half = ~np.isnan(half_day)
    valid = (hour <= np.where(has_half, 12, 23)) & (minute < 60) & (second < 61)
    hour = np.where(has_half, hour % 12 + 12 * half_day, hour)
    day = read("date", lambda text: _days(text, date_order))
    seconds = day * 86400 + hour * 3600 + minute * 60 - read("offset", _offset_s) + second
    return np.where(valid, seconds, np.nan), read("offset", len) == 0


def settle_date_order(blocks: Iterable[pa.Array]) -> DateOrder | None:
    """The order shown by a day past the 12th, or by samples that run across midnight."""
    last_rows = np.empty((2, 0))
    for texts in blocks:
        readings = np.stack(
            [
                spelled_seconds(texts, lambda: "day-first")[0],
                spelled_seconds(texts, lambda: "month-first")[0],
            ]
        )
        votes = np.zeros(2, bool)
        for text in pc.unique(pc.extract_regex(texts, _SPELLED).field("date")).to_pylist():
            if match := re.fullmatch(r"(\d\d?)[/-](\d\d?)[/-]\d+", text):
                votes |= [int(match[1]) > 12, int(match[2]) > 12]
        if not votes.any():
            unbroken = np.abs(np.diff(np.hstack([last_rows, readings]))) < 60
            votes |= (unbroken & ~unbroken[::-1]).any(axis=1)
        if votes.any():
            return None if votes.all() else "day-first" if votes[0] else "month-first"
        last_rows = readings[:, -1:]
    return None


def _days(text: str, date_order: Callable[[], DateOrder]) -> float:
    numbers = re.findall(r"\d+", text)
    names = [word[:3] for word in re.findall("[a-z]+", text) if word[:3] in _MONTHS]
    if re.fullmatch(r"\d{8}", text):
        year, month, day = int(text[:4]), int(text[4:6]), int(text[6:])
    elif names and len(numbers) == 2:
        month = _MONTHS.index(names[0]) + 1
        day, year = map(int, numbers[::-1] if len(numbers[0]) == 4 else numbers)
    elif len(numbers) == 3 and len(numbers[0]) == 4:
        year, month, day = map(int, numbers)
    elif re.fullmatch(r"\d\d?([/.-] ?)\d\d?\1\d{4}|\d\d?([/.])\d\d?\2\d\d", text):
        day, month, year = map(int, numbers)
        either = day != month and max(day, month) <= 12
        if "." not in text and (month > 12 or (either and date_order() == "month-first")):
            day, month = month, day
    else:
        raise ValueError(text)
    if max(year, day, month) > 9999:
        raise ValueError(text)
    return (date(year + 2000 if year < 100 else year, month, day) - _EPOCH).days


def _offset_s(text: str) -> float:
    match = re.search(r"([+-])(\d\d?):?(\d\d)?$", text)
    if not match:
        return 0
    hours, minutes = int(match[2]), int(match[3] or 0)
    if hours > 14 or minutes > 59:
        raise ValueError(text)
    return (hours * 3600 + minutes * 60) * (-1 if match[1] == "-" else 1)
