"""The whole set, its folds and bootstrap draws, as rows of weights over pictures.

A score is worked out for all rows at once; NaN marks a row in which it has no value.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vision.evaluation.records import Estimate

Values = NDArray[np.float64]

_DRAWS = 1000


class Resampling:
    def __init__(self, pictures: int, folds: Sequence[Sequence[int]]) -> None:
        self._first_draw = 1 + len(folds)
        draws = _DRAWS if pictures > 1 else 0
        self.weights = np.zeros((self._first_draw + draws, pictures))
        self.weights[0] = 1
        for row, fold in enumerate(folds, 1):
            self.weights[row, list(fold)] = 1
        rng = np.random.default_rng(0)
        for draw in self.weights[self._first_draw :]:
            draw[:] = np.bincount(rng.integers(pictures, size=pictures), minlength=pictures)

    def estimate(self, by_row: Values) -> Estimate | None:
        if np.isnan(by_row[0]):
            return None
        folds, draws = (v[~np.isnan(v)] for v in np.split(by_row[1:], [self._first_draw - 1]))
        return Estimate(
            value=float(by_row[0]),
            interval=tuple(np.quantile(draws, [0.025, 0.975]).tolist()) if len(draws) else None,
            fold_mean=float(folds.mean()) if len(folds) else None,
            fold_sd=float(folds.std(ddof=1)) if len(folds) > 1 else None,
        )


def share(part: Values, whole: Values) -> Values:
    return part / np.where(whole > 0, whole, np.nan)
