"""Where a thermal camera's pixels lie in its colour camera's picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from sensors.orientation import Size

Matrix = NDArray[np.floating]  # 3 x 3, on (x, y, 1) with pixel centres at whole numbers
Points = NDArray[np.float64]  # one x, y a row

_OVERSAMPLING = 2  # resampling at the sensor's own pitch would blur it
_MAX_SIDE = 640


@dataclass(frozen=True)
class Registration:
    """A map from colour pixels to thermal pixels, both as stored, before any EXIF rotation."""

    colour_size: Size
    thermal_size: Size
    matrix: tuple[tuple[float, ...], ...]

    def in_colour_view(self, thermal_c: NDArray[np.float32], within: Size) -> NDArray[np.float32]:
        """NaN where the thermal camera does not see. The result is no larger than `within`."""
        to_thermal = resizing(self.thermal_size, thermal_c.shape[::-1]) @ np.array(self.matrix)
        density = magnification(to_thermal, np.divide(self.colour_size, 2))
        scale = min(_OVERSAMPLING * density, min(_MAX_SIDE, max(within)) / max(self.colour_size))
        size = [max(1, round(side * scale)) for side in self.colour_size]
        to_thermal = to_thermal @ resizing(size, self.colour_size)
        # A NaN border would eat half a pixel of the view, which a 32 x 24 sensor cannot spare.
        warped = cv2.warpPerspective(
            thermal_c,
            to_thermal,
            size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        seen = _seen(to_thermal, thermal_c.shape[::-1], (size[0], size[1]))
        return np.where(seen, warped, np.nan).astype(np.float32, copy=False)

    @property
    def coverage(self) -> float:
        """The share of the colour picture that the thermal camera sees."""
        grid = 100, 100
        to_thermal = np.array(self.matrix) @ resizing(grid, self.colour_size)
        return float(_seen(to_thermal, self.thermal_size, grid).mean())


def mapped(matrix: ArrayLike, points: ArrayLike) -> Points:
    rows = np.asarray(matrix, dtype=float)
    projected = np.asarray(points, dtype=float) @ rows[:, :2].T + rows[:, 2]
    return np.asarray(projected[..., :2] / projected[..., 2:])


def resizing(old: ArrayLike, new: ArrayLike) -> Matrix:
    """From a picture's pixels to those of the same picture at another size."""
    across, down = np.divide(new, old)
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def magnification(matrix: Matrix, point: ArrayLike) -> float:
    weight = matrix[2, :2] @ np.asarray(point) + matrix[2, 2]
    return float(np.sqrt(abs(np.linalg.det(matrix) / weight**3)))


def keeps_whole(matrix: Matrix, size: Size) -> bool:
    """Whether the map neither flattens a picture of this size nor folds it over a horizon."""
    corners = np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]])
    weights = corners @ matrix[2]
    return bool((weights * weights[0] > 0).all() and np.linalg.matrix_rank(matrix) == 3)


def _seen(to_thermal: Matrix, thermal_size: tuple[int, ...], size: Size) -> NDArray[np.bool_]:
    view = np.ones(thermal_size[::-1], np.uint8)
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(view, to_thermal, size, flags=flags) > 0)
