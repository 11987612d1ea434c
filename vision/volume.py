"""Food volume from one depth frame: the height above the support, summed over the table."""

from collections.abc import Sequence

import numpy as np

from sensors.frames import Mask
from vision.depth import Depth
from vision.ground import Layout, find_footings
from vision.rasters import Floats, nearest, window_around
from vision.support import Support, Vessel
from vision.table import find_table

_SUNKEN_MM = 3.0  # food this far below its support shows that the support is wrong
_HIDDEN_REACH_MM = 20.0
_HIDDEN_SLOPE = 4.0  # how steeply a food's unseen far side is taken to fall


def measure_volumes(
    depth: Depth, masks: Sequence[Mask], empty: Depth | None = None
) -> list[float | None]:
    """Each mask's volume in ml, or None where it or its surroundings have too little depth.

    Pass all of a frame's foods together: whatever no mask covers may be taken for the plate.
    `empty` is the same view before the food was served.
    """
    if any(mask.shape != depth.frame_shape for mask in masks):
        raise ValueError(f"every mask must have the depth frame's shape, {depth.frame_shape}")
    volumes_ml: list[float | None] = [None] * len(masks)
    if not masks:
        return volumes_ml
    layout = Layout.of([mask[:: depth.stride, :: depth.stride] for mask in masks])
    if (table := find_table(depth, layout.grown > 0)) is None:
        return volumes_ml

    footings = find_footings(depth, table, layout, empty)
    pools: dict[int, Vessel] = {}
    for label, footing in footings.items():
        support = footing.support
        if support.vessel and support.vessel.level_mm is not None:
            pools[label] = support.vessel
            volumes_ml[label - 1] = support.vessel.holds_ml(support.vessel.level_mm)
        elif footing.rise_mm > -_SUNKEN_MM:
            points, is_food = _surface(depth, layout, label)
            volumes_ml[label - 1] = _integrate_ml(
                table.place(points), is_food, support, cell_mm=2 * footing.pixel_mm
            )
    sizes = {label: len(footings[label].food) for label in pools}
    for label, vessel in pools.items():
        # Each mask on one liquid has measured all of it.
        sharing = sum(sizes[other] for other in pools if vessel.is_same(pools[other]))
        volumes_ml[label - 1] = (volumes_ml[label - 1] or 0) * sizes[label] / sharing
    return volumes_ml


def _surface(depth: Depth, layout: Layout, label: int) -> tuple[Floats, Mask]:
    """The points of one food and its surroundings, holes filled, and which of them count."""
    crop = window_around(layout.grown == label, 4)
    mm, inside = depth.mm[crop], layout.labels[crop] == label
    # Food fills holes in food, and plate in plate, so that the edge between them stays put.
    filled_mm = nearest(mm, inside & (mm > 0))[0]
    if (outside := ~inside & (mm > 0)).any():
        filled_mm = np.where(inside, filled_mm, nearest(mm, outside)[0])
    rows, columns = np.indices(mm.shape).reshape(2, -1)
    points = depth.points(rows + crop[0].start, columns + crop[1].start, filled_mm.ravel())
    return points, (layout.grown[crop] == label).ravel()


def _integrate_ml(points: Floats, is_food: Mask, support: Support, cell_mm: float) -> float:
    """Sum upright columns on a grid over the table, which makes the camera's tilt irrelevant."""
    corner_mm, far_mm = np.percentile(points[is_food][::7, :2], (0.5, 99.5), axis=0)
    corner_mm, far_mm = corner_mm - _HIDDEN_REACH_MM, far_mm + _HIDDEN_REACH_MM
    cell_mm = max(cell_mm, float((far_mm - corner_mm).max()) / 200)
    columns, rows = ((far_mm - corner_mm) / cell_mm).astype(int) + 1
    column, row = (np.floor((points[:, i] - corner_mm[i]) / cell_mm).astype(int) for i in (0, 1))
    on_grid = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
    cell = row * columns + column

    def total(chosen: Mask, weights: Floats | None = None) -> Floats:
        sums = np.bincount(
            cell[chosen], None if weights is None else weights[chosen], rows * columns
        )
        return sums.reshape(rows, columns).astype(np.float32)

    ours, others = total(on_grid & is_food), total(on_grid & ~is_food)
    mean_mm = total(on_grid & is_food, points[:, 2]) / np.maximum(ours, 1)
    centres_mm = (np.indices((rows, columns))[::-1].reshape(2, -1).T + 0.5) * cell_mm + corner_mm
    centres_mm = centres_mm.astype(np.float32)
    floor_mm = support.height_mm(centres_mm).reshape(rows, columns)
    if not ours.any():
        return 0.0
    top_mm, distance = nearest(mean_mm.astype(np.float32), ours > 0)
    # A stray point on a bowl's rim is no thickness, and must not be carried over the floor below.
    thickness_mm = top_mm - np.maximum(floor_mm, nearest(floor_mm, ours > 0)[0])

    hidden_mm = thickness_mm - _HIDDEN_SLOPE * cell_mm * np.maximum(distance - 0.5, 0)
    seen = ours + others > 0
    share = ours / np.maximum(ours + others, 1)
    # Noise may dip below the support; clipping it at zero would add volume to an empty plate.
    column_mm = np.where(seen, np.maximum(thickness_mm, -1.5) * share, np.maximum(hidden_mm, 0))
    return max(float(column_mm.sum()) * cell_mm**2 / 1000, 0.0)
