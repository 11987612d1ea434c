from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensors.frames import Camera, Frame, Intrinsics
from sensors.simulation.meals import Hazards, render_desk, render_meal
from vision.rasters import widened
from vision.recogniser import CONVINCING
from vision.regions import Region
from vision.sensing import Measurement, Sensing

RIGS = {"depth": {"thermal_c": None}, "thermal": {"depth_m": None}, "both": {}}


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


def rough(mask):
    return Region(np.roll(widened(mask, -3), 7, axis=1), 0.9)


@pytest.fixture(scope="module")
def rice():
    scene = render_meal(["white rice"], seed=1, tilt_deg=20, hazards=Hazards(contrast=0.1))
    assert scene.foods[0].vessel == "plate"
    return scene.frame, scene.foods[0].mask


def test_colour_alone_changes_nothing(rice):
    frame, mask = rice
    sensing, region = Sensing(Frame(frame.colour)), rough(mask)
    assert sensing.fused([region])[0] is region
    assert sensing.measured([mask]) == [Measurement()]


@pytest.mark.parametrize("rig", RIGS)
def test_each_sensor_sharpens_an_outline(rice, rig):
    frame, mask = rice
    (region,) = Sensing(replace(frame, **RIGS[rig])).fused([rough(mask)])
    assert iou(region.mask, mask) > 0.85 > iou(rough(mask).mask, mask)


@pytest.mark.parametrize("rig", RIGS)
def test_each_sensor_finds_what_colour_missed_and_two_convince(rice, rig):
    frame, mask = rice
    (region,) = Sensing(replace(frame, **RIGS[rig])).fused([])
    assert iou(region.mask, mask) > 0.8
    assert (region.certainty >= CONVINCING) == (rig == "both")


def test_cold_food_stands_out_from_a_warm_plate():
    scene = render_meal(["strawberries"], seed=1, hazards=Hazards(0.1, ware_above_room_c=18))
    mask, sensing = scene.foods[0].mask, Sensing(replace(scene.frame, depth_m=None))
    (region,) = sensing.fused([rough(mask)])
    assert iou(region.mask, mask) > iou(rough(mask).mask, mask) + 0.1
    assert 6 < sensing.measured([region.mask])[0].temperature_c < 15


@pytest.mark.parametrize(("seed", "tilt_deg"), [(0, 0), (1, 25), (2, 50)])
def test_hands_warm_plates_and_laptops_are_not_food(seed, tilt_deg):
    hazards = Hazards(ware_above_room_c=20, hand=True, laptop=True)
    frame = render_meal(["toast", "coffee"], seed, 0, tilt_deg, hazards).frame
    for rig in RIGS.values():
        assert Sensing(replace(frame, **rig)).fused([]) == []


def test_a_desk_is_not_food():
    assert Sensing(render_desk(0)).fused([]) == []


def test_fingers_that_colour_took_for_food_are_dropped():
    scene = render_meal(["peas"], seed=2, hazards=Hazards(hand=True))
    celsius = cv2.resize(scene.frame.thermal_c, (640, 480))
    fingers = widened((celsius > 30) & (celsius < 37) & ~widened(scene.foods[0].mask, 25), -3)
    assert fingers.any()
    (region,) = Sensing(scene.frame).fused([Region(fingers, 0.6), rough(scene.foods[0].mask)])
    assert iou(region.mask, scene.foods[0].mask) > 0.85


def test_useless_heat_changes_nothing(rice):
    frame, mask = rice
    region, heat_c = rough(mask), frame.thermal_c
    coarse_c = cv2.resize(heat_c, (8, 8), interpolation=cv2.INTER_AREA)
    for thermal_c in (heat_c * 0 + 21, heat_c * np.nan, np.roll(heat_c, 22, axis=1), coarse_c):
        (fused,) = Sensing(Frame(frame.colour, thermal_c=thermal_c)).fused([region])
        assert fused is region


def test_a_small_shift_of_the_thermal_view_is_undone(rice):
    frame, mask = rice
    shifted = Frame(frame.colour, thermal_c=np.roll(frame.thermal_c, 5, axis=0))
    (region,) = Sensing(shifted).fused([Region(widened(mask, 6), 0.9)])
    assert iou(region.mask, mask) > iou(widened(mask, 6), mask) + 0.05


@given(food_c=st.floats(2, 80), radius_px=st.integers(24, 90), slack_px=st.integers(-4, 4))
def test_a_temperature_is_not_mixed_with_the_plates(food_c, radius_px, slack_px):
    mask = np.hypot(*(np.indices((480, 640)) - 240)) < radius_px
    thermal_c = cv2.GaussianBlur(np.where(mask, food_c, 22).astype(np.float32), (0, 0), 4)[::4, ::4]
    frame = Frame(np.zeros((480, 640, 3), np.uint8), thermal_c=thermal_c)
    (measurement,) = Sensing(frame).measured([widened(mask, slack_px)])
    assert measurement.temperature_c == pytest.approx(food_c, abs=1)


def test_food_outside_the_thermal_view_has_no_temperature(rice):
    frame, mask = rice
    thermal_c = frame.thermal_c.copy()
    thermal_c[:, 10:] = np.nan
    measurements = Sensing(replace(frame, thermal_c=thermal_c)).measured([mask, mask & False])
    assert [each.temperature_c for each in measurements] == [None, None]
    assert measurements[0].volume_ml


def test_a_larger_frame_gives_the_same_outline(rice):
    frame, mask = rice
    colour, depth_m, mask = (
        a.repeat(2, 0).repeat(2, 1) for a in (frame.colour, frame.depth_m, mask)
    )
    larger = Frame(colour, depth_m, frame.thermal_c, Camera(Intrinsics(1234, 1234, 639.5, 479.5)))
    (region,) = Sensing(larger, empty=frame).fused([rough(mask)])
    assert iou(region.mask, mask) > 0.9


@settings(max_examples=60)
@given(
    seed=st.integers(0, 999),
    size=st.sampled_from([(1, 1), (900, 3), (33, 47), (160, 120), (424, 240)]),
    thermal_size=st.sampled_from([(1, 1), (8, 8), (80, 60), (640, 512)]),
    unread_share=st.floats(0, 1),
)
def test_any_frame_gives_regions_of_its_size(seed, size, thermal_size, unread_share):
    rng = np.random.default_rng(seed)

    def hills(size, count=7):
        return cv2.resize(rng.random((count, count), np.float32), size)

    def holed(values):
        return np.where(hills(values.shape[::-1], 20) < unread_share, np.nan, values)

    frame = Frame(
        rng.integers(0, 255, (*size[::-1], 3), np.uint8),
        holed(0.4 + 0.05 * hills(size)),
        holed(10 + 50 * hills(thermal_size)),
        Camera(Intrinsics(size[0], size[0], size[0] / 2, size[1] / 2)),
    )
    sensing = Sensing(frame, empty=frame)
    regions = [Region(mask, 0.8) for mask in (hills(size) > 0.7, hills(size) > 0.9) if mask.any()]
    masks = [region.mask for region in sensing.fused(regions)]
    assert all(mask.shape == size[::-1] and mask.any() for mask in masks)
    for measurement in sensing.measured(masks):
        assert all(value is None or np.isfinite(value) for value in vars(measurement).values())


def read_celsius(path):
    return (cv2.imread(str(path), cv2.IMREAD_UNCHANGED) / 100 - 273.15).astype(np.float32)


def test_real_warm_things_never_convince(shared_data):
    for path in sorted(shared_data.glob("thermal/*/*_centikelvin.png")):
        thermal_c = read_celsius(path)
        # No photo is registered to these frames, so the heat itself stands in for one.
        grey = cv2.normalize(thermal_c, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        regions = Sensing(Frame(np.dstack([grey] * 3), thermal_c=thermal_c)).fused([])
        assert len(regions) <= 1, path.name
        assert all(region.certainty < CONVINCING for region in regions), path.name


def test_a_real_mug_is_hot(shared_data):
    thermal_c = read_celsius(shared_data / "thermal/flir_mug/mug_centikelvin.png")
    frame = Frame(np.zeros((*thermal_c.shape, 3), np.uint8), thermal_c=thermal_c)
    (mug,) = Sensing(frame).measured([widened(thermal_c > 45, 4)])
    assert 50 < mug.temperature_c < 62
