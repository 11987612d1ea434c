"""The surface under a food: the table, or the floor of a plate, bowl or cup.

Points here are rows of (x, y, height above the table) in millimetres. A vessel is taken to have
one profile from its centre to its rim, so its bare parts tell the shape of its covered parts.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision.rasters import Floats, floats
from vision.rims import MIN_RIM_POINTS, RAISED_MM, Outline, fit_outline, sweep

_VESSEL_FLOOR_MM = 6.0  # foot and base of usual crockery
_DEEP_MM = 30.0  # plates are lower, bowls and cups higher
_CUP_OR_SMALL_BOWL_MM = 95.0  # radius
_RING_MM = 14.0
_MIN_RING_POINTS = 12


@dataclass(frozen=True)
class Vessel:
    outline: Outline
    reaches_mm: Floats
    heights_mm: Floats
    deep: bool  # a bowl or cup whose contents reach its wall
    level_mm: float | None  # the height of a liquid

    def height_mm(self, points: Floats) -> Floats:
        return floats(np.interp(self.outline.reach_mm(points), self.reaches_mm, self.heights_mm))

    @property
    def is_plate(self) -> bool:
        return bool(np.ptp(self.heights_mm) < _DEEP_MM) and self.level_mm is None

    def is_same(self, other: "Vessel") -> bool:
        apart_mm = np.linalg.norm(self.outline.centre_mm - other.outline.centre_mm)
        return bool(apart_mm < self.outline.radius_mm / 2)

    def holds_ml(self, level_mm: float) -> float:
        edges_mm = np.linspace(0, self.reaches_mm[-1], 200)
        floor_mm = np.interp((edges_mm[1:] + edges_mm[:-1]) / 2, self.reaches_mm, self.heights_mm)
        return float(np.pi * np.diff(edges_mm**2) @ np.maximum(level_mm - floor_mm, 0)) / 1000


@dataclass(frozen=True)
class SeenFloor:
    """How far the floor, when it was seen empty, stood above the one inferred."""

    corner_mm: Floats
    cell_mm: float
    excess_mm: Floats

    def height_mm(self, points: Floats) -> Floats:
        column, row = ((points[:, :2] - self.corner_mm) / self.cell_mm).astype(int).T
        cells = np.ravel_multi_index((row, column), self.excess_mm.shape, mode="clip")
        return floats(self.excess_mm.ravel()[cells])


@dataclass(frozen=True)
class Support:
    vessel: Vessel | None
    origin_mm: Floats
    correction: Floats  # a gentle quadratic that makes it meet the depth around this food
    seen: SeenFloor | None = None

    def height_mm(self, points: Floats) -> Floats:
        local_mm = _quadratic_terms(points, self.origin_mm) @ self.correction
        return floats(local_mm + sum(p.height_mm(points) for p in (self.vessel, self.seen) if p))


def find_support(
    food: Floats,
    fringe: Floats,
    bare: Floats,
    gap_mm: Floats,
    plates: Sequence[Vessel],
    ripple_mm: float,
) -> Support | None:
    """What `food` rests on. Its `fringe` may be food too; `bare` points, `gap_mm` off, are not.

    `plates` have been found already, under other foods. A level surface reads within `ripple_mm`.
    """
    origin_mm = floats(np.median(food[:, :2], axis=0))
    ring = gap_mm < _RING_MM
    if ring.sum() < _MIN_RING_POINTS:
        return None
    vessel = next((plate for plate in plates if plate.outline.holds(food).mean() > 0.9), None)
    raised = bare[:, 2] > RAISED_MM
    if vessel:
        ring &= raised & vessel.outline.holds(bare)
    # Even a minority will do: food at a plate's edge has table on most sides.
    elif raised[ring].mean() > 0.3:
        within, rim = sweep(bare, origin_mm)
        if (ring & within).sum() >= _MIN_RING_POINTS and len(rim) >= MIN_RIM_POINTS:
            vessel = _fit_vessel(fit_outline(rim), bare[within], food, fringe, ripple_mm)
        ring &= within if vessel else raised
    if vessel and vessel.deep:
        # Steep walls turn small sideways errors into large ones of height.
        return Support(vessel, origin_mm, np.zeros(6, np.float32))
    if len(around := bare[ring]) == 0:
        return None
    excess_mm = around[:, 2] - (vessel.height_mm(around) if vessel else 0)
    return Support(vessel, origin_mm, _fit_gently(_quadratic_terms(around, origin_mm), excess_mm))


def _fit_vessel(
    outline: Outline, bare: Floats, food: Floats, fringe: Floats, ripple_mm: float
) -> Vessel | None:
    radius_mm = outline.radius_mm
    reach_mm, food_reach_mm = outline.reach_mm(bare), outline.reach_mm(food)
    at_rim = np.abs(reach_mm - radius_mm) < 4
    if not at_rim.any():
        return None
    rim_mm = float(np.percentile(bare[at_rim, 2], 90))
    reaches_mm, heights_mm = _seen_profile(outline, bare, rim_mm)

    level_mm = float(np.median(food[:, 2]))
    pool = np.concatenate([food, fringe])
    pool_mm = outline.reach_mm(pool[np.abs(pool[:, 2] - level_mm) < ripple_mm / 2])
    pool_mm = pool_mm[pool_mm < radius_mm - 3]
    shore_mm = float(np.percentile(pool_mm, 98)) if len(pool_mm) else 0.0
    liquid = (
        np.mean(np.abs(food[:, 2] - level_mm) < ripple_mm) > 0.6
        and level_mm < heights_mm[0] + ripple_mm
        and rim_mm > _DEEP_MM
        and shore_mm > 0.5 * radius_mm
        # A level patch with more of the same around it is only the floor of an empty vessel.
        and np.count_nonzero(reach_mm < 0.8 * shore_mm) < 0.3 * len(food)
    )
    if liquid:
        # A wall too steep to be seen still passes through the shore.
        wall = reaches_mm > shore_mm
        reaches_mm = floats([shore_mm, *reaches_mm[wall]])
        heights_mm = floats([level_mm, *heights_mm[wall]])

    to_wall = np.percentile(food_reach_mm, 98) > 0.8 * reaches_mm[0] > 0.3 * radius_mm
    reaches_mm, heights_mm = _with_unseen_floor(reaches_mm, heights_mm)
    deep = bool(to_wall and rim_mm - heights_mm[0] > _DEEP_MM)
    return Vessel(outline, reaches_mm, heights_mm, deep, level_mm if liquid else None)


def profile_of(outline: Outline, points: Floats, rim_mm: float) -> tuple[Floats, Floats]:
    """A vessel's reaches and heights from centre to rim."""
    return _with_unseen_floor(*_seen_profile(outline, points, rim_mm))


def _seen_profile(outline: Outline, points: Floats, rim_mm: float) -> tuple[Floats, Floats]:
    """The median reach and height in each band around the centre that has enough points."""
    radius_mm, reach_mm = outline.radius_mm, outline.reach_mm(points)
    inside = reach_mm < radius_mm - 2  # clear of the outer wall
    reach_mm, height_mm = reach_mm[inside], points[inside, 2]
    band = (reach_mm / max(radius_mm / 40, 1.5)).astype(np.intp)
    counts = np.bincount(band)
    starts, counts = (np.cumsum(counts) - counts)[counts >= 6], counts[counts >= 6]
    chosen = np.argsort(band * 1e4 + height_mm)[starts + counts // 2]
    heights_mm = floats([*height_mm[chosen], rim_mm])
    # A vessel only falls towards its centre; bumps are food that no mask covers.
    heights_mm = np.minimum.accumulate(heights_mm[::-1])[::-1]
    return floats([*np.sort(reach_mm)[starts + counts // 2], radius_mm]), heights_mm


def _with_unseen_floor(reaches_mm: Floats, heights_mm: Floats) -> tuple[Floats, Floats]:
    """Carry a profile on to the centre, along a power curve that starts at the slope last seen."""
    seen_from_mm, radius_mm = float(reaches_mm[0]), float(reaches_mm[-1])
    lowest_mm, rim_mm = float(heights_mm[0]), float(heights_mm[-1])
    run_mm = float(np.clip(radius_mm - seen_from_mm - 4, 1, 10))
    slope = (float(np.interp(seen_from_mm + run_mm, reaches_mm, heights_mm)) - lowest_mm) / run_mm
    drop_mm = max(lowest_mm - _VESSEL_FLOOR_MM, 0)
    if seen_from_mm > 0.6 * radius_mm and radius_mm < _CUP_OR_SMALL_BOWL_MM and rim_mm > _DEEP_MM:
        # Too little wall shows to trust its slope. Tall, narrow vessels have the squarest floors.
        least_power = max(5 * (rim_mm / radius_mm) ** 1.5, 2)
    else:
        # The table may lie far below, under glass: fall no further than a parabola would.
        least_power = 2
        drop_mm = min(drop_mm, max(slope, 0) * seen_from_mm / 2)
    power = max(slope * seen_from_mm / max(drop_mm, 1e-3), least_power)
    share = np.linspace(0, 1, 40, endpoint=False)
    unseen_mm = lowest_mm - drop_mm * (1 - share**power)
    return floats([*(share * seen_from_mm), *reaches_mm]), floats([*unseen_mm, *heights_mm])


def _fit_gently(terms: Floats, heights_mm: Floats) -> Floats:
    """Least squares that ignores outliers and bends only on good evidence."""
    stiffness = np.diag([1e-6, 1e-3, 1e-3, 0.05, 0.05, 0.05]) * len(terms)
    weights = np.zeros(6)
    weights[0] = np.percentile(heights_mm, 40)  # stray food lies above the support, not below
    for scale_mm in (4.0, 2.0, 1.5, 1.5):
        trusted = terms.T / (1 + np.square((heights_mm - terms @ weights) / scale_mm)) ** 2
        weights = np.linalg.solve(trusted @ terms + stiffness, trusted @ heights_mm)
    return floats(weights)


def _quadratic_terms(points: Floats, origin_mm: Floats) -> Floats:
    x, y = (points[:, 0] - origin_mm[0]) / 100, (points[:, 1] - origin_mm[1]) / 100
    return floats([np.ones_like(x), x, y, x * x, x * y, y * y]).T
