"""Empatica E4 `ACC.csv`: a row of start times, a row of rates, then samples in 1/64 g."""

import re
from datetime import UTC, datetime

from sensors.time_column import EARLIEST_S, LATEST_S
from sensors.vendors.counted_rows import CountedRows
from sensors.vendors.device_clock import MAX_RATE_HZ
from sensors.wrist_text import DELIMITERS, is_blank, split_rows


def find_table(head: list[str]) -> CountedRows | None:
    """None if these are not the first lines of such a file."""
    filled = [number for number, line in enumerate(head) if not is_blank(line)][:2]
    if len(filled) < 2:
        return None
    for delimiter in DELIMITERS:
        starts, rates = ([*filter(None, next(split_rows(head[n], delimiter)))] for n in filled)
        if len(starts) == len(rates) == 3 and len({*starts}) == len({*rates}) == 1:
            start_s, rate_hz = _start_s(starts[0]), _number(rates[0])
            if EARLIEST_S <= start_s < LATEST_S and 1 <= rate_hz <= MAX_RATE_HZ:
                return CountedRows(filled[1] + 1, delimiter, (0, 1, 2), start_s, rate_hz, 64)
    return None


def _start_s(cell: str) -> float:
    """Unix seconds, or in some exports a date and time in UTC."""
    try:
        start = datetime.fromisoformat(cell) if ":" in cell else None
    except ValueError:
        return 0
    return start.replace(tzinfo=start.tzinfo or UTC).timestamp() if start else _number(cell)


def _number(cell: str) -> float:
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d+[.,]?\d*", cell) else 0
