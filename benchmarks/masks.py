"""What depth and heat each add to the outlines of rendered food that has its plate's colour."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from harness import row

from sensors.frames import Frame, Mask
from sensors.simulation.meals import FOODS, Hazards, render_meal
from vision.regions import Detector
from vision.sensing import Sensing

FIRST_SEED = 1000  # the method was developed on lower seeds
SOLIDS = [name for name in FOODS if name not in ("coffee", "tomato soup")]


def askew(frame: Frame, shift_px: float, zoom: float = 1, turn_deg: float = 0) -> Frame:
    rows, columns = frame.thermal_c.shape
    warp = cv2.getRotationMatrix2D((columns / 2, rows / 2), turn_deg, zoom)
    warp[:, 2] += np.array([0.89, 0.45]) * shift_px * columns / frame.colour.shape[1]
    thermal_c = cv2.warpAffine(frame.thermal_c, warp, (columns, rows), borderValue=np.nan)
    return replace(frame, thermal_c=thermal_c)


RIGS: dict[str, Callable[[Frame], Frame]] = {
    "colour": lambda frame: Frame(frame.colour),
    "colour, depth": lambda frame: replace(frame, thermal_c=None),
    "colour, thermal": lambda frame: replace(frame, depth_m=None),
    "all three": lambda frame: frame,
    "all three, thermal 3 px off": lambda frame: askew(frame, 3),
    "all three, thermal 20 px off": lambda frame: askew(frame, 20),
    "all three, thermal 60 px off": lambda frame: askew(frame, 60),
    "all three, thermal zoomed 15% and turned 5°": lambda frame: askew(frame, 10, 1.15, 5),
    "colour, thermal 60 px off": lambda frame: replace(askew(frame, 60), depth_m=None),
}


def scored(found: Sequence[Mask], truths: Sequence[Mask]) -> tuple[list[float], int]:
    """Each food's IoU with the regions that lie mostly on it, and how many lie on no food."""
    unions, strays = [np.zeros_like(truth) for truth in truths], 0
    for mask in found:
        shares = [truth[mask].mean() for truth in truths]
        if max(shares) > 0.2:
            unions[int(np.argmax(shares))] |= mask
        else:
            strays += 1
    return [(u & t).sum() / (u | t).sum() for u, t in zip(unions, truths, strict=True)], strays


def report(scenes: int) -> None:
    detector = Detector()
    ious: dict[str, list[float]] = defaultdict(list)
    strays: dict[str, int] = defaultdict(int)
    for seed in range(FIRST_SEED, FIRST_SEED + scenes):
        rng = np.random.default_rng(seed)
        names = rng.permutation(SOLIDS)[: rng.integers(1, 4)].tolist()
        names = names if seed % 4 else ["white rice"]
        hazards = Hazards(
            contrast=rng.uniform(0, 0.2),
            ware_above_room_c=rng.choice([0, 0, 18]),
            hand=rng.random() < 0.3,
            laptop=rng.random() < 0.3,
        )
        left = rng.choice([1, 1, 0.7, 0.4], len(names)).tolist()
        scene = render_meal(names, seed, left, (0, 25, 50)[seed % 3], hazards)
        regions = detector.find(scene.frame.colour)
        truths = [food.mask for food in scene.foods if food.mask.any()]
        for rig, through in RIGS.items():
            fused = Sensing(through(scene.frame)).fused(regions)
            scores, stray = scored([region.mask for region in fused], truths)
            ious[rig] += scores
            strays[rig] += stray
    print(f"{len(ious['colour'])} foods\n")
    row("Sensors", "Mean IoU", "Median", "Foods under 0.5", "Regions on no food")
    row(*["---"] * 5)
    for rig, scores in ious.items():
        poor = sum(score < 0.5 for score in scores)
        row(rig, f"{np.mean(scores):.3f}", f"{np.median(scores):.3f}", poor, strays[rig])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=120)
    cv2.setNumThreads(1)
    report(parser.parse_args().scenes)
