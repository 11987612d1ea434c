from pathlib import Path

import typer

from diary.errors import DiaryError
from diary.export import export_tables
from diary.folder import DATABASE_NAME
from diary.store import Diary


def run(data: Path, out: Path) -> None:
    if not (data / DATABASE_NAME).exists():
        raise DiaryError(f"There is no diary in {data}. Import a recording, or set --data.")
    with Diary(data) as diary:
        for path in export_tables(diary, out):
            typer.echo(path)
