"""Describes labelled dishes, plain and augmented, for the classifier to learn from."""

import numpy as np

from sensors.frames import Colour, Mask
from sensors.pictures import read_frame
from vision.descriptions import describe_regions
from vision.examples import study_photo
from vision.labels.records import LabelledPicture
from vision.lessons import Seen
from vision.training.dishes import dish_masks
from vision.training.samples import relit

LONGEST_SIDE = 800


def study(picture: LabelledPicture, views: int, rng: np.random.Generator) -> list[Seen]:
    """The first view is the picture as it is."""
    colour = read_frame(picture.path, LONGEST_SIDE).colour
    masks = dish_masks(picture, colour)
    seen = []
    for view in range(views):
        shown, regions = (
            _augmented(colour, list(masks.values()), rng) if view else (colour, [*masks.values()])
        )
        if picture.whole_name:
            seen += study_photo(picture.whole_name, _cropped(shown, rng) if view else shown)
        elif regions:
            description = describe_regions(shown, regions)
            seen += map(Seen, masks, description.siglip, description.cnn)
    return seen


def _augmented(
    colour: Colour, masks: list[Mask], rng: np.random.Generator
) -> tuple[Colour, list[Mask]]:
    turns = int(rng.integers(4)) if masks else 0  # a whole photo may be a side view
    turned = [np.ascontiguousarray(np.rot90(layer, turns)[:, ::-1]) for layer in masks]
    return relit(np.rot90(colour, turns)[:, ::-1], rng, grey_chance=0), turned


def _cropped(colour: Colour, rng: np.random.Generator) -> Colour:
    top, bottom, left, right = (rng.uniform(0, 0.15, 4) * np.repeat(colour.shape[:2], 2)).astype(
        int
    )
    return colour[top : colour.shape[0] - bottom, left : colour.shape[1] - right]
