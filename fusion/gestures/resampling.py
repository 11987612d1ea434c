"""Uneven samples to ticks: tick `n` is the mean acceleration around Unix time `n / TICK_HZ`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sensors.motion import MotionBatch

TICK_HZ = 10
LONGEST_BRIDGED_GAP_S = 2.0
_POINTS_A_TICK = 5  # averaged, so that a fast band's vibration does not alias into arm movement
_POINT_HZ = TICK_HZ * _POINTS_A_TICK
_RANGE_G = 2.0  # the narrowest range among common bands
_SAMPLES_AT_ONCE = 8192


@dataclass(frozen=True)
class Ticks:
    first: int
    acceleration_g: NDArray[np.float32]  # N x 3

    @property
    def end(self) -> int:
        return self.first + len(self.acceleration_g)


class Resampler:
    """Gives the same ticks however the samples are batched, and none inside a long gap."""

    def __init__(self) -> None:
        self._time_s: NDArray[np.float64] = np.empty(0)
        self._acceleration_g: NDArray[np.float32] = np.empty((0, 3), np.float32)
        self._next_tick = -math.inf

    def feed(self, batch: MotionBatch) -> Iterator[Ticks]:
        for start in range(0, len(batch.time_s), _SAMPLES_AT_ONCE):
            part = slice(start, start + _SAMPLES_AT_ONCE)
            self._append(batch.time_s[part], batch.acceleration_g[part])
            yield from self._drain()

    def _append(self, time_s: NDArray[np.float64], acceleration_g: NDArray[np.float32]) -> None:
        if not (np.isfinite(time_s).all() and np.isfinite(acceleration_g).all()):
            finite = np.isfinite(time_s) & np.isfinite(acceleration_g).all(axis=1)
            time_s, acceleration_g = time_s[finite], acceleration_g[finite]
        time_s = np.concatenate([self._time_s, time_s])
        acceleration_g = np.concatenate(
            [self._acceleration_g, acceleration_g.clip(-_RANGE_G, _RANGE_G)], dtype=np.float32
        )
        newest_so_far = np.diff(np.maximum.accumulate(time_s), prepend=-np.inf) > 0
        self._time_s = time_s[newest_so_far]
        self._acceleration_g = acceleration_g.compress(newest_so_far, axis=0)

    def _drain(self) -> list[Ticks]:
        if not len(self._time_s):
            return []
        resumes = np.flatnonzero(np.diff(self._time_s) > LONGEST_BRIDGED_GAP_S) + 1
        runs = zip(
            np.split(self._time_s, resumes), np.split(self._acceleration_g, resumes), strict=True
        )
        ticks = [self._interpolate(time_s, acceleration_g) for time_s, acceleration_g in runs]
        # The unfinished tick needs every sample back to the one before its first point.
        needed = np.searchsorted(self._time_s, self._time_s[-1] - 2 / TICK_HZ) - 1
        kept = slice(max(needed, 0), None)
        self._time_s, self._acceleration_g = self._time_s[kept], self._acceleration_g[kept]
        return [run for run in ticks if len(run.acceleration_g)]

    def _interpolate(
        self, time_s: NDArray[np.float64], acceleration_g: NDArray[np.float32]
    ) -> Ticks:
        first = int(max(math.ceil(time_s[0] * TICK_HZ + 0.5), self._next_tick))
        end = max(first, math.floor(time_s[-1] * TICK_HZ + 0.5))
        self._next_tick = end
        points = np.arange(first * _POINTS_A_TICK, end * _POINTS_A_TICK) - _POINTS_A_TICK // 2
        points_s = points / _POINT_HZ
        fine = np.stack([np.interp(points_s, time_s, axis) for axis in acceleration_g.T])
        total = sum(fine[:, point::_POINTS_A_TICK] for point in range(_POINTS_A_TICK))
        return Ticks(first, np.asarray(total / _POINTS_A_TICK, np.float32).T)
