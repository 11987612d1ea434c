"""Thermal registration on simulated rigs of known misregistration. Untried on hardware."""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from harness import row

from sensors.calibration import WORKING_SIDE, Calibration, CalibrationError, calibrate
from sensors.map_fit import rms_distance
from sensors.mug_finder import find_hot_mug
from sensors.pictures import encode_frame, pictures_in, read_raw_pair
from sensors.registration import Matrix, Registration, mapped, resizing
from sensors.simulation.mug import COLOUR_SIZE, MUG_HEIGHT_MM, MugRig, render_mug_tour

FIRST_SEED = 1000  # the finders and the fit were developed on lower seeds
PLACES = 12
FOOD_MM = 20
DISTANCES_MM = (400, 600, 900)
# What each row fixes of the rig, and of the tour.
CASES: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "32 x 24": ({"thermal_size": (32, 24)}, {}),
    "160 x 120": ({}, {}),
    "640 x 480": ({"thermal_size": (640, 480)}, {}),
    "lenses in one place": ({"baseline_mm": 0}, {}),
    "lenses 60 mm apart": ({"baseline_mm": 60}, {}),
    "45 degrees from overhead": ({"tilt_deg": 45}, {}),
    "45 degrees, mug half full": ({"tilt_deg": 45}, {"full": 0.5}),
    "mug half full": ({}, {"full": 0.5}),
    "a hand in every picture": ({}, {"hands": 1}),
}


def random_rig(rng: np.random.Generator) -> MugRig:
    return MugRig(
        zoom=rng.uniform(0.7, 1.25),
        turn_deg=90 * rng.integers(4) + rng.uniform(-8, 8),
        aim_deg=(rng.uniform(-4, 4), rng.uniform(-4, 4)),
        mirrored=rng.random() < 0.5,
        distance_mm=rng.uniform(550, 750),
        tilt_deg=rng.uniform(0, 20),
    )


def calibrated(rig: MugRig, seed: int, tour: dict[str, Any]) -> Calibration:
    """Through JPEG and PNG files, as the command reads them."""
    places = rig.places(np.random.default_rng(seed), PLACES)
    with TemporaryDirectory() as scratch:
        for index, frame in enumerate(render_mug_tour(rig, places, seed, **tour)):
            for suffix, content in encode_frame(frame).items():
                Path(scratch, f"{index:02}{suffix}").write_bytes(content)
        pairs = {p.name: read_raw_pair(p, WORKING_SIDE) for p in pictures_in(Path(scratch))}
    return calibrate(pairs, {})


def true_error_px(rig: MugRig, to_thermal: Matrix) -> float:
    """Colour pixels, at the height of food, over all that both cameras see."""
    pixels = rig.shared_view()
    thermal = mapped(rig.true_map(FOOD_MM), pixels)
    return rms_distance(mapped(np.linalg.inv(to_thermal), thermal), pixels)


def report_simulated(rigs: int) -> None:
    row("Simulated", "Accepted", "Warned", "Reported, px", "True, px", "Worst true, px")
    for name, (fixed, tour) in CASES.items():
        results = []
        for seed in range(FIRST_SEED, FIRST_SEED + rigs):
            rig = replace(random_rig(np.random.default_rng(seed)), **fixed)
            try:
                result = calibrated(rig, seed, tour)
            except CalibrationError:
                continue
            true_px = true_error_px(rig, np.array(result.registration.matrix))
            results.append((len(result.warnings), result.error_colour_px, true_px))
        warned, reported, true = np.transpose(results or [(0, np.nan, np.nan)])
        figures = (f"{px:.1f}" for px in (np.median(reported), np.median(true), true.max()))
        row(name, f"{len(results)} of {rigs}", int(warned.sum()), *figures)


def report_parallax() -> None:
    """What remains of a map that is exact at half the mug's height."""
    row("Lenses apart", *(f"{mm} mm away, px" for mm in DISTANCES_MM))
    for baseline_mm in (10, 25, 60):
        rigs = [MugRig(baseline_mm=baseline_mm, distance_mm=mm) for mm in DISTANCES_MM]
        errors_px = [true_error_px(rig, rig.true_map(MUG_HEIGHT_MM / 2)) for rig in rigs]
        row(f"{baseline_mm} mm", *(f"{px:.1f}" for px in errors_px))


def report_speed() -> None:
    cv2.setNumThreads(1)
    for size in ((32, 24), (160, 120), (640, 480)):
        matrix = MugRig(size, turn_deg=5).true_map(0) @ resizing((1600, 1200), COLOUR_SIZE)
        registration = Registration((1600, 1200), size, tuple(map(tuple, matrix)))
        thermal_c = np.zeros(size[::-1], np.float32)
        start_s = time.process_time()
        for _ in range(100):
            registration.in_colour_view(thermal_c, (1600, 1200))
        print(f"applying it to {size}: {(time.process_time() - start_s) * 10:.2f} CPU ms")


def report_real(thermal_folder: Path) -> None:
    for path in sorted(thermal_folder.glob("*/*_centikelvin.png")):
        counts = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED), np.float32)
        thermal_c = counts / 100 - 273.15
        print(f"real {path.name}, up to {thermal_c.max():.0f} °C: {find_hot_mug(thermal_c)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rigs", type=int, default=10, help="for each row")
    parser.add_argument("--real", type=Path, metavar="FOLDER", help="the real thermal frames")
    arguments = parser.parse_args()
    report_simulated(arguments.rigs)
    report_parallax()
    report_speed()
    if arguments.real:
        report_real(arguments.real)
