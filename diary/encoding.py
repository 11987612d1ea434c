"""Nested values as JSON columns. The casts let NumPy scalars through."""

from collections.abc import Iterable
from typing import Any

from diary.records import Amount, Candidate, Polygon, Sighting


def encode_candidates(candidates: Iterable[Candidate]) -> list[tuple[str, float]]:
    return [(candidate.name, float(candidate.probability)) for candidate in candidates]


def decode_candidates(stored: list[Any]) -> tuple[Candidate, ...]:
    return tuple(Candidate(name, probability) for name, probability in stored)


def encode_outline(outline: Iterable[Polygon]) -> list[list[tuple[int, int]]]:
    return [[(int(x), int(y)) for x, y in polygon] for polygon in outline]


def decode_outline(stored: list[Any]) -> tuple[Polygon, ...]:
    return tuple(tuple((x, y) for x, y in polygon) for polygon in stored)


def encode_sighting(sighting: Sighting) -> dict[str, object]:
    mass = sighting.mass_g
    return {
        "candidates": encode_candidates(sighting.candidates),
        "outline": encode_outline(sighting.outline),
        "area_share": float(sighting.area_share),
        "volume_ml": None if sighting.volume_ml is None else float(sighting.volume_ml),
        "mass_g": None if mass is None else [float(mass.value), float(mass.low), float(mass.high)],
        "method": sighting.method,
    }


def decode_sighting(stored: dict[str, Any]) -> Sighting:
    return Sighting(
        candidates=decode_candidates(stored["candidates"]),
        outline=decode_outline(stored["outline"]),
        area_share=stored["area_share"],
        volume_ml=stored["volume_ml"],
        mass_g=None if stored["mass_g"] is None else Amount(*stored["mass_g"]),
        method=stored["method"],
    )
