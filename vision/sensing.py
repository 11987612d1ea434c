"""What depth and heat add to a frame's colour."""

from collections.abc import Sequence
from dataclasses import dataclass

from sensors.frames import Frame, Mask
from vision.regions import Region


@dataclass(frozen=True)
class Measurement:
    volume_ml: float | None = None
    temperature_c: float | None = None


class Sensing:
    """`empty` is an earlier frame from the same rig that showed tableware and no food."""

    def __init__(self, frame: Frame, empty: Frame | None = None) -> None:
        self._frame = frame

    def fused(self, regions: Sequence[Region]) -> list[Region]:
        return list(regions)

    def measured(self, masks: Sequence[Mask]) -> list[Measurement]:
        depth_m, intrinsics = self._frame.depth_m, self._frame.camera.intrinsics
        if depth_m is None or intrinsics is None:
            return [Measurement() for _ in masks]
        from vision.volume import measure_volumes

        return [Measurement(volume) for volume in measure_volumes(depth_m, intrinsics, masks)]
