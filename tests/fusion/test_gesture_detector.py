import itertools
import subprocess
import sys
import tracemalloc

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusion.gestures.detector import GestureDetector, detect_gestures
from fusion.gestures.scoring import SHIPPED_WEIGHTS
from sensors.errors import UnreadableFileError
from sensors.motion import MotionBatch
from sensors.simulation.arm import simulate_arm

START_S = 1_773_490_000.123
BITES_S = START_S + np.array([8, 20, 31, 40, 58, 70, 85, 94, 110, 126, 137])
YEAR_S = 365 * 86_400


def meal(rate_hz=25):
    return simulate_arm(START_S, 150, BITES_S, np.random.default_rng(0), rate_hz)


def part(motion, rows):
    return MotionBatch(motion.time_s[rows], motion.acceleration_g[rows])


def times_s(*batches):
    return np.array([gesture.at.timestamp() for gesture in detect_gestures(batches)])


def assert_finds(found_s, bites_s):
    np.testing.assert_allclose(found_s, bites_s, rtol=0, atol=1.5)


MEAL = meal()


@pytest.mark.parametrize("rate_hz", [12.5, 20, 32, 100, 200])
def test_finds_each_bite_at_any_rate_with_jitter(rate_hz):
    motion = meal(rate_hz)
    jitter_s = np.random.default_rng(1).uniform(-0.4, 0.4, len(motion.time_s)) / rate_hz
    assert_finds(times_s(MotionBatch(motion.time_s + jitter_s, motion.acceleration_g)), BITES_S)


@given(
    cuts=st.lists(st.integers(0, len(MEAL.time_s)), max_size=30),
    lost=st.lists(st.tuples(st.integers(0, len(MEAL.time_s)), st.integers(1, 200)), max_size=4),
)
def test_any_batching_gives_the_same_gestures(cuts, lost):
    kept = np.ones(len(MEAL.time_s), bool)
    for first, count in lost:
        kept[first : first + count] = False
    motion = part(MEAL, kept)
    batches = [part(motion, slice(*ends)) for ends in itertools.pairwise([0, *sorted(cuts), None])]
    assert list(detect_gestures(batches)) == list(detect_gestures([motion]))


def test_live_gestures_come_within_four_seconds_and_match_batch():
    motion, detector, live = meal(12.5), GestureDetector(), []
    for row, now_s in enumerate(motion.time_s):
        for gesture in detector.feed(part(motion, slice(row, row + 1))):
            assert now_s - gesture.at.timestamp() <= 4
            live.append(gesture)
    assert live == list(detect_gestures([motion]))


@given(st.permutations(range(3)), st.tuples(*[st.sampled_from([-1, 1])] * 3))
def test_order_and_signs_of_axes_do_not_matter(order, signs):
    turned = MotionBatch(MEAL.time_s, MEAL.acceleration_g[:, order] * np.float32(signs))
    np.testing.assert_array_equal(times_s(turned), times_s(MEAL))


@given(st.integers(1, 750))
def test_overlapping_files_agree_once_both_have_context(first_row):
    settled_s = MEAL.time_s[first_row] + 95
    whole_s, later_s = times_s(MEAL), times_s(part(MEAL, slice(first_row, None)))
    np.testing.assert_array_equal(later_s[later_s > settled_s], whole_s[whole_s > settled_s])


def test_repeated_and_resent_samples_change_nothing():
    doubled = part(MEAL, np.repeat(np.arange(2000), 2))
    resent = part(MEAL, slice(1000, None))
    assert list(detect_gestures([doubled, resent])) == list(detect_gestures([MEAL]))


def test_samples_that_are_not_finite_are_skipped():
    motion = meal()
    motion.acceleration_g[::50, 1] = np.nan
    motion.time_s[7::50] = np.inf
    assert_finds(times_s(motion), BITES_S)


def test_memory_grows_neither_with_gaps_nor_with_the_stream():
    detector, found = GestureDetector(), 0
    shifts_s = [*(150 * np.arange(200)), 20 * YEAR_S]
    tracemalloc.start()
    for shift_s in shifts_s:
        last = detector.feed(MotionBatch(MEAL.time_s + shift_s, MEAL.acceleration_g))
        found += len(last)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 2_000_000
    assert found >= len(shifts_s) * len(BITES_S)
    assert_finds([gesture.at.timestamp() for gesture in last], BITES_S + 20 * YEAR_S)


def test_finish_gives_the_last_bite_and_starts_afresh():
    cut_short = part(MEAL, MEAL.time_s < BITES_S[-1] + 2.5)
    detector = GestureDetector()
    fed, last = detector.feed(cut_short), detector.finish()
    assert_finds([gesture.at.timestamp() for gesture in last], BITES_S[-1:])
    assert detector.feed(cut_short) == fed


@pytest.mark.parametrize("rows", [slice(0), slice(1), slice(10), slice(None, None, 100)])
def test_too_little_motion_gives_nothing(rows):
    assert list(detect_gestures([part(MEAL, rows)])) == []


@pytest.mark.parametrize("reading_g", [(0, 0, 1), (0.7, 0.7, 0), (0, 0, 0)])
def test_a_band_lying_still_gives_nothing(reading_g):
    still_g = np.tile(np.float32(reading_g), (len(MEAL.time_s), 1))
    assert list(detect_gestures([MotionBatch(MEAL.time_s, still_g)])) == []


def test_a_bad_model_is_named(tmp_path):
    (tmp_path / "text.onnx").write_text("not a model")
    (tmp_path / "empty.onnx").touch()
    other = onnx.load(SHIPPED_WEIGHTS)
    del other.graph.output[:]
    other.graph.output.append(other.graph.input[0])
    onnx.save(other, tmp_path / "other.onnx")
    for name in ("missing.onnx", "text.onnx", "empty.onnx", "other.onnx", "."):
        with pytest.raises(UnreadableFileError) as raised:
            detect_gestures([], tmp_path / name)
        assert raised.value.path == tmp_path / name


def test_detection_does_not_import_torch():
    script = (
        "import sys; from fusion.gestures.detector import GestureDetector; GestureDetector();"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=SHIPPED_WEIGHTS.parents[2])


def real_times_s(shared_data, activity):
    with np.load(shared_data / f"wrist/wisdm/1600_{activity}.npz") as arrays:
        return times_s(MotionBatch(arrays["t"], (arrays["acc"] / 1000).astype(np.float32)))


@pytest.mark.parametrize("food", ["pasta", "sandwich", "soup", "chips"])
def test_an_unseen_person_eats_from_the_first_minute_to_the_last(shared_data, food):
    found_s = real_times_s(shared_data, f"eat_{food}")
    assert len(found_s) >= 3
    assert found_s[0] < 60 and found_s[-1] > 120


@pytest.mark.parametrize(
    "chore", ["typing", "writing", "standing", "walking", "folding", "stairs", "brush_teeth"]
)
def test_an_unseen_persons_chores_open_no_episode(shared_data, chore):
    assert len(real_times_s(shared_data, chore)) < 3
