import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diary.spans import total_hours
from fusion.wear import WearDetector
from sensors.motion import MotionBatch

START_S = 1_773_486_000


def motion(*stages):
    """Each stage is minutes, and whether the arm shifts every few minutes."""
    rng, parts = np.random.default_rng(0), []
    for minutes, worn in stages:
        poses = rng.normal(0, 0.5, (minutes // 5 if worn else 1, 3))
        parts.append(np.repeat(poses, minutes * 60 * 25 // len(poses), axis=0))
    acceleration_g = np.concatenate(parts) + rng.normal(0, 0.01, (sum(map(len, parts)), 3))
    return MotionBatch(START_S + np.arange(len(acceleration_g)) / 25, acceleration_g.astype("f4"))


def followed(whole, size=10**9):
    wear = WearDetector()
    for first in range(0, len(whole.time_s), size):
        part = slice(first, first + size)
        wear.feed(MotionBatch(whole.time_s[part], whole.acceleration_g[part]))
    return wear


def minutes(spans):
    return [round((end.timestamp() - START_S) / 60) for s in spans for end in (s.start, s.end)]


def test_a_band_left_on_the_table_over_lunch_is_recorded_but_not_worn():
    wear = followed(motion((20, True), (25, False), (20, True), (30, False)))
    assert minutes(wear.recorded) == [0, 95]
    assert minutes(wear.worn) == [0, 20, 45, 65]


def test_a_band_that_never_moved_was_never_worn():
    assert followed(motion((20, False))).worn == []


@settings(max_examples=8)
@given(st.integers(97, 40_000))
def test_batching_changes_nothing(size):
    whole = motion((5, True), (16, False), (5, True))
    assert followed(whole, size).worn == followed(whole).worn


def test_people_sitting_quietly_are_wearing_it(shared_data):
    for path in sorted(shared_data.glob("wrist/stress_predict/*.npz"))[:5]:
        with np.load(path) as file:
            wear = followed(MotionBatch(file["t"], (file["acc"] / 1000).astype("f4")))
        assert total_hours(wear.worn) == pytest.approx(total_hours(wear.recorded))


def test_a_rest_that_runs_into_the_end_of_a_file_is_not_wear():
    wear = followed(motion((10, False), (20, True), (10, False), (20, True), (10, False)))
    assert minutes(wear.worn) == [10, 60]


def test_short_files_of_a_band_at_rest_are_not_wear():
    still, wear = motion((3, False)), WearDetector()
    assert followed(still).worn == []
    for hour, side_up in enumerate((1, -1)):
        wear.feed(MotionBatch(still.time_s + 3600 * hour, still.acceleration_g * side_up))
    assert (len(wear.recorded), wear.worn) == (2, [])
