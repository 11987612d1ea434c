"""Time a picture, from its file to its JSON, in turns with the stock PyTorch models."""

import argparse
import csv
import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import BITELOG, row
from PIL import Image

from bitelog.commands.analyze import analyze
from bitelog.recognition import Recognition
from vision.labels.reader import read_labelled


def side_by_side(
    title: str,
    paths: Sequence[Path],
    ours: Callable[[Path], object],
    stock: Callable[[Path], object],
) -> None:
    seconds = {ours: [], stock: []}
    for first in range(0, len(paths), 10):
        for run, times in seconds.items():
            if first == 0:
                run(paths[0])
            time.sleep(0.3)  # until the other side's threads stop spinning
            for path in paths[first : first + 10]:
                started = time.perf_counter()
                run(path)
                times.append(time.perf_counter() - started)
    own, other = (1000 * sum(times) / len(times) for times in seconds.values())
    row(title, len(paths), f"{own:.0f} ms", f"{other:.0f} ms", f"{other / own:.1f} times")


def cold_command(photo: Path, menu: Sequence[str]) -> None:
    with TemporaryDirectory() as scratch:
        Path(scratch, "menu.txt").write_text("\n".join(menu))
        command = [BITELOG, "analyze", photo, "--data", scratch, "--menu", f"{scratch}/menu.txt"]
        traced = subprocess.run(
            command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, capture_output=True
        )
        seconds, megabytes = [], []
        for _ in range(5):
            started = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            assert status == 0
            seconds.append(time.perf_counter() - started)
            megabytes.append(usage.ru_maxrss / 1024)
    torch = "imported" if b" torch\n" in traced.stderr else "not imported"
    print(f"Cold command: {median(seconds):.2f} s, {max(megabytes):.0f} MB, torch {torch}\n")


def main(photos: Path) -> None:
    trays = read_labelled(photos / "padova_trays/test.json")
    menu = sorted({labelled.name for tray in trays for labelled in tray.objects})
    boxes = {tray.path: [o.box for o in tray.objects] for tray in trays if len(tray.objects) == 5}
    # First: a child's peak memory starts at its parent's.
    cold_command(next(iter(boxes)), menu)

    from stock import StockSam, StockSiglip

    siglip, sam = StockSiglip(), StockSam()

    def ours(names: Sequence[str] | None, whole: bool = False) -> Callable[[Path], object]:
        pipeline = Recognition().with_menu(names)
        return lambda path: json.dumps(analyze(pipeline, path, whole))

    def stock_tray(path: Path) -> object:
        picture = Image.open(path).convert("RGB")
        return sam.masks(picture, boxes[path]), [siglip.embed(picture.crop(b)) for b in boxes[path]]

    def stock_whole(path: Path) -> object:
        return siglip.embed(Image.open(path).convert("RGB"))

    side_by_side("five-dish tray, its menu", list(boxes) * 2, ours(menu), stock_tray)
    side_by_side("five-dish tray, no menu", list(boxes) * 2, ours(None), stock_tray)
    dishes = sorted(photos.glob("food101/test/*/*.jpg"))[::2]
    names = sorted(folder.name.replace("_", " ") for folder in photos.glob("food101/train/*"))
    side_by_side("`--whole`, 101 names", dishes, ours(names, whole=True), stock_whole)
    side_by_side("`--whole`, no menu", dishes, ours(None, whole=True), stock_whole)
    with (photos / "lifelog_day/frames.csv").open() as file:
        street = [frame["file"] for frame in csv.DictReader(file) if frame["scene"] == "no_food"]
    frames = [photos / "lifelog_day" / name for name in street[::4]]
    side_by_side("a frame with no food", frames, ours(None), stock_whole)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder that holds food101/ and the others")
    main(parser.parse_args().photos)
