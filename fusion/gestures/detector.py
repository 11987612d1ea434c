"""Finds the moments at which the hand is at the mouth, in live or recorded motion."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from diary.records import Gesture, GestureKind
from fusion.gestures.resampling import TICK_HZ, Resampler, Ticks
from fusion.gestures.scoring import (
    SHIPPED_WEIGHTS,
    STEP_S,
    TICKS_A_STEP,
    TICKS_AHEAD,
    TICKS_BEHIND,
    WINDOW_STEPS,
    WINDOW_TICKS,
    Scorer,
)
from fusion.gestures.threshold import FAINTEST_PEAK, Threshold
from sensors.motion import MotionBatch

_STEPS_BEFORE_PEAK = 4
_STEPS_AFTER_PEAK = 2
_LEAST_STEPS_APART = 6
_SHORTEST_RUN_TICKS = 2 * TICK_HZ  # less motion than this cannot hold a gesture
_BLOCK_STEPS = WINDOW_STEPS - _STEPS_BEFORE_PEAK - _STEPS_AFTER_PEAK
_EPOCH = datetime.fromtimestamp(0, UTC)


class GestureDetector:
    """Follows one wristband. Samples that are not finite, or not newer than the last, are skipped.

    Steps are scored in blocks tied to absolute time. A step so has the same place in a window of
    the same size whatever the batching, and gets the same score to the last bit.
    """

    _run: Ticks | None  # the recent end of the motion since the last gap

    def __init__(self, model: Path | None = None) -> None:
        self._scorer = Scorer(model or SHIPPED_WEIGHTS)
        self._begin_stream()

    def feed(self, batch: MotionBatch) -> list[Gesture]:
        """The gestures that this batch settles: each within 4 s of unbroken motion after it."""
        gestures: list[Gesture] = []
        for ticks in self._resampler.feed(batch):
            if self._run is not None and ticks.first == self._run.end:
                joined_g = np.concatenate([self._run.acceleration_g, ticks.acceleration_g])
                self._run = Ticks(self._run.first, joined_g)
            else:
                gestures += self._close_run()
                self._run = ticks
                self._next_step = math.ceil(ticks.first / TICKS_A_STEP)
            scorable_end = math.ceil((self._run.end - TICKS_AHEAD) / TICKS_A_STEP)
            gestures += self._scan(self._run, scorable_end - _STEPS_AFTER_PEAK)
            self._forget_scanned(self._run)
        return gestures

    def finish(self) -> list[Gesture]:
        """The gestures of the last seconds. The detector is then ready for another stream."""
        gestures = self._close_run()
        self._begin_stream()
        return gestures

    def _begin_stream(self) -> None:
        self._resampler = Resampler()
        self._threshold = Threshold()
        self._run = None
        self._next_step = 0
        self._last_gesture_step = -math.inf

    def _close_run(self) -> list[Gesture]:
        if self._run is None or len(self._run.acceleration_g) < _SHORTEST_RUN_TICKS:
            return []
        return self._scan(self._run, math.ceil(self._run.end / TICKS_A_STEP))

    def _scan(self, run: Ticks, end_step: int) -> list[Gesture]:
        gestures = []
        while self._next_step < end_step:
            block = self._next_step - self._next_step % _BLOCK_STEPS
            steps = range(self._next_step, min(end_step, block + _BLOCK_STEPS))
            for step, confidence in self._peaks(run, block):
                passes = step in steps and self._threshold.passes(step, confidence)
                if passes and step - self._last_gesture_step >= _LEAST_STEPS_APART:
                    self._last_gesture_step = step
                    at = _EPOCH + step * timedelta(seconds=STEP_S)
                    gestures.append(Gesture(at, GestureKind.BITE, confidence))
            self._next_step = steps.stop
        return gestures

    def _peaks(self, run: Ticks, block: int) -> Iterator[tuple[int, float]]:
        rows = _first_tick_seen(block) - run.first + np.arange(WINDOW_TICKS)
        # Beyond either end of the run, the arm is taken to hold still.
        probability = self._scorer.score(run.acceleration_g.take(rows, axis=0, mode="clip"))
        around = sliding_window_view(probability, _STEPS_BEFORE_PEAK + 1 + _STEPS_AFTER_PEAK)
        confidence = around.sum(axis=1)  # one gesture's probability is shared among nearby steps
        is_peak = around.argmax(axis=1) == _STEPS_BEFORE_PEAK
        for offset in np.flatnonzero(is_peak & (confidence >= FAINTEST_PEAK)):
            yield block + int(offset), round(min(float(confidence[offset]), 1.0), 3)

    def _forget_scanned(self, run: Ticks) -> None:
        first = max(run.first, _first_tick_seen(self._next_step))
        self._run = Ticks(first, run.acceleration_g[first - run.first :])


def _first_tick_seen(step: int) -> int:
    return (step - _STEPS_BEFORE_PEAK) * TICKS_A_STEP - TICKS_BEHIND


def detect_gestures(batches: Iterable[MotionBatch], model: Path | None = None) -> Iterator[Gesture]:
    """The gestures of a whole stream, in time order. A bad `model` raises at once."""
    detector = GestureDetector(model)

    def gestures() -> Iterator[Gesture]:
        for batch in batches:
            yield from detector.feed(batch)
        yield from detector.finish()

    return gestures()
