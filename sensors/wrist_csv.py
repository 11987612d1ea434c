"""Reads a wrist CSV as motion in Unix seconds and g."""

import csv
from collections.abc import Callable, Iterator
from datetime import tzinfo
from functools import cache
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np
from numpy.typing import NDArray

from sensors import time_column
from sensors.errors import UnreadableFileError
from sensors.motion import MotionBatch
from sensors.sample_spool import Axes, SampleSpool
from sensors.wall_clock import Seconds, settle_repeated_hour, spell_wall_time, utc_offsets_s
from sensors.wrist_hints import NO_HINTS, DateOrder, Unit, WristHints
from sensors.wrist_table import Block, Layout, as_numpy, find_layout, read_blocks

SPOOL_MEMORY_BYTES = 48 << 20

# Gravity in each unit, the median magnitude that gives the unit away, and header spellings.
_UNITS: dict[Unit, tuple[float, tuple[float, float], tuple[str, ...]]] = {
    "g": (1.0, (0.5, 3.0), ("g",)),
    "m/s2": (9.80665, (7.5, 15.0), ("ms2", "mss", "mps2")),
    "mg": (1000.0, (800.0, 1500.0), ("mg", "millig")),
}
_LEAST_G, _MOST_G = 0.5, 3.0  # the median magnitude that a wrist can show
_ADD_OFFSETS = "write the times with their UTC offset, or as Unix seconds"


def read_motion(
    path: Path,
    zone: tzinfo,
    progress: Callable[[int], None] | None = None,
    *,
    hints: WristHints = NO_HINTS,
    undated_ok: bool = False,
) -> Iterator[MotionBatch]:
    """Yield the file's samples in strictly rising time. Times without an offset are in `zone`.

    The whole file is checked before the first batch, so a bad one yields nothing. `progress` is
    told of bytes advanced, half while checking and half while yielding. `undated_ok` admits
    times in seconds from any start, for callers that need no date.
    """
    advance = progress or (lambda _: None)
    with SpooledTemporaryFile(SPOOL_MEMORY_BYTES) as scratch:
        spool = SampleSpool(scratch)
        try:
            bytes_left = path.stat().st_size
            layout = find_layout(path, hints.time_column)
            clock = _Clock(path, layout, zone, hints.date_order, undated_ok)
            gravity = _GravityGauge(path, layout.unit, hints.unit)
            for block in read_blocks(path, layout):
                if len(block.lines):
                    spool.add(*clock.place(block))
                    gravity.add(block.axes)
                advance(block.size_bytes // 2)
                bytes_left -= block.size_bytes // 2
            spool.add(*clock.finish())
        except csv.Error as error:
            raise UnreadableFileError(path, f"not a CSV table ({error})") from error
        except OSError as error:
            raise UnreadableFileError(path, error.strerror or str(error)) from error
        if not (samples_left := len(spool)):
            raise UnreadableFileError(path, "no row under the header has a time, x, y and z")
        one_g = gravity.one_g()
        for time_s, axes in spool.batches():
            yield MotionBatch(time_s, axes / np.float32(one_g))
            share = max(bytes_left, 0) * len(time_s) // samples_left
            advance(share)
            bytes_left -= share
            samples_left -= len(time_s)
        advance(max(bytes_left, 0))


class _GravityGauge:
    """Tells the unit of the axes from the size of gravity."""

    def __init__(self, path: Path, header_unit: str | None, given_unit: Unit | None) -> None:
        self._path = path
        self._given_unit = given_unit
        self._stated_unit = given_unit or next(
            (unit for unit, (_, _, spellings) in _UNITS.items() if header_unit in spellings), None
        )
        self._magnitudes: list[NDArray[np.float64]] = []

    def add(self, axes: Axes) -> None:
        some = np.linalg.norm(axes[:: 1 + len(axes) // 256].astype(np.float64), axis=1)
        self._magnitudes.append(some[some > 0])  # some bands fill pauses with zeros

    def one_g(self) -> float:
        magnitudes = np.concatenate(self._magnitudes)
        typical = float(np.median(magnitudes)) if len(magnitudes) else 0.0
        fix = "export it in g with gravity included, as no --unit g|mg|m/s2 fits"
        for unit, (one_g, (low, high), _) in _UNITS.items():
            if _LEAST_G <= typical / one_g <= _MOST_G:
                if unit == self._stated_unit or (not self._stated_unit and low <= typical <= high):
                    return one_g
                fix = f"if it is in {unit} with gravity included, say so with --unit {unit}"
        header_or_any = "the header's unit" if self._stated_unit else "g, m/s² or milli-g"
        raise UnreadableFileError(
            self._path,
            f"the acceleration is typically {typical:.4g}, which is not gravity in "
            f"{self._given_unit or header_or_any}; {fix}",
        )


class _Clock:
    """Gives samples their Unix time. Those of a repeated hour wait until the file's end."""

    def __init__(
        self,
        path: Path,
        layout: Layout,
        zone: tzinfo,
        date_order: DateOrder | None,
        undated_ok: bool,
    ) -> None:
        self._path = path
        self._layout = layout
        self._zone = zone
        self._undated_ok = undated_ok
        self._date_order = cache(
            lambda: (
                time_column.settle_date_order(
                    block.times for block in read_blocks(path, layout) if len(block.lines)
                )
                or date_order
            )
        )
        self._waiting: list[tuple[Seconds, Axes, NDArray[np.int64]]] = []
        self._local_minutes_s: list[Seconds] = []
        self._steps = self._stalls = 0

    def place(self, block: Block) -> tuple[Seconds, Axes]:
        seconds, local = self._read(block)
        stalls = np.flatnonzero(seconds[1:] == seconds[:-1])
        self._stalls += int((block.axes[stalls] != block.axes[stalls + 1]).any(axis=1).sum())
        self._steps += len(seconds)
        if self._layout.utc or not local.any():
            return seconds, block.axes

        before_s, after_s = (local * offset for offset in utc_offsets_s(seconds, self._zone))
        self._refuse(
            block,
            before_s < after_s,
            f"does not exist in {self._zone}, where clocks went forward; {_ADD_OFFSETS}",
        )
        repeated = before_s > after_s
        self._local_minutes_s.append(np.unique(np.floor(seconds[~repeated] / 60)) * 60)
        if not repeated.any():
            return seconds - before_s, block.axes
        self._waiting.append((seconds[repeated], block.axes[repeated], block.lines[repeated]))
        return (seconds - before_s)[~repeated], block.axes[~repeated]

    def finish(self) -> tuple[Seconds, Axes]:
        """The samples that waited."""
        if self._stalls > 0.4 * self._steps:
            raise UnreadableFileError(
                self._path,
                "many different samples share one time; "
                "export one wrist a file, with fractions of a second in the times",
            )
        if not self._waiting:
            return np.empty(0), np.empty((0, 3), np.float32)
        wall_s, axes, lines = (np.concatenate(part) for part in zip(*self._waiting, strict=True))
        if np.sign(np.diff(wall_s)).sum() < 0:  # newest first
            wall_s, axes, lines = wall_s[::-1], axes[::-1], lines[::-1]
        neighbours_s = np.concatenate(self._local_minutes_s)
        unix_s = np.empty(len(wall_s))
        weeks = np.floor((wall_s - wall_s.min()) / (7 * 86400))
        for week in np.unique(weeks):
            autumn = weeks == week
            unix_s[autumn] = settle_repeated_hour(wall_s[autumn], neighbours_s, self._zone)
        if len(unsettled := np.flatnonzero(np.isnan(unix_s))):
            raise UnreadableFileError(
                self._path,
                f"line {lines[unsettled[0]]}: {spell_wall_time(wall_s[unsettled[0]])} came twice "
                f"in {self._zone} and the rows do not show which is meant; {_ADD_OFFSETS}",
            )
        return unix_s, axes

    def _read(self, block: Block) -> tuple[Seconds, NDArray[np.bool_]]:
        if self._layout.numeric_time:
            seconds = time_column.unix_seconds(as_numpy(block.times))
            local = np.zeros(len(seconds), bool)
        else:
            seconds, local = time_column.spelled_seconds(block.times, lambda: self._order(block))
        self._refuse(
            block, np.isnan(seconds), "is not a date and time; write it as 2026-03-14T12:30:05.250"
        )
        undated = self._undated_ok and self._layout.numeric_time
        if undated and len(seconds) > 1:  # milliseconds or days would give no wristband's rate
            undated = 0.0005 <= np.median(np.abs(np.diff(seconds))) <= 0.5
        earliest_s = 0 if undated else time_column.EARLIEST_S
        self._refuse(
            block,
            (seconds < earliest_s) | (seconds >= time_column.LATEST_S),
            "is not a time in the years 2000 to 2099; write ISO 8601 or Unix seconds, "
            "or name another column with --time-column NAME",
        )
        return seconds, local

    def _order(self, block: Block) -> DateOrder:
        if order := self._date_order():
            return order
        raise UnreadableFileError(
            self._path,
            f"line {block.lines[0]}: dates such as {block.times[0].as_py()!r} may be day first "
            "or month first; say which with --date-order day-first|month-first",
        )

    def _refuse(self, block: Block, bad: NDArray[np.bool_], complaint: str) -> None:
        if bad.any():
            row = int(bad.argmax())
            value = str(block.times[row].as_py())[:60]
            raise UnreadableFileError(self._path, f"line {block.lines[row]}: {value!r} {complaint}")
