"""Whose plate is whose. A camera cannot see who eats, so only a clear case counts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from fusion.tracks import Glimpse, Track

APART = 1.3  # widths of the largest dish, between two people's places
FAR_SIDE, EDGE = 0.3, 0.02  # of the picture


def someone_elses(tracks: Sequence[Track]) -> set[Track]:
    """Dishes well apart from the nearest place, and across the table or cut off at the side."""
    shown = Counter(glimpse.capture.id for track in tracks for glimpse in track.glimpses)
    if not shown:
        return set()
    first_full_view = min(
        (glimpse for track in tracks for glimpse in track.glimpses),
        key=lambda glimpse: (-shown[glimpse.capture.id], glimpse.at),
    ).capture
    seen = {t: g for t in tracks for g in t.glimpses if g.capture.id == first_full_view.id}
    boxes = np.array([_box(glimpse) for glimpse in seen.values()])
    starts, ends = boxes[:, :2], boxes[:, 2:]
    gaps = np.linalg.norm(
        (starts[:, None] - ends).clip(0) + (starts - ends[:, None]).clip(0), axis=2
    )
    count, places = connected_components(gaps < APART * (ends - starts).max())

    size = np.array([first_full_view.width, first_full_view.height])
    middles = (starts + ends) / 2 / size
    nearness = np.prod(ends - starts, axis=1) / (0.3 + np.hypot(*(middles - (0.5, 0.75)).T))
    own = np.bincount(places, nearness).argmax()
    cut_off = (starts[:, 0] < EDGE * size[0]) | (ends[:, 0] > (1 - EDGE) * size[0])
    far = (middles[:, 1] < FAR_SIDE) | cut_off
    # One's own glass stands well apart too.
    eaten = np.array(
        [not (g.sighting.food and g.sighting.food.group == "drink") for g in seen.values()]
    )
    others = [
        p for p in range(count) if p != own and far[places == p].all() and eaten[places == p].any()
    ]
    return {track for track, place in zip(seen, places, strict=True) if place in others}


def _box(glimpse: Glimpse) -> NDArray[np.int64]:
    corners = np.array([corner for polygon in glimpse.outline for corner in polygon] or [(0, 0)])
    return np.concatenate([corners.min(0), corners.max(0)])
