"""Shapes kept small, and drawn as masks at any size."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pycocotools import mask as coco_mask

from sensors.frames import Mask
from sensors.orientation import Size


@dataclass(frozen=True)
class Polygons:
    """Filled rings whose corners are shares of the picture's width and height."""

    rings: tuple[bytes, ...]  # float32 x, y pairs: compact, and comparable unlike arrays

    @classmethod
    def from_pixels(cls, rings: Iterable[ArrayLike], size: Size) -> Self:
        shares = (np.reshape(ring, (-1, 2)) / size for ring in rings)
        return cls(tuple(ring.astype(np.float32).tobytes() for ring in shares if len(ring) >= 3))

    def mask(self, size: Size) -> Mask:
        if not self.rings:
            return np.zeros(size[::-1], bool)
        shares = (np.frombuffer(ring, np.float32).reshape(-1, 2) for ring in self.rings)
        pixels = [(ring * size).round(2).ravel().tolist() for ring in shares]
        return _decoded(coco_mask.merge(coco_mask.frPyObjects(pixels, size[1], size[0])))


@dataclass(frozen=True)
class RunLengths:
    """COCO's compressed run lengths, for a mask of `size` that spans the picture."""

    counts: bytes
    size: Size

    def mask(self, size: Size) -> Mask:
        stored = _decoded({"size": self.size[::-1], "counts": self.counts})
        columns, rows = (
            ((np.arange(new) + 0.5) * old / new).astype(int)
            for old, new in zip(self.size, size, strict=True)
        )
        return stored.take(rows, axis=0).take(columns, axis=1)


Outline = Polygons | RunLengths


def _decoded(encoded: Any) -> Mask:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # pycocotools predates NumPy 2's `copy`
        return np.ascontiguousarray(coco_mask.decode(encoded), bool)
