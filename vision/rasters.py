"""Small operations on masks and maps that depth, heat and fusion share."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Mask

Floats = NDArray[np.float32]
Window = tuple[slice, slice]


def floats(values: object) -> Floats:
    return np.asarray(values, dtype=np.float32)


def disc(radius_px: int) -> NDArray[np.uint8]:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2))


def widened(mask: Mask, pixels: int) -> Mask:
    """Negative `pixels` narrow it."""
    change = cv2.dilate if pixels > 0 else cv2.erode
    return np.asarray(change(mask.view(np.uint8), disc(abs(pixels))) > 0)


def opened(mask: Mask, radius_px: int) -> Mask:
    return widened(widened(mask, -radius_px), radius_px)


def distance_to(mask: Mask) -> Floats:
    return floats(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3))


def nearest(values: Floats, known: Mask) -> tuple[Floats, Floats]:
    """For every cell, the value of the nearest known cell and the distance to it."""
    distance, source = cv2.distanceTransformWithLabels(
        (~known).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return values[known][source.astype(np.intp) - 1], floats(distance)


def smoothed(values: Floats, sigma_px: float) -> Floats:
    """A blur that skips NaN, and fills it where known values are near."""
    known = np.isfinite(values)
    total = cv2.GaussianBlur(np.where(known, values, np.float32(0)), (0, 0), sigma_px)
    weight = cv2.GaussianBlur(floats(known), (0, 0), sigma_px)
    return floats(total / np.where(weight > 0.1, weight, np.float32("nan")))


def resized(values: Floats, shape: tuple[int, ...]) -> Floats:
    method = cv2.INTER_AREA if values.shape[0] > shape[0] else cv2.INTER_LINEAR
    return floats(cv2.resize(values, (shape[1], shape[0]), interpolation=method))


def resized_mask(mask: Mask, shape: tuple[int, ...]) -> Mask:
    cover = cv2.resize(mask.view(np.uint8) * 255, shape[1::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(cover > 128)


def window_around(mask: Mask, margin_px: int) -> Window:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return (
        slice(max(top - margin_px, 0), top + height + margin_px),
        slice(max(left - margin_px, 0), left + width + margin_px),
    )


def pieces(mask: Mask, least_px: float, most_px: float = np.inf) -> Iterator[Mask]:
    """The connected parts of these sizes. Tracing them is several times quicker than labelling."""
    contours, family = cv2.findContours(
        mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
    )
    for index, contour in enumerate(contours):
        is_hole = family[0, index, 3] >= 0
        if not is_hole and least_px <= cv2.contourArea(contour) <= most_px:
            piece = np.zeros(mask.shape, np.uint8)
            cv2.drawContours(piece, contours, index, (1,), cv2.FILLED, hierarchy=family, maxLevel=1)
            yield piece.view(bool)


def touches_border(mask: Mask) -> bool:
    return bool(mask[[0, -1]].any() or mask[:, [0, -1]].any())
