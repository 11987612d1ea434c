"""Fits a map between two views of a plane, with no more freedom than the points support."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.registration import Matrix, Points, mapped

_TRIALS = 600
_WORTHWHILE = 0.8  # a freer model must cut the held-out error to this share


@dataclass(frozen=True)
class Model:
    name: str
    min_points: int
    fit: Callable[[Points, Points], Matrix]


def agreeing_pairs(sources: Points, choices: Sequence[Points], tolerance: float) -> dict[int, int]:
    """For the sources that one map carries to within `tolerance` of a choice: which choice."""
    targets = np.full((len(sources), max(map(len, choices)), 2), np.inf)
    for row, options in zip(targets, choices, strict=True):
        row[: len(options)] = options

    def misses(matrix: Matrix) -> NDArray[np.float64]:
        return np.asarray(np.linalg.norm(targets - mapped(matrix, sources)[:, None], axis=2))

    rng = np.random.default_rng(0)
    trials = []
    for _ in range(_TRIALS):
        # Two points fix a similarity, which chance fits least; three allow for a slanted view.
        picked = rng.choice(len(sources), rng.integers(2, 4), replace=False)
        chosen = targets[picked, [rng.integers(len(choices[index])) for index in picked]]
        if len(picked) == 2:
            trials += [_turned(sources[picked], chosen, mirror) for mirror in (1, -1)]
        else:
            trials.append(_affine(sources[picked], chosen))
    matrix = min(trials, key=lambda m: np.square(misses(m).min(axis=1).clip(0, tolerance)).sum())
    for _ in range(3):
        distances = misses(matrix)
        kept = np.flatnonzero(distances.min(axis=1) < tolerance)
        nearest = distances.argmin(axis=1)[kept]
        if len(kept) < _MODELS[0].min_points:
            break
        _, matrix = fit_map(sources[kept], targets[kept, nearest])
    return dict(zip(kept.tolist(), nearest.tolist(), strict=True))


def fit_map(sources: Points, targets: Points) -> tuple[str, Matrix]:
    best, least = _MODELS[0], np.inf
    for model in _MODELS:
        if len(sources) >= model.min_points:
            error = rms_distance(
                mapped_each(_without_each(model.fit, sources, targets), sources), targets
            )
            if error < _WORTHWHILE * least - 1e-6:
                best, least = model, error
    return best.name, best.fit(sources, targets)


def held_out_maps(sources: Points, targets: Points) -> list[Matrix]:
    """For each point, the map chosen and fitted without it."""
    return _without_each(lambda *others: fit_map(*others)[1], sources, targets)


def mapped_each(matrices: Sequence[Matrix], points: Points) -> Points:
    return np.array([mapped(*pair) for pair in zip(matrices, points, strict=True)])


def rms_distance(points: Points, others: Points) -> float:
    return float(np.sqrt(np.square(points - others).sum(axis=1).mean()))


def _without_each(
    fit: Callable[[Points, Points], Matrix], sources: Points, targets: Points
) -> list[Matrix]:
    return [fit(sources[others], targets[others]) for others in ~np.eye(len(sources), dtype=bool)]


def _turned(sources: Points, targets: Points, mirror: int) -> Matrix:
    start, end = sources @ [1, mirror * 1j], targets @ [1, 1j]
    (turn, shift), *_ = np.linalg.lstsq(np.column_stack([start, np.ones_like(start)]), end)
    row = np.array([turn, turn * mirror * 1j, shift])
    return np.array([row.real, row.imag, [0, 0, 1]])


def _similarity(sources: Points, targets: Points) -> Matrix:
    both = (_turned(sources, targets, mirror) for mirror in (1, -1))
    return min(both, key=lambda matrix: rms_distance(mapped(matrix, sources), targets))


def _affine(sources: Points, targets: Points) -> Matrix:
    rows, *_ = np.linalg.lstsq(np.column_stack([sources, np.ones(len(sources))]), targets)
    return np.vstack([rows.T, [0, 0, 1]])


def _perspective(sources: Points, targets: Points) -> Matrix:
    matrix, _ = cv2.findHomography(sources, targets)
    # Points in a line fix no such map; NaN then loses every comparison.
    return np.full((3, 3), np.nan) if matrix is None else np.asarray(matrix, float)


_MODELS = (
    Model("similarity", 3, _similarity),
    Model("affine", 7, _affine),
    Model("perspective", 9, _perspective),
)
