"""Weighed plates through the pipeline: to fit a rig's portions, and to score them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from bitelog.portioning import Portioning
from bitelog.recognition import Pipeline
from bitelog.weighed_plates import WeighedPlate
from diary.energy import energy_kcal
from diary.records import Amount
from diary.totals import sum_amounts
from sensors.frames import Frame
from vision.recogniser import View
from vision.training.portions import Weighing

KEPT_PX = 320


@dataclass(frozen=True)
class Estimate:
    truth: WeighedPlate
    mass_g: Amount  # 0 if no food was found
    kcal: Amount
    methods: str


@dataclass(frozen=True)
class Score:
    pictures: int
    error: float  # mean absolute error over the mean
    interval: tuple[float, float]  # 95%, from resampling plates
    relative_error: float  # the mean of each picture's own
    bias: float
    in_range: float


def compact_view(pipeline: Pipeline, frame: Frame) -> View:
    """With small masks, so that thousands fit in memory."""
    view = pipeline.recogniser.look(frame)
    shrink = min(KEPT_PX / max(frame.colour.shape), 1)
    masks = (
        cv2.resize(item.mask.astype(np.float32), None, None, shrink, shrink, cv2.INTER_AREA) >= 0.5
        for item in view.items
    )
    items = tuple(replace(i, mask=m) for i, m in zip(view.items, masks, strict=True) if m.any())
    scale = view.scale and replace(view.scale, focal_px=view.scale.focal_px * shrink)
    return View(view.scene, items, scale)


def weighings(
    portioning: Portioning, plates: Sequence[WeighedPlate], views: Sequence[View], *, raw: bool
) -> list[Weighing]:
    """Of the plates that show food and a scale. `raw` leaves out the shipped correction."""
    estimate = portioning.portions.by_size if raw else portioning.portions.estimated
    found = (
        Weighing(
            estimate(view, portioning.names(view))[1], view.scale.rig, p.mass_g, p.kcal, p.plate
        )
        for p, view in zip(plates, views, strict=True)
        if view.scale and view.items
    )
    return [weighing for weighing in found if weighing.servings.mass_g.sum() > 0]


def estimate(portioning: Portioning, plate: WeighedPlate, view: View) -> Estimate:
    foods, nothing = portioning.weigh(view), Amount(0, 0, 0)
    return Estimate(
        truth=plate,
        mass_g=sum_amounts(food.mass_g for food in foods) or nothing,
        kcal=sum_amounts(energy_kcal(f.nutrients.kcal or 0, f.mass_g) for f in foods) or nothing,
        methods=" ".join(sorted({food.method for food in foods})),
    )


def scores(estimates: Sequence[Estimate]) -> dict[str, Score]:
    cases = {
        "mass": [(e.truth.plate, e.truth.mass_g, e.mass_g) for e in estimates],
        "energy": [(e.truth.plate, e.truth.kcal, e.kcal) for e in estimates if e.truth.kcal],
    }
    return {name: score(known) for name, known in cases.items() if known}


def score(cases: Sequence[tuple[str, float, Amount]]) -> Score:
    """Each case is a plate's name, a truth and its estimate."""
    plate = np.unique([name for name, _, _ in cases], return_inverse=True)[1]
    truth, value, low, high = np.array([(t, a.value, a.low, a.high) for _, t, a in cases]).T
    misses, truths = np.bincount(plate, np.abs(value - truth)), np.bincount(plate, truth)
    draws = np.random.default_rng(0).integers(len(misses), size=(1000, len(misses)))
    least, most = np.quantile(misses[draws].sum(1) / truths[draws].sum(1), (0.025, 0.975))
    return Score(
        pictures=len(cases),
        error=float(misses.sum() / truths.sum()),
        interval=(float(least), float(most)),
        relative_error=float(np.abs(value / truth - 1).mean()),
        bias=float(value.sum() / truth.sum() - 1),
        in_range=float(((low <= truth) & (truth <= high)).mean()),
    )


def in_words(score: Score) -> str:
    low, high = score.interval
    return (
        f"error {score.error:.1%} of the mean ({low:.1%} to {high:.1%}), "
        f"{score.relative_error:.1%} a picture; bias {score.bias:+.0%}; "
        f"{score.in_range:.0%} of {score.pictures} within their range"
    )
