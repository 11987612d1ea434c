"""The Nutrition5k sample as weighed plates, and the correction that ships from it."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rich.progress import track

from bitelog import portion_study
from bitelog.recognition import Pipeline, Recognition
from bitelog.weighed_plates import NUTRITION5K_CAMERA, WeighedPlate
from vision.corrections import SHIPPED_CORRECTION, Correction
from vision.recogniser import View
from vision.training.portions import fit_weighings


def sample(data: Path) -> tuple[list[WeighedPlate], set[str]]:
    """Also the plates with depth, which no shipped weight may see."""
    folder = data / "rgbd/nutrition5k"
    rows = list(csv.DictReader((folder / "labels.csv").read_text(encoding="utf-8").splitlines()))
    plates = [
        WeighedPlate(
            folder / f"rgb/{r['dish']}.jpg", float(r["mass_g"]), float(r["kcal"]), r["plate"]
        )
        for r in rows
    ]
    return plates, {row["plate"] for row in rows if row["depth_unit_m"]}


def views_of(pipeline: Pipeline, plates: Sequence[WeighedPlate]) -> list[View]:
    frames = (replace(plate.frame(), camera=NUTRITION5K_CAMERA) for plate in plates)
    return [
        portion_study.compact_view(pipeline, frame)
        for frame in track(frames, "Measuring plates", len(plates))
    ]


def fitted(pipeline: Pipeline, plates: Sequence[WeighedPlate], views: Sequence[View]) -> Correction:
    return fit_weighings(portion_study.weighings(pipeline.portioning, plates, views, raw=True))


def rebuild(data: Path) -> None:
    plates, kept_out = sample(data)
    plates = [plate for plate in plates if plate.plate not in kept_out]
    pipeline = Recognition().on(None)
    fitted(pipeline, plates, views_of(pipeline, plates)).save(SHIPPED_CORRECTION)
