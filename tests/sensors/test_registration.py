import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from sensors.camera_file import read_camera_file, settings_to_keep, write_registration
from sensors.errors import UnreadableFileError
from sensors.map_fit import agreeing_pairs, fit_map
from sensors.orientation import Orientation
from sensors.pictures import encode_frame, read_frame
from sensors.registration import Registration, mapped, resizing
from sensors.simulation.mug import COLOUR_SIZE, MugRig

# A mirrored 40 x 30 sensor that sees the left half of a 160 x 60 picture.
HALF = {
    "colour_size": [160, 60],
    "thermal_size": [40, 30],
    "matrix": [[-0.5, 0, 39.25], [0, 0.5, -0.25], [0, 0, 1]],
}
rigs = st.builds(
    MugRig,
    thermal_size=st.sampled_from([(32, 24), (160, 120), (192, 256), (640, 480)]),
    zoom=st.floats(0.6, 1.5),
    turn_deg=st.floats(-180, 180),
    aim_deg=st.tuples(st.floats(-8, 8), st.floats(-8, 8)),
    mirrored=st.booleans(),
    tilt_deg=st.floats(0, 45),
)


def write(folder, registration=HALF, orientation=1, scale=1):
    colour = np.zeros((60, 160, 3), np.uint8)
    colour[:20, :20] = 255
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(colour).resize((160 * scale, 60 * scale)).save(folder / "a.png", exif=exif)
    counts = np.full((30, 40), 29315, np.uint16)
    counts[:10, 30:] = 33315
    Image.fromarray(counts).save(folder / "a.thermal.png")
    (folder / "camera.json").write_text(json.dumps({"thermal_registration": registration}))
    return folder / "a.png"


@given(rigs, st.integers(64, 1600))
def test_each_warped_pixel_shows_the_thermal_pixel_that_the_map_names(rig, side):
    matrix = rig.true_map(0)
    registration = Registration(COLOUR_SIZE, rig.thermal_size, tuple(map(tuple, matrix)))
    rows, columns = np.indices(rig.thermal_size[::-1], np.float32)
    shown = np.dstack([registration.in_colour_view(ramp, (side, side)) for ramp in (columns, rows)])
    pixels = np.dstack(np.indices(shown.shape[:2])[::-1])
    expected = mapped(matrix @ resizing(shown.shape[1::-1], COLOUR_SIZE), pixels)
    last = np.subtract(rig.thermal_size, 1)
    beyond = np.maximum(-expected, expected - last).max(axis=2)
    assert max(shown.shape) <= min(side, 640)
    assert np.isnan(shown[beyond > 0.51]).all()
    np.testing.assert_allclose(
        shown[beyond < 0.49], expected.clip(0, last)[beyond < 0.49], atol=0.04
    )


@given(rigs)
def test_any_rig_is_recovered_despite_decoys_and_a_wrong_place(rig):
    rng = np.random.default_rng(0)
    colour = mapped(rig.colour_plane(0), rig.places(rng, 14))
    thermal = mapped(rig.true_map(0), colour)
    choices = [np.array([rng.uniform(0, 480, 2), place]) for place in colour]
    choices[5] = colour[5:6] + 60
    chosen = agreeing_pairs(thermal, choices, 15)
    assert chosen == {index: 1 for index in range(14) if index != 5}
    _, matrix = fit_map(thermal[list(chosen)], colour[list(chosen)])
    np.testing.assert_allclose(mapped(matrix, thermal), colour, atol=0.01)


@pytest.mark.parametrize(
    ("count", "rows", "model"),
    [
        (20, [[0, 2, 5], [2, 0, 9], [0, 0, 1]], "similarity"),
        (20, [[2, 0, 5], [0, 3, 9], [0, 0, 1]], "affine"),
        (20, [[2, 0, 5], [0, 2, 9], [0.002, 0, 1]], "perspective"),
        (6, [[2, 0, 5], [0, 2, 9], [0.002, 0, 1]], "similarity"),
    ],
)
def test_the_map_is_no_freer_than_the_points_support(count, rows, model):
    rng = np.random.default_rng(0)
    sources = rng.uniform(0, 160, (count, 2))
    assert fit_map(sources, mapped(rows, sources) + rng.normal(0, 1, (count, 2)))[0] == model


@pytest.mark.parametrize("tag", range(1, 9))
@pytest.mark.parametrize(("scale", "max_side"), [(1, 1600), (4, 1600), (4, 80)])
def test_thermal_lands_on_colour_however_it_is_turned_or_shrunk(tmp_path, tag, scale, max_side):
    frame = read_frame(write(tmp_path, orientation=tag, scale=scale), max_side)
    lit = Image.fromarray(frame.colour).resize(frame.thermal_c.shape[::-1])
    np.testing.assert_array_equal(frame.thermal_c > 40, np.asarray(lit)[..., 0] > 127)
    assert np.isnan(frame.thermal_c).mean() == 0.5
    assert frame.thermal_c.dtype == np.float32


@pytest.mark.parametrize("tag", range(1, 9))
def test_an_upright_picture_turns_back_to_how_it_was_stored(tmp_path, tag):
    with Image.open(write(tmp_path, orientation=tag)) as image:
        upright = np.asarray(ImageOps.exif_transpose(image))
        np.testing.assert_array_equal(Orientation.from_exif(tag).stored_pixels(upright), image)


def test_a_capture_stored_in_a_calibrated_folder_is_not_warped_again(tmp_path):
    frame = read_frame(write(tmp_path))
    for suffix, content in encode_frame(frame).items():
        (tmp_path / f"b{suffix}").write_bytes(content)
    np.testing.assert_allclose(read_frame(tmp_path / "b.jpg").thermal_c, frame.thermal_c, atol=0.01)


@pytest.mark.parametrize(
    ("registration", "fault"),
    [
        ([1, 2], "expected an object"),
        ({"matrix": HALF["matrix"]}, "expected an object"),
        (HALF | {"matrix": [[1, 0, 0], [0, 1]]}, "3 x 3 numbers"),
        (HALF | {"matrix": [[1, 0, None]] * 3}, "3 x 3 numbers"),
        (HALF | {"matrix": [[1, 0, 1]] * 3}, "flattens"),
        (HALF | {"matrix": [[1, 0, 0], [0, 1, 0], [-0.01, 0, 1]]}, "folds"),
        (HALF | {"colour_size": [0, 60]}, "whole numbers"),
        (HALF | {"colour_size": [80, 60]}, "a.png is 160 x 60"),
        (HALF | {"thermal_size": [30, 40]}, "a.thermal.png is 40 x 30"),
    ],
)
def test_a_registration_that_cannot_apply_is_named(tmp_path, registration, fault):
    with pytest.raises(UnreadableFileError, match=f"camera.json: .*{fault}.*bitelog calibrate"):
        read_frame(write(tmp_path, registration))


def test_writing_replaces_a_spoilt_registration_through_a_link(tmp_path):
    real, link = tmp_path / "rig.json", tmp_path / "camera.json"
    real.write_text('{"distance_m": 0.4, "thermal_registration": 7}')
    real.chmod(0o640)
    link.symlink_to(real)
    registration = Registration((160, 60), (40, 30), tuple(map(tuple, HALF["matrix"])))
    write_registration(link, settings_to_keep(link), registration)
    written = read_camera_file(real)
    assert (written.camera.distance_m, written.registration) == (0.4, registration)
    assert real.stat().st_mode & 0o777 == 0o640
    assert set(tmp_path.iterdir()) == {real, link}
