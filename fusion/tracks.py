"""Follows each dish through a meal's captures, so that one seen thirty times counts once.

Names flicker from frame to frame, so dishes are matched by appearance, and named by vote after.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from diary.records import Candidate, Capture, Look, Sighting

SAME_DISH = 0.74  # least likeness for a dish to be one that is otherwise missing from the look
RECENT_LOOKS = 3
LEAST_PRESENCE = 0.4  # of the looks that could have shown it


@dataclass(frozen=True)
class Glimpse:
    look: Look
    sighting: Sighting

    @property
    def capture(self) -> Capture:
        return self.look.capture


@dataclass
class Track:
    glimpses: list[Glimpse] = field(default_factory=list)  # in time order

    def candidates(self) -> tuple[Candidate, ...]:
        """Sharp looks at the full dish count most; the winner came first in at least one look."""
        votes: defaultdict[str, float] = defaultdict(float)
        weights = [g.sighting.area_share * (g.look.analysis.quality + 0.01) for g in self.glimpses]
        for glimpse, weight in zip(self.glimpses, weights, strict=True):
            for candidate in glimpse.sighting.candidates:
                votes[candidate.name] += candidate.probability * weight / sum(weights)
        winner = max((g.sighting.candidates[0].name for g in self.glimpses), key=votes.__getitem__)
        ranked = sorted(votes, key=lambda name: (name != winner, -votes[name]))
        return tuple(Candidate(name, votes[name]) for name in ranked[:5])

    def likeness(self, sighting: Sighting) -> float:
        telling = self.glimpses[:RECENT_LOOKS] + self.glimpses[-RECENT_LOOKS:]
        return max(_likeness(glimpse.sighting, sighting) for glimpse in telling)


def follow_dishes(looks: Sequence[Look]) -> list[Track]:
    """`looks` show food, and are in time order."""
    tracks: list[Track] = []
    for look in looks:
        sightings = look.analysis.sightings
        likeness = np.array([[track.likeness(s) for track in tracks] for s in sightings])
        pairs = zip(
            *linear_sum_assignment((likeness - SAME_DISH).clip(0), maximize=True), strict=True
        )
        matched = {
            int(row): tracks[column] for row, column in pairs if likeness[row, column] > SAME_DISH
        }
        for row, sighting in enumerate(sightings):
            if row not in matched:
                tracks.append(Track())
            matched.get(row, tracks[-1]).glimpses.append(Glimpse(look, sighting))
    lasting = [track for track in tracks if _lasts(track, looks)]
    return _joined_by_name(lasting or tracks)


def _lasts(track: Track, looks: Sequence[Look]) -> bool:
    """A split dish or a stray napkin comes and goes; a real dish stays in the looks around it."""
    rig, count = Counter(glimpse.capture.rig for glimpse in track.glimpses).most_common(1)[0]
    times = [look.capture.taken_at for look in looks if look.capture.rig == rig]
    first, last = track.glimpses[0].capture.taken_at, track.glimpses[-1].capture.taken_at
    chances = sum(first <= time <= last for time in times)
    return count >= max(LEAST_PRESENCE * chances, min(3, len(times) / 4))


def _joined_by_name(tracks: Sequence[Track]) -> list[Track]:
    named: defaultdict[str, Track] = defaultdict(Track)
    for track in tracks:
        named[track.candidates()[0].name].glimpses += track.glimpses
    for track in named.values():
        track.glimpses.sort(key=lambda glimpse: glimpse.capture.taken_at)
    return list(named.values())


def _likeness(one: Sighting, other: Sighting) -> float:
    chances = {candidate.name: candidate.probability for candidate in one.candidates}
    agreement = sum(np.sqrt(chances.get(c.name, 0) * c.probability) for c in other.candidates)
    return float(_direction(one) @ _direction(other) + 0.1 * agreement)


def _direction(sighting: Sighting) -> NDArray[np.float32]:
    vector = np.frombuffer(sighting.appearance, np.int8).astype(np.float32)
    return vector / np.float32(np.linalg.norm(vector))
