import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from datetime import UTC
from pathlib import Path
from typing import Any

import numpy as np

from bitelog.commands.terminal import print_for_each
from bitelog.recognition import Pipeline, Recognition, trained_folder
from diary.records import Nutrients
from sensors.pictures import read_frame, upright_size
from vision.gate import Scene
from vision.portions import method_of, portion
from vision.quality import assess
from vision.recogniser import SURE, Item

NUTRIENTS = [field.name for field in fields(Nutrients)]


def run(
    data: Path,
    photos: Sequence[Path],
    as_json: bool,
    menu: Path | None,
    examples: Path | None,
    whole: bool,
    model: Path | None,
) -> None:
    recognition = Recognition(menu, examples, trained_folder(data, model))
    describe = json.dumps if as_json else _in_words
    print_for_each(
        photos, lambda path: describe(analyze(_pipeline(recognition, path), path, whole))
    )


def analyze(pipeline: Pipeline, path: Path, whole: bool) -> dict[str, Any]:
    frame = read_frame(path)
    view = (pipeline.recogniser.look_whole if whole else pipeline.recogniser.look)(frame)
    quality = assess(frame.colour, look_for_hand=view.scene == Scene.FOOD and not whole)
    scale = np.array(upright_size(path)) / frame.colour.shape[1::-1]
    return {
        "file": str(path),
        "food": view.scene == Scene.FOOD,
        "scene": view.scene,
        "quality": {
            k: _rounded(v, 2) for k, v in (asdict(quality) | {"score": quality.score}).items()
        },
        "items": [_item(pipeline, item, scale) for item in view.items],
    }


def _pipeline(recognition: Recognition, path: Path) -> Pipeline:
    if not recognition.changes_daily:
        return recognition.on(None)
    from sensors.picture_time import read_picture_time

    return recognition.on(read_picture_time(path, UTC).date())


def _item(pipeline: Pipeline, item: Item, scale: np.ndarray) -> dict[str, Any]:
    def enlarged(points: Sequence[Sequence[int]]) -> list[list[int]]:
        return list(np.rint(np.array(points) * scale).astype(int).tolist())

    food = pipeline.food(item)
    mass_g, nutrients = None, {}
    if food:
        mass_g = portion(item.volume_ml, food.density_g_ml, food.serving_g).mass_g
        nutrients = asdict(food.per_100g.scaled(mass_g / 100))
    top_left, bottom_right = enlarged([item.box[:2], item.box[2:]])
    return {
        "name": item.name,
        "confidence": round(item.confidence, 4),
        "sure": item.confidence >= SURE,
        "candidates": [name for name, _ in item.candidates],
        "box": top_left + bottom_right,
        "outline": [enlarged(polygon) for polygon in item.outline],
        "volume_ml": _rounded(item.volume_ml, 1),
        "mass_g": _rounded(mass_g, 1),
        "method": food and method_of(item.volume_ml),
        **{key: _rounded(nutrients.get(key), 1) for key in NUTRIENTS},
        "nutrient_source": food and food.source,
        "group": food and food.group,
        "cooking_method": food and food.cooking_method,
    }


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _in_words(result: dict[str, Any]) -> str:
    scenes = {Scene.FOOD: "food", Scene.TABLEWARE: "tableware, no food", Scene.OTHER: "no food"}
    lines = [f"{result['file']}: {scenes[result['scene']]}"]
    for item in result["items"]:
        line = f"  {item['name']} ({item['confidence']:.0%}{'' if item['sure'] else ', not sure'})"
        if item["kcal"] is not None:
            line += f": {item['mass_g']:.0f} g, {item['kcal']:.0f} kcal"
            line += f" ({item['method'].replace('_', ' ')})"
        lines.append(line)
    return "\n".join(lines)
