"""Labels in COCO JSON: polygons, run lengths or boxes alone."""

from collections import Counter
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from sensors.errors import UnreadableFileError
from vision.labels.coco_schema import Annotation, Category, Coco, Runs, load_coco
from vision.labels.outlines import Outline, Polygons, RunLengths
from vision.labels.placement import Placement, same_shape
from vision.labels.records import Box, LabelledObject, LabelledPicture


def read_coco(path: Path, name_key: str = "name") -> list[LabelledPicture]:
    coco = load_coco(path)
    try:
        return sorted(_pictures(path, coco, name_key), key=lambda picture: picture.path)
    except ValueError as error:
        raise UnreadableFileError(path, str(error)) from error


def _pictures(path: Path, coco: Coco, name_key: str) -> list[LabelledPicture]:
    if not coco.images:
        raise ValueError("lists no images; export it again with the pictures selected")
    files = [_find_picture(path, image.file_name) for image in coco.images]
    _refuse_repeats("image id", [image.id for image in coco.images])
    _refuse_repeats("category id", [category.id for category in coco.categories])
    _refuse_repeats("picture", [str(file) for file in files])
    categories = {category.id: category for category in coco.categories}
    named: dict[str, list[tuple[str, Annotation]]] = {image.id: [] for image in coco.images}
    for annotation in coco.annotations:
        if annotation.image_id not in named:
            raise ValueError(f"image_id {annotation.image_id} is not in images; export it again")
        if (category := categories.get(annotation.category_id)) is None:
            raise ValueError(
                f"category_id {annotation.category_id} is not in categories; export it again"
            )
        named[annotation.image_id].append((_name(category, name_key), annotation))
    pictures = []
    for image, file in zip(coco.images, files, strict=True):
        placement = Placement.of(file, image.width, image.height)
        pictures.append(placement.picture(_object(placement, *each) for each in named[image.id]))
    return pictures


def _refuse_repeats(kind: str, values: list[str]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{kind} {value} is listed {count} times; list each once")


def _name(category: Category, name_key: str) -> str:
    fields = category.model_dump()
    if not isinstance(name := fields.get(name_key), str | int):
        others = ", ".join(key for key, value in fields.items() if isinstance(value, str))
        raise ValueError(f"category {category.id} has no {name_key!r}; add it or use: {others}")
    return str(name)


def _find_picture(labels: Path, file_name: str) -> Path:
    stated = PureWindowsPath(file_name)  # takes either slash
    spellings = [stated.as_posix()]
    if stated.anchor or ".." in stated.parts:  # from the labeller's machine
        spellings.append(stated.name)
    here, split = labels.parent, labels.stem.removeprefix("instances_")
    folders = [here, here / "images", here / split]
    if here.absolute().name.lower() == "annotations":
        top = here.absolute().parent
        folders += [top / "images" / split, top / split, top / "images", top]
    for candidate in (folder / spelling for spelling in spellings for folder in folders):
        if candidate.is_file():
            return candidate
    raise ValueError(
        f"the picture {file_name} is missing; put it beside this file or in images/, or remove it "
        "from the labels"
    )


def _object(placement: Placement, name: str, annotation: Annotation) -> LabelledObject:
    where = f"{name!r} in {placement.path.name}"
    outline: Outline | None = None
    box: Box | None = None
    if isinstance(shape := annotation.segmentation, Runs):
        outline, box = _run_lengths(shape, placement, where)
    elif shape:
        rings = shape if isinstance(shape[0], list) else [shape]
        corners = [np.asarray(ring, float) for ring in rings]
        if any(ring.size % 2 for ring in corners):
            raise ValueError(f"a polygon of {where} has an x with no y; draw it again")
        if corners := [ring.reshape(-1, 2) for ring in corners if ring.size >= 6]:
            (x0, y0), (x1, y1) = np.vstack(corners).min(0), np.vstack(corners).max(0)
            box = (x0, y0, x1, y1)
            placement.check_inside(name, box)
            outline = Polygons.from_pixels(corners, placement.labelled_size)
    if annotation.bbox and any(annotation.bbox):
        if len(annotation.bbox) != 4:
            raise ValueError(f"the bbox of {where} must be [x, y, width, height]")
        x, y, width, height = annotation.bbox
        box = (x, y, x + width, y + height)
    if box is None:
        raise ValueError(f"{where} has neither bbox nor segmentation; draw it or delete it")
    return placement.place(name, box, outline)


def _run_lengths(runs: Runs, placement: Placement, where: str) -> tuple[RunLengths, Box]:
    height, width = runs.size
    if not same_shape((width, height), placement.size):
        raise ValueError(
            f"the mask of {where} is {width} x {height}, not the picture's shape; give its size "
            "as [height, width]"
        )
    counts = _unpacked(runs.counts) if isinstance(runs.counts, str) else runs.counts
    if sum(counts) != width * height or min(counts) < 0:
        raise ValueError(f"the run lengths of {where} do not fill its mask; export it again")
    plain: Any = {"size": [height, width], "counts": counts}
    encoded: Any = coco_mask.frPyObjects(plain, height, width)
    x, y, across, down = coco_mask.toBbox(encoded) * (placement.labelled_size[0] / width)
    return RunLengths(encoded["counts"], (width, height)), (x, y, x + across, y + down)


def _unpacked(text: str) -> list[int]:
    """pycocotools trusts these strings, and decodes one that is cut short without complaint."""
    counts: list[int] = []
    value = shift = 0
    for code in (ord(character) - 48 for character in text):
        value |= (code & 0x1F) << shift
        shift += 5
        if not code & 0x20:
            value -= (code & 0x10) << (shift - 4)  # the top bit is the sign
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts
