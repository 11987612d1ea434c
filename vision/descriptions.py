"""Dishes as vectors: SigLIP's, which words can be compared with, and the CNN's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from sensors.frames import Colour, Mask
from vision.networks import catalogue, inputs
from vision.networks.inputs import GRID, Floats

CONTEXT = 0.1  # of a dish's size, kept around it
MOST_IN_MOSAIC = 9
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


def describe_whole(colour: Colour, side: int = GRID) -> Description:
    return Description([colour], _embed(inputs.siglip_feed(colour, side)))


def describe_with_middle(colour: Colour, side: int) -> Description:
    """Two SigLIP vectors from one pass: the whole picture's, then its middle's."""
    middle = np.pad(np.ones((3, 3), np.float32), 1)
    feed = inputs.siglip_feed(colour, side, [middle, middle])
    feed["focus"][0] = 1
    return Description([colour], _embed(feed))


def describe_regions(colour: Colour, masks: Sequence[Mask]) -> Description:
    """Dishes are enlarged side by side into one picture, so a whole tray costs one pass."""
    crops = [_crop(colour, mask) for mask in masks]
    by_size = np.argsort([mask.sum() for mask in masks], kind="stable")
    vectors = np.empty((len(masks), 768), np.float32)
    for group in np.array_split(by_size, math.ceil(len(masks) / MOST_IN_MOSAIC)):
        mosaic, covers = _mosaic([crops[index] for index in group])
        vectors[group] = _embed(inputs.siglip_feed(mosaic, GRID, covers))
    return Description([picture for picture, _ in crops], vectors)


def _embed(feed: inputs.Feed) -> Floats:
    vectors: Floats = catalogue.session("siglip").run(None, feed)[0]
    return vectors


def _crop(colour: Colour, mask: Mask) -> tuple[Colour, Mask]:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    dx, dy = int(width * CONTEXT), int(height * CONTEXT)
    window = np.s_[max(y - dy, 0) : y + height + dy, max(x - dx, 0) : x + width + dx]
    return colour[window], mask[window]


def _mosaic(crops: Sequence[tuple[Colour, Mask]]) -> tuple[Colour, list[Floats]]:
    """`crops` run from small to large, and later rows hold fewer. Cells follow patch edges."""
    mosaic = np.zeros((GRID * 16, GRID * 16, 3), np.uint8)
    covers = np.zeros((len(crops), GRID * 16, GRID * 16), np.float32)
    rows = np.array_split(np.arange(len(crops)), round(math.sqrt(len(crops))))
    for row, (top, bottom) in zip(rows, _divide(len(rows)), strict=True):
        for index, (left, right) in zip(row, _divide(len(row)), strict=True):
            picture, mask = crops[index]
            size, cell = (right - left, bottom - top), np.s_[top:bottom, left:right]
            mosaic[cell] = inputs.resized(picture, *size)
            covers[index][cell] = cv2.resize(
                mask.astype(np.float32), size, interpolation=cv2.INTER_AREA
            )
    return mosaic, list(covers)


def _divide(parts: int) -> list[tuple[int, int]]:
    return list(pairwise(round(GRID * part / parts) * 16 for part in range(parts + 1)))
