"""Puts any number of motion samples in time order, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import IO

import numpy as np
from numpy.typing import NDArray

from sensors.wall_clock import Seconds

Axes = NDArray[np.float32]  # N x 3

_TIME_BYTES, _AXES_BYTES = 8, 12
_SAMPLES_PER_MARK = 256
_MARKS_PER_BATCH = 256


@dataclass(frozen=True)
class _Run:
    """Samples in time order at one place in the file: all their times, then all their axes."""

    position: int
    count: int
    marks_s: Seconds  # every 256th time
    last_s: float


class SampleSpool:
    """An external merge sort over a scratch file. Of samples with one time, the first is kept."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._runs: list[_Run] = []

    def __len__(self) -> int:
        return sum(run.count for run in self._runs)

    def add(self, time_s: Seconds, axes: Axes) -> None:
        if not len(time_s):
            return
        time_s, axes = _in_order(time_s, axes)
        marks_s = time_s[::_SAMPLES_PER_MARK].copy()
        self._runs.append(_Run(self._scratch.tell(), len(time_s), marks_s, time_s[-1]))
        self._scratch.write(time_s.tobytes())
        self._scratch.write(axes.tobytes())

    def batches(self) -> Iterator[tuple[Seconds, Axes]]:
        marks_s = np.sort(np.concatenate([run.marks_s for run in self._runs]))
        for start_s, end_s in pairwise([*np.unique(marks_s[::_MARKS_PER_BATCH]), np.inf]):
            times, axes = zip(
                *(
                    self._read(run, start_s, end_s)
                    for run in self._runs
                    if run.marks_s[0] < end_s and run.last_s >= start_s
                ),
                strict=True,
            )
            yield _in_order(np.concatenate(times), np.concatenate(axes))

    def _read(self, run: _Run, start_s: float, end_s: float) -> tuple[Seconds, Axes]:
        first_mark, end_mark = np.searchsorted(run.marks_s, [start_s, end_s])
        first = max(first_mark - 1, 0) * _SAMPLES_PER_MARK
        count = min(end_mark * _SAMPLES_PER_MARK, run.count) - first
        self._scratch.seek(run.position + first * _TIME_BYTES)
        time_s = np.frombuffer(self._scratch.read(count * _TIME_BYTES), np.float64)
        self._scratch.seek(run.position + run.count * _TIME_BYTES + first * _AXES_BYTES)
        axes = np.frombuffer(self._scratch.read(count * _AXES_BYTES), np.float32).reshape(-1, 3)
        wanted = slice(*np.searchsorted(time_s, [start_s, end_s]))
        return time_s[wanted], axes[wanted]


def _in_order(time_s: Seconds, axes: Axes) -> tuple[Seconds, Axes]:
    if (time_s[1:] > time_s[:-1]).all():
        return time_s, axes
    time_s, firsts = np.unique(time_s, return_index=True)
    return time_s, axes[firsts]
