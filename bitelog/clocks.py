"""Corrections to the clocks of a recording's devices."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from diary.errors import DiaryError
from sensors.recording import Recording

ALL_WRISTS = "wrist"
_OFFSET = re.compile(r"(.+)=\s*([+-]?)(\d{1,10}(?:\.\d+)?)\s*(s|min|h|d)?", re.IGNORECASE)
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400}
_MOST_S = 100 * 365 * 86_400


@dataclass(frozen=True)
class Clocks:
    """Seconds to add, by case-folded device: a rig, a wrist file or its folder, or every wrist."""

    offsets_s: Mapping[str, float] = field(default_factory=dict)

    @staticmethod
    def parse(given: Sequence[str], recording: Recording) -> "Clocks":
        devices = {picture.rig.casefold() for picture in recording.pictures}
        devices |= {name for path in recording.wrist_files for name in _names(path)}
        offsets_s: dict[str, float] = {}
        for text in given:
            if not (match := _OFFSET.fullmatch(text.strip())):
                raise DiaryError(f"Write --clock-offset {text!r} as wrist=-12.5 or table=+2min.")
            device = match[1].strip().casefold()
            if device not in devices:
                known = ", ".join(sorted(devices)[:12])
                raise DiaryError(f"--clock-offset names {match[1]!r}. The devices are: {known}.")
            if device in offsets_s:
                raise DiaryError(f"--clock-offset names {match[1]!r} twice.")
            offsets_s[device] = float(match[2] + match[3]) * _SECONDS[(match[4] or "s").lower()]
            if abs(offsets_s[device]) > _MOST_S:
                raise DiaryError(f"--clock-offset {text} is over a century.")
        return Clocks(offsets_s)

    def of_wrist(self, path: Path) -> float:
        return next((self.offsets_s[name] for name in _names(path) if name in self.offsets_s), 0.0)

    def of_rig(self, rig: str) -> float:
        return self.offsets_s.get(rig.casefold(), 0.0)

    def set_right(self, recording: Recording) -> Recording:
        pictures = (
            replace(
                picture, taken_at=picture.taken_at + timedelta(seconds=self.of_rig(picture.rig))
            )
            for picture in recording.pictures
        )
        in_order = sorted(pictures, key=lambda picture: (picture.taken_at, picture.rig))
        return replace(recording, pictures=tuple(in_order))


def _names(wrist_file: Path) -> tuple[str, ...]:
    """The most specific first."""
    return wrist_file.name.casefold(), wrist_file.parent.name.casefold(), ALL_WRISTS
