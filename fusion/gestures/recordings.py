"""The public wrist sets, and which of their people may be trained on."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sensors.errors import UnreadableFileError
from sensors.motion import MotionBatch

SOURCES = ("thomaz_lab", "asu_myo", "wisdm", "stress_predict")
RESERVED_SUBJECTS = frozenset({"1600", "1601", "1603", "1604", "1606", "1607"})  # of `wisdm`
INTAKE_ACTIVITIES = frozenset({"eat_chips", "eat_pasta", "eat_sandwich", "eat_soup", "drink"})
FOLDS = 3
_BITE_AFTER_LABEL_END_S = {"thomaz_lab": -3.0, "asu_myo": 0.5}


@dataclass(frozen=True)
class Recording:
    source: str
    subject: str
    fold: int | None  # None: reserved, never trained or tuned on
    activity: str  # "bite" where each bite has a time
    bite_times_s: tuple[float, ...]
    motion: MotionBatch  # its clock starts at 0


def load_recordings(wrist_folder: Path) -> list[Recording]:
    return [recording for source in SOURCES for recording in _load_source(wrist_folder / source)]


def _load_source(folder: Path) -> list[Recording]:
    labels = folder / "labels.csv"
    if not labels.is_file():
        raise UnreadableFileError(labels, f"not found; name the folder that holds {folder.name}/")
    rows_of = defaultdict(list)
    with labels.open(newline="") as file:
        for row in csv.DictReader(file):
            rows_of[row["recording"]].append(row)
    subjects = sorted({rows[0]["subject"] for rows in rows_of.values()} - RESERVED_SUBJECTS)
    fold_of = {subject: index % FOLDS for index, subject in enumerate(subjects)}

    recordings = []
    for name, rows in sorted(rows_of.items()):
        with np.load(folder / f"{name}.npz") as arrays:
            motion = MotionBatch(arrays["t"], (arrays["acc"] / 1000).astype(np.float32))
        bite_times_s = tuple(
            float(row["end_s"]) + _BITE_AFTER_LABEL_END_S[folder.name]
            for row in rows
            if row["label"] == "bite"
        )
        subject, activity = rows[0]["subject"], rows[0]["label"]
        recordings.append(
            Recording(folder.name, subject, fold_of.get(subject), activity, bite_times_s, motion)
        )
    return recordings
