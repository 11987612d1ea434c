"""Fits the classifier, and the detector where the labels locate dishes, to a study's pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from rich.progress import Progress

from sensors.pictures import read_frame
from vision.errors import VisionError
from vision.evaluation.records import comparable
from vision.labels.records import LabelledPicture
from vision.lessons import SHIPPED_LESSON, Seen, learn
from vision.regions import SHIPPED_DETECTOR
from vision.training import classifier, samples
from vision.training.dishes import dish_masks

if TYPE_CHECKING:
    from vision.training.detector import Encoded

MOST_PICTURES = 20_000
# Few pictures are each seen in more ways, so that the work stays about the same.
VIEWS_WANTED, MOST_VIEWS = 200, 4
MOST_DETECTOR_PICTURES = 2000  # 0.7 MB each while training
STEPS_A_SAMPLE, MOST_STEPS = 2, 1500
OWN_SHARE = 0.7  # the rest stays the shipped detector, so that it does not forget drinks


@dataclass(frozen=True)
class Material:
    """What one picture teaches. The slow networks are done with it, so folds can share it."""

    seen: list[Seen]
    encoded: list["Encoded"]


def gather(pictures: Sequence[LabelledPicture], progress: Progress) -> list[Material]:
    if len(pictures) > MOST_PICTURES:
        raise VisionError(f"Training takes at most {MOST_PICTURES:,} pictures. Use a part of them.")
    rng = np.random.default_rng(0)
    views = min(max(VIEWS_WANTED // len(pictures), 1), MOST_VIEWS)
    for_detector = set(rng.permutation(len(pictures))[:MOST_DETECTOR_PICTURES].tolist())
    tracked = progress.track(_spelled_alike(pictures), description="Reading pictures")
    return [
        Material(
            classifier.study(picture, views, rng),
            _encoded(picture, views, rng) if index in for_detector else [],
        )
        for index, picture in enumerate(tracked)
    ]


def fit(
    materials: Sequence[Material], known: Sequence[str], out: Path, progress: Progress
) -> list[Path]:
    """Files in `out` are replaced only when all is done."""
    seen = [one for material in materials for one in material.seen]
    if not seen:
        raise VisionError("No picture has a labelled dish to learn from.")
    with TemporaryDirectory(dir=out, prefix=".") as scratch:
        learn(seen, known).save(Path(scratch, SHIPPED_LESSON.name))
        if encoded := [one for material in materials for one in material.encoded]:
            _fit_detector(encoded, Path(scratch, SHIPPED_DETECTOR.name), progress)
        else:  # an earlier run's detector would go on being used beside the new classifier
            (out / SHIPPED_DETECTOR.name).unlink(missing_ok=True)
        made = sorted(Path(scratch).iterdir())
        for path in made:
            path.chmod(0o600)
        return [path.replace(out / path.name) for path in made]


def _spelled_alike(pictures: Sequence[LabelledPicture]) -> list[LabelledPicture]:
    """Names are typed box by box. "Rice" and "rice" would be learnt as rival dishes."""
    spellings: dict[str, str] = {}

    def first(name: str) -> str:
        return spellings.setdefault(comparable(name), name)

    return [
        replace(
            picture,
            objects=tuple(replace(obj, name=first(obj.name)) for obj in picture.objects),
            whole_name=picture.whole_name and first(picture.whole_name),
        )
        for picture in pictures
    ]


def _encoded(picture: LabelledPicture, views: int, rng: np.random.Generator) -> list["Encoded"]:
    if picture.whole_name:
        return []
    from vision.training import detector

    colour = read_frame(picture.path, classifier.LONGEST_SIDE).colour
    sample = samples.from_masks(colour, list(dish_masks(picture, colour).values()))
    return [detector.encode(samples.varied(sample, rng)) for _ in range(views)]


def _fit_detector(encoded: list["Encoded"], path: Path, progress: Progress) -> None:
    import torch

    from vision.training import detector

    torch.manual_seed(0)
    head, shipped = detector.load(SHIPPED_DETECTOR), detector.load(SHIPPED_DETECTOR)
    steps = min(STEPS_A_SAMPLE * len(encoded) + 20, MOST_STEPS)
    detector.fit(head, encoded, steps, 1e-3, lambda s: progress.track(s, description="Detector"))
    with torch.no_grad():
        for own, original in zip(head.parameters(), shipped.parameters(), strict=True):
            own.lerp_(original, 1 - OWN_SHARE)
    detector.save(head, path)
