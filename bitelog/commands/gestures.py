import json
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from bitelog.commands.terminal import print_for_each
from bitelog.trained import TRAINED_GESTURES, gesture_weights
from fusion.episodes import Rules, find_bouts
from fusion.gestures.detector import GestureDetector
from sensors.wrist import WristHints, read_wrist


def run(
    data: Path, files: Sequence[Path], as_json: bool, model: Path | None, hints: WristHints
) -> None:
    if model and model.is_dir():
        model /= TRAINED_GESTURES
    detector = GestureDetector(model or gesture_weights(data))
    describe = json.dumps if as_json else _in_words
    print_for_each(files, lambda path: describe(_result(detector, path, hints)))


def _result(detector: GestureDetector, path: Path, hints: WristHints) -> dict[str, Any]:
    batches = read_wrist(path, UTC, hints=hints, undated_ok=True)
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
