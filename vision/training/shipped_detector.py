"""Rebuilds the dish detector that ships, from the only pictures it may be trained on."""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from sensors.frames import Colour, Mask
from sensors.pictures import read_frame
from sensors.simulation.meals import FOODS, render_desk, render_meal
from vision.labels.reader import read_labelled
from vision.regions import SHIPPED_DETECTOR
from vision.training import composites, detector, samples
from vision.training.dishes import dish_masks
from vision.training.samples import SOME_FOOD, Sample
from vision.training.teacher import Teacher

COMPOSITES, DRINKS, RENDERED, DESKS = 330, 70, 60, 8
STEPS = 2400


def rebuild(data: Path) -> None:
    head = train(encode_samples(data))
    detector.save(head, SHIPPED_DETECTOR)


def train(encoded: list[detector.Encoded]) -> detector.Head:
    torch.manual_seed(0)
    head = detector.Head()
    detector.fit(head, encoded, STEPS, track=lambda steps: track(steps, "Training"))
    return head


def encode_samples(data: Path) -> list[detector.Encoded]:
    rng = np.random.default_rng(0)
    canteen = []
    for picture in read_labelled(data / "photos/vietnamese_meals/train.json"):
        colour = read_frame(picture.path).colour
        canteen.append((colour, list(dish_masks(picture, colour).values())))
    foods = [cutout for labelled in canteen for cutout in composites.cutouts(*labelled)]
    real = [
        detector.encode(samples.varied(samples.from_masks(*labelled), rng))
        for labelled in track(canteen * 2, "Canteen photos")
    ]
    drawn = [
        detector.encode(Sample(samples.relit(sample.colour, rng), sample.labels))
        for sample in track(_drawn(foods, rng), "Drawn", COMPOSITES + DRINKS + RENDERED + DESKS)
    ]
    teacher = Teacher(real + drawn[:COMPOSITES])
    for sample in real:
        teacher.excuse_omissions(sample)
    for colour, ingredients in track(nutrition5k_photos(data), "Cafeteria photos"):
        plain = detector.encode(samples.from_masks(colour, []))
        mask: Mask = teacher.food_mask(colour, plain)
        labels = mask.astype(np.uint8) * (1 if ingredients == 1 else SOME_FOOD)
        real.append(detector.encode(samples.varied(Sample(colour, labels), rng)))
    return real + drawn


def nutrition5k_photos(data: Path) -> list[tuple[Colour, int]]:
    """Each with its count of ingredients. Plates with depth are kept for end-to-end checks."""
    folder = data / "rgbd/nutrition5k"
    dishes, ingredients = (
        list(csv.DictReader((folder / name).read_text(encoding="utf-8").splitlines()))
        for name in ("labels.csv", "ingredients.csv")
    )
    kept_out = {dish["plate"] for dish in dishes if dish["depth_unit_m"]}
    counts = Counter(row["dish"] for row in ingredients)
    return [
        (read_frame(folder / f"rgb/{dish['dish']}.jpg").colour, counts[dish["dish"]])
        for dish in dishes
        if dish["plate"] not in kept_out
    ]


def _drawn(foods: list[composites.Cutout], rng: np.random.Generator) -> Iterator[Sample]:
    for _ in range(COMPOSITES):
        yield composites.composite(foods, rng)
    for _ in range(DRINKS):
        yield composites.drinks(foods, rng)
    for seed in range(1000, 1000 + RENDERED):  # the demo and the tests use low seeds
        names = rng.choice(FOODS, rng.integers(1, 5), replace=False).tolist()
        left = rng.choice([1, 1, 1, 0.6, 0.3, 0], len(names)).tolist()
        scene = render_meal(names, seed, left, tilt_deg=rng.choice([0, 0, 20, 40]))
        yield samples.from_masks(scene.frame.colour, [food.mask for food in scene.foods])
    for seed in range(1000, 1000 + DESKS):
        yield samples.from_masks(render_desk(seed).colour, [])
