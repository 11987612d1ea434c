"""The floor under a food, from a frame taken before it was served."""

from dataclasses import replace

import numpy as np

from sensors.frames import Mask
from vision.depth import SPARSE, Depth, noise_mm
from vision.rasters import Floats, floats, smoothed
from vision.support import SeenFloor, Support, profile_of
from vision.table import Table

_COMPARED_MM = 60.0  # from the food: far enough to take in a rim
_MIN_COMPARED = 50
_MOST_CHANGED = 0.05
_FLOOR_REACH = 0.6  # of a vessel's radius
_CELL_MM = 4.0


def with_seen_floor(
    support: Support,
    food: Floats,
    table: Table,
    depth: Depth,
    empty: Depth,
    is_bare: Mask,
    gap_mm: Floats,
) -> Support:
    """`support` as it is, unless the bare parts near the food show that nothing has moved."""
    now_mm, before_mm = depth.mm[SPARSE], empty.mm[SPARSE]
    near = (before_mm > 0) & (gap_mm < _COMPARED_MM)
    if np.count_nonzero(near & is_bare) < _MIN_COMPARED:
        return support
    # Two frames' noise adds up; this is about three deviations of their difference.
    tolerance_mm = 4 * noise_mm(float(np.median(before_mm[near])))
    change_mm = now_mm - before_mm
    moved = np.mean(np.abs(change_mm[near & is_bare]) > tolerance_mm) > _MOST_CHANGED
    # Something that has gone since, such as a hand, lay where the food is.
    gone = (change_mm > tolerance_mm)[gap_mm == 0] & (before_mm > 0)[gap_mm == 0]
    if moved or gone.mean() > _MOST_CHANGED or near[gap_mm == 0].mean() < 0.3:
        return support

    floor = table.place(empty.sparse_points(near))
    vessel = support.vessel
    if vessel and not vessel.is_plate:
        if (
            np.percentile(vessel.outline.reach_mm(floor), 1)
            > _FLOOR_REACH * vessel.outline.radius_mm
        ):
            return support  # the near wall hid the floor then too
        # One profile all round also covers the floor behind the near wall.
        reaches_mm, heights_mm = profile_of(vessel.outline, floor, float(vessel.heights_mm[-1]))
        return replace(
            support, vessel=replace(vessel, reaches_mm=reaches_mm, heights_mm=heights_mm)
        )
    corner_mm = food[:, :2].min(axis=0) - 5 * _CELL_MM
    columns, rows = (np.ptp(food[:, :2], axis=0) / _CELL_MM).astype(int) + 11
    column, row = np.floor((floor[:, :2] - corner_mm) / _CELL_MM).astype(int).T
    under = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
    cell = (row * columns + column)[under]
    excess_mm = floor[under, 2] - support.height_mm(floor[under])
    counts = np.bincount(cell, minlength=rows * columns)
    mean_mm = np.bincount(cell, excess_mm, rows * columns) / np.where(counts, counts, np.nan)
    grid_mm = np.nan_to_num(smoothed(floats(mean_mm).reshape(rows, columns), 1))
    return replace(support, seen=SeenFloor(corner_mm, _CELL_MM, grid_mm))
