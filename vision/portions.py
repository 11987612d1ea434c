"""From a measured volume, or the lack of one, to a mass."""

from dataclasses import dataclass
from enum import StrEnum


class Method(StrEnum):
    DEPTH = "depth"
    USUAL_SERVING = "usual_serving"


# The range runs from the mass divided by this to the mass times it. Judged, not fitted.
SPREAD = {Method.DEPTH: 1.4, Method.USUAL_SERVING: 2.0}


@dataclass(frozen=True)
class Portion:
    mass_g: float
    low_g: float
    high_g: float
    method: Method


def method_of(volume_ml: float | None) -> Method:
    return Method.USUAL_SERVING if volume_ml is None else Method.DEPTH


def portion(volume_ml: float | None, density_g_ml: float, serving_g: float) -> Portion:
    method = method_of(volume_ml)
    mass_g = serving_g if volume_ml is None else volume_ml * density_g_ml
    return Portion(mass_g, mass_g / SPREAD[method], mass_g * SPREAD[method], method)
