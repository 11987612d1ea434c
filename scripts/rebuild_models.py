"""Rebuilds the files in vision/weights. All the steps take about half an hour on two cores."""

import argparse
from pathlib import Path

from bitelog import shipped_portions
from bitelog.portioning import known_names
from vision.training import shipped, shipped_detector

STEPS = {
    "peaks": shipped.measure_peaks,
    "phrases": lambda _data: shipped.embed_phrases(known_names()),
    "classifier": lambda data: shipped.fit_classifier(data, known_names()),
    "detector": shipped_detector.rebuild,
    "portions": shipped_portions.rebuild,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds photos/ and rgbd/")
    parser.add_argument("--only", choices=STEPS)
    arguments = parser.parse_args()
    for name, step in STEPS.items():
        if arguments.only in (None, name):
            step(arguments.data)
