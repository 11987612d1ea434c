"""Finds the time, x, y and z columns of a wrist CSV and reads them a block at a time."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from sensors.errors import UnreadableFileError
from sensors.sample_spool import Axes
from sensors.wrist_columns import Columns, find_columns, plain_name
from sensors.wrist_text import DELIMITERS, MAX_LINE_CHARS, head_lines, open_text, split_rows

BLOCK_CHARS = 2 << 20
MAX_TITLE_LINES = 200

_PATTERN_ROWS = 20  # this many equally wide values show a fixed number format
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_SUMMARY_LABELS = ("Total", "TOTAL", "Sum", "Average", "Mean")  # stand where the time would
_MISSING = (
    "",
    "-",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "NaN",
    "nan",
    "NULL",
    "null",
    "None",
    *_SUMMARY_LABELS,
)


@dataclass(frozen=True)
class Layout:
    header_line: int
    delimiter: str
    decimal_mark: str
    header_width: int
    width: int  # of the first sample's row, which may have fewer cells or end in a delimiter
    columns: tuple[int, ...]  # of time, x, y and z, then those of gravity if it must be added
    date_column: int | None  # where the time column holds only the clock
    numeric_time: bool
    utc: bool  # the header says so
    unit: str | None  # of the axes, as the header spells it less punctuation


@dataclass(frozen=True)
class Block:
    """Rows with all four values, in file order."""

    times: pa.Array  # numbers or text, as the layout says
    axes: Axes
    lines: NDArray[np.int64]
    size_bytes: int = 0  # as stored, about


def find_layout(path: Path, time_name: str | None = None) -> Layout:
    head = head_lines(path)
    for number, line in enumerate(head[:MAX_TITLE_LINES], 1):
        for delimiter in DELIMITERS:
            cells = next(split_rows(line, delimiter), [])
            if columns := find_columns(path, number, cells, time_name):
                names = [plain_name(cell) for cell in cells]
                return _layout_under(number, delimiter, names, columns, "\n".join(head[number:]))
    if not any(line.strip() for line in head):
        raise UnreadableFileError(path, "the file is empty")
    raise UnreadableFileError(
        path,
        "no header names the columns time, x, y and z; save it as a UTF-8 CSV with that row, "
        "or use a device's export unchanged",
    )


def read_blocks(path: Path, layout: Layout) -> Iterator[Block]:
    with open_text(path) as (file, newly_read):
        for _ in range(layout.header_line):
            file.readline()
        line = layout.header_line + 1
        rows_above: list[str] = []
        while text := file.read(BLOCK_CHARS):
            text += file.readline(MAX_LINE_CHARS)
            if '"' in text and text.count('"') % 2:  # a quoted note runs over the block's end
                for _ in range(MAX_TITLE_LINES):
                    text += (more := file.readline(MAX_LINE_CHARS))
                    if more.count('"') % 2:
                        break
            if not text.endswith("\n"):
                if file.read(1):
                    raise UnreadableFileError(
                        path, f"line {line + text.count(chr(10))} is too long to be a sample"
                    )
                text = text.rstrip("\0")  # a power cut can leave zeros
                *above, last = [*rows_above, *text.split("\n")][-_PATTERN_ROWS - 1 :]
                text = text.removesuffix(last) if _cut_short(last, above, layout) else text + "\n"
            rows_above = [*rows_above, *text[-4096:].splitlines()][-_PATTERN_ROWS:]
            data = text.encode()
            line_count = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))
            lines = np.arange(line, line + line_count)
            block = _read_regular(data, lines, layout) or _read_by_row(path, text, line, layout)
            yield replace(block, size_bytes=newly_read())
            line += int(line_count)


def _layout_under(line: int, delimiter: str, names: list[str], found: Columns, body: str) -> Layout:
    columns = (found.time, *found.axes)
    rows = [row for row in islice(split_rows(body, delimiter), 200) if len(row) > max(columns)]
    timed = [row for row in rows if re.search(r"\d", row[columns[0]])]
    samples = [row for row in timed if _NUMBER.fullmatch(row[columns[1]])] or timed
    first_time = samples[0][columns[0]] if samples else ""
    clock_only = re.match(r"\d\d?:", first_time)
    padded = samples and not any(samples[0][len(names) :])
    return Layout(
        header_line=line,
        delimiter=delimiter,
        decimal_mark="," if any("," in row[i] for row in samples for i in found.axes) else ".",
        header_width=len(names),
        width=len(samples[0]) if padded else len(names),
        columns=columns,
        date_column=names.index("date") if clock_only and "date" in names else None,
        numeric_time=bool(_NUMBER.fullmatch(first_time)),
        utc=bool(re.search("utc|gmt", names[columns[0]])),
        unit=found.unit,
    )


def _cut_short(last: str, above: list[str], layout: Layout) -> bool:
    """Whether a last line with no line end was evidently still being written."""
    if last.count('"') % 2 or re.search(r"(?:[-+.,:]|\d[eE])$", last.rstrip(layout.delimiter)):
        return True
    *widths, width = (
        len(row.rpartition(layout.delimiter)[2].lstrip(" -")) for row in (*above, last)
    )
    final_column = layout.width - 1
    fixed_format = len(widths) == _PATTERN_ROWS and len(set(widths)) == 1
    if final_column == layout.columns[0] or (final_column in layout.columns and fixed_format):
        return width < min(widths, default=0)
    return False


def _read_regular(data: bytes, lines: NDArray[np.int64], layout: Layout) -> Block | None:
    """The fast way. None if any row needs a closer look."""
    if layout.date_column is not None or layout.width > layout.header_width + 1:
        return None
    time, *axes = (str(column) for column in layout.columns)
    types = dict.fromkeys(axes, pa.float32())
    types[time] = pa.float64() if layout.numeric_time else pa.string()
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                column_names=[str(i) for i in range(layout.width)], block_size=BLOCK_CHARS // 4
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                decimal_point=layout.decimal_mark,
                null_values=_MISSING,
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(lines):
        return None
    if any(column.null_count for column in table.columns):
        table = table.append_column("line", as_arrow(lines)).drop_null()
        lines = as_numpy(table["line"])
    values = np.column_stack([as_numpy(table[axis]) for axis in axes])
    if not np.isfinite(values).all():
        return None
    times = pa.concat_arrays(table[time].chunks or [pa.nulls(0)])
    return Block(times, _with_gravity(values), lines)


def _read_by_row(path: Path, text: str, first_line: int, layout: Layout) -> Block:
    times: list[str | float] = []
    values, lines = [], []
    rows = csv.reader(io.StringIO(text), delimiter=layout.delimiter, skipinitialspace=True)
    line = first_line
    try:
        for row in rows:
            if sample := _sample(row, layout):
                times.append(sample[0])
                values.append(sample[1])
                lines.append(line)
            line = first_line + rows.line_num
    except (ValueError, csv.Error) as error:
        raise UnreadableFileError(path, f"line {line}: {error}") from error
    return Block(
        pa.array(times, pa.float64() if layout.numeric_time else pa.string()),
        _with_gravity(np.array(values, np.float32).reshape(-1, len(layout.columns) - 1)),
        np.array(lines, np.int64),
    )


def _with_gravity(values: NDArray[np.float32]) -> Axes:
    return values if values.shape[1] == 3 else values[:, :3] + values[:, 3:]


def _sample(row: list[str], layout: Layout) -> tuple[str | float, list[float]] | None:
    """None for a row with a value missing, a remark or a repeated header."""
    if any(cell.count("\n") and re.search(r"\n.*\d[,;\t|]-?\d", cell) for cell in row):
        raise ValueError("a quotation mark is never closed; remove it")
    if not row or row[0].startswith("#"):
        return None
    if len(row) <= max(*layout.columns, layout.date_column or 0):
        if len(re.findall(r"\d[,;\t|](?=-?\d)", row[0])) >= 3:
            raise ValueError(f"values are not separated by {layout.delimiter!r} as in the header")
        return None
    time, *axes = cells = [row[column].strip() for column in layout.columns]
    if any(cell in _MISSING for cell in cells):
        return None
    if not time[0].isdigit() and not any(_NUMBER.fullmatch(cell) for cell in axes):
        return None
    if any(cell.strip() for cell in row[layout.header_width :]):
        raise ValueError(
            f"{len(row)} values under a header of {layout.header_width}; "
            "with decimal commas, separate the columns by semicolons"
        )
    if layout.date_column is not None:
        time = f"{row[layout.date_column].strip()} {time}"
    return _number(time) if layout.numeric_time else time, [_number(cell) for cell in axes]


def _number(cell: str) -> float:
    spelled = cell.replace("\N{MINUS SIGN}", "-")
    value = float(spelled.replace(",", ".")) if _NUMBER.fullmatch(spelled) else math.inf
    if abs(value) > 1e30:
        raise ValueError(f"{cell[:40]!r} is not a usable number; correct it or delete the row")
    return value


# pyarrow's own conversions to and from NumPy import pandas, which takes longer than most files.
def as_numpy(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return np.concatenate([np.from_dlpack(chunk) for chunk in chunks] or [np.empty(0)])


def as_arrow(numbers: NDArray[np.int64]) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(numbers)])
