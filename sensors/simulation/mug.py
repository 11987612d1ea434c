"""A hot mug moved about under a colour camera and a thermal camera of known misregistration."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from sensors.frames import Colour, Frame, Mask
from sensors.orientation import Size
from sensors.registration import Matrix, Points, mapped, resizing
from sensors.simulation.relief import Field, Rgb, blur, field, mix
from sensors.simulation.tableware import table_texture

COLOUR_SIZE = (640, 480)
MUG_HEIGHT_MM = 90.0
_MUG_RADIUS_MM = 40.0
_COLOUR_FOCAL_PX = 617.0
_ROOM_C = 22.0
_GLAZES: tuple[Rgb, ...] = (
    (238, 238, 234),
    (178, 40, 44),
    (40, 76, 150),
    (36, 36, 40),
    (226, 186, 50),
)
_SKINS: tuple[Rgb, ...] = ((226, 178, 150), (172, 120, 86), (96, 62, 44))


@dataclass(frozen=True)
class MugRig:
    thermal_size: Size = (160, 120)
    zoom: float = 1.0  # over 1, the thermal view is the narrower
    turn_deg: float = 0.0
    aim_deg: tuple[float, float] = (0.0, 0.0)  # away from the colour camera's axis
    mirrored: bool = False
    baseline_mm: float = 25.0
    distance_mm: float = 600.0
    tilt_deg: float = 0.0

    def colour_plane(self, height_mm: float) -> Matrix:
        """From millimetres on a level plane to colour pixels."""
        return _lens(_COLOUR_FOCAL_PX, COLOUR_SIZE) @ self._pose(height_mm)

    def thermal_plane(self, height_mm: float) -> Matrix:
        pose = self._pose(height_mm)
        pose[0, 2] -= self.baseline_mm
        aim = Rotation.from_euler("xyz", [*self.aim_deg, self.turn_deg], degrees=True).as_matrix()
        focal_px = _COLOUR_FOCAL_PX * self.zoom * self.thermal_size[0] / COLOUR_SIZE[0]
        mirror = np.diag([-1 if self.mirrored else 1, 1, 1])
        return np.asarray(_lens(focal_px, self.thermal_size) @ mirror @ aim @ pose)

    def true_map(self, height_mm: float) -> Matrix:
        """From colour to thermal pixels, for things at this height."""
        return self.thermal_plane(height_mm) @ np.linalg.inv(self.colour_plane(height_mm))

    def shared_view(self) -> Points:
        """A grid of the colour pixels that the thermal camera sees too."""
        grid = np.mgrid[4 : COLOUR_SIZE[0] : 8, 4 : COLOUR_SIZE[1] : 8].reshape(2, -1).T
        return np.asarray(grid[_inside(mapped(self.true_map(0), grid), self.thermal_size)], float)

    def places(self, rng: Generator, count: int) -> Points:
        """Spread over the view, as by someone who sees the colour picture and roughly the other."""
        options = rng.uniform(-0.5, 0.5, (400, 2)) * self.distance_mm
        for height_mm in (0, MUG_HEIGHT_MM):
            for plane, size, margin in (
                (self.colour_plane, COLOUR_SIZE, 0.13),
                (self.thermal_plane, self.thermal_size, 0.13 * self.zoom),
            ):
                options = options[_inside(mapped(plane(height_mm), options), size, margin)]
        chosen = options[:1]
        while len(chosen) < count:
            room = np.linalg.norm(options[:, None] - chosen, axis=2).min(axis=1)
            chosen = np.vstack([chosen, options[room.argmax()]])
        return chosen

    def _pose(self, height_mm: float) -> Matrix:
        sin, cos = np.sin(np.radians(self.tilt_deg)), np.cos(np.radians(self.tilt_deg))
        return np.array(
            [[1, 0, 0], [0, cos, -sin * height_mm], [0, -sin, self.distance_mm - cos * height_mm]]
        )


@dataclass(frozen=True)
class _Mug:
    place: Points
    handle: Points  # a unit vector
    hand: Points | None  # the middle of the palm
    level_mm: float


def render_mug_tour(
    rig: MugRig,
    places: Points,
    seed: int,
    drink_c: float = 70.0,
    full: float = 0.92,
    hands: float = 0.3,
) -> Iterator[Frame]:
    """One unregistered frame a place, with a laptop, and a hand in the share `hands` of them."""
    rng = np.random.default_rng(seed)
    texture = table_texture(rng)
    centred = np.array([[1, 0, -texture.shape[1] / 2], [0, 1, -texture.shape[0] / 2], [0, 0, 1]])
    table = cv2.warpPerspective(
        texture, rig.colour_plane(0) @ centred, COLOUR_SIZE, borderMode=cv2.BORDER_REFLECT
    )
    laptop = np.array([[0.3, -0.5], [0.7, -0.5], [0.7, -0.2], [0.3, -0.2]]) * rig.distance_mm
    table = mix(table, (70, 72, 76), _cover(COLOUR_SIZE, mapped(rig.colour_plane(10), laptop)))
    glaze, skin = _GLAZES[seed % len(_GLAZES)], _SKINS[seed % len(_SKINS)]
    shadow_mm = _heading(rng) * rng.uniform(40, 110)
    shade = rng.uniform(0.55, 0.8) * (1 + field([-1, 0, 1]) * rng.uniform(-0.03, 0.03))
    softness_px = rng.uniform(1, 7)
    for index, place in enumerate(places):
        handle = _heading(rng)
        hand = place + handle * rng.uniform(100, 170) if rng.random() < hands else None
        mug = _Mug(place, handle, hand, full * MUG_HEIGHT_MM)
        shadow = _cover(
            COLOUR_SIZE, mapped(rig.colour_plane(0), [*_ring(place), *_ring(place + shadow_mm)])
        )
        if hand is not None:
            for part in _arm(hand + shadow_mm / 2, handle):
                shadow = np.maximum(shadow, _cover(COLOUR_SIZE, mapped(rig.colour_plane(0), part)))
        shaded = mix(table, table * shade, blur(shadow, softness_px))
        cooled_c = _ROOM_C + (drink_c - _ROOM_C) * 0.985**index
        yield Frame(
            _photograph(rng, rig, shaded, mug, glaze, skin, shadow_mm),
            thermal_c=_thermogram(rng, rig, mug, cooled_c, places[max(index - 1, 0)], laptop),
        )


def _photograph(
    rng: Generator, rig: MugRig, picture: Field, mug: _Mug, glaze: Rgb, skin: Rgb, shadow: Points
) -> Colour:
    def paint(cover: Field, colour: ArrayLike) -> None:
        where = cover > 0
        picture[where] = mix(picture[where], colour, cover[where])

    def flat(outline: Points, height_mm: float) -> Field:
        return _cover(COLOUR_SIZE, mapped(rig.colour_plane(height_mm), outline))

    if mug.hand is not None:
        for part in _arm(mug.hand, mug.handle):
            paint(flat(part, 55), skin)
    paint(flat(_bar(mug.place, mug.place + 68 * mug.handle, 6), 65), field(glaze) * 0.9)
    ring = _ring(mug.place)
    base, rim = (mapped(rig.colour_plane(height), ring) for height in (0, MUG_HEIGHT_MM))
    body = _cover(COLOUR_SIZE, np.vstack([base, rim]))
    # The wall darkens towards its shadow.
    away = (np.argwhere(body > 0)[:, ::-1] - base.mean(axis=0)) @ shadow / np.linalg.norm(shadow)
    paint(body, field(glaze) * (0.8 - 0.18 * away / np.abs(away).max())[:, None])
    paint(flat(ring, MUG_HEIGHT_MM), glaze)
    inner = _ring(mug.place, _MUG_RADIUS_MM - 4)
    paint(opening := flat(inner, MUG_HEIGHT_MM), field(glaze) * 0.75)
    paint(opening * flat(inner, mug.level_mm), (58, 32, 16))
    exposed = blur(picture, 0.7) * field(rng.uniform(0.88, 1.08) * rng.uniform(0.98, 1.02, 3))
    exposed += 2.5 * rng.standard_normal((*picture.shape[:2], 1), dtype=np.float32)
    return np.asarray(exposed.clip(0, 255), np.uint8)


def _thermogram(
    rng: Generator, rig: MugRig, mug: _Mug, drink_c: float, last_place: Points, laptop: Points
) -> Field:
    fine = resizing(rig.thermal_size, COLOUR_SIZE)
    rise_c = np.zeros(COLOUR_SIZE[::-1], np.float32)
    drink_rise_c = drink_c - _ROOM_C

    def solid(outline: Points, *heights_mm: float) -> Field:
        layers = [mapped(fine @ rig.thermal_plane(height), outline) for height in heights_mm]
        return _cover(COLOUR_SIZE, np.vstack(layers))

    def paint(cover: Field, above_room_c: float) -> None:
        rise_c[:] += (above_room_c - rise_c) * cover

    ring, inner = _ring(mug.place), _ring(mug.place, _MUG_RADIUS_MM - 4)
    paint(solid(laptop, 10), rng.uniform(24, 27))
    paint(blur(solid(_ring(last_place), 0), 4), 0.35 * drink_rise_c)
    paint(blur(solid(ring, 0, -mug.level_mm), 3), 0.2 * drink_rise_c)  # its reflection
    if mug.hand is not None:
        for part in _arm(mug.hand, mug.handle):
            paint(solid(part, 55), 12)
    paint(solid(_bar(mug.place, mug.place + 68 * mug.handle, 6), 65), 0.2 * drink_rise_c)
    # As on a real mug, the wall is hot up to the drink and fades within 2 cm above it.
    paint(solid(ring, 0, MUG_HEIGHT_MM), 0.2 * drink_rise_c)
    for above_mm, share in ((18, 0.4), (9, 0.6), (0, 0.85)):
        paint(solid(ring, 0, min(mug.level_mm + above_mm, MUG_HEIGHT_MM)), share * drink_rise_c)
    paint(opening := solid(inner, MUG_HEIGHT_MM), 0.6 * drink_rise_c * mug.level_mm / MUG_HEIGHT_MM)
    paint(opening * solid(inner, mug.level_mm), drink_rise_c)
    coarse = blur(cv2.resize(rise_c, rig.thermal_size, interpolation=cv2.INTER_AREA), 0.6)
    return field(_ROOM_C + rng.normal(0, 0.5) + coarse + rng.normal(0, 0.25, coarse.shape))


def _lens(focal_px: float, size: Size) -> Matrix:
    return np.array([[focal_px, 0, (size[0] - 1) / 2], [0, focal_px, (size[1] - 1) / 2], [0, 0, 1]])


def _inside(points: Points, size: Size, margin: float = 0.0) -> Mask:
    reach = np.divide(size, 2) - margin * min(size)
    return np.asarray((np.abs(points + 0.5 - np.divide(size, 2)) < reach).all(axis=1))


def _heading(rng: Generator) -> Points:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def _ring(centre: Points, radius_mm: float = _MUG_RADIUS_MM) -> Points:
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    return np.asarray(centre + radius_mm * np.column_stack([np.cos(angles), np.sin(angles)]))


def _bar(start: Points, end: Points, radius_mm: float) -> Points:
    return np.vstack([_ring(start, radius_mm), _ring(end, radius_mm)])


def _arm(palm: Points, outwards: Points) -> list[Points]:
    across = np.array([-outwards[1], outwards[0]])
    fingers = [_bar(palm, palm - 55 * outwards + side * across, 9) for side in (-30, 0, 30)]
    return [_ring(palm, 42), _bar(palm, palm + 350 * outwards, 28), *fingers]


def _cover(size: Size, points: Points) -> Field:
    """The share of each pixel within the points' convex hull."""
    canvas = np.zeros(size[::-1], np.uint8)
    hull = cv2.convexHull(np.rint(points * 16).astype(np.int32))
    cv2.fillConvexPoly(canvas, hull, 255, cv2.LINE_AA, shift=4)
    return field(canvas) / np.float32(255)
