"""Rebuilds the dish detector that ships, from the only pictures it may be trained on."""

import csv
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from sensors.frames import Colour
from sensors.pictures import read_frame
from sensors.simulation.meals import FOODS, render_desk, render_meal
from vision.labels.reader import read_labelled
from vision.regions import SHIPPED_DETECTOR
from vision.training import composites, detector, samples
from vision.training.dishes import dish_masks
from vision.training.samples import SOME_FOOD, Sample
from vision.training.teacher import Teacher

TEACHING, COMPOSITES, DRINKS, RENDERED, DESKS = 250, 750, 130, 100, 10
FIRST_SEED = 5000  # the demo, the tests and the benchmarks use lower ones
STEPS = 5000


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

    def encoded(title: str, count: int, draw: Callable[[int], Sample]) -> list[detector.Encoded]:
        drawn = map(draw, track(range(count), title))
        return [detector.encode(Sample(samples.relit(s.colour, rng), s.labels)) for s in drawn]

    def any_of(photos: list[Sample], index: int) -> Sample:
        return samples.moved(photos[index % len(photos)], rng)

    canteen, foods = [], []
    for picture in read_labelled(data / "photos/vietnamese_meals/train.json"):
        colour = read_frame(picture.path).colour
        masks = list(dish_masks(picture, colour).values())
        canteen.append(samples.from_masks(colour, masks))
        foods += composites.cutouts(colour, masks)
    real = encoded("Canteen photos", 4 * len(canteen), lambda i: any_of(canteen, i))
    first = encoded("Drawn trays", TEACHING, lambda _: composites.composite(foods, rng))
    teacher = Teacher(real[:TEACHING] + first)
    for sample in real:
        teacher.excuse_omissions(sample)

    cafeteria = []
    for colour, ingredients in track(nutrition5k_photos(data), "Labelling cafeteria photos"):
        mask = teacher.food_mask(colour, detector.encode(samples.from_masks(colour, [])))
        cafeteria.append(Sample(colour, mask * np.uint8(1 if ingredients == 1 else SOME_FOOD)))
        if ingredients == 1:
            foods += 3 * composites.cutouts(colour, [mask])
    photos = canteen + cafeteria
    return [
        *real,
        *first,
        *encoded("Cafeteria photos", 2 * len(cafeteria), lambda i: any_of(cafeteria, i)),
        *encoded("Drawn trays", COMPOSITES, lambda _: composites.composite(foods, rng)),
        *encoded("Drawn drinks", DRINKS, lambda _: composites.drinks(foods, rng)),
        *encoded(
            "Added drinks", DRINKS, lambda i: composites.drinks_beside(any_of(photos, 2 * i), rng)
        ),
        *encoded("Rendered meals", RENDERED, lambda i: _rendered(FIRST_SEED + i, rng)),
        *encoded(
            "Desks", DESKS, lambda i: samples.from_masks(render_desk(FIRST_SEED + i).colour, [])
        ),
    ]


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


def _rendered(seed: int, rng: np.random.Generator) -> Sample:
    names = rng.choice(FOODS, rng.integers(1, 5), replace=False).tolist()
    left = rng.choice([1, 1, 1, 0.6, 0.3, 0], len(names)).tolist()
    scene = render_meal(names, seed, left, tilt_deg=rng.choice([0, 0, 20, 40]))
    return samples.from_masks(scene.frame.colour, [food.mask for food in scene.foods])
