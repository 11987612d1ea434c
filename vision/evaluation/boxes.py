"""Overlap, merging and one-to-one matching of boxes."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from vision.labels.records import Box

MIN_IOU = 0.5


def box_iou(a: Box, b: Box) -> float:
    across = max(0, min(a[2], b[2]) - max(a[0], b[0]))
    down = max(0, min(a[3], b[3]) - max(a[1], b[1]))
    shared = across * down
    areas = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1])
    return shared / (areas - shared) if shared else 0.0


def enclosing(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def match_boxes(truth: Sequence[Box], found: Sequence[Box]) -> dict[int, int]:
    """Truth index to found index: as many pairs as can be made, and of those the tightest."""
    iou = np.array([box_iou(a, b) for a in truth for b in found]).reshape(len(truth), len(found))
    worth = np.where(iou >= MIN_IOU, len(truth) + iou, 0)
    pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
    return {int(row): int(column) for row, column in pairs if worth[row, column]}
