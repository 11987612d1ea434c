"""How good a look a frame gives: blur, darkness and a hand in the way."""

from dataclasses import dataclass

import cv2
import numpy as np

from sensors.frames import Colour
from vision import phrases
from vision.descriptions import describe
from vision.networks import inputs, text

SKIN_YCRCB = (np.array([30, 137, 85]), np.array([245, 178, 127]))
HAND_SHARES = (0.02, 0.6)  # of the picture
HAND_PATCHES = 6
BLOCKING_SHARE = 0.35


@dataclass(frozen=True)
class Quality:
    """Each from 0 to 1."""

    blur: float
    darkness: float
    hand: float | None  # share of the picture; looked for only where there is food

    @property
    def score(self) -> float:
        clear = 1 - min((self.hand or 0) / BLOCKING_SHARE, 1)
        return (1 - self.blur) * (1 - self.darkness) * clear


def assess(colour: Colour, look_for_hand: bool) -> Quality:
    columns, rows = inputs.grid_of(colour, 300)
    small = inputs.resized(colour, columns * 16, rows * 16)
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32)
    # Blurring again takes most of a sharp picture's edges and few of a blurred one's. The worse
    # direction counts, since a turning head smears along one.
    surviving = max(
        float(np.square(np.diff(cv2.blur(grey, kernel), axis=axis)).mean() + 0.01)
        / float(np.square(np.diff(grey, axis=axis)).mean() + 0.01)
        for axis, kernel in ((0, (1, 7)), (1, (7, 1)))
    )
    return Quality(
        blur=float(np.interp(surviving, (0.35, 0.75), (0, 1))),
        darkness=float(np.interp(np.percentile(grey[::4, ::4], 90), (15, 90), (1, 0))),
        hand=_hand_share(small) if look_for_hand else None,
    )


def _hand_share(colour: Colour) -> float:
    """Skin colour that reaches in from the edge; SigLIP tells a hand from wood or a crust."""
    skin = cv2.inRange(cv2.cvtColor(colour, cv2.COLOR_RGB2YCrCb), *SKIN_YCRCB)
    skin = cv2.morphologyEx(skin, cv2.MORPH_OPEN, np.ones((11, 11), np.uint8))
    _, blobs, stats, _ = cv2.connectedComponentsWithStats(skin)
    shares = stats[:, cv2.CC_STAT_AREA] / blobs.size
    edges = [set(edge.tolist()) for edge in (*blobs[[0, -1]], *blobs.T[[0, -1]])]
    reaching = [
        blob
        for blob in range(1, len(stats))
        if HAND_SHARES[0] < shares[blob] < HAND_SHARES[1]
        and 1 <= sum(blob in edge for edge in edges) <= 2  # a table touches more
    ]
    if not reaching:
        return 0
    largest = max(reaching, key=lambda blob: shares[blob])
    x, y, width, height = stats[largest, :4]
    seen = describe([colour[y : y + height, x : x + width]], HAND_PATCHES).siglip[0]
    best = phrases.FIXED_PHRASES[(text.embed(phrases.FIXED_PHRASES) @ seen).argmax()]
    return float(shares[largest]) if best in phrases.HANDS else 0
