"""Nested values as JSON columns. The casts let NumPy scalars through."""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import asdict, astuple, replace
from typing import Any

from diary.records import (
    Amount,
    Candidate,
    DetailedNutrients,
    Food,
    FurtherNutrient,
    Nutrients,
    Polygon,
    Sighting,
)


def encode_candidates(candidates: Iterable[Candidate]) -> list[tuple[str, float]]:
    return [(candidate.name, float(candidate.probability)) for candidate in candidates]


def decode_candidates(stored: list[Any]) -> tuple[Candidate, ...]:
    return tuple(Candidate(name, probability) for name, probability in stored)


def encode_outline(outline: Iterable[Polygon]) -> list[list[tuple[int, int]]]:
    return [[(int(x), int(y)) for x, y in polygon] for polygon in outline]


def decode_outline(stored: list[Any]) -> tuple[Polygon, ...]:
    return tuple(tuple((x, y) for x, y in polygon) for polygon in stored)


def encode_nutrient_details(nutrients: Nutrients | None) -> dict[str, object] | None:
    if not isinstance(nutrients, DetailedNutrients):
        return None
    further = [(name, unit, float(amount)) for name, unit, amount in nutrients.further]
    return {"food_code": nutrients.food_code, "further": further}


def decode_nutrients(stored: dict[str, Any]) -> Nutrients:
    """`stored` holds the main values and any details."""
    if "further" not in stored:
        return Nutrients(**stored)
    further = tuple(FurtherNutrient(*nutrient) for nutrient in stored["further"])
    return replace(DetailedNutrients(**stored), further=further)


def encode_sighting(sighting: Sighting) -> dict[str, object]:
    return {
        "candidates": encode_candidates(sighting.candidates),
        "outline": encode_outline(sighting.outline),
        "area_share": float(sighting.area_share),
        "volume_ml": None if sighting.volume_ml is None else float(sighting.volume_ml),
        "appearance": b64encode(sighting.appearance).decode(),
        "food": sighting.food and asdict(sighting.food),
        "mass_g": sighting.mass_g and [float(value) for value in astuple(sighting.mass_g)],
        "method": sighting.method,
        "temperature_c": sighting.temperature_c and float(sighting.temperature_c),
    }


def decode_sighting(stored: dict[str, Any]) -> Sighting:
    food = stored["food"]
    return Sighting(
        candidates=decode_candidates(stored["candidates"]),
        outline=decode_outline(stored["outline"]),
        area_share=stored["area_share"],
        volume_ml=stored["volume_ml"],
        appearance=b64decode(stored["appearance"]),
        food=food and Food(**food | {"per_100g": decode_nutrients(food["per_100g"])}),
        mass_g=stored["mass_g"] and Amount(*stored["mass_g"]),
        method=stored["method"],
        temperature_c=stored["temperature_c"],
    )
