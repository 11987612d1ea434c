"""Pictures and regions, cut and scaled into what each network takes."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Colour

Feed = dict[str, NDArray[Any]]
Floats = NDArray[np.float32]
IMAGENET_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
IMAGENET_SPREAD = np.array([58.395, 57.12, 57.375], np.float32)
GRID = 14  # SigLIP's patches along a side
# SigLIP 2 B/16 uses the patches at these positions as scratch space, whatever they show.
REGISTERS = [1, 13, 28, 41, 55, 153, 167]


def resized(picture: NDArray[Any], width: int, height: int) -> NDArray[Any]:
    shrinking = width < picture.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=method)


def grid_of(picture: NDArray[Any], cells: int) -> tuple[int, int]:
    """Columns and rows of about so many square cells over the picture."""
    aspect = min(max(picture.shape[1] / picture.shape[0], 1 / 3), 3)
    rows = round(math.sqrt(cells / aspect))
    return round(cells / rows), rows


def standardised(picture: Colour) -> Floats:
    return (picture.astype(np.float32) - IMAGENET_MEAN) / IMAGENET_SPREAD


def convnext_feed(pictures: Sequence[Colour], width: int, height: int) -> Feed:
    return {"pictures": np.stack([standardised(resized(p, width, height)) for p in pictures])}


def dino_feed(picture: Colour, columns: int, rows: int) -> Feed:
    pixels = standardised(resized(picture, columns * 14, rows * 14))
    return {
        "patches": _patches(pixels, 14)[None],
        "rows": _resampler(37, rows),
        "columns": _resampler(37, columns),
    }


def siglip_feed(pictures: Sequence[Colour], side: int = GRID, focus: Sequence[Floats] = ()) -> Feed:
    """Each picture as `side` x `side` patches. Its `focus` weighs the parts of it that count.

    A smaller picture keeps the middle positions as they were learnt: stretching them, as is usual,
    ruins this model. So does leaving out its registers.
    """
    tiles = np.stack([_patches(resized(p, side * 16, side * 16), 16) for p in pictures])
    patches = tiles.astype(np.float32) / 127.5 - 1
    axis = np.arange(side) + (GRID - side + 1) // 2
    places = (axis[:, None] * GRID + axis).ravel()
    own_places = GRID**2 + np.arange(len(REGISTERS))
    if side == GRID:
        places[REGISTERS] = own_places
    else:
        rows, columns = np.array(np.divmod(REGISTERS, GRID)) * side // GRID
        patches = np.concatenate([patches, patches[:, rows * side + columns]], 1)
        places = np.concatenate([places, own_places])
    weights = np.full(patches.shape[:2], 1e-9 if focus else 1, np.float32)
    for row, cover in zip(weights, focus, strict=False):
        row[: side**2] += cv2.resize(cover, (side, side), interpolation=cv2.INTER_AREA).ravel()
    return {"patches": patches, "places": places, "focus": weights[..., None]}


def _patches(pixels: NDArray[Any], size: int) -> NDArray[Any]:
    rows, columns = pixels.shape[0] // size, pixels.shape[1] // size
    tiles = pixels.reshape(rows, size, columns, size, 3).transpose(0, 2, 4, 1, 3)
    return tiles.reshape(rows * columns, -1)


def _resampler(learnt: int, wanted: int) -> NDArray[Any]:
    identity = np.eye(learnt, dtype=np.float32)
    return cv2.resize(identity, (learnt, wanted), interpolation=cv2.INTER_CUBIC)
