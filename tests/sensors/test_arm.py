import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusion.gestures.detector import detect_gestures
from sensors.simulation.arm import simulate_arm

START_S = 1_773_490_000.0


@given(
    duration_s=st.floats(0, 700),
    rate_hz=st.floats(12.5, 200),
    bites_s=st.lists(st.floats(-20, 720), max_size=8),
    seed=st.integers(0, 1000),
)
def test_any_plan_gives_even_samples_of_about_one_g(duration_s, rate_hz, bites_s, seed):
    bite_times_s = [START_S + bite_s for bite_s in bites_s]
    motion = simulate_arm(START_S, duration_s, bite_times_s, np.random.default_rng(seed), rate_hz)
    assert motion.acceleration_g.shape == (round(duration_s * rate_hz), 3)
    assert motion.acceleration_g.dtype == np.float32
    np.testing.assert_allclose(np.diff(motion.time_s), 1 / rate_hz, atol=1e-6)
    assert np.all(np.abs(np.linalg.norm(motion.acceleration_g, axis=1) - 1) < 1)


def test_a_seed_repeats_itself():
    first, second = (simulate_arm(0, 60, [30], np.random.default_rng(3)) for _ in range(2))
    np.testing.assert_array_equal(first.acceleration_g, second.acceleration_g)


def test_the_hand_is_up_at_a_bite_and_down_between():
    motion = simulate_arm(START_S, 60, [START_S + 20, START_S + 32], np.random.default_rng(0))
    up_g = np.interp(START_S + np.array([20, 26, 32]), motion.time_s, motion.acceleration_g[:, 0])
    assert up_g[0] > 0.6 and up_g[1] < 0.3 and up_g[2] > 0.6


@pytest.mark.parametrize(("duration_s", "rate_hz"), [(-1, 25), (10, 0)])
def test_an_impossible_plan_is_refused(duration_s, rate_hz):
    with pytest.raises(ValueError, match="duration"):
        simulate_arm(START_S, duration_s, [], np.random.default_rng(0), rate_hz)


@pytest.mark.parametrize("seed", range(3))
def test_the_shipped_detector_finds_the_bites_and_little_else(seed):
    rng = np.random.default_rng(seed)
    bites_s = START_S + 3600 + np.cumsum(rng.uniform(8, 20, 40))
    motion = simulate_arm(START_S, 3 * 3600, bites_s, rng)
    found_s = np.array([gesture.at.timestamp() for gesture in detect_gestures([motion])])
    is_near = np.abs(found_s[:, np.newaxis] - bites_s) < 2
    assert is_near.any(axis=0).sum() >= 38
    assert (~is_near.any(axis=1)).sum() <= 2
