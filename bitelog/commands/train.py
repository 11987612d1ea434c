from pathlib import Path

import typer

from bitelog.commands.terminal import progress_bars
from bitelog.recognition import TRAINED_FOLDER, known_names
from diary.files import make_private_folder
from diary.store import Diary
from vision.labels.reader import read_labelled
from vision.networks import catalogue
from vision.training import study


def run(data: Path, labels: Path, out: Path | None, name_field: str) -> None:
    pictures = read_labelled(labels, name_field)
    if out is None:
        with Diary(data) as diary:
            folder = diary.folder / TRAINED_FOLDER
    else:
        folder = out
    make_private_folder(folder)
    catalogue.prepare_all()
    with progress_bars() as progress:
        written = study.fit(study.gather(pictures, progress), known_names(), folder, progress)
    for path in written:
        typer.echo(path)
    if out is None:
        typer.echo("`import` and `analyze` now use this. Delete that folder to go back.")
    else:
        typer.echo(f"Use it with --model {out}")
