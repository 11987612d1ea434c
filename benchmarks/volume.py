"""Volume error on rendered meals and, given `--real FOLDER`, on the few real depth frames."""

import argparse
import csv
import json
import shutil
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from harness import analyze, row

from bitelog.recognition import Recognition
from sensors.simulation.meals import FOODS, RenderedFood, render_meal
from vision.recogniser import Item
from vision.regions import Detector
from vision.sensing import Sensing

TILTS_DEG = (0, 25, 50)
FIRST_SEED = 1000  # the method was developed on lower seeds
LIQUIDS = ("coffee", "tomato soup")
D405_FOCAL_PX = {640: 390, 1280: 650}  # by width; none was recorded, these are the usual ones
WAYS = ("True masks", "True masks, empty plate seen", "Whole pipeline")


def report_rendered(scenes: int) -> None:
    look, detector = Recognition().on(None).recogniser.look, Detector()
    errors: dict[tuple[str, int, str], list[float]] = defaultdict(list)
    cpu_s, unread = [], []
    for seed in range(FIRST_SEED, FIRST_SEED + scenes):
        rng = np.random.default_rng(seed)
        solids = rng.permutation([name for name in FOODS if name not in LIQUIDS])
        names = [*solids[: rng.integers(1, 4)].tolist(), LIQUIDS[seed % 2]]
        left = rng.choice([1, 1, 0.7, 0.4], len(names)).tolist()
        tilt_deg = TILTS_DEG[seed % len(TILTS_DEG)]
        scene = render_meal(names, seed, left, tilt_deg)
        frame, masks = scene.frame, [food.mask for food in scene.foods]
        empty = render_meal(names, seed, 0, tilt_deg, take=1).frame
        volumes_ml = (
            [each.volume_ml for each in Sensing(frame).measured(masks)],
            [each.volume_ml for each in Sensing(frame, empty).measured(masks)],
            credited_ml(look(frame).items, scene.foods),
        )
        for way, measured_ml in zip(WAYS, volumes_ml, strict=True):
            for food, volume_ml in zip(scene.foods, measured_ml, strict=True):
                error = np.inf if volume_ml is None else abs(volume_ml / food.volume_ml - 1)
                errors[food.vessel, tilt_deg, way].append(error)

        regions, started_s = detector.find(frame.colour), time.process_time()
        sensing = Sensing(frame)
        sensing.measured([region.mask for region in sensing.fused(regions)])
        cpu_s.append(time.process_time() - started_s)
        unread.append(np.isnan(frame.depth_m).mean())

    print("Median error, 90th percentile and unmeasured foods, which count as the worst errors\n")
    row("Vessel", "Tilt", "Foods", *WAYS)
    row(*["---"] * 6)
    for vessel in ("plate", "bowl", "cup"):
        for tilt_deg in TILTS_DEG:
            cells = [errors[vessel, tilt_deg, way] for way in WAYS]
            row(vessel, f"{tilt_deg}°", len(cells[0]), *map(summary, cells))
    print("\nUnread depth, 5th to 95th percentile:", np.percentile(unread, (5, 95)).round(2))
    print("CPU ms a frame, median and 90th percentile:", np.percentile(cpu_s, (50, 90)) * 1e3 // 1)


def credited_ml(items: Sequence[Item], foods: Sequence[RenderedFood]) -> list[float | None]:
    """Each item's volume goes to the food that it covers most."""
    volumes_ml: list[float | None] = [None] * len(foods)
    for item in items:
        overlaps = [np.count_nonzero(item.mask & food.mask) for food in foods]
        if max(overlaps) and item.volume_ml is not None:
            index = int(np.argmax(overlaps))
            volumes_ml[index] = (volumes_ml[index] or 0) + item.volume_ml
    return volumes_ml


def summary(errors: Sequence[float]) -> str:
    if not errors:
        return ""
    median, high = np.percentile(errors, (50, 90), method="higher")
    return f"{median:.1%}, {f'{high:.0%}' if np.isfinite(high) else '-'}, {np.isinf(errors).sum()}"


def report_real(folder: Path) -> None:
    dishes = [
        ("nutrition5k", entry["dish"], 617, entry)
        for entry in labels(folder / "nutrition5k")
        if entry["depth_unit_m"]
    ]
    dishes += [("d405_no_food", e["image"], None, e) for e in labels(folder / "d405_no_food")]
    with TemporaryDirectory() as scratch:
        photos = []
        for source, name, focal_px, entry in dishes:
            (rig := Path(scratch, name)).mkdir()
            photos.append(shutil.copyfile(folder / source / f"rgb/{name}.jpg", rig / "0.jpg"))
            shutil.copyfile(folder / source / f"depth/{name}.png", rig / "0.depth.png")
            rows, columns = cv2.imread(str(photos[-1])).shape[:2]
            focal_px = focal_px or D405_FOCAL_PX[columns]
            camera = {"fx": focal_px, "fy": focal_px, "cx": (columns - 1) / 2, "cy": (rows - 1) / 2}
            camera["depth_unit_m"] = float(entry["depth_unit_m"])
            (rig / "camera.json").write_text(json.dumps(camera))
        results = analyze(photos)
    row("Frame", "Weighed", "Estimated", "Items")
    row(*["---"] * 4)
    for (_, name, _, entry), result in zip(dishes, results, strict=True):
        items = result["items"]
        found = "; ".join(f"{i['name']} {i['volume_ml']} ml {i['mass_g']} g" for i in items)
        mass_g = sum(item["mass_g"] or 0 for item in items)
        row(name, f"{float(entry['mass_g']):.0f} g", f"{mass_g:.0f} g", found or "none")


def labels(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=200)
    parser.add_argument("--real", type=Path, help="the folder with nutrition5k and d405_no_food")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    if arguments.scenes:
        report_rendered(arguments.scenes)
    if arguments.real:
        report_real(arguments.real)
