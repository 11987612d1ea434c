from dataclasses import replace

import cv2
import numpy as np
import pytest

from sensors.calibration import CalibrationError, calibrate
from sensors.map_fit import rms_distance
from sensors.mug_finder import find_hot_mug, fixed_heat
from sensors.pictures import RawPair
from sensors.registration import mapped
from sensors.simulation.mug import COLOUR_SIZE, MugRig, render_mug_tour

RIG = MugRig(zoom=0.85, turn_deg=6, aim_deg=(2, -3), baseline_mm=0, distance_mm=700)


def tour(rig=RIG, places=None, **options):
    places = rig.places(np.random.default_rng(0), 10) if places is None else np.array(places)
    return {
        str(index): RawPair(cv2.resize(frame.colour, (320, 240)), COLOUR_SIZE, frame.thermal_c)
        for index, frame in enumerate(render_mug_tour(rig, places, 2, **options))
    }


def true_error_px(rig, calibration):
    pixels = rig.shared_view()
    to_colour = np.linalg.inv(calibration.registration.matrix)
    return rms_distance(mapped(to_colour @ rig.true_map(0), pixels), pixels)


@pytest.fixture(scope="module")
def pairs():
    return tour(hands=0)


@pytest.mark.parametrize(
    "rig",
    [
        replace(RIG, thermal_size=(32, 24), mirrored=True),
        replace(RIG, thermal_size=(640, 480), turn_deg=93, zoom=1.1, tilt_deg=30),
    ],
)
def test_hands_shadows_a_laptop_and_warm_patches_do_not_fool_it(rig):
    calibration = calibrate(tour(rig, hands=0.7), {})
    assert true_error_px(rig, calibration) < 4
    assert 0 < calibration.error_colour_px <= calibration.worst_colour_px < 8
    pitch = rig.zoom * rig.thermal_size[0] / COLOUR_SIZE[0]
    assert calibration.error_thermal_px == pytest.approx(calibration.error_colour_px * pitch, 0.15)
    assert not calibration.warnings


def test_each_picture_left_out_has_its_reason(pairs):
    extra = tour(places=[(40, 30), (-40, 60)], hands=0)
    spoilt = pairs | {
        "again": pairs["1"],
        "late": replace(pairs["2"], thermal_c=extra["0"].thermal_c),
        "dark": replace(extra["1"], colour=np.zeros_like(pairs["2"].colour)),
        "unread": replace(pairs["3"], thermal_c=np.full((120, 160), np.nan, np.float32)),
        "small": replace(pairs["3"], colour_size=(320, 240)),
        "edge": tour(places=[(0, 290)])["0"],
    }
    left_out = {}
    calibration = calibrate(spoilt, left_out)
    assert set(calibration.used) == set(pairs)
    assert true_error_px(RIG, calibration) < 4
    for name, words in {
        "again": "where it was in 1",
        "late": "disagree",
        "dark": "no mug stands clear",
        "unread": "nothing over 42",
        "small": "size",
        "edge": "cut off",
    }.items():
        assert words in left_out[name]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"places": [(0, 0), (150, 0), (0, 150)]}, "too few pictures"),
        ({"places": [(0, 0)] * 6}, "nothing hot moves"),
        ({"places": [(x, x / 3) for x in range(-240, 241, 80)]}, "along one line"),
        ({"places": [(x, y) for x in (-70, 0, 70) for y in (-70, 0, 70)]}, "bunched"),
        ({"drink_c": 33}, "hot drink"),
    ],
)
def test_a_poor_tour_is_refused_with_advice(options, advice):
    with pytest.raises(CalibrationError, match=advice):
        calibrate(tour(hands=0, **options), {})


def test_thermal_files_one_picture_late_are_refused(pairs):
    late = {
        n: replace(p, thermal_c=pairs[str((int(n) - 1) % 10)].thermal_c) for n, p in pairs.items()
    }
    with pytest.raises(CalibrationError, match="agree on one map"):
        calibrate(late, {})


def test_a_loose_thermal_camera_is_refused(pairs):
    shifts = [(2, 0), (-2, 0), (0, 2), (0, -2), (0, 2), (2, 0), (0, -2), (-2, 0), (2, 0), (0, 2)]
    shaken = {
        name: replace(pair, thermal_c=np.roll(pair.thermal_c, shift, (0, 1)))
        for (name, pair), shift in zip(pairs.items(), shifts, strict=True)
    }
    with pytest.raises(CalibrationError, match="the fit is off"):
        calibrate(shaken, {})


def test_a_part_full_mug_is_warned_of_and_then_refused():
    slanted = replace(RIG, tilt_deg=45)
    (warning,) = calibrate(tour(slanted, full=0.7, hands=0), {}).warnings
    assert "to the brim" in warning
    with pytest.raises(CalibrationError, match="to the brim"):
        calibrate(tour(slanted, full=0.4, hands=0), {})


def test_a_fixed_thing_hotter_than_the_mug_and_dead_pixels_are_ignored(pairs):
    frames = [pair.thermal_c.copy() for pair in pairs.values()]
    expected = find_hot_mug(frames[0], fixed_heat(frames))
    for frame in frames:
        frame[100:, :30] = 95
        frame[::7, ::9] = np.nan
    found = find_hot_mug(frames[0], fixed_heat(frames))
    assert found.centre == pytest.approx(expected.centre, abs=0.2)


def test_the_real_mug_is_found_without_its_handle_or_reflection(shared_data):
    def find(name):
        counts = cv2.imread(str(shared_data / "thermal" / name), cv2.IMREAD_UNCHANGED)
        return find_hot_mug(counts.astype(np.float32) / 100 - 273.15)

    # Model-labelled: the wall below the drink spans x 50 to 146 and y 175 to 240.
    mug = find("flir_mug/mug_centikelvin.png")
    assert mug.centre == pytest.approx((98, 207), abs=5)
    assert mug.radius == pytest.approx(40, abs=5)
    assert find("flir_commons/people_in_laboratory_centikelvin.png") is None
