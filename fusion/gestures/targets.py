"""What each recording teaches: where its gestures are, and where it surely has none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.signal import find_peaks

from fusion.gestures.recordings import INTAKE_ACTIVITIES, Recording
from fusion.gestures.resampling import TICK_HZ, Resampler

_LIFT_TICKS = 25
_CLEAR_LIFT_G = 0.25
_POSSIBLE_LIFT_G = 0.1
_CHEWING_STARTS_AFTER_S = 0.5  # `thomaz_lab` marks chewing, not the hand's arrival


@dataclass(frozen=True)
class Target:
    """Exactly one gesture lies within `reach_s` of `time_s`."""

    time_s: float
    reach_s: float


@dataclass(frozen=True)
class Lesson:
    group: str  # lessons are drawn group by group
    acceleration_g: NDArray[np.float32]  # ticks x 3
    targets: tuple[Target, ...]
    trust: NDArray[np.float32]  # for each tick: how sure it is that no unlisted gesture is there


def make_lessons(recordings: Sequence[Recording]) -> list[Lesson]:
    # Brushing teeth holds the hand up, which shows which way round that person wears the watch.
    raised_sign = {
        recording.subject: np.sign(np.median(recording.motion.acceleration_g[:, 0]))
        for recording in recordings
        if recording.activity == "brush_teeth"
    }
    lessons = []
    for recording in recordings:
        ticks_g = _unbroken_ticks(recording)
        if recording.bite_times_s:
            lessons.append(_from_bite_times(recording, ticks_g))
        elif recording.activity not in INTAKE_ACTIVITIES:
            lessons.append(Lesson(recording.source, ticks_g, (), np.ones_like(ticks_g[:, 0])))
        elif recording.subject in raised_sign:
            lessons.append(_from_lifts(ticks_g, raised_sign[recording.subject]))
    return lessons


def _unbroken_ticks(recording: Recording) -> NDArray[np.float32]:
    runs = list(Resampler().feed(recording.motion))
    known = np.concatenate([np.arange(run.first, run.end) for run in runs])
    known_g = np.concatenate([run.acceleration_g for run in runs])
    return known_g[np.searchsorted(known, np.arange(known[-1] + 1))]


def _from_bite_times(recording: Recording, ticks_g: NDArray[np.float32]) -> Lesson:
    times_s = recording.bite_times_s
    tick_times_s = np.arange(len(ticks_g)) / TICK_HZ
    if recording.source == "asu_myo":
        targets = tuple(Target(time_s, 1.4) for time_s in times_s)
        # People there often eat on after the labels stop.
        trust = 1.0 * ((tick_times_s > min(times_s) - 3) & (tick_times_s < max(times_s) + 3))
    else:
        targets = tuple(Target(time_s - _CHEWING_STARTS_AFTER_S, 2.4) for time_s in times_s)
        trust = np.full(len(ticks_g), 0.7)  # some bites there are unlabelled
    return Lesson(recording.source, ticks_g, targets, trust.astype(np.float32))


def _from_lifts(ticks_g: NDArray[np.float32], raised_sign: float) -> Lesson:
    """Weak labels: while someone is known to eat or drink, a clear lift of the hand is intake."""
    # On the way to the mouth the forearm (x) rises and the watch face (z) turns from the ceiling.
    raised_g = gaussian_filter1d(raised_sign * ticks_g[:, 0] - 0.3 * ticks_g[:, 2], 0.3 * TICK_HZ)
    lift_g = raised_g - minimum_filter1d(raised_g, _LIFT_TICKS, origin=_LIFT_TICKS // 2)
    is_high = raised_g > np.quantile(raised_g, 0.95) - 0.3
    # A hand that stays up can bite again almost without moving.
    trust = np.where(is_high, 0.2, 0.5).astype(np.float32)
    targets = []
    for peak in find_peaks(lift_g, height=_POSSIBLE_LIFT_G, distance=3 * TICK_HZ)[0]:
        if is_high[peak] or lift_g[peak] >= _CLEAR_LIFT_G:
            trust[max(0, peak - TICK_HZ) : peak + 2 * TICK_HZ] = 0
        if is_high[peak] and lift_g[peak] >= _CLEAR_LIFT_G:
            targets.append(Target(peak / TICK_HZ + 0.2, 1.6))
    return Lesson("wisdm_intake", ticks_g, tuple(targets), trust)
