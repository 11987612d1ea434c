"""New dishes from a few photos each, with no training run."""

from collections.abc import Sequence
from pathlib import Path

from sensors.frames import Colour
from sensors.pictures import read_frame
from vision.descriptions import DISH_PATCHES, describe
from vision.errors import VisionError
from vision.labels.folders import class_folders
from vision.lessons import Lesson, Seen, learn

MOST_PHOTOS = 2000


def learn_examples(folder: Path, known: Sequence[str]) -> Lesson:
    photos = [(name, path) for name, paths in class_folders(folder).items() for path in paths]
    if len(photos) > MOST_PHOTOS:
        raise VisionError(f"{folder} holds over {MOST_PHOTOS} photos. Use `bitelog train` on it.")
    seen = (study_photo(name, read_frame(path, 640).colour) for name, path in photos)
    return learn([one for looks in seen for one in looks], known)


def study_photo(name: str, colour: Colour) -> list[Seen]:
    """The photo as a whole, and its middle, as a dish on a tray would be cut out."""
    top, left = (side // 6 for side in colour.shape[:2])
    description = describe([colour, colour[top : -top or None, left : -left or None]], DISH_PATCHES)
    return [Seen(name, *pair) for pair in zip(description.siglip, description.cnn, strict=True)]
