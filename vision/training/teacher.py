"""Model-labelled food masks, for pictures whose labels are missing or incomplete.

A linear probe on DINOv2 is too simple to learn its training set's omissions, so it still sees
food where a labeller skipped some. GrabCut then moves its coarse edge onto the real one.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sensors.frames import Colour, Mask
from vision.networks.inputs import Floats
from vision.regions import DETAIL
from vision.training.detector import Encoded
from vision.training.dishes import grab_cut
from vision.training.samples import BACKGROUND, UNKNOWN

LIKELY, SURE, UNLIKELY = 0.4, 0.6, 0.2


class Teacher:
    def __init__(self, samples: Sequence[Encoded]) -> None:
        x = torch.cat([_patch_rows(sample) for sample in samples])
        shares = (functional.avg_pool2d((s.labels[None] > 0).float(), DETAIL) for s in samples)
        y = torch.cat([share.flatten() for share in shares])
        ridge = 0.01 * len(x) * torch.eye(x.shape[1])
        self._weights = torch.linalg.solve(x.T @ x + ridge, x.T @ y)

    def excuse_omissions(self, sample: Encoded) -> None:
        """Unlabelled cells that look like food, away from any label, count for neither side."""
        labels = sample.labels.numpy()
        clear = cv2.erode((labels == BACKGROUND).astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
        labels[clear & (self._foodness(sample, labels.shape) > LIKELY - 0.05)] = UNKNOWN

    def food_mask(self, colour: Colour, sample: Encoded) -> Mask:
        small = np.asarray(cv2.pyrDown(colour), np.uint8)
        foodness = self._foodness(sample, small.shape)
        states = np.array([cv2.GC_BGD, cv2.GC_PR_BGD, cv2.GC_PR_FGD, cv2.GC_FGD], np.uint8)
        guess = states[np.digitize(foodness, [UNLIKELY, LIKELY, SURE])]
        return cv2.resize(grab_cut(small, guess).astype(np.float32), colour.shape[1::-1]) > 0.5

    def _foodness(self, sample: Encoded, shape: Sequence[int]) -> Floats:
        coarse = (_patch_rows(sample) @ self._weights).view(sample.features.shape[1:]).numpy()
        return np.asarray(cv2.resize(coarse, (shape[1], shape[0])))


def _patch_rows(sample: Encoded) -> Tensor:
    last_layer = sample.features.chunk(2)[1]
    return functional.pad(last_layer.flatten(1).T.float(), (0, 1), value=1)
