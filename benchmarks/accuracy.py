"""Finding and naming, through `bitelog analyze`, on the public photo sets."""

import argparse
import csv
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import Result, analyze, row, share

from bitelog.commands.evaluate import found_in
from diary.foods import find_food
from vision.evaluation import score, split_folds
from vision.evaluation.boxes import MIN_IOU, box_iou, enclosing
from vision.evaluation.records import Estimate, comparable
from vision.labels.reader import read_labelled
from vision.labels.records import LabelledPicture


def food101(photos: Path) -> None:
    from stock import StockSiglip

    paths = sorted(photos.glob("food101/test/*/*.jpg"))
    truth = [comparable(path.parent.name) for path in paths]
    names = sorted(comparable(folder.name) for folder in photos.glob("food101/train/*"))
    results = analyze(paths, "--whole", menu=names)
    right = np.array([top(result) == name for result, name in zip(results, truth, strict=True)])
    row("Food-101, `--whole`, 101 names: top-1", share(right))
    by_class = [right[np.array(truth) == name].mean() for name in set(truth)]
    row("the same, mean over classes", f"{np.mean(by_class):.1%}")
    calibration([(confidence(r), ok) for r, ok in zip(results, right, strict=True)])
    stock = StockSiglip()
    answers = stock.name_each(paths, names)
    row("the same, stock float SigLIP 2", share(map(str.__eq__, answers, truth)))

    results = analyze(paths, "--whole")
    ranked = [[find_food(name) for name in candidates(result)] for result in results]
    pairs = list(zip(map(find_food, truth), ranked, strict=True))
    row("default vocabulary: among the five", share(f and f in five for f, five in pairs))
    row("default vocabulary: top-1", share(f and [f] == five[:1] for f, five in pairs))
    calibration(
        [(confidence(r), [f] == five[:1]) for r, (f, five) in zip(results, pairs, strict=True)]
    )


def padova(photos: Path) -> None:
    truth = read_labelled(photos / "padova_trays/test.json")
    trays("Padova trays", truth, names_in(truth))
    trays("Padova trays, no menu", truth, None)


def vietnamese(photos: Path) -> None:
    for field, language in (("name_en", "English"), ("name", "Vietnamese")):
        menu = names_in(read_labelled(photos / "vietnamese_meals/train.json", field))
        truth = read_labelled(photos / "vietnamese_meals/test.json", field)
        trays(f"Vietnamese meals, {language} menu", truth, sorted({*menu, *names_in(truth)}))


def unimib(photos: Path) -> None:
    trays("UNIMIB2016, grey", read_labelled(photos / "unimib2016_grey/test.json"), None)


def examples(photos: Path) -> None:
    for folder, count in (("indian_dishes", 5), ("indian_dishes", 1), ("drinks", 5)):
        dishes = sorted((photos / folder / "train").iterdir())
        alias = {dish.name: f"item {number}" for number, dish in enumerate(dishes)}
        paths = sorted(photos.glob(f"{folder}/test/*/*.jpg"))
        with TemporaryDirectory() as taught:
            for dish in dishes:
                Path(taught, alias[dish.name]).mkdir()
                for photo in sorted(dish.iterdir())[:count]:
                    shutil.copy(photo, Path(taught, alias[dish.name]))
            for menu in (list(alias.values()), None):
                results = analyze(paths, "--whole", "--examples", taught, menu=menu)
                right = (
                    top(r) == alias[p.parent.name] for r, p in zip(results, paths, strict=True)
                )
                among = "those names only" if menu else "beside the default vocabulary"
                row(f"{folder}, {count} each, meaningless names, {among}", share(right))


def gate(photos: Path) -> None:
    with (photos / "lifelog_day/frames.csv").open() as file:
        street = [frame["file"] for frame in csv.DictReader(file) if frame["scene"] == "no_food"]
    sets = {
        "Food-101 test": sorted(photos.glob("food101/test/*/*.jpg")),
        "Vietnamese test": sorted(photos.glob("vietnamese_meals/test/*.jpg")),
        "worn-camera frames with no food": [photos / "lifelog_day" / name for name in street],
        "everyday photos with no food": sorted(photos.glob("everyday_nonfood/test/*/*.jpg")),
        "full plates": sorted(photos.glob("plate_state/test/full/*.jpg")),
    }
    for title, paths in sets.items():
        row(f"called food: {title}", share(result["food"] for result in analyze(paths)))
    empty = analyze(sorted(photos.glob("plate_state/test/empty/*.jpg")))
    row("empty plates called food", share(result["food"] for result in empty))
    row("empty plates called tableware", share(r["scene"] == "tableware" for r in empty))


def drinks(photos: Path) -> None:
    results = analyze(sorted(photos.glob("drinks/test/*/*.jpg")))
    row("drink photos with an item named as a drink", share(map(drink_boxes, results)))
    truth = read_labelled(photos / "table_photos/test.json")
    found = (
        any(box_iou(glass.box, box) >= MIN_IOU for box in drink_boxes(result))
        for picture, result in zip(truth, analyze(p.path for p in truth), strict=True)
        for glass in picture.objects
        if glass.name == "glass"
    )
    row("glasses at a table, empty ones included, boxed as a drink", share(found))


def trays(title: str, truth: Sequence[LabelledPicture], menu: Sequence[str] | None) -> None:
    results = analyze((picture.path for picture in truth), menu=menu)
    overall = score(truth, [found_in(r) for r in results], split_folds(truth, 5)).overall
    if menu:
        row(f"{title}: box mAP@0.5", estimate(overall.box_ap50))
    row(f"{title}: food-pixel IoU", estimate(overall.food_pixel_iou))
    row(f"{title}: F1, names ignored", estimate(overall.finding_f1))
    if menu:
        calibration(
            [
                (item["confidence"], is_labelled(item, picture))
                for picture, result in zip(truth, results, strict=True)
                for item in result["items"]
            ]
        )


def is_labelled(item: Result, picture: LabelledPicture) -> bool:
    boxes = [labelled.box for labelled in picture.objects if labelled.name == item["name"]]
    return bool(boxes) and box_iou(enclosing(boxes), item["box"]) >= MIN_IOU


def calibration(claims: Sequence[tuple[float, bool]]) -> None:
    stated, right = np.array(claims, float).T
    bins = np.minimum(stated * 5, 4).astype(int)
    error = np.abs(np.bincount(bins, stated - right)).sum() / len(claims)
    sure = stated >= 0.5
    row(
        "its confidence",
        f"calibration error {error:.2f}; mean {stated.mean():.2f} for {right.mean():.2f} right; "
        f"{right[sure].sum():.0f} of {sure.sum()} sure ones right",
    )


def estimate(value: Estimate | None) -> str:
    assert value and value.interval
    return "{:.3f} ({:.2f} to {:.2f})".format(value.value, *value.interval)


def names_in(truth: Sequence[LabelledPicture]) -> list[str]:
    return sorted({labelled.name for picture in truth for labelled in picture.objects})


def candidates(result: Result) -> list[str]:
    return result["items"][0]["candidates"] if result["items"] else []


def top(result: Result) -> str:
    return "".join(candidates(result)[:1])


def confidence(result: Result) -> float:
    return result["items"][0]["confidence"] if result["items"] else 0


def drink_boxes(result: Result) -> list[list[int]]:
    return [item["box"] for item in result["items"] if item["group"] == "drink"]


if __name__ == "__main__":
    parts = {p.__name__: p for p in (food101, padova, vietnamese, unimib, examples, gate, drinks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder that holds food101/ and the others")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.photos)
