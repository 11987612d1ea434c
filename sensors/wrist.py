"""Reads a wrist file of any known format as motion in Unix seconds and g."""

from collections.abc import Callable, Iterator
from datetime import tzinfo
from pathlib import Path

from sensors.motion import MotionBatch
from sensors.wrist_csv import read_motion
from sensors.wrist_hints import NO_HINTS, WristHints

__all__ = ["WristHints", "read_wrist"]


def read_wrist(
    path: Path,
    zone: tzinfo,
    on_progress: Callable[[int], None] | None = None,
    *,
    hints: WristHints = NO_HINTS,
    undated_ok: bool = False,
) -> Iterator[MotionBatch]:
    """Yield the file's samples in strictly rising time. Times without an offset are in `zone`."""
    return read_motion(path, zone, on_progress, undated_ok=undated_ok)
