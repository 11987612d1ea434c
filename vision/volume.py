"""Food volume from one depth frame: the height above the support, summed over the table."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Intrinsics, Mask
from vision.support import Floats, Support, Vessel, find_support, find_table

MIN_DEPTH_SHARE = 0.3  # of a mask's pixels
_MIN_DEPTH_PIXELS = 20
_WORKING_PIXELS = 640 * 480  # larger frames are thinned to about this
_SLACK_PX = 3  # how far a food may spill over its mask
_SUPPORT_STRIDE = 4
_FACET_PX = 12
_SPIKE_MM = 10.0
_CLIFF_MM = 14.0  # over three pixels
_NEARBY_MM = 260.0  # keeps floors and walls from being taken for the table
_SUNKEN_MM = 3.0  # food this far below its support shows that the support is wrong
_HIDDEN_REACH_MM = 20.0
_HIDDEN_SLOPE = 2.0  # how steeply a food's unseen far side is taken to fall


@dataclass(frozen=True)
class _Depth:
    mm: Floats  # 0 where unread or not to be trusted
    right: Floats  # each column's and row's ray, per millimetre of depth
    down: Floats

    def points(self, rows: NDArray[np.intp], columns: NDArray[np.intp], mm: Floats) -> Floats:
        return np.array([self.right[columns] * mm, self.down[rows] * mm, mm]).T

    def sparse_points(self, where: Mask) -> Floats:
        """Camera coordinates of the pixels chosen in a mask thinned by `_SUPPORT_STRIDE`."""
        rows, columns = (index * _SUPPORT_STRIDE for index in np.nonzero(where))
        return self.points(rows, columns, self.mm[rows, columns])


def measure_volumes(
    depth_m: NDArray[np.float32], intrinsics: Intrinsics, masks: Sequence[Mask]
) -> list[float | None]:
    """Each mask's volume in ml, or None where it or its surroundings have too little depth.

    Pass all of a frame's foods together: whatever no mask covers may be taken for the plate.
    Where masks overlap, the smaller has the pixels.
    """
    if any(mask.shape != depth_m.shape for mask in masks):
        raise ValueError(f"every mask must have the depth frame's shape, {depth_m.shape}")
    volumes_ml: list[float | None] = [None] * len(masks)
    if not masks:
        return volumes_ml
    stride = max(round((depth_m.size / _WORKING_PIXELS) ** 0.5), 1)
    depth = _clean(depth_m, intrinsics, stride)
    labels = _label([mask[::stride, ::stride] for mask in masks])
    grown = _grow(labels)

    sparse = np.s_[::_SUPPORT_STRIDE, ::_SUPPORT_STRIDE]
    read = depth.mm > 0
    foods = {
        label: points
        for label in range(1, len(masks) + 1)
        if _has_depth(read[labels == label])
        and len(points := depth.sparse_points(read[sparse] & (labels[sparse] == label)))
    }
    is_bare = read[sparse] & (grown[sparse] == 0)
    bare = depth.sparse_points(is_bare)
    if not foods:
        return volumes_ml
    centres = {label: np.median(points, axis=0) for label, points in foods.items()}
    facets = _facets(depth, read & (grown == 0), list(centres.values()))
    to_table = find_table(*facets, np.vstack([*foods.values()]))
    if to_table is None:
        return volumes_ml

    bare = _transform(to_table, bare)
    unmasked = labels[sparse] == 0
    pools: dict[int, Vessel] = {}
    for label, food in foods.items():
        pixel_mm = float(centres[label][2]) * stride / intrinsics.fx
        gap = cv2.distanceTransform((grown[sparse] != label).view(np.uint8), cv2.DIST_L2, 3)
        gap_mm = np.asarray(gap[is_bare] * _SUPPORT_STRIDE * pixel_mm, np.float32)
        food = _transform(to_table, food)
        fringe = depth.sparse_points(read[sparse] & (grown[sparse] == label) & unmasked)
        support = find_support(food, _transform(to_table, fringe), bare, gap_mm)
        if support is None:
            continue
        if support.vessel and support.vessel.level_mm is not None:
            pools[label] = support.vessel
            volumes_ml[label - 1] = support.vessel.holds_ml(support.vessel.level_mm)
        elif np.median(food[:, 2] - support.height_mm(food)) > -_SUNKEN_MM:
            points, is_food = _surface(depth, labels, grown, label)
            volumes_ml[label - 1] = _integrate_ml(
                _transform(to_table, points), is_food, support, cell_mm=2 * pixel_mm
            )
    for label, vessel in pools.items():
        # Each mask on one liquid has measured all of it.
        sharing = sum(len(foods[other]) for other in pools if vessel.is_same(pools[other]))
        volumes_ml[label - 1] = (volumes_ml[label - 1] or 0) * len(foods[label]) / sharing
    return volumes_ml


def _has_depth(read: Mask) -> bool:
    return bool(np.count_nonzero(read) >= max(MIN_DEPTH_SHARE * read.size, _MIN_DEPTH_PIXELS))


def _clean(depth_m: NDArray[np.float32], camera: Intrinsics, stride: int) -> _Depth:
    """Drop lone spikes, and the flying pixels that a camera smears across a cliff."""
    metres = depth_m[::stride, ::stride]
    read = (metres > 0) & (metres < 5)  # NaN fails both; saturated counts fail the second
    mm = np.where(read, metres * 1000, 0).astype(np.float32)
    read &= np.abs(mm - cv2.medianBlur(mm, 5)) < _SPIKE_MM
    square = np.ones((3, 3), np.uint8)
    farthest = cv2.dilate(mm * read, square)
    nearest = cv2.erode(np.where(read, mm, np.float32(1e4)), square)
    read &= farthest - nearest < _CLIFF_MM
    rows, columns = (np.arange(0, size, stride, dtype=np.float32) for size in depth_m.shape)
    right, down = (columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy
    return _Depth(mm * read, right.astype(np.float32), down.astype(np.float32))


def _label(masks: Sequence[Mask]) -> NDArray[np.uint16]:
    labels = np.zeros(masks[0].shape, np.uint16)
    for index in sorted(range(len(masks)), key=lambda index: -np.count_nonzero(masks[index])):
        labels[masks[index]] = index + 1
    return labels


def _grow(labels: NDArray[np.uint16]) -> NDArray[np.uint16]:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _SLACK_PX + 1,) * 2)
    return np.where(labels > 0, labels, cv2.dilate(labels, disc)).astype(np.uint16, copy=False)


def _facets(depth: _Depth, bare: Mask, centres: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Points and unit normals on a coarse grid, where no food is but some is near."""
    coarse = np.s_[::_FACET_PX]
    mm = np.where(bare[coarse, coarse], depth.mm[coarse, coarse], np.nan)
    grid = np.dstack([depth.right[coarse] * mm, depth.down[coarse, None] * mm, mm])
    points = grid[:-1, :-1]
    normals = np.cross(grid[1:, :-1] - points, grid[:-1, 1:] - points)
    lengths = np.linalg.norm(normals, axis=2)
    distances_mm = np.linalg.norm(points[:, :, None] - np.array(centres), axis=3).min(axis=2)
    chosen = (lengths > 0) & (distances_mm < _NEARBY_MM)
    return points[chosen], normals[chosen] / lengths[chosen, None]


def _transform(matrix: Floats, points: Floats) -> Floats:
    return (matrix[:, :3] @ points.T + matrix[:, 3:]).T


def _surface(
    depth: _Depth, labels: NDArray[np.uint16], grown: NDArray[np.uint16], label: int
) -> tuple[Floats, Mask]:
    """The points of one food and its surroundings, holes filled, and which of them count."""
    left, top, width, height = cv2.boundingRect((grown == label).view(np.uint8))
    left, top = max(left - 4, 0), max(top - 4, 0)
    crop = np.s_[top : top + height + 8, left : left + width + 8]
    mm, inside = depth.mm[crop], labels[crop] == label
    # Food fills holes in food, and plate in plate, so that the edge between them stays put.
    filled_mm = _nearest(mm, inside & (mm > 0))[0]
    if (outside := ~inside & (mm > 0)).any():
        filled_mm = np.where(inside, filled_mm, _nearest(mm, outside)[0])
    rows, columns = np.indices(mm.shape).reshape(2, -1)
    points = depth.points(rows + top, columns + left, filled_mm.ravel())
    return points, (grown[crop] == label).ravel()


def _nearest(values: Floats, known: Mask) -> tuple[Floats, Floats]:
    """For every cell, the value of the nearest known cell and the distance to it."""
    distance, source = cv2.distanceTransformWithLabels(
        (~known).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return values[known][source.astype(np.intp) - 1], np.asarray(distance, np.float32)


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
    top_mm, distance = _nearest(mean_mm.astype(np.float32), ours > 0)
    # A stray point on a bowl's rim is no thickness, and must not be carried over the floor below.
    thickness_mm = top_mm - np.maximum(floor_mm, _nearest(floor_mm, ours > 0)[0])

    hidden_mm = thickness_mm - _HIDDEN_SLOPE * cell_mm * np.maximum(distance - 0.5, 0)
    seen = ours + others > 0
    share = ours / np.maximum(ours + others, 1)
    # Noise may dip below the support; clipping it at zero would add volume to an empty plate.
    column_mm = np.where(seen, np.maximum(thickness_mm, -1.5) * share, np.maximum(hidden_mm, 0))
    return max(float(column_mm.sum()) * cell_mm**2 / 1000, 0.0)
