"""How much of a dish was served, and what share of it was eaten."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import median

from diary.records import Amount, Look
from fusion.tracks import Glimpse, Track
from vision.gate import Scene

NEARLY_ALL = 0.9  # of the bites, before a look shows leftovers
AS_SERVED = 0.15  # of the bites, after a dish is first seen
DWINDLED = 0.6
# Judged, not fitted. The detector misses bites, so each one found stands for more than one.
GRAMS_A_BITE, USUAL_SHARE = 20, 0.9


@dataclass(frozen=True)
class Progress:
    gesture_times: Sequence[datetime]

    def at(self, instant: datetime) -> float:
        return bisect_right(self.gesture_times, instant) / len(self.gesture_times)


def as_served(track: Track, progress: Progress) -> list[Glimpse]:
    """The first looks at the dish, from depth if any has it."""
    glimpses = [g for g in track.glimpses if g.volume_ml is not None] or track.glimpses
    if progress.at(glimpses[0].at) > _first(track, progress) + 2 * AS_SERVED:
        glimpses = track.glimpses  # depth came too late to show the serving
    first = progress.at(glimpses[0].at)
    before = [g for g in glimpses if progress.at(g.at) == 0]
    return before or [g for g in glimpses if progress.at(g.at) <= first + AS_SERVED]


def served_volume_ml(served: Sequence[Glimpse]) -> float | None:
    volumes = [g.volume_ml for g in served if g.volume_ml is not None]
    return median(volumes) if volumes else None


def share_seen_eaten(track: Track, looks: Sequence[Look], progress: Progress) -> Amount | None:
    """Served minus left, as a share. None if no look shows both ends of the meal."""
    if _first(track, progress) >= NEARLY_ALL:
        return None
    served = as_served(track, progress)
    late = [g for g in track.glimpses if progress.at(g.at) >= NEARLY_ALL]
    after = [g for g in late if progress.at(g.at) == 1]
    if left := _share_left(served, after or late):
        return Amount(1 - left.value, 1 - left.high, 1 - left.low)
    # Out of view is not eaten: it must have been seen to dwindle, and its place seen afterwards.
    last = track.glimpses[-1]
    left = _share_left(served, [last])
    looked_again = any(
        look.capture.rig == last.capture.rig
        and look.analysis.scene != Scene.OTHER
        and progress.at(look.capture.taken_at) >= NEARLY_ALL
        for look in looks
    )
    if looked_again and left and left.value < DWINDLED:
        return Amount(1, 1 - left.high, 1)
    return None


def share_guessed_eaten(bites: int, served_g: float) -> Amount:
    share = min(bites * GRAMS_A_BITE / max(served_g, 1), USUAL_SHARE)
    return Amount(share, share / 3, 1)


def _first(track: Track, progress: Progress) -> float:
    return progress.at(track.glimpses[0].at)


def _share_left(served: Sequence[Glimpse], left: Sequence[Glimpse]) -> Amount | None:
    served_ml, left_ml = served_volume_ml(served), served_volume_ml(left)
    if served_ml and left_ml is not None:
        return _share(left_ml / served_ml, 0.1)
    for rig in dict.fromkeys(glimpse.capture.rig for glimpse in left):
        before, after = (
            [g.area_share for g in glimpses if g.capture.rig == rig] for glimpses in (served, left)
        )
        if before:
            return _share(median(after) / median(before), 0.25)
    return None


def _share(value: float, doubt: float) -> Amount:
    value = min(value, 1)
    return Amount(value, max(value - doubt, 0), min(value + doubt, 1))
