"""Mass, energy and leftovers on real photos with weighed or labelled truth."""

import argparse
import csv
import json
import shutil
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import cv2
import numpy as np
from harness import Result, analyze, row

from bitelog import portion_study, shipped_portions
from bitelog.portion_study import in_words, score
from bitelog.recognition import Recognition
from diary.records import Amount, Capture, CaptureState, Gesture, GestureKind, Look
from fusion.episodes import Rules
from fusion.meals import fuse_sitting
from sensors.pictures import read_frame
from vision.labels.reader import read_labelled
from vision.training.portions import folds_by_plate

NOON = datetime(2026, 3, 14, 12, tzinfo=UTC)


def nutrition5k(data: Path) -> None:
    """The shipped correction is fitted afresh without each tenth of the plates."""
    plates, _ = shipped_portions.sample(data)
    pipeline = Recognition().on(None)
    views = shipped_portions.views_of(pipeline, plates)
    measured, guessed = [], []
    for rest, held_out in folds_by_plate([plate.plate for plate in plates], 10):
        own = [plates[i] for i in rest], [views[i] for i in rest]
        portioning = pipeline.portioning.fitted(None, shipped_portions.fitted(pipeline, *own))
        for plate, view in ((plates[i], views[i]) for i in held_out):
            measured.append(portion_study.estimate(portioning, plate, view))
            guessed.append(portion_study.estimate(portioning, plate, replace(view, scale=None)))
    for title, estimates in (("distance", measured), ("usual serving", guessed)):
        for name, result in portion_study.scores(estimates).items():
            row(f"Nutrition5k, {title}, {name}", in_words(result))


def ecustfd(data: Path) -> None:
    folder = data / "rgbd/ecustfd"
    truth_g: Counter[str] = Counter()
    labels = {}
    for label in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        truth_g[label["dish"]] += float(label["mass_g"])
        labels[label["dish"]] = label
    photos = {d: min(folder.glob(f"rgb/{d}_top_*.jpg"), default=None) for d in labels}
    photos = {dish: photo for dish, photo in photos.items() if photo}

    def report(title: str, dishes: list[str], *options: str) -> None:
        results = dict(zip(dishes, analyze(map(photos.get, dishes), *options), strict=True))
        for split in ("all", "val") if "coin" in title else ("all",):
            chosen = [dish for dish in dishes if split in ("all", labels[dish]["split"])]
            cases = [(labels[d]["group"], truth_g[d], total_g(results[d])) for d in chosen]
            methods = Counter(m for d in chosen for m in {i["method"] for i in results[d]["items"]})
            row(f"ECUSTFD, {title}, {split}", in_words(score(cases)), dict(methods))

    report("coin", list(photos), "--coin-mm", "25")
    # Most lie on the white plate. The set does not say which lie on the red one, or on none.
    report("plate of 207 mm", list(photos)[::2], "--plate-mm", "207")
    report("usual serving", list(photos)[::2])


def depth(data: Path) -> None:
    folder = data / "rgbd/nutrition5k"
    for label in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        if not label["depth_unit_m"]:
            continue
        with TemporaryDirectory() as scratch:
            shutil.copy(folder / f"rgb/{label['dish']}.jpg", f"{scratch}/dish.jpg")
            shutil.copy(folder / f"depth/{label['dish']}.png", f"{scratch}/dish.depth.png")
            camera = {"fx": 617, "fy": 617, "cx": 320, "cy": 240}
            camera["depth_unit_m"] = float(label["depth_unit_m"])
            Path(scratch, "camera.json").write_text(json.dumps(camera))
            (result,) = analyze([Path(scratch, "dish.jpg")])
        found, true_g = total_g(result), float(label["mass_g"])
        row(
            label["dish"],
            f"{true_g:.0f} g weighed",
            f"{found.value:.0f} g found ({found.low:.0f} to {found.high:.0f})",
            f"{found.value / true_g - 1:+.0%}",
            [(item["name"], item["volume_ml"], item["mass_g"]) for item in result["items"]],
        )


def leftovers(data: Path) -> None:
    """Each pair of photos is made a meal: one look before forty bites, and one after."""
    pictures = {p.path.stem: p for p in read_labelled(data / "photos/padova_trays/test.json")}
    menu = sorted({labelled.name for p in pictures.values() for labelled in p.objects})
    truths: dict[str, dict] = {stem: {} for stem in pictures}
    for stem, picture in pictures.items():
        for labelled in picture.objects:
            mask = picture.mask_of(labelled, picture.size)
            truths[stem][labelled.name] = truths[stem].get(labelled.name, False) | mask
    for title, names in (("its menu", menu), ("no menu", None)):
        pipeline = Recognition().with_menu(names)
        analyses = {stem: pipeline.analysis(read_frame(p.path)) for stem, p in pictures.items()}
        errors = []
        for after in (stem for stem in pictures if "leftover" in stem):
            before = f"{after.split('_')[0]}_before"
            dishes = fused(analyses[before], analyses[after], pictures[before].size)
            for name, served in truths[before].items():
                gone = max(1 - np.sum(truths[after].get(name, 0)) / served.sum(), 0)
                errors.append(abs(gone - share_eaten(dishes, served)))
        row(
            f"Padova, share gone, {title}",
            f"mean error {np.mean(errors):.3f} ± {1.96 * np.std(errors) / len(errors) ** 0.5:.3f}",
            f"{len(errors)} foods",
        )


def fused(before, after, size):
    person, minute = uuid4(), timedelta(minutes=1)
    bites = tuple(Gesture(NOON + n * minute / 4, GestureKind.BITE, 1) for n in range(40))
    times = (NOON - minute / 10, bites[-1].at + minute / 10)
    looks = [
        Look(Capture(uuid4(), person, "tray", at, "", *size, CaptureState.ANALYSED), analysis)
        for at, analysis in zip(times, (before, after), strict=True)
    ]
    dishes = [d for meal in fuse_sitting(person, [bites], looks, Rules()) for d in meal.dishes]
    return [dish for dish in dishes if dish.capture_id == looks[0].capture.id]


def share_eaten(dishes, served) -> float:
    """Of the dish that covers most of the labelled food. A food never found counts as uneaten."""

    def overlap(dish) -> int:
        polygons = [np.array(polygon) for polygon in dish.outline]
        return int(cv2.fillPoly(np.zeros(served.shape, np.uint8), polygons, 1)[served].sum())

    dish = max(dishes, key=overlap, default=None)
    return dish.eaten_g.value / dish.served_g.value if dish and overlap(dish) else 0


def total_g(result: Result) -> Amount:
    amounts = [(item["mass_g"], *item["mass_range_g"]) for item in result["items"]]
    return Amount(*np.sum([(0, 0, 0), *amounts], axis=0))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (nutrition5k, ecustfd, depth, leftovers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds photos/ and rgbd/")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)
