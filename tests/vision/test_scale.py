import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensors.frames import Camera, Frame, Intrinsics
from vision.bulk import Bulks, FoodFacts
from vision.ellipses import find_ellipses
from vision.scale import MARKER_ID, MARKERS, Method, Scale, find_scale

LENS = Intrinsics(600, 600, 320, 240)


def disc(diameter_px, squash=1, degrees=0, centre=(320, 240)):
    shape = np.zeros((480, 640), np.uint8)
    box = (centre, (diameter_px, diameter_px * squash), degrees)
    return cv2.ellipse(shape, box, 1, -1) > 0


def table(*layers):
    colour = np.random.default_rng(0).normal((150, 110, 70), 4, (480, 640, 3))
    for mask, shade in layers:
        colour[mask] = shade
    return colour.astype(np.uint8)


@settings(max_examples=15)
@given(st.integers(60, 400), st.floats(0.55, 1), st.integers(0, 180))
def test_an_ellipse_is_measured_at_any_size_and_tilt(diameter_px, squash, degrees):
    best, *_ = find_ellipses(table((disc(diameter_px, squash, degrees), 230)), 30, 600)
    assert best.long_px == pytest.approx(diameter_px, abs=2.5)
    assert best.short_px == pytest.approx(diameter_px * squash, abs=2.5)


def test_a_plate_is_measured_by_its_edge_not_its_well_or_its_food():
    food = disc(120, 0.7)
    colour = table((disc(400, 0.7), 240), (disc(280, 0.7), 215), (food, (200, 60, 30)))
    scale = find_scale(Frame(colour, camera=Camera(LENS, plate_mm=260)), [food], None)
    assert scale.method == Method.PLATE
    assert scale.distance_mm == pytest.approx(600 * 260 / 400, rel=0.05)
    assert scale.squash == pytest.approx(0.7, abs=0.02)


@settings(max_examples=10)
@given(st.floats(0.6, 1), st.integers(0, 360))
def test_a_marker_gives_the_distance_turned_and_tilted(squash, degrees):
    colour = table()
    colour[180:300, 260:380] = 255
    marker = cv2.aruco.getPredefinedDictionary(MARKERS).generateImageMarker(MARKER_ID, 80)
    colour[200:280, 280:360] = marker[..., None]
    warp = cv2.getRotationMatrix2D((320, 240), degrees, 1) * [[1], [squash]]
    frame = Frame(cv2.warpAffine(colour, warp, (640, 480)), camera=Camera(LENS, marker_mm=40))
    scale = find_scale(frame, [disc(50)], None)
    assert scale.method == Method.MARKER
    assert scale.distance_mm == pytest.approx(600 * 40 / 80, rel=0.08)


def test_a_reference_that_is_not_in_view_gives_no_scale():
    camera = Camera(LENS, coin_mm=25, marker_mm=40, plate_mm=260)
    assert find_scale(Frame(table(), camera=camera), [disc(50)], None) is None


@given(st.floats(50, 100), st.floats(250, 900))
def test_a_ball_weighs_the_same_from_any_distance(diameter_mm, distance_mm):
    bulks = Bulks([FoodFacts("orange", 0.8, 75, 150, 0.5, round_g_ml=1)])
    mask = disc(600 * diameter_mm / (distance_mm - diameter_mm / 2) - 1)
    scale = Scale(Method.DISTANCE, "", distance_mm, 600)
    bulk = bulks.estimate(mask, np.zeros(768, np.float32), scale, mask.sum(), ("orange", 1))
    assert bulk.mass_g == pytest.approx(np.pi / 6000 * diameter_mm**3, rel=0.1)
