"""Labels in Pascal VOC XML, as LabelImg writes them: one file a picture, boxes only."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sensors.errors import UnreadableFileError
from vision.labels.folders import PICTURE_FOLDERS, files_in, pictures_in, subfolders
from vision.labels.placement import Placement
from vision.labels.records import LabelledObject, LabelledPicture

_ByStem = dict[str, list[Path]]


def read_voc(folder: Path) -> list[LabelledPicture]:
    """Empty if there is no VOC file. A picture without one was never labelled, and is left out."""
    by_stem = cache(_pictures_by_stem)
    sources: dict[Path, Path] = {}
    pictures = []
    for path in (f for each in (folder, *subfolders(folder)) for f in files_in(each, ".xml")):
        if (root := _parsed(path)).tag != "annotation":
            continue
        try:
            file = _find_picture(path, root, by_stem)
            if (other := sources.setdefault(file, path)) != path:
                raise ValueError(f"{other.name} labels {file.name} too; keep one of the two")
            stated = (_number(root, f"size/{side}", "0") for side in ("width", "height"))
            placement = Placement.of(file, *stated)
            pictures.append(
                placement.picture(_object(placement, e) for e in root.findall("object"))
            )
        except ValueError as error:
            raise UnreadableFileError(path, str(error)) from error
    return pictures


def _parsed(path: Path) -> Element:
    try:
        return ElementTree.fromstring(path.read_bytes())
    except OSError as error:
        raise UnreadableFileError(path, error.strerror or str(error)) from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        reason = f"not valid XML ({error}); save it again, as UTF-8"
        raise UnreadableFileError(path, reason) from error


def _pictures_by_stem(labels: Path) -> _ByStem:
    """Those beside the label files, or failing that in a neighbouring picture folder."""
    pictures = pictures_in(labels)
    for parent in (labels, labels.absolute().parent):
        if not pictures:
            folders = [f for f in subfolders(parent) if f.name.lower() in PICTURE_FOLDERS]
            pictures = [picture for folder in folders for picture in pictures_in(folder)]
    by_stem = defaultdict(list)
    for picture in pictures:
        by_stem[picture.stem.casefold()].append(picture)
    return by_stem


def _find_picture(path: Path, root: Element, by_stem: Callable[[Path], _ByStem]) -> Path:
    # LabelImg pairs files by stem; `filename` and `path` go stale when they are renamed or moved.
    stated = PureWindowsPath((root.findtext("filename") or root.findtext("path") or "").strip())
    near = by_stem(path.parent)
    found = near.get(path.stem.casefold()) or near.get(stated.stem.casefold())
    if not found:
        raise ValueError(
            f"its picture {stated.name or path.stem} is missing; put it beside this file or in "
            "JPEGImages/, or remove this file"
        )
    if len(found := [file for file in found if file.name == stated.name] or found) > 1:
        raise ValueError(f"it could label {found[0].name} or {found[1].name}; keep one of the two")
    return found[0]


def _object(placement: Placement, element: Element) -> LabelledObject:
    x0, x1 = sorted(_number(element, f"bndbox/{edge}") for edge in ("xmin", "xmax"))
    y0, y1 = sorted(_number(element, f"bndbox/{edge}") for edge in ("ymin", "ymax"))
    return placement.place(element.findtext("name", ""), (x0, y0, x1, y1))


def _number(element: Element, tag: str, default: str = "") -> float:
    text = element.findtext(tag, "").strip() or default
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ValueError(f"{tag} is {repr(text) if text else 'missing'}; write pixels, such as 120.5")
