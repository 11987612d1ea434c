"""Splits a picture into one region a dish, before any is named."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from sensors.frames import Colour, Mask
from vision.errors import VisionError
from vision.networks import catalogue, inputs

SHIPPED_DETECTOR = catalogue.SHIPPED / "detector.onnx"
PATCHES = 432
DETAIL = 4  # cells along a patch's side
PLACE_WEIGHT = 0.15  # embedding units a patch: far-apart cells lean towards being two dishes
SAME_DISH_DISTANCE = 4.0  # squared; two cells this far apart are as likely one dish as two
CUT = 0.5  # clusters whose cells are this likely to be of different dishes stay apart
CLUSTERED_CELLS = 500
SMALLEST_DISH_CELLS = 20
SMALLEST_PIECE_CELLS = 5
MOST_DISHES = 16


@dataclass(frozen=True)
class Region:
    mask: Mask
    certainty: float  # that this is one dish, whatever its name


def head_feed(colour: Colour) -> inputs.Feed:
    columns, rows = inputs.grid_of(colour, PATCHES)
    (features,) = catalogue.session("dino").run(None, inputs.dino_feed(colour, columns, rows))
    pixels = inputs.standardised(inputs.resized(colour, columns * DETAIL, rows * DETAIL))
    return {
        "features": features.reshape(1, rows, columns, -1).transpose(0, 3, 1, 2),
        "pixels": pixels[None].transpose(0, 3, 1, 2),
    }


class Detector:
    def __init__(self, weights: Path = SHIPPED_DETECTOR) -> None:
        try:
            self._head = catalogue.open_session(weights)
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise VisionError(f"{weights} is damaged. Run `bitelog train` again.") from error

    def find(self, colour: Colour) -> list[Region]:
        (maps,) = self._head.run(None, head_feed(colour))
        return regions_from_maps(maps[0], colour.shape[1], colour.shape[0])


def regions_from_maps(maps: inputs.Floats, width: int, height: int) -> list[Region]:
    food_logits = maps[0]
    is_food = food_logits > 0
    if is_food.sum() < SMALLEST_DISH_CELLS:
        return []
    points = maps[1:].transpose(1, 2, 0).copy()
    points[..., :2] += np.indices(is_food.shape)[::-1].transpose(1, 2, 0) * (PLACE_WEIGHT / DETAIL)
    centres = _dish_centres(points[is_food])
    distances = np.square(points[None] - centres[:, None, None]).sum(3)
    nearest = distances.argmin(0)

    regions = []
    for dish, distance in enumerate(distances):
        cells = _without_specks(is_food & (nearest == dish))
        if cells.sum() < SMALLEST_DISH_CELLS:
            continue
        # Thresholding smooth margins after enlarging puts the edge between the cells.
        rival = np.delete(distances, dish, 0).min(0, initial=np.inf)
        margin = np.minimum(food_logits, rival - distance).clip(-4, 4)
        margin = np.where(cells, margin, -np.abs(margin))
        mask = cv2.resize(margin, (width, height), interpolation=cv2.INTER_LINEAR) > 0
        belonging = _same_dish(distance[cells]) / (1 + np.exp(-food_logits[cells]))
        if mask.any():  # the smallest regions are crumbs as often as dishes
            regions.append(
                Region(mask, float(belonging.sum() / (cells.sum() + SMALLEST_DISH_CELLS)))
            )
    return regions


def _dish_centres(points: inputs.Floats) -> inputs.Floats:
    drawn = points[np.linspace(0, len(points) - 1, min(len(points), CLUSTERED_CELLS)).astype(int)]
    squared = np.square(drawn).sum(1)
    distances = (squared[:, None] + squared - 2 * drawn @ drawn.T).clip(0)
    apart = 1 - _same_dish(distances[np.triu_indices(len(drawn), 1)])
    clusters = fcluster(linkage(apart, "average"), CUT, "distance")
    sizes = np.bincount(clusters) * len(points) / len(drawn)
    largest = np.argsort(-sizes)[:MOST_DISHES]
    kept = [c for c in largest if sizes[c] >= SMALLEST_DISH_CELLS] or largest[:1]
    return np.array([drawn[clusters == cluster].mean(0) for cluster in kept])


def _same_dish(distances: inputs.Floats) -> inputs.Floats:
    return np.asarray(1 / (1 + ((distances + 0.2) / SAME_DISH_DISTANCE) ** 4))


def _without_specks(cells: Mask) -> Mask:
    """A speck far from its dish would stretch the dish's box."""
    pieces = cv2.connectedComponents(cells.astype(np.uint8))[1].astype(np.intp)
    sizes = np.bincount(pieces[cells], minlength=pieces.max() + 1)
    return (sizes >= max(SMALLEST_PIECE_CELLS, 0.06 * sizes.max()))[pieces]
