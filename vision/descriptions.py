"""Dishes as vectors: SigLIP's, which words can be compared with, and the CNN's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sensors.frames import Colour, Mask
from vision.networks import catalogue, inputs
from vision.networks.inputs import GRID, Floats

DISH_PATCHES = 10  # along a side: half the cost of a full pass
CONTEXT = 0.1  # of a dish's size, kept around it
SQUAREST = 0.8  # a crop's short side is at least this share of its long one
SURROUNDINGS_SAY = 0.15
PLATE_GREY = 220
CNN_SIDE = 96


@dataclass(frozen=True)
class Description:
    pictures: Sequence[Colour]  # one crop a dish
    siglip: Floats

    @cached_property
    def cnn(self) -> Floats:
        feed = inputs.convnext_feed(self.pictures, CNN_SIDE, CNN_SIDE)
        features: Floats = catalogue.session("convnext").run(["features"], feed)[0]
        return features


def describe(
    pictures: Sequence[Colour], side: int = GRID, focus: Sequence[Floats] = ()
) -> Description:
    feed = inputs.siglip_feed(pictures, side, focus)
    return Description(pictures, catalogue.session("siglip").run(None, feed)[0])


def describe_regions(colour: Colour, masks: Sequence[Mask]) -> Description:
    """Each dish keeps its plate, but its neighbours are painted out: they would lend it names."""
    food = np.asarray(np.any(masks, 0))
    pictures, covers = zip(*(_cut_out(colour, mask, food) for mask in masks), strict=True)
    return describe(pictures, DISH_PATCHES, [SURROUNDINGS_SAY + cover for cover in covers])


def _cut_out(colour: Colour, mask: Mask, food: Mask) -> tuple[Colour, Floats]:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    dx, dy = (
        int((max(own, SQUAREST * other) * (1 + 2 * CONTEXT) - own) / 2)
        for own, other in ((width, height), (height, width))
    )
    window = np.s_[max(y - dy, 0) : y + height + dy, max(x - dx, 0) : x + width + dx]
    side = DISH_PATCHES * 16
    own, every = (cv2.resize(m[window].astype(np.float32), (side, side)) for m in (mask, food))
    others = cv2.GaussianBlur(every - own, (0, 0), 2)[..., None]
    picture = inputs.resized(colour[window], side, side) * (1 - others) + PLATE_GREY * others
    return picture.astype(np.uint8), np.asarray(own, np.float32)
