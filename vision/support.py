"""The surface under a food: the table, or the floor of a plate, bowl or cup.

Points here are rows of (x, y, height above the table) in millimetres. A vessel is taken to have
one profile from its centre to its rim, so its bare parts tell the shape of its covered parts.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_PLANE_TOLERANCE_MM = 3.0
_MAX_TILT_DEG = 70.0  # a plane steeper than this to the camera is a wall
_RAISED_MM = 3.0  # above the table's noise, below the thinnest plate
_VESSEL_FLOOR_MM = 6.0  # foot and base of usual crockery
_DEEP_MM = 30.0  # plates are lower, bowls and cups higher
_CUP_OR_SMALL_BOWL_MM = 95.0  # radius
_SECTORS = 64
_SWEEP_STEP_MM = 3.0
_SWEEP_STEPS = 110
_RING_MM = 14.0
_MIN_RING_POINTS = 12


@dataclass(frozen=True)
class Outline:
    """A rim seen from above."""

    centre_mm: Floats
    bearings: Floats
    radii_mm: Floats

    @property
    def radius_mm(self) -> float:
        return float(self.radii_mm.mean())

    def reach_mm(self, points: Floats) -> Floats:
        """Distance from the centre, stretched as if the rim were a circle."""
        right, down = points[:, 0] - self.centre_mm[0], points[:, 1] - self.centre_mm[1]
        rim_mm = np.interp(np.arctan2(down, right), self.bearings, self.radii_mm, period=2 * np.pi)
        return _floats(np.hypot(right, down) * self.radius_mm / rim_mm)


@dataclass(frozen=True)
class Vessel:
    outline: Outline
    reaches_mm: Floats
    heights_mm: Floats
    filled_to_mm: float | None  # the reach of contents that lie below the rim, from wall to wall

    def height_mm(self, points: Floats) -> Floats:
        return _floats(np.interp(self.outline.reach_mm(points), self.reaches_mm, self.heights_mm))


@dataclass(frozen=True)
class Support:
    vessel: Vessel | None
    origin_mm: Floats
    correction: Floats  # a gentle quadratic that makes it meet the depth around this food

    def height_mm(self, points: Floats) -> Floats:
        local_mm = _quadratic_terms(points, self.origin_mm) @ self.correction
        return _floats(local_mm + (self.vessel.height_mm(points) if self.vessel else 0))


def find_table(camera_mm: Floats) -> Floats | None:
    """The 3 x 4 transform from camera to table coordinates, from the largest level plane."""
    if len(camera_mm) < _MIN_RING_POINTS:
        return None
    first, second, third = camera_mm[_triples(len(camera_mm), 80)]
    normals = np.cross(second - first, third - first)
    lengths = np.linalg.norm(normals, axis=1)
    level = np.abs(normals[:, 2]) > lengths * np.cos(np.radians(_MAX_TILT_DEG))
    if not level.any():
        return None
    normals = normals[level] / lengths[level, None]
    misses_mm = np.abs(normals @ camera_mm.T - (normals * first[level]).sum(axis=1)[:, None])
    miss_mm = misses_mm[np.minimum(misses_mm, _PLANE_TOLERANCE_MM).sum(axis=1).argmin()]
    for _ in range(2):
        on_plane = camera_mm[miss_mm < _PLANE_TOLERANCE_MM]
        centre = on_plane.mean(axis=0)
        axes = np.linalg.eigh(np.cov(on_plane.T))[1].T[::-1]
        miss_mm = np.abs((camera_mm - centre) @ axes[2])
    up = axes[2] * -np.sign(axes[2] @ centre)
    right = np.cross(up, (0, 1, 0))
    right /= np.linalg.norm(right)
    rotation = np.array([right, np.cross(right, up), up])
    return _floats(np.column_stack([rotation, -rotation @ centre]))


def find_support(food: Floats, bare: Floats, gap_mm: Floats) -> Support | None:
    """What `food` rests on. `bare` are the points that no food covers, `gap_mm` away from it."""
    origin_mm = _floats(np.median(food[:, :2], axis=0))
    ring = gap_mm < _RING_MM
    if ring.sum() < _MIN_RING_POINTS:
        return None
    vessel = None
    raised = bare[:, 2] > _RAISED_MM
    # Even a minority will do: food at a plate's edge has table on most sides.
    if raised[ring].mean() > 0.3:
        within, rim = _sweep(bare, origin_mm)
        if (ring & within).sum() >= _MIN_RING_POINTS and len(rim) >= 8:
            vessel = _fit_vessel(_fit_outline(rim), bare[within], food)
        ring &= within if vessel else raised
    if vessel and vessel.filled_to_mm:
        # Steep walls turn small sideways errors into large ones of height.
        return Support(vessel, origin_mm, np.zeros(6, np.float32))
    around = bare[ring]
    excess_mm = around[:, 2] - (vessel.height_mm(around) if vessel else 0)
    return Support(vessel, origin_mm, _fit_gently(_quadratic_terms(around, origin_mm), excess_mm))


def _sweep(bare: Floats, origin_mm: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """Walk out in every direction until the surface falls away: the points passed, and the rim."""
    right, down, height_mm = bare[:, 0] - origin_mm[0], bare[:, 1] - origin_mm[1], bare[:, 2]
    distance_mm = np.hypot(right, down)
    sector = ((np.arctan2(down, right) / (2 * np.pi) + 0.5) * _SECTORS).astype(np.intp) % _SECTORS
    step = np.minimum(distance_mm / _SWEEP_STEP_MM, _SWEEP_STEPS - 1).astype(np.intp)
    cell = sector * _SWEEP_STEPS + step
    tops_mm = np.full((_SECTORS, _SWEEP_STEPS), -np.inf, np.float32)
    np.maximum.at(tops_mm.reshape(-1), cell, height_mm)
    crest_mm = np.maximum.accumulate(tops_mm, axis=1)
    fallen = np.isfinite(tops_mm) & ((tops_mm < _RAISED_MM) | (tops_mm < crest_mm - 12))
    fallen[:, -1] = True
    within = ~np.logical_or.accumulate(fallen, axis=1).ravel()[cell] & (height_mm > _RAISED_MM)

    high = np.flatnonzero(within & (height_mm > crest_mm.ravel()[cell] - 4))
    farthest_mm = np.zeros(_SECTORS, np.float32)
    np.maximum.at(farthest_mm, sector[high], distance_mm[high])
    return within, bare[high[distance_mm[high] == farthest_mm[sector[high]]]]


def _fit_outline(rim: Floats) -> Outline:
    """A circle if most of the rim agrees on one, else the hull of the rim."""
    level = np.abs(rim[:, 2] - np.median(rim[:, 2])) < 8
    points = np.ascontiguousarray(rim[level if level.sum() >= 8 else slice(None), :2])
    terms = np.column_stack([2 * points, np.ones(len(points))])
    squares = np.square(points).sum(axis=1)
    triples = _triples(len(points), 40).T
    circles = (np.linalg.pinv(terms[triples]) @ squares[triples][..., None])[..., 0]
    radii_mm = np.sqrt(np.abs(circles[:, 2] + np.square(circles[:, :2]).sum(axis=1)))
    misses_mm = np.linalg.norm(points - circles[:, None, :2], axis=2) - radii_mm[:, None]
    fits = np.abs(misses_mm) < 2.5
    best = fits[fits.sum(axis=1).argmax()]
    if best.mean() > 0.6:
        centre = np.linalg.lstsq(terms[best], squares[best])[0][:2]
        radius_mm = np.linalg.norm(points[best] - centre, axis=1).mean()
        return Outline(_floats(centre), _floats([0]), _floats([radius_mm]))
    hull = _floats(cv2.convexHull(points)[:, 0])
    centre = np.array(cv2.minAreaRect(hull)[0])
    edge = np.linspace(hull, np.roll(hull, 1, axis=0), 6, endpoint=False).reshape(-1, 2) - centre
    bearings = np.arctan2(edge[:, 1], edge[:, 0])
    order = np.argsort(bearings)
    radii_mm = np.interp(
        even := np.linspace(-np.pi, np.pi, _SECTORS, endpoint=False),
        bearings[order],
        np.hypot(*edge[order].T),
        period=2 * np.pi,
    )
    return Outline(_floats(centre), _floats(even), _floats(np.maximum(radii_mm, 1)))


def _fit_vessel(outline: Outline, bare: Floats, food: Floats) -> Vessel | None:
    reach_mm = outline.reach_mm(bare)
    inside = reach_mm < outline.radius_mm
    reaches_mm, heights_mm = _median_profile(reach_mm[inside], bare[inside, 2], outline.radius_mm)
    if len(reaches_mm) == 0:
        return None
    # A vessel only falls towards its centre; bumps are food that no mask covers.
    crest = int(np.flatnonzero(heights_mm > np.percentile(heights_mm[-5:], 75) - 0.5)[-1])
    heights_mm[: crest + 1] = np.minimum.accumulate(heights_mm[crest::-1])[::-1]
    rim_mm = float(heights_mm[crest])

    food_reach_mm = outline.reach_mm(food)
    filled_to_mm = float(np.percentile(food_reach_mm, 98))
    shore_mm = float(np.median(food[food_reach_mm >= 0.8 * filled_to_mm, 2]))
    seen_from_mm, lowest_mm = float(reaches_mm[0]), float(heights_mm[0])
    if shore_mm < lowest_mm and filled_to_mm > 0.7 * seen_from_mm:
        # A wall too steep to be seen still passes through the edge of the contents.
        seen_from_mm, lowest_mm = min(filled_to_mm, seen_from_mm - 0.5), shore_mm
        reaches_mm = _floats([seen_from_mm, *reaches_mm])
        heights_mm = _floats([lowest_mm, *heights_mm])

    run_mm = max(min(10.0, float(reaches_mm[-1]) - seen_from_mm - 2), 1.0)
    slope = (float(np.interp(seen_from_mm + run_mm, reaches_mm, heights_mm)) - lowest_mm) / run_mm
    drop_mm = max(lowest_mm - _VESSEL_FLOOR_MM, 0)
    covered = seen_from_mm > 0.6 * outline.radius_mm
    brimming = covered and rim_mm > _DEEP_MM and outline.radius_mm < _CUP_OR_SMALL_BOWL_MM
    if not brimming:
        # The table may lie far below, under glass: fall no further than a parabola would.
        drop_mm = min(drop_mm, max(slope, 0) * seen_from_mm / 2)
    power = max(slope * seen_from_mm / max(drop_mm, 1e-3), 3.0 if brimming else 2.0)
    share = np.linspace(0, 1, 40, endpoint=False)
    floor_mm = lowest_mm - drop_mm
    contained = rim_mm - floor_mm > _DEEP_MM and filled_to_mm > 0.8 * seen_from_mm > 10
    return Vessel(
        outline,
        _floats([*(share * seen_from_mm), *reaches_mm]),
        _floats([*(floor_mm + drop_mm * share**power), *heights_mm]),
        filled_to_mm if contained else None,
    )


def _median_profile(reach_mm: Floats, height_mm: Floats, radius_mm: float) -> tuple[Floats, Floats]:
    """The median reach and height in each band around the centre that has enough points."""
    band = (reach_mm / max(radius_mm / 40, 1.5)).astype(np.intp)
    counts = np.bincount(band)
    middles = (np.cumsum(counts) - counts + counts // 2)[counts >= 8]
    return np.sort(reach_mm)[middles], height_mm[np.argsort(band * 1e4 + height_mm)[middles]]


def _fit_gently(terms: Floats, heights_mm: Floats) -> Floats:
    """Least squares that ignores outliers and bends only on good evidence."""
    stiffness = np.diag([1e-6, 1e-3, 1e-3, 0.05, 0.05, 0.05]) * len(terms)
    weights = np.zeros(6)
    weights[0] = np.percentile(heights_mm, 40)  # stray food lies above the support, not below
    for scale_mm in (4.0, 2.0, 1.5, 1.5):
        trusted = terms.T / (1 + np.square((heights_mm - terms @ weights) / scale_mm)) ** 2
        weights = np.linalg.solve(trusted @ terms + stiffness, trusted @ heights_mm)
    return _floats(weights)


def _quadratic_terms(points: Floats, origin_mm: Floats) -> Floats:
    x, y = (points[:, 0] - origin_mm[0]) / 100, (points[:, 1] - origin_mm[1]) / 100
    return _floats([np.ones_like(x), x, y, x * x, x * y, y * y]).T


def _triples(count: int, tries: int) -> NDArray[np.int64]:
    # Seeded, so that analysing a capture again gives the same answer.
    return np.random.default_rng(0).integers(count, size=(3, tries))


def _floats(values: object) -> Floats:
    return np.asarray(values, dtype=np.float32)
