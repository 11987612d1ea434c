import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from sensors.pictures import encode_frame, read_frame
from sensors.simulation.mug import MugRig, render_mug_tour
from tests.bitelog.commands import run


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mug")
    rig = MugRig(zoom=0.9, turn_deg=175, mirrored=True, baseline_mm=10, distance_mm=700)
    frames = render_mug_tour(rig, rig.places(np.random.default_rng(0), 9), 2, hands=0)
    exif = Image.Exif()
    exif[0x0112] = 6
    for index, frame in enumerate(frames):
        Image.fromarray(frame.colour).save(folder / f"{index}.jpg", exif=exif)
        (folder / f"{index}.thermal.png").write_bytes(encode_frame(frame)[".thermal.png"])
    (folder / "camera.json").write_text('{"distance_m": 0.7}')
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "mug")


def test_heat_then_lies_on_the_mug_and_a_second_run_changes_nothing(folder, tmp_path):
    shutil.copy(folder / "0.jpg", folder / "alone.jpg")
    out, errors = run(tmp_path, "calibrate", folder)
    assert "Used 9 of 10 pictures" in out
    assert "thermal pixels" in out
    assert "no alone.thermal.png" in errors

    frame = read_frame(folder / "3.jpg")
    hot = cv2.resize(frame.thermal_c, frame.colour.shape[1::-1]) > 60
    blue_or_coffee = frame.colour[..., 0] < 90
    assert hot.sum() > 3000
    assert blue_or_coffee[hot].mean() > 0.97
    assert frame.camera.distance_m == 0.7

    written = (folder / "camera.json").read_bytes()
    assert run(tmp_path, "calibrate", folder)[0] == out
    assert (folder / "camera.json").read_bytes() == written


def test_a_new_out_file_starts_from_the_folder_s_settings(folder, tmp_path):
    run(tmp_path, "calibrate", folder, "--out", tmp_path / "rig.json")
    assert json.loads((tmp_path / "rig.json").read_text()).keys() == {
        "distance_m",
        "thermal_registration",
    }
    assert (folder / "camera.json").read_text() == '{"distance_m": 0.7}'


def test_a_refusal_writes_nothing(folder, tmp_path):
    for path in folder.glob("[0-4].*"):
        path.unlink()
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert "too few pictures" in run(tmp_path, "calibrate", folder, status=1)[1]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
