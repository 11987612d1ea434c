"""What pictures of dishes teach beyond their names: a linear classifier on the CNN and SigLIP.

It adds to what the words already say and never replaces it, so one photo is enough to start.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vision.networks import catalogue, text
from vision.networks.inputs import Floats
from vision.phrases import dish_phrase
from vision.weight_files import trained_arrays

SHIPPED_LESSON = catalogue.SHIPPED / "classifier.npz"
FORMAT = 1
WORD_TRUST = 0.5  # the share of SigLIP's logits that the classifier starts from
CNN_SHARE = 0.55  # its features vary more than SigLIP's, and would otherwise drown them
STIFFNESS = 0.02  # how hard the weights are pulled back to that start


@dataclass(frozen=True)
class Seen:
    """One look at a dish whose name is known."""

    name: str
    siglip: Floats
    cnn: Floats


@dataclass(frozen=True)
class Lesson:
    names: tuple[str, ...]
    lookalikes: tuple[str, ...]  # the known food that each looks most like
    anchors: Floats  # each dish as words would describe it, whatever it is called
    prototypes: Floats  # its mean picture
    weights: Floats
    biases: Floats

    def logits(self, siglip: Floats, cnn: Floats) -> Floats:
        return _features(siglip, cnn) @ self.weights.T + self.biases

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, format=FORMAT, **vars(self))

    @staticmethod
    def load(path: Path) -> "Lesson":
        with trained_arrays(path, FORMAT) as file:
            names, lookalikes = (tuple(file[key].tolist()) for key in ("names", "lookalikes"))
            arrays = (file[key] for key in ("anchors", "prototypes", "weights", "biases"))
            return Lesson(names, lookalikes, *arrays)


def softmax(logits: Floats) -> Floats:
    powers: Floats = np.exp(logits - logits.max(-1, keepdims=True))
    shares: Floats = powers / powers.sum(-1, keepdims=True)
    return shares


def learn(seen: Sequence[Seen], known: Sequence[str]) -> Lesson:
    """`known` are the names of the foods that have nutrients."""
    names, classes = np.unique([one.name for one in seen], return_inverse=True)
    siglip, cnn = np.stack([one.siglip for one in seen]), np.stack([one.cnn for one in seen])
    means = np.stack([siglip[classes == index].mean(0) for index in range(len(names))])
    own_words, known_words = (text.embed([dish_phrase(n) for n in ns]) for ns in (names, known))
    fits = text.SCALE * means @ known_words.T
    # Its own name starts as likely as all the others together.
    own_fit = text.SCALE * (means * own_words).sum(1, keepdims=True) + np.log(len(known))
    mix = softmax(np.concatenate([own_fit, fits], 1))
    anchors = (mix[:, :1] * own_words + mix[:, 1:] @ known_words).astype(np.float32)

    features = _features(siglip, cnn)
    centre = features.mean(0)
    start = WORD_TRUST * text.SCALE * anchors
    learnt = _fit(features - centre, classes, siglip @ start.T)
    return Lesson(
        names=tuple(names.tolist()),
        lookalikes=tuple(known[index] for index in fits.argmax(1)),
        anchors=anchors,
        prototypes=means / np.linalg.norm(means, axis=1, keepdims=True),
        weights=learnt + np.pad(start, ((0, 0), (0, cnn.shape[1]))),
        biases=-learnt @ centre,
    )


def _features(siglip: Floats, cnn: Floats) -> Floats:
    return np.concatenate([siglip, CNN_SHARE * cnn], 1)


def _fit(features: Floats, classes: NDArray[np.intp], start_logits: Floats) -> Floats:
    from scipy.optimize import minimize

    counts = np.bincount(classes)
    truth = np.eye(len(counts), dtype=np.float32)[classes]
    # A common dish counts for more than a rare one, but not in proportion.
    importance = np.sqrt(counts.mean() / counts).astype(np.float32)[classes, None]

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = flat.astype(np.float32).reshape(len(counts), -1)
        belief = softmax(start_logits + features @ weights.T)
        error = -float((importance * truth * np.log(belief + 1e-12)).sum())
        slope = ((belief - truth) * importance).T @ features
        return error + STIFFNESS * float(flat @ flat) / 2, slope.ravel() + STIFFNESS * flat

    zeros = np.zeros(len(counts) * features.shape[1])
    result = minimize(loss, zeros, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    return result.x.astype(np.float32).reshape(len(counts), -1)
