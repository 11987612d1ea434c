"""Dishes as vectors: SigLIP's, which words can be compared with, and the CNN's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from sensors.frames import Colour, Mask
from vision.networks import catalogue, inputs
from vision.networks.inputs import GRID, Floats

DISH_PATCHES = 10  # along a side: half the cost of a full pass
CONTEXT = 0.1  # of a dish's size, kept around it
SQUAREST = 0.8  # a crop's short side is at least this share of its long one
SURROUNDINGS_SAY = 0.15
CLOSER_SAY = 2
PLATE_GREY = 220
CNN_SIDE = 96


@dataclass(frozen=True)
class Description:
    siglip: Floats
    _run_cnn: Callable[[], Floats]  # only when asked, and once

    @property
    def cnn(self) -> Floats:
        return self._run_cnn()


def describe(
    pictures: Sequence[Colour], side: int = GRID, focus: Sequence[Floats] = ()
) -> Description:
    @cache
    def run_cnn() -> Floats:
        feed = inputs.convnext_feed(pictures, CNN_SIDE, CNN_SIDE)
        features: Floats = catalogue.session("convnext").run(["features"], feed)[0]
        return features

    feed = inputs.siglip_feed(pictures, side, focus)
    return Description(catalogue.session("siglip").run(None, feed)[0], run_cnn)


def describe_regions(colour: Colour, masks: Sequence[Mask]) -> Description:
    """Each dish keeps its plate, but its neighbours are painted out: they would lend it names."""
    food = np.asarray(np.any(masks, 0))
    pictures, focus = zip(
        *(_cut_out(colour, mask, food, DISH_PATCHES) for mask in masks), strict=True
    )
    return describe(pictures, DISH_PATCHES, focus)


def looked_closer(
    first: Description, colour: Colour, masks: Sequence[Mask], which: Sequence[int]
) -> Description:
    """Adds a second opinion on some dishes: at full size, and mirrored to err differently."""
    food, siglip = np.asarray(np.any(masks, 0)), first.siglip.copy()
    for index in which:
        picture, focus = _cut_out(colour, masks[index], food, GRID)
        closer = describe([picture[:, ::-1]], GRID, [focus[:, ::-1]])
        both = siglip[index] + CLOSER_SAY * closer.siglip[0]
        siglip[index] = both / np.linalg.norm(both)
    return replace(first, siglip=siglip)


def _cut_out(colour: Colour, mask: Mask, food: Mask, patches: int) -> tuple[Colour, Floats]:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    dx, dy = (
        int((max(own, SQUAREST * other) * (1 + 2 * CONTEXT) - own) / 2)
        for own, other in ((width, height), (height, width))
    )
    window = np.s_[max(y - dy, 0) : y + height + dy, max(x - dx, 0) : x + width + dx]
    side = patches * 16
    own, every = (cv2.resize(m[window].astype(np.float32), (side, side)) for m in (mask, food))
    others = cv2.GaussianBlur(every - own, (0, 0), 2)[..., None]
    picture = inputs.resized(colour[window], side, side) * (1 - others) + PLATE_GREY * others
    return picture.astype(np.uint8), np.asarray(SURROUNDINGS_SAY + own, np.float32)
