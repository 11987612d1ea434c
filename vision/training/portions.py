"""Fits a correction to weighed plates, and finds its range on plates that it did not see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vision.bulk import Doubles
from vision.corrections import Correction, Servings, fit
from vision.errors import VisionError

FEWEST_PLATES, MOST_PICTURES = 10, 4000
FOLDS = 5
LEAST_SPREAD = 1.1


@dataclass(frozen=True)
class Weighing:
    servings: Servings
    rig: str
    mass_g: float
    kcal: float | None
    plate: str


def folds_by_plate(plates: Sequence[str], count: int) -> Iterator[tuple[list[int], list[int]]]:
    """For each fold, the indices to fit to and those held out."""
    names, number = np.unique(plates, return_inverse=True)
    fold = np.random.default_rng(0).permutation(len(names))[number] % count
    for held_out in np.unique(fold):
        yield np.flatnonzero(fold != held_out).tolist(), np.flatnonzero(fold == held_out).tolist()


def check_weighings(weighings: Sequence[Weighing], fewest: int = FEWEST_PLATES) -> None:
    plates = [weighing.plate for weighing in weighings]
    if len(set(plates)) < fewest:
        raise VisionError(
            f"Fitting takes {fewest} or more plates with food and a scale in view, and "
            f"there are {len(set(plates))}. camera.json gives the scale: see docs/portions.md."
        )
    if len(rigs := sorted({weighing.rig for weighing in weighings})) > 1:
        raise VisionError(f"These pictures are measured by {' and by '.join(rigs)}. Fit one rig.")


def fit_weighings(weighings: Sequence[Weighing], fewest: int = FEWEST_PLATES) -> Correction:
    check_weighings(weighings, fewest)
    misses = []
    for rest, held_out in folds_by_plate([weighing.plate for weighing in weighings], FOLDS):
        correction = _fitted([weighings[index] for index in rest], LEAST_SPREAD)
        for weighing in (weighings[index] for index in held_out):
            found_g = correction.applied(weighing.servings).mass_g.sum()
            misses.append(abs(np.log(found_g / weighing.mass_g)))
    spread = float(np.exp(np.quantile(misses, 0.8, method="higher")))
    return _fitted(weighings, max(spread, LEAST_SPREAD))


def _fitted(weighings: Sequence[Weighing], spread: float) -> Correction:
    mass_g: Doubles = np.array([weighing.mass_g for weighing in weighings])
    kcal: Doubles = np.array([weighing.kcal for weighing in weighings], float)
    return fit(weighings[0].rig, [w.servings for w in weighings], mass_g, kcal, spread)
