import numpy as np
import pytest

from bitelog.recognition import Recognition
from sensors.frames import Frame
from sensors.pictures import read_frame
from sensors.simulation.meals import MENUS, render_desk, render_meal
from vision.gate import Scene


@pytest.fixture(scope="module")
def look():
    return Recognition().on(None).recogniser.look


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


def test_each_rendered_food_gets_its_own_mask(look):
    scene = render_meal(MENUS["lunch"], seed=3)
    items = look(Frame(scene.frame.colour)).items
    assert len(items) == len(scene.foods)
    for food in scene.foods:
        assert max(iou(food.mask, item.mask) for item in items) > 0.7


def test_scattered_pieces_are_one_item(look, shared_data):
    items = look(read_frame(shared_data / "rgbd/nutrition5k/rgb/dish_1559845399.jpg")).items
    (potatoes,) = (item for item in items if "potato" in item.name)
    assert len(items) == 3
    assert potatoes.mask[200, 360]  # the piece that lies apart


def test_empty_plates_are_tableware(look, shared_data):
    paths = sorted(shared_data.glob("photos/plate_state/test/empty/*.jpg"))[::4]
    scenes = [look(read_frame(path)).scene for path in paths]
    assert scenes.count(Scene.TABLEWARE) > 2 / 3 * len(paths)


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (480, 640)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_picture_shows_no_food(look, shape, level):
    assert look(Frame(np.full((*shape, 3), level, np.uint8))).items == ()


def test_a_desk_shows_no_food(look):
    assert look(render_desk(1)).items == ()
