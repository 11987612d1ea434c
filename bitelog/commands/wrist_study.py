"""`train` and `evaluate`, when they are given labelled wrist files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from rich.progress import Progress

from bitelog.commands.terminal import progress_bars
from bitelog.trained import TRAINED_GESTURES
from diary.files import make_private_folder, replacing
from fusion.gestures.matching import Tally
from fusion.gestures.study_labels import LabelledFile, holds_wrist_labels, read_wrist_labels
from fusion.gestures.study_scores import TOLERANCE_S, folds_of_people, score_by_person
from sensors.wrist import WristHints

__all__ = ["evaluate", "holds_wrist_labels", "train"]

_NO_HINTS = WristHints()
_RATES = ("precision", "recall", "f1", "false_gestures_an_hour")


def train(labels: Path, out: Path, progress: Progress, hints: WristHints = _NO_HINTS) -> Path:
    files = _read(labels, hints)
    make_private_folder(out)
    from fusion.gestures.fine_tuning import fine_tune, study_lessons  # loads torch
    from fusion.gestures.network import export_network

    tracked = progress.track(files, description="Reading")
    lessons = [lesson for file in tracked for lesson in study_lessons(file)]
    export_network(fine_tune(lessons, progress), out / TRAINED_GESTURES)
    return out / TRAINED_GESTURES


def evaluate(
    labels: Path,
    model: Path | None,
    out: Path,
    cross_validate_folds: int | None,
    hints: WristHints = _NO_HINTS,
) -> list[Path]:
    """`model` is a weights file or its folder. With folds, each is scored after training on the
    others, and `model` is scored beside them for comparison."""
    files = _read(labels, hints)
    folds = [] if cross_validate_folds is None else folds_of_people(files, cross_validate_folds)
    weights = model / TRAINED_GESTURES if model and model.is_dir() else model
    make_private_folder(out)
    with progress_bars() as progress:
        untuned = score_by_person(progress.track(files, description="Detecting"), weights)
        people = _cross_validate(files, folds, progress) if folds else untuned

    overall = sum(people.values(), Tally())
    rows = [*sorted(people.items()), ("Overall", overall)]
    metrics = {
        "tolerance_s": TOLERANCE_S,
        "overall": _figures(overall),
        "people": {person: _figures(people[person]) for person in sorted(people)},
    }
    if folds:
        before = sum(untuned.values(), Tally())
        rows.append(("Without training", before))
        metrics |= {"folds": list(map(sorted, folds)), "without_training": _figures(before)}
    typer.echo(_summary(rows))
    with replacing(out / "metrics.json") as file:
        file.write(json.dumps(metrics, indent=2).encode())
    return [out / "metrics.json"]


def _read(labels: Path, hints: WristHints) -> list[LabelledFile]:
    return [replace(file, hints=hints) for file in read_wrist_labels(labels, _warn)]


def _cross_validate(
    files: Sequence[LabelledFile], folds: Sequence[set[str]], progress: Progress
) -> Mapping[str, Tally]:
    from fusion.gestures.fine_tuning import fine_tune, study_lessons  # loads torch
    from fusion.gestures.network import export_network

    lessons_of = {
        file: study_lessons(file) for file in progress.track(files, description="Reading")
    }
    people: dict[str, Tally] = {}
    for fold in folds:
        rest = [lesson for file in files if file.person not in fold for lesson in lessons_of[file]]
        with TemporaryDirectory() as scratch:
            weights = Path(scratch, TRAINED_GESTURES)
            export_network(fine_tune(rest, progress), weights)
            people |= score_by_person([file for file in files if file.person in fold], weights)
    return people


def _figures(tally: Tally) -> dict[str, float | None]:
    return asdict(tally) | {rate: getattr(tally, rate) for rate in _RATES}


def _summary(rows: Sequence[tuple[str, Tally]]) -> str:
    width = max(len(name) for name, _ in rows)
    lines = [
        f"Bites matched one to one within {TOLERANCE_S:g} s",
        " " * width
        + "".join(f"{h:>11}" for h in ("bites", "precision", "recall", "F1", "false/h")),
    ]
    for name, tally in rows:
        rates = (getattr(tally, rate) for rate in _RATES)
        cells = [str(tally.bites), *("-" if rate is None else f"{rate:.2f}" for rate in rates)]
        lines.append(name.ljust(width) + "".join(f"{cell:>11}" for cell in cells))
    return "\n".join(lines)


def _warn(message: str) -> None:
    typer.echo(message, err=True)
