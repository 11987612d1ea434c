"""A desk with a keyboard, a notebook and a phone, and nothing to eat."""

import numpy as np

from sensors.frames import Frame
from sensors.simulation.optics import look_at
from sensors.simulation.relief import Field, Relief, blur, dome, field, mix
from sensors.simulation.rig import record


def render_desk(seed: int) -> Frame:
    rng = np.random.default_rng(seed)
    desk = Relief(rng, 300, 230, turn=rng.normal(0, 0.12))
    side = float(rng.choice([-1, 1]))
    _keyboard(desk, desk.x_mm - rng.uniform(-60, 60), desk.y_mm + rng.uniform(80, 110))
    _notebook(desk, desk.x_mm - side * rng.uniform(50, 110), desk.y_mm - rng.uniform(80, 100))
    phone = _box(desk.x_mm + side * rng.uniform(110, 170), desk.y_mm - 85, 36, 74, 9)
    desk.paint(phone < 0, 8, mix((16, 18, 24), (96, 98, 104), phone > -2), 0.8)
    view = look_at(desk, rng.uniform(500, 560), rng.uniform(0, 15))
    return record(rng, desk, blur(7 * (phone < 0), 2), view, np.zeros(view.row.shape, bool))


def _box(x_mm: Field, y_mm: Field, half_x_mm: float, half_y_mm: float, corner_mm: float) -> Field:
    """Millimetres outside a rounded rectangle; negative just inside it."""
    beyond_x = np.maximum(np.abs(x_mm) - half_x_mm + corner_mm, 0)
    beyond_y = np.maximum(np.abs(y_mm) - half_y_mm + corner_mm, 0)
    return field(np.hypot(beyond_x, beyond_y) - corner_mm)


def _keyboard(desk: Relief, x_mm: Field, y_mm: Field) -> None:
    pitch_mm = 19.0
    desk.paint(_box(x_mm, y_mm, 148, 54, 6) < 0, 9, (176, 178, 184), 0.3)
    row = np.rint(y_mm / pitch_mm)
    key_x_mm = field((x_mm + row * 5) % pitch_mm - pitch_mm / 2)
    key_y_mm = field(y_mm - row * pitch_mm)
    space_bar = (row == 2) & (np.abs(x_mm) < 52)
    key_x_mm[space_bar] = 0
    keys = (_box(key_x_mm, key_y_mm, 8, 8, 2) < 0) & (np.abs(x_mm) < 142) & (np.abs(row) <= 2)
    letters = (_box(key_x_mm, key_y_mm, 2, 2.6, 1) < 0) & (desk.noise(1.2) > 0) & ~space_bar
    desk.paint(keys, 12, mix((36, 36, 40), (220, 220, 220), letters), 0.2)


def _notebook(desk: Relief, x_mm: Field, y_mm: Field) -> None:
    page = mix((244, 242, 234), (150, 174, 208), y_mm % 8 < 0.7)
    writing = (y_mm % 8 > 4) & (np.abs(desk.noise(1.8)) < 0.25) & (y_mm < 10) & (np.abs(x_mm) < 88)
    page = mix(page, (50, 60, 112), writing & (np.abs(x_mm) > 12))
    height_mm = 6 + 4 * dome(np.abs(np.abs(x_mm) - 52) / 52, 6)
    desk.paint(_box(x_mm, y_mm, 104, 74, 3) < 0, height_mm, page, 0.02)
    pen = np.abs(x_mm - 55 + 0.3 * y_mm) / 4.5
    desk.paint((pen < 1) & (np.abs(y_mm) < 62), 14 + 4 * dome(pen), (30, 58, 140), 0.7)
