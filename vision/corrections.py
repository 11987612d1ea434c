"""What weighed plates teach about portions: a Gaussian process on each food's log error.

Only a plate's total is known, so the foods on it share the blame in proportion to their size.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from vision.bulk import Doubles
from vision.networks import catalogue
from vision.weight_files import trained_arrays

SHIPPED_CORRECTION = catalogue.SHIPPED / "portions.npz"
FORMAT = 1
COMMON, BY_TRAIT, BY_LOOKS, LOOKS_REACH = 0.2, 0.05, 0.3, 0.4
MASS_NOISE, ENERGY_NOISE = 0.16, 0.2
LIGHTEST = 30  # g or kcal; lighter plates count as no noisier than this


@dataclass(frozen=True)
class Servings:
    """Foods as first estimated, one a row."""

    mass_g: Doubles
    kcal: Doubles
    appearances: Doubles
    traits: Doubles
    openness: Doubles  # from 0 to 1: how much correcting each takes

    @staticmethod
    def joined(parts: Sequence["Servings"]) -> "Servings":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(Servings))
        return Servings(*map(np.concatenate, columns))

    def likeness(self, other: "Servings") -> Doubles:
        looks = np.exp((self.appearances @ other.appearances.T - 1) / LOOKS_REACH)
        alike = COMMON + BY_TRAIT * self.traits @ other.traits.T + BY_LOOKS * looks
        return np.asarray(np.outer(self.openness, other.openness) * alike)


@dataclass(frozen=True)
class Correction:
    rig: str  # the kind of measurement that it was fitted to
    seen: Servings
    weights: Doubles  # for each food seen: on log mass, and on log energy
    spread: float  # four held-out plates of five were within this factor

    def applied(self, servings: Servings) -> Servings:
        mass, energy = np.exp(servings.likeness(self.seen) @ self.weights).T
        changed = {"mass_g": servings.mass_g * mass, "kcal": servings.kcal * energy}
        return Servings(**vars(servings) | changed)

    def save(self, file: Path | BinaryIO) -> None:
        arrays: dict[str, Any] = vars(self.seen) | {
            "appearances": self.seen.appearances.astype(np.float16)
        }
        np.savez_compressed(
            file, format=FORMAT, rig=self.rig, weights=self.weights, spread=self.spread, **arrays
        )

    @staticmethod
    def load(path: Path) -> "Correction":
        with trained_arrays(path, FORMAT) as file:
            seen = Servings(*(file[field.name].astype(float) for field in fields(Servings)))
            return Correction(str(file["rig"]), seen, file["weights"], float(file["spread"]))


def fit(
    rig: str, plates: Sequence[Servings], mass_g: Doubles, kcal: Doubles, spread: float
) -> Correction:
    """`kcal` is NaN where not known."""
    seen = Servings.joined(plates)
    on_plate = np.repeat(np.eye(len(plates)), [len(plate.mass_g) for plate in plates], axis=1)
    likeness = seen.likeness(seen)
    mass = _weights(likeness, on_plate * seen.mass_g, mass_g, MASS_NOISE)
    known = (kcal > 0) & (on_plate @ seen.kcal > 0)
    energy = mass
    if known.mean() >= 0.5:
        energy = _weights(likeness, (on_plate * seen.kcal)[known], kcal[known], ENERGY_NOISE)
    return Correction(rig, seen, np.column_stack([mass, energy]), spread)


def _weights(likeness: Doubles, first: Doubles, truth: Doubles, noise: float) -> Doubles:
    """`first` holds each plate's foods in a row. Gauss-Newton, since the sum is inside the log."""
    variance = np.diag(noise**2 * (1 + truth.mean() / truth.clip(LIGHTEST)) / 2)
    weights = np.zeros(len(likeness))
    for _ in range(5):
        errors = likeness @ weights
        amounts = first * np.exp(errors)
        totals = amounts.sum(1)
        shares = amounts / totals[:, None]
        misses = np.log(truth / totals) + shares @ errors
        weights = shares.T @ np.linalg.solve(shares @ likeness @ shares.T + variance, misses)
    return weights
