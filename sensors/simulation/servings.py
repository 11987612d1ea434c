"""Which foods can be rendered, and how each lies in its vessel as it is eaten."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sensors.simulation import dishes, produce
from sensors.simulation.relief import Field, Relief, blur, field, ramp
from sensors.simulation.tableware import Vessel, VesselKind

_SERVING_HALF_MM = 96  # holds the longest food at any angle


@dataclass(frozen=True)
class Recipe:
    paint: Callable[[Relief], None]
    above_room_c: float
    vessels: tuple[VesselKind, ...] = ("plate",)
    liquid: bool = False
    room: int = 2  # of a plate's PLATE_ROOM


PLATE_ROOM = 6
_MOSTLY_PLATE: tuple[VesselKind, ...] = ("plate", "plate", "bowl")
RECIPES = {
    "fried egg": Recipe(dishes.fried_egg, 30),
    "toast": Recipe(dishes.toast, 16),
    "orange slices": Recipe(produce.orange_slices, -6),
    "banana": Recipe(produce.banana, -1, room=3),
    "white rice": Recipe(dishes.white_rice, 36, _MOSTLY_PLATE),
    "peas": Recipe(produce.peas, 30, _MOSTLY_PLATE),
    "broccoli": Recipe(produce.broccoli, 28),
    "carrots": Recipe(produce.carrots, 26),
    "grilled salmon": Recipe(dishes.grilled_salmon, 34),
    "spaghetti with tomato sauce": Recipe(dishes.spaghetti, 38, room=4),
    "pizza": Recipe(dishes.pizza, 33, room=6),
    "strawberries": Recipe(produce.strawberries, -11),
    "blueberries": Recipe(produce.blueberries, -12, _MOSTLY_PLATE),
    "tomato soup": Recipe(dishes.tomato_soup, 42, ("bowl",), liquid=True),
    "coffee": Recipe(dishes.coffee, 45, ("cup",), liquid=True),
}


def serve(
    rng: Generator, recipe: Recipe, vessel: Vessel, turn: float, left: float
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
