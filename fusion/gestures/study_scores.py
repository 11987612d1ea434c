"""Scores gesture weights on a study's labelled files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from diary.errors import DiaryError
from fusion.gestures.detector import GestureDetector
from fusion.gestures.matching import Tally, count_matches
from fusion.gestures.resampling import LONGEST_BRIDGED_GAP_S
from fusion.gestures.study_labels import LabelledFile

TOLERANCE_S = 3.0


def score_by_person(files: Iterable[LabelledFile], model: Path | None) -> dict[str, Tally]:
    detector = GestureDetector(model)
    tallies: dict[str, Tally] = defaultdict(Tally)
    for file in files:
        tallies[file.person] += _score(file, detector)
    return dict(tallies)


def _score(file: LabelledFile, detector: GestureDetector) -> Tally:
    gestures, latest_s, recorded_s = [], 0.0, 0.0
    for batch in file.motion():
        gestures += detector.feed(batch)
        intervals_s = np.diff(batch.time_s, prepend=latest_s)
        recorded_s += float(intervals_s[intervals_s <= LONGEST_BRIDGED_GAP_S].sum())
        latest_s = batch.time_s[-1]
    found_s = [gesture.at.timestamp() for gesture in gestures + detector.finish()]
    matches = count_matches(found_s, file.bite_times_s, TOLERANCE_S)
    return Tally(len(file.bite_times_s), len(found_s), matches, recorded_s / 3600)


def folds_of_people(files: Sequence[LabelledFile], folds: int) -> list[set[str]]:
    """People with bites are dealt first, so that no fold holds them all if that can be helped."""
    eaters = {file.person for file in files if file.bite_times_s}
    if len(eaters) < 2 or folds < 2:
        raise DiaryError("Cross-validation needs two or more folds, and two people with bites.")
    people = [*sorted(eaters), *sorted({file.person for file in files} - eaters)]
    return [set(people[fold::folds]) for fold in range(min(folds, len(people)))]
