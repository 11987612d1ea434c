import json
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from bitelog.commands.terminal import print_for_each
from fusion.episodes import Rules, find_bouts
from fusion.gestures.detector import GestureDetector
from sensors.wrist_csv import read_motion


def run(files: Sequence[Path], as_json: bool, model: Path | None) -> None:
    detector = GestureDetector(model)
    describe = json.dumps if as_json else _in_words
    print_for_each(files, lambda path: describe(_result(detector, path)))


def _result(detector: GestureDetector, path: Path) -> dict[str, Any]:
    batches = read_motion(path, UTC, undated_ok=True)
    first = next(batches)
    gestures = [gesture for batch in chain([first], batches) for gesture in detector.feed(batch)]
    gestures += detector.finish()

    def seconds(at: datetime) -> float:
        return round(at.timestamp() - float(first.time_s[0]), 2)

    return {
        "file": str(path),
        "gestures": [
            {"t": seconds(gesture.at), "kind": gesture.kind, "confidence": gesture.confidence}
            for gesture in gestures
        ],
        "episodes": [
            {"start": seconds(bout[0].at), "end": seconds(bout[-1].at)}
            for bout in find_bouts(gestures, Rules())
        ],
    }


def _in_words(result: dict[str, Any]) -> str:
    lines = [f"{result['file']}: {len(result['gestures'])} gestures"]
    lines += [f"  episode from {e['start']:.0f} s to {e['end']:.0f} s" for e in result["episodes"]]
    return "\n".join(lines)
