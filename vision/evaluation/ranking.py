"""Precision and recall as the confidence threshold falls."""

from collections.abc import Sequence

import numpy as np

from vision.evaluation.records import Curve
from vision.evaluation.resampling import Values, share
from vision.evaluation.tally import Claim

Claims = Sequence[tuple[int, Claim]]  # each with the index of its picture


def average_precision(claims: Claims, labelled: Values, weights: Values) -> Values:
    """All-point interpolated, for each row of picture weights."""
    hits, precision = _by_threshold(claims, weights)
    best_further_on = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
    return share((np.diff(hits, prepend=0) * best_further_on).sum(axis=1), labelled)


def curve(claims: Claims, labelled: float, pictures: int) -> Curve:
    if not labelled:
        return Curve((), ())
    hits, precision = _by_threshold(claims, np.ones((1, pictures)))
    return Curve(tuple((hits[0] / labelled).tolist()), tuple(precision[0].tolist()))


def _by_threshold(claims: Claims, weights: Values) -> tuple[Values, Values]:
    ranked = sorted(claims, key=lambda each: -each[1].confidence)
    counted = weights[:, [picture for picture, _ in ranked]]
    # Equal confidences pass a threshold together, so the order of the pictures cannot matter.
    last_of_ties = np.diff([claim.confidence for _, claim in ranked], append=-np.inf) != 0
    hits = (counted * [claim.right for _, claim in ranked]).cumsum(axis=1)[:, last_of_ties]
    return hits, hits / counted.cumsum(axis=1)[:, last_of_ties].clip(min=1)
