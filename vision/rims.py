"""The rim of a plate, bowl or cup. Points are rows of (x, y, height above the table) in mm."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.rasters import Floats, floats
from vision.table import triples

RAISED_MM = 3.0  # above the table's noise, below the thinnest plate
MIN_RIM_POINTS = 8
_SECTORS = 64
_SWEEP_STEP_MM = 3.0
_SWEEP_STEPS = 110


@dataclass(frozen=True)
class Outline:
    """A rim seen from above."""

    centre_mm: Floats
    radii_mm: Floats  # in equal sectors, starting from the left; one for a circle

    @property
    def radius_mm(self) -> float:
        return float(self.radii_mm.mean())

    def reach_mm(self, points: Floats) -> Floats:
        """Distance from the centre, stretched as if the rim were a circle."""
        right, down = points[:, 0] - self.centre_mm[0], points[:, 1] - self.centre_mm[1]
        rim_mm = self.radii_mm[_sector(right, down, len(self.radii_mm))]
        return floats(np.hypot(right, down) * self.radius_mm / rim_mm)

    def holds(self, points: Floats) -> NDArray[np.bool_]:
        return self.reach_mm(points) < self.radius_mm


def sweep(bare: Floats, origin_mm: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """Walk out in every direction until the surface falls away: the points passed, and the rim."""
    right, down, height_mm = bare[:, 0] - origin_mm[0], bare[:, 1] - origin_mm[1], bare[:, 2]
    distance_mm = np.hypot(right, down)
    sector = _sector(right, down, _SECTORS)
    step = np.minimum(distance_mm / _SWEEP_STEP_MM, _SWEEP_STEPS - 1).astype(np.intp)
    cell = sector * _SWEEP_STEPS + step
    tops_mm = np.full((_SECTORS, _SWEEP_STEPS), -np.inf, np.float32)
    np.maximum.at(tops_mm.reshape(-1), cell, height_mm)
    crest_mm = np.maximum.accumulate(tops_mm, axis=1)
    fallen = np.isfinite(tops_mm) & ((tops_mm < RAISED_MM) | (tops_mm < crest_mm - 12))
    fallen[:, -1] = True
    within = ~np.logical_or.accumulate(fallen, axis=1).ravel()[cell] & (height_mm > RAISED_MM)

    high = np.flatnonzero(within & (height_mm > crest_mm.ravel()[cell] - 4))
    farthest_mm = np.zeros(_SECTORS, np.float32)
    np.maximum.at(farthest_mm, sector[high], distance_mm[high])
    return within, bare[high[distance_mm[high] == farthest_mm[sector[high]]]]


def fit_outline(rim: Floats) -> Outline:
    """A circle if most of the rim agrees on one, else the hull of the rim."""
    level = np.abs(rim[:, 2] - np.median(rim[:, 2])) < 8
    points = np.ascontiguousarray(rim[level if level.sum() >= 8 else slice(None), :2])
    terms = np.column_stack([2 * points, np.ones(len(points))])
    squares = np.square(points).sum(axis=1)
    trios = triples(len(points), 40).T
    circles = (np.linalg.pinv(terms[trios]) @ squares[trios][..., None])[..., 0]
    radii_mm = np.sqrt(np.abs(circles[:, 2] + np.square(circles[:, :2]).sum(axis=1)))
    misses_mm = np.linalg.norm(points - circles[:, None, :2], axis=2) - radii_mm[:, None]
    fits = np.abs(misses_mm) < 2.5
    best = fits[fits.sum(axis=1).argmax()]
    if best.mean() > 0.5:
        centre = np.linalg.lstsq(terms[best], squares[best])[0][:2]
        radius_mm = np.linalg.norm(points[best] - centre, axis=1).mean()
        return Outline(floats(centre), floats([radius_mm]))
    hull = floats(cv2.convexHull(points)[:, 0])
    centre = np.array(cv2.minAreaRect(hull)[0])
    edge = np.linspace(hull, np.roll(hull, 1, axis=0), 6, endpoint=False).reshape(-1, 2) - centre
    bearings = np.arctan2(edge[:, 1], edge[:, 0])
    order = np.argsort(bearings)
    radii_mm = np.interp(
        np.radians(np.arange(-179.5, 180)),
        bearings[order],
        np.hypot(*edge[order].T),
        period=2 * np.pi,
    )
    return Outline(floats(centre), floats(np.maximum(radii_mm, 1)))


def _sector(right: Floats, down: Floats, count: int) -> NDArray[np.intp]:
    turns = np.arctan2(down, right) / (2 * np.pi) + 0.5
    return np.minimum((turns * count).astype(np.intp), count - 1)
