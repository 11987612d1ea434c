"""One frame to food items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from sensors.frames import Camera, Colour, Frame, Mask
from vision import gate
from vision.descriptions import Description, describe, describe_regions, looked_closer
from vision.ellipses import Ellipse
from vision.gate import Scene
from vision.naming import CUT_OUT_DISH, WHOLE_PHOTO, Namer
from vision.networks.inputs import Floats
from vision.regions import SHIPPED_DETECTOR, Detector, Region
from vision.scale import Scale, find_coin, find_scale, without_coin
from vision.sensing import Sensing

CANDIDATES = 5
SURE = 0.5
QUICK_PATCHES = 8  # a third of the full pass
# A quick look this confident is not repeated in full. Off a menu, near-synonyms share the belief.
SETTLED_ON_MENU, SETTLED = 0.9, 0.55
NOT_FOOD_MARGIN = 2  # logits; a doubtful region stays
CONVINCING = 0.75  # below this certainty, a region may be a smear or the pattern of a plate
ALIKE, ALIKE_GAIN = 0.82, 25
PIECE_SHARES, PIECE_ALLOWANCE = (0.15, 0.5), 0.2

Polygon = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Item:
    candidates: tuple[tuple[str, float], ...]  # names and their chances, best first
    mask: Mask
    appearance: Floats
    volume_ml: float | None = None
    temperature_c: float | None = None

    @property
    def name(self) -> str:
        return self.candidates[0][0]

    @property
    def confidence(self) -> float:
        return self.candidates[0][1]

    @property
    def box(self) -> tuple[int, int, int, int]:
        x, y, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        return x, y, x + width, y + height

    @property
    def outline(self) -> tuple[Polygon, ...]:
        # One pixel more to the right and below turns pixel indices into their outer corners.
        padded = np.pad(self.mask.view(np.uint8), ((0, 1), (0, 1)))
        corners = cv2.dilate(padded, np.ones((2, 2), np.uint8))
        contours, _ = cv2.findContours(corners, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        polygons = (cv2.approxPolyDP(contour, 0.8, True)[:, 0].tolist() for contour in contours)
        return tuple(tuple(map(tuple, polygon)) for polygon in polygons if len(polygon) > 2)


@dataclass(frozen=True)
class View:
    scene: Scene
    items: tuple[Item, ...] = ()  # largest first
    scale: Scale | None = None


class Recogniser:
    def __init__(self, namer: Namer, detector_weights: Path = SHIPPED_DETECTOR) -> None:
        self._namer = namer
        self._detector = Detector(detector_weights)

    def look(self, frame: Frame, empty: Frame | None = None) -> View:
        """`empty` is an earlier frame from the same rig that showed tableware and no food."""
        colour = frame.colour
        likeness = gate.glance(colour)
        if likeness < gate.UNLIKELY and not _faces_a_table(frame):
            return View(Scene.OTHER)
        scene = None if likeness > gate.LIKELY else self._scene(colour)
        if scene == Scene.OTHER:
            return View(scene)
        sensing = Sensing(frame, empty)
        regions, coin = self._regions(frame, sensing)
        if all(region.certainty < CONVINCING for region in regions):
            scene = scene or self._scene(colour)
            if scene != Scene.FOOD:
                return View(scene)
        if items := self._name_regions(colour, regions):
            return _measured(items, frame, sensing, coin)
        scene = scene or self._scene(colour)
        # Food that the detector cannot outline, such as a close-up, is still food.
        return self._name_whole(frame) if scene == Scene.FOOD else View(scene)

    def scene(self, frame: Frame) -> Scene:
        """Only whether food is in view, at a fraction of the cost."""
        if _faces_a_table(frame) or gate.glance(frame.colour) >= gate.UNLIKELY:
            return self._scene(frame.colour)
        return Scene.OTHER

    def look_whole(self, frame: Frame) -> View:
        """The picture as one dish. It is outlined only if there is a way to measure it."""
        view = self._name_whole(frame)
        if view.items and _faces_a_table(frame):
            sensing = Sensing(frame)
            regions, coin = self._regions(frame, sensing)
            if regions:
                food = np.asarray(np.any([region.mask for region in regions], 0))
                return _measured([replace(view.items[0], mask=food)], frame, sensing, coin)
        return view

    def _regions(self, frame: Frame, sensing: Sensing) -> tuple[list[Region], Ellipse | None]:
        regions = sensing.fused(self._detector.find(frame.colour))
        coin = find_coin(frame.colour) if frame.camera.coin_mm and regions else None
        return without_coin(regions, coin) if coin else regions, coin

    def _name_whole(self, frame: Frame) -> View:
        description = describe([frame.colour], QUICK_PATCHES)
        beliefs = self._namer.beliefs(description, WHOLE_PHOTO)
        settled = SETTLED_ON_MENU if self._namer.from_menu else SETTLED
        if beliefs.names.max() * beliefs.listed[0] < settled or not self._is_food(description):
            description = describe([frame.colour])
            beliefs = self._namer.beliefs(description, WHOLE_PHOTO)
        (scene,) = gate.scenes(description, self._namer.best_fit(description), 0)
        if scene != Scene.FOOD:
            return View(scene)
        candidates = self._candidates(beliefs.names[0] * beliefs.listed[0])
        everything = np.ones(frame.colour.shape[:2], bool)
        return View(scene, (Item(candidates, everything, description.siglip[0]),))

    def _is_food(self, description: Description) -> bool:
        return gate.scenes(description, self._namer.best_fit(description), 0) == [Scene.FOOD]

    def _scene(self, colour: Colour) -> Scene:
        description = describe([colour], QUICK_PATCHES)
        return gate.scenes(description, self._namer.best_fit(description), 0)[0]

    def _name_regions(self, colour: Colour, regions: Sequence[Region]) -> list[Item]:
        if not regions:
            return []
        masks = [region.mask for region in regions]
        description = describe_regions(colour, masks)
        if self._namer.from_menu:
            best = self._namer.beliefs(description, CUT_OUT_DISH).names.max(1)
            doubtful = np.flatnonzero(best < SETTLED).tolist()
            description = looked_closer(description, colour, masks, doubtful)
        return self._items_from(regions, description)

    def _items_from(self, regions: Sequence[Region], description: Description) -> list[Item]:
        scenes = gate.scenes(description, self._namer.best_fit(description), NOT_FOOD_MARGIN)
        beliefs = self._namer.beliefs(description, CUT_OUT_DISH)
        real = beliefs.listed * np.array([region.certainty for region in regions], np.float32)
        items: dict[int, Item] = {}
        for index in np.argsort(-beliefs.names.max(1) * real):
            if scenes[index] != Scene.FOOD:
                continue
            appearance, shares = description.siglip[index], beliefs.names[index].copy()
            # A name already given draws a region that looks like its holder, and repels others.
            mask = regions[index].mask
            for column, holder in items.items():
                likeness = holder.appearance @ appearance
                if not self._namer.from_menu:
                    likeness += _piece_allowance(mask, holder.mask)
                shares[column] *= np.exp(ALIKE_GAIN * (likeness - ALIKE))
            column = int(shares.argmax())
            if column in items:
                items[column] = replace(items[column], mask=items[column].mask | mask)
            else:
                chances = shares / shares.sum() * real[index]
                items[column] = Item(self._candidates(chances), mask, appearance)
        return sorted(items.values(), key=lambda item: -np.count_nonzero(item.mask))

    def _candidates(self, chances: Floats) -> tuple[tuple[str, float], ...]:
        best = np.argsort(-chances, kind="stable")[:CANDIDATES]
        return tuple((self._namer.names[column], float(chances[column])) for column in best)


def _faces_a_table(frame: Frame) -> bool:
    """A rig set up to measure gets more than a thumbnail's glance, which can miss a few olives."""
    told_sizes = replace(frame.camera, intrinsics=None) != Camera()
    return told_sizes or frame.depth_m is not None or frame.thermal_c is not None


def _measured(items: Sequence[Item], frame: Frame, sensing: Sensing, coin: Ellipse | None) -> View:
    masks = [item.mask for item in items]
    readings = zip(items, sensing.measured(masks), strict=True)
    measured = tuple(replace(item, **vars(reading)) for item, reading in readings)
    return View(Scene.FOOD, measured, find_scale(frame, masks, coin))


def _piece_allowance(piece: Mask, dish: Mask) -> float:
    """One chip looks little like a heap of them, yet is likelier a chip than any of 1,000 foods."""
    share = np.count_nonzero(piece) / np.count_nonzero(dish)
    return float(np.interp(share, PIECE_SHARES, (PIECE_ALLOWANCE, 0)))
