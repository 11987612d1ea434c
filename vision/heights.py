"""Depth segmentation: what stands above the surface beneath it."""

from collections.abc import Sequence

import cv2
import numpy as np

from sensors.frames import Mask
from vision.depth import Depth, noise_mm
from vision.ground import Footing, Layout, find_footings
from vision.heaps import find_heaps
from vision.rasters import Floats, Window, disc, floats, resized, smoothed
from vision.table import Table

_LEAST_RISE_MM = 2.0
_STEP_SHARE = 0.35  # under a half, since a tilted camera sees the sides of food
_LIP_MM = 4.0
_SPILL = 0.02  # of a mask, over its bowl's lip


class Heights:
    """A depth frame in table coordinates, on the grid that outlines are fused on."""

    def __init__(
        self, depth: Depth, table: Table, empty: Depth | None, shape: tuple[int, ...]
    ) -> None:
        self._depth, self._table, self._empty = depth, table, empty
        cloud = depth.cloud(shape)
        self._distance_mm = cloud[2]
        self._points = table.place(cloud.reshape(3, -1).T).reshape(*shape, 3)

    def heaps(self, known: Mask) -> list[Mask]:
        """Whatever is heaped on a vessel and not yet `known`."""
        read = np.isfinite(self._distance_mm[::2, ::2])
        if not read.any():
            return []
        distance_mm = float(np.median(self._distance_mm[::2, ::2][read][::16]))
        cell_mm = distance_mm / self._depth.focal_px * self._depth.mm.shape[1] / read.shape[1]
        heaps = find_heaps(self._points[::2, ::2, 2], known[::2, ::2], cell_mm, distance_mm)
        return [(resized(floats(heap), known.shape) > 0.5) & ~known for heap in heaps]

    def footings(self, masks: Sequence[Mask]) -> list[Footing | None]:
        small = Layout.of(masks)
        labels, grown = (
            cv2.resize(each, self._depth.mm.shape[::-1], interpolation=cv2.INTER_NEAREST)
            for each in (small.labels, small.grown)
        )
        layout = Layout(np.asarray(labels, np.uint16), np.asarray(grown, np.uint16))
        found = find_footings(self._depth, self._table, layout, self._empty)
        return [found.get(index + 1) for index in range(len(masks))]

    def vote(self, footing: Footing, seed: Mask, window: Window) -> Floats | None:
        """From -1, for the support itself, to 1, for what stands clear of it."""
        least_mm = max(_LEAST_RISE_MM, 1.5 * noise_mm(footing.pixel_mm * self._depth.focal_px))
        if footing.rise_mm <= least_mm:
            return None  # sauce, or a slice thinner than the noise, is food that depth cannot deny
        read = np.isfinite(self._distance_mm[window])
        points, vessel = self._points[window][read], footing.support.vessel
        if vessel and not vessel.is_plate:
            # A bowl's floor is inferred from the mask, so it cannot judge the mask. The rim can.
            beyond = np.zeros_like(read)
            beyond[read] = vessel.outline.reach_mm(points) > vessel.outline.radius_mm - _LIP_MM
            return -floats(beyond) if (beyond & seed).sum() > _SPILL * seed.sum() else None
        rise_mm = np.full(read.shape, np.nan, np.float32)
        rise_mm[read] = points[:, 2] - footing.support.height_mm(points)
        rise_mm = smoothed(rise_mm, 0.6)
        # The camera blurs a step, whose true edge is then part of the way up.
        threshold_mm = np.maximum(
            least_mm, _STEP_SHARE * cv2.dilate(np.nan_to_num(rise_mm), disc(2))
        )
        vote = np.nan_to_num(rise_mm / threshold_mm - 1).clip(-1, 1)
        return floats(vote * min(footing.rise_mm / least_mm - 1, 1))
