import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.bitelog.commands import BITELOG, json_lines, run
from vision.evaluation.boxes import box_iou

MENU = ["Pasta with pesto", "grilled pork cutlet", "beans", "pizza", "sushi", "ice cream"]


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture(scope="module")
def photos(shared_data):
    return shared_data / "photos"


@pytest.fixture(scope="module")
def tray(photos):
    return photos / "padova_trays/test/tray1_before.jpg"


@pytest.fixture(scope="module")
def pizza(photos):
    return min(photos.glob("food101/test/pizza/*.jpg"))


def names(result):
    return [item["name"] for item in result["items"]]


def test_the_json_contract(data, tray):
    (result,) = json_lines(data, "analyze", tray)
    assert (result["file"], result["food"], result["scene"]) == (str(tray), True, "food")
    assert set(result["quality"]) == {"blur", "darkness", "hand", "score"}
    assert len(result["items"]) >= 3
    for item in result["items"]:
        assert item["candidates"][0] == item["name"]
        assert len(set(item["candidates"])) == 5
        assert 0 < item["confidence"] <= 1
        assert item["sure"] == (item["confidence"] >= 0.5)
        x0, y0, x1, y1 = item["box"]
        assert 0 <= x0 < x1 <= 640 and 0 <= y0 < y1 <= 480
        corners = np.vstack(item["outline"])
        assert [*corners.min(0), *corners.max(0)] == pytest.approx(item["box"], abs=3)
        assert (item["volume_ml"], item["method"]) == (None, "usual_serving")
        assert item["mass_g"] > 0 and item["kcal"] >= 0
    assert not data.exists()


def test_a_menu_gives_the_only_names_in_its_own_spelling(data, tray, tmp_path):
    (menu := tmp_path / "menu.txt").write_text("\n".join(MENU))
    (result,) = json_lines(data, "analyze", tray, "--menu", menu)
    assert set(names(result)) >= set(MENU[:3])
    assert {name for item in result["items"] for name in item["candidates"]} <= set(MENU)


def test_each_picture_gets_the_menu_of_its_day(data, pizza, tmp_path):
    (menus := tmp_path / "menus").mkdir()
    (menus / "2026-03-14.txt").write_text("pizza\nsushi\n")
    (menus / "2026-03-15.txt").write_text("quiche\nice cream\n")
    dated = [shutil.copy(pizza, tmp_path / f"202603{day}_120000.jpg") for day in (14, 15, 16)]
    results = json_lines(data, "analyze", *dated, "--menu", menus, "--whole")
    first, second, no_menu = (result["items"][0]["candidates"] for result in results)
    assert (first, second) == (["pizza", "sushi"], ["quiche", "ice cream"])
    assert len(no_menu) == 5


def test_examples_teach_names_that_mean_nothing(data, photos, pizza, tmp_path):
    taught = {"dish 1": "idli", "dish 2": "biryani"}
    for name, dish in taught.items():
        (tmp_path / "examples" / name).mkdir(parents=True)
        for path in sorted(photos.glob(f"indian_dishes/train/{dish}/*"))[:3]:
            shutil.copy(path, tmp_path / "examples" / name)
    unseen = [min(photos.glob(f"indian_dishes/test/{dish}/*")) for dish in taught.values()]
    *results, other = json_lines(
        data, "analyze", *unseen, pizza, "--examples", tmp_path / "examples", "--whole"
    )
    assert [names(result) for result in results] == [["dish 1"], ["dish 2"]]
    assert all(result["items"][0]["kcal"] > 0 for result in results)
    assert "pizza" in names(other)[0]


def test_whole_names_the_picture_as_one_dish(data, pizza):
    (result,) = json_lines(data, "analyze", pizza, "--whole")
    (item,) = result["items"]
    assert "pizza" in item["name"]
    with Image.open(pizza) as image:
        assert item["box"] == [0, 0, *image.size]


def test_no_food_gives_no_items(data, photos):
    empty_plate = min(photos.glob("plate_state/test/empty/*"))
    results = json_lines(data, "analyze", photos / "exif/landscape_6.jpg", empty_plate)
    assert [(r["food"], r["scene"], r["items"]) for r in results] == [
        (False, "other", []),
        (False, "tableware", []),
    ]


def test_boxes_are_in_pixels_of_the_full_upright_picture(data, tray, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    with Image.open(tray) as image:
        large = image.resize((2560, 1920))  # larger than the networks are shown
    large.transpose(Image.Transpose.ROTATE_90).save(turned := tmp_path / "turned.jpg", exif=exif)
    plain, rotated = json_lines(data, "analyze", tray, turned)
    for item in plain["items"][:3]:
        expected = tuple(4 * edge for edge in item["box"])
        assert max(box_iou(expected, other["box"]) for other in rotated["items"]) > 0.8


def test_plain_output_comes_without_torch(data, tray):
    command = [sys.executable, "-X", "importtime", BITELOG, "analyze", tray, "--data", data]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert imported.isdisjoint({"torch", "transformers"})
    assert done.stdout.startswith(f"{tray}: food\n")
    assert "from usual serving" in done.stdout


def test_unreadable_pictures_are_named_and_the_rest_analysed(data, pizza, tmp_path):
    (cut := tmp_path / "cut.jpg").write_bytes(pizza.read_bytes()[:3000])
    (words := tmp_path / "words.jpg").write_text("not a picture")
    bad = [cut, words, tmp_path / "absent.jpg", tmp_path]
    out, errors = run(data, "analyze", *bad, pizza, "--json", "--whole", status=1)
    assert json.loads(out)["file"] == str(pizza)
    assert all(f"Skipped {path}: " in errors for path in bad)


@pytest.mark.parametrize(
    ("option", "files", "message"),
    [
        ("--menu", {}, "holds no menus"),
        ("--menu", {"monday.txt": "pizza"}, "after its day"),
        ("--examples", {}, "no pictures found"),
        ("--model", {}, "holds no result"),
        ("--model", {"classifier.npz": "junk"}, "is damaged"),
    ],
)
def test_a_bad_folder_is_explained(data, pizza, tmp_path, option, files, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    out, errors = run(data, "analyze", pizza, option, tmp_path, status=1)
    assert message in errors
    assert not out
