"""Draws varied training examples from lessons, more often where the network still errs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from fusion.gestures.resampling import TICK_HZ
from fusion.gestures.scoring import STEP_S, TICKS_A_STEP, TICKS_BEHIND, ticks_needed
from fusion.gestures.targets import Lesson, Target

EXAMPLE_STEPS = 128
_NO_INTAKE_GROUPS = ("wisdm", "stress_predict", "study")
_PLACES_APART_S = 25
_LEAST_PRIORITY = 0.5
_MOST_PRIORITY = 5.0
_SPLICED_SHARE = 0.3


@dataclass(frozen=True)
class Example:
    place: int
    acceleration_g: NDArray[np.float32]  # 3 x ticks
    trust: NDArray[np.float32]  # for each step
    log_priors: NDArray[np.float32]  # targets x steps: where each may lie, -inf elsewhere


class ExampleSource:
    def __init__(
        self, lessons: Sequence[Lesson], shares: Mapping[str, float], rng: np.random.Generator
    ) -> None:
        self._shares = shares
        self._rng = rng
        self._places = [
            (lesson, middle_s)
            for lesson in lessons
            for middle_s in np.arange(
                _PLACES_APART_S / 2, len(lesson.trust) / TICK_HZ, _PLACES_APART_S
            )
        ]
        groups = np.array([lesson.group for lesson, _ in self._places])
        self._members = {group: groups == group for group in shares if group in groups}
        self._priority = np.full(len(self._places), 2 * _LEAST_PRIORITY)

    def draw(self, count: int) -> list[Example]:
        chance = np.zeros(len(self._places))
        for group, members in self._members.items():
            priority = self._priority[members]
            chance[members] = self._shares[group] * priority / priority.sum()
        pairs = self._rng.choice(len(chance), (count, 2), p=chance / chance.sum())
        return [self._example(place, other) for place, other in pairs]

    def record_loss(self, example: Example, loss: float) -> None:
        self._priority[example.place] = min(_LEAST_PRIORITY + loss, _MOST_PRIORITY)

    def _example(self, place: int, other_place: int) -> Example:
        example = self._cut(place)
        # The scripted recordings never change activity, but people do, and before every meal.
        if all(self._places[p][0].group in _NO_INTAKE_GROUPS for p in (place, other_place)):
            latest_switch = ticks_needed(EXAMPLE_STEPS)
        elif self._rng.random() < _SPLICED_SHARE:
            latest_switch = TICKS_BEHIND
        else:
            return example
        switch = self._rng.uniform(TICKS_BEHIND / 2, latest_switch)
        fade = self._rng.uniform(1, 2 * TICK_HZ)
        earlier = np.clip((switch - np.arange(ticks_needed(EXAMPLE_STEPS))) / fade, 0, 1)
        motion_g = example.acceleration_g
        motion_g += earlier * (self._cut(other_place).acceleration_g - motion_g)
        return example

    def _cut(self, place: int) -> Example:
        lesson, middle_s = self._places[place]
        speed = np.exp(self._rng.uniform(-0.25, 0.25))
        middle_s += self._rng.uniform(-0.5, 0.5) * _PLACES_APART_S
        start_s = middle_s - speed * EXAMPLE_STEPS * STEP_S / 2
        ticks = start_s * TICK_HZ + speed * (np.arange(ticks_needed(EXAMPLE_STEPS)) - TICKS_BEHIND)
        low, high = np.clip([int(ticks[0]), int(ticks[-1]) + 2], 0, len(lesson.trust))
        known = np.arange(low, high)
        motion_g = np.stack(
            [np.interp(ticks, known, axis) for axis in lesson.acceleration_g[low:high].T]
        )
        step_ticks = ticks[TICKS_BEHIND::TICKS_A_STEP][:EXAMPLE_STEPS]
        trust = np.interp(step_ticks, known, lesson.trust[low:high], left=0, right=0)

        log_priors = _place_targets(lesson.targets, step_ticks / TICK_HZ, trust)
        return Example(place, self._worn_differently(motion_g), trust.astype("f4"), log_priors)

    def _worn_differently(self, motion_g: NDArray[np.float64]) -> NDArray[np.float32]:
        rng = self._rng
        slip = Rotation.from_rotvec(rng.normal(0, 10, 3), degrees=True).as_matrix()
        varied_g = slip @ motion_g * rng.normal(1, 0.02, (3, 1)) + rng.normal(0, 0.02, (3, 1))
        noise_g = rng.normal(0, rng.uniform(0, 0.012), motion_g.shape)
        return np.asarray(varied_g + noise_g, np.float32)


def _place_targets(
    targets: Sequence[Target], step_times_s: NDArray[np.float64], trust: NDArray[np.float64]
) -> NDArray[np.float32]:
    """The log priors. Sets `trust` to 1 around each target, or to 0 if an end cuts it."""
    distances = np.array([np.abs(step_times_s - t.time_s) / t.reach_s for t in targets])
    distances = distances.reshape(-1, EXAMPLE_STEPS)
    # A step that counted for two targets would let the loss fall without limit.
    is_nearest = np.arange(len(targets))[:, np.newaxis] == (
        distances.argmin(axis=0) if targets else 0
    )
    within = is_nearest & (distances < 1)
    is_whole = within.any(axis=1) & ~within[:, 0] & ~within[:, -1]
    trust[within.any(axis=0)] = 0
    trust[within[is_whole].any(axis=0)] = 1
    return np.asarray(np.where(within, -1.5 * distances**2, -np.inf)[is_whole], np.float32)
