"""Fuses the regions that colour found with what depth and heat see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from sensors.frames import Colour, Mask
from vision.heaps import LEAST_HEAP_MM
from vision.heights import Heights
from vision.looks import Looks
from vision.rasters import (
    Floats,
    Window,
    distance_to,
    floats,
    resized,
    resized_mask,
    widened,
    window_around,
)
from vision.regions import Region
from vision.thermal import Heat

# Either sensor alone leaves the picture to say whether there is food; together they convince.
ONE_SENSOR, TWO_SENSORS = 0.6, 0.85
_SURE = 0.75
_GRID_CELLS = 320 * 240
_REACH_PX = 14
_DETECTOR_SLACK_PX = 3.0
_COLOUR_WEIGHT, _DEPTH_WEIGHT, _HEAT_WEIGHT = 1.5, 2.5, 2.5
_REGROWTH = 1.15
_FADE_PX = 14.0  # this far from a seed's edge, its vote has grown by 1
_NO = -3.0


@dataclass(frozen=True)
class _Seed:
    mask: Mask  # on the grid
    region: Region | None = None  # if colour found it
    is_heap: bool = False


def grid_of(colour: Colour) -> tuple[int, int]:
    rows, columns = colour.shape[:2]
    scale = (_GRID_CELLS / (rows * columns)) ** 0.5
    return max(round(rows * scale), 2), max(round(columns * scale), 2)


def fuse(
    colour: Colour, regions: Sequence[Region], heights: Heights | None, heat: Heat | None
) -> list[Region]:
    """A region that no sensor has anything to say about comes back as it was."""
    looks = Looks(colour, grid_of(colour))
    seeds = [_Seed(resized_mask(region.mask, looks.shape), region) for region in regions]
    # The slide follows colour's outlines, which may themselves be off: the picture picks a view.
    heat_views = [heat.slid_onto([seed.mask for seed in seeds]), heat] if heat else []
    heat = heat_views[0] if heat else None
    hands = _hands(heat, looks, seeds)
    seeds = [
        replace(seed, mask=seed.mask & ~hands)
        for seed in seeds
        if np.count_nonzero(seed.mask & hands) <= 0.5 * np.count_nonzero(seed.mask)
    ]
    for heap in heights.heaps(_union(seeds, hands)) if heights else []:
        _add(seeds, _Seed(heap, is_heap=True), looks, heat)
    if heat:
        known = _union(seeds, hands)
        for spot in heat.spots():
            # The same food shows at several levels, and is known after the first.
            if known[spot].mean() < 0.1 and _is_food(spot, heat, looks):
                _add(seeds, _Seed(spot & ~known), looks, heat)
                known |= spot
    if not seeds:
        return []

    margins, voters = _voted(seeds, hands, looks, heights, heat_views)
    grown = [
        replace(seed, mask=margin > 0) if (margin > 0).any() else seed
        for seed, margin in zip(seeds, margins, strict=True)
    ]
    # Food left out of a seed was taken for plate, and spoilt the votes on the rest.
    if any(
        new.mask.sum() > _REGROWTH * old.mask.sum() for new, old in zip(grown, seeds, strict=True)
    ):
        again, recount = _voted(grown, hands, looks, heights, heat_views)
        margins[recount > 0], voters = again[recount > 0], np.maximum(voters, recount)

    fused = []
    best = margins.max(axis=0)
    for seed, margin, count in zip(seeds, margins, voters, strict=True):
        mask = resized(np.where(margin < best, -np.abs(margin), margin), colour.shape) > 0
        if seed.region:
            fused.append(replace(seed.region, mask=mask) if mask.any() else seed.region)
        elif mask.any():
            fused.append(Region(mask, TWO_SENSORS if count == 2 else ONE_SENSOR))
    return fused


def _voted(
    seeds: Sequence[_Seed],
    hands: Mask,
    looks: Looks,
    heights: Heights | None,
    heat_views: Sequence[Heat],
) -> tuple[Floats, NDArray[np.intp]]:
    """For each seed, a map that is above 0 on its food, and how many sensors had a say."""
    footings = heights.footings([seed.mask for seed in seeds]) if heights else [None] * len(seeds)
    taken = _union(seeds, hands)
    margins = np.full((len(seeds), *looks.shape), _NO, np.float32)
    voters = np.zeros(len(seeds), np.intp)
    for index, (seed, footing) in enumerate(zip(seeds, footings, strict=True)):
        # A high stretch of rim is an island too, until the vessel's shape is known.
        if seed.is_heap and not (footing and footing.rise_mm > LEAST_HEAP_MM):
            continue
        window = window_around(seed.mask, _REACH_PX)
        ours, others = seed.mask[window], (taken & ~seed.mask)[window]
        rise = heights.vote(footing, ours, window) if heights and footing else None
        votes = [] if rise is None else [_DEPTH_WEIGHT * rise]
        for view in dict.fromkeys(heat_views):
            warmth = view.vote(ours, others, window)
            if warmth is not None and looks.has_edge_along(warmth > 0, ours, others, window):
                votes.append(_HEAT_WEIGHT * warmth)
                break
        if votes or seed.is_heap:
            margins[index][window] = _margin(ours, others, floats(sum(votes)), looks, window)
            voters[index] = len(votes)
    return floats(np.where(margins < margins.max(axis=0), -np.abs(margins), margins)), voters


def _is_food(spot: Mask, heat: Heat, looks: Looks) -> bool:
    if not heat.is_distinct(spot):
        return False
    return looks.hides_food(spot) or (heat.scalds(spot) and looks.stands_out(spot))


def _add(seeds: list[_Seed], missed: _Seed, looks: Looks, heat: Heat | None) -> None:
    """As more of a food that it touches and resembles, or else as a food of its own."""
    beside = widened(missed.mask, 3)
    for index, seed in enumerate(seeds):
        pair = missed.mask, seed.mask
        if (beside & seed.mask).any() and looks.alike(*pair) and (not heat or heat.alike(*pair)):
            seeds[index] = replace(seed, mask=seed.mask | missed.mask)
            return
    seeds.append(missed)


def _margin(seed: Mask, others: Mask, sensed: Floats, looks: Looks, window: Window) -> Floats:
    """Above 0 on the food. The seed has a vote too, which counts for more away from its edge."""
    outside_px = distance_to(seed)
    inset_px = distance_to(~seed) - outside_px
    margin = (inset_px / _DETECTOR_SLACK_PX).clip(-1, 1) + inset_px.clip(max=_REACH_PX) / _FADE_PX
    margin += sensed
    plate = (margin < 0) & (outside_px < 8) & ~others & ~seed
    margin += _COLOUR_WEIGHT * looks.vote((margin > 0) & seed, plate, window)
    margin = floats(cv2.GaussianBlur(margin, (0, 0), 0.7))
    margin[others] = _NO
    islands = cv2.connectedComponents((margin > 0).view(np.uint8))[1].astype(np.intp)
    joined = np.bincount(islands[seed], minlength=int(islands.max()) + 1) > 0
    return floats(np.where(joined[islands], margin, -np.abs(margin)))


def _hands(heat: Heat | None, looks: Looks, seeds: Sequence[_Seed]) -> Mask:
    hands = np.zeros(looks.shape, bool)
    sure = _union([seed for seed in seeds if seed.region and seed.region.certainty > _SURE], hands)
    for patch in heat.skin_warm() if heat else []:
        # What colour is sure of is lukewarm food at the edge of the view.
        if sure[patch].mean() < 0.4:
            hands |= looks.skin_in(patch)
    return hands


def _union(seeds: Sequence[_Seed], others: Mask) -> Mask:
    return np.asarray(np.any([others, *(seed.mask for seed in seeds)], axis=0))
