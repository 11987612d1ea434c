"""Food that depth alone can find: an island of height, with vessel all around it."""

import cv2
import numpy as np

from sensors.frames import Mask
from vision.depth import noise_mm
from vision.rasters import (
    Floats,
    distance_to,
    nearest,
    opened,
    pieces,
    smoothed,
    touches_border,
    widened,
    window_around,
)
from vision.rims import RAISED_MM

_MOST_LEVELS, _LEVEL_STEP_MM = 14, 3.0
_AREAS_MM2 = (400.0, 25000.0)
LEAST_HEAP_MM = 5.0  # above cutlery and the warp of a plate
_SHORE_MM = (5.0, 16.0)
_MOST_FALL_MM = 12.0


def find_heaps(height_mm: Floats, known: Mask, cell_mm: float, distance_mm: float) -> list[Mask]:
    """Flood the table level by level, and take each island as soon as it parts from the rim."""
    read = np.isfinite(height_mm)
    filled_mm = smoothed(nearest(height_mm, read)[0], 0.8)
    least_mm = max(LEAST_HEAP_MM, 3 * noise_mm(distance_mm))
    least_px, most_px = (area_mm2 / cell_mm**2 for area_mm2 in _AREAS_MM2)
    heaps: list[Mask] = []
    taken = widened(known, 1)

    def is_heap(island: Mask, others: Mask) -> bool:
        window = window_around(island, int(_SHORE_MM[1] / cell_mm) + 1)
        bare = (read & ~others)[window]
        return _is_heap(island[window], filled_mm[window], bare, cell_mm, least_mm)

    for level_mm in _levels_mm(filled_mm[read]):
        for island in pieces(filled_mm > level_mm, least_px, most_px):
            unclaimed = island & ~taken
            if np.count_nonzero(unclaimed) < least_px or touches_border(island):
                continue
            for piece in pieces(opened(unclaimed, 1), least_px):
                if is_heap(piece, taken):
                    heaps.append(piece)
                    taken |= widened(piece, 1)
    return heaps


def _levels_mm(heights_mm: Floats) -> list[float]:
    """Closest where the most is, which lies higher for a plate on glass than on a table."""
    raised_mm = heights_mm[::7][heights_mm[::7] > 2 * RAISED_MM]
    if len(raised_mm) == 0:
        return []
    steps = np.quantile(raised_mm, np.linspace(0.1, 0.97, _MOST_LEVELS)) / _LEVEL_STEP_MM
    return [float(step) * _LEVEL_STEP_MM for step in np.unique(np.ceil(steps))]


def _is_heap(island: Mask, height_mm: Floats, read: Mask, cell_mm: float, least_mm: float) -> bool:
    outside_mm = distance_to(island) * cell_mm
    shore = (outside_mm > _SHORE_MM[0]) & (outside_mm < _SHORE_MM[1])
    if not shore.any() or min(read[shore].mean(), read[island].mean()) < 0.45:
        return False
    shore &= read
    low_mm, shore_mm = np.sort(height_mm[shore])[[shore.sum() // 12, shore.sum() // 2]]
    top_mm = np.median(height_mm[island])
    # Beside a vessel, or a high stretch of its rim, the ground falls away to the table.
    if low_mm < RAISED_MM or shore_mm - low_mm > _MOST_FALL_MM or top_mm - shore_mm < least_mm:
        return False
    # A bowl on a tray is an island too, but low in the middle.
    hull = cv2.convexHull(cv2.findNonZero(island.view(np.uint8)))
    inset_px = distance_to(cv2.fillConvexPoly(np.zeros(island.shape, np.uint8), hull, (1,)) == 0)
    middle = inset_px > 0.5 * inset_px.max()
    return bool(
        read[middle].mean() > 0.5
        and height_mm[middle].mean() - shore_mm > 0.8 * (top_mm - shore_mm)
    )
