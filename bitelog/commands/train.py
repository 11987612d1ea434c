from pathlib import Path

import typer

from bitelog.commands import portions, wrist_study
from bitelog.commands.terminal import progress_bars
from bitelog.portioning import known_names
from bitelog.recognition import Recognition
from bitelog.trained import TRAINED_FOLDER
from bitelog.weighed_plates import holds_weighed_plates, read_weighed_plates
from diary.files import make_private_folder
from diary.store import Diary
from sensors.wrist import WristHints
from vision.labels.reader import read_labelled
from vision.networks import catalogue
from vision.training import study


def run(data: Path, labels: Path, out: Path | None, name_field: str, hints: WristHints) -> None:
    def folder() -> Path:
        if out:
            make_private_folder(out)
            return out
        with Diary(data) as diary:
            make_private_folder(diary.folder / TRAINED_FOLDER)
            return diary.folder / TRAINED_FOLDER

    if wrist_study.holds_wrist_labels(labels):
        with progress_bars() as progress:
            written = [wrist_study.train(labels, folder(), progress, hints)]
    elif holds_weighed_plates(labels):
        plates, into = read_weighed_plates(labels, "train"), folder()
        catalogue.prepare_all()
        pipeline = Recognition(trained=into, data=data).on(None)
        written = [portions.train(pipeline, plates, into)]
    else:
        pictures, into = read_labelled(labels, name_field), folder()
        catalogue.prepare_all()
        with progress_bars() as progress:
            written = study.fit(study.gather(pictures, progress), known_names(), into, progress)
    for path in written:
        typer.echo(path)
    if out is None:
        typer.echo("The other commands now use this. Delete that folder to go back.")
    else:
        typer.echo(f"Use it with --model {out}")
