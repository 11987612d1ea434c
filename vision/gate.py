"""Is there food? The CNN turns most frames away at a glance; SigLIP settles the doubtful ones."""

from enum import StrEnum

import numpy as np

from sensors.frames import Colour
from vision import phrases
from vision.descriptions import Description
from vision.networks import catalogue, inputs, text
from vision.networks.inputs import Floats

# ImageNet's dishes, produce and drinks (958 is hay), then its tableware and cookware.
MEAL_CLASSES = [*range(923, 958), *range(959, 970), 415, 987, 998]
MEAL_CLASSES += [441, 504, 521, 532, 544, 567, 572, 618, 659, 725, 809, 813, 868, 909, 910]
GLANCE_CELLS = 12  # of 32 pixels
UNLIKELY, LIKELY = 0.058, 0.15


class Scene(StrEnum):
    FOOD = "food"
    TABLEWARE = "tableware"  # and no food
    OTHER = "other"


def glance(colour: Colour) -> float:
    """The share of the CNN's belief that goes to meals.

    Square roots let many weak votes count: most dishes have no ImageNet class of their own.
    """
    columns, rows = inputs.grid_of(colour, GLANCE_CELLS)
    feed = inputs.convnext_feed([colour], columns * 32, rows * 32)
    votes = np.sqrt(catalogue.session("convnext").run(["imagenet"], feed)[0][0])
    return float(votes[MEAL_CLASSES].sum() / votes.sum())


def scenes(description: Description, dish_fit: Floats, benefit_of_doubt: float) -> list[Scene]:
    """What each description shows. `dish_fit` is the logit of the named food that fits it best."""
    food, tableware, other = (
        (text.SCALE * description.siglip @ text.embed(group).T).max(1)
        for group in (phrases.FOOD_SCENES, phrases.TABLEWARE, phrases.OTHER_THINGS)
    )
    food = np.maximum(food, dish_fit) + benefit_of_doubt
    return [list(Scene)[best] for best in np.argmax([food, tableware, other], 0)]
