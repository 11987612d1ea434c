"""A labelled picture as one mask a dish."""

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Colour, Mask
from vision.labels.records import LabelledPicture


def dish_masks(picture: LabelledPicture, colour: Colour) -> dict[str, Mask]:
    """Pieces of one food are one dish. A label that is only a box gets a model-made outline."""
    height, width = colour.shape[:2]
    masks: dict[str, Mask] = {}
    for labelled in picture.objects:
        mask = picture.mask_of(labelled, (width, height))
        if mask is None:
            mask = _outline_in(colour, np.array(labelled.box) * width / picture.size[0])
        masks[labelled.name] = masks.get(labelled.name, False) | mask
    return {name: mask for name, mask in masks.items() if mask.any()}


def grab_cut(colour: Colour, guess: NDArray[np.uint8]) -> Mask:
    """Moves a rough guess (OpenCV's GC_ states) onto the colour edges."""
    food = np.isin(guess, (cv2.GC_FGD, cv2.GC_PR_FGD))
    if food.any() and not food.all():
        models = np.zeros((1, 65)), np.zeros((1, 65))
        cv2.grabCut(colour, guess, (0, 0, 0, 0), *models, 2, cv2.GC_INIT_WITH_MASK)
    return np.isin(guess, (cv2.GC_FGD, cv2.GC_PR_FGD))


def _outline_in(colour: Colour, box: NDArray[np.float64]) -> Mask:
    small = np.asarray(cv2.pyrDown(colour), np.uint8)
    x0, y0, x1, y1 = (box / 2).round().astype(int).tolist()
    guess = np.full(small.shape[:2], cv2.GC_BGD, np.uint8)
    guess[y0 : y1 + 1, x0 : x1 + 1] = cv2.GC_PR_BGD
    for share, state in ((1, cv2.GC_PR_FGD), (0.5, cv2.GC_FGD)):
        axes = ((x1 - x0) * share, (y1 - y0) * share)
        cv2.ellipse(guess, (((x0 + x1) / 2, (y0 + y1) / 2), axes, 0), state, -1)
    return cv2.resize(grab_cut(small, guess).astype(np.float32), colour.shape[1::-1]) > 0.5
