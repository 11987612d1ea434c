"""Fits labels to the picture on disk, which may have been resized since they were drawn."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sensors.orientation import Size
from sensors.pictures import upright_size
from vision.labels.outlines import Outline
from vision.labels.records import Box, LabelledObject, LabelledPicture

_MAX_OVERHANG = 0.25  # of the picture's side: labellers overshoot the edge, but not by this much


@dataclass(frozen=True)
class Placement:
    """Raises `ValueError`, which the reader of each format ties to its file."""

    path: Path
    size: Size
    labelled_size: Size

    @classmethod
    def of(cls, path: Path, width: float | None, height: float | None) -> Self:
        size = upright_size(path)
        stated = (round(width), round(height)) if width and height else size
        if not same_shape(stated, size):
            fix = (
                "they were drawn on it lying on its side; save it that way without its EXIF "
                "rotation, or label it again upright"
                if same_shape((stated[1], stated[0]), size)
                else "use the picture that was labelled, not a cropped or stretched copy"
            )
            raise ValueError(
                f"the labels are for {stated[0]} x {stated[1]} pixels but {path.name} is "
                f"{size[0]} x {size[1]} upright; {fix}"
            )
        return cls(path, size, stated)

    def place(self, name: str, box: Box, outline: Outline | None = None) -> LabelledObject:
        name = unicodedata.normalize("NFC", " ".join(name.split()))
        if not name:
            raise ValueError(f"an object in {self.path.name} has no name; name it")
        self.check_inside(name, box)
        sides = zip(box, self.labelled_size * 2, self.size * 2, strict=True)
        x0, y0, x1, y1 = (float(min(max(value * new / old, 0), new)) for value, old, new in sides)
        if x1 <= x0 or y1 <= y0:
            raise ValueError(
                f"{name!r} in {self.path.name} has an empty box; draw it again or delete it"
            )
        if max(box) < 2:  # a fractional corner plus a fractional side
            raise ValueError(
                f"{name!r} in {self.path.name} is smaller than a pixel; give pixels, not fractions"
            )
        return LabelledObject(name, (x0, y0, x1, y1), outline)

    def check_inside(self, name: str, box: Box) -> None:
        for value, side in zip(box, self.labelled_size * 2, strict=True):
            if not -_MAX_OVERHANG <= value / side <= 1 + _MAX_OVERHANG:
                width, height = self.labelled_size
                raise ValueError(
                    f"{name!r} reaches {value:g}, far outside the {width} x {height} pixels of "
                    f"{self.path.name}; state the size at which it was labelled, or draw it again"
                )

    def picture(self, objects: Iterable[LabelledObject]) -> LabelledPicture:
        return LabelledPicture(self.path, self.size, tuple(objects))


def same_shape(one: Size, other: Size) -> bool:
    """Whether one is the other rescaled, give or take rounding."""
    if min(*one, *other) <= 0:
        return False
    rounding = 1 / min(*one, *other)
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) <= 0.005 + rounding
