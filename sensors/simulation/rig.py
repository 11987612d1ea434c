"""What a colour, depth and thermal rig records of a scene, flaws included."""

import cv2
import numpy as np
from numpy.random import Generator

from sensors.frames import Camera, Frame
from sensors.simulation.optics import INTRINSICS, View, photograph
from sensors.simulation.relief import Field, Relief, blur, field, noise

_THERMAL_SIZE = (160, 120)
_STEREO_BASELINE_MM = 25.0  # from the colour camera to the imager that the shadows fall from


def record(rng: Generator, scene: Relief, above_room_c: Field, view: View) -> Frame:
    return Frame(
        colour=photograph(rng, scene, view),
        depth_m=_stereo_depth_m(rng, view.depth_mm),
        thermal_c=_thermal_c(rng, view.sample(above_room_c)),
        camera=Camera(INTRINSICS),
    )


def _stereo_depth_m(rng: Generator, true_mm: Field) -> Field:
    shape = true_mm.shape
    # Blurring rounds edges off and leaves flying pixels between near and far surfaces.
    depth_mm = blur(true_mm, 1.2)
    error = 0.35 * noise(rng, shape, 2) + 0.4 * noise(rng, shape, 9) + 0.2 * noise(rng, shape, 60)
    depth_mm += error * np.square(true_mm / 450)

    step_mm = cv2.morphologyEx(true_mm, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    ragged = noise(rng, shape, 3)
    unread = (step_mm > 7) & (ragged > 0)
    unread |= ragged + 0.7 * noise(rng, shape, 25) > 2.5

    # The second imager cannot see what lies just left of something nearer.
    other_column = np.arange(shape[1]) - INTRINSICS.fx * _STEREO_BASELINE_MM / true_mm
    leftmost_ahead = np.minimum.accumulate(other_column[:, ::-1], axis=1)[:, ::-1]
    unread |= other_column > leftmost_ahead + 0.1
    return field(np.where(unread, np.nan, depth_mm / 1000))


def _thermal_c(rng: Generator, above_room_c: Field) -> Field:
    coarse = blur(cv2.resize(above_room_c, _THERMAL_SIZE, interpolation=cv2.INTER_AREA), 0.7)
    drift = 0.2 * noise(rng, coarse.shape, 40)
    return field(rng.uniform(19, 24) + coarse + drift + rng.normal(0, 0.07, coarse.shape))
