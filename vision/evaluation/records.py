"""What goes into an evaluation and what comes out."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vision.labels.records import Box


@dataclass(frozen=True)
class Found:
    """One predicted item, in pixels of the full upright picture, whose corner is at 0, 0."""

    candidates: tuple[str, ...]  # best first
    confidence: float
    box: Box
    outline: Sequence[Sequence[Sequence[float]]] = ()  # polygons of x, y corners, each filled

    @property
    def name(self) -> str:
        return self.candidates[0] if self.candidates else "(unnamed)"


@dataclass(frozen=True)
class Estimate:
    value: float  # over all pictures
    interval: tuple[float, float] | None  # 95%, by resampling pictures
    fold_mean: float | None
    fold_sd: float | None  # None unless two folds have a value


@dataclass(frozen=True)
class Scores:
    """Shares from 0 to 1. None: the labels cannot say, or there was nothing to divide by.

    Precision, recall and F1 need the right name and, where there are boxes, an IoU of 0.5.
    """

    top1: Estimate | None
    top5: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None
    box_ap50: Estimate | None  # overall: the mean over the labelled classes, or mAP@0.5
    mask_iou: Estimate | None  # overall: the mean over the labelled classes


@dataclass(frozen=True)
class OverallScores(Scores):
    class_mean_top1: Estimate | None
    class_mean_f1: Estimate | None
    food_pixel_iou: Estimate | None
    finding_f1: Estimate | None  # names ignored


@dataclass(frozen=True)
class Curve:
    """One point for each confidence threshold, strictest first."""

    recall: tuple[float, ...]
    precision: tuple[float, ...]


@dataclass(frozen=True)
class ClassReport:
    name: str
    labelled: int  # pictures whose labels hold the class
    found: int  # pictures in which it was reported
    scores: Scores
    curve: Curve


@dataclass(frozen=True)
class Report:
    pictures: int
    folds: int
    objects: int | None  # None for class folders
    matched_objects: int | None  # those that top-1 and top-5 rest on
    overall: OverallScores
    classes: tuple[ClassReport, ...]  # the labelled ones, then those that were only reported
    curve: Curve  # all classes pooled
    confusion: Mapping[tuple[str | None, str | None], int]  # labelled, found; None: nothing there


def comparable(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())
