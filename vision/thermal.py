"""Thermal segmentation: what is hotter or colder than the plate around it."""

from collections.abc import Iterator, Sequence
from copy import copy

import cv2
import numpy as np

from sensors.frames import Mask
from vision.rasters import (
    Floats,
    Window,
    distance_to,
    floats,
    nearest,
    opened,
    pieces,
    resized,
    resized_mask,
    touches_border,
    widened,
    window_around,
)

_LEAST_CONTRAST_C = 2.0  # emissivity and reflections alone make differences up to this
_SAME_C = 6.0
_SCALDING_C, _CUP_SHARE = 52.0, 0.04
_EDGE_SHARES = (0.3, 0.42)  # of the way from plate to food, whose thin edge cools first
_SKIN_C = (28.0, 37.5)
_COARSEST_PX = 6  # cells of the grid to a thermal pixel; coarser frames draw no outlines
_MOST_SHIFT_PX = 16
_EDGE_SLACK_PX = 4.0  # a mask a little too wide must not pull the view to one side
_GOOD_ENOUGH = 0.98
_LEAST_AGREEMENT = 0.5
_SPOT_SHARES = (0.002, 0.25)  # of the view


class Heat:
    """A thermal frame on the grid that outlines are fused on."""

    def __init__(self, thermal_c: Floats, shape: tuple[int, ...]) -> None:
        read = np.isfinite(thermal_c)
        filled_c = thermal_c if read.all() else nearest(thermal_c, read)[0]
        self._pixel_px = max(shape[1] / thermal_c.shape[1], 1)
        self._celsius = resized(filled_c, shape)
        self._read = resized(floats(read), shape) > 0.99
        self._slope = _slope(self._celsius)
        self.draws_outlines = self._pixel_px <= _COARSEST_PX

    def slid_onto(self, masks: Sequence[Mask]) -> "Heat":
        """Two lenses side by side disagree by a shift that changes with distance."""
        if not (self.draws_outlines and any(mask.any() for mask in masks)):
            return self
        rows, columns = self._read.shape
        food = np.any([resized_mask(mask, (rows // 2, columns // 2)) for mask in masks], axis=0)
        reach = _MOST_SHIFT_PX // 2
        edges = _slope(floats(cv2.GaussianBlur(floats(food), (0, 0), _EDGE_SLACK_PX / 2)))
        slope = np.pad(resized(self._slope, edges.shape), reach)
        scores = floats(cv2.matchTemplate(slope, edges, cv2.TM_CCORR))
        if scores[reach, reach] >= _GOOD_ENOUGH * scores.max():
            return self
        # Enlarging finds the peak between the half-size cells.
        scores = floats(cv2.resize(scores, None, fx=5, fy=5, interpolation=cv2.INTER_CUBIC))
        down, right = (2 * (reach - (i - 2) / 5) for i in divmod(scores.argmax(), len(scores)))
        shift, size = floats([[1, 0, right], [0, 1, down]]), (columns, rows)
        slid = copy(self)
        slid._celsius = floats(
            cv2.warpAffine(self._celsius, shift, size, borderMode=cv2.BORDER_REPLICATE)
        )
        read = cv2.warpAffine(floats(self._read), shift, size, borderMode=cv2.BORDER_REPLICATE)
        slid._read, slid._slope = read > 0.99, _slope(slid._celsius)
        return slid

    def temperature_c(self, mask: Mask) -> float | None:
        """The median well inside the mask, since a pixel on its edge is part plate."""
        mask = resized_mask(mask, self._read.shape)
        inset_px = distance_to(~mask)
        deepest_px = float(inset_px.max())
        core = mask & (inset_px >= min(2 * self._pixel_px, 0.7 * deepest_px))
        if 2 * deepest_px < self._pixel_px or self._read[core].mean() < 0.5:
            return None
        return float(np.median(self._celsius[core & self._read]))

    def vote(self, seed: Mask, others: Mask, window: Window) -> Floats | None:
        """From -1, as warm as the plate, to 1, as the food. None if heat does not match `seed`."""
        celsius, read = self._celsius[window], self._read[window]
        outside_px = distance_to(seed)
        free = read & ~widened(others, 3)
        core, ring = widened(seed, -1) & read, free & (outside_px > 3) & (outside_px < 8)
        if min(core.sum(), ring.sum()) < 10:
            return None
        food_c, plate_c = float(np.median(celsius[core])), float(np.median(celsius[ring]))
        if abs(food_c - plate_c) < _LEAST_CONTRAST_C:
            return None
        share = (celsius - plate_c) / (food_c - plate_c)
        # Food warms its plate, so the edge is where heat changes fastest, not halfway.
        weight = np.square(self._slope[window]) * (free & (outside_px < 5))
        edge = np.clip((weight * share).sum() / (weight.sum() + 1e-6), *_EDGE_SHARES)
        alike = (share > edge) & read & (outside_px < 8) & ~others
        if (alike & seed).sum() < _LEAST_AGREEMENT * (alike | seed & read).sum():
            return None
        return floats(((share - edge) * 4).clip(-1, 1) * read)

    def skin_warm(self) -> Iterator[Mask]:
        """Patches as warm as skin that come in from the edge of the view."""
        warm = self._read & (self._celsius > _SKIN_C[0]) & (self._celsius < _SKIN_C[1])
        for patch in pieces(opened(warm, 2), _SPOT_SHARES[0] * warm.size):
            if self._leaves_view(patch):
                yield patch

    def spots(self) -> Iterator[Mask]:
        """Patches hotter or colder than all around them, at levels that split the scene best."""
        least_px, most_px = (share * self._read.size for share in _SPOT_SHARES)
        for level_c in _levels(self._celsius[::4, ::4][self._read[::4, ::4]], splits=3):
            for side in (self._celsius > level_c, self._celsius < level_c):
                yield from pieces(side & self._read, least_px, most_px)

    def scalds(self, spot: Mask) -> bool:
        """Hotter than skin or electronics, and smaller than a warmed plate."""
        return bool(spot.mean() < _CUP_SHARE and np.median(self._celsius[spot]) > _SCALDING_C)

    def alike(self, one: Mask, other: Mask) -> bool:
        return bool(abs(np.median(self._celsius[one]) - np.median(self._celsius[other])) < _SAME_C)

    def is_distinct(self, spot: Mask) -> bool:
        """Wholly in view and sharp-edged, unlike the glow over a laptop's processor."""
        if self._leaves_view(spot):
            return False
        window = window_around(spot, 16)
        outside_px, celsius = distance_to(spot[window]), self._celsius[window]
        around = (outside_px > 2 * self._pixel_px) & (outside_px < 2 * self._pixel_px + 3)
        if not around.any():
            return False
        contrast_c = abs(np.median(celsius[outside_px == 0]) - np.median(celsius[around]))
        slope = np.median(self._slope[window][(outside_px > 0) & (outside_px < 1.5)])
        return bool(contrast_c > _LEAST_CONTRAST_C and slope * self._pixel_px > contrast_c / 5)

    def _leaves_view(self, patch: Mask) -> bool:
        return touches_border(patch) or bool((widened(patch, 1) & ~self._read).any())


def _slope(values: Floats) -> Floats:
    across, down = (cv2.Sobel(values, cv2.CV_32F, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1)))
    return floats(cv2.magnitude(across, down))


def _levels(celsius: Floats, splits: int) -> list[float]:
    """Otsu's threshold, then the same on each side of it while the sides still differ."""
    if splits == 0 or len(celsius) < 20:
        return []
    ordered = np.sort(celsius).astype(np.float64)
    below = np.arange(1, len(ordered))
    above, sums = len(ordered) - below, np.cumsum(ordered)
    gaps_c = (sums[-1] - sums[:-1]) / above - sums[:-1] / below
    cut = int(np.argmax(below * above * gaps_c**2))
    if gaps_c[cut] < 2 * _LEAST_CONTRAST_C:
        return []
    sides = floats(ordered[: cut + 1]), floats(ordered[cut + 1 :])
    level_c = float(sides[0].mean() + sides[1].mean()) / 2
    return [level_c, *(level for side in sides for level in _levels(side, splits - 1))]
