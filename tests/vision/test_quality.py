import cv2
import numpy as np
import pytest

from sensors.pictures import read_frame
from vision.quality import Quality, assess


@pytest.fixture(scope="module")
def tray(shared_data):
    return read_frame(shared_data / "photos/padova_trays/test/tray1_before.jpg").colour


def test_a_clear_look_scores_full_marks(tray):
    quality = assess(tray, look_for_hand=True)
    assert (quality, quality.score) == (Quality(blur=0, darkness=0, hand=0), 1)


def test_more_blur_scores_lower(tray):
    slight, some, much = (assess(cv2.GaussianBlur(tray, (0, 0), s), False) for s in (1, 3, 8))
    assert slight.blur < 0.1 < some.blur < 0.9 < much.blur
    assert slight.score > some.score > much.score


@pytest.mark.parametrize("smear", [(25, 1), (1, 25)])
def test_a_smear_in_one_direction_is_blur(tray, smear):
    assert assess(cv2.blur(tray, smear), False).blur > 0.7


def test_darkness_is_not_taken_for_blur(tray):
    dim, dark = (assess((tray * light).astype(np.uint8), False) for light in (0.3, 0.05))
    assert 0.1 < dim.darkness < 0.9
    assert (dark.darkness, dark.score) == (1, 0)
    assert dim.blur == dark.blur == 0


@pytest.mark.parametrize("frame", ["clip01_9s", "clip03_9s"])
def test_a_hand_lowers_the_score_when_looked_for(shared_data, frame):
    colour = read_frame(shared_data / f"photos/epic_kitchens/frames/{frame}.jpg").colour
    looked, unasked = assess(colour, True), assess(colour, False)
    assert 0.1 < looked.hand < 0.4
    assert unasked.hand is None
    assert looked.score < 0.7 * unasked.score


def test_crusts_are_not_hands(shared_data):
    dishes = ("apple_pie", "pizza", "waffles", "garlic_bread")
    paths = [p for dish in dishes for p in shared_data.glob(f"photos/food101/test/{dish}/*.jpg")]
    assert {assess(read_frame(path).colour, True).hand for path in paths} == {0}


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (480, 640)])
def test_a_blank_frame_of_any_shape_scores_nothing(shape):
    assert assess(np.full((*shape, 3), 200, np.uint8), True).score == 0
