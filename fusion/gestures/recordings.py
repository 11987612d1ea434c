"""The public wrist sets, and which of their people may be trained on."""

import csv
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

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


def bite_time_s(source: str, start_s: float, end_s: float) -> float:
    """When the hand is at the mouth: mid-label, unless the set is known to label otherwise."""
    if source in _BITE_AFTER_LABEL_END_S:
        return end_s + _BITE_AFTER_LABEL_END_S[source]
    return (start_s + end_s) / 2


def read_arrays(path: Path) -> MotionBatch:
    form = "needs the arrays t (N, rising seconds) and acc (N x 3, milli-g with gravity)"
    try:
        with np.load(path) as arrays:
            time_s, acceleration_g = arrays["t"].astype(np.float64), arrays["acc"] / 1000
    except OSError as error:
        raise UnreadableFileError(path, error.strerror or str(error)) from error
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise UnreadableFileError(path, form) from error
    if (
        acceleration_g.shape != (time_s.size, 3)
        or time_s.ndim != 1
        or not np.isfinite(time_s).all()
    ):
        raise UnreadableFileError(path, form)
    return MotionBatch(time_s, acceleration_g.astype(np.float32))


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
        motion = read_arrays(folder / f"{name}.npz")
        bite_times_s = tuple(
            bite_time_s(folder.name, float(row["start_s"]), float(row["end_s"]))
            for row in rows
            if row["label"] == "bite"
        )
        subject, activity = rows[0]["subject"], rows[0]["label"]
        recordings.append(
            Recording(folder.name, subject, fold_of.get(subject), activity, bite_times_s, motion)
        )
    return recordings
