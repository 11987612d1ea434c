"""Runs the network. Its weights fix the shapes here, so changing them means training again."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from fusion.gestures.resampling import TICK_HZ
from sensors.errors import UnreadableFileError

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.onnx")

TICKS_A_STEP = 4  # step `n` is at tick `n * TICKS_A_STEP`
STEP_S = TICKS_A_STEP / TICK_HZ
TICKS_BEHIND = 299  # what the network sees around a step
TICKS_AHEAD = 28
WINDOW_STEPS = 256


def ticks_needed(steps: int) -> int:
    return TICKS_BEHIND + (steps - 1) * TICKS_A_STEP + 1 + TICKS_AHEAD


WINDOW_TICKS = ticks_needed(WINDOW_STEPS)


class Scorer:
    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # too small a network to gain from more
        try:
            weights = model.read_bytes()
        except OSError as error:
            raise UnreadableFileError(model, error.strerror or str(error)) from error
        advice = "train one with `python -m fusion.gestures.training`"
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise UnreadableFileError(model, f"not an ONNX model; {advice}") from error
        ports = [*self._session.get_inputs(), *self._session.get_outputs()]
        if [(port.name, port.type, port.shape) for port in ports] != [
            ("acceleration_g", "tensor(float)", [1, 3, WINDOW_TICKS]),
            ("probability", "tensor(float)", [1, WINDOW_STEPS]),
        ]:
            raise UnreadableFileError(model, f"not a gesture model; {advice}")

    def score(self, window_g: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each step of a window (`WINDOW_TICKS` x 3), the probability of a gesture there."""
        inputs = {"acceleration_g": np.ascontiguousarray(window_g.T)[np.newaxis]}
        probability: NDArray[np.float32] = self._session.run(None, inputs)[0][0]
        return probability
