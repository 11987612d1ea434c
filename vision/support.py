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
_RIPPLE_MM = 2.0  # depth noise on a level surface
_SECTORS = 64
_SWEEP_STEP_MM = 3.0
_SWEEP_STEPS = 110
_RING_MM = 14.0
_MIN_RING_POINTS = 12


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
        return _floats(np.hypot(right, down) * self.radius_mm / rim_mm)


@dataclass(frozen=True)
class Vessel:
    outline: Outline
    reaches_mm: Floats
    heights_mm: Floats
    deep: bool  # a bowl or cup whose contents reach its wall
    level_mm: float | None  # the height of a liquid

    def height_mm(self, points: Floats) -> Floats:
        return _floats(np.interp(self.outline.reach_mm(points), self.reaches_mm, self.heights_mm))

    def is_same(self, other: "Vessel") -> bool:
        apart_mm = np.linalg.norm(self.outline.centre_mm - other.outline.centre_mm)
        return bool(apart_mm < self.outline.radius_mm / 2)

    def holds_ml(self, level_mm: float) -> float:
        edges_mm = np.linspace(0, self.reaches_mm[-1], 200)
        floor_mm = np.interp((edges_mm[1:] + edges_mm[:-1]) / 2, self.reaches_mm, self.heights_mm)
        return float(np.pi * np.diff(edges_mm**2) @ np.maximum(level_mm - floor_mm, 0)) / 1000


@dataclass(frozen=True)
class Support:
    vessel: Vessel | None
    origin_mm: Floats
    correction: Floats  # a gentle quadratic that makes it meet the depth around this food

    def height_mm(self, points: Floats) -> Floats:
        local_mm = _quadratic_terms(points, self.origin_mm) @ self.correction
        return _floats(local_mm + (self.vessel.height_mm(points) if self.vessel else 0))


def find_table(camera_mm: Floats, facing: Floats, food_mm: Floats) -> Floats | None:
    """The 3 x 4 transform from camera to table coordinates: the largest plane under the food.

    `facing` holds the unit normal at each point. Most of a laid table faces up, which keeps a
    slice through a large bowl from passing for a plane.
    """
    guesses = facing[np.abs(facing[:, 2]) > np.cos(np.radians(_MAX_TILT_DEG))][::8]
    if len(guesses) == 0:
        return None
    alike = guesses @ facing.T > np.cos(np.radians(15))
    camera_mm = camera_mm[alike[alike.sum(axis=1).argmax()]]
    if len(camera_mm) < _MIN_RING_POINTS:
        return None
    first, second, third = camera_mm[_triples(len(camera_mm), 100)]
    normals = np.cross(second - first, third - first)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9
    normals *= -np.sign((normals * first).sum(axis=1, keepdims=True))  # towards the camera
    offsets_mm = (normals * first).sum(axis=1, keepdims=True)
    sunken = normals @ food_mm[:: len(food_mm) // 200 + 1].T < offsets_mm - 2 * _PLANE_TOLERANCE_MM
    if not (plausible := normals.any(axis=1) & (sunken.mean(axis=1) < 0.1)).any():
        return None
    misses_mm = np.abs(normals[plausible] @ camera_mm.T - offsets_mm[plausible])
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


def find_support(food: Floats, fringe: Floats, bare: Floats, gap_mm: Floats) -> Support | None:
    """What `food` rests on. Its `fringe` may be food too; `bare` points, `gap_mm` off, are not."""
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
            vessel = _fit_vessel(_fit_outline(rim), bare[within], food, fringe)
        ring &= within if vessel else raised
    if vessel and vessel.deep:
        # Steep walls turn small sideways errors into large ones of height.
        return Support(vessel, origin_mm, np.zeros(6, np.float32))
    around = bare[ring]
    excess_mm = around[:, 2] - (vessel.height_mm(around) if vessel else 0)
    return Support(vessel, origin_mm, _fit_gently(_quadratic_terms(around, origin_mm), excess_mm))


def _sweep(bare: Floats, origin_mm: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """Walk out in every direction until the surface falls away: the points passed, and the rim."""
    right, down, height_mm = bare[:, 0] - origin_mm[0], bare[:, 1] - origin_mm[1], bare[:, 2]
    distance_mm = np.hypot(right, down)
    sector = _sector(right, down, _SECTORS)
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
    if best.mean() > 0.5:
        centre = np.linalg.lstsq(terms[best], squares[best])[0][:2]
        radius_mm = np.linalg.norm(points[best] - centre, axis=1).mean()
        return Outline(_floats(centre), _floats([radius_mm]))
    hull = _floats(cv2.convexHull(points)[:, 0])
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
    return Outline(_floats(centre), _floats(np.maximum(radii_mm, 1)))


def _fit_vessel(outline: Outline, bare: Floats, food: Floats, fringe: Floats) -> Vessel | None:
    radius_mm = outline.radius_mm
    reach_mm, food_reach_mm = outline.reach_mm(bare), outline.reach_mm(food)
    inside = reach_mm < radius_mm - 2  # clear of the outer wall
    reaches_mm, heights_mm = _median_profile(reach_mm[inside], bare[inside, 2], radius_mm)
    at_rim = np.abs(reach_mm - radius_mm) < 4
    if not at_rim.any():
        return None
    rim_mm = float(np.percentile(bare[at_rim, 2], 90))
    reaches_mm, heights_mm = _floats([*reaches_mm, radius_mm]), _floats([*heights_mm, rim_mm])
    # A vessel only falls towards its centre; bumps are food that no mask covers.
    heights_mm = np.minimum.accumulate(heights_mm[::-1])[::-1]

    level_mm = float(np.median(food[:, 2]))
    pool = np.concatenate([food, fringe])
    pool_mm = outline.reach_mm(pool[np.abs(pool[:, 2] - level_mm) < _RIPPLE_MM / 2])
    pool_mm = pool_mm[pool_mm < radius_mm - 3]
    shore_mm = float(np.percentile(pool_mm, 98)) if len(pool_mm) else 0.0
    liquid = (
        np.mean(np.abs(food[:, 2] - level_mm) < _RIPPLE_MM) > 0.6
        and level_mm < heights_mm[0] + _RIPPLE_MM
        and rim_mm > _DEEP_MM
        and shore_mm > 0.5 * radius_mm
        # A level patch with more of the same around it is only the floor of an empty vessel.
        and np.count_nonzero(reach_mm < 0.8 * shore_mm) < 0.3 * len(food)
    )
    if liquid:
        # A wall too steep to be seen still passes through the shore.
        wall = reaches_mm > shore_mm
        reaches_mm = _floats([shore_mm, *reaches_mm[wall]])
        heights_mm = _floats([level_mm, *heights_mm[wall]])

    to_wall = np.percentile(food_reach_mm, 98) > 0.8 * reaches_mm[0] > 0.3 * radius_mm
    reaches_mm, heights_mm = _with_unseen_floor(reaches_mm, heights_mm)
    deep = bool(to_wall and rim_mm - heights_mm[0] > _DEEP_MM)
    return Vessel(outline, reaches_mm, heights_mm, deep, level_mm if liquid else None)


def _with_unseen_floor(reaches_mm: Floats, heights_mm: Floats) -> tuple[Floats, Floats]:
    """Carry a profile on to the centre, along a power curve that starts at the slope last seen."""
    seen_from_mm, radius_mm = float(reaches_mm[0]), float(reaches_mm[-1])
    lowest_mm, rim_mm = float(heights_mm[0]), float(heights_mm[-1])
    run_mm = float(np.clip(radius_mm - seen_from_mm - 4, 1, 10))
    slope = (float(np.interp(seen_from_mm + run_mm, reaches_mm, heights_mm)) - lowest_mm) / run_mm
    drop_mm = max(lowest_mm - _VESSEL_FLOOR_MM, 0)
    if seen_from_mm > 0.6 * radius_mm and radius_mm < _CUP_OR_SMALL_BOWL_MM and rim_mm > _DEEP_MM:
        # Too little wall shows to trust its slope. Tall, narrow vessels have the squarest floors.
        least_power = max(5 * rim_mm / radius_mm, 2)
    else:
        # The table may lie far below, under glass: fall no further than a parabola would.
        least_power = 2
        drop_mm = min(drop_mm, max(slope, 0) * seen_from_mm / 2)
    power = max(slope * seen_from_mm / max(drop_mm, 1e-3), least_power)
    share = np.linspace(0, 1, 40, endpoint=False)
    unseen_mm = lowest_mm - drop_mm * (1 - share**power)
    return _floats([*(share * seen_from_mm), *reaches_mm]), _floats([*unseen_mm, *heights_mm])


def _median_profile(reach_mm: Floats, height_mm: Floats, radius_mm: float) -> tuple[Floats, Floats]:
    """The median reach and height in each band around the centre that has enough points."""
    band = (reach_mm / max(radius_mm / 40, 1.5)).astype(np.intp)
    counts = np.bincount(band)
    middles = (np.cumsum(counts) - counts + counts // 2)[counts >= 6]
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


def _sector(right: Floats, down: Floats, count: int) -> NDArray[np.intp]:
    turns = np.arctan2(down, right) / (2 * np.pi) + 0.5
    return np.minimum((turns * count).astype(np.intp), count - 1)


def _triples(count: int, tries: int) -> NDArray[np.int64]:
    # Seeded, so that analysing a capture again gives the same answer.
    return np.random.default_rng(0).integers(count, size=(3, tries))


def _floats(values: object) -> Floats:
    return np.asarray(values, dtype=np.float32)
