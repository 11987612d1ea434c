"""Registers a thermal camera to a colour camera, from a hot mug moved about the table."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sensors.map_fit import agreeing_pairs, fit_map, held_out_maps, mapped_each, rms_distance
from sensors.mug_finder import HOT_C, Blob, bare_table, find_hot_mug, find_mug_shapes, fixed_heat
from sensors.pictures import RawPair
from sensors.registration import (
    Points,
    Registration,
    keeps_whole,
    magnification,
    mapped,
    resizing,
)

WORKING_SIDE = 480
MIN_PLACES = 6
_MAX_PLACES = 40  # more add little, and the nested held-out fits grow with the square
_MIN_AGREEING = 2 / 3
# In radii of the mug:
_SAME_PLACE, _TOLERANCE, _MAX_ERROR = 0.5, 0.35, 0.2
# Standard deviations of the places, as shares of the short side of the view both cameras have:
_MIN_SPREAD, _MIN_BREADTH = 0.15, 0.08
# The hot patch's width over the mug's:
_SIZES_AGREE, _SIZES_USABLE = (0.9, 1.12), (0.8, 1.3)

_MOVE_IT = "stand the mug in about 12 places, out to the corners of the view both cameras share"
_STAND_OUT = (
    "use a mug whose colour stands out from the table, take your hand away, and keep the rig, "
    "the light and everything else still"
)


class CalibrationError(Exception):
    """The message gives the cause and what to do."""


@dataclass(frozen=True)
class Calibration:
    registration: Registration
    model: str
    used: tuple[str, ...]
    # Each place against the map that was chosen and fitted without it.
    error_colour_px: float  # root mean square
    error_thermal_px: float
    worst_colour_px: float
    warnings: tuple[str, ...]


def calibrate(pairs: Mapping[str, RawPair], left_out: dict[str, str]) -> Calibration:
    """Adds to `left_out` why each unused pair is so, which also explains a refusal."""
    pairs = _of_the_usual_size(pairs, left_out)
    _require(len(pairs), "pictures with a thermal file", _MOVE_IT)
    hot = _hot_places(pairs, left_out)
    shapes = _shapes({name: pairs[name] for name in hot}, left_out)
    mugs = _matches(hot, shapes, left_out)
    example = pairs[next(iter(mugs))]
    thermal = np.array([hot[name].centre for name in mugs])
    colour = np.array([mug.centre for mug in mugs.values()])

    model, to_colour = fit_map(thermal, colour)
    scales = np.array([magnification(to_colour, place) for place in thermal])
    shared_side = min(*example.colour_size, min(example.thermal_size) * float(np.median(scales)))
    _check_spread(colour, shared_side)

    held_out = held_out_maps(thermal, colour)
    predicted = mapped_each(held_out, thermal)
    error_px = rms_distance(predicted, colour)
    radii = np.array([mug.radius for mug in mugs.values()])
    if not error_px <= (limit_px := _MAX_ERROR * np.median(radii)):
        raise CalibrationError(
            f"the fit is off by {error_px:.1f} colour pixels, and {limit_px:.1f} is the limit for "
            f"a mug of this size; {_STAND_OUT}"
        )
    to_thermal = np.linalg.inv(to_colour)
    if not keeps_whole(to_thermal, example.colour_size):
        raise CalibrationError("the cameras look in very different directions; aim them alike")
    matrix = tuple(
        tuple(float(f"{value:.8g}") for value in row) for row in to_thermal / to_thermal[2, 2] + 0
    )
    # A pixel of blur shrinks an outline that is only a few pixels across.
    hot_radii = np.hypot([hot[name].radius for name in mugs], 1)
    size_ratio = float(np.median(hot_radii * scales / radii))
    return Calibration(
        Registration(example.colour_size, example.thermal_size, matrix),
        model,
        tuple(mugs),
        error_px,
        rms_distance(mapped_each([np.linalg.inv(m) for m in held_out], colour), thermal),
        float(np.linalg.norm(predicted - colour, axis=1).max()),
        _check_outlines(size_ratio),
    )


def _require(count: int, what: str, advice: str) -> None:
    if count < MIN_PLACES:
        raise CalibrationError(f"too few {what}: {count}, and {MIN_PLACES} are needed; {advice}")


def _of_the_usual_size(
    pairs: Mapping[str, RawPair], left_out: dict[str, str]
) -> dict[str, RawPair]:
    sizes = {name: (pair.colour_size, pair.thermal_size) for name, pair in pairs.items()}
    counts = Counter(sizes.values())
    usual = max(counts, key=counts.__getitem__, default=None)
    for name, size in sizes.items():
        if size != usual:
            left_out[name] = "it or its thermal file is not the size of the others"
    return {name: pair for name, pair in pairs.items() if sizes[name] == usual}


def _hot_places(pairs: Mapping[str, RawPair], left_out: dict[str, str]) -> dict[str, Blob]:
    fixed_c = fixed_heat([pair.thermal_c for pair in pairs.values()])
    found = {name: find_hot_mug(pair.thermal_c, fixed_c) for name, pair in pairs.items()}
    if not any(found.values()):
        if any(find_hot_mug(pair.thermal_c) for pair in pairs.values()):
            raise CalibrationError(
                f"nothing hot moves between the pictures; use a hot drink, and {_MOVE_IT}"
            )
        raise CalibrationError(
            f"no hot mug: nothing is over {HOT_C:g} °C; fill a china mug, not a steel or "
            "insulated one, to the brim with a hot drink"
        )
    places: dict[str, Blob] = {}
    for name, blob in found.items():
        if blob is None:
            left_out[name] = f"nothing over {HOT_C:g} °C that has moved in the thermal frame"
        elif blob.cut_off:
            left_out[name] = "the mug is cut off by the edge of the thermal frame"
        elif twin := _twin(blob, places):
            # A twin among the fitted points would flatter the held-out error.
            left_out[name] = f"the mug is where it was in {twin}"
        else:
            places[name] = blob
    _require(len(places), "different places with the whole hot mug in view", _MOVE_IT)
    evenly = set(np.linspace(0, len(places) - 1, _MAX_PLACES).round().tolist())
    spare = [name for index, name in enumerate(places) if index not in evenly]
    left_out |= dict.fromkeys(spare, f"{_MAX_PLACES} places are enough")
    return {name: blob for name, blob in places.items() if name not in spare}


def _twin(blob: Blob, places: Mapping[str, Blob]) -> str | None:
    reach = _SAME_PLACE * blob.radius
    near = (name for name, at in places.items() if np.hypot(at.x - blob.x, at.y - blob.y) < reach)
    return next(near, None)


def _shapes(pairs: Mapping[str, RawPair], left_out: dict[str, str]) -> dict[str, list[Blob]]:
    """What may be the mug in each picture, in pixels of its full size."""
    table = bare_table([pair.colour for pair in pairs.values()])
    shapes: dict[str, list[Blob]] = {}
    for name, pair in pairs.items():
        to_full = resizing(pair.colour.shape[1::-1], pair.colour_size)
        for blob in find_mug_shapes(pair.colour, table):
            x, y = mapped(to_full, blob.centre).tolist()
            shapes.setdefault(name, []).append(Blob(x, y, blob.radius * to_full[0, 0], False))
        if name not in shapes:
            left_out[name] = "no mug stands clear of hands and of the edge in the colour picture"
    _require(len(shapes), "colour pictures with a clear mug", f"{_MOVE_IT}; {_STAND_OUT}")
    return shapes


def _matches(
    hot: Mapping[str, Blob], shapes: Mapping[str, list[Blob]], left_out: dict[str, str]
) -> dict[str, Blob]:
    names = list(shapes)
    chosen = agreeing_pairs(
        np.array([hot[name].centre for name in names]),
        [np.array([blob.centre for blob in shapes[name]]) for name in names],
        _TOLERANCE * float(np.median([blobs[0].radius for blobs in shapes.values()])),
    )
    mugs = {names[index]: shapes[names[index]][choice] for index, choice in chosen.items()}
    for name in names:
        if name not in mugs:
            left_out[name] = "colour and thermal disagree on where the mug is"
    if len(mugs) < max(MIN_PLACES, _MIN_AGREEING * len(names)):
        raise CalibrationError(
            f"only {len(mugs)} of {len(names)} places agree on one map; check that each thermal "
            f"file was taken with its picture, {_STAND_OUT}"
        )
    return mugs


def _check_spread(places: Points, side: float) -> None:
    breadth, length = np.sqrt(np.linalg.eigvalsh(np.cov(places.T)).clip(0)) / side
    if length < _MIN_SPREAD:
        raise CalibrationError(f"the mug's places are bunched together; {_MOVE_IT}")
    if breadth < _MIN_BREADTH:
        raise CalibrationError(f"the mug's places lie along one line; {_MOVE_IT}")


def _check_outlines(size_ratio: float) -> tuple[str, ...]:
    """Outlines of different parts of the mug shift every place alike, unseen by the fit."""
    finding = f"the hot patch is {size_ratio:.0%} as wide as the mug found in colour"
    advice = "fill it to the brim, keep it hot, and use one whose colour stands out from the table"
    if not _SIZES_USABLE[0] < size_ratio < _SIZES_USABLE[1]:
        raise CalibrationError(f"{finding}, so their middles differ; {advice}")
    if not _SIZES_AGREE[0] < size_ratio < _SIZES_AGREE[1]:
        return (f"{finding}, so the true error may be larger; {advice}",)
    return ()
