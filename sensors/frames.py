from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Colour = NDArray[np.uint8]  # height x width x RGB
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels of the frame that carries it."""

    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Camera:
    intrinsics: Intrinsics | None = None
    distance_m: float | None = None  # to the plate, for a fixed camera without depth
    # Things of known size that lie in view.
    coin_mm: float | None = None
    marker_mm: float | None = None
    plate_mm: float | None = None


@dataclass(frozen=True)
class Frame:
    """One upright look through a rig."""

    colour: Colour
    depth_m: NDArray[np.float32] | None = None  # the size of `colour`; NaN where unread
    thermal_c: NDArray[np.float32] | None = None  # the same view at any size
    camera: Camera = field(default_factory=Camera)
