"""What each food of a depth frame rests on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Mask
from vision.depth import SPARSE, SPARSE_STRIDE, Depth, noise_mm
from vision.empty_plate import with_seen_floor
from vision.rasters import Floats, disc, distance_to
from vision.support import Support, Vessel, find_support
from vision.table import Table

MIN_DEPTH_SHARE = 0.3  # of a mask's pixels
_MIN_DEPTH_PIXELS = 20
_LEAST_RIPPLE_MM = 2.0
_SLACK_PX = 2  # how far a food may spill over its mask

Labels = NDArray[np.uint16]


@dataclass(frozen=True)
class Footing:
    food: Floats  # some of its points, in table coordinates
    support: Support
    pixel_mm: float

    @cached_property
    def rise_mm(self) -> float:
        return float(np.median(self.food[:, 2] - self.support.height_mm(self.food)))


@dataclass(frozen=True)
class Layout:
    labels: Labels  # each mask's index + 1
    grown: Labels  # with the slack around it

    @classmethod
    def of(cls, masks: Sequence[Mask]) -> "Layout":
        """Where masks overlap, the smaller has the pixels."""
        labels = np.zeros(masks[0].shape, np.uint16)
        for index in sorted(range(len(masks)), key=lambda index: -np.count_nonzero(masks[index])):
            np.copyto(labels, index + 1, where=masks[index])
        grown = np.where(labels > 0, labels, cv2.dilate(labels, disc(_SLACK_PX)))
        return cls(labels, grown.astype(np.uint16, copy=False))


def find_footings(
    depth: Depth, table: Table, layout: Layout, empty: Depth | None
) -> dict[int, Footing]:
    """By label, for the foods that have enough depth on and around them."""
    labels, grown, read = layout.labels[SPARSE], layout.grown[SPARSE], depth.mm[SPARSE] > 0
    is_bare = read & (grown == 0)
    bare = table.place(depth.sparse_points(is_bare))
    footings = {}
    plates: list[Vessel] = []
    for label in range(1, int(labels.max()) + 1):
        ours = labels == label
        if not _has_depth(read[ours]):
            continue
        food = depth.sparse_points(read & ours)
        distance_mm = float(np.median(food[:, 2]))
        pixel_mm = distance_mm / depth.focal_px
        ripple_mm = max(_LEAST_RIPPLE_MM, 1.3 * noise_mm(distance_mm))
        food = table.place(food)
        fringe = table.place(depth.sparse_points(read & (grown == label) & ~ours))
        gap_mm = distance_to(grown == label) * (SPARSE_STRIDE * pixel_mm)
        support = find_support(food, fringe, bare, gap_mm[is_bare], plates, ripple_mm)
        if support is None:
            continue
        if support.vessel and support.vessel.is_plate:
            plates.append(support.vessel)
        if empty:
            support = with_seen_floor(support, food, table, depth, empty, is_bare, gap_mm)
        footings[label] = Footing(food, support, pixel_mm)
    return footings


def _has_depth(read: Mask) -> bool:
    least = max(MIN_DEPTH_SHARE * read.size, _MIN_DEPTH_PIXELS / SPARSE_STRIDE**2)
    return bool(np.count_nonzero(read) >= least)
