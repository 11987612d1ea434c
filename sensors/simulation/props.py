"""Warm things at a table that are not food."""

import numpy as np

from sensors.simulation.relief import Field, Relief, dome, field, mix

_SKINS = ((232, 190, 164), (198, 146, 110), (124, 82, 58))
_SKIN_ABOVE_ROOM_C = 12.0
_FINGERS_MM = ((-30, 22), (-10, 4), (10, 0), (30, 10))  # sideways, and short of the longest


def lay_hand(table: Relief, above_room_c: Field, tip_x_mm: float, tip_y_mm: float) -> None:
    """A hand and forearm that reach in from the near edge, resting on whatever is there."""
    x_mm, y_mm = table.x_mm - tip_x_mm, table.y_mm - tip_y_mm

    def limb(side_mm: float | Field, start_mm: float, end_mm: float, radius_mm: float) -> Field:
        beyond_mm = y_mm - np.clip(y_mm, start_mm + radius_mm, end_mm)
        return field(radius_mm * dome(np.hypot(x_mm - side_mm, beyond_mm) / radius_mm))

    fingers = [limb(side_mm, short_mm, 100, 9) for side_mm, short_mm in _FINGERS_MM]
    thumb = limb(field(85 - 0.4 * y_mm), 65, 140, 10)
    thick_mm = np.max([*fingers, thumb, 0.5 * limb(0, 70, 125, 42), limb(0, 130, 999, 28)], axis=0)
    hand = thick_mm > 0
    rest_mm = float(table.height_mm[hand].max(initial=0))
    skin = field(_SKINS[table.rng.integers(len(_SKINS))])
    table.paint(hand, rest_mm + 4 + thick_mm, mix(skin, 0.8 * skin, 0.2 * table.noise(9)), 0.1)
    above_room_c[hand] = _SKIN_ABOVE_ROOM_C


def lay_laptop(table: Relief, above_room_c: Field, edge_x_mm: float) -> None:
    """The base of a laptop, from `edge_x_mm` to the right, hottest over its processor."""
    x_mm, y_mm = table.x_mm - edge_x_mm, table.y_mm
    base = (x_mm > 0) & (np.abs(y_mm) < 105)
    keys = (x_mm > 14) & (np.abs(y_mm + 38) < 57) & ((x_mm - 14) % 19 < 16) & (y_mm % 19 < 16)
    table.paint(base, 14 + 1.5 * keys, mix((176, 178, 184), (36, 36, 40), keys), 0.3)
    above_room_c[base] = (8 + 16 * np.exp(-np.square(np.hypot(x_mm - 50, y_mm + 55) / 45)))[base]
