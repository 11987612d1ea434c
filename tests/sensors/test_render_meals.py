import numpy as np
import pytest

from sensors.simulation.meals import FOODS, MENUS, Hazards, render_desk, render_meal

MEAL = ("toast", "peas", "coffee")


@pytest.fixture(scope="module")
def served():
    return render_meal(MEAL, seed=3)


def test_a_seed_fixes_the_frame(served):
    again = render_meal(MEAL, seed=3).frame
    np.testing.assert_array_equal(again.colour, served.frame.colour)
    np.testing.assert_array_equal(again.depth_m, served.frame.depth_m)
    assert (render_meal(MEAL, seed=4).frame.colour != again.colour).mean() > 0.9


def test_eating_takes_each_share_and_moves_nothing_else(served):
    shares = (0.3, 1.0, 0.5)
    later = render_meal(MEAL, seed=3, left=shares)
    for before, after, share in zip(served.foods, later.foods, shares, strict=True):
        assert after.volume_ml == pytest.approx(share * before.volume_ml, rel=0.02)
    np.testing.assert_array_equal(later.foods[1].mask, served.foods[1].mask)
    changed = np.abs(later.frame.colour.astype(int) - served.frame.colour).max(axis=2) > 8
    assert 0.005 < changed.mean() < 0.1


def test_a_finished_meal_has_no_food_and_no_warmth():
    scene = render_meal(MEAL, seed=3, left=0)
    assert [(food.volume_ml, food.mask.any()) for food in scene.foods] == [(0, False)] * 3
    assert np.ptp(scene.frame.thermal_c) < 3


def test_a_flat_foods_volume_agrees_with_its_size_in_the_picture():
    scene = render_meal(["toast"], seed=1)
    toast, camera = scene.foods[0], scene.frame.camera.intrinsics
    top_m = np.nanmedian(scene.frame.depth_m[toast.mask])
    plate_m = np.nanmedian(render_meal(["toast"], seed=1, left=0).frame.depth_m[toast.mask])
    area_m2 = toast.mask.sum() * top_m**2 / (camera.fx * camera.fy)
    assert toast.volume_ml == pytest.approx(area_m2 * (plate_m - top_m) * 1e6, rel=0.08)


def test_depth_has_holes_and_coffee_is_hot(served):
    frame = served.frame
    assert frame.depth_m.dtype == frame.thermal_c.dtype == np.float32
    assert 0.1 < np.isnan(frame.depth_m).mean() < 0.4
    assert np.median(frame.thermal_c[served.foods[2].mask[2::4, 2::4]]) > 55
    assert np.median(frame.thermal_c) < 26


def test_another_take_has_the_same_colour_and_other_holes(served):
    again = render_meal(MEAL, seed=3, take=1).frame
    np.testing.assert_array_equal(again.colour, served.frame.colour)
    assert (np.isnan(again.depth_m) != np.isnan(served.frame.depth_m)).mean() > 0.1


def test_hazards_are_warm_and_are_not_food():
    scene = render_meal(["toast"], seed=3, left=0, hazards=Hazards(hand=True, laptop=True))
    warm = scene.frame.thermal_c > 28
    assert warm[-1].any() and warm[:, -1].any()
    assert not scene.foods[0].mask.any()


def test_a_tilted_camera_sees_the_far_edge_farther_off():
    depth_m = render_meal(["pizza"], seed=0, tilt_deg=45).frame.depth_m
    assert np.nanmedian(depth_m[0]) > 2 * np.nanmedian(depth_m[-1])


@pytest.mark.parametrize("names", [FOODS[start : start + 4] for start in range(0, len(FOODS), 4)])
def test_every_food_is_life_sized_and_wholly_in_view(names):
    for food in render_meal(names, seed=7).foods:
        assert 35 < food.volume_ml < 450, food.name
        assert food.mask[1:-1, 1:-1].sum() == food.mask.sum() > 1500, food.name


def test_menus_hold_only_foods_that_render():
    assert {name for menu in MENUS.values() for name in menu} <= set(FOODS)


def test_a_desk_has_all_three_views():
    frame = render_desk(0)
    assert frame.colour.shape[:2] == frame.depth_m.shape == (480, 640)
    assert frame.thermal_c.max() < 35


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"foods": []}, "at least one"),
        ({"foods": ["haggis"]}, "haggis"),
        ({"foods": ["toast"], "left": 1.2}, "left"),
        ({"foods": ["toast"], "left": [1, 1]}, "left"),
        ({"foods": ["toast"], "tilt_deg": 80}, "tilt_deg"),
    ],
)
def test_impossible_scenes_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        render_meal(seed=0, **arguments)
