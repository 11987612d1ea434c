"""Pictures with a label for every pixel, and the variations that a detector should shrug off."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Colour, Mask

BACKGROUND, UNKNOWN, SOME_FOOD = 0, 255, 254  # the rest number the dishes
WIDTH, HEIGHT = 448, 336


@dataclass(frozen=True)
class Sample:
    colour: Colour
    labels: NDArray[np.uint8]


def from_masks(colour: Colour, masks: list[Mask]) -> Sample:
    """Small dishes go on last, as a garnish lies on top."""
    labels = np.zeros(colour.shape[:2], np.uint8)
    for number, mask in enumerate(sorted(masks, key=np.count_nonzero, reverse=True), 1):
        labels[mask] = number
    return Sample(colour, labels)


def varied(sample: Sample, rng: np.random.Generator) -> Sample:
    sample = moved(sample, rng)
    return Sample(relit(sample.colour, rng), sample.labels)


def relit(colour: Colour, rng: np.random.Generator, grey_chance: float = 0.25) -> Colour:
    pixels = colour.astype(np.float32) / 255
    grey = pixels.mean(2, keepdims=True)
    if rng.random() < grey_chance:
        pixels = grey.repeat(3, 2)
    else:
        pixels = (grey + (pixels - grey) * rng.uniform(0.65, 1.2)) * rng.uniform(0.93, 1.07, 3)
        if rng.random() < 0.15:  # lamplight
            pixels *= np.array([1, 0.8, 0.6]) ** rng.uniform(-0.4, 1.3)
    pixels = pixels.clip(0, 1) ** rng.uniform(0.75, 1.35) * rng.uniform(0.65, 1.1)
    if rng.random() < 0.35:
        pixels = np.asarray(cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.5, 1.6)))
    noise = rng.normal(0, rng.uniform(0, 0.015), (*colour.shape[:2], 1))
    return ((pixels + noise) * 255).clip(0, 255).astype(np.uint8)


def moved(sample: Sample, rng: np.random.Generator) -> Sample:
    size = (WIDTH, HEIGHT)
    turns, mirror = int(rng.integers(4)) * (rng.random() < 0.4), int(rng.choice([1, -1]))
    colour, labels = (np.rot90(a, turns)[:, ::mirror] for a in (sample.colour, sample.labels))
    colour = np.asarray(cv2.resize(colour, size, interpolation=cv2.INTER_AREA), np.uint8)
    labels = np.asarray(cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    zoom = rng.uniform(0.55, 1.15)
    move = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), rng.normal(0, 8), zoom).astype(float)
    move[:, 2] += rng.uniform(-0.5, 0.5, 2) * size * max(1 - zoom, 0.1)
    surround = (rng.uniform(20, 235) + rng.normal(0, 12, 3)).tolist()
    return Sample(
        np.asarray(cv2.warpAffine(colour, move, size, borderValue=surround)),
        np.asarray(cv2.warpAffine(labels, move, size, flags=cv2.INTER_NEAREST)),
    )
