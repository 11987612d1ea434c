from fusion.gestures.scoring import STEP_S
from fusion.gestures.threshold import Threshold


def passed(*peaks):
    threshold = Threshold()
    return [threshold.passes(round(time_s / STEP_S), confidence) for time_s, confidence in peaks]


def test_a_doubtful_movement_counts_only_amid_others():
    assert passed((0, 0.4)) == [False]
    assert passed((0, 0.9), (10, 0.9), (20, 0.4), (30, 0.2)) == [True, True, True, False]


def test_doubtful_movements_add_up():
    assert passed((0, 0.5), (10, 0.5), (20, 0.5)) == [False, False, True]


def test_a_meal_is_forgotten_after_a_minute():
    assert passed((0, 0.9), (10, 0.9), (71, 0.4))[-1] is False
