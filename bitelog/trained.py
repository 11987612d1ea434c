"""Where `bitelog train` leaves its results."""

from pathlib import Path

from fusion.gestures.scoring import SHIPPED_WEIGHTS

TRAINED_FOLDER = "models"
TRAINED_GESTURES = "gestures.onnx"


def gesture_weights(data: Path, given: Path | None = None) -> Path:
    own = (given or data / TRAINED_FOLDER) / TRAINED_GESTURES
    return own if own.is_file() else SHIPPED_WEIGHTS
