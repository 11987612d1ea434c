"""What a colour, depth and thermal rig records of a scene, flaws included.

Depth's noise, blur and holes follow three RealSense D435 frames of Nutrition5k.
"""

import cv2
import numpy as np
from numpy.random import Generator

from sensors.frames import Camera, Frame, Mask
from sensors.simulation.optics import INTRINSICS, View, photograph
from sensors.simulation.relief import Field, Relief, blur, field, noise

_THERMAL_SIZE = (160, 120)
_STEREO_BASELINE_MM = 25.0  # from the colour camera to the imager that the shadows fall from
_UNREAD_ON_FOOD = (0.06, 0.09)
_UNREAD_ON_GLAZE, _UNREAD_ON_STEEL = 0.045, 0.34
_UNREAD_ELSEWHERE = (0.14, 0.42)


def record(
    rng: Generator, scene: Relief, above_room_c: Field, view: View, food: Mask, take: int = 0
) -> Frame:
    colour = photograph(rng, scene, view)
    rng = np.random.default_rng([int(rng.integers(2**32)), take])
    return Frame(
        colour=colour,
        depth_m=_stereo_depth_m(rng, view, food),
        thermal_c=_thermal_c(rng, view.sample(above_room_c)),
        camera=Camera(INTRINSICS),
    )


def _stereo_depth_m(rng: Generator, view: View, food: Mask) -> Field:
    true_mm, shape = view.depth_mm, view.depth_mm.shape
    # Stereo matching rounds low steps off, and leaves flying pixels beside high ones.
    depth_mm = blur(cv2.bilateralFilter(true_mm, 13, 12, 3), 1)
    error = 0.08 * noise(rng, shape, 2) + 0.85 * noise(rng, shape, 9) + 0.5 * noise(rng, shape, 40)
    depth_mm += error * np.square(true_mm / 400)
    return field(np.where(_unread(rng, view, food), np.nan, depth_mm / 1000))


def _unread(rng: Generator, view: View, food: Mask) -> Mask:
    true_mm, shape = view.depth_mm, view.depth_mm.shape
    step_mm = cv2.morphologyEx(true_mm, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    ragged = noise(rng, shape, 3)
    unread = (step_mm > 7) & (ragged > 0)

    # The second imager cannot see what lies just left of something nearer.
    other_column = np.arange(shape[1]) - INTRINSICS.fx * _STEREO_BASELINE_MM / true_mm
    leftmost_ahead = np.minimum.accumulate(other_column[:, ::-1], axis=1)[:, ::-1]
    unread |= other_column > leftmost_ahead + 0.1

    # Specks on food, and patches of glare or darkness elsewhere, make up each surface's share.
    ware = (view.height_mm > 0.5) & ~food
    specks, patches = ragged + 0.7 * noise(rng, shape, 25), 0.4 * ragged + noise(rng, shape, 30)
    for surface, share, weakness in (
        (food, rng.uniform(*_UNREAD_ON_FOOD), specks),
        (ware, rng.choice([_UNREAD_ON_GLAZE, _UNREAD_ON_GLAZE, _UNREAD_ON_STEEL]), patches),
        (~ware & ~food, rng.uniform(*_UNREAD_ELSEWHERE), patches),
    ):
        if surface.any():
            ranked = np.where(unread, 99, weakness)
            unread |= surface & (ranked > np.quantile(ranked[surface], 1 - share))
    return np.asarray(unread)


def _thermal_c(rng: Generator, above_room_c: Field) -> Field:
    coarse = blur(cv2.resize(above_room_c, _THERMAL_SIZE, interpolation=cv2.INTER_AREA), 0.7)
    drift = 0.2 * noise(rng, coarse.shape, 40)
    return field(rng.uniform(19, 24) + coarse + drift + rng.normal(0, 0.07, coarse.shape))
