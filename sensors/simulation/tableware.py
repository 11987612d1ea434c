"""Tables, plates, bowls and cups."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from sensors.simulation.relief import Field, Relief, Rgb, dome, field, mix, noise, ramp

VesselKind = Literal["plate", "bowl", "cup"]

TABLE_TEXEL_MM = 1.0
_TABLE_SHAPE = (512, 768)
_WOODS: tuple[tuple[Rgb, Rgb], ...] = (
    ((208, 168, 120), (170, 124, 80)),
    ((150, 104, 66), (102, 66, 40)),
    ((226, 202, 166), (196, 164, 122)),
    ((104, 74, 54), (66, 44, 32)),
)
_CLOTHS: tuple[Rgb, ...] = ((112, 138, 164), (200, 190, 172), (132, 152, 130), (172, 92, 80))
_STONES: tuple[Rgb, ...] = ((226, 224, 220), (78, 80, 86), (172, 170, 166))
_GLAZES: tuple[Rgb, ...] = (
    (240, 240, 238),
    (236, 238, 242),
    (240, 235, 222),
    (238, 238, 234),
    (178, 202, 214),
    (188, 204, 186),
    (66, 72, 84),
)
_TRIMS: tuple[Rgb, ...] = ((48, 76, 134), (150, 116, 76), (70, 110, 98))


@dataclass(frozen=True)
class Vessel:
    kind: VesselKind
    radius_mm: float  # with everything that sticks out
    rim_mm: float
    relief: Relief
    inside: Field  # 0 at the centre, 1 where the inner wall meets the rim


def table_texture(rng: Generator) -> Field:
    shape = _TABLE_SHAPE
    rows, columns = np.indices(shape, dtype=np.float32)
    material = rng.choice(["wood", "cloth", "stone"], p=[0.6, 0.25, 0.15])
    if material == "wood":
        light, dark = _WOODS[rng.integers(len(_WOODS))]
        plank, across = np.divmod(rows, float(rng.integers(95, 170)))
        rings = np.sin(rows * 0.5 + 5 * noise(rng, shape, 45, 300) + plank * 2)
        grain = 0.1 * rings + 0.13 * noise(rng, shape, 1.5, 50) + 0.13 * noise(rng, shape, 16, 300)
        colour = mix(light, dark, 0.45 + grain + 0.14 * np.sin(plank * 2.4))
        return mix(colour, field(dark) * 0.55, 0.7 * (across < 1))
    if material == "cloth":
        weave = 1 + 0.035 * (noise(rng, shape, 1.2, 14) + noise(rng, shape, 14, 1.2))
        check_mm = float(rng.uniform(30, 60))
        checks = field(rows % check_mm < check_mm / 2) + field(columns % check_mm < check_mm / 2)
        dye = _CLOTHS[rng.integers(len(_CLOTHS))]
        return field(mix(dye, (236, 232, 224), checks * rng.choice([0, 0.4])) * weave[..., None])
    stone = _STONES[rng.integers(len(_STONES))]
    cloud = noise(rng, shape, 130) + 0.3 * noise(rng, shape, 35) + 0.08 * noise(rng, shape, 7)
    veins = 0.3 * ramp(np.abs(cloud), 0.14, 0) + 0.1 + 0.05 * (cloud + noise(rng, shape, 1.5))
    return mix(stone, (132, 130, 130), veins)


def make_vessel(rng: Generator, kind: VesselKind, inner_radius_mm: float) -> Vessel:
    lip_mm = 5.0
    squareness = float(rng.choice([2, 2, 2, 3.2])) if kind == "plate" else 2.0
    corner = 2 ** (0.5 - 1 / squareness)
    inner_radius_mm /= corner**0.5
    radius_mm = (inner_radius_mm + lip_mm) * corner + (24 if kind == "cup" else 0)
    relief = Relief(rng, radius_mm + 1, radius_mm + 1, rng.uniform(-0.9, 0.9))
    x_mm, y_mm = relief.x_mm, relief.y_mm
    reach_mm = (np.abs(x_mm) ** squareness + np.abs(y_mm) ** squareness) ** (1 / squareness)
    inside = field(reach_mm / inner_radius_mm)
    floor_mm = rng.uniform(4, 9)
    rim_mm, rise = _wall(rng, kind, field(np.minimum(inside, 1)))
    lip = (reach_mm - inner_radius_mm) / lip_mm
    height_mm = floor_mm + (rim_mm - floor_mm) * rise - 2 * (1 - dome(np.maximum(lip, 0)))

    glaze = field(_GLAZES[rng.integers(len(_GLAZES))])
    trim = ramp(np.abs(lip + 0.4), 0.45, 0.25) * (rng.random() < 0.35 and kind != "cup")
    if kind == "cup":
        section = np.abs(y_mm) / 6.5
        out = np.clip((x_mm - inner_radius_mm) / (radius_mm - inner_radius_mm), 0, 1)
        handle_mm = rim_mm - 28 + 16 * dome(out, 3) + 4 * dome(section)
        relief.paint((section < 1) & (out > 0) & (out < 1), handle_mm, glaze, 0.7)
    relief.paint(lip < 1, height_mm, mix(glaze, _TRIMS[rng.integers(len(_TRIMS))], trim), 0.7)
    return Vessel(kind, radius_mm, rim_mm, relief, inside)


def _wall(rng: Generator, kind: VesselKind, inside: Field) -> tuple[float, Field]:
    """The rim's height in mm, and the share of the way up to it at each cell."""
    if kind == "cup":
        foot = rng.uniform(0.72, 0.92)
        return rng.uniform(68, 88), field(np.clip((inside - foot) / (1 - foot), 0, 1) ** 1.5)
    foot = rng.uniform(0.2, 0.5) if kind == "bowl" else rng.uniform(0.55, 0.75)
    outwards = np.clip((inside - foot) / (1 - foot), 0, 1)
    if kind == "bowl":
        return rng.uniform(48, 62), field(outwards ** rng.uniform(1.6, 2.6))
    if rng.random() < 0.5:
        return rng.uniform(17, 23), field(outwards**2)
    return rng.uniform(17, 23), field(
        0.6 * ramp(inside, 0.7, 0.82) + 0.4 * ramp(inside, 0.72, 1.05)
    )
