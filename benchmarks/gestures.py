"""Gesture accuracy on people whom the measured weights never saw, and detection speed."""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from rich.progress import Progress
from scipy.spatial.transform import Rotation

from fusion.gestures.detector import GestureDetector, detect_gestures
from fusion.gestures.matching import count_matches
from fusion.gestures.recordings import FOLDS, INTAKE_ACTIVITIES, Recording, load_recordings
from fusion.gestures.study_labels import read_wrist_labels
from fusion.gestures.study_scores import folds_of_people
from sensors.motion import MotionBatch
from sensors.simulation.arm import simulate_arm

Times = NDArray[np.float64]
Found = list[tuple[Recording, Times]]

TOLERANCE_S = {"thomaz_lab": 3.0, "asu_myo": 2.0}
EPISODE_GAP_S = 120
EPISODE_GESTURES = 3


def at_12_5_hz(motion: MotionBatch) -> MotionBatch:
    kept = np.unique(np.searchsorted(motion.time_s, np.arange(0, motion.time_s[-1], 1 / 12.5)))
    return MotionBatch(motion.time_s[kept], motion.acceleration_g[kept])


def turned(matrix: NDArray[np.float64]) -> Callable[[MotionBatch], MotionBatch]:
    return lambda motion: MotionBatch(motion.time_s, motion.acceleration_g @ matrix.astype("f4"))


VARIANTS: dict[str, Callable[[MotionBatch], MotionBatch]] = {
    "as recorded": lambda motion: motion,
    "other wrist": turned(np.diag([-1.0, 1, 1])),
    "band turned round": turned(np.diag([-1.0, -1, 1])),
    "axes swapped and negated": turned(-np.eye(3)[[1, 0, 2]]),
    "12.5 Hz": at_12_5_hz,
    "askew by 20 degrees": turned(Rotation.from_euler("z", 20, degrees=True).as_matrix()),
}


def gesture_times(motion: MotionBatch, model: Path | None) -> Times:
    return np.array([gesture.at.timestamp() for gesture in detect_gestures([motion], model)])


def episodes(times_s: Times) -> list[Times]:
    groups = np.split(times_s, np.flatnonzero(np.diff(times_s) >= EPISODE_GAP_S) + 1)
    return [group for group in groups if len(group) >= EPISODE_GESTURES]


def report_bites(title: str, found: Found) -> None:
    matches = sum(count_matches(t, r.bite_times_s, TOLERANCE_S[r.source]) for r, t in found)
    claimed, true = sum(len(t) for _, t in found), sum(len(r.bite_times_s) for r, _ in found)
    print(
        f"{title}: F1 {2 * matches / (claimed + true):.3f}, precision {matches / claimed:.2f}, "
        f"recall {matches / true:.2f} ({true} bites, {len({r.subject for r, _ in found})} people)"
    )


def report_activities(title: str, found: Found) -> None:
    intake = [(r, t) for r, t in found if r.activity in INTAKE_ACTIVITIES]
    others = [(r, t) for r, t in found if r.activity not in INTAKE_ACTIVITIES]
    meals = [t for r, t in intake if r.activity != "drink"]
    spanned = sum(any(e[0] < 60 and e[-1] > 120 for e in episodes(t)) for t in meals)
    print(f"{title} ({len({r.subject for r, _ in found})} people)")
    for name, group in (("eating and drinking", intake), ("other activities", others)):
        opened = Counter(r.activity for r, t in group if episodes(t))
        gestures = sum(len(t) for _, t in group)
        print(f"  {name}: {opened.total()} of {len(group)} open an episode; {gestures} gestures")
        print(f"    {dict(opened)}")
    print(f"  eating found from its first minute to its last: {spanned} of {len(meals)}")


def report_false_alarms(found: Found) -> None:
    hours = sum(r.motion.time_s[-1] for r, _ in found) / 3600
    print(
        f"stress_predict: {sum(len(t) for _, t in found) / hours:.1f} gestures and "
        f"{sum(len(episodes(t)) for _, t in found) / hours:.2f} episodes an hour "
        f"({hours:.1f} h, {len(found)} people)"
    )


def cross_validate(recordings: list[Recording], folds: Path) -> None:
    def detect(source: str, variant: str = "as recorded") -> Found:
        return [
            (r, gesture_times(VARIANTS[variant](r.motion), folds / f"fold{r.fold}.onnx"))
            for r in recordings
            if r.source == source and r.fold is not None
        ]

    for source in TOLERANCE_S:
        for variant in VARIANTS:
            report_bites(f"{source}, {variant}", detect(source, variant))
        if (unseen := folds / f"without_{source}.onnx").is_file():
            found = [(r, gesture_times(r.motion, unseen)) for r in recordings if r.source == source]
            report_bites(f"{source}, left out of training", found)
    report_activities("wisdm, cross-validated", detect("wisdm"))
    report_false_alarms(detect("stress_predict"))


def report_fine_tuning(recordings: list[Recording], data: Path, study: str, start: Path) -> None:
    """One set plays a study that `start` never saw. The others show what is forgotten."""
    from fusion.gestures.fine_tuning import fine_tune, study_lessons  # loads torch
    from fusion.gestures.network import export_network

    def detect(source: str, model: Path) -> Found:
        chosen = (r for r in recordings if r.source == source and r.fold is not None)
        return [(r, gesture_times(r.motion, model)) for r in chosen]

    files = read_wrist_labels(data / study, print)
    with TemporaryDirectory() as scratch:
        tuned, found = Path(scratch, "tuned.onnx"), []
        for fold in folds_of_people(files, FOLDS):
            lessons = [part for f in files if f.person not in fold for part in study_lessons(f)]
            export_network(fine_tune(lessons, Progress(disable=True), start), tuned)
            found += [(r, t) for r, t in detect(study, tuned) if r.subject in fold]
        report_bites(f"{study}, left out and then fine-tuned on its other people", found)
        for title, model in (("before fine-tuning", start), ("after the last fold's", tuned)):
            for other in TOLERANCE_S.keys() - {study}:
                report_bites(f"{other}, {title}", detect(other, model))
            report_activities(f"wisdm, {title}", detect("wisdm", model))
            report_false_alarms(detect("stress_predict", model))


def report_simulated_day() -> None:
    rng = np.random.default_rng(1)
    day_s, live_s, rate_hz, packet = 86_400, 600, 50, 10
    bites_s = [t for hour in (8, 13, 19) for t in hour * 3600 + np.cumsum(rng.uniform(8, 20, 60))]
    day = simulate_arm(0, day_s, bites_s, rng, rate_hz)
    began = time.process_time()
    found_s = gesture_times(day, None)
    speed = day_s / (time.process_time() - began)
    matches = count_matches(found_s, bites_s, 2.0)
    print(f"simulated day: {matches} of {len(bites_s)} bites, {len(found_s) - matches} others")

    detector = GestureDetector()
    began = time.process_time()
    for start in range(0, live_s * rate_hz, packet):
        part = slice(start, start + packet)
        detector.feed(MotionBatch(day.time_s[part], day.acceleration_g[part]))
    share = (time.process_time() - began) / live_s
    print(f"{rate_hz} Hz: {speed:,.0f} times real time in batch; {share:.2%} of a core live")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of wrist sets")
    parser.add_argument(
        "--folds",
        type=Path,
        help=f"holds fold0.onnx to fold{FOLDS - 1}.onnx, from --hold-out, "
        "and may hold without_<set>.onnx, from --without",
    )
    parser.add_argument(
        "--fine-tune", action="store_true", help="also fine-tune each without_<set>.onnx on its set"
    )
    args = parser.parse_args()
    if args.fine_tune and not args.folds:
        parser.error("--fine-tune needs --folds")
    recordings = load_recordings(args.data)
    if args.folds:
        cross_validate(recordings, args.folds)
    for study in TOLERANCE_S if args.fine_tune else ():
        report_fine_tuning(recordings, args.data, study, args.folds / f"without_{study}.onnx")
    reserved = [(r, gesture_times(r.motion, None)) for r in recordings if r.fold is None]
    report_activities("wisdm, reserved people, shipped weights", reserved)
    report_simulated_day()


if __name__ == "__main__":
    main()
