"""How likely each name is for a dish: SigLIP's words first, then what the classifiers learnt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vision.descriptions import Description
from vision.lessons import Lesson, softmax
from vision.networks import text
from vision.networks.inputs import Floats
from vision.phrases import FOOD_SCENES, dish_phrase

# Cosines with a taught dish's photos. Above the first it takes the place of the known food that it
# looks like, by up to so many logits; above the second it also beats other foods.
SIMILAR, SAME, RESEMBLANCE_GAIN, LOOKALIKE_LEAD = 0.67, 0.79, 80, 5
OFF_MENU_MARGIN = 6  # logits by which another food must fit better to halve the confidence
ALIAS_DOUBT = 1.5  # logits; a menu's own words are the more exact
NAME_SAY = 0.7
WORTH_ASKING = 0.05  # the CNN runs only if its dishes hold this much of the belief


@dataclass(frozen=True)
class Vocabulary:
    known: Sequence[str]  # every food that has nutrients
    menu: Sequence[str] | None = None  # if given, the only answers
    identity: Callable[[str], str] = str.casefold  # equal for two names of one food


@dataclass(frozen=True)
class Reading:
    """How SigLIP's logits become honest chances."""

    temper: float
    # Some names, such as "beans", fit any food a little. That is a fair prior among all foods, but
    # a menu's dishes are equally likely, so this share of it is taken away.
    levelling: float


WHOLE_PHOTO, CUT_OUT_DISH = Reading(1.1, 0), Reading(0.85, 0.7)


@dataclass(frozen=True)
class Beliefs:
    names: Floats  # dishes x names; each row sums to 1
    listed: Floats  # for each dish, the chance that any of the names is right


class Namer:
    """`shipped` only ranks the dishes it knows among themselves. `taught` also adds dishes."""

    def __init__(
        self, vocabulary: Vocabulary, shipped: Lesson, taught: Sequence[Lesson] = ()
    ) -> None:
        names = list(vocabulary.menu or vocabulary.known)
        columns = {vocabulary.identity(name): column for column, name in enumerate(names)}
        if vocabulary.menu is None:
            for name in (name for lesson in taught for name in lesson.names):
                if columns.setdefault(vocabulary.identity(name), len(names)) == len(names):
                    names.append(name)
        self.names = tuple(names)
        self.from_menu = vocabulary.menu is not None
        self._words = text.embed([dish_phrase(name) for name in names])
        # SigLIP may not know "cơm", but the vocabulary knows that it is white rice.
        known = set(vocabulary.known)
        usual = [i if (i := vocabulary.identity(name)) in known else name for name in names]
        self._usual_words = text.embed([dish_phrase(name) for name in usual])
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

        self._taught = [known for known in map(placed, taught) if known[1]]
        self._lessons = [placed(shipped), *self._taught]
        self._head_start = self._logits(shipped.prototypes.mean(0)[None]) * self.from_menu

    def best_fit(self, description: Description) -> Floats:
        """For each dish, the logit of the food that fits best, on the menu or off it."""
        return np.asarray(
            np.maximum(self._logits(description.siglip).max(1), self._known_fit(description))
        )

    def beliefs(self, description: Description, reading: Reading) -> Beliefs:
        logits = self._logits(description.siglip)
        levelled = logits - np.float32(reading.levelling) * self._head_start
        shares = softmax(np.float32(reading.temper) * levelled)
        for lesson, rows, columns in self._lessons:
            # Only shares out again what its dishes already hold, so it cannot crowd out the rest.
            held = shares[:, columns].sum(1, keepdims=True)
            if len(rows) > 1 and held.max() > WORTH_ASKING:
                opinion = lesson.logits(description.siglip, description.cnn)[:, rows]
                shares[:, columns] = held * softmax(opinion)
        shortfall = (self._known_fit(description) - logits.max(1)).clip(0)
        return Beliefs(shares, 1 / (1 + np.exp(reading.temper * (shortfall - OFF_MENU_MARGIN))))

    def _known_fit(self, description: Description) -> Floats:
        fit: Floats = (text.SCALE * description.siglip @ self._known_words.T).max(1)
        return fit

    def _logits(self, siglip: Floats) -> Floats:
        seen = text.SCALE * siglip
        logits: Floats = np.maximum(seen @ self._words.T, seen @ self._usual_words.T - ALIAS_DOUBT)
        for lesson, rows, columns in self._taught:
            resemblance = siglip @ lesson.prototypes[rows].T
            # On a menu, a taught pasta must not outbid the untaught pasta beside it.
            bonus = (RESEMBLANCE_GAIN * (resemblance - SAME)).clip(
                max=0 if self.from_menu else np.inf
            )
            as_seen = seen @ lesson.anchors[rows].T + bonus
            lookalikes = text.embed([dish_phrase(lesson.lookalikes[row]) for row in rows])
            # A lookalike that the menu lists is a dish of its own.
            lead = (RESEMBLANCE_GAIN * (resemblance - SIMILAR)).clip(
                max=-1 if self.from_menu else LOOKALIKE_LEAD
            )
            logits[:, columns] = np.max(
                [logits[:, columns], as_seen, seen @ lookalikes.T + lead], 0
            )
        return logits


def nearest_name(name: str, appearance: Floats, known: Sequence[str]) -> str:
    """The known food that best fits both the name and the picture.

    Taking away what every name shares with plain "food" leaves "dish 7" no say.
    """
    own, empty = text.embed([dish_phrase(name), FOOD_SCENES[0]])
    words = text.embed([dish_phrase(other) for other in known])
    return known[int((words @ (appearance + NAME_SAY * (own - empty))).argmax())]
