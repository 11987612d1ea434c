"""Volume error on rendered meals and, given `--real FOLDER`, on the few real depth frames."""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Intrinsics, Mask
from sensors.simulation.meals import FOODS, render_meal
from vision.volume import measure_volumes

TILTS_DEG = (0, 25, 50)
MASK_ERRORS_PX = (0, 3, -3)
FIRST_SEED = 1000  # the method was developed on lower seeds
LIQUIDS = ("coffee", "tomato soup")

# Model-labelled outlines, as "x y x y ..." polygons: dish, metres a count, and (food, g, polygons).
POTATOES = (
    "447 54 465 80 465 108 505 90 516 105 515 120 538 92 553 142 540 170 528 194 540 205 530 236 "
    "532 268 500 272 480 255 458 272 430 250 408 242 406 222 435 210 440 185 412 188 390 155 "
    "405 122 435 120 415 95, 342 180 370 186 387 212 350 218"
)
MANDARIN = (
    "396 114 390 137 373 154 350 160 327 154 310 137 304 114 310 91 327 74 350 68 373 74 390 91"
)
STRAWBERRIES = "412 302 450 289 478 297 515 295 516 335 496 405 478 412 445 385 433 345"
SALAD = (
    "222 212 262 135 320 90 385 68 440 105 470 130 520 145 543 210 520 240 535 285 548 335 520 335 "
    "490 315 440 365 380 380 330 365 280 368 235 330 250 290 240 250"
)
# The middles of the empty vessels. No intrinsics were recorded: f is a D405's usual one.
EMPTY_VESSELS = {
    "tray_230431": (390, [(208, 128), (280, 315), (467, 184), (480, 328)]),
    "tray_230711": (390, [(96, 120), (197, 392), (507, 208), (512, 424)]),
    "tray_230744": (390, [(219, 125), (293, 344), (525, 205), (525, 376)]),
    "tray_231202": (650, [(474, 173), (592, 528), (979, 300), (982, 576)]),
}


def report_rendered(scenes: int) -> None:
    errors: dict[tuple[str, int, int], list[float]] = defaultdict(list)
    cpu_s = []
    for seed in range(FIRST_SEED, FIRST_SEED + scenes):
        rng = np.random.default_rng(seed)
        solids = rng.permutation([name for name in FOODS if name not in LIQUIDS])
        names = [*solids[: rng.integers(1, 4)].tolist(), LIQUIDS[seed % 2]]
        tilt_deg = TILTS_DEG[seed % len(TILTS_DEG)]
        scene = render_meal(
            names, seed, rng.choice([1, 1, 0.7, 0.4], len(names)).tolist(), tilt_deg
        )
        depth_m, intrinsics = scene.frame.depth_m, scene.frame.camera.intrinsics
        assert depth_m is not None and intrinsics is not None
        for error_px in MASK_ERRORS_PX:
            masks = [widened(food.mask, error_px) for food in scene.foods]
            started_s = time.process_time()
            volumes_ml = measure_volumes(depth_m, intrinsics, masks)
            cpu_s.append(time.process_time() - started_s)
            for food, volume_ml in zip(scene.foods, volumes_ml, strict=True):
                error = np.nan if volume_ml is None else volume_ml / food.volume_ml - 1
                errors[food.vessel, tilt_deg, error_px].append(error)

    print("| Vessel | Tilt | Foods | Unmeasured | Median error | 90th percentile | Bias |", end="")
    print(" Masks 3 px wide | Masks 3 px narrow |\n" + "|---" * 9 + "|")
    for vessel in ("plate", "bowl", "cup"):
        for tilt_deg in TILTS_DEG:
            exact, wide, narrow = (np.array(errors[vessel, tilt_deg, px]) for px in MASK_ERRORS_PX)
            print(
                f"| {vessel} | {tilt_deg}° | {len(exact)} | {np.isnan(exact).sum()} "
                f"| {np.nanmedian(abs(exact)):.1%} | {np.nanpercentile(abs(exact), 90):.0%} "
                f"| {np.nanmedian(exact):+.0%} "
                f"| {np.nanmedian(abs(wide)):.1%} | {np.nanmedian(abs(narrow)):.1%} |"
            )
    print(f"\nMedian CPU time a frame: {np.median(cpu_s) * 1000:.0f} ms")


def report_real(folder: Path) -> None:
    colour = cv2.imread(str(folder / "nutrition5k/rgb/dish_1556572657.jpg"))
    if colour is None:
        raise SystemExit(f"{folder} holds no nutrition5k pictures")
    dark = (colour.max(axis=2) < 90) & outlined("270 60 510 60 510 320 270 320")
    olives = cv2.morphologyEx(dark.view(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)) > 0
    dishes = {
        ("dish_1556572657", 1e-3): {"olives, 36 g": olives},
        ("dish_1559845399", 1e-4): {
            "potatoes, 86 g": outlined(POTATOES),
            "mandarin, 53 g": outlined(MANDARIN),
            "strawberries, 39 g": outlined(STRAWBERRIES),
        },
        ("dish_1568056217", 1e-4): {"salad in a steel bowl, 427 g": outlined(SALAD)},
    }
    for (dish, unit_m), masks in dishes.items():
        depth_m = read_depth_m(folder / f"nutrition5k/depth/{dish}.png", unit_m)
        volumes_ml = measure_volumes(depth_m, centred(617, depth_m), list(masks.values()))
        for food, volume_ml in zip(masks, volumes_ml, strict=True):
            print(f"{dish} {food}: {in_words(volume_ml)}")
    for name, (focal_px, middles) in EMPTY_VESSELS.items():
        depth_m = read_depth_m(folder / f"d405_no_food/depth/{name}.png", 1e-4)
        rows, columns = np.indices(depth_m.shape)
        discs = [np.hypot(columns - x, rows - y) < focal_px / 10 for x, y in middles]
        volumes_ml = measure_volumes(depth_m, centred(focal_px, depth_m), discs)
        print(f"{name} empty vessels: {', '.join(map(in_words, volumes_ml))}")


def widened(mask: Mask, pixels: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(pixels) + 1,) * 2)
    return np.asarray((cv2.dilate if pixels > 0 else cv2.erode)(mask.view(np.uint8), disc) > 0)


def outlined(polygons: str) -> Mask:
    corners = [np.array(text.split(), np.int32).reshape(-1, 2) for text in polygons.split(",")]
    return np.asarray(cv2.fillPoly(np.zeros((480, 640), np.uint8), corners, (1,)) > 0)


def read_depth_m(path: Path, unit_m: float) -> NDArray[np.float32]:
    counts = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
    return np.where((counts > 0) & (counts < 65535), counts * unit_m, np.nan).astype(np.float32)


def centred(focal_px: float, depth_m: NDArray[np.float32]) -> Intrinsics:
    rows, columns = depth_m.shape
    return Intrinsics(focal_px, focal_px, (columns - 1) / 2, (rows - 1) / 2)


def in_words(volume_ml: float | None) -> str:
    return "unmeasured" if volume_ml is None else f"{volume_ml:.0f} ml"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=120)
    parser.add_argument("--real", type=Path, help="the folder with nutrition5k and d405_no_food")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    if arguments.scenes:
        report_rendered(arguments.scenes)
    if arguments.real:
        report_real(arguments.real)
