"""Adds the pictures' tallies up into a report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import get_args

import numpy as np

from vision.errors import VisionError
from vision.evaluation.ranking import average_precision, curve
from vision.evaluation.records import ClassReport, Found, OverallScores, Report, Scores, comparable
from vision.evaluation.resampling import Resampling, Values, share
from vision.evaluation.tally import Claim, ClassCount, PictureCount, Tally, tally_picture
from vision.labels.records import LabelledPicture


def score(
    truth: Sequence[LabelledPicture],
    found: Sequence[Sequence[Found]],
    folds: Sequence[Sequence[int]],
) -> Report:
    """`found[i]` holds the items of `truth[i]`; each fold lists picture indices."""
    if not truth:
        raise VisionError("there are no labelled pictures to score")
    boxed = truth[0].whole_name is None
    if any((picture.whole_name is None) != boxed for picture in truth):
        raise VisionError("class folders and boxes cannot be scored together; score each apart")
    objects = [obj for picture in truth for obj in picture.objects]
    with_masks = any(obj.outline for obj in objects)
    tallies = [tally_picture(*pair, with_masks) for pair in zip(truth, found, strict=True)]
    spellings = _spellings(truth, found)
    resampling = Resampling(len(truth), folds)
    sums = _Sums(tallies, resampling.weights)
    by_class = sums.class_scores(boxed)
    overall = sums.overall_scores(by_class)
    labelled, reported = sums.by_class["labelled"][0], sums.by_class["found"][0]
    confusion = Counter(pair for tally in tallies for pair in tally.confusion.elements())
    return Report(
        pictures=len(truth),
        folds=len(folds),
        objects=len(objects) if boxed else None,
        matched_objects=int(sums.by_class["named"][0].sum()) if boxed else None,
        overall=OverallScores(**{key: resampling.estimate(v) for key, v in overall.items()}),
        classes=tuple(
            ClassReport(
                spellings[name],
                int(labelled[i]),
                int(reported[i]),
                Scores(**{key: resampling.estimate(v[:, i]) for key, v in by_class.items()}),
                curve(sums.claims[name], labelled[i], len(truth)),
            )
            for i, name in enumerate(sums.names)
        ),
        curve=curve([c for each in sums.claims.values() for c in each], labelled.sum(), len(truth)),
        confusion={
            (true and spellings[true], given and spellings[given]): count
            for (true, given), count in confusion.items()
        },
    )


class _Sums:
    """Tallies added up under each row of picture weights. Class arrays are rows x `names`."""

    def __init__(self, tallies: Sequence[Tally], weights: Values) -> None:
        self._tallies, self._weights = tallies, weights
        self.claims: defaultdict[str, list[tuple[int, Claim]]] = defaultdict(list)
        for picture, tally in enumerate(tallies):
            for claim in tally.claims:
                self.claims[claim.name].append((picture, claim))
        labelled = {name for tally in tallies for name in tally.by_class["labelled"]}
        self.names = sorted(labelled) + sorted(self.claims.keys() - labelled)
        self.by_class = {count: self._by_class(count) for count in get_args(ClassCount)}

    def class_scores(self, boxed: bool) -> dict[str, Values]:
        sums = self.by_class
        box_ap = np.full_like(sums["labelled"], np.nan)
        for i, name in enumerate(self.names if boxed else []):
            box_ap[:, i] = average_precision(
                self.claims[name], sums["labelled"][:, i], self._weights
            )
        mask_iou = share(sums["shared_px"], sums["union_px"])
        return _shares(sums) | {"box_ap50": box_ap, "mask_iou": mask_iou}

    def overall_scores(self, by_class: dict[str, Values]) -> dict[str, Values]:
        def class_mean(key: str) -> Values:
            counted = (self.by_class["labelled"] > 0) & ~np.isnan(by_class[key])
            return share(np.where(counted, by_class[key], 0).sum(axis=1), counted.sum(axis=1))

        def total(count: PictureCount) -> Values:
            amounts: Values = np.array([t.names_ignored[count] for t in self._tallies], float)
            return self._weights @ amounts

        return _shares({count: sums.sum(axis=1) for count, sums in self.by_class.items()}) | {
            "box_ap50": class_mean("box_ap50"),
            "mask_iou": class_mean("mask_iou"),
            "class_mean_top1": class_mean("top1"),
            "class_mean_f1": class_mean("f1"),
            "food_pixel_iou": share(total("shared_px"), total("union_px")),
            "finding_f1": share(2 * total("pairs"), total("dishes") + total("items")),
        }

    def _by_class(self, count: ClassCount) -> Values:
        pictures: defaultdict[str, dict[int, int]] = defaultdict(dict)
        for picture, tally in enumerate(self._tallies):
            for name, amount in tally.by_class[count].items():
                pictures[name][picture] = amount
        sums = np.zeros((len(self._weights), len(self.names)))
        for i, amounts in enumerate(pictures[name] for name in self.names):
            sums[:, i] = self._weights[:, list(amounts)] @ np.array(list(amounts.values()), float)
        return sums


def _shares(sums: dict[ClassCount, Values]) -> dict[str, Values]:
    return {
        "top1": share(sums["top1"], sums["named"]),
        "top5": share(sums["top5"], sums["named"]),
        "precision": share(sums["hits"], sums["found"]),
        "recall": share(sums["hits"], sums["labelled"]),
        "f1": share(2 * sums["hits"], sums["labelled"] + sums["found"]),
    }


def _spellings(
    truth: Sequence[LabelledPicture], found: Sequence[Sequence[Found]]
) -> dict[str, str]:
    """Each name as the labels first spell it, or else as the results do."""
    names = [picture.whole_name for picture in truth if picture.whole_name is not None]
    names += [obj.name for picture in truth for obj in picture.objects]
    names += [item.name for items in found for item in items]
    return {comparable(name): name for name in reversed(names)}
