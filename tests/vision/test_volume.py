import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensors.frames import Intrinsics
from sensors.simulation.meals import MENUS, render_meal
from vision import volume
from vision.depth import clean
from vision.rasters import widened

CAMERA = Intrinsics(fx=400, fy=400, cx=159.5, cy=119.5)
# Model-labelled outlines on dish_1559845399, as "x y x y ..." polygons.
POTATOES = (
    "447 54 465 80 465 108 505 90 516 105 515 120 538 92 553 142 540 170 528 194 540 205 530 236 "
    "532 268 500 272 480 255 458 272 430 250 408 242 406 222 435 210 440 185 412 188 390 155 "
    "405 122 435 120 415 95, 342 180 370 186 387 212 350 218"
)
MANDARIN = (
    "396 114 390 137 373 154 350 160 327 154 310 137 304 114 310 91 327 74 350 68 373 74 390 91"
)
STRAWBERRIES = "412 302 450 289 478 297 515 295 516 335 496 405 478 412 445 385 433 345"


def outlined(polygons):
    corners = [np.array(text.split(), np.int32).reshape(-1, 2) for text in polygons.split(",")]
    return np.asarray(cv2.fillPoly(np.zeros((480, 640), np.uint8), corners, (1,)) > 0)


def read_depth_m(path, unit_m):
    counts = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
    return np.where((counts > 0) & (counts < 65535), counts * unit_m, np.nan).astype(np.float32)


def centred(focal_px, depth_m):
    rows, columns = depth_m.shape
    return Intrinsics(focal_px, focal_px, (columns - 1) / 2, (rows - 1) / 2)


def measure_volumes(depth_m, camera, masks, empty_m=None):
    empty = None if empty_m is None else clean(empty_m, camera)
    return volume.measure_volumes(clean(depth_m, camera), masks, empty)


def view_cylinders(cylinders, tilt_deg=0.0, roll_deg=0.0, distance_mm=400.0):
    """Exact depth and masks of upright (x, radius, height) cylinders in mm on a table."""
    rows, columns = np.indices((240, 320))
    ray = (columns - CAMERA.cx + 1j * (rows - CAMERA.cy)) / CAMERA.fx
    ray *= np.exp(1j * np.radians(roll_deg))
    sin, cos = np.sin(np.radians(tilt_deg)), np.cos(np.radians(tilt_deg))
    sideways, fall = ray.real + 1j * (ray.imag * cos - sin), ray.imag * sin + cos
    depth_mm, owner = distance_mm * cos / fall, np.full(rows.shape, -1)
    for index, (x_mm, radius_mm, height_mm) in enumerate(cylinders):
        to_axis = (x_mm - 1j * distance_mm * sin) / sideways
        half_chord = np.sqrt(np.maximum((radius_mm / abs(sideways)) ** 2 - to_axis.imag**2, 0))
        entry_mm = np.maximum(to_axis.real - half_chord, (distance_mm * cos - height_mm) / fall)
        hit = (entry_mm < to_axis.real + half_chord) & (entry_mm < depth_mm)
        depth_mm[hit], owner[hit] = entry_mm[hit], index
    return (depth_mm / 1000).astype(np.float32), [owner == i for i in range(len(cylinders))]


def cylinder_ml(radius_mm, height_mm):
    return np.pi * radius_mm**2 * height_mm / 1000


def measure(scene, masks=None):
    masks = masks or [food.mask for food in scene.foods]
    return measure_volumes(scene.frame.depth_m, scene.frame.camera.intrinsics, masks)


@pytest.fixture(scope="module")
def breakfast():
    return render_meal(MENUS["breakfast"], seed=0)


@given(
    radius_mm=st.floats(35, 60),
    height_mm=st.floats(6, 25),
    tilt_deg=st.floats(0, 50),
    roll_deg=st.floats(0, 360),
    distance_mm=st.floats(350, 500),
)
def test_the_viewpoint_does_not_change_a_volume(
    radius_mm, height_mm, tilt_deg, roll_deg, distance_mm
):
    depth_m, masks = view_cylinders([(0, radius_mm, height_mm)], tilt_deg, roll_deg, distance_mm)
    expected_ml = cylinder_ml(radius_mm, height_mm)
    assert measure_volumes(depth_m, CAMERA, masks) == [pytest.approx(expected_ml, rel=0.15)]


@settings(max_examples=20)
@given(plate_mm=st.floats(5, 60), food_x_mm=st.floats(0, 62))
def test_a_plate_is_not_food_however_far_below_the_table_lies(plate_mm, food_x_mm):
    depth_m, masks = view_cylinders([(0, 95, plate_mm), (food_x_mm, 30, plate_mm + 12)])
    assert measure_volumes(depth_m, CAMERA, masks[1:]) == [pytest.approx(cylinder_ml(30, 12), 0.1)]


@settings(max_examples=20)
@given(seed=st.integers(0, 999), unread_share=st.floats(0, 0.4))
def test_holes_and_flying_pixels_barely_matter(seed, unread_share):
    depth_m, masks = view_cylinders([(0, 45, 12)])
    rng = np.random.default_rng(seed)
    depth_m[rng.random(depth_m.shape) < 0.01] -= 0.1
    depth_m[np.kron(rng.random((40, 40)) < unread_share, np.ones((6, 8), bool))] = np.nan
    assert measure_volumes(depth_m, CAMERA, masks) == [pytest.approx(cylinder_ml(45, 12), 0.06)]


@given(seed=st.integers(0, 999), unread_share=st.floats(0, 1), roughness_m=st.floats(0, 0.05))
def test_any_depth_gives_a_volume_or_none(seed, unread_share, roughness_m):
    rng = np.random.default_rng(seed)
    hills, blobs, holes = (cv2.resize(rng.random((n, n)), (160, 120)) for n in (7, 5, 20))
    depth_m = np.where(holes < unread_share, np.nan, 0.4 + roughness_m * hills).astype(np.float32)
    for volume_ml in measure_volumes(depth_m, CAMERA, [blobs > 0.7, blobs < 0.2]):
        assert volume_ml is None or 0 <= volume_ml < 2000


@settings(max_examples=15)
@given(boss_mm=st.floats(4, 12), tilt_deg=st.floats(0, 30))
def test_an_empty_plate_shows_what_the_food_hides(boss_mm, tilt_deg):
    plate = [(0, 95, 8), (0, 25, 8 + boss_mm)]
    empty_m, _ = view_cylinders(plate, tilt_deg)
    depth_m, masks = view_cylinders([*plate, (0, 35, 24)], tilt_deg)
    (unaided_ml,) = measure_volumes(depth_m, CAMERA, masks[2:])
    (aided_ml,) = measure_volumes(depth_m, CAMERA, masks[2:], empty_m)
    assert unaided_ml - aided_ml == pytest.approx(cylinder_ml(25, boss_mm), rel=0.25)


@pytest.mark.parametrize(
    ("before", "distance_mm"),
    [
        ([(20, 75, 8), (20, 25, 16)], 400),  # the plate has moved
        ([(0, 75, 8), (0, 25, 16)], 410),  # the camera has
        ([(0, 75, 8), (0, 25, 50)], 400),  # something stood there
    ],
)
def test_an_empty_plate_that_no_longer_fits_is_ignored(before, distance_mm):
    empty_m, _ = view_cylinders(before, distance_mm=distance_mm)
    depth_m, masks = view_cylinders([(0, 75, 8), (0, 35, 24)])
    unaided_ml = measure_volumes(depth_m, CAMERA, masks[1:])
    assert measure_volumes(depth_m, CAMERA, masks[1:], empty_m) == unaided_ml


def test_a_bowl_seen_empty_gives_its_floor():
    served, empty = (render_meal(["tomato soup"], 15, left, take=left) for left in (1, 0))
    (soup,), camera = served.foods, served.frame.camera.intrinsics
    volumes_ml = measure_volumes(served.frame.depth_m, camera, [soup.mask], empty.frame.depth_m)
    assert volumes_ml == [pytest.approx(soup.volume_ml, rel=0.03)]


def test_touching_foods_keep_their_own_volumes():
    depth_m, masks = view_cylinders([(-35, 35, 20), (35, 35, 8)])
    expected_ml = [cylinder_ml(35, 20), cylinder_ml(35, 8)]
    assert measure_volumes(depth_m, CAMERA, masks) == pytest.approx(expected_ml, rel=0.08)


def test_too_little_depth_is_none_and_not_zero():
    depth_m, (left, right) = view_cylinders([(-50, 35, 10), (50, 35, 10)])
    nothing = np.zeros_like(left)
    depth_m[left] = np.nan
    expected = [None, pytest.approx(cylinder_ml(35, 10), rel=0.06), None]
    assert measure_volumes(depth_m, CAMERA, [left, right, nothing]) == expected
    depth_m[~right] = np.nan
    assert measure_volumes(depth_m, CAMERA, [right]) == [None]
    assert measure_volumes(depth_m, CAMERA, []) == []


def test_a_mask_of_another_size_is_refused():
    with pytest.raises(ValueError, match="shape"):
        measure_volumes(np.ones((4, 4), np.float32), CAMERA, [np.ones((2, 2), bool)])


@pytest.mark.parametrize("error_px", [-3, 0, 3])
def test_a_rendered_plate_and_cup_with_rough_masks(breakfast, error_px):
    masks = [widened(food.mask, error_px) for food in breakfast.foods]
    expected_ml = [food.volume_ml for food in breakfast.foods]
    # A millimetre of depth noise is about 9 ml over a fried egg.
    assert measure(breakfast, masks) == pytest.approx(expected_ml, rel=0.15, abs=10)


def test_rendered_bowls_from_a_tilted_camera():
    scene = render_meal(["spaghetti with tomato sauce", "peas", "tomato soup"], seed=3, tilt_deg=35)
    assert [food.vessel for food in scene.foods] == ["plate", "bowl", "bowl"]
    # A heap in a bowl hides both its floor and its far side.
    for food, volume_ml, error in zip(scene.foods, measure(scene), (0.1, 0.3, 0.15), strict=True):
        assert volume_ml == pytest.approx(food.volume_ml, rel=error), food.name


def test_a_finished_meal_holds_next_to_nothing(breakfast):
    finished = render_meal(MENUS["breakfast"], seed=0, left=0)
    assert max(measure(finished, [food.mask for food in breakfast.foods[:3]])) < 10


def test_a_drink_in_two_masks_counts_once(breakfast):
    *solids, coffee = (food.mask for food in breakfast.foods)
    upper = coffee & (np.indices(coffee.shape)[0] < np.nonzero(coffee)[0].mean())
    halves_ml = measure(breakfast, [*solids, upper, coffee & ~upper])[-2:]
    assert sum(halves_ml) == pytest.approx(measure(breakfast)[-1], rel=0.1)


def test_a_larger_frame_gives_the_same_volumes(breakfast):
    depth_m, *masks = (
        image.repeat(2, axis=0).repeat(2, axis=1)
        for image in (breakfast.frame.depth_m, *(food.mask for food in breakfast.foods))
    )
    volumes_ml = measure_volumes(depth_m, centred(2 * 617, depth_m), masks)
    assert volumes_ml == pytest.approx(measure(breakfast), rel=0.02)


def test_a_real_plate_on_glass_gives_believable_densities(shared_data):
    depth_m = read_depth_m(shared_data / "rgbd/nutrition5k/depth/dish_1559845399.png", 1e-4)
    bare_plate = "260 240 340 240 340 320 260 320"
    masks = [outlined(text) for text in (POTATOES, MANDARIN, STRAWBERRIES, bare_plate)]
    *foods_ml, bare_ml = measure_volumes(depth_m, centred(617, depth_m), masks)
    for mass_g, volume_ml in zip((86, 53, 39), foods_ml, strict=True):
        assert 0.65 < mass_g / volume_ml < 1.1
    assert bare_ml < 2
