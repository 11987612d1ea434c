"""A pinhole camera and a window's light over a relief that stands on a table."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sensors.frames import Colour, Intrinsics
from sensors.simulation.relief import CELL_MM, Field, Relief, blur, field, mix, ramp
from sensors.simulation.tableware import TABLE_TEXEL_MM, table_texture

WIDTH, HEIGHT = 640, 480
INTRINSICS = Intrinsics(fx=617.0, fy=617.0, cx=319.5, cy=239.5)
MAX_TILT_DEG = 60.0  # beyond this the horizon nears the frame
_MARCH_STEP_MM = 2.0
_SHADOW_SHRINK = 3


@dataclass(frozen=True)
class View:
    """Where each pixel's ray lands."""

    column: Field  # in cells of the relief
    row: Field
    height_mm: Field
    depth_mm: Field
    rays: Field  # 3 x rows x columns, per millimetre of depth

    def sample(self, values: NDArray[np.generic], *, smooth: bool = True) -> Field:
        """What each pixel sees of a map on the relief's grid; 0 beyond it."""
        method = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
        return field(cv2.remap(field(values), self.column, self.row, method))


def look_at(scene: Relief, distance_mm: float, tilt_deg: float) -> View:
    """Cast rays from a camera aimed at the origin and leaning towards the bottom of the frame."""
    if not 0 <= tilt_deg <= MAX_TILT_DEG:
        raise ValueError(f"tilt_deg must be from 0 to {MAX_TILT_DEG:g}, not {tilt_deg}")
    sin, cos = float(np.sin(np.radians(tilt_deg))), float(np.cos(np.radians(tilt_deg)))
    rows, columns = np.indices((HEIGHT, WIDTH), dtype=np.float32)
    right, down = (columns - INTRINSICS.cx) / INTRINSICS.fx, (rows - INTRINSICS.cy) / INTRINSICS.fy
    rays = field([right, down * cos - sin, -down * sin - cos])
    eye_mm = distance_mm * cos
    column_per_mm, row_per_mm = rays[:2] / rays[2] / CELL_MM
    table_column = scene.half_cells[1] - eye_mm * column_per_mm
    table_row = scene.half_cells[0] + distance_mm * sin / CELL_MM - eye_mm * row_per_mm

    def cells(height_mm: float | Field) -> tuple[Field, Field]:
        return table_column + height_mm * column_per_mm, table_row + height_mm * row_per_mm

    def is_solid(height_mm: float | Field) -> NDArray[np.bool_]:
        return np.asarray(
            cv2.remap(scene.height_mm, *cells(height_mm), cv2.INTER_NEAREST) > height_mm
        )

    height_mm = np.zeros((HEIGHT, WIDTH), np.float32)
    for level_mm in np.arange(_MARCH_STEP_MM, scene.height_mm.max(), _MARCH_STEP_MM).tolist():
        height_mm[is_solid(level_mm)] = level_mm
    for halving in range(1, 6):
        step_mm = np.float32(_MARCH_STEP_MM / 2**halving)
        height_mm += step_mm * is_solid(height_mm + step_mm)
    return View(*cells(height_mm), height_mm, field((height_mm - eye_mm) / rays[2]), rays)


def photograph(rng: Generator, scene: Relief, view: View) -> Colour:
    azimuth, elevation = rng.uniform(0, 2 * np.pi), np.radians(rng.uniform(46, 62))
    light = field([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)])
    light /= np.linalg.norm(light)

    smooth_mm = blur(scene.height_mm, 0.7)
    slopes = [
        view.sample(cv2.Sobel(smooth_mm, cv2.CV_32F, *axis, scale=-1 / (8 * CELL_MM)))
        for axis in ((1, 0), (0, 1))
    ]
    normal = _unit(field([*slopes, np.ones_like(view.row)]))
    # Looking a cell uphill gives a food's side its own colour, not the plate's.
    uphill = normal[:2] * ramp(normal[2], 0.4, 0.2)
    albedo, gloss = _materials(
        rng, scene, replace(view, column=view.column - uphill[0], row=view.row - uphill[1])
    )
    sunlit, open_sky = _shadows(scene, view, azimuth, elevation)
    facing = np.clip(np.einsum("i,ijk->jk", light, normal) * 0.75 + 0.25, 0, 1)
    lit = field(0.46 * open_sky * (0.75 + 0.25 * normal[2]) + 0.62 * facing * sunlit)
    # An upright wall stretches single cells into stripes.
    wall = ramp(blur(normal[2], 2), 0.4, 0.2)
    lit = field(lit + (blur(lit * wall, 4) / (blur(wall, 4) + 1e-4) - lit) * wall)[..., None]
    # Light that bounces about in a hollow takes on its colour, which keeps shadows from greying.
    radiance = albedo * lit / (1 - 0.5 * albedo * np.maximum(1 - lit, 0))

    halfway = _unit(light[:, None, None] - _unit(view.rays))
    alignment = np.einsum("ijk,ijk->jk", halfway, normal) - 1
    shine = 0.75 * np.exp(220 * alignment) * (normal[2] < 0.995) + 0.07 * np.exp(25 * alignment)
    radiance += (gloss * shine * sunlit * (1 - wall))[..., None]

    warmth = rng.uniform(-0.03, 0.06)
    radiance *= field([1 + warmth, 1, 1 - warmth]) * rng.uniform(0.92, 1.05)
    radiance *= (1.25 - 0.25 * np.square(view.rays).sum(axis=0))[..., None]
    picture = blur(255 * np.sqrt(np.clip(radiance, 0, 1)), 0.5)
    # One ray a pixel leaves stairs along silhouettes.
    step_mm = cv2.morphologyEx(view.height_mm, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    picture = mix(picture, blur(picture, 0.8), ramp(step_mm, 6, 14))
    picture += 1.2 * rng.standard_normal((HEIGHT, WIDTH, 1), dtype=np.float32)
    return np.clip(picture, 0, 255).astype(np.uint8)


def _unit(vectors: Field) -> Field:
    return field(vectors / np.sqrt(np.square(vectors).sum(axis=0)))


def _materials(rng: Generator, scene: Relief, view: View) -> tuple[Field, Field]:
    """Each pixel's linear reflectance and gloss."""
    turn = float(rng.choice([0, np.pi / 2], p=[0.7, 0.3]) + rng.normal(0, 0.08))
    cos, sin = (float(value) * CELL_MM / TABLE_TEXEL_MM for value in (np.cos(turn), np.sin(turn)))
    table = cv2.remap(
        table_texture(rng),
        view.column * cos + view.row * sin,
        view.row * cos - view.column * sin,
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REFLECT,
    )
    cover = view.sample(scene.height_mm > 0)
    things = view.sample(scene.colour) / np.maximum(cover, 1e-3)[..., None]
    on_wall = (view.height_mm > 0.5) & (cover > 0)
    colour = mix(table, things, np.maximum(cover, on_wall))
    return field(np.square(colour / 255)), view.sample(scene.gloss)


def _shadows(scene: Relief, view: View, azimuth: float, elevation: float) -> tuple[Field, Field]:
    """The shares of the window and of the room's light that reach each pixel."""
    size = scene.height_mm.shape[::-1]
    coarse_size = (size[0] // _SHADOW_SHRINK, size[1] // _SHADOW_SHRINK)
    coarse_mm = field(cv2.resize(scene.height_mm, coarse_size, interpolation=cv2.INTER_AREA))
    shade = np.zeros_like(coarse_mm)
    bearings = azimuth + np.linspace(-0.3, 0.3, 4)
    for bearing in bearings:
        horizon = np.zeros_like(coarse_mm)
        for cells in np.geomspace(1.5, 50, 14).tolist():
            shift = field([[1, 0, -cells * np.cos(bearing)], [0, 1, -cells * np.sin(bearing)]])
            rise_mm = cv2.warpAffine(coarse_mm, shift, coarse_size) - coarse_mm
            np.maximum(horizon, rise_mm / (cells * _SHADOW_SHRINK * CELL_MM), out=horizon)
        shade += ramp(np.arctan(horizon), elevation - 0.4, elevation + 0.25) / len(bearings)

    hollow = np.clip((blur(scene.height_mm, 2.5) - scene.height_mm) / 2.5, 0, 1)
    wide_hollow = sum(
        np.clip((blur(coarse_mm, sigma) - coarse_mm) / (2.2 * sigma), 0, 1) for sigma in (3, 9)
    )
    hollow = 0.7 * hollow + 0.5 * cv2.resize(field(wide_hollow), size)
    sunlit = 1 - view.sample(cv2.resize(blur(shade, 1), size))
    return field(sunlit), field(np.exp(-1.4 * view.sample(hollow)))
