from datetime import UTC, datetime

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from diary.queries.samples import Samples
from diary.records import Span
from diary.settings import Settings
from tests.diary.builders import at, span

EVER = Span(datetime(2000, 1, 1, tzinfo=UTC), datetime(2099, 1, 1, tzinfo=UTC))


def samples(start_s, count, rate_hz=20, seed=0):
    rng = np.random.default_rng(seed)
    time_s = start_s + np.cumsum(rng.uniform(0.5, 1.5, count)) / rate_hz
    return Samples(time_s, rng.uniform(-16, 16, (count, 3)).astype("f4"))


def stored(diary, person):
    return Samples(*map(np.concatenate, zip(*diary.motion(person, EVER), strict=True)))


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 9000), st.floats(12.5, 200), st.integers(0, 10**6))
def test_motion_comes_back_to_the_milli_g(diary, count, rate_hz, seed):
    person = diary.enrol(f"P{count} {rate_hz} {seed}"[:30].strip(), "UTC")
    given_ = samples(at(0).timestamp() + seed, count, rate_hz, seed)
    for _ in range(2):
        diary.add_motion(person, given_)
    back = stored(diary, person)
    np.testing.assert_allclose(back.time_s, given_.time_s, rtol=0, atol=1e-4)
    np.testing.assert_allclose(back.acceleration_g, given_.acceleration_g, rtol=0, atol=6e-4)


def test_deleted_time_loses_its_motion_and_wear_for_good(diary, person):
    whole = samples(at(0).timestamp(), 20 * 60 * 20)
    diary.add_motion(person, whole)
    diary.add_recorded_spans(person, [span(0, 20)], [span(0, 15)])
    diary.delete_span(person, span(7, 12))
    outside = (whole.time_s < at(7).timestamp()) | (whole.time_s > at(12).timestamp())
    assert len(stored(diary, person).time_s) == outside.sum()
    diary.add_motion(person, whole)
    minutes = (stored(diary, person).time_s - at(0).timestamp()) / 60
    assert not ((minutes > 7.001) & (minutes < 11.999)).any()
    assert diary.worn_spans(person) == [span(0, 7), span(12, 15)]


def test_retention_drops_old_motion_only(diary, person):
    now_s = datetime.now(UTC).timestamp()
    for days_ago in (40, 1):
        diary.add_motion(person, samples(now_s - days_ago * 86_400, 100))
    diary.forget_old_motion()
    assert len(stored(diary, person).time_s) == 200
    diary.change_settings(Settings(keep_motion_days=30))
    diary.forget_old_motion()
    assert stored(diary, person).time_s.min() > now_s - 2 * 86_400
