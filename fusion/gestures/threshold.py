"""Bites come in runs: a lone movement must look more like one than a movement amid others."""

from collections import deque

from fusion.gestures.scoring import STEP_S

FAINTEST_PEAK = 0.1
LEAST_ALONE = 0.6
LEAST_IN_A_MEAL = 0.3
_MEMORY_STEPS = round(60 / STEP_S)
_EVIDENCE_OF_A_MEAL = 2.0  # the summed confidence of the peaks remembered


class Threshold:
    """Remembers peaks whether or not they passed, so that nothing lingers beyond its memory."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, float]] = deque()

    def passes(self, step: int, confidence: float) -> bool:
        """Give it every peak, in time order."""
        while self._recent and self._recent[0][0] < step - _MEMORY_STEPS:
            self._recent.popleft()
        in_a_meal = min(sum(earlier for _, earlier in self._recent) / _EVIDENCE_OF_A_MEAL, 1)
        self._recent.append((step, confidence))
        return confidence >= LEAST_ALONE + in_a_meal * (LEAST_IN_A_MEAL - LEAST_ALONE)
