import io
import json
import shutil
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from sensors.errors import UnreadableFileError
from sensors.frames import Camera, Frame, Intrinsics
from sensors.pictures import encode_frame, read_frame, upright_size

LENS = {"fx": 100, "fy": 120, "cx": 42, "cy": 27}


def corner_lit():
    pixels = np.zeros((60, 80, 3), np.uint8)
    pixels[:20, :20] = 255
    return Image.fromarray(pixels)


def encoded(image, kind, orientation=1):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_bytes(image.mode, image.size, image.tobytes()).save(
            file, exif=exif.tobytes()
        )
    else:
        image.save(file, kind, exif=exif)
    return file.getvalue()


def write(folder, picture=None, *, camera=None, **sidecars):
    path = folder / "Caffè 1.JPG"
    path.write_bytes(encoded(corner_lit(), "JPEG") if picture is None else picture)
    for kind, counts in sidecars.items():
        Image.fromarray(counts).save(path.with_suffix(f".{kind}.png"))
    if camera is not None:
        text = camera if isinstance(camera, str) else json.dumps(camera)
        (folder / "camera.json").write_text(text, encoding="utf-8")
    return path


def flat(count, shape=(60, 80), dtype=np.uint16):
    return np.full(shape, count, dtype)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_colour_depth_and_thermal_turn_upright_together(tmp_path, kind, orientation):
    lit = np.asarray(corner_lit())[..., 0] > 0
    path = write(
        tmp_path,
        encoded(corner_lit(), kind, orientation),
        depth=np.where(lit, 300, 400).astype(np.uint16),
        thermal=np.where(lit, 33315, 29315).astype(np.uint16)[::4, ::4],
    )
    upright = ImageOps.exif_transpose(
        Image.open(io.BytesIO(encoded(corner_lit(), "PNG", orientation)))
    )
    expected = np.asarray(upright)[..., 0] > 0
    frame = read_frame(path)
    assert upright_size(path) == upright.size
    np.testing.assert_array_equal(frame.colour[..., 0] > 128, expected)
    np.testing.assert_allclose(frame.depth_m, np.where(expected, 0.3, 0.4), atol=1e-6)
    np.testing.assert_allclose(frame.thermal_c, np.where(expected, 60, 20)[::4, ::4], atol=1e-3)


@given(
    orientation=st.integers(1, 8),
    column=st.integers(0, 19),
    row=st.integers(0, 14),
    max_side=st.sampled_from([20, 40, 80]),
)
def test_a_point_keeps_its_ray_when_turned_and_shrunk(
    tmp_path_factory, orientation, column, row, max_side
):
    depth = flat(400, (15, 20))
    depth[row, column] = 300
    picture = encoded(corner_lit(), "JPEG", orientation)
    frame = read_frame(
        write(tmp_path_factory.mktemp("ray"), picture, camera=LENS, depth=depth), max_side
    )
    lens = frame.camera.intrinsics
    v, u = np.argwhere(frame.depth_m < 0.35).mean(axis=0)
    x, y = (4 * column + 1.5 - 42) / 100, (4 * row + 1.5 - 27) / 120
    rays = [(x, y), (-x, y), (-x, -y), (x, -y), (y, x), (-y, x), (-y, -x), (y, -x)]
    assert frame.colour.shape[:2] == frame.depth_m.shape
    assert max(frame.depth_m.shape) == max_side
    assert ((u - lens.cx) / lens.fx, (v - lens.cy) / lens.fy) == pytest.approx(
        rays[orientation - 1]
    )


@pytest.mark.parametrize(
    ("mode", "value", "kind", "rgb"),
    [
        ("L", 90, "JPEG", (90, 90, 90)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
        ("RGBA", (0, 0, 0, 0), "PNG", (255, 255, 255)),
        ("LA", (0, 128), "PNG", (127, 127, 127)),
        ("P", (10, 200, 30), "PNG", (10, 200, 30)),
        ("I;16", 0x8000, "PNG", (128, 128, 128)),
    ],
)
def test_every_pixel_format_becomes_rgb(tmp_path, mode, value, kind, rgb):
    colour = read_frame(write(tmp_path, encoded(Image.new(mode, (64, 32), value), kind)), 16).colour
    assert (colour.shape, colour.dtype) == ((8, 16, 3), np.uint8)
    np.testing.assert_allclose(colour[4, 8], rgb, atol=2)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
@pytest.mark.parametrize("share", [0, 0.05, 0.6, 0.95])
def test_a_picture_cut_short_is_refused(tmp_path, kind, share):
    noise = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    whole = encoded(Image.fromarray(noise), kind)
    with pytest.raises(UnreadableFileError, match=r"cut short|empty"):
        read_frame(write(tmp_path, whole[: int(share * len(whole))]))


@given(
    kind=st.sampled_from(["JPEG", "PNG", "WEBP"]),
    edits=st.dictionaries(st.integers(0, 120), st.integers(0, 255), max_size=3),
)
def test_a_damaged_header_gives_a_frame_or_a_message(tmp_path_factory, kind, edits):
    damaged = bytes(edits.get(i, byte) for i, byte in enumerate(encoded(corner_lit(), kind, 6)))
    path = write(tmp_path_factory.mktemp("damage"), damaged)
    try:
        frame = read_frame(path)
    except UnreadableFileError:
        return
    assert frame.colour.shape[1::-1] == upright_size(path)


def test_the_pixel_limit_is_applied_to_the_header(tmp_path):
    png = encoded(corner_lit(), "PNG")
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + png[24:29]
    path = write(tmp_path, png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(UnreadableFileError, match="110 megapixels"):
        read_frame(path)


def test_unread_depth_is_nan(tmp_path):
    depth = flat(400)
    depth[0, :2] = 0, 65535
    depth_m = read_frame(write(tmp_path, depth=depth)).depth_m
    assert depth_m.dtype == np.float32
    assert np.argwhere(np.isnan(depth_m)).tolist() == [[0, 0], [0, 1]]


def test_a_picture_s_own_camera_file_replaces_the_folder_s(tmp_path):
    path = write(tmp_path, camera="\ufeff" + json.dumps(LENS))
    assert read_frame(path).camera == Camera(Intrinsics(**LENS))
    path.with_suffix(".camera.json").write_text('{"Distance_m": "0.5", "fx": null}')
    assert read_frame(path).camera == Camera(distance_m=0.5)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"depth": flat(400, (45, 80))}, r"depth\.png: .*aligned to colour"),
        ({"depth": flat(200, dtype=np.uint8)}, r"depth\.png: not a 16-bit"),
        ({"depth": flat(4000)}, "4 m away; set depth_unit_m"),
        ({"depth": flat(400), "camera": {"depth_unit_m": 0.0001}}, "0.04 m away"),
        ({"thermal": flat(2931)}, r"thermal\.png: .*centikelvin"),
        ({"camera": {"depth_units_m": 0.001}}, "'depth_units_m'; did you mean 'depth_unit_m'"),
        ({"camera": {"depth_unit_m": 1}}, "0.001 for millimetres"),
        ({"camera": {"distance_m": 40}}, "distance_m is 40"),
        ({"camera": {"distance_m": True}}, "write a number"),
        ({"camera": '{"distance_m": NaN}'}, "distance_m is nan"),
        ({"camera": '{"distance_m": 1, "distance_m": 2}'}, "twice"),
        ({"camera": {"fx": 100, "fy": 100}}, "cx, cy missing"),
        ({"camera": LENS | {"cx": 320, "cy": 240}}, r"camera\.json: .*80 x 60"),
        ({"camera": '{\n"fx": 1,\n]'}, "line 3: not valid JSON"),
        ({"camera": []}, "one object"),
    ],
)
def test_a_bad_sidecar_is_named_with_its_fix(tmp_path, files, message):
    with pytest.raises(UnreadableFileError, match=message):
        read_frame(write(tmp_path, **files))


@pytest.mark.parametrize(("farthest_m", "tolerance_m"), [(0.9, 0.0001), (6.5, 0.0001), (12, 0.001)])
def test_an_encoded_frame_reads_back(tmp_path, farthest_m, tolerance_m):
    depth_m = np.linspace(0.2, farthest_m, 4800, dtype=np.float32).reshape(60, 80)
    depth_m[3, 4] = np.nan
    thermal_c = np.linspace(-18, 95, 48, dtype=np.float32).reshape(6, 8)
    frame = Frame(np.asarray(corner_lit()), depth_m, thermal_c, Camera(Intrinsics(**LENS), 0.4))
    for suffix, content in encode_frame(frame).items():
        (tmp_path / f"a{suffix}").write_bytes(content)
    again = read_frame(tmp_path / "a.jpg")
    assert again.camera == frame.camera
    np.testing.assert_allclose(again.colour, frame.colour, atol=12)
    np.testing.assert_allclose(again.depth_m, depth_m, atol=tolerance_m)
    np.testing.assert_allclose(again.thermal_c, thermal_c, atol=0.01)


def test_a_real_photo_is_encoded_without_its_metadata(shared_data):
    files = encode_frame(read_frame(shared_data / "photos/exif/DSCN0010.jpg"))
    assert list(files) == [".jpg"]
    assert not Image.open(io.BytesIO(files[".jpg"])).getexif()


def test_real_rotated_photos_agree(shared_data):
    folder = shared_data / "photos/exif"
    half, quarter = (read_frame(folder / f"landscape_{n}.jpg", 60).colour for n in (3, 6))
    assert np.abs(half.astype(int) - quarter).mean() < 15
    assert upright_size(folder / "portrait_8.jpg") == (450, 600)
    assert read_frame(folder / "IMG_5195.HEIC").colour.shape == (1600, 1239, 3)


def test_real_depth_in_tenths_of_a_millimetre_needs_its_unit(shared_data, tmp_path):
    dishes = shared_data / "rgbd/nutrition5k"
    path = write(tmp_path, (dishes / "rgb/dish_1559845399.jpg").read_bytes())
    shutil.copyfile(dishes / "depth/dish_1559845399.png", path.with_suffix(".depth.png"))
    with pytest.raises(UnreadableFileError, match="depth_unit_m"):
        read_frame(path)
    (tmp_path / "camera.json").write_text('{"depth_unit_m": 0.0001}')
    assert 0.33 < np.nanmedian(read_frame(path).depth_m) < 0.42
