"""The part of the COCO format that is read."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt, ValidationError

from sensors.errors import UnreadableFileError


class _Record(BaseModel):
    # Ids are text, so that 7 and "7" are one id.
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class Image(_Record):
    id: str
    file_name: str
    width: float | None = None
    height: float | None = None


class Category(_Record):
    model_config = ConfigDict(extra="allow")
    id: str


class Runs(_Record):
    size: tuple[PositiveInt, PositiveInt]  # height, width
    counts: list[NonNegativeInt] | str


class Annotation(_Record):
    image_id: str
    category_id: str
    bbox: list[float] | None = None
    segmentation: list[list[float]] | list[float] | Runs | None = None


class Coco(_Record):
    images: list[Image]
    annotations: list[Annotation]
    categories: list[Category]


def load_coco(path: Path) -> Coco:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise UnreadableFileError(path, error.strerror or str(error)) from error
    except UnicodeDecodeError as error:
        raise UnreadableFileError(path, "not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise UnreadableFileError(path, f"not valid JSON ({error}); export it again") from error
    try:
        return Coco.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        where = "/".join(map(str, first["loc"][:3]))
        cause = f"{where}: {first['msg'].lower()}" if where else "not a JSON object"
        raise UnreadableFileError(
            path, f"{cause}; export the labels as COCO, with images, annotations and categories"
        ) from error
