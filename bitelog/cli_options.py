"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

Data = Annotated[
    Path | None,
    Option(metavar="DIR", help="The data folder. Default: BITELOG_DATA, or one in your home."),
]
Port = Annotated[
    int | None, Option(min=0, max=65535, help="Default: 8750, or a free port if that is busy.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON line a file.")]
Menu = Annotated[
    Path | None,
    Option(help="Use only these names: a file with one a line, or a folder of YYYY-MM-DD.txt."),
]
Examples = Annotated[
    Path | None, Option(metavar="DIR", help="Teach dishes from photos: DIR/<name>/*.jpg.")
]
VisionModel = Annotated[
    Path | None,
    Option(metavar="DIR", help="A result of `bitelog train`. Default: the data folder's, if any."),
]
Labels = Annotated[
    Path, Argument(help="Class folders, a COCO JSON file, or a folder of LabelImg's VOC XML.")
]
NameField = Annotated[str, Option(help="The field of a COCO category that names it.")]


def data_folder(context: typer.Context, given: Path | None) -> Path:
    from platformdirs import user_data_path

    folder: Path = given or context.obj or user_data_path("bitelog")
    return folder.expanduser()
