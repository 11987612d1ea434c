"""Real foods, cut out and laid on drawn tables.

The photos that may be trained on are mostly steel trays. These add what they lack: white plates,
plastic trays, cutlery, napkins, crumbs, foods that touch, and drinks.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Colour, Mask
from vision.training.canvas import Canvas
from vision.training.samples import HEIGHT, WIDTH, Sample

Rng = np.random.Generator
DRINK_COLOURS = (
    (45, 25, 15), (25, 14, 10), (175, 125, 80), (150, 75, 20), (245, 160, 25), (240, 205, 70),
    (110, 15, 30), (205, 45, 35), (240, 236, 222), (170, 175, 70), (215, 165, 60), (235, 150, 160),
)  # fmt: skip
SAUCE_COLOURS = (
    (200, 70, 25), (215, 120, 40), (110, 140, 40), (170, 175, 70), (120, 70, 35), (225, 190, 80),
)  # fmt: skip
PIECE_COLOURS = (
    (150, 95, 75), (110, 45, 35), (215, 175, 115), (225, 210, 175), (190, 100, 50), (45, 35, 40),
    (105, 145, 55), (230, 185, 50), (135, 100, 60),
)  # fmt: skip


@dataclass(frozen=True)
class Cutout:
    colour: Colour
    mask: Mask


def cutouts(colour: Colour, masks: list[Mask]) -> list[Cutout]:
    """The foods that are large enough to reuse and are not cut by the frame."""
    found = []
    for mask in masks:
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
        on_edge = mask[[0, -1]].sum() + mask[:, [0, -1]].sum()
        if min(width, height) >= 70 and mask.sum() > 0.4 * width * height and on_edge < 40:
            box = np.s_[y : y + height, x : x + width]
            found.append(Cutout(colour[box].copy(), mask[box].copy()))
    return found


def composite(foods: list[Cutout], rng: Rng) -> Sample:
    canvas = Canvas(_tint(rng, 40, 235, 18), rng)
    if rng.random() < 0.2:
        inks = rng.uniform(20, 230, (2, 3))
        for at in rng.random((rng.integers(5, 30), 2)) * (WIDTH, HEIGHT):
            canvas.motif(at, rng.uniform(4, 16), inks, np.ones((HEIGHT, WIDTH), bool))
    if rng.random() < 0.55:
        size = np.array([WIDTH, HEIGHT]) * rng.uniform(0.7, 1.0)
        tray = canvas.box(np.array([WIDTH, HEIGHT]) / 2, size, rng.normal(0, 5), rounding=25)
        canvas.hollow(tray, _tint(rng, 90, 225, 16), rim=14)
        canvas.speckle(tray, rng.uniform(0, 9))
    places = _places(rng)
    for centre, radius in places:
        for _ in range(rng.poisson(0.45)):
            _cutlery(canvas, centre + rng.normal(0, 1, 2) * radius, rng)
    for centre, radius in places:
        if radius > 55 or rng.random() < 0.2:
            _plate(canvas, centre, radius, foods, rng)
        else:
            _side_thing(canvas, centre, radius, foods, rng)
    if rng.random() < 0.3:
        _cutlery(canvas, places[0][0] + rng.normal(0, 40, 2), rng)
    return canvas.sample(squash=rng.uniform(0.6, 1) if rng.random() < 0.3 else 1)


def drinks(foods: list[Cutout], rng: Rng) -> Sample:
    """A table from the diner's seat, where cups, glasses and bottles are seen from the side."""
    canvas = Canvas(_tint(rng, 40, 235, 22), rng)
    wall = canvas.box(np.array([WIDTH / 2, 0]), np.array([2 * WIDTH, rng.uniform(0, 300)]), 0)
    canvas.paint(wall, _tint(rng, 30, 240, 20), shadow=0)
    count = int(rng.integers(1, 4))
    with_plate = rng.random() < 0.5
    for slot in rng.permutation(count):
        height = rng.uniform(80, 150 if with_plate or count == 3 else 260)
        centre = np.array([(slot + rng.uniform(0.35, 0.65)) * WIDTH / count, height / 2 + 25])
        _standing_drink(canvas, centre + np.array([0, rng.uniform(0, 40)]), height, rng)
    if with_plate:
        _plate(canvas, np.array([rng.uniform(100, 350), 280]), rng.uniform(70, 100), foods, rng)
    return canvas.sample()


def drinks_beside(photo: Sample, rng: Rng) -> Sample:
    """Drawn drinks in a real photo, or the detector would expect them only in drawings."""
    canvas = Canvas(np.zeros(3), rng)
    canvas.show(photo)
    for _ in range(rng.integers(1, 3)):
        centre = np.array([rng.choice([60, WIDTH - 60]) + rng.normal(0, 20), rng.uniform(60, 240)])
        _standing_drink(canvas, centre, rng.uniform(80, 190), rng)
    return canvas.sample()


def _tint(rng: Rng, darkest: float, lightest: float, colourful: float) -> NDArray[np.float64]:
    warmth = np.array([1, 0, -1]) * rng.uniform(-0.5, 1.5) * colourful
    return np.asarray(rng.uniform(darkest, lightest) + warmth + rng.normal(0, colourful / 2, 3))


def _places(rng: Rng) -> list[tuple[NDArray[np.float64], float]]:
    places: list[tuple[NDArray[np.float64], float]] = []
    plates = rng.uniform(60, 115, rng.integers(1, 4)) * rng.choice([1, 1.7], p=[0.85, 0.15])
    for radius in [*plates, *rng.uniform(22, 50, 4)]:
        for _ in range(30):
            centre = rng.uniform(radius * 0.8, np.array([WIDTH, HEIGHT]) - radius * 0.8)
            if all(np.linalg.norm(centre - c) > 0.95 * (radius + r) for c, r in places):
                places.append((centre, radius))
                break
    return places


def _plate(
    canvas: Canvas, centre: NDArray[np.float64], radius: float, foods: list[Cutout], rng: Rng
) -> None:
    _china(canvas, centre, radius, rng)
    count = rng.choice(4, p=[0.17, 0.35, 0.35, 0.13])
    served = [
        foods[rng.integers(len(foods))] if rng.random() < 0.8 else _heap(rng)
        for _ in range(max(count, 1))
    ]
    half_eaten = rng.random() < (0.4 if count else 0.8)
    if half_eaten:
        own = np.median(served[0].colour[served[0].mask], 0)
        sauce = np.array(SAUCE_COLOURS[rng.integers(len(SAUCE_COLOURS))]) + rng.normal(0, 10, 3)
        colour = own if rng.random() < 0.4 else sauce
        canvas.smear(
            centre + rng.normal(0, radius / 12, 2), radius * rng.uniform(0.45, 0.7), colour
        )
    turn = rng.uniform(0, 2 * np.pi)
    for index, food in enumerate(served[:count]):
        angle = turn + 2 * np.pi * index / count
        aside = rng.uniform(0.22, 0.38) if count > 1 or half_eaten else 0
        at = centre + radius * aside * np.array([np.cos(angle), np.sin(angle)])
        size = radius * (rng.uniform(0.7, 1.55) if count == 1 else rng.uniform(0.7, 1.15))
        size *= rng.uniform(0.4, 0.85) if half_eaten else 1
        dish = canvas.new_dish()
        canvas.lay(food.colour, food.mask, at, size, dish, nibbled=rng.random() < 0.25)
        if count == 1 and rng.random() < 0.4:  # a sauce or topping is part of its dish
            topping = foods[rng.integers(len(foods))]
            size *= rng.uniform(0.3, 0.55)
            canvas.lay(topping.colour, topping.mask, at, size, dish, nibbled=True, shadow=0.1)
    if rng.random() < 0.15:
        _cutlery(canvas, centre + rng.normal(0, radius / 2, 2), rng)


def _china(canvas: Canvas, centre: NDArray[np.float64], radius: float, rng: Rng) -> None:
    disc, kind = canvas.ellipse(centre, radius, radius), rng.random()
    white, coloured = _tint(rng, 175, 250, 4), _tint(rng, 30, 220, 50)
    if kind < 0.1:  # clear plastic or glass
        canvas.paint(disc, white, shadow=0.1, sheen=20, opacity=0.25)
        for share in rng.uniform(0.55, 1, 5):
            outer, inner = (canvas.ellipse(centre, *[radius * share - gap] * 2) for gap in (0, 1.5))
            canvas.paint(outer & ~inner, white, shadow=0.15, sheen=60, opacity=0.6)
    elif kind < 0.3:
        canvas.hollow(disc, coloured if rng.random() < 0.6 else white, rim=radius * 0.1)
        well = radius * rng.uniform(0.55, 0.72)
        canvas.hollow(canvas.ellipse(centre, well, well), white, rim=radius * 0.1)
        inks = rng.uniform(20, 250, (3, 3))
        for angle in np.linspace(0, 2 * np.pi, rng.integers(0, 14), endpoint=False):
            at = centre + (radius + well) / 2 * np.array([np.cos(angle), np.sin(angle)])
            canvas.motif(at, radius * 0.09, inks, disc)
    else:
        canvas.hollow(disc, coloured if kind < 0.42 else white, radius * rng.uniform(0.1, 0.3))


def _heap(rng: Rng) -> Cutout:
    """Beans, nuts, berries or grains, of which the photos have next to none."""
    picture, mask = np.zeros((240, 240, 3), np.uint8), np.zeros((240, 240), np.uint8)
    length, slimness = rng.uniform(4, 15), rng.uniform(0.45, 0.9)
    colour = np.array(PIECE_COLOURS[rng.integers(len(PIECE_COLOURS))]) + rng.normal(0, 8, 3)
    for _ in range(int(rng.uniform(1, 2) * 100**2 / length**2)):
        angle, degrees = rng.uniform(0, 2 * np.pi), rng.uniform(0, 180)
        at = 120 + np.sqrt(rng.random()) * np.array([np.cos(angle) * 100, np.sin(angle) * 75])
        axes, tint = np.array([2, 2 * slimness]) * length, colour * rng.uniform(0.75, 1.2)
        cv2.ellipse(mask, (at.tolist(), (axes * 1.2).tolist(), degrees), 1, -1)
        for size, light in ((1.2, 0.35), (1, 0.7), (0.8, 0.9), (0.55, 1.05), (0.15, 1.5)):
            box = ((at - (1 - size) * length / 4).tolist(), (axes * size).tolist(), degrees)
            cv2.ellipse(picture, box, (tint * light).tolist(), -1, cv2.LINE_AA)
    return Cutout(np.asarray(cv2.GaussianBlur(picture, (0, 0), 0.8)), mask > 0)


def _side_thing(
    canvas: Canvas, centre: NDArray[np.float64], radius: float, foods: list[Cutout], rng: Rng
) -> None:
    kind = rng.choice(["napkin", "food", "cup", "card"], p=[0.2, 0.35, 0.3, 0.15])
    if kind == "napkin" or (kind == "food" and rng.random() < 0.5):
        napkin = canvas.box(centre, rng.uniform(1.5, 2.6, 2) * radius, rng.uniform(0, 180))
        canvas.crumpled(napkin, _tint(rng, 200, 250, 4))
    if kind == "food":
        food = foods[rng.integers(len(foods))]
        canvas.lay(food.colour, food.mask, centre, radius * 1.6, canvas.new_dish())
    elif kind == "cup":
        canvas.hollow(canvas.ellipse(centre, radius, radius), _tint(rng, 190, 250, 6), radius * 0.3)
        if rng.random() < 0.4:
            drink = canvas.ellipse(centre + rng.normal(0, 1.5, 2), radius * 0.8, radius * 0.8)
            canvas.paint(drink, _drink_colour(rng), canvas.new_dish(), shadow=0.15)
    elif kind == "card":
        card = canvas.box(centre, np.array([1.1, 1.9]) * radius, rng.uniform(0, 180), rounding=3)
        canvas.paint(card, _tint(rng, 10, 230, 60))
        canvas.scribble(card)


def _cutlery(canvas: Canvas, centre: NDArray[np.float64], rng: Rng) -> None:
    length, degrees = rng.uniform(90, 160), rng.uniform(0, 360)
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    shape = canvas.box(centre, np.array([length, length * 0.06]), degrees, rounding=2)
    tip, kind = centre + along * length * 0.45, rng.integers(3)
    if kind == 0:
        for tine in np.linspace(-0.055, 0.055, 4):
            at = tip + along[::-1] * (1, -1) * tine * length + along * length * 0.1
            shape |= canvas.box(at, np.array([length * 0.22, 1]), degrees)
        shape |= canvas.ellipse(tip, length * 0.06, length * 0.065, degrees)
    else:
        axes = (0.13, 0.085) if kind == 1 else (0.26, 0.05)
        shape |= canvas.ellipse(tip, length * axes[0], length * axes[1], degrees)
    canvas.paint(shape, _tint(rng, 50, 190, 4), sheen=45)


def _drink_colour(rng: Rng) -> NDArray[np.float64]:
    return np.asarray(DRINK_COLOURS[rng.integers(len(DRINK_COLOURS))] + rng.normal(0, 8, 3))


def _standing_drink(canvas: Canvas, centre: NDArray[np.float64], height: float, rng: Rng) -> None:
    kind = rng.choice(["mug", "glass", "bottle"], p=[0.35, 0.4, 0.25])
    radius = height * {"mug": 0.48, "glass": 0.3, "bottle": 0.16}[kind] * rng.uniform(0.85, 1.15)
    taper = 1.0 if kind == "bottle" else rng.uniform(0.65, 1)
    openness = rng.uniform(0.15, 0.4) if kind != "mug" else rng.uniform(0.35, 0.75)
    height *= 0.65 if kind != "glass" else 0.85
    top, bottom = centre - (0, height / 2), centre + np.array([0, height / 2])
    base = canvas.ellipse(bottom, radius * taper, radius * taper * openness)
    mouth = canvas.ellipse(top, radius, radius * openness)
    body, dish = canvas.hull(mouth | base), canvas.new_dish() if rng.random() < 0.85 else 0
    if kind == "mug":
        china = _tint(rng, 200, 250, 5) if rng.random() < 0.6 else _tint(rng, 30, 200, 50)
        if rng.random() < 0.4:
            canvas.hollow(canvas.ellipse(bottom, radius * 1.5, radius * 1.5 * openness), china, 8)
        side = centre + np.array([rng.choice([-1, 1]) * radius, 0])
        handle = [canvas.ellipse(side, radius * size, height * size * 0.8) for size in (0.5, 0.32)]
        canvas.paint(handle[0] & ~handle[1], china)
        canvas.cylinder(body, china, dish)
        canvas.paint(mouth, china * 0.85, dish, shadow=0)
        if dish:
            level = canvas.ellipse(
                top + np.array([0, radius * 0.15]), radius * 0.9, radius * openness
            )
            canvas.paint(level & mouth, _drink_colour(rng), dish, shadow=0)
        return
    if kind == "bottle":
        neck = canvas.box(top - (0, height * 0.3), np.array([radius * 0.7, height * 0.45]), 0)
        body = body | neck | canvas.ellipse(top, radius, height * 0.22)
    canvas.cylinder(body, np.full(3, 235.0), dish, opacity=0.3)
    if dish:
        level = canvas.ellipse(
            top + np.array([0, height * rng.uniform(0.05, 0.45)]), radius * 0.92, radius * openness
        )
        colour = _drink_colour(rng)
        opacity = 0.3 if kind == "bottle" and rng.random() < 0.4 else 0.92  # water, or not
        canvas.cylinder(canvas.hull(level | base) & body, colour, dish, opacity)
        canvas.paint(level & body, colour * 0.85 + 30, dish, shadow=0, opacity=opacity)
    if kind == "bottle":
        label = canvas.box(centre, np.array([3 * radius, height * 0.35]), 0) & body
        canvas.cylinder(label, _tint(rng, 60, 230, 70), dish)
        canvas.scribble(label)
        cap = canvas.box(top - (0, height * 0.52), np.array([radius * 0.8, height * 0.1]), 0)
        canvas.cylinder(cap, _tint(rng, 60, 230, 70), dish)
    else:
        canvas.paint(
            mouth & ~canvas.ellipse(top, radius - 2, radius * openness - 2),
            np.full(3, 225.0),
            dish,
            shadow=0,
        )
