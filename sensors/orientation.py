"""The eight EXIF orientations, applied alike to pixels, sizes and intrinsics."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sensors.frames import Intrinsics

Size = tuple[int, int]  # width, height
Pixel = TypeVar("Pixel", bound=np.generic)


@dataclass(frozen=True)
class Orientation:
    """The steps, in order, that set a stored picture upright."""

    swap_axes: bool
    mirror_x: bool
    mirror_y: bool

    @classmethod
    def from_exif(cls, tag: object) -> "Orientation":
        return cls(tag in (5, 6, 7, 8), tag in (2, 3, 6, 7), tag in (3, 4, 7, 8))

    def size(self, stored: Size) -> Size:
        return (stored[1], stored[0]) if self.swap_axes else stored

    def pixels(self, stored: NDArray[Pixel]) -> NDArray[Pixel]:
        swapped = stored.swapaxes(0, 1) if self.swap_axes else stored
        return swapped[:: -1 if self.mirror_y else 1, :: -1 if self.mirror_x else 1].copy()

    def stored_pixels(self, upright: NDArray[Pixel]) -> NDArray[Pixel]:
        mirrored = upright[:: -1 if self.mirror_y else 1, :: -1 if self.mirror_x else 1]
        return (mirrored.swapaxes(0, 1) if self.swap_axes else mirrored).copy()

    def intrinsics(self, stored: Intrinsics, stored_size: Size) -> Intrinsics:
        fx, fy, cx, cy = stored.fx, stored.fy, stored.cx, stored.cy
        if self.swap_axes:
            fx, fy, cx, cy = fy, fx, cy, cx
        width, height = self.size(stored_size)
        return Intrinsics(
            fx,
            fy,
            width - 1 - cx if self.mirror_x else cx,
            height - 1 - cy if self.mirror_y else cy,
        )
