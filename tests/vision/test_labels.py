import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image
from pycocotools import mask as coco_mask

from sensors.errors import UnreadableFileError
from vision.labels.folders import class_folders
from vision.labels.reader import read_labelled

BOX = (10, 5, 30, 15)
RING = [10, 5, 30, 5, 30, 15, 10, 15]
MASK = np.zeros((20, 40), bool)
MASK[5:15, 10:30] = True
RUNS = [205, *[10] * 39, 205]


def compressed(mask):
    counts = coco_mask.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
    return {"size": mask.shape, "counts": counts}


def coco(image=None, annotation=None, **whole):
    drawn = {"image_id": 1, "category_id": 3, "bbox": [10, 5, 20, 10]} | (annotation or {})
    document = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 40, "height": 20} | (image or {})],
        "annotations": [drawn],
        "categories": [{"id": 3, "name": "phở", "name_en": "noodle soup"}],
    }
    return json.dumps(document | whole, ensure_ascii=False)


def voc(filename="a.jpg", size=(40, 20), box=BOX, name="phở"):
    edges = zip(("xmin", "ymin", "xmax", "ymax"), box, strict=False)
    return (
        rf"<annotation><filename>{filename}</filename><path>C:\gone\{filename}</path>"
        f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
        f"<object><name>{name}</name><bndbox>"
        + "".join(f"<{edge}>{value}</{edge}>" for edge, value in edges)
        + "</bndbox></object></annotation>"
    )


def write(folder, files):
    """Text and bytes are written as they are; None is a 40 x 20 picture."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (40, 20)).save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


LAYOUTS = {
    "coco beside": {"l.json": coco(), "a.jpg": None, "camera.json": "{}", "notes.json": "[]"},
    "coco images": {"l.json": coco(), "images/a.jpg": None},
    "roboflow": {"_annotations.coco.json": coco(), "a.jpg": None, "._l.json": coco()},
    "coco one split": {"test.json": coco({"file_name": "test/a.jpg"}), "test/a.jpg": None},
    "cvat": {"annotations/instances_default.json": coco(), "images/default/a.jpg": None},
    "backslashes": {"l.json": coco({"file_name": r"day1\a.jpg"}), "day1/a.jpg": None},
    "stale path": {"l.json": coco({"file_name": r"C:\gone\a.jpg"}), "a.jpg": None},
    "text ids": {"l.json": coco({"id": "1"}), "a.jpg": None},
    "utf-16": {"l.json": coco().encode("utf-16"), "a.jpg": None},
    "coco no size": {"l.json": coco({"width": None, "height": 0}), "a.jpg": None},
    "coco shrunk": {
        "l.json": coco({"width": 80, "height": 40}, {"bbox": [20, 10, 40, 20]}),
        "a.jpg": None,
    },
    "voc beside": {"a.xml": voc(), "a.jpg": None, "unlabelled.jpg": None, "other.xml": "<x/>"},
    "voc folders": {"Annotations/a.xml": voc(), "JPEGImages/a.JPG": None},
    "voc by dish": {"soups/a.xml": voc(), "soups/a.jpg": None},
    "voc renamed pair": {"a.xml": voc("b.jpg"), "a.png": None, "b.jpg": None},
    "voc renamed labels": {"first.xml": voc(), "a.jpg": None},
    "voc zero size": {"a.xml": voc(size=(0, 0)), "a.jpg": None},
    "voc stray spaces": {"a.xml": voc(name=" phở\xa0"), "a.jpg": None},
    "voc floats": {"a.xml": voc(size=(20.0, 10.0), box=(5.0, 2.5, 15.0, 7.5)), "a.jpg": None},
    "voc drawn backwards": {"a.xml": voc(box=(30, 15, 10, 5)), "a.jpg": None},
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_box(tmp_path, files):
    (picture,) = read_labelled(write(tmp_path, files))
    (obj,) = picture.objects
    assert (picture.path.stem, picture.size, picture.whole_name) == ("a", (40, 20), None)
    assert (obj.name, obj.box, picture.mask_of(obj)) == ("phở", BOX, None)


@pytest.mark.parametrize("bbox", [[10, 5, 20, 10], None])
@pytest.mark.parametrize(
    "shape", [[RING], RING, [RING, [1, 1]], {"size": [20, 40], "counts": RUNS}, compressed(MASK)]
)
def test_every_outline_gives_the_same_mask(tmp_path, shape, bbox):
    labels = coco(annotation={"segmentation": shape, "bbox": bbox})
    (picture,) = read_labelled(write(tmp_path, {"l.json": labels, "a.jpg": None}) / "l.json")
    (obj,) = picture.objects
    assert obj.box == BOX
    assert np.array_equal(picture.mask_of(obj), MASK)
    assert np.array_equal(picture.mask_of(obj, (20, 40)), MASK[:, ::2].repeat(2, axis=0))


@given(arrays(bool, (20, 40)).filter(lambda mask: mask[2:].any()))
def test_any_mask_survives_its_run_lengths(tmp_path_factory, mask):
    files = {"l.json": coco(annotation={"segmentation": compressed(mask)}), "a.jpg": None}
    (picture,) = read_labelled(write(tmp_path_factory.mktemp("runs"), files))
    assert np.array_equal(picture.mask_of(picture.objects[0]), mask)


def test_coco_keeps_empty_pictures_in_path_order_under_another_name_field(tmp_path):
    images = [{"id": 1, "file_name": "b.jpg"}, {"id": 2, "file_name": "a.jpg"}]
    write(tmp_path, {"l.json": coco(images=images), "a.jpg": None, "b.jpg": None})
    pictures = read_labelled(tmp_path, "name_en")
    assert [[obj.name for obj in each.objects] for each in pictures] == [[], ["noodle soup"]]
    with pytest.raises(UnreadableFileError, match=r"no 'name_fr'.*name_en"):
        read_labelled(tmp_path, "name_fr")


def test_labels_are_in_the_upright_picture_and_end_at_its_edge(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "a.jpg", exif=exif)
    (picture,) = read_labelled(write(tmp_path, {"a.xml": voc(size=(20, 40), box=(-1, 5, 22, 35))}))
    assert (picture.size, picture.objects[0].box) == ((20, 40), (0, 5, 20, 35))
    with pytest.raises(UnreadableFileError, match="on its side"):
        read_labelled(write(tmp_path, {"a.xml": voc()}))


def test_class_folders_ignore_clutter(tmp_path):
    wanted = ["apple_pie/1.JPG", "apple_pie/2.webp", "apple_pie/more/3.jpeg", "tea/1.png"]
    clutter = ["tea/._1.png", "tea/Thumbs.db", "tea/1.depth.png", "__MACOSX/tea/1.jpg", "a.txt"]
    write(tmp_path, dict.fromkeys(wanted) | dict.fromkeys([*clutter, "docs/a.md"], "clutter"))
    paths = [tmp_path / name for name in wanted]
    assert class_folders(tmp_path) == {"apple_pie": paths[:3], "tea": paths[3:]}
    last = read_labelled(tmp_path)[-1]
    assert (last.path, last.size, last.objects, last.whole_name) == (paths[3], (40, 20), (), "tea")


def test_class_folders_load_no_mask_library():
    code = "import sys, vision.labels.folders; sys.exit('pycocotools' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no pictures found"),
        ({"train/tea/a.jpg": None, "test/tea/a.jpg": None}, "test/ and train/; name one"),
        ({"train.json": coco(), "test.json": coco()}, "several COCO files"),
        ({"a.jpg": None, "tea/b.jpg": None}, "a.jpg has no label"),
        ({"images/a.jpg": None, "labels/a.txt": "0 .5 .5 .1 .1"}, "export them as COCO"),
        ({"study/tea/a.jpg": None}, "holds folders, not pictures"),
        ({"tea/a.bmp": None}, "convert it"),
        ({"tea/a.jpg": ""}, "the file is empty"),
        ({"l.json": coco()}, "a.jpg is missing"),
        ({"l.json": "", "a.jpg": None}, "l.json: not valid JSON"),
        ({"a.xml": voc()}, "a.jpg is missing"),
        ({"a.xml": voc(), "copy.xml": voc(), "a.jpg": None}, "labels a.jpg too"),
        ({"a.xml": voc("x"), "a.jpg": None, "a.png": None}, "could label a.jpg or a.png"),
    ],
)
def test_unclear_folders_are_refused(tmp_path, files, message):
    with pytest.raises(UnreadableFileError, match=message):
        read_labelled(write(tmp_path, files))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (coco()[:-9], "not valid JSON"),
        (coco().replace("ở", "ö").encode("latin-1"), "save it as UTF-8"),
        (coco(categories=None), "categories: input should be"),
        (coco(images=[]), "lists no images"),
        (coco(images=[{"id": 1, "file_name": "a.jpg"}] * 2), "image id 1 is listed 2 times"),
        (coco({"width": 40, "height": 40}), "for 40 x 40 pixels but a.jpg is 40 x 20"),
        (coco(annotation={"image_id": 9}), "image_id 9 is not in"),
        (coco(annotation={"category_id": 9}), "category_id 9 is not in"),
        (coco(annotation={"bbox": None}), "neither bbox nor"),
        (coco(annotation={"bbox": [1, 2, 3]}), "x, y, width, height"),
        (coco(annotation={"bbox": [1, 2, 3, float("nan")]}), "finite"),
        (coco(annotation={"bbox": [0.5, 0.5, 0.8, 0.2]}), "not fractions"),
        (coco(annotation={"segmentation": [RING[:-1]]}), "an x with no y"),
        (coco(annotation={"segmentation": [[*RING, 900, 5]]}), "far outside"),
        (coco(annotation={"segmentation": compressed(MASK.T)}), "height, width"),
        (coco(annotation={"segmentation": {"size": [20, 40], "counts": "5:"}}), "do not fill"),
        (voc()[:-5], "not valid XML"),
        (voc(name=" "), "has no name"),
        (voc(box=(10, 5, 10, 15)), "empty box"),
        (voc(box=(10, 5, 30)), "ymax is missing"),
        (voc(box=(10, 5, "30,5", 15)), "xmax is '30,5'"),
        (voc(size=(0, 0), box=(100, 50, 300, 150)), "far outside"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_bad_labels_name_their_file_and_the_cause(tmp_path, labels, message):
    name = "a.xml" if labels[0] == "<" else "l.json"
    with pytest.raises(UnreadableFileError) as raised:
        read_labelled(write(tmp_path, {name: labels, "a.jpg": None}))
    assert raised.value.path.name == name
    assert message in raised.value.reason


def test_real_masks_have_their_stated_areas(shared_data):
    folder = shared_data / "photos" / "padova_trays"
    stated = json.loads((folder / "test.json").read_text())["annotations"]
    areas = [each.mask_of(obj).sum() for each in read_labelled(folder) for obj in each.objects]
    assert sorted(areas) == sorted(annotation["area"] for annotation in stated)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("name", ["caf\udce9", " _"])
def test_a_class_folder_without_a_usable_name_is_refused(tmp_path, name):
    with pytest.raises(UnreadableFileError, match="rename the folder"):
        class_folders(write(tmp_path, {f"{name}/a.jpg": None}))
