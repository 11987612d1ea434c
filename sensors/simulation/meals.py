"""Rendered meals, with the true outline and volume of every food."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sensors.frames import Frame, Mask
from sensors.simulation.desk import render_desk
from sensors.simulation.optics import HEIGHT, INTRINSICS, WIDTH, look_at
from sensors.simulation.props import lay_hand, lay_laptop
from sensors.simulation.relief import CELL_MM, Field, Relief, blur, field, mix, noise, ramp
from sensors.simulation.rig import record
from sensors.simulation.servings import PLATE_ROOM, RECIPES, Recipe, serve
from sensors.simulation.tableware import Vessel, VesselKind, make_vessel

__all__ = [
    "FOODS",
    "MENUS",
    "Hazards",
    "RenderedFood",
    "RenderedScene",
    "render_desk",
    "render_meal",
]


@dataclass(frozen=True)
class RenderedFood:
    name: str
    mask: Mask  # what the camera sees of it
    volume_ml: float  # as heaped: the air under and between pieces counts
    vessel: VesselKind


@dataclass(frozen=True)
class RenderedScene:
    frame: Frame
    foods: tuple[RenderedFood, ...]  # in the order asked for, finished ones included


@dataclass(frozen=True)
class Hazards:
    """What makes food hard to tell from everything else."""

    contrast: float = 1.0  # 0 gives each food the colour of its vessel
    ware_above_room_c: float = 0.0
    hand: bool = False  # on the first vessel's rim
    laptop: bool = False


_NO_HAZARDS = Hazards()
FOODS: tuple[str, ...] = tuple(RECIPES)
MENUS: dict[str, tuple[str, ...]] = {
    "breakfast": ("fried egg", "toast", "orange slices", "coffee"),
    "lunch": ("grilled salmon", "white rice", "broccoli"),
    "snack": ("banana", "strawberries", "blueberries"),
    "dinner": ("spaghetti with tomato sauce", "carrots", "tomato soup"),
}

_MARGIN_MM = 80  # holds the longest shadow
_ARM_MM = 130  # takes an arm out of the picture
_LAPTOP_MM = 70  # as much of it as is surely in view


@dataclass(frozen=True)
class _Setting:
    vessel: Vessel
    foods: list[int]  # indices into the meal


def render_meal(
    foods: Sequence[str],
    seed: int,
    left: float | Sequence[float] = 1.0,
    tilt_deg: float = 0.0,
    hazards: Hazards = _NO_HAZARDS,
    take: int = 0,
) -> RenderedScene:
    """Lay a table with `foods`, of which the share `left` remains (one for all, or one each).

    The same foods and seed give the same table, layout and light at every `left` and tilt.
    Each `take` has its own noise and holes in depth and heat.
    """
    shares = _check_order(foods, left)
    recipes = [RECIPES[name] for name in foods]
    rng = np.random.default_rng(seed)
    settings = _choose_vessels(rng, recipes)
    centres_mm, half_mm = _arrange(rng, [setting.vessel.radius_mm for setting in settings])
    half_mm[0] += _LAPTOP_MM * hazards.laptop
    arm_mm = _ARM_MM * hazards.hand
    table = Relief(rng, half_mm[0] + _MARGIN_MM, half_mm[1] + _MARGIN_MM + arm_mm)
    labels, above_room_c = np.zeros_like(table.height_mm), np.zeros_like(table.height_mm)
    volumes_ml: dict[int, float] = {}
    # A generator of its own leaves the seed's table and light as they are.
    mottle = 1 + 0.06 * noise(np.random.default_rng([seed, 1]), labels.shape, 25)

    for setting, (x_mm, y_mm) in zip(settings, centres_mm.tolist(), strict=True):
        ware = setting.vessel.relief
        _stack(table, table.window(x_mm, y_mm, ware), ware, ware.height_mm)
        places = _places(rng, [recipes[index].room for index in setting.foods])
        for index, (right_mm, down_mm, turn) in zip(setting.foods, places, strict=True):
            food, thickness_mm = serve(rng, recipes[index], setting.vessel, turn, shares[index])
            window = table.window(x_mm + right_mm, y_mm + down_mm, food)
            if hazards.contrast < 1:
                food.colour = mix(table.colour[window], food.colour, hazards.contrast)
            _stack(table, window, food, thickness_mm)
            labels[window][thickness_mm > 0] = index + 1
            # Thin edges are the first to near the room's temperature.
            kept = mottle[window] * (0.75 + 0.25 * ramp(thickness_mm, 0, 12))
            above_room_c[window] += recipes[index].above_room_c * kept * (thickness_mm > 0)
            volumes_ml[index] = float(thickness_mm.sum()) * CELL_MM**2 / 1000
    # Food warms or chills the vessel around it.
    ware_c = hazards.ware_above_room_c * (table.height_mm > 0)
    ware_c = ware_c + 0.6 * blur(above_room_c - ware_c * (labels > 0), 8)
    above_room_c = field(np.where(labels > 0, above_room_c, ware_c))
    if hazards.laptop:
        lay_laptop(table, above_room_c, half_mm[0] - _LAPTOP_MM + 12)
    if hazards.hand:
        x_mm, y_mm = centres_mm[0].tolist()
        laid_mm = table.height_mm.copy()
        lay_hand(table, above_room_c, x_mm, y_mm + 0.7 * settings[0].vessel.radius_mm)
        labels[table.height_mm > laid_mm] = 0

    fit_mm = INTRINSICS.fx * 2 * max(half_mm[0] / WIDTH, half_mm[1] / HEIGHT)
    view = look_at(table, max(fit_mm + 55, 340) * rng.uniform(1.02, 1.12), tilt_deg)
    seen = view.sample(labels, smooth=False)
    kinds = {index: setting.vessel.kind for setting in settings for index in setting.foods}
    return RenderedScene(
        record(rng, table, above_room_c, view, seen > 0, take),
        tuple(
            RenderedFood(name, seen == index + 1, volumes_ml[index], kinds[index])
            for index, name in enumerate(foods)
        ),
    )


def _check_order(foods: Sequence[str], left: float | Sequence[float]) -> list[float]:
    if not foods:
        raise ValueError("name at least one food; left=0 gives an empty plate")
    if unknown := [name for name in foods if name not in RECIPES]:
        raise ValueError(f"cannot render {', '.join(unknown)}; choose from {', '.join(FOODS)}")
    shares = np.asarray(left, dtype=float)
    if shares.shape not in ((), (len(foods),)) or not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError(f"left must be one share from 0 to 1, or one for each food, not {left}")
    return [float(share) for share in np.broadcast_to(shares, len(foods))]


def _choose_vessels(rng: Generator, recipes: Sequence[Recipe]) -> list[_Setting]:
    plates: list[list[int]] = []
    others: list[_Setting] = []
    for index, recipe in enumerate(recipes):
        kind = recipe.vessels[rng.integers(len(recipe.vessels))]
        if kind != "plate":
            radius_mm = 38 if kind == "cup" else 70 if recipe.liquid else 60
            others.append(
                _Setting(make_vessel(rng, kind, radius_mm * rng.uniform(0.95, 1.08)), [index])
            )
        elif plates and sum(recipes[i].room for i in plates[-1]) + recipe.room <= PLATE_ROOM:
            plates[-1].append(index)
        else:
            plates.append([index])
    radii_mm = [(108, 128, 140)[len(foods) - 1] * rng.uniform(0.97, 1.05) for foods in plates]
    return [
        _Setting(make_vessel(rng, "plate", radius_mm), foods)
        for radius_mm, foods in zip(radii_mm, plates, strict=True)
    ] + others


def _arrange(rng: Generator, radii_mm: Sequence[float]) -> tuple[Field, Field]:
    """Centres that pack the vessels into the frame's shape, and half the extent that they span."""
    radii = field(radii_mm)[:, None]
    centres = np.zeros((1, 2))
    for count in range(1, len(radii)):
        options = []
        for step in np.arange(12) + rng.random():
            heading = np.array([np.cos(step * np.pi / 6), np.sin(step * np.pi / 6)])
            centre = heading * (radii[0] + radii[count] + rng.uniform(8, 18))
            while (np.hypot(*(centres - centre).T) < radii[:count, 0] + radii[count] + 8).any():
                centre += 10 * heading
            trial, reach = np.vstack([centres, centre]), radii[: count + 1]
            extent = (trial + reach).max(axis=0) - (trial - reach).min(axis=0)
            options.append((max(extent / (WIDTH, HEIGHT)) * rng.uniform(1, 1.08), trial))
        centres = min(options, key=lambda option: option[0])[1]
    low, high = (centres - radii).min(axis=0), (centres + radii).max(axis=0)
    return field(centres - (low + high) / 2 + rng.uniform(-8, 8, 2)), field((high - low) / 2)


def _places(rng: Generator, rooms: Sequence[int]) -> list[tuple[float, float, float]]:
    """Each food's offset from its vessel's centre, and a turn that lays it along the rim."""
    start = rng.uniform(0, 2 * np.pi)
    places = []
    for position, room in enumerate(rooms):
        bearing = start + 2 * np.pi * position / len(rooms)
        offset_mm = (0, 66 - 5 * room, 69)[len(rooms) - 1] * rng.uniform(0.96, 1.04)
        turn = bearing - np.pi / 2 + rng.normal(0, 0.1)
        places.append((offset_mm * np.cos(bearing), offset_mm * np.sin(bearing), turn))
    return places


def _stack(table: Relief, window: tuple[slice, slice], thing: Relief, thickness_mm: Field) -> None:
    present = thickness_mm > 0
    table.height_mm[window] += thickness_mm
    table.colour[window][present] = thing.colour[present]
    table.gloss[window][present] = thing.gloss[present]
