"""Knows the tables that apps export beside the accelerometer's."""

import re
from pathlib import Path

from sensors.wrist_columns import plain_name

_EMPATICA = {"bvp", "eda", "hr", "ibi", "tags", "temp"}
_SENSOR_LOGGER_NOTES = {"annotation", "metadata"}
_SENSOR_LOGGER_OTHERS = re.compile(r"gravity|gyroscope|magnetometer|orientation")


def other_sensor(path: Path, head: list[str]) -> str | None:
    """What the file is and which to use instead, or None if it may hold wrist acceleration."""
    stem, header = path.name.lower().partition(".")[0], plain_name(head[0])
    if stem in _EMPATICA and re.fullmatch(r"(?:\d{10,}(?:ibi)?)?", header):
        return "an Empatica file without acceleration; use ACC.csv"
    if re.match(r"epoch?ms.*elapseds", header) and (
        "xaxisg" not in header or re.search(r"_(?:Gravity|Linear ?Acceleration)_", path.name)
    ):
        sensor = "gyroscope" if "degs" in header else "other sensor"
        return f"MetaMotion {sensor} readings, not acceleration; use the Accelerometer file"
    is_logged = header.startswith("timesecondselapsed")
    if (is_logged or stem in _SENSOR_LOGGER_NOTES) and "accelerationx" not in header:
        has_axes = header.endswith(("zyx", "xyz")) and not _SENSOR_LOGGER_OTHERS.search(stem)
        # Beside the watch's file, one with axes is the phone's own.
        if (is_logged and not has_axes) or any(path.parent.glob("*WristMotion.csv*")):
            return "a Sensor Logger file without the wrist's acceleration; use WristMotion.csv"
    return None
