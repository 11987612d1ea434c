"""Hands `vision` its names and weights, and turns what it sees into the diary's records."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np

from diary.errors import DiaryError
from diary.foods import default_foods, find_food
from diary.foods_menu import read_menu
from diary.records import Analysis, Candidate, Food, Sighting
from sensors.frames import Frame
from vision.examples import learn_examples
from vision.gate import Scene
from vision.lessons import SHIPPED_LESSON, Lesson
from vision.naming import Namer, Vocabulary, nearest_name
from vision.quality import assess
from vision.recogniser import Item, Recogniser
from vision.regions import SHIPPED_DETECTOR

TRAINED_FOLDER = "models"


def known_names() -> list[str]:
    return [food.name for food in default_foods()]


def trained_folder(data: Path, given: Path | None) -> Path | None:
    folder = given or data / TRAINED_FOLDER
    if (folder / SHIPPED_LESSON.name).is_file():
        return folder
    if given:
        raise DiaryError(f"{given} holds no result of `bitelog train`.")
    return None


class Recognition:
    """`menu` is one list, or a folder with a list for each day that has one."""

    def __init__(
        self, menu: Path | None = None, examples: Path | None = None, trained: Path | None = None
    ) -> None:
        self._menus = _read_menus(menu) if menu else {}
        self._taught = [Lesson.load(trained / SHIPPED_LESSON.name)] if trained else []
        if examples:
            self._taught.append(learn_examples(examples, known_names()))
        own_detector = trained and trained / SHIPPED_DETECTOR.name
        self._detector = (
            own_detector if own_detector and own_detector.exists() else SHIPPED_DETECTOR
        )
        self._current: tuple[Sequence[str] | None, Pipeline] | None = None

    @property
    def changes_daily(self) -> bool:
        return any(self._menus)

    def on(self, day: date | None) -> "Pipeline":
        return self.with_menu(self._menus.get(day) or self._menus.get(None))

    def with_menu(self, menu: Sequence[str] | None) -> "Pipeline":
        if self._current is None or self._current[0] != menu:
            self._current = menu, Pipeline(menu, self._taught, self._detector)
        return self._current[1]


class Pipeline:
    def __init__(
        self, menu: Sequence[str] | None, taught: Sequence[Lesson], detector: Path
    ) -> None:
        vocabulary = Vocabulary(known_names(), menu, _identity)
        self.recogniser = Recogniser(
            Namer(vocabulary, Lesson.load(SHIPPED_LESSON), taught), detector
        )
        self._taught, self._detector = taught, detector
        self._lookalikes = {
            name.casefold(): lookalike
            for lesson in taught
            for name, lookalike in zip(lesson.names, lesson.lookalikes, strict=True)
        }

    def food(self, item: Item) -> Food | None:
        """A name that the table lacks borrows the facts of the food that it is most like."""
        if food := find_food(item.name):
            return food
        lookalike = self._lookalikes.get(item.name.casefold())
        food = find_food(lookalike or nearest_name(item.name, item.appearance, known_names()))
        return food and replace(food, source=f"{food.source} (closest match)")

    def analysis(self, frame: Frame) -> Analysis:
        view = self.recogniser.look(frame)
        quality = assess(frame.colour, look_for_hand=view.scene == Scene.FOOD).score
        return Analysis(view.scene, quality, tuple(map(self._sighting, view.items)), self._version)

    @cached_property
    def _version(self) -> str:
        parts = [path.read_bytes() for path in (self._detector, SHIPPED_LESSON)]
        parts += [lesson.weights.tobytes() for lesson in self._taught]
        return hashlib.sha256(b"".join(parts)).hexdigest()[:12]

    def _sighting(self, item: Item) -> Sighting:
        direction = item.appearance * (127 / np.abs(item.appearance).max())
        return Sighting(
            candidates=tuple(Candidate(*candidate) for candidate in item.candidates),
            outline=item.outline,
            area_share=float(item.mask.mean()),
            volume_ml=item.volume_ml,
            appearance=np.rint(direction).astype(np.int8).tobytes(),
            food=self.food(item),
            mass_g=None,
            method="usual_serving",
            temperature_c=None,
        )


def _identity(name: str) -> str:
    food = find_food(name)
    return food.name if food else " ".join(name.replace("_", " ").casefold().split())


def _read_menus(path: Path) -> dict[date | None, tuple[str, ...]]:
    if not path.is_dir():
        return {None: read_menu(path)}
    menus: dict[date | None, tuple[str, ...]] = {}
    for file in path.glob("[!.]*"):
        if file.suffix.lower() in (".txt", ".csv"):
            try:
                menus[date.fromisoformat(file.stem)] = read_menu(file)
            except ValueError:
                raise DiaryError(
                    f"{file}: name each menu after its day, as 2026-03-14.txt."
                ) from None
    if not menus:
        raise DiaryError(f"{path} holds no menus. Name each after its day, as 2026-03-14.txt.")
    return menus
