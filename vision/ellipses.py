"""Finds round things, such as coins and plates, which a tilted camera shows as ellipses."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from sensors.frames import Colour
from vision.networks.inputs import Floats

RAYS = 90
FLATTEST = 0.45  # short axis over long: about 63 degrees from overhead
EDGE = 24.0  # Sobel's answer to a step of 6 grey levels
LONGEST_ARCS = 60
_TURNS = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)


@dataclass(frozen=True)
class Ellipse:
    x: float
    y: float
    long_px: float  # diameters
    short_px: float
    turn: float  # of the long axis, in radians
    support: float = 0  # the share of its outline that lies on an edge

    def outline(self) -> tuple[Floats, Floats]:
        """Points along it, and the outward normal at each."""
        cos, sin = np.cos(self.turn), np.sin(self.turn)
        rotation = np.array([[cos, sin], [-sin, cos]])
        unit = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
        radii = np.array([self.long_px, self.short_px]) / 2
        normals = (unit / radii) @ rotation
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        points = (unit * radii) @ rotation + (self.x, self.y)
        return points.astype(np.float32), normals.astype(np.float32)

    def holds(self, x: float, y: float) -> bool:
        return cv2.pointPolygonTest(self.outline()[0], (x, y), False) > 0


def find_ellipses(colour: Colour, least_px: float, most_px: float) -> list[Ellipse]:
    """Those with a long diameter between the two, best supported first."""
    smooth = np.asarray(cv2.GaussianBlur(colour, (0, 0), 1), np.uint8)
    slopes = [np.asarray(cv2.Sobel(smooth, cv2.CV_32F, d, 1 - d), np.float32) for d in (1, 0)]
    found: list[Ellipse] = []
    for seed in _seeds(smooth, least_px, most_px):
        ellipse: Ellipse | None = seed
        for reach_px in (2 + 0.03 * seed.long_px, 3, 2):
            if ellipse and _plausible(ellipse, least_px, most_px):
                ellipse = _snapped(ellipse, slopes, reach_px)
        if ellipse and _plausible(ellipse, least_px, most_px):
            found.append(ellipse)
    distinct: list[Ellipse] = []
    for ellipse in sorted(found, key=lambda ellipse: -ellipse.support):
        if not any(_alike(ellipse, other) for other in distinct):
            distinct.append(ellipse)
    return distinct


def _seeds(smooth: Colour, least_px: float, most_px: float) -> Iterator[Ellipse]:
    edges = cv2.Canny(smooth, 25, 60, L2gradient=True)
    arcs = cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    fits = (_fitted(arc[::2, 0].astype(np.float32)) for arc in arcs if len(arc) > 1.5 * least_px)
    plausible = [fit for fit in fits if fit and _plausible(fit, least_px, most_px)]
    yield from sorted(plausible, key=lambda fit: -fit.long_px)[:LONGEST_ARCS]
    # An embossed coin or a patterned cloth tangles the arcs, but not the votes for a circle.
    circles = cv2.HoughCircles(
        cv2.cvtColor(smooth, cv2.COLOR_RGB2GRAY),
        cv2.HOUGH_GRADIENT_ALT,
        dp=1.5,
        minDist=least_px / 2,
        param1=150,
        param2=0.6,
        minRadius=int(least_px / 2),
        maxRadius=int(most_px / 2),
    )
    for x, y, radius in [] if circles is None else circles[0, :LONGEST_ARCS].tolist():
        yield Ellipse(x, y, 2 * radius, 2 * radius, 0)


def _snapped(ellipse: Ellipse, slopes: list[Floats], reach_px: float) -> Ellipse | None:
    """Refitted to the strongest edges that run along it within reach."""
    points, normals = ellipse.outline()
    steps = np.linspace(-reach_px, reach_px, 13, dtype=np.float32)
    probes = points[:, None] + normals[:, None] * steps[:, None]
    dx, dy = (cv2.remap(s, probes[..., 0], probes[..., 1], cv2.INTER_LINEAR) for s in slopes)
    nx, ny = normals.T[..., None, None]
    across, along = np.abs(dx * nx + dy * ny).max(2), np.abs(dx * ny - dy * nx).max(2)
    strength = np.where(across > 2 * along, across, 0)
    on_edge = strength.max(1) > EDGE
    edge = probes[np.arange(RAYS), strength.argmax(1)]
    fit = _fitted(edge[on_edge]) if on_edge.mean() > 0.3 else None
    if fit is None:
        return None
    misses = np.abs(_distances(fit, edge))
    close = on_edge & (misses < max(1, 0.005 * fit.long_px, float(np.median(misses[on_edge]))))
    return _fitted(edge[close], float(close.mean()))


def _distances(ellipse: Ellipse, points: Floats) -> Floats:
    cos, sin = np.cos(ellipse.turn), np.sin(ellipse.turn)
    local = (points - (ellipse.x, ellipse.y)) @ np.array([[cos, -sin], [sin, cos]])
    reach = np.linalg.norm(2 * local / (ellipse.long_px, ellipse.short_px), axis=1)
    return np.asarray(np.linalg.norm(local, axis=1) * (1 - 1 / reach.clip(1e-6)), np.float32)


def _fitted(points: Floats, support: float = 0) -> Ellipse | None:
    if len(points) < 8:
        return None
    (x, y), (width, height), degrees = cv2.fitEllipseDirect(points)
    if not min(width, height) > 1:
        return None
    turn = np.radians(degrees + (90 if height > width else 0))
    return Ellipse(x, y, max(width, height), min(width, height), float(turn), support)


def _plausible(ellipse: Ellipse, least_px: float, most_px: float) -> bool:
    return least_px <= ellipse.long_px <= most_px and ellipse.short_px > FLATTEST * ellipse.long_px


def _alike(one: Ellipse, other: Ellipse) -> bool:
    apart = np.hypot(one.x - other.x, one.y - other.y) + abs(one.long_px - other.long_px)
    return bool(apart < 0.03 * one.long_px + 1)
