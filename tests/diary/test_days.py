from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diary.days import day_of, day_span
from diary.spans import merged, total_hours, without
from tests.diary.builders import span

# Helsinki's clocks change at 04:00 itself, Lord Howe's by half an hour, and Apia skipped a day.
zones = st.sampled_from(
    ["UTC", "Europe/Rome", "Europe/Helsinki", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kolkata"]
)
clock_changes = ["2026-03-29", "2026-10-25", "2026-04-04", "2026-10-03", "2011-12-30"]
instants = st.builds(
    lambda day, minutes: (
        datetime.fromisoformat(day).replace(tzinfo=UTC) + timedelta(minutes=minutes)
    ),
    st.sampled_from(clock_changes),
    st.integers(-24 * 60, 24 * 60),
)
minute_spans = st.lists(st.tuples(st.integers(0, 50), st.integers(1, 20)), max_size=5)


@pytest.mark.parametrize(
    ("instant", "day"),
    [
        ("2026-03-15T03:59:59+01:00", date(2026, 3, 14)),
        ("2026-03-15T04:00:00+01:00", date(2026, 3, 15)),
        ("2026-03-14T22:00:00-05:00", date(2026, 3, 15)),
    ],
)
def test_a_day_starts_at_four_in_the_participants_zone(instant, day):
    assert day_of(datetime.fromisoformat(instant), "Europe/Rome") == day


@pytest.mark.parametrize(
    ("day", "hours"), [(date(2026, 3, 28), 23), (date(2026, 3, 29), 24), (date(2026, 10, 24), 25)]
)
def test_clock_changes_stretch_the_day(day, hours):
    assert total_hours([day_span(day, "Europe/Rome")]) == hours


@given(instants, zones)
def test_days_tile_time(instant, zone):
    day = day_of(instant, zone)
    bounds = day_span(day, zone)
    assert bounds.start <= instant < bounds.end
    assert day_of(bounds.start, zone) == day
    assert day_of(bounds.end - timedelta(microseconds=1), zone) == day
    assert day_of(bounds.end, zone) > day


@given(minute_spans, minute_spans)
def test_span_arithmetic_agrees_with_sets_of_minutes(kept, holes):
    def as_spans(pairs):
        return [span(start, start + length) for start, length in pairs]

    def as_minutes(pairs):
        return {minute for start, length in pairs for minute in range(start, start + length)}

    left = without(as_spans(kept), as_spans(holes))
    assert left == merged(span(m, m + 1) for m in as_minutes(kept) - as_minutes(holes))
