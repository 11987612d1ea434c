"""A depth frame, cleaned, as points in front of the camera."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Intrinsics, Mask
from vision.rasters import Floats, floats, resized

SPARSE_STRIDE = 4
SPARSE = np.s_[::SPARSE_STRIDE, ::SPARSE_STRIDE]
_WORKING_PIXELS = 640 * 480  # larger frames are thinned to about this
_SPIKE_MM = 10.0
_CLIFF_MM = 14.0  # over three pixels


@dataclass(frozen=True)
class Depth:
    mm: Floats  # 0 where unread or not to be trusted
    right: Floats  # each column's and row's ray, per millimetre of depth
    down: Floats
    frame_shape: tuple[int, ...]
    stride: int  # pixels of the frame to one of `mm`
    focal_px: float

    def points(self, rows: NDArray[np.intp], columns: NDArray[np.intp], mm: Floats) -> Floats:
        return np.array([self.right[columns] * mm, self.down[rows] * mm, mm]).T

    def sparse_points(self, where: Mask) -> Floats:
        """Camera coordinates of the pixels chosen in a mask thinned by `SPARSE`."""
        rows, columns = (index * SPARSE_STRIDE for index in np.nonzero(where))
        return self.points(rows, columns, self.mm[rows, columns])

    def cloud(self, shape: tuple[int, ...]) -> Floats:
        """Camera coordinates, 3 x rows x columns, on another grid over the view. NaN is unread."""
        read = resized(floats(self.mm > 0), shape)
        mm = resized(self.mm, shape) / np.where(read > 0.2, read, np.float32("nan"))
        right = resized(self.right[None], (1, shape[1]))
        down = resized(self.down[:, None], (shape[0], 1))
        return floats([right * mm, down * mm, mm])


def clean(depth_m: NDArray[np.float32], camera: Intrinsics) -> Depth:
    """Drop lone spikes, and the flying pixels that a camera smears across a cliff."""
    stride = max(round((depth_m.size / _WORKING_PIXELS) ** 0.5), 1)
    metres = depth_m[::stride, ::stride]
    read = (metres > 0) & (metres < 5)  # NaN fails both; saturated counts fail the second
    mm = floats(np.where(read, metres * 1000, 0))
    read &= np.abs(mm - cv2.medianBlur(mm, 5)) < _SPIKE_MM
    square = np.ones((3, 3), np.uint8)
    farthest = cv2.dilate(mm * read, square)
    nearest = cv2.erode(np.where(read, mm, np.float32(1e4)), square)
    read &= farthest - nearest < _CLIFF_MM
    rows, columns = (np.arange(0, size, stride) for size in depth_m.shape)
    right, down = (columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy
    return Depth(mm * read, floats(right), floats(down), depth_m.shape, stride, camera.fx / stride)


def noise_mm(distance_mm: float) -> float:
    """Stereo's error grows with the square of distance; a RealSense D435 shows 1 mm at 0.4 m."""
    return (distance_mm / 400) ** 2
