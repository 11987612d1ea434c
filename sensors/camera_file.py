"""The `camera.json` format."""

import json
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from pathlib import Path

from sensors.errors import UnreadableFileError
from sensors.frames import Camera, Intrinsics

_INTRINSICS = ("fx", "fy", "cx", "cy")
_LENGTHS = ("distance_m", "coin_mm", "marker_mm", "plate_mm")
_RANGES = {
    "fx": (10, 100_000, "pixels"),
    "fy": (10, 100_000, "pixels"),
    "cx": (0, 100_000, "pixels"),
    "cy": (0, 100_000, "pixels"),
    "depth_unit_m": (0.00001, 0.01, "metres a count, such as 0.001 for millimetres"),
    "distance_m": (0.05, 5, "metres"),
    "coin_mm": (10, 60, "millimetres across"),
    "marker_mm": (10, 300, "millimetres along a side"),
    "plate_mm": (80, 500, "millimetres across"),
}


@dataclass(frozen=True)
class CameraFile:
    camera: Camera
    depth_unit_m: float | None = None


def read_camera_file(path: Path) -> CameraFile:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return _validated(json.loads(text, object_pairs_hook=_without_repeats))
    except OSError as error:
        raise UnreadableFileError(path, error.strerror or str(error)) from error
    except UnicodeDecodeError as error:
        raise UnreadableFileError(path, "not UTF-8 text; save it as UTF-8") from error
    except json.JSONDecodeError as error:
        reason = f"line {error.lineno}: not valid JSON ({error.msg})"
        raise UnreadableFileError(path, reason) from error
    except (ValueError, RecursionError) as error:
        raise UnreadableFileError(path, str(error)) from error


def encode_camera_file(file: CameraFile) -> bytes:
    values = asdict(file.camera.intrinsics) if file.camera.intrinsics else {}
    values |= {key: getattr(file.camera, key) for key in _LENGTHS}
    values["depth_unit_m"] = file.depth_unit_m
    return json.dumps({k: float(v) for k, v in values.items() if v is not None}).encode()


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    values: dict[str, object] = {}
    for key, value in pairs:
        if (name := key.strip().lower()) in values and values[name] != value:
            raise ValueError(f"{key!r} is given twice; keep one")
        values[name] = value
    return values


def _validated(document: object) -> CameraFile:
    if not isinstance(document, dict):
        raise ValueError('expected one object, such as {"fx": 617, "fy": 617, "cx": 320, ...}')
    for key in document:
        if key not in _RANGES:
            close = get_close_matches(key, _RANGES, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"use {', '.join(_RANGES)}"
            raise ValueError(f"unknown key {key!r}; {hint}")
    values = {key: _number(key, value) for key, value in document.items() if value is not None}
    absent = [key for key in _INTRINSICS if key not in values]
    if 0 < len(absent) < len(_INTRINSICS):
        raise ValueError(f"{', '.join(absent)} missing; give all of fx, fy, cx and cy, or none")
    intrinsics = None if absent else Intrinsics(*(values[key] for key in _INTRINSICS))
    camera = Camera(intrinsics, *(values.get(key) for key in _LENGTHS))
    return CameraFile(camera, values.get("depth_unit_m"))


def _number(key: str, value: object) -> float:
    low, high, unit = _RANGES[key]
    try:
        number = float(str(value))
    except ValueError:
        raise ValueError(f"{key} is {json.dumps(value)[:40]}; write a number, as 0.5") from None
    if not low <= number <= high:
        raise ValueError(f"{key} is {number:g}; it must be from {low:g} to {high:g} ({unit})")
    return number
