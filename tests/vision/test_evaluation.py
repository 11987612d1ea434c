import csv
import json
import random
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from vision.errors import VisionError
from vision.evaluation import Found, score, split_folds, summary, write_report
from vision.evaluation.plots import confusion_figure
from vision.labels.outlines import Polygons
from vision.labels.records import LabelledObject, LabelledPicture

SIZE = (100, 50)
LEFT, RIGHT, BOTH = (0, 0, 20, 20), (40, 0, 60, 20), (0, 0, 60, 20)


def ring(box):
    x0, y0, x1, y1 = box
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def item(names, box=LEFT, confidence=0.9):
    return Found(tuple(names.split(",")), confidence, box, (ring(box),))


def tray(*objects, outlined=True):
    return LabelledPicture(
        Path("tray.jpg"),
        SIZE,
        tuple(
            LabelledObject(name, box, Polygons.from_pixels([ring(box)], SIZE) if outlined else None)
            for name, box in objects
        ),
    )


def dish(name):
    return LabelledPicture(Path("dish.jpg"), SIZE, whole_name=name)


def values(scores):
    return {key: estimate and estimate["value"] for key, estimate in asdict(scores).items()}


RICE = tray(("rice", LEFT))
CASES = {
    "class folders: the most confident item counts, and none is a miss": (
        [dish("Apple_Pie"), dish("tea"), dish("tea"), dish("tea")],
        [
            [item("tea", confidence=0.2), item("apple pie")],
            [item("a,b,c,d,tea")],
            [],
            [item("TEA")],
        ],
        {"top1": 2 / 4, "top5": 3 / 4, "precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7}
        | {"class_mean_top1": (1 + 1 / 3) / 2, "class_mean_f1": (1 + 1 / 2) / 2}
        | dict.fromkeys(["box_ap50", "mask_iou", "food_pixel_iou", "finding_f1"]),
    ),
    "a sixth candidate is too late": ([dish("tea")], [[item("a,b,c,d,e,tea")]], {"top5": 0}),
    "nothing found": (
        [RICE],
        [[]],
        {"top1": None, "precision": None, "recall": 0, "f1": 0, "box_ap50": 0, "mask_iou": 0},
    ),
    "nothing labelled": (
        [tray()],
        [[item("rice")]],
        {"precision": 0, "recall": None, "box_ap50": None, "food_pixel_iou": None},
    ),
    "right place, wrong name": (
        [RICE],
        [[item("beans,rice")]],
        {"top1": 0, "top5": 1, "f1": 0, "mask_iou": 0, "food_pixel_iou": 1, "finding_f1": 1},
    ),
    "an IoU of just 0.5": ([RICE], [[item("rice", (0, 0, 10, 20))]], {"f1": 1, "mask_iou": 0.5}),
    "just under it": ([RICE], [[item("rice", (0, 0, 9, 20))]], {"f1": 0, "finding_f1": 0}),
    "labelled pieces merge": (
        [tray(("rice", LEFT), ("Rice", RIGHT))],
        [[item("rice", BOTH)]],
        {"box_ap50": 1, "finding_f1": 1, "mask_iou": 2 / 3},
    ),
    "found pieces merge only under their name": (
        [tray(("rice", BOTH))],
        [[item("rice", LEFT), item("rice", RIGHT)]],
        {"box_ap50": 1, "finding_f1": 0},
    ),
    "a dish is found once": ([RICE], [[item("rice"), item("beans")]], {"finding_f1": 2 / 3}),
    "the tightest pair gives way so that both match": (
        [tray(("rice", (10, 0, 30, 20)), ("beans", (15, 0, 35, 20)))],
        [[item("beans", (10, 0, 30, 20)), item("rice", (5, 0, 25, 20))]],
        {"finding_f1": 1, "top1": 1},
    ),
    "right, wrong, right, right, missed": (
        [RICE, tray(), RICE, RICE, RICE],
        [*([item("rice", confidence=c)] for c in (0.9, 0.8, 0.7, 0.6)), []],
        {"box_ap50": (1 + 3 / 4 + 3 / 4) / 4, "precision": 3 / 4, "food_pixel_iou": 3 / 5},
    ),
    "equal confidences": ([RICE, tray()], [[item("rice")]] * 2, {"box_ap50": 0.5}),
    "an unlabelled name costs precision, not mAP": (
        [RICE],
        [[item("rice"), item("tea", RIGHT)]],
        {"box_ap50": 1, "mask_iou": 1, "precision": 0.5, "food_pixel_iou": 0.5},
    ),
    "boxes say nothing of pixels": (
        [tray(("rice", LEFT), outlined=False), tray()],
        [[item("rice")]] * 2,
        {"recall": 1, "mask_iou": None, "food_pixel_iou": None},
    ),
    "nor do they count against outlined pictures": (
        [tray(("rice", LEFT), outlined=False), RICE],
        [[item("rice")]] * 2,
        {"mask_iou": 1, "food_pixel_iou": 1},
    ),
}


@pytest.mark.parametrize(("truth", "found", "expected"), CASES.values(), ids=CASES)
def test_scores(truth, found, expected):
    overall = values(score(truth, found, []).overall)
    assert {key: overall[key] for key in expected} == pytest.approx(expected)


def test_classes_and_confusion_keep_the_labels_spelling():
    truth = [tray(("Fried_Rice", LEFT), ("beans", RIGHT))] * 2
    report = score(truth, [[item("fried rice"), item("tea", RIGHT)], [item("tea", BOTH)]], [])
    assert [(c.name, c.labelled, c.found, values(c.scores)["recall"]) for c in report.classes] == [
        ("beans", 2, 0, 0),
        ("Fried_Rice", 2, 1, 0.5),
        ("tea", 0, 2, None),
    ]
    assert report.confusion == {
        ("Fried_Rice", "Fried_Rice"): 1,
        ("Fried_Rice", None): 1,
        ("beans", "tea"): 1,
        ("beans", None): 1,
        (None, "tea"): 1,
    }


def test_spread_over_folds_and_pictures():
    found = [[item("tea")]] * 75 + [[]] * 25
    top1 = score([dish("tea")] * 100, found, [range(50), range(50, 100)]).overall.top1
    assert (top1.value, top1.fold_mean, top1.fold_sd) == pytest.approx((0.75, 0.75, 0.125**0.5))
    assert top1.interval == pytest.approx((0.66, 0.83), abs=0.015)  # binomial quantiles


def test_map_agrees_with_pycocotools():
    rng, names = random.Random(1), ["rice", "beans", "tea"]
    truth = [tray(*((n, LEFT) for n in names if rng.random() < 0.7)) for _ in range(60)]
    shifts = [[rng.uniform(0, 9) for _ in names] for _ in truth]
    found = [
        [item(n, (x, 0, x + 20, 20), rng.random() - x / 20) for n, x in zip(names, xs, strict=True)]
        for xs in shifts
    ]

    def entry(picture, thing):
        box = [thing.box[0], 0, 20, 20]
        return {"image_id": picture, "category_id": names.index(thing.name), "bbox": box}

    labels = [entry(i, obj) for i, picture in enumerate(truth) for obj in picture.objects]
    reference = COCO()
    reference.dataset = {
        "images": [{"id": i} for i in range(len(truth))],
        "categories": [{"id": i} for i in range(len(names))],
        "annotations": [e | {"id": i, "area": 400, "iscrowd": 0} for i, e in enumerate(labels, 1)],
    }
    reference.createIndex()
    results = [entry(i, f) | {"score": f.confidence} for i, each in enumerate(found) for f in each]
    evaluation = COCOeval(reference, reference.loadRes(results), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    expected = evaluation.eval["precision"][0, :, :, 0, -1].mean()
    assert 0.3 < expected < 0.8
    assert score(truth, found, []).overall.box_ap50.value == pytest.approx(expected, abs=0.01)


NAMES, BOXES = st.sampled_from(["rice", "tea"]), st.sampled_from([LEFT, RIGHT, BOTH])
ITEMS = st.lists(st.builds(item, NAMES, BOXES, st.sampled_from([0.3, 0.9])), max_size=3)
TRAYS = st.lists(st.tuples(NAMES, BOXES), min_size=1, max_size=3).map(lambda each: tray(*each))


@given(st.lists(st.tuples(TRAYS, ITEMS), min_size=2, max_size=4))
def test_a_fold_scores_as_its_pictures_would_alone_in_any_order(pairs):
    truth, found = zip(*pairs, strict=True)
    overall = asdict(score(truth, found, [range(1, len(truth))]).overall)
    alone = values(score(truth[:0:-1], found[:0:-1], []).overall)
    assert {key: each and each["fold_mean"] for key, each in overall.items()} == pytest.approx(
        alone
    )
    assert all(0 <= value <= 1 for value in alone.values() if value is not None)


@given(st.lists(st.sampled_from("abc"), min_size=4), st.integers(1, 4), st.integers(0, 9))
def test_folds_share_out_every_class_evenly(names, k, seed):
    truth = [dish(name) for name in names]
    folds = split_folds(truth, k, seed)
    assert folds == split_folds(truth, k, seed)
    assert sorted(index for fold in folds for index in fold) == list(range(len(names)))
    for wanted in ("a", "b", "c", "abc"):
        counts = [sum(names[index] in wanted for index in fold) for fold in folds]
        assert max(counts) - min(counts) <= 1


def test_impossible_requests_are_refused(tmp_path):
    with pytest.raises(VisionError, match="choose from 1 to 1"):
        split_folds([RICE], 5)
    with pytest.raises(VisionError, match="score each apart"):
        score([RICE, dish("tea")], [[], []], [])
    (tmp_path / "taken").touch()
    with pytest.raises(VisionError, match="choose another folder"):
        write_report(score([RICE], [[]], []), tmp_path / "taken")


@pytest.mark.filterwarnings("error")
def test_files_keep_odd_names_as_text(tmp_path):
    names = [r"$\nope{$", "007", "=1+a", "_phở", "寿司"]
    report = score([dish(n) for n in names], [[item(n)] for n in names], [[0, 1], [2, 3, 4]])
    metrics, classes, *plots = write_report(report, tmp_path / "new" / "folder")
    overall = json.loads(metrics.read_bytes())["overall"]
    assert overall["top1"] == {"value": 1, "interval": [1, 1], "fold_mean": 1, "fold_sd": 0}
    assert overall["box_ap50"] is None
    rows = list(csv.DictReader(classes.read_text("utf-8-sig").splitlines()))
    assert [row["name"] for row in rows] == [r"$\nope{$", "'007", "'=1+a", "_phở", "寿司"]
    assert (rows[0]["top1"], rows[0]["mask_iou"]) == ("1.0", "")
    for plot in plots:
        with Image.open(plot) as image:
            assert min(image.convert("L").getextrema()) < 50


@pytest.mark.filterwarnings("error")
def test_the_confusion_plot_names_a_wrong_answer_that_no_label_holds():
    report = score([dish("rice"), dish("soup")], [[item("risotto")], [item("soup")]], [[0, 1]])
    (axes,) = confusion_figure(report).axes
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["rice", "soup", "risotto"]
    assert [tick.get_text() for tick in axes.get_yticklabels()] == ["rice", "soup"]


def test_a_report_of_nothing_is_still_written(tmp_path):
    assert all(path.stat().st_size for path in write_report(score([tray()], [[]], []), tmp_path))


def test_summary_leaves_out_what_was_not_measured():
    text = summary(score([dish("tea"), dish("rice")], [[item("tea")], []], [[0], [1]]))
    assert "top-1 0.500 0.000 to 1.000 0.500 (0.707)" in " ".join(text.split())
    assert "lowest F1: rice 0.00" in text
    assert "mAP" not in text
