import socket
from collections.abc import Callable
from pathlib import Path

import typer

from diary.folder import require_diary
from diary.store import Diary
from web import links
from web.server import serve

USUAL_PORT = 8750


def run(data: Path, port: int | None) -> None:
    with Diary(data) as diary:
        show(diary, port, _invitation(diary))


def reset_password(data: Path, account: str) -> None:
    require_diary(data)
    with Diary(data) as diary:
        path = links.password_reset_path(diary, account)
    typer.echo(f"With `bitelog serve` running, open http://127.0.0.1:{USUAL_PORT}{path}")
    typer.echo("If it printed another port, use that one. The link works once.")


def show(diary: Diary, port: int | None, invitation: Callable[[str], str]) -> None:
    def announce(address: str) -> None:
        typer.echo(f"{invitation(address)}\nPress Ctrl-C to stop.")

    serve(diary, _usual_port_if_free() if port is None else port, announce)


def _invitation(diary: Diary) -> Callable[[str], str]:
    def words(address: str) -> str:
        # Made once the port is ours: a new link ends the one that a running server printed.
        if path := links.first_account_path(diary):
            return f"Create the first account at this one-time link: {address}{path}"
        return f"The diary is at {address}"

    return words


def _usual_port_if_free() -> int:
    try:
        with socket.create_server(("127.0.0.1", USUAL_PORT)):
            return USUAL_PORT
    except OSError:
        return 0
