"""Rendered meals, with the true outline and volume of every food."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sensors.frames import Frame, Mask
from sensors.simulation import dishes, produce
from sensors.simulation.desk import render_desk
from sensors.simulation.optics import HEIGHT, INTRINSICS, WIDTH, look_at
from sensors.simulation.relief import CELL_MM, Field, Relief, blur, field, ramp
from sensors.simulation.rig import record
from sensors.simulation.tableware import Vessel, VesselKind, make_vessel

__all__ = ["FOODS", "MENUS", "RenderedFood", "RenderedScene", "render_desk", "render_meal"]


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
class _Recipe:
    paint: Callable[[Relief], None]
    above_room_c: float
    vessels: tuple[VesselKind, ...] = ("plate",)
    liquid: bool = False
    room: int = 2  # of a plate's _PLATE_ROOM


_PLATE_ROOM = 6
_MOSTLY_PLATE: tuple[VesselKind, ...] = ("plate", "plate", "bowl")
_RECIPES = {
    "fried egg": _Recipe(dishes.fried_egg, 30),
    "toast": _Recipe(dishes.toast, 16),
    "orange slices": _Recipe(produce.orange_slices, -6),
    "banana": _Recipe(produce.banana, -1, room=3),
    "white rice": _Recipe(dishes.white_rice, 36, _MOSTLY_PLATE),
    "peas": _Recipe(produce.peas, 30, _MOSTLY_PLATE),
    "broccoli": _Recipe(produce.broccoli, 28),
    "carrots": _Recipe(produce.carrots, 26),
    "grilled salmon": _Recipe(dishes.grilled_salmon, 34),
    "spaghetti with tomato sauce": _Recipe(dishes.spaghetti, 38, room=4),
    "pizza": _Recipe(dishes.pizza, 33, room=6),
    "strawberries": _Recipe(produce.strawberries, -11),
    "blueberries": _Recipe(produce.blueberries, -12, _MOSTLY_PLATE),
    "tomato soup": _Recipe(dishes.tomato_soup, 42, ("bowl",), liquid=True),
    "coffee": _Recipe(dishes.coffee, 45, ("cup",), liquid=True),
}

FOODS: tuple[str, ...] = tuple(_RECIPES)
MENUS: dict[str, tuple[str, ...]] = {
    "breakfast": ("fried egg", "toast", "orange slices", "coffee"),
    "lunch": ("grilled salmon", "white rice", "broccoli"),
    "snack": ("banana", "strawberries", "blueberries"),
    "dinner": ("spaghetti with tomato sauce", "carrots", "tomato soup"),
}

_SERVING_HALF_MM = 96  # holds the longest food at any angle
_MARGIN_MM = 80  # holds the longest shadow


@dataclass(frozen=True)
class _Setting:
    vessel: Vessel
    foods: list[int]  # indices into the meal


def render_meal(
    foods: Sequence[str], seed: int, left: float | Sequence[float] = 1.0, tilt_deg: float = 0.0
) -> RenderedScene:
    """Lay a table with `foods`, of which the share `left` remains (one for all, or one each).

    The same foods and seed give the same table, layout and light at every `left` and tilt.
    """
    shares = _check_order(foods, left)
    recipes = [_RECIPES[name] for name in foods]
    rng = np.random.default_rng(seed)
    settings = _choose_vessels(rng, recipes)
    centres_mm, half_mm = _arrange(rng, [setting.vessel.radius_mm for setting in settings])
    table = Relief(rng, half_mm[0] + _MARGIN_MM, half_mm[1] + _MARGIN_MM)
    labels, above_room_c = np.zeros_like(table.height_mm), np.zeros_like(table.height_mm)
    volumes_ml: dict[int, float] = {}

    for setting, (x_mm, y_mm) in zip(settings, centres_mm.tolist(), strict=True):
        ware = setting.vessel.relief
        _stack(table, table.window(x_mm, y_mm, ware), ware, ware.height_mm)
        places = _places(rng, [recipes[index].room for index in setting.foods])
        for index, (right_mm, down_mm, turn) in zip(setting.foods, places, strict=True):
            food, thickness_mm = _serve(rng, recipes[index], setting.vessel, turn, shares[index])
            window = table.window(x_mm + right_mm, y_mm + down_mm, food)
            _stack(table, window, food, thickness_mm)
            labels[window][thickness_mm > 0] = index + 1
            above_room_c[window][thickness_mm > 0] = recipes[index].above_room_c
            volumes_ml[index] = float(thickness_mm.sum()) * CELL_MM**2 / 1000
    # Food warms or chills the vessel around it.
    above_room_c = np.where(labels > 0, above_room_c, blur(above_room_c, 8) * 0.6)

    fit_mm = INTRINSICS.fx * 2 * max(half_mm[0] / WIDTH, half_mm[1] / HEIGHT)
    view = look_at(table, max(fit_mm + 55, 340) * rng.uniform(1.02, 1.12), tilt_deg)
    seen = view.sample(labels, smooth=False)
    kinds = {index: setting.vessel.kind for setting in settings for index in setting.foods}
    return RenderedScene(
        record(rng, table, field(above_room_c), view),
        tuple(
            RenderedFood(name, seen == index + 1, volumes_ml[index], kinds[index])
            for index, name in enumerate(foods)
        ),
    )


def _check_order(foods: Sequence[str], left: float | Sequence[float]) -> list[float]:
    if not foods:
        raise ValueError("name at least one food; left=0 gives an empty plate")
    if unknown := [name for name in foods if name not in _RECIPES]:
        raise ValueError(f"cannot render {', '.join(unknown)}; choose from {', '.join(FOODS)}")
    shares = np.asarray(left, dtype=float)
    if shares.shape not in ((), (len(foods),)) or not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError(f"left must be one share from 0 to 1, or one for each food, not {left}")
    return [float(share) for share in np.broadcast_to(shares, len(foods))]


def _choose_vessels(rng: Generator, recipes: Sequence[_Recipe]) -> list[_Setting]:
    plates: list[list[int]] = []
    others: list[_Setting] = []
    for index, recipe in enumerate(recipes):
        kind = recipe.vessels[rng.integers(len(recipe.vessels))]
        if kind != "plate":
            radius_mm = 38 if kind == "cup" else 70 if recipe.liquid else 60
            others.append(
                _Setting(make_vessel(rng, kind, radius_mm * rng.uniform(0.95, 1.08)), [index])
            )
        elif plates and sum(recipes[i].room for i in plates[-1]) + recipe.room <= _PLATE_ROOM:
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


def _serve(
    rng: Generator, recipe: _Recipe, vessel: Vessel, turn: float, left: float
) -> tuple[Relief, Field]:
    """A food's relief, and how thick what is left of it lies on the vessel."""
    half_mm = _SERVING_HALF_MM if vessel.kind == "plate" else vessel.radius_mm + 1
    food = Relief(rng, half_mm, half_mm, turn)
    recipe.paint(food)
    if vessel.kind == "plate":
        return food, _eat(food, np.maximum(food.height_mm, 0), left)
    room_mm = np.where(vessel.inside < 1, vessel.rim_mm - vessel.relief.height_mm, 0)
    if recipe.liquid:
        return food, _drain(food, field(room_mm), rng.uniform(10, 18), left)
    return food, _eat(food, _heap_in_bowl(food, field(room_mm), rng.uniform(22, 28)), left)


def _heap_in_bowl(food: Relief, room_mm: Field, below_rim_mm: float) -> Field:
    """The serving, raised on more of the same that shows only as shade between its pieces."""
    painted = food.height_mm > 0
    food.colour[~painted] = food.colour[painted].mean(axis=0) * 0.6
    food.gloss[~painted] = 0
    filled = blur(painted, 4) > 0.5
    return field(np.maximum(room_mm - below_rim_mm + food.height_mm, 0) * (painted | filled))


def _drain(food: Relief, room_mm: Field, below_rim_mm: float, left: float) -> Field:
    """Lower a liquid's level until the share `left` remains."""
    served_mm = np.maximum(room_mm - below_rim_mm, 0)
    levels_mm = np.linspace(room_mm.max(), below_rim_mm, 60, dtype=np.float32)
    held = [np.maximum(room_mm - level_mm, 0).sum() for level_mm in levels_mm]
    depth_mm = np.maximum(room_mm - float(np.interp(left * served_mm.sum(), held, levels_mm)), 0)
    return field(depth_mm + (food.height_mm - 0.5) * ramp(depth_mm, 0, 3))


def _eat(food: Relief, thickness_mm: Field, left: float) -> Field:
    """Take whole pieces and bites from one end until the share `left` remains."""
    bites_mm = 6 * np.abs(np.sin(food.y_mm / 9))
    in_one_piece = food.piece_x_mm == food.x_mm
    order = food.piece_x_mm - bites_mm * in_one_piece + 0.01 * food.x_mm
    cells = np.flatnonzero(thickness_mm)
    cells = cells[np.argsort(order.ravel()[cells], kind="stable")]
    kept = np.cumsum(thickness_mm.ravel()[cells], dtype=np.float64)
    remaining_mm = thickness_mm.copy()
    remaining_mm.reshape(-1)[cells[kept > left * kept[-1]]] = 0
    return remaining_mm


def _stack(table: Relief, window: tuple[slice, slice], thing: Relief, thickness_mm: Field) -> None:
    present = thickness_mm > 0
    table.height_mm[window] += thickness_mm
    table.colour[window][present] = thing.colour[present]
    table.gloss[window][present] = thing.gloss[present]
