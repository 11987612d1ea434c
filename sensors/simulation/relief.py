"""A coloured height field seen from above, and the brushes that build one."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

Field = NDArray[np.float32]
Rgb = tuple[float, float, float]  # sRGB, 0 to 255

CELL_MM = 0.6


def field(values: ArrayLike) -> Field:
    return np.asarray(values, dtype=np.float32)


def blur(values: ArrayLike, sigma_cells: float) -> Field:
    return field(cv2.GaussianBlur(field(values), (0, 0), sigma_cells))


def ramp(values: ArrayLike, start: float, end: float) -> Field:
    """A smooth step from 0 at `start` to 1 at `end`, in either order."""
    share = np.clip((field(values) - start) / (end - start), 0, 1)
    return field(share * share * (3 - 2 * share))


def dome(radius: ArrayLike, power: float = 2) -> Field:
    """1 at the centre and 0 from radius 1 on: a hemisphere, or flatter at higher powers."""
    return field(np.sqrt(1 - np.minimum(field(radius), 1) ** power))


def mix(under: ArrayLike, over: ArrayLike, share: ArrayLike) -> Field:
    base = field(under)
    return field(base + (field(over) - base) * np.clip(field(share), 0, 1)[..., None])


def noise(rng: Generator, shape: tuple[int, ...], across: float, along: float = 0) -> Field:
    """Smooth noise of about unit deviation; features span `across` rows and `along` columns."""
    coarse = (int(shape[0] / across) + 3, int(shape[1] / (along or across)) + 3)
    values = rng.standard_normal(coarse, dtype=np.float32)
    return field(cv2.resize(values, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC))


@dataclass(frozen=True)
class Pieces:
    """A small window around each of many pieces. Arrays are piece x row x column."""

    cell: NDArray[np.intp]  # flat index into the relief
    along: Field  # -1 to 1 over the piece's length
    across: Field

    @property
    def radius(self) -> Field:
        return field(np.hypot(self.along, self.across))

    @property
    def angle(self) -> Field:
        return field(np.arctan2(self.across, self.along))

    def each(self, values: ArrayLike) -> Field:
        return field(values)[:, None, None]

    def sample(self, texture: Field) -> Field:
        return field(texture.ravel()[self.cell])


class Relief:
    """Height, colour and gloss on a grid centred on the origin, with `x_mm` turned by `turn`."""

    def __init__(self, rng: Generator, half_x_mm: float, half_y_mm: float, turn: float = 0) -> None:
        self.rng = rng
        self.turn = turn
        self.half_cells = (round(half_y_mm / CELL_MM), round(half_x_mm / CELL_MM))
        down, right = (field(np.arange(-half, half + 1) * CELL_MM) for half in self.half_cells)
        cos, sin = float(np.cos(turn)), float(np.sin(turn))
        self.x_mm = field(right * cos + down[:, None] * sin)
        self.y_mm = field(down[:, None] * cos - right * sin)
        self.height_mm = np.zeros_like(self.x_mm)
        self.colour = np.zeros((*self.x_mm.shape, 3), np.float32)
        self.gloss = np.zeros_like(self.x_mm)
        # Shared by the cells of one piece, so that pieces are eaten whole.
        self.piece_x_mm = self.x_mm.copy()

    @property
    def radius_mm(self) -> Field:
        return field(np.hypot(self.x_mm, self.y_mm))

    def noise(self, size_mm: float) -> Field:
        return noise(self.rng, self.x_mm.shape, size_mm / CELL_MM)

    def window(self, x_mm: float, y_mm: float, other: "Relief") -> tuple[slice, slice]:
        """The cells that `other` covers when centred on a point of this unturned relief."""
        top = self.half_cells[0] + round(y_mm / CELL_MM) - other.half_cells[0]
        left = self.half_cells[1] + round(x_mm / CELL_MM) - other.half_cells[1]
        rows, columns = other.x_mm.shape
        return slice(top, top + rows), slice(left, left + columns)

    def paint(
        self, inside: ArrayLike, height_mm: ArrayLike, colour: ArrayLike, gloss: float
    ) -> None:
        where = np.asarray(inside, dtype=bool)
        np.copyto(self.height_mm, field(height_mm), where=where)
        np.copyto(self.colour, field(colour), where=where[..., None])
        self.gloss[where] = gloss

    def pieces(
        self,
        centres_mm: ArrayLike,
        half_length_mm: float,
        half_width_mm: float,
        turns: ArrayLike | None = None,
        size_spread: float = 0.1,
    ) -> Pieces:
        x_mm, y_mm = field(centres_mm).T[:, :, None, None]
        count = len(x_mm)
        turn = self.turn + field(self.rng.uniform(0, 2 * np.pi, count) if turns is None else turns)
        cos, sin = np.cos(turn)[:, None, None], np.sin(turn)[:, None, None]
        size = field(self.rng.uniform(1 - size_spread, 1 + size_spread, (count, 1, 1)))
        reach = int(max(half_length_mm, half_width_mm) * (1.15 + size_spread) / CELL_MM) + 1
        steps = np.arange(-reach, reach + 1)
        column = (x_mm * np.cos(self.turn) - y_mm * np.sin(self.turn)) / CELL_MM
        row = (x_mm * np.sin(self.turn) + y_mm * np.cos(self.turn)) / CELL_MM
        columns = np.rint(column).astype(np.intp) + steps
        rows = np.rint(row).astype(np.intp) + steps[:, None]
        right, down = field(columns - column) * CELL_MM, field(rows - row) * CELL_MM
        cell = np.ravel_multi_index(
            (rows + self.half_cells[0], columns + self.half_cells[1]), self.x_mm.shape, mode="clip"
        )
        return Pieces(
            np.asarray(cell),
            field((right * cos + down * sin) / (half_length_mm * size)),
            field((down * cos - right * sin) / (half_width_mm * size)),
        )

    def lay(
        self, pieces: Pieces, inside: ArrayLike, top_mm: ArrayLike, colour: ArrayLike, gloss: float
    ) -> None:
        """Add pieces; where they overlap, the highest shows."""
        shape = pieces.cell.shape
        tops = np.where(np.asarray(inside), field(top_mm), np.float32(0))
        np.maximum.at(self.height_mm.reshape(-1), pieces.cell.ravel(), tops.ravel())
        shows = (tops > 0) & (tops == pieces.sample(self.height_mm))
        cells = pieces.cell[shows]
        self.colour.reshape(-1, 3)[cells] = np.broadcast_to(field(colour), (*shape, 3))[shows]
        self.gloss.reshape(-1)[cells] = gloss
        middle = pieces.cell[:, shape[1] // 2, shape[2] // 2]
        piece_x_mm = pieces.each(self.x_mm.ravel()[middle])
        self.piece_x_mm.reshape(-1)[cells] = np.broadcast_to(piece_x_mm, shape)[shows]


def spread(rng: Generator, count: int, radius_mm: float, jitter_mm: float) -> Field:
    """Points that fill a disc evenly, like the seeds of a sunflower."""
    index = np.arange(count)
    radius = radius_mm * np.sqrt((index + 0.3) / count)
    angle = index * np.pi * (3 - np.sqrt(5)) + rng.uniform(0, 2 * np.pi)
    points = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
    return field(points + rng.normal(0, jitter_mm, (count, 2)))
