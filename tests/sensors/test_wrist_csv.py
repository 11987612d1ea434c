import random
import subprocess
import sys
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensors import sample_spool, wrist_csv, wrist_table
from sensors.errors import UnreadableFileError
from sensors.wrist_csv import read_motion
from sensors.wrist_hints import WristHints

ROME = ZoneInfo("Europe/Rome")
START_S = datetime(2026, 3, 14, 13, 10, tzinfo=ROME).timestamp()
AUTUMN_S = datetime(2026, 10, 25, 1, tzinfo=UTC).timestamp()  # 03:00 becomes 02:00
SPRING_S = datetime(2026, 3, 29, 1, tzinfo=UTC).timestamp()
TIMES = [START_S + i / 4 for i in range(24)]
AXES = [(round(0.01 * i, 2), -0.25, 0.875) for i in range(24)]


def local(pattern):
    return lambda t: datetime.fromtimestamp(t, ROME).strftime(pattern)


def iso(t):
    return datetime.fromtimestamp(t, ROME).isoformat(timespec="milliseconds")


NAIVE = local("%Y-%m-%d %H:%M:%S.%f")


def table(header="time,x,y,z", row="{t},{x},{y},{z}", time=iso, scale=1, times=TIMES):
    rows = (
        row.format(t=time(t), **{k: v * scale for k, v in zip("xyz", AXES[i % 24], strict=True)})
        for i, t in enumerate(times)
    )
    return "\n".join([header, *rows, ""])


def with_line(line, text=None):
    """The table with `line` as its fourth."""
    lines = (text or table()).split("\n")
    return "\n".join([*lines[:3], line, *lines[3:]])


def reordered(text, reorder):
    header, *rows = text.splitlines()
    return "\n".join([header, *reorder(rows), ""])


def shuffled(rows):
    return random.Random(0).sample(rows, len(rows))


@pytest.fixture(scope="module", params=[97, wrist_table.BLOCK_CHARS], ids=["blocks", "whole"])
def read(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("wrist") / "wrist.csv"

    def read(content, zone=ROME, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(wrist_table, "BLOCK_CHARS", max(request.param, len(content) // 12))
            batches = list(read_motion(path, zone, **options))
        assert {(b.time_s.dtype.name, b.acceleration_g.dtype.name) for b in batches} == {
            ("float64", "float32")
        }
        return (
            np.concatenate([batch.time_s for batch in batches]),
            np.concatenate([batch.acceleration_g for batch in batches]),
        )

    return read


SAME_SAMPLES = {
    "plain": table(),
    "bom and crlf": "\ufeff" + table().replace("\n", "\r\n"),
    "carriage returns": table().replace("\n", "\r"),
    "tabs": table().replace(",", "\t"),
    "decimal commas": table().replace(",", ";").replace(".", ","),
    "unix with decimal commas": table(time=str).replace(",", ";").replace(".", ","),
    "quoted decimal commas": table(row='"{t}","{x}","{y}","{z}"').replace(".", ","),
    "spaces": table(" Time , X , Y , Z ", " {t} , {x} , {y} , {z} "),
    "titles": 'sep=,\nBand 7, "left" wrist\n\n' + table(),
    "column order": table("Z,acc_x,Y (g),Timestamp", "{z},{x},{y},{t}"),
    "extra columns": table(",time,gx,x,y,z,note", '1,{t},9,{x},{y},{z},"a, b\nc"'),
    "trailing delimiter": table(row="{t},{x},{y},{z},"),
    "note on one row": table("time,x,y,z,note").replace("0.05,-0.25,0.875", "0.05,-0.25,0.875,tea"),
    "empty rows": with_line("\n,,,\n \n") + "\n\n",
    "missing values": with_line(f"{iso(START_S + 0.1)},,NaN,1\n,0,0,1\n{iso(START_S + 0.2)},1"),
    "long missing start": table("time,x,y,z" + "\n1773480000,,," * 250, time=str),
    "remarks": with_line("# battery low\ntime,x,y,z\ns,g,g,g") + "Total,2.76,-6,21\n",
    "no final newline": table().rstrip(),
    "cut in the time": table() + "2026-03-14T13:1",
    "cut at a sign": table() + f"{iso(START_S + 9)},0.1,0.2,-",
    "cut in a number": table() + f"{iso(START_S + 9)},0.1,0.2,0.8",
    "cut in a final time": table("x,y,z,time", "{x},{y},{z},{t}") + "0,0,1,2026-03-14T13:11:00",
    "zeros after a power cut": table() + "\0" * 500,
    "newest first": reordered(table(), reversed),
    "shuffled": reordered(table(), shuffled),
    "overlapping exports": table() + table(),
    "unix s": table(time=str),
    "unix ms": table(time=lambda t: int(t * 1e3)),
    "unix us": table(time=lambda t: int(t * 1e6)),
    "unix ns": table(time=lambda t: int(t * 1e3) * 10**6),
    "no offset": table(time=NAIVE),
    "nanoseconds": table(time=local("%Y-%m-%dT%H:%M:%S.%f000%z")),
    "mixed offsets": table(time=lambda t: iso(t) if t % 1 else NAIVE(t)),
    "utc by header": table("time (UTC),x,y,z", time=lambda t: NAIVE(t - 3600)),
    "basic iso": table(time=local("%Y%m%dT%H%M%S.%f%z")),
    "day first": table(time=local("%d/%m/%Y %H:%M:%S.%f")),
    "month first": table(time=local("%m/%d/%y %I:%M:%S.%f %p")),
    "dots": table(time=local("%d.%m.%Y %H:%M:%S.%f")),
    "year first": table(time=local("%Y/%m/%d %H:%M:%S.%f GMT+1")),
    "month name": table(time=local('"%a %b %d, %Y %H:%M:%S.%f"')),
    "date and time apart": table("Date,Time,x,y,z", time=local("%d-%b-%Y,%H:%M:%S.%f")),
    "m/s2 by header": table("time,x (m/s²),y (m/s²),z (m/s²)", scale=9.80665),
    "m/s2 by gravity": table(scale=9.80665),
    "milli-g by gravity": table(scale=1000),
}


@pytest.mark.parametrize("case", SAME_SAMPLES)
def test_a_file_as_people_save_it_gives_the_clean_result(read, case):
    time_s, acceleration_g = read(SAME_SAMPLES[case])
    np.testing.assert_allclose(time_s, TIMES, rtol=0, atol=1e-5)
    np.testing.assert_allclose(acceleration_g, AXES, atol=1e-6)


REFUSED = {
    "empty": ("", "empty"),
    "header only": ("time,x,y,z\n", "no row"),
    "no header": (table(header=""), "no header"),
    "no time": (table("n,x,y,z"), "line 1: .*exactly one column"),
    "two sensors": (table("time,x,y,z,ax,ay,az"), "exactly one column"),
    "utf-16": (table().encode("utf-16"), "UTF-8"),
    "text for a number": (with_line(f"{iso(START_S)},0,oops,1"), "line 4: 'oops'"),
    "infinity": (with_line(f"{iso(START_S)},0,inf,1"), "line 4: 'inf'"),
    "bad time": (with_line("\n\nnoon,0,0,1"), "line 6: 'noon' is not a date"),
    "no such day": (with_line("2026-02-30 10:00:00,0,0,1"), "line 4: .*not a date"),
    "unknown zone": (with_line("2026-03-14 10:00:00 EST,0,0,1"), "line 4: .*not a date"),
    "unset clock": (table(time=lambda t: t - START_S), "line 2: .*2000 to 2099"),
    "commas for both": (table(time=str).replace(".", ","), "line 2: .*semicolons"),
    "delimiter changes": (with_line("1773490200;0;0;1"), "line 4: .*not separated"),
    "open quote": (with_line('"' + iso(START_S)), "quotation mark"),
    "either date order": (table(time=local("01/02/2026 %H:%M:%S.%f")), "line 2: .*day first or"),
    "whole seconds": (table(time=int), "share one time"),
    "raw counts": (table(scale=4096), "not gravity"),
    "gravity removed": (table(scale=0.05), "gravity included"),
    "header contradicted": (table("time,x_g,y_g,z_g", scale=9.8), "the header's unit"),
    "skipped hour": (table(time=local("2026-03-29 02:%M:%S.%f")), "line 2: .*does not exist"),
    "repeated hour": (table(time=local("2026-10-25 02:%M:%S.%f")), "line 2: .*came twice"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_doubtful_file_is_refused_with_its_cause(read, case):
    content, cause = REFUSED[case]
    with pytest.raises(UnreadableFileError, match=cause):
        read(content)


SETTLED_BY_A_HINT = {
    "--unit m/s2": (table("time,x_g,y_g,z_g", scale=9.80665), WristHints(unit="m/s2")),
    "--unit mg": (table("time,x_g,y_g,z_g", scale=1000), WristHints(unit="mg")),
    "'Uhr' with --time-column": (table("Uhr,x,y,z"), WristHints(time_column="uhr")),
    "'t', 'timestamp' with --time-column": (
        table("t,timestamp,x,y,z", "7,{t},{x},{y},{z}"),
        WristHints(time_column="timestamp"),
    ),
    "another column with --time-column": (
        table("time,clock,x,y,z", "7,{t},{x},{y},{z}"),
        WristHints(time_column="clock"),
    ),
}


@pytest.mark.parametrize("advice", SETTLED_BY_A_HINT)
def test_a_refusal_names_the_option_that_settles_it(read, advice):
    content, hints = SETTLED_BY_A_HINT[advice]
    with pytest.raises(UnreadableFileError, match=advice):
        read(content)
    time_s, acceleration_g = read(content, hints=hints)
    np.testing.assert_allclose(time_s, TIMES, rtol=0, atol=1e-5)
    np.testing.assert_allclose(acceleration_g, AXES, atol=1e-6)


@pytest.mark.parametrize(("order", "month"), [("day-first", 2), ("month-first", 1)])
def test_the_order_of_day_and_month_can_be_given(read, order, month):
    content = table(time=local("01/02/2026 %H:%M:%S.%f"))
    with pytest.raises(UnreadableFileError, match="--date-order"):
        read(content)
    time_s, _ = read(content, hints=WristHints(date_order=order))
    assert datetime.fromtimestamp(time_s[0], ROME).month == month


@pytest.mark.parametrize("hints", [WristHints(unit="mg"), WristHints(time_column="clock")])
def test_a_hint_that_the_file_contradicts_is_refused(read, hints):
    with pytest.raises(UnreadableFileError, match=r"not gravity in mg|named 'clock'"):
        read(table(), hints=hints)


def test_a_gravity_column_is_not_added_to_acceleration_that_includes_it(read):
    header = "time,accelerationX,accelerationY,accelerationZ,gravityX,gravityY,gravityZ"
    np.testing.assert_allclose(read(table(header, "{t},{x},{y},{z},0,0,1"))[1], AXES, atol=1e-6)


@pytest.mark.parametrize("pattern", ["%d/%m/%Y %H:%M:%S", "%m/%d/%Y %H:%M:%S"])
@pytest.mark.parametrize(
    ("first", "step_s"),
    [(datetime(2026, 2, 1, 23, 59, tzinfo=ROME), 5), (datetime(2026, 2, 1, 9, tzinfo=ROME), 86400)],
    ids=["across midnight", "past the 12th"],
)
def test_later_rows_settle_the_order_of_day_and_month(read, pattern, first, step_s):
    times = [first.timestamp() + i * step_s for i in range(24)]
    assert list(read(table(time=local(pattern), times=times))[0]) == times


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(
    ("change_s", "first_min", "last_min"),
    [
        (AUTUMN_S, -90, 90),
        (AUTUMN_S, -90, -30),
        (AUTUMN_S, 20, 90),
        (AUTUMN_S, -10, 10),
        (SPRING_S, -90, 90),
    ],
)
def test_local_times_are_right_through_a_clock_change(read, order, change_s, first_min, last_min):
    times = [change_s + 60 * minute for minute in range(first_min, last_min)]
    assert list(read(reordered(table(time=NAIVE, times=times), order))[0]) == times


def test_a_repeated_hour_sorted_by_the_clock_is_refused(read):
    times = [AUTUMN_S + 70 * i for i in range(-80, 10)]
    with pytest.raises(UnreadableFileError, match="came twice"):
        read(reordered(table(time=NAIVE, times=times), sorted))


def test_undated_times_are_read_on_request_if_they_are_seconds(read):
    assert read(table(time=lambda t: t - START_S), undated_ok=True)[0][-1] == 5.75
    with pytest.raises(UnreadableFileError):
        read(table(time=lambda t: (t - START_S) * 1000), undated_ok=True)


def test_progress_adds_up_to_the_file(read):
    content, steps = SAME_SAMPLES["bom and crlf"], []
    read(content, progress=steps.append)
    assert sum(steps) == len(content.encode())
    assert min(steps) >= 0


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UnreadableFileError, match=r"gone\.csv: No such file"):
        next(read_motion(tmp_path / "gone.csv", ROME))


@pytest.mark.parametrize("order", [list, reversed, shuffled])
def test_a_long_file_comes_in_small_ordered_batches(tmp_path, monkeypatch, order):
    monkeypatch.setattr(wrist_table, "BLOCK_CHARS", 8000)
    monkeypatch.setattr(wrist_csv, "SPOOL_MEMORY_BYTES", 1000)
    monkeypatch.setattr(sample_spool, "_SAMPLES_PER_MARK", 4)
    times = [START_S + i / 4 for i in range(24 * 200)]
    path = tmp_path / "wrist.csv"
    path.write_text(reordered(table(times=times), order))
    batches = list(read_motion(path, ROME))
    assert max(len(batch.time_s) for batch in batches) < 1500
    assert list(np.concatenate([batch.time_s for batch in batches])) == times
    axes = np.concatenate([batch.acceleration_g for batch in batches])
    np.testing.assert_allclose(axes, AXES * 200, atol=1e-6)


def test_a_regular_file_is_read_without_importing_pandas(tmp_path):
    path = tmp_path / "wrist.csv"
    path.write_text(table() + "\n")
    script = (
        "import datetime, pathlib, sys; from sensors.wrist_csv import read_motion;"
        "list(read_motion(pathlib.Path(sys.argv[1]), datetime.UTC));"
        "sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True)


@given(
    zone=st.sampled_from(
        ["Europe/Rome", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kathmandu"]
    ),
    day=st.sampled_from([(3, 7), (3, 28), (4, 4), (10, 3), (10, 24), (10, 31)]),
    step_s=st.integers(500, 900),
)
def test_local_times_round_trip_in_any_zone(read, zone, day, step_s):
    first_s = datetime(2026, *day, tzinfo=UTC).timestamp()
    times = [first_s + i for i in range(0, 36 * 3600, step_s)]
    zone = ZoneInfo(zone)
    text = table(time=lambda t: f"{datetime.fromtimestamp(t, zone):%Y-%m-%d %H:%M:%S}", times=times)
    assert list(read(text, zone)[0]) == times


@given(
    case=st.sampled_from(sorted(SAME_SAMPLES)),
    edits=st.lists(
        st.tuples(
            st.integers(0, 600), st.integers(0, 9), st.text('019,;"\n\t.-:/eé\0 ', max_size=5)
        ),
        max_size=4,
    ),
)
def test_a_damaged_file_gives_ordered_numbers_or_a_message(read, case, edits):
    text = SAME_SAMPLES[case]
    for at, length, replacement in edits:
        text = text[:at] + replacement + text[at + length :]
    try:
        time_s, acceleration_g = read(text)
    except UnreadableFileError:
        return
    assert (np.diff(time_s) > 0).all()
    assert np.isfinite(acceleration_g).all()
