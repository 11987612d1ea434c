"""Portions without depth, through the command line."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from bitelog.commands import portions
from bitelog.recognition import Recognition
from bitelog.weighed_plates import WeighedPlate, read_weighed_plates
from diary.errors import DiaryError
from diary.foods import find_food
from sensors.frames import Camera
from sensors.simulation.meals import render_meal
from tests.bitelog.commands import json_lines, run
from vision.gate import Scene
from vision.recogniser import Item, View
from vision.scale import Method, Scale

RIG = {"fx": 617, "fy": 617, "cx": 320, "cy": 240, "distance_m": 0.359}


def labels(shared_data):
    return list(csv.DictReader((shared_data / "rgbd/nutrition5k/labels.csv").open()))


def test_a_coin_weighs_an_apple_and_is_no_food(shared_data, tmp_path):
    photo = shared_data / "rgbd/ecustfd/rgb/apple001_top_01.jpg"
    ((apple,),) = (
        line["items"] for line in json_lines(tmp_path, "analyze", photo, "--coin-mm", 25)
    )
    assert (apple["name"], apple["method"]) == ("apple", "coin")
    assert apple["mass_range_g"][0] < 244.5 < apple["mass_range_g"][1]
    assert apple["kcal_range"][0] < apple["kcal"] < apple["kcal_range"][1]


def test_a_missing_coin_is_named(shared_data, tmp_path):
    photo = shared_data / "rgbd/nutrition5k/rgb/dish_1559845399.jpg"
    out, errors = run(tmp_path, "analyze", photo, "--coin-mm", 25)
    assert "no coin found" in errors
    assert "from usual serving" in out


def test_the_marker_is_a_pdf_and_overwrites_nothing(tmp_path):
    run(tmp_path, "marker", "--out", tmp_path / "marker.pdf")
    assert (tmp_path / "marker.pdf").read_bytes().startswith(b"%PDF")
    run(tmp_path, "marker", "--out", tmp_path / "marker.pdf", status=1)


def test_training_learns_that_a_rig_serves_double(shared_data, tmp_path):
    *dishes, unseen = labels(shared_data)[40:53]
    for dish in (*dishes, unseen):
        shutil.copy(shared_data / f"rgbd/nutrition5k/rgb/{dish['dish']}.jpg", tmp_path)
    (tmp_path / "camera.json").write_text(json.dumps(RIG))
    rows = [f"{dish['dish']}.jpg,{2 * float(dish['mass_g'])}" for dish in dishes]
    (tmp_path / "plates.csv").write_text("\n".join(["file,mass_g", *rows]))
    data, photo = tmp_path / "data", tmp_path / f"{unseen['dish']}.jpg"

    def found_g():
        (line,) = json_lines(data, "analyze", photo)
        assert {item["method"] for item in line["items"]} == {"distance"}
        return sum(item["mass_g"] for item in line["items"])

    before_g = found_g()
    run(data, "train", tmp_path / "plates.csv")
    assert found_g() / before_g == pytest.approx(2, rel=0.3)
    (tmp_path / "camera.json").write_text(json.dumps(RIG | {"distance_m": 0.36}))
    assert found_g() == pytest.approx(before_g, rel=0.05)  # another rig


def test_ten_plates_are_enough_to_cross_validate(tmp_path, monkeypatch):
    pipeline = Recognition().on(None)
    frame = replace(render_meal(["broccoli"], 3).frame, depth_m=None, camera=Camera(distance_m=0.4))
    view = pipeline.recogniser.look(frame)
    monkeypatch.setattr(portions, "_views", lambda _, plates: [view] * len(plates))
    plates = [WeighedPlate(tmp_path / f"{n}.jpg", 200, None, str(n)) for n in range(10)]
    metrics, _ = portions.evaluate(pipeline, plates, tmp_path, 5)
    assert json.loads(metrics.read_text())["mass"]["error"] < 0.1
    with pytest.raises(DiaryError, match="--folds 2"):
        portions.evaluate(pipeline, plates, tmp_path, 1)


def test_evaluate_reads_nutrition5k_as_published(shared_data, tmp_path):
    dishes = [dish for dish in labels(shared_data) if dish["depth_unit_m"]]
    source, root = shared_data / "rgbd/nutrition5k", tmp_path / "nutrition5k_dataset"
    for name in (dish["dish"] for dish in dishes):
        (folder := root / "imagery/realsense_overhead" / name).mkdir(parents=True)
        Image.open(source / f"rgb/{name}.jpg").save(folder / "rgb.png")
        shutil.copy(source / f"depth/{name}.png", folder / "depth_raw.png")
    (root / "dish_ids/splits").mkdir(parents=True)
    (root / "dish_ids/splits/depth_test_ids.txt").write_text("\n".join(d["dish"] for d in dishes))
    (root / "metadata").mkdir()
    rows = (f"{d['dish']},{d['kcal']},{d['mass_g']},1,1,1,ingr_1,x,1,1,1,1,1" for d in dishes)
    (root / "metadata/dish_metadata_cafe1.csv").write_text("\n".join(rows))

    run(tmp_path / "data", "evaluate", root, "--out", tmp_path / "report")
    plates = list(csv.DictReader((tmp_path / "report/plates.csv").open()))
    assert [plate["method"] for plate in plates] == ["depth"] * 3
    assert json.loads((tmp_path / "report/metrics.json").read_text())["mass"]["error"] < 0.35


@pytest.mark.parametrize(
    "text",
    [
        "file,mass_g,kcal\na.jpg,250.5,300\n",
        "\ufeffWeighed plates\n\nPhoto;Mass (g);KCAL\r\n\r\na.jpg;250,5;300\r\n;;\r\n",
        "file,mass_g,kcal\na.jpg,2.505E+02,3e2\n",
        "kcal\tFile\tWeight g\n300\ta.jpg\t250.5",
    ],
)
def test_a_table_as_people_save_it(text, tmp_path):
    (tmp_path / "a.jpg").touch()
    (tmp_path / "plates.csv").write_text(text)
    (plate,) = read_weighed_plates(tmp_path / "plates.csv", "train")
    assert (plate.path.name, plate.mass_g, plate.kcal) == ("a.jpg", 250.5, 300)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,mass\na.jpg,250", "columns file and mass_g"),
        ("file,mass_g\nb.jpg,250", "no picture 'b.jpg'"),
        ("file,mass_g\na.jpg,250,5", "more cells"),
        ("file;mass_g\na.jpg;1,200", "ambiguous"),
        ("file;mass_g\na.jpg;1.200", "ambiguous"),
        ("file,mass_g\na.jpg,", "give mass_g"),
        ("file,mass_g\na.jpg,-3", "Write a number"),
        ("file,mass_g\na.jpg,100\na.jpg,50", "listed twice"),
        ("file,mass_g\n", "no weighed plate"),
    ],
)
def test_a_faulty_table_names_its_cause(text, cause, tmp_path):
    (tmp_path / "a.jpg").touch()
    (tmp_path / "plates.csv").write_text(text)
    with pytest.raises(DiaryError, match=cause):
        read_weighed_plates(tmp_path / "plates.csv", "train")


@pytest.mark.parametrize(("chance", "holds_both"), [(0.4, True), (0.9, False)])
def test_a_doubtful_name_does_not_give_a_confident_mass(chance, holds_both):
    candidates = (("puffed rice", chance), ("white rice", 0.9 - chance), ("sticky rice", 0.05))
    item = Item(candidates, np.ones((100, 100), bool), np.zeros(768, np.float32), volume_ml=150)
    view = View(Scene.FOOD, (item,), Scale(Method.DISTANCE, Method.DEPTH, 500, 600))
    (rice,) = Recognition().on(None).portioning.weigh(view)
    puffed_g, boiled_g = (150 * find_food(name).density_g_ml for name, _ in candidates[:2])
    assert rice.mass_g.low < 1.5 * puffed_g
    assert (boiled_g < rice.mass_g.high) == holds_both
