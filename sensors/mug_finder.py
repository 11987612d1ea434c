"""Finds a mug that moves about a table, in thermal frames and in colour pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sensors.frames import Colour, Mask
from sensors.registration import mapped, resizing

Field = NDArray[np.float32]

HOT_C = 42.0  # no skin is this warm
_SKIN_C = 37.0
_MIN_RISE_C = 10.0
_OUTLINE_SIDE = 320  # coarse frames are enlarged to this, to place an outline between pixels
_MIN_CHANGE = 0.06  # in log brightness
_DEEPEST_SHADOW = -0.75
_SHADOW_TINT = 0.2  # of its depth: the light left in a shadow has another colour
_MIN_RADIUS = 0.015  # of the picture's long side
_MIN_SOLIDITY = 0.85
_MAX_CANDIDATES = 4


@dataclass(frozen=True)
class Blob:
    x: float
    y: float
    radius: float  # of a disc with its area
    cut_off: bool  # by the edge of the frame

    @property
    def centre(self) -> tuple[float, float]:
        return self.x, self.y


def fixed_heat(frames: Sequence[Field]) -> Field:
    """How far each pixel usually is above the room: a laptop, a radiator, a stuck pixel."""
    return np.asarray(np.median([_above_room(frame) for frame in frames], axis=0), np.float32)


def find_hot_mug(thermal_c: Field, fixed_c: Field | float = 0.0) -> Blob | None:
    """Outlined at half its rise, which leaves out reflections and the patch where it last stood."""
    if np.isnan(thermal_c).all():
        return None
    room_c = float(np.nanmedian(thermal_c))
    zoom = max(1, round(_OUTLINE_SIDE / max(thermal_c.shape)))
    above_room_c = _above_room(thermal_c)
    scene_c, rise_c = (
        cv2.GaussianBlur(
            cv2.resize(values, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), (0, 0), 1.5
        )
        for values in (above_room_c + room_c, above_room_c - fixed_c)
    )
    hot = (scene_c > HOT_C) & (rise_c > _MIN_RISE_C)
    if not hot.any():
        return None
    # Halfway from what lies behind it, so that a mug in front of a laptop keeps its outline.
    halfway_c = (scene_c[hot].max() - (scene_c - rise_c)) / 2
    labels, _ = ndimage.label(
        (rise_c > np.maximum(halfway_c, _MIN_RISE_C / 2)) & (scene_c > _SKIN_C)
    )
    hottest = np.bincount(labels[hot], rise_c[hot])[1:].argmax() + 1
    body = max(_bodies(labels == hottest), key=np.count_nonzero)
    blob = _blob(body)
    x, y = mapped(resizing((zoom, zoom), (1, 1)), blob.centre).tolist()
    return Blob(x, y, blob.radius / zoom, blob.cut_off)


def bare_table(pictures: Sequence[Colour]) -> Field:
    """The log brightness of what stays in place, whatever each picture's exposure."""
    logs = [_log_brightness(picture) for picture in pictures]
    levelled = [log - _exposure(log - logs[0]) for log in logs]
    return np.asarray(np.median(levelled, axis=0), np.float32)


def find_mug_shapes(picture: Colour, table: Field) -> list[Blob]:
    """Compact things that are not usually there, largest first. An arm reaches the edge."""
    change = _log_brightness(picture) - table
    change -= _exposure(change)
    brighter = change.mean(axis=2)
    tint = np.linalg.norm(change - brighter[..., None], axis=2)
    floor = max(_MIN_CHANGE, 5 * float(np.median(tint)))
    unlike_shadow = (
        (brighter > floor)
        | (brighter < _DEEPEST_SHADOW)
        | (tint > floor + _SHADOW_TINT * np.maximum(-brighter, 0))
    )
    blobs = []
    for body in _bodies(ndimage.binary_closing(np.pad(unlike_shadow, 2, "edge"))[2:-2, 2:-2]):
        blob = _blob(body)
        large = blob.radius > _MIN_RADIUS * max(body.shape)
        if large and not blob.cut_off and body.sum() > _MIN_SOLIDITY * np.pi * blob.radius**2:
            blobs.append(blob)
    return sorted(blobs, key=lambda blob: -blob.radius)[:_MAX_CANDIDATES]


def _above_room(thermal_c: Field) -> Field:
    unread = np.isnan(thermal_c)
    if unread.all():
        return np.zeros_like(thermal_c)
    if unread.any():
        nearest = ndimage.distance_transform_edt(
            unread, return_distances=False, return_indices=True
        )
        thermal_c = thermal_c[tuple(nearest)]
    return np.asarray(thermal_c - np.median(thermal_c), np.float32)


def _log_brightness(picture: Colour) -> Field:
    # The offset keeps noise in the dark from counting as change.
    return np.asarray(np.log(cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 0.8) + 12))


def _exposure(change: Field) -> Field:
    return np.asarray(np.median(change[::4, ::4], axis=(0, 1)), np.float32)


def _bodies(mask: Mask) -> Iterator[Mask]:
    """The thick parts of a mask, holes filled, without handles and fingers."""
    filled = np.asarray(ndimage.binary_fill_holes(mask))
    depth = _distance_inside(filled)
    thin = 0.4 * depth.max()
    cores, count = ndimage.label(depth > thin)
    for core in range(1, count + 1):
        yield filled & (_distance_inside(cores != core) <= thin)


def _distance_inside(mask: Mask) -> Field:
    distance = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(np.minimum(distance, max(mask.shape)), np.float32)


def _blob(body: Mask) -> Blob:
    hull = np.zeros(body.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(np.argwhere(body)[:, ::-1].astype(np.int32)), 1)
    rows, columns = np.nonzero(hull)
    cut_off = bool(body[[0, -1]].any() or body[:, [0, -1]].any())
    return Blob(float(columns.mean()), float(rows.mean()), (len(rows) / np.pi) ** 0.5, cut_off)
