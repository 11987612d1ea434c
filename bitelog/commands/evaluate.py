from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
from rich.progress import Progress

from bitelog.commands import portions, wrist_study
from bitelog.commands.analyze import analyze
from bitelog.commands.terminal import progress_bars
from bitelog.portioning import known_names
from bitelog.recognition import Recognition, trained_folder
from bitelog.trained import gesture_weights
from bitelog.weighed_plates import holds_weighed_plates, read_weighed_plates
from diary.errors import DiaryError
from diary.files import make_private_folder
from diary.foods_menu import read_menu
from sensors.wrist import WristHints
from vision.evaluation import Found, score, split_folds, summary, write_report
from vision.evaluation.records import comparable
from vision.labels.reader import read_labelled
from vision.labels.records import LabelledPicture
from vision.networks import catalogue


def run(
    data: Path,
    labels: Path,
    out: Path,
    *,
    menu: Path | None,
    examples: Path | None,
    model: Path | None,
    folds: int,
    cross_validate: bool,
    name_field: str,
    hints: WristHints,
) -> None:
    if cross_validate and (model or folds < 2):
        raise DiaryError("--cross-validate trains its own models: give no --model, and 2+ --folds.")
    if wrist_study.holds_wrist_labels(labels):
        weights = model or (None if cross_validate else gesture_weights(data))
        own_folds = folds if cross_validate else None
        for path in wrist_study.evaluate(labels, weights, out, own_folds, hints):
            typer.echo(path)
        return
    trained = None if cross_validate else trained_folder(data, model)
    if trained:
        typer.echo(f"Using {trained}. Pictures that it was trained on score too well.", err=True)
    if holds_weighed_plates(labels):
        plates = read_weighed_plates(labels, "test")
        pipeline = Recognition(None, examples, trained, data).with_menu(
            read_menu(menu) if menu else None
        )
        make_private_folder(out)
        catalogue.prepare_all()
        for path in portions.evaluate(pipeline, plates, out, folds if cross_validate else None):
            typer.echo(path)
        return
    truth = read_labelled(labels, name_field)
    if not (labelled := _names_in(truth)):
        raise DiaryError(f"No picture in {labels} has a labelled dish to score against.")
    names = read_menu(menu) if menu else labelled
    if cross_validate and len(truth) < 2:
        raise DiaryError(f"{labels} holds one picture. --cross-validate needs others to train on.")
    _warn_of_menu(names, labelled)
    parts = split_folds(truth, min(folds, len(truth)))
    make_private_folder(out)
    catalogue.prepare_all()
    found: list[list[Found]] = [[] for _ in truth]
    with progress_bars() as progress:
        rounds = (
            _trained_without_each(parts, truth, progress)
            if cross_validate
            else iter([(range(len(truth)), trained)])
        )
        for indices, weights in rounds:
            pipeline = Recognition(None, examples, weights).with_menu(names)
            for index in progress.track(indices, description="Analysing"):
                result = analyze(pipeline, truth[index].path, bool(truth[index].whole_name))
                found[index] = found_in(result)
    report = score(truth, found, parts)
    typer.echo(summary(report))
    for path in write_report(report, out):
        typer.echo(path)


def found_in(result: dict[str, Any]) -> list[Found]:
    """From one line of `analyze --json`."""
    return [
        Found(tuple(item["candidates"]), item["confidence"], tuple(item["box"]), item["outline"])
        for item in result["items"]
    ]


def _names_in(truth: Sequence[LabelledPicture]) -> list[str]:
    names = {labelled.name for picture in truth for labelled in picture.objects}
    names |= {picture.whole_name for picture in truth if picture.whole_name}
    return list({comparable(name): name for name in sorted(names)}.values())


def _warn_of_menu(menu: Sequence[str], labelled: Sequence[str]) -> None:
    offered = set(map(comparable, menu))
    if absent := [name for name in labelled if comparable(name) not in offered]:
        typer.echo(
            f"Labelled names that the menu lacks, and that therefore score 0: {len(absent)}, "
            f"such as {absent[0]!r}.",
            err=True,
        )
    elif len(offered) == 1:
        typer.echo("With one name to choose from, naming cannot fail. Give a --menu.", err=True)


def _trained_without_each(
    parts: Sequence[Sequence[int]], truth: Sequence[LabelledPicture], progress: Progress
) -> Iterator[tuple[Sequence[int], Path | None]]:
    from vision.training import study

    materials = study.gather(truth, progress)
    for part in parts:
        held_out = set(part)
        rest = [material for index, material in enumerate(materials) if index not in held_out]
        with TemporaryDirectory() as scratch:
            study.fit(rest, known_names(), Path(scratch), progress)
            yield part, Path(scratch)
