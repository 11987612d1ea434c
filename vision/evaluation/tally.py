"""Compares one picture's results with its labels. Every score is built from these counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import numpy as np

from sensors.frames import Mask
from vision.evaluation.boxes import MIN_IOU, box_iou, enclosing, match_boxes
from vision.evaluation.records import Found, comparable
from vision.labels.outlines import Outline, Polygons
from vision.labels.records import LabelledObject, LabelledPicture

_MAX_MASK_SIDE = 1024  # finer than anyone outlines food

ClassCount = Literal["labelled", "found", "hits", "named", "top1", "top5", "shared_px", "union_px"]
PictureCount = Literal["dishes", "items", "pairs", "shared_px", "union_px"]
_Named = TypeVar("_Named", Found, LabelledObject)


@dataclass(frozen=True)
class Claim:
    """That a class is in the picture."""

    name: str
    confidence: float
    right: bool


@dataclass
class Tally:
    """Names are in their comparable form."""

    by_class: defaultdict[ClassCount, Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    names_ignored: Counter[PictureCount] = field(default_factory=Counter)
    claims: list[Claim] = field(default_factory=list)
    confusion: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)

    def add_claim(self, name: str, confidence: float, right: bool) -> None:
        self.claims.append(Claim(name, confidence, right))
        self.by_class["found"][name] += 1
        self.by_class["hits"][name] += int(right)

    def add_naming(self, name: str, candidates: Sequence[str]) -> None:
        best = [comparable(candidate) for candidate in candidates[:5]]
        self.by_class["named"][name] += 1
        self.by_class["top1"][name] += name in best[:1]
        self.by_class["top5"][name] += name in best


def tally_picture(picture: LabelledPicture, items: Sequence[Found], with_masks: bool) -> Tally:
    tally = Tally()
    if picture.whole_name is not None:
        _add_whole(tally, comparable(picture.whole_name), items)
        return tally
    _add_boxes(tally, picture.objects, items)
    # Beside an object with no outline, right pixels cannot be told from wrong ones.
    if with_masks and all(obj.outline for obj in picture.objects):
        _add_masks(tally, picture, items)
    return tally


def _add_whole(tally: Tally, name: str, items: Sequence[Found]) -> None:
    best = max(items, key=lambda item: item.confidence, default=None)
    tally.by_class["labelled"][name] += 1
    tally.add_naming(name, best.candidates if best else ())
    tally.confusion[name, comparable(best.name) if best else None] += 1
    if best:
        tally.add_claim(comparable(best.name), best.confidence, comparable(best.name) == name)


def _add_boxes(tally: Tally, objects: Sequence[LabelledObject], items: Sequence[Found]) -> None:
    dishes = {name: enclosing(o.box for o in group) for name, group in _by_name(objects).items()}
    tally.by_class["labelled"].update(list(dishes))
    for name, group in _by_name(items).items():
        merged = enclosing(item.box for item in group)
        right = name in dishes and box_iou(dishes[name], merged) >= MIN_IOU
        tally.add_claim(name, max(item.confidence for item in group), right)

    boxes = [item.box for item in items]
    for true, found in match_boxes([obj.box for obj in objects], boxes).items():
        tally.add_naming(comparable(objects[true].name), items[found].candidates)

    pairs = match_boxes(list(dishes.values()), boxes)
    tally.names_ignored.update({"dishes": len(dishes), "items": len(items), "pairs": len(pairs)})
    names = [comparable(item.name) for item in items]
    tally.confusion.update(
        (name, names[pairs[i]] if i in pairs else None) for i, name in enumerate(dishes)
    )
    tally.confusion.update((None, name) for i, name in enumerate(names) if i not in pairs.values())


def _add_masks(tally: Tally, picture: LabelledPicture, items: Sequence[Found]) -> None:
    shrink = max(1, max(picture.size) / _MAX_MASK_SIDE)
    width, height = (max(1, round(side / shrink)) for side in picture.size)

    def filled(outlines: Iterable[Outline | None]) -> Mask:
        mask = np.zeros((height, width), bool)
        for outline in filter(None, outlines):
            mask |= outline.mask((width, height))
        return mask

    def pixels(mask: Mask) -> int:
        return round(int(np.count_nonzero(mask)) * shrink**2)

    labelled, found = _by_name(picture.objects), _by_name(items)
    true_food, found_food = filled([]), filled([])
    for name in labelled | found:
        true = filled(obj.outline for obj in labelled.get(name, []))
        drawn = filled(Polygons.from_pixels(i.outline, picture.size) for i in found.get(name, []))
        tally.by_class["shared_px"][name] = pixels(true & drawn)
        tally.by_class["union_px"][name] = pixels(true | drawn)
        true_food |= true
        found_food |= drawn
    tally.names_ignored["shared_px"] = pixels(true_food & found_food)
    tally.names_ignored["union_px"] = pixels(true_food | found_food)


def _by_name(things: Iterable[_Named]) -> dict[str, list[_Named]]:
    groups: dict[str, list[_Named]] = {}
    for thing in things:
        groups.setdefault(comparable(thing.name), []).append(thing)
    return groups
