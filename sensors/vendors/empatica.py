"""Empatica E4 `ACC.csv`: a row of start times, a row of rates, then samples in 1/64 g."""

from datetime import UTC, datetime
from itertools import pairwise, product

from sensors.time_column import EARLIEST_S, LATEST_S
from sensors.vendors.counted_rows import CountedRows
from sensors.vendors.device_clock import MAX_RATE_HZ
from sensors.wrist_text import DELIMITERS, is_blank, split_rows

_COUNTS_PER_G = 64
_MAX_TITLE_LINES = 20


def find_table(head: list[str]) -> CountedRows | None:
    """None if these are not the first lines of such a file."""
    filled = [number for number, line in enumerate(head) if not is_blank(line)]
    for pair, delimiter in product(pairwise(filled[:_MAX_TITLE_LINES]), DELIMITERS):
        starts, rates = (next(split_rows(head[number], delimiter)) for number in pair)
        columns = tuple(column for column, cell in enumerate(starts) if cell)
        starts_s = {_start_s(starts[column]) for column in columns}
        rates_hz = {_number(cell) for cell in rates if cell}
        if len(columns) == 3 and len(starts_s) == len(rates_hz) == 1:
            start_s, rate_hz = starts_s.pop(), rates_hz.pop()
            if EARLIEST_S <= start_s < LATEST_S and 1 <= rate_hz <= MAX_RATE_HZ:
                return CountedRows(pair[1] + 1, delimiter, columns, start_s, rate_hz, _COUNTS_PER_G)
    return None


def _start_s(cell: str) -> float:
    """Unix seconds, or in some exports a date and time in UTC."""
    try:
        start = datetime.fromisoformat(cell) if ":" in cell else None
    except ValueError:
        return 0
    return start.replace(tzinfo=start.tzinfo or UTC).timestamp() if start else _number(cell)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return 0
