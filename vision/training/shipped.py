"""Rebuilds what ships beside the detector. Each step needs those above it."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from rich.progress import track

from sensors.frames import Colour
from sensors.pictures import read_frame
from vision import phrases
from vision.labels.reader import read_labelled
from vision.lessons import SHIPPED_LESSON, Seen, learn
from vision.networks import catalogue, inputs, text
from vision.training.classifier import study

CANTEEN = "photos/vietnamese_meals/train.json"


def measure_peaks(data: Path) -> None:
    """The largest input in each channel of each linear layer, for int8 rounding to allow for."""
    feeds: dict[str, Callable[[Colour], inputs.Feed]] = {
        "siglip": lambda colour: inputs.siglip_feed([colour]),
        "dino": lambda colour: inputs.dino_feed(colour, 20, 20),
        "convnext": lambda colour: inputs.convnext_feed([colour], 128, 128),
    }
    paths = sorted(data.glob("photos/vietnamese_meals/train/*.jpg"))[::25]
    paths += sorted(data.glob("rgbd/nutrition5k/rgb/*.jpg"))[5::30]
    peaks: dict[str, inputs.Floats] = {}
    for name, feed in feeds.items():
        session = catalogue.open_session(catalogue.write_graph(name, int8=False, probe=True))
        layers = [output.name for output in session.get_outputs() if "." in output.name]
        for path in paths:
            for layer, x in zip(
                layers, session.run(layers, feed(read_frame(path).colour)), strict=True
            ):
                peak = np.abs(x).reshape(-1, x.shape[-1]).max(0)
                peaks[layer] = np.maximum(peaks.get(layer, 0), peak).astype(np.float16)
    np.savez_compressed(catalogue.INPUT_PEAKS, allow_pickle=False, **peaks)


def embed_phrases(known: Sequence[str]) -> None:
    every = [*phrases.FIXED_PHRASES, *map(phrases.dish_phrase, known)]
    vectors = text.embed(every).astype(np.float16)
    np.savez_compressed(text.SHIPPED_PHRASES, phrases=np.array(every), vectors=vectors)


def study_canteen(data: Path) -> list[list[Seen]]:
    rng = np.random.default_rng(0)
    pictures = read_labelled(data / CANTEEN, "name_en")
    return [study(picture, 3, rng) for picture in track(pictures, "Describing dishes")]


def fit_classifier(data: Path, known: Sequence[str]) -> None:
    learn([one for seen in study_canteen(data) for one in seen], known).save(SHIPPED_LESSON)
