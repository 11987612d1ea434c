"""What depth and heat add to a frame's colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sensors.frames import Frame, Mask
from vision.depth import Depth, clean
from vision.heights import Heights
from vision.outlines import fuse, grid_of
from vision.regions import Region
from vision.table import find_table
from vision.thermal import Heat
from vision.volume import measure_volumes


@dataclass(frozen=True)
class Measurement:
    volume_ml: float | None = None
    temperature_c: float | None = None


class Sensing:
    """`empty` is an earlier frame from the same rig that showed tableware and no food."""

    def __init__(self, frame: Frame, empty: Frame | None = None) -> None:
        self._frame, self._empty_frame = frame, empty
        self._grid = grid_of(frame.colour)

    def fused(self, regions: Sequence[Region]) -> list[Region]:
        heights = self._heights([region.mask for region in regions])
        heat = self._heat if self._heat and self._heat.draws_outlines else None
        return fuse(self._frame.colour, regions, heights, heat) if heights or heat else [*regions]

    def measured(self, masks: Sequence[Mask]) -> list[Measurement]:
        depth, heat = self._depth, self._heat.slid_onto(masks) if self._heat else None
        volumes_ml = measure_volumes(depth, masks, self._empty) if depth else [None] * len(masks)
        return [
            Measurement(volume_ml, heat.temperature_c(mask) if heat else None)
            for mask, volume_ml in zip(masks, volumes_ml, strict=True)
        ]

    @cached_property
    def _depth(self) -> Depth | None:
        depth_m, intrinsics = self._frame.depth_m, self._frame.camera.intrinsics
        return None if depth_m is None or intrinsics is None else clean(depth_m, intrinsics)

    @cached_property
    def _empty(self) -> Depth | None:
        before_m = self._empty_frame.depth_m if self._empty_frame else None
        intrinsics = self._frame.camera.intrinsics
        if before_m is None or intrinsics is None or before_m.shape != self._frame.colour.shape[:2]:
            return None
        return clean(before_m, intrinsics)

    @cached_property
    def _heat(self) -> Heat | None:
        thermal_c = self._frame.thermal_c
        if thermal_c is None or not np.isfinite(thermal_c).any():
            return None
        return Heat(thermal_c, self._grid)

    def _heights(self, masks: Sequence[Mask]) -> Heights | None:
        if (depth := self._depth) is None:
            return None
        food = np.zeros(depth.mm.shape, bool)
        for mask in masks:
            food |= mask[:: depth.stride, :: depth.stride]
        table = find_table(depth, food)
        return Heights(depth, table, self._empty, self._grid) if table else None
