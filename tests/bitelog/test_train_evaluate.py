import csv
import json
import shutil
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

from sensors.simulation.arm import simulate_arm
from tests.bitelog.commands import exported, json_lines, run
from vision.lessons import Lesson
from vision.regions import SHIPPED_DETECTOR

DISHES = {"dish 1": "idli", "dish 2": "biryani"}


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture(scope="module")
def folders(shared_data, tmp_path_factory):
    """Class folders whose names tell the model nothing."""
    root = tmp_path_factory.mktemp("folders")
    for split in ("train", "test"):
        for name, dish in DISHES.items():
            (root / split / name).mkdir(parents=True)
            for path in sorted(shared_data.glob(f"photos/indian_dishes/{split}/{dish}/*"))[:2]:
                shutil.copy(path, root / split / name)
    return root


@pytest.fixture(scope="module")
def trays(shared_data, tmp_path_factory):
    """COCO labels of one tray before and during a meal, and the first as LabelImg's boxes."""
    root, source = tmp_path_factory.mktemp("trays"), shared_data / "photos/padova_trays"
    coco = json.loads((source / "test.json").read_text())
    coco["images"] = coco["images"][:2]
    coco["annotations"] = [a for a in coco["annotations"] if a["image_id"] <= 2]
    (root / "test").symlink_to(source / "test")
    (root / "labels.json").write_text(json.dumps(coco))

    numbers = {category["id"]: f"Dish {category['id']}" for category in coco["categories"]}
    boxes = [(numbers[a["category_id"]], a["bbox"]) for a in coco["annotations"]]
    boxes = [box for box, a in zip(boxes, coco["annotations"], strict=True) if a["image_id"] == 1]
    boxes.append((boxes[0][0].lower(), boxes[0][1]))  # one name typed in two ways
    objects = "".join(
        f"<object><name>{name}</name><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
        f"<xmax>{x + width}</xmax><ymax>{y + height}</ymax></bndbox></object>"
        for name, (x, y, width, height) in boxes
    )
    (root / "voc").mkdir()
    (root / "voc/tray.xml").write_text(f"<annotation>{objects}</annotation>")
    shutil.copy(source / coco["images"][0]["file_name"], root / "voc/tray.jpg")
    return root


@pytest.fixture(scope="module")
def trained(trays, tmp_path_factory):
    data = tmp_path_factory.mktemp("trained")
    run(data, "train", trays / "voc")
    return data


def evaluated(data, out, *arguments):
    _, errors = run(data, "evaluate", *arguments, "--out", out)
    report = json.loads((out / "metrics.json").read_text())
    return report, {key: each and each["value"] for key, each in report["overall"].items()}, errors


def test_boxes_train_a_detector_and_one_class_a_name(trained):
    assert (trained / "models/detector.onnx").read_bytes() != SHIPPED_DETECTOR.read_bytes()
    assert Lesson.load(trained / "models/classifier.npz").names == (
        "Dish 1",
        "Dish 10",
        "Dish 13",
        "Dish 6",
    )


def test_analyze_uses_what_was_trained(trained, trays):
    (result,) = json_lines(trained, "analyze", trays / "test/tray1_leftover1.jpg")
    assert {item["name"] for item in result["items"]} >= {"Dish 1", "Dish 10", "Dish 6"}


def test_import_uses_what_was_trained(trained, trays, data, tmp_path):
    shutil.copytree(trained, data)
    (rig := tmp_path / "recording/table").mkdir(parents=True)
    start_s = datetime(2026, 3, 14, 12, tzinfo=UTC).timestamp()
    motion = simulate_arm(start_s, 300, start_s + np.arange(60, 150, 12), np.random.default_rng(0))
    rows = np.column_stack([motion.time_s, motion.acceleration_g])
    np.savetxt(rig.parent / "wrist.csv", rows, "%.3f", ",", header="time,x,y,z", comments="")
    shutil.copy(trays / "test/tray1_before.jpg", rig / "20260314_120100.jpg")
    run(data, "import", rig.parent, "--participant", "P01", "--timezone", "UTC")
    assert "Dish 1" in {item["name"] for item in exported(data, tmp_path / "out")["items"]}


def test_retraining_on_class_folders_replaces_everything(trained, folders, data, tmp_path):
    shutil.copytree(trained, data)
    run(data, "train", folders / "train")
    assert [path.name for path in (data / "models").iterdir()] == ["classifier.npz"]
    _, scores, errors = evaluated(data, tmp_path / "out", folders / "test")
    assert (scores["top1"], scores["box_ap50"]) == (1, None)
    assert str(data / "models") in errors


def test_cross_validation_trains_without_keeping_anything(folders, data, tmp_path):
    report, scores, _ = evaluated(
        data, tmp_path / "out", folders / "test", "--cross-validate", "--folds", 2
    )
    assert (report["pictures"], report["folds"], scores["top1"]) == (4, 2, 1)
    assert not data.exists()


def test_outlines_give_every_score_and_both_plots(trays, data, tmp_path):
    _, scores, _ = evaluated(data, out := tmp_path / "out", trays / "labels.json")
    assert min(scores.values()) > 0.5
    rows = csv.DictReader((out / "classes.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["name"] for row in rows] == [
        "beans",
        "bread",
        "grilled pork cutlet",
        "pasta with pesto",
    ]
    for plot in ("precision_recall.png", "confusion.png"):
        with Image.open(out / plot) as image:
            assert np.ptp(np.asarray(image.convert("L"))) > 200


def test_a_menu_that_lacks_the_labels_is_pointed_out(trays, data, tmp_path):
    (menu := tmp_path / "menu.txt").write_text("beans\npasta\npork chop\n")
    _, scores, errors = evaluated(data, tmp_path / "out", trays / "voc", "--menu", menu)
    assert "menu lacks" in errors
    assert (scores["f1"], scores["mask_iou"]) == (0, None)
    assert scores["finding_f1"] > 0.5


def test_a_damaged_picture_leaves_the_earlier_result(trained, folders, data, tmp_path):
    shutil.copytree(trained, data)
    (cut := tmp_path / "labels/soup/cut.jpg").parent.mkdir(parents=True)
    cut.write_bytes(min(folders.rglob("*.jpg")).read_bytes()[:3000])
    assert str(cut) in run(data, "train", tmp_path / "labels", status=1)[1]
    now, before = ({p.name: p.read_bytes() for p in d.glob("models/*")} for d in (data, trained))
    assert now == before


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_labels_that_hold_no_dish_are_refused(data, tmp_path, command):
    (labels := tmp_path / "labels").mkdir()
    arguments = command, labels, "--out", tmp_path / "out"
    assert "no pictures found" in run(data, *arguments, status=1)[1]
    Image.new("RGB", (64, 48)).save(labels / "a.jpg")
    (labels / "a.xml").write_text("<annotation/>")
    assert "has a labelled dish" in run(data, *arguments, status=1)[1]


def test_cross_validation_needs_something_to_train_on(trays, data, tmp_path):
    arguments = "evaluate", trays / "voc", "--out", tmp_path / "out", "--cross-validate"
    assert "one picture" in run(data, *arguments, status=1)[1]
    assert "2+ --folds" in run(data, *arguments, "--folds", 1, status=1)[1]
