"""Scores found gestures against labelled bites."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass


def count_matches(found_s: Iterable[float], true_s: Iterable[float], tolerance_s: float) -> int:
    """The most one-to-one pairs; on a line, pairing the earliest first is optimal."""
    unmatched = deque(sorted(true_s))
    matches = 0
    for time_s in sorted(found_s):
        while unmatched and unmatched[0] < time_s - tolerance_s:
            unmatched.popleft()
        if unmatched and unmatched[0] <= time_s + tolerance_s:
            unmatched.popleft()
            matches += 1
    return matches


@dataclass(frozen=True)
class Tally:
    """A rate is None where there is nothing to divide by."""

    bites: int = 0
    gestures: int = 0
    matches: int = 0
    hours: float = 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.bites + other.bites,
            self.gestures + other.gestures,
            self.matches + other.matches,
            self.hours + other.hours,
        )

    @property
    def precision(self) -> float | None:
        return self.matches / self.gestures if self.gestures else None

    @property
    def recall(self) -> float | None:
        return self.matches / self.bites if self.bites else None

    @property
    def f1(self) -> float | None:
        return 2 * self.matches / (self.bites + self.gestures) if self.bites else None

    @property
    def false_gestures_an_hour(self) -> float | None:
        return (self.gestures - self.matches) / self.hours if self.hours else None
