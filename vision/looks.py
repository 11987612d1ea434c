"""What a picture's plain colours say, where depth or heat has raised a question."""

import cv2
import numpy as np

from sensors.frames import Colour, Mask
from vision.rasters import Floats, Window, disc, distance_to, floats, widened, window_around

_BIN_WIDTHS = (16, 6, 6)  # luma and two chromas
_SKIN_CHROMA = ((135, 77), (178, 127))  # red and blue, lowest and highest
_SAME_CHROMA = 10.0
_SAME_LUMA = 60.0  # wide, for shade
_CLEAR_EDGE = 40.0
_PEAK = 1.05
_NUDGES_PX = ((4, 0), (-4, 0), (0, 4), (0, -4), (3, 3), (3, -3), (-3, 3), (-3, -3))
_PLAIN_GAIN = 3.0
_ROUGHER = 2.0


class Looks:
    def __init__(self, colour: Colour, shape: tuple[int, ...]) -> None:
        self.shape = shape
        small = cv2.resize(colour, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)
        self._ycc = np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb), np.uint8)

    def vote(self, food: Mask, plate: Mask, window: Window) -> Floats:
        """Below 0 for a colour found more on `plate`, above 0 for one found more on `food`."""
        luma, red, blue = (self._ycc[window][..., i] // w for i, w in enumerate(_BIN_WIDTHS))
        bins = (luma.astype(np.intp) * 43 + red) * 43 + blue
        on_food, on_plate = (
            np.bincount(bins[part], minlength=16 * 43 * 43)[bins] / max(part.sum(), 1)
            for part in (food, plate)
        )
        vote = (on_food - on_plate) / (on_food + on_plate + 1e-3)
        # Where colours differ plainly, they place an edge better than any blurred sensor.
        return floats(vote * (1 + _PLAIN_GAIN * max(vote[food].sum() / max(food.sum(), 1), 0) ** 3))

    def has_edge_along(self, outline: Mask, seed: Mask, others: Mask, window: Window) -> bool:
        """Whether `outline`, near `seed`, follows the picture's edges better than if nudged aside.

        That of a badly registered thermal camera runs across bare plate.
        """
        ycc = np.ascontiguousarray(self._ycc[window])
        step = cv2.morphologyEx(ycc, cv2.MORPH_GRADIENT, disc(1))
        edges = np.minimum(floats(step) @ floats([1, 2, 2]), _CLEAR_EDGE)
        near = (distance_to(seed) < 8) & ~widened(others, 2)
        rows, columns = np.nonzero(outline & ~widened(outline, -1) & near)
        if len(rows) == 0:
            return False
        here, *nudged = (
            edges.ravel()[
                np.ravel_multi_index((rows + down, columns + right), edges.shape, mode="clip")
            ].mean()
            for down, right in ((0, 0), *_NUDGES_PX)
        )
        return bool(here > _PEAK * max(nudged))

    def alike(self, one: Mask, other: Mask) -> bool:
        apart = np.abs(self._mean(one) - self._mean(other))
        return bool(apart[0] < _SAME_LUMA and np.hypot(*apart[1:]) < _SAME_CHROMA)

    def skin_in(self, patch: Mask) -> Mask:
        """The pixels in and beside `patch` that have its colour, if that is a skin's."""
        chroma = self._mean(patch)[1:]
        if not ((chroma > _SKIN_CHROMA[0]) & (chroma < _SKIN_CHROMA[1])).all():
            return np.zeros_like(patch)
        skin = widened(patch, 3)
        skin[skin] = np.hypot(*(self._ycc[skin][:, 1:] - chroma).T) < _SAME_CHROMA
        return skin

    def hides_food(self, spot: Mask) -> bool:
        """Whether `spot` has the colour of the smooth glaze around it, and a texture of its own.

        A hand, a laptop or a warm plate differs from its surroundings, and the warmth that eaten
        food leaves behind is as smooth as they are.
        """
        core, ring = _core_and_ring(spot)
        if not (core.any() and ring.any() and self.alike(core, ring)):
            return False
        window = window_around(ring, 0)
        roughness = np.abs(cv2.Laplacian(self._ycc[window][..., 0], cv2.CV_32F))
        inner, outer = (np.percentile(roughness[part[window]], 75) for part in (core, ring))
        return bool(inner > _ROUGHER * max(outer, 2))

    def stands_out(self, spot: Mask) -> bool:
        """Whether `spot` is one plain colour and its surroundings another, like a drink's."""
        core, ring = _core_and_ring(spot)
        if not (core.any() and ring.any()) or self.alike(core, ring):
            return False
        return bool(np.std(self._ycc[core][:, 0]) < _SAME_LUMA / 2)

    def _mean(self, mask: Mask) -> Floats:
        return floats(cv2.mean(self._ycc, mask.view(np.uint8))[:3])


def _core_and_ring(spot: Mask) -> tuple[Mask, Mask]:
    return widened(spot, -2), widened(spot, 7) & ~widened(spot, 3)
