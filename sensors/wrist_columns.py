"""Tells from a table's header which columns hold the time and the acceleration."""

import re
from dataclasses import dataclass
from pathlib import Path

from sensors.errors import UnreadableFileError

_SENSOR = r"(?:acc|accel|acceleration|accelerometer|a)"
_UNIT = r"(?P<unit>g|mg|millig|ms2|mss|mps2)"
_AXIS_NAMES = (  # the first to name all three axes counts; Shimmer's wide range clips less
    re.compile(rf"{_SENSOR}?(?P<axis>[xyz])(?:axis)?{_SENSOR}?{_UNIT}?"),
    re.compile(rf".*accelwr(?P<axis>[xyz])cal{_UNIT}?"),
    re.compile(rf".*accelln(?P<axis>[xyz])cal{_UNIT}?"),
)
_TIME_NAME = re.compile(
    r"(?:unix|epoch|utc|local|iso)?(?:timestamp|datetime|time|epoch?|t)"
    r"(?:unix|epoch|iso|iso8601|local)?(?:s|sec|seconds|ms|us|ns)?(?:utc|gmt)?"
    r"|.*timestamp(?:sync)?(?:formatted)?unixcal"  # Shimmer
)
_GRAVITY = ("gravityx", "gravityy", "gravityz")


@dataclass(frozen=True)
class Columns:
    time: int
    axes: tuple[int, ...]  # x, y and z, then those of gravity if it must be added
    unit: str | None  # of the axes, as the header spells it less punctuation


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower().replace("²", "2"))


def find_columns(path: Path, line: int, cells: list[str], time_name: str | None) -> Columns | None:
    """None if the row is not the header."""
    names = [plain_name(cell) for cell in cells]
    for pattern in _AXIS_NAMES:
        axes = {i: match for i, name in enumerate(names) if (match := pattern.fullmatch(name))}
        if {match["axis"] for match in axes.values()} == set("xyz"):
            break
    else:
        return None
    if len(axes) != 3:
        raise UnreadableFileError(
            path, f"line {line}: the header must name exactly one column each x, y and z"
        )
    units = {match["unit"] for match in axes.values()} - {None}
    if len(units) > 1:
        raise UnreadableFileError(path, f"line {line}: the axes differ in unit; give all in g")
    columns = sorted(axes, key=lambda i: axes[i]["axis"])
    # Sensor Logger takes gravity out. Other apps list it too, but leave it in.
    if {"secondselapsed", "accelerationx", *_GRAVITY} <= set(names):
        columns += map(names.index, _GRAVITY)

    times = _time_columns(cells, time_name)
    if len(times) != 1:
        choices = [cell for i, cell in enumerate(cells) if cell and i not in columns]
        listed = ", ".join(repr(cell[:40]) for cell in choices[:12])
        wanted = f"named {time_name!r}" if time_name else "of times"
        fix = f"choose among {listed} with --time-column NAME" if choices else "add one"
        raise UnreadableFileError(
            path, f"line {line}: the header must have exactly one column {wanted}; {fix}"
        )
    return Columns(times[0], tuple(columns), units.pop() if units else None)


def _time_columns(cells: list[str], time_name: str | None) -> list[int]:
    names = [plain_name(cell) for cell in cells]
    if time_name:
        alike = [i for i, name in enumerate(names) if name == plain_name(time_name)]
        return [i for i in alike if cells[i] == time_name] or alike
    times = [i for i, name in enumerate(names) if _TIME_NAME.fullmatch(name)]
    return [i for i in times if names[i] == "time"] or times
