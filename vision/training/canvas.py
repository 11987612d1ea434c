"""Draws shaded shapes and keeps the label of every pixel."""

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Colour, Mask
from vision.training.samples import HEIGHT, WIDTH, Sample

Vector = NDArray[np.float64]
Field = NDArray[np.float32]


class Canvas:
    def __init__(self, table: Vector, rng: np.random.Generator) -> None:
        self._rng = rng
        self._light = rng.normal(0, 3, 2)
        self._dishes = 0
        grain = self._noise(int(rng.integers(2, 150)), int(rng.integers(2, 12)))
        self._pixels = (table + grain[..., None] * rng.uniform(0, 12)).astype(np.float32)
        self._labels = np.zeros((HEIGHT, WIDTH), np.uint8)
        if rng.random() < 0.2:
            rows, columns = np.indices((HEIGHT, WIDTH)) // rng.integers(8, 40) % 2
            self._pixels -= (rows + columns * rng.integers(2))[..., None] * rng.uniform(0, 50, 3)

    def show(self, photo: Sample) -> None:
        self._pixels, self._labels = photo.colour.astype(np.float32), photo.labels.copy()
        self._dishes = 100  # clear of the photo's own

    def new_dish(self) -> int:
        self._dishes += 1
        return self._dishes

    def sample(self, squash: float = 1) -> Sample:
        """`squash` below 1 foreshortens the table, as a slanted view does."""
        lit = self._pixels * (1 + 0.06 * self._noise(3, 3))[..., None]
        move = np.array([[1, 0, 0], [0, squash, (1 - squash) * HEIGHT / 2]], np.float64)
        colour, labels = (
            np.asarray(cv2.warpAffine(layer, move, (WIDTH, HEIGHT), flags=flags))
            for layer, flags in ((lit, cv2.INTER_LINEAR), (self._labels, cv2.INTER_NEAREST))
        )
        return Sample(colour.clip(0, 255).astype(np.uint8), labels.astype(np.uint8))

    def ellipse(self, centre: Vector, across: float, down: float, degrees: float = 0) -> Mask:
        shape = np.zeros((HEIGHT, WIDTH), np.uint8)
        box = (centre.tolist(), (2 * max(across, 1), 2 * max(down, 1)), degrees)
        return cv2.ellipse(shape, box, 1, -1) > 0

    def box(self, centre: Vector, size: Vector, degrees: float, rounding: int = 0) -> Mask:
        inner = np.maximum(size - 2 * rounding, 1)
        corners = [cv2.boxPoints((centre.tolist(), inner.tolist(), degrees)).astype(np.int32)]
        shape = cv2.fillPoly(np.zeros((HEIGHT, WIDTH), np.uint8), corners, 1)
        return cv2.polylines(shape, corners, True, 1, max(2 * rounding, 1)) > 0

    def hull(self, shape: Mask) -> Mask:
        if not shape.any():
            return shape
        corners = cv2.convexHull(np.argwhere(shape)[:, ::-1].astype(np.int32))
        return cv2.fillConvexPoly(np.zeros((HEIGHT, WIDTH), np.uint8), corners, 1) > 0

    def paint(
        self,
        shape: Mask,
        colour: Vector | Field,
        dish: int = 0,
        shadow: float = 0.4,
        sheen: float = 5,
        opacity: float = 1,
    ) -> None:
        x, y, width, height = cv2.boundingRect(shape.astype(np.uint8))
        near = np.s_[max(y - 20, 0) : y + height + 20, max(x - 20, 0) : x + width + 20]
        cover, pixels = shape[near].astype(np.float32), self._pixels[near]
        if shadow:
            shift = np.column_stack([np.eye(2), self._light[::-1]])
            fallen = np.asarray(cv2.warpAffine(cover, shift, cover.shape[::-1]), np.float32)
            pixels *= (1 - shadow * _blurred(fallen, 4))[..., None]
        surface = np.broadcast_to(colour, self._pixels.shape)[near].astype(np.float32)
        surface += (self._noise(14, 18)[near] * sheen)[..., None]
        pixels += (surface - pixels) * (_blurred(cover, 0.8) * opacity)[..., None]
        self._labels[shape] = dish

    def hollow(self, shape: Mask, colour: Vector, rim: float) -> None:
        """A plate, tray or cup from above: a lit slope from the edge down to a flat floor."""
        inward = np.asarray(cv2.distanceTransform(shape.astype(np.uint8), cv2.DIST_L2, 5))
        height = _blurred(np.abs(inward - 2).clip(0, rim), 1.2)
        slope = np.tensordot(self._light, np.gradient(height), 1) / np.linalg.norm(self._light)
        self.paint(shape, colour * (0.95 + self._rng.uniform(0.04, 0.14) * slope)[..., None])

    def cylinder(self, shape: Mask, colour: Vector, dish: int, opacity: float = 1) -> None:
        across = (shape.cumsum(1) / np.maximum(shape.sum(1, keepdims=True), 1))[..., None]
        glint = 90 * np.exp(-(((across - self._rng.uniform(0.15, 0.4)) / 0.04) ** 2))
        shaded = colour * (0.6 + 0.4 * np.sin(np.pi * across).clip(0) ** 0.6) + glint
        self.paint(shape, shaded, dish, shadow=0.2 * opacity, opacity=opacity)

    def crumpled(self, shape: Mask, colour: Vector) -> None:
        ragged = _blurred(shape.astype(np.float32), 5) + 0.12 * self._noise(20, 26) > 0.6
        folds = np.gradient(np.abs(self._noise(16, 20)), axis=0) * self._rng.uniform(30, 300)
        self.paint(ragged, colour * 0.93 + folds[..., None], shadow=0.25)

    def speckle(self, shape: Mask, strength: float) -> None:
        self._pixels[shape] += strength * self._noise(200, 260)[shape, None]

    def scribble(self, shape: Mask) -> None:
        print_ = shape & (self._noise(90, 160) > 0.6) & (self._noise(40, 6) > 0.2)
        self._pixels[print_] = self._rng.uniform(0, 255, 3)

    def smear(self, centre: Vector, radius: float, colour: Vector) -> None:
        """What a finished dish leaves behind, which is not food: a film, scrapes and flecks."""
        rng = self._rng
        patch = _blurred(self.ellipse(centre, radius, radius).astype(np.float32), 7)
        within = (1.6 * patch - 0.4 + 0.25 * patch * self._noise(12, 16)).clip(0, 1)
        film = rng.uniform(-0.2, 0.6) + 0.3 * self._noise(20, 26) + 0.15 * self._noise(70, 90)
        wiped = np.zeros((HEIGHT, WIDTH), np.uint8)
        for _ in range(rng.poisson(5)):
            at, reach = centre + rng.normal(0, radius / 4, 2), rng.uniform(0.2, 1, 2) * radius
            start, thickness = rng.uniform(0, 360), int(rng.integers(1, 9))
            arc = (at.astype(int).tolist(), reach.astype(int).tolist(), 0, start, start + 120)
            cv2.ellipse(wiped, *arc, 1, thickness)
        scraped = _blurred(wiped.astype(np.float32), 1)
        film = film.clip(0) * (1 - scraped) + (scraped * (1 - scraped)) * rng.uniform(0, 2.5)
        self._pixels *= (colour.clip(8, 250) / 255) ** (within * film)[..., None]
        for cells in (200, 110):
            flecks = self._noise(cells, cells * 4 // 3) + 0.5 * self._noise(14, 18)
            cover = (3 * (flecks * np.sqrt(patch) - rng.uniform(1, 2.6))).clip(0, 1)
            shade = (0.8 + 0.15 * self._noise(100, 130))[..., None]
            self._pixels += (colour * shade - self._pixels) * cover[..., None]

    def motif(self, centre: Vector, size: float, inks: Vector, within: Mask) -> None:
        """A small printed picture, as on china and tablecloths."""
        for ink in inks:
            at = centre + self._rng.normal(0, size / 3, 2)
            across, down = self._rng.uniform(0.2, 1, 2) * size
            self._pixels[self.ellipse(at, across, down, self._rng.uniform(0, 180)) & within] = ink

    def lay(
        self,
        colour: Colour,
        mask: Mask,
        centre: Vector,
        size: float,
        dish: int,
        nibbled: bool = False,
        shadow: float = 0.45,
    ) -> None:
        scale = size / max(mask.shape)
        small, cover = (
            cv2.resize(layer, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            for layer in (colour, mask.astype(np.float32))
        )
        middle = np.array(cover.shape[::-1]) / 2
        move = cv2.getRotationMatrix2D(middle.tolist(), self._rng.uniform(0, 360), 1)
        move[:, 2] += centre - middle
        shape = cv2.warpAffine(cover, move, (WIDTH, HEIGHT)) > 0.9
        if nibbled:
            shape &= self._noise(24, 32) > -0.5
        food = cv2.warpAffine(small, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
        self.paint(shape, food * self._rng.uniform(0.88, 1.05, 3), dish, shadow)

    def _noise(self, rows: int, columns: int) -> Field:
        coarse = self._rng.standard_normal((rows, columns), np.float32)
        return np.asarray(cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC))


def _blurred(field: Field, sigma: float) -> Field:
    return np.asarray(cv2.GaussianBlur(field, (0, 0), sigma))
