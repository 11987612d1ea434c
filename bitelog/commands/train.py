from pathlib import Path

import typer

from bitelog.commands import portions
from bitelog.commands.terminal import progress_bars
from bitelog.portioning import known_names
from bitelog.recognition import TRAINED_FOLDER, Recognition
from bitelog.weighed_plates import holds_weighed_plates, read_weighed_plates
from diary.files import make_private_folder
from diary.store import Diary
from vision.labels.reader import read_labelled
from vision.networks import catalogue
from vision.training import study


def run(data: Path, labels: Path, out: Path | None, name_field: str) -> None:
    weighed = holds_weighed_plates(labels)
    plates = read_weighed_plates(labels, "train") if weighed else []
    pictures = [] if weighed else read_labelled(labels, name_field)
    if out is None:
        with Diary(data) as diary:
            folder = diary.folder / TRAINED_FOLDER
    else:
        folder = out
    make_private_folder(folder)
    catalogue.prepare_all()
    if weighed:
        written = [portions.train(Recognition(trained=folder, data=data).on(None), plates, folder)]
    else:
        with progress_bars() as progress:
            written = study.fit(study.gather(pictures, progress), known_names(), folder, progress)
    for path in written:
        typer.echo(path)
    if out is None:
        typer.echo("`import` and `analyze` now use this. Delete that folder to go back.")
    else:
        typer.echo(f"Use it with --model {out}")
