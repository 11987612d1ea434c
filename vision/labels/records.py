"""What a study says is in its pictures, whatever format it came in."""

from dataclasses import dataclass, field
from pathlib import Path

from sensors.frames import Mask
from sensors.orientation import Size
from vision.labels.outlines import Outline

Box = tuple[float, float, float, float]  # x0, y0, x1, y1 in pixels of the full upright picture


@dataclass(frozen=True)
class LabelledObject:
    name: str
    box: Box
    outline: Outline | None = field(default=None, repr=False)  # None: only a box was drawn


@dataclass(frozen=True)
class LabelledPicture:
    path: Path
    size: Size  # width and height of the full upright picture
    objects: tuple[LabelledObject, ...] = ()
    whole_name: str | None = None  # from a class folder, which marks no objects

    def mask_of(self, obj: LabelledObject, size: Size | None = None) -> Mask | None:
        """The object's pixels at that width and height, by default the picture's."""
        return obj.outline.mask(size or self.size) if obj.outline else None
