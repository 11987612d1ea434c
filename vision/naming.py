"""How likely each name is for a dish: SigLIP's words first, then what the classifiers learnt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vision.descriptions import Description
from vision.lessons import Lesson, softmax
from vision.networks import text
from vision.networks.inputs import Floats
from vision.phrases import FOOD_SCENES, dish_phrase

TEMPER = 0.7  # raw logits are overconfident
RESEMBLANCE, RESEMBLANCE_GAIN = 0.72, 30  # above this cosine, a taught dish beats its lookalike
OFF_MENU_MARGIN = 6  # logits by which another food must fit better to halve the confidence
NAME_SAY = 0.7
WORTH_ASKING = 0.05  # the CNN runs only if its dishes hold this much of the belief


@dataclass(frozen=True)
class Vocabulary:
    known: Sequence[str]  # every food that has nutrients
    menu: Sequence[str] | None = None  # if given, the only answers
    identity: Callable[[str], str] = str.casefold  # equal for two names of one food


@dataclass(frozen=True)
class Beliefs:
    names: Floats  # dishes x names; each row sums to 1
    listed: Floats  # for each dish, the chance that any of the names is right


class Namer:
    """`shipped` only ranks the dishes it knows among themselves. `taught` also adds dishes."""

    def __init__(
        self, vocabulary: Vocabulary, shipped: Lesson | None, taught: Sequence[Lesson] = ()
    ) -> None:
        names = list(vocabulary.menu or vocabulary.known)
        columns = {vocabulary.identity(name): column for column, name in enumerate(names)}
        if vocabulary.menu is None:
            for name in (name for lesson in taught for name in lesson.names):
                if columns.setdefault(vocabulary.identity(name), len(names)) == len(names):
                    names.append(name)
        self.names = tuple(names)
        self._words = text.embed([dish_phrase(name) for name in names])
        self._known_words = text.embed([dish_phrase(name) for name in vocabulary.known])
        # The exact spelling first: a menu may hold two names for what the table calls one food.
        exact = {name.casefold(): column for column, name in enumerate(names)}

        def placed(lesson: Lesson) -> tuple[Lesson, list[int], list[int]]:
            rows = {
                exact.get(name.casefold(), columns.get(vocabulary.identity(name), -1)): row
                for row, name in enumerate(lesson.names)
            }
            rows.pop(-1, None)
            return lesson, list(rows.values()), list(rows)

        self._taught = [placed(lesson) for lesson in taught]
        self._lessons = ([placed(shipped)] if shipped else []) + self._taught

    def best_fit(self, description: Description) -> Floats:
        """For each dish, the logit of the food that fits best, on the menu or off it."""
        return np.asarray(
            np.maximum(self._logits(description).max(1), self._known_fit(description))
        )

    def beliefs(self, description: Description) -> Beliefs:
        logits = self._logits(description)
        shares = softmax(TEMPER * logits)
        for lesson, rows, columns in self._lessons:
            # Only shares out again what its dishes already hold, so it cannot crowd out the rest.
            held = shares[:, columns].sum(1, keepdims=True)
            if len(rows) > 1 and held.max() > WORTH_ASKING:
                opinion = lesson.logits(description.siglip, description.cnn)[:, rows]
                shares[:, columns] = held * softmax(opinion)
        shortfall = (self._known_fit(description) - logits.max(1)).clip(0)
        return Beliefs(shares, 1 / (1 + np.exp(TEMPER * (shortfall - OFF_MENU_MARGIN))))

    def _known_fit(self, description: Description) -> Floats:
        fit: Floats = (text.SCALE * description.siglip @ self._known_words.T).max(1)
        return fit

    def _logits(self, description: Description) -> Floats:
        logits: Floats = text.SCALE * description.siglip @ self._words.T
        for lesson, rows, columns in self._taught:
            as_described = text.SCALE * description.siglip @ lesson.anchors[rows].T
            resemblance = description.siglip @ lesson.prototypes[rows].T
            as_seen = as_described + RESEMBLANCE_GAIN * (resemblance - RESEMBLANCE)
            logits[:, columns] = np.maximum(logits[:, columns], as_seen)
        return logits


def nearest_name(name: str, appearance: Floats, known: Sequence[str]) -> str:
    """The known food that best fits both the name and the picture.

    Taking away what every name shares with plain "food" leaves "dish 7" no say.
    """
    own, empty = text.embed([dish_phrase(name), FOOD_SCENES[0]])
    words = text.embed([dish_phrase(other) for other in known])
    return known[(words @ (appearance + NAME_SAY * (own - empty))).argmax()]
