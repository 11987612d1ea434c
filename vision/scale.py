"""How large a pixel is on the table, from the camera's distance or a thing of known size."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from sensors.frames import Colour, Frame, Mask
from vision import phrases
from vision.descriptions import describe
from vision.ellipses import Ellipse, find_ellipses
from vision.networks import text
from vision.regions import Region

MARKERS, MARKER_ID = cv2.aruco.DICT_APRILTAG_36h11, 0
USUAL_FOCAL = 0.9  # of the picture's long side: a phone's main camera
PLATE_FLOOR_MM, PLATE_RIM_MM = 8, 20  # above the table
COIN_SHARES, PLATE_SHARES = (0.02, 0.25), (0.15, 1.3)  # of the picture's long side
COIN_SUPPORT, PLATE_SUPPORT = 0.55, 0.5
MOST_COINS, COIN_PATCHES = 8, 6
COIN_MARGIN = 1.8  # logits; a screw head taken for the coin would spoil every mass
OVERHEAD = 0.85  # a rounder outline than this owes as much to its shadow as to tilt
SEARCH_PX = 900


class Method(StrEnum):
    """What a mass rests on, best first."""

    DEPTH = "depth"
    DISTANCE = "distance"
    MARKER = "marker"
    COIN = "coin"
    PLATE = "plate"
    USUAL_SERVING = "usual_serving"


@dataclass(frozen=True)
class Scale:
    method: Method
    rig: str  # equal for two frames that were measured the same way
    distance_mm: float  # from the camera to what the food lies on
    focal_px: float
    squash: float = 1  # how far tilt shortens the table


def find_scale(frame: Frame, foods: Sequence[Mask], coin: Ellipse | None) -> Scale | None:
    camera, colour = frame.camera, frame.colour
    lens = camera.intrinsics
    focal_px = float(np.sqrt(lens.fx * lens.fy)) if lens else USUAL_FOCAL * max(colour.shape)

    def beside(method: Method, outline: Ellipse, size_mm: float, below_food_mm: float) -> Scale:
        size_px, squash = outline.long_px, outline.short_px / outline.long_px
        if squash > OVERHEAD:
            size_px, squash = size_px * squash**0.5, 1
        return Scale(method, method, focal_px * size_mm / size_px - below_food_mm, focal_px, squash)

    if distance_m := _distance_from_depth(frame, foods):
        return Scale(Method.DISTANCE, Method.DEPTH, 1000 * distance_m, focal_px)
    if distance_m := camera.distance_m:
        return Scale(Method.DISTANCE, f"distance {distance_m:g} m", 1000 * distance_m, focal_px)
    if camera.marker_mm and (marker := find_marker(colour)):
        return beside(Method.MARKER, marker, camera.marker_mm, PLATE_FLOOR_MM)
    if camera.coin_mm and coin:
        return beside(Method.COIN, coin, camera.coin_mm, PLATE_FLOOR_MM)
    if camera.plate_mm and (plate := find_plate(colour, foods)):
        return beside(Method.PLATE, plate, camera.plate_mm, PLATE_FLOOR_MM - PLATE_RIM_MM)
    return None


def find_coin(colour: Colour) -> Ellipse | None:
    """Grapes and bottle tops are round too, so SigLIP looks at each round thing."""
    rounds: list[Ellipse] = []
    for ellipse in _ellipses(colour, COIN_SHARES, COIN_SUPPORT):
        if not any(other.holds(ellipse.x, ellipse.y) for other in rounds):
            rounds.append(ellipse)
    words = text.embed(phrases.COINS + phrases.NOT_COINS + phrases.FOOD_SCENES + phrases.TABLEWARE)
    for ellipse in rounds[:MOST_COINS]:
        side = round(1.5 * ellipse.long_px)
        crop = np.asarray(cv2.getRectSubPix(colour, (side, side), (ellipse.x, ellipse.y)), np.uint8)
        logits = text.SCALE * words @ describe([crop], COIN_PATCHES).siglip[0]
        coin, other = np.split(logits, [len(phrases.COINS)])
        if coin.max() > other.max() + COIN_MARGIN:
            return ellipse
    return None


def without_coin(regions: Sequence[Region], coin: Ellipse) -> list[Region]:
    """The detector may take it for a biscuit, or for a piece of the food beside it."""
    rest = []
    for region in regions:
        centre, radius = (round(coin.x), round(coin.y)), round(0.75 * coin.long_px)
        mask = cv2.circle(region.mask.astype(np.uint8), centre, radius, 0, -1) > 0
        if np.count_nonzero(mask) > 0.3 * np.count_nonzero(region.mask):
            rest.append(Region(mask, region.certainty))
    return rest


def find_marker(colour: Colour) -> Ellipse | None:
    """The circle that would just fit into its black square."""
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(MARKERS))
    squares, ids, _ = detector.detectMarkers(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY))
    for square, number in zip(squares, np.ravel(ids), strict=False):
        if number == MARKER_ID:
            a, b, c, d = square.reshape(4, 2)
            sides = np.array([b - a + c - d, d - a + c - b]) / 2
            _, (long_px, short_px), axes = np.linalg.svd(sides)
            x, y = (a + b + c + d) / 4
            return Ellipse(x, y, long_px, short_px, np.arctan2(axes[0, 1], axes[0, 0]))
    return None


def find_plate(colour: Colour, foods: Sequence[Mask]) -> Ellipse | None:
    """The widest round outline with food in it: a plate's well and rim lie inside its edge."""
    middles = [cv2.moments(mask.view(np.uint8)) for mask in foods]
    plates = [
        ellipse
        for ellipse in _ellipses(colour, PLATE_SHARES, PLATE_SUPPORT)
        if any(
            ellipse.holds(m["m10"] / m["m00"], m["m01"] / m["m00"])
            and ellipse.long_px * ellipse.short_px * np.pi / 4
            > 1.3 * m["m00"]  # not the food's own
            for m in middles
        )
    ]
    widest = max((plate.long_px for plate in plates), default=0)
    return next((plate for plate in plates if plate.long_px > 0.93 * widest), None)


def _ellipses(colour: Colour, shares: tuple[float, float], support: float) -> list[Ellipse]:
    k = max(max(colour.shape) / SEARCH_PX, 1)
    small = cv2.resize(colour, None, fx=1 / k, fy=1 / k, interpolation=cv2.INTER_AREA)
    least_px, most_px = (max(share * max(small.shape), 8) for share in shares)
    return [
        Ellipse(k * e.x, k * e.y, k * e.long_px, k * e.short_px, e.turn, e.support)
        for e in find_ellipses(np.asarray(small, np.uint8), least_px, most_px)
        if e.support >= support
    ]


def _distance_from_depth(frame: Frame, foods: Sequence[Mask]) -> float | None:
    """Depth too patchy for a volume still tells how far away the food is."""
    if frame.depth_m is None:
        return None
    near = cv2.dilate(np.any(foods, 0).astype(np.uint8), np.ones((21, 21), np.uint8)) > 0
    read = frame.depth_m[near & (frame.depth_m > 0)]
    return float(np.percentile(read, 80)) if len(read) > 0.02 * near.sum() else None
