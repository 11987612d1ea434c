"""Adapts trained weights to a study's labelled files, without the public sets."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from rich.progress import Progress
from scipy.spatial.transform import Rotation
from torch import Tensor

from diary.errors import DiaryError
from fusion.gestures.examples import Example, ExampleSource
from fusion.gestures.network import GestureNetwork, load_network
from fusion.gestures.resampling import TICK_HZ, Resampler, Ticks
from fusion.gestures.scoring import SHIPPED_WEIGHTS
from fusion.gestures.study_labels import LabelledFile
from fusion.gestures.targets import Lesson, Target
from fusion.gestures.training import labelled_losses, motion_of
from sensors.motion import MotionBatch

UPDATES = 300
LEAST_BITES = 10
_GROUP_SHARES = {"study_intake": 0.65, "study": 0.35}  # however few of a day's hours are meals
_EXAMPLES_AN_UPDATE = 10
_REHEARSALS_AN_UPDATE = 6
_PEAK_LEARNING_RATE = 1e-3
_REHEARSAL_WEIGHT = 2.0
_SHARE_OF_CHANGE_KEPT = 0.7
_REACH_S = 2.0
_MEAL_MARGIN_S = 45
_SHORTEST_LESSON_S = 15


def study_lessons(file: LabelledFile) -> list[Lesson]:
    bites_s = np.array(file.bite_times_s)
    return [lesson for run in _runs(file.motion()) for lesson in _cut_at_meals(run, bites_s)]


def _runs(batches: Iterable[MotionBatch]) -> Iterator[Ticks]:
    resampler = Resampler()
    runs: list[list[Ticks]] = []
    for ticks in (ticks for batch in batches for ticks in resampler.feed(batch)):
        if not runs or runs[-1][-1].end != ticks.first:
            runs.append([])
        runs[-1].append(ticks)
    for parts in runs:
        yield Ticks(parts[0].first, np.concatenate([part.acceleration_g for part in parts]))


def _cut_at_meals(run: Ticks, bites_s: NDArray[np.float64]) -> Iterator[Lesson]:
    bites_s = bites_s - run.first / TICK_HZ
    in_meal = np.zeros(len(run.acceleration_g), bool)
    for span_s in bites_s[:, np.newaxis] + [-_MEAL_MARGIN_S, _MEAL_MARGIN_S]:
        in_meal[slice(*np.maximum(span_s * TICK_HZ, 0).astype(int))] = True
    for first, end in pairwise([0, *np.flatnonzero(np.diff(in_meal)) + 1, len(in_meal)]):
        if (length_s := (end - first) / TICK_HZ) >= _SHORTEST_LESSON_S:
            times_s = bites_s - first / TICK_HZ
            targets = tuple(
                Target(t, _REACH_S) for t in times_s[(times_s >= 0) & (times_s < length_s)]
            )
            group = "study_intake" if targets else "study"
            yield Lesson(group, run.acceleration_g[first:end], targets, np.ones(end - first, "f4"))


def fine_tune(
    lessons: Sequence[Lesson], progress: Progress, start: Path = SHIPPED_WEIGHTS
) -> GestureNetwork:
    """Forgets little: it rehearses the old network's answers, and ends part of the way back."""
    if (bites := sum(len(lesson.targets) for lesson in lessons)) < LEAST_BITES:
        raise DiaryError(
            f"Training needs {LEAST_BITES} or more bites, each in at least {_SHORTEST_LESSON_S} s "
            f"of unbroken motion, and has {bites}."
        )
    rng = np.random.default_rng(0)
    source = ExampleSource(lessons, _GROUP_SHARES, rng)
    original = load_network(start)
    network = deepcopy(original)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _PEAK_LEARNING_RATE, total_steps=UPDATES, pct_start=0.15
    )
    for _ in progress.track(range(UPDATES), description="Training"):
        examples = source.draw(_EXAMPLES_AN_UPDATE)
        unfamiliar = _unlike_the_study(source.draw(_REHEARSALS_AN_UPDATE), rng)
        with torch.no_grad():
            old_answers = original(unfamiliar).sigmoid()
        logits = network(torch.cat([motion_of(examples), unfamiliar]))
        drift = torch.nn.functional.binary_cross_entropy_with_logits(
            logits[len(examples) :], old_answers, reduction="sum"
        )
        losses = labelled_losses(logits[: len(examples)], examples, source)
        optimiser.zero_grad()
        torch.autograd.backward(losses.mean() + _REHEARSAL_WEIGHT * drift / len(unfamiliar))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        for tuned, old in zip(network.parameters(), original.parameters(), strict=True):
            tuned.lerp_(old, 1 - _SHARE_OF_CHANGE_KEPT)
    return network


def _unlike_the_study(examples: Sequence[Example], rng: np.random.Generator) -> Tensor:
    """Turned any way, and half of it backwards: arm-like motion of which the labels say nothing."""
    turns = Rotation.random(len(examples), rng=rng).as_matrix()
    motion_g = torch.tensor(turns, dtype=torch.float32) @ motion_of(examples)
    motion_g[::2] = motion_g[::2].flip(-1)
    return motion_g
