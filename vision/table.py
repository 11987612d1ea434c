"""The table's plane, which tells which way is up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sensors.frames import Mask
from vision.depth import SPARSE, Depth
from vision.rasters import Floats, floats

_PLANE_TOLERANCE_MM = 3.0
_MAX_TILT_DEG = 70.0  # a plane steeper than this to the camera is a wall
_NEARBY_MM = 300.0  # keeps floors and walls from being taken for the table
_FACET_PX = 12
_MIN_FACETS = 12


@dataclass(frozen=True)
class Table:
    from_camera: Floats  # 3 x 4

    def place(self, camera_mm: Floats) -> Floats:
        """Rows of camera coordinates as rows of (x, y, height above the table)."""
        return (self.from_camera[:, :3] @ camera_mm.T + self.from_camera[:, 3:]).T


def find_table(depth: Depth, food: Mask) -> Table | None:
    """The largest plane under `food`, or under the middle of the view if no food has depth."""
    read = depth.mm > 0
    above = (read & food)[SPARSE]
    if not above.any():
        rows, columns = above.shape
        middle = np.s_[rows // 4 : -rows // 4, columns // 4 : -columns // 4]
        above[middle] = read[SPARSE][middle]
    if not above.any():
        return None
    food_mm = depth.sparse_points(above)
    food_mm = food_mm[:: len(food_mm) // 200 + 1]
    from_camera = _largest_plane(*_facets(depth, read & ~food, food_mm[::25]), food_mm)
    return None if from_camera is None else Table(from_camera)


def _facets(depth: Depth, bare: Mask, centres: Floats) -> tuple[Floats, Floats]:
    """Points and unit normals on a coarse grid, where no food is but some is near."""
    coarse = np.s_[::_FACET_PX]
    mm = np.where(bare[coarse, coarse], depth.mm[coarse, coarse], np.nan)
    grid = np.dstack([depth.right[coarse] * mm, depth.down[coarse, None] * mm, mm])
    points = grid[:-1, :-1]
    normals = np.cross(grid[1:, :-1] - points, grid[:-1, 1:] - points)
    lengths = np.linalg.norm(normals, axis=2)
    distances_mm = np.linalg.norm(points[:, :, None] - centres, axis=3).min(axis=2)
    chosen = (lengths > 0) & (distances_mm < _NEARBY_MM)
    return points[chosen], normals[chosen] / lengths[chosen, None]


def _largest_plane(camera_mm: Floats, facing: Floats, food_mm: Floats) -> Floats | None:
    """`facing` holds the unit normal at each point. Most of a laid table faces up, which keeps a
    slice through a large bowl from passing for a plane.
    """
    guesses = facing[np.abs(facing[:, 2]) > np.cos(np.radians(_MAX_TILT_DEG))][::8]
    if len(guesses) == 0:
        return None
    alike = guesses @ facing.T > np.cos(np.radians(15))
    camera_mm = camera_mm[alike[alike.sum(axis=1).argmax()]]
    if len(camera_mm) < _MIN_FACETS:
        return None
    first, second, third = camera_mm[triples(len(camera_mm), 100)]
    normals = np.cross(second - first, third - first)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9
    normals *= -np.sign((normals * first).sum(axis=1, keepdims=True))  # towards the camera
    offsets_mm = (normals * first).sum(axis=1, keepdims=True)
    sunken = normals @ food_mm.T < offsets_mm - 2 * _PLANE_TOLERANCE_MM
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
    return floats(np.column_stack([rotation, -rotation @ centre]))


def triples(count: int, tries: int) -> NDArray[np.int64]:
    # Seeded, so that analysing a capture again gives the same answer.
    return np.random.default_rng(0).integers(count, size=(3, tries))
