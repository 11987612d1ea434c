from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class MotionBatch:
    """Consecutive accelerometer samples of one wristband, in time order, at any rate."""

    time_s: NDArray[np.float64]  # Unix seconds
    acceleration_g: NDArray[np.float32]  # N x 3, gravity included, the device's own axes
