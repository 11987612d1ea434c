import socket
from pathlib import Path

import typer

from diary.folder import require_diary
from diary.store import Diary
from web import links
from web.server import serve

USUAL_PORT = 8750


def run(data: Path, port: int | None) -> None:
    with Diary(data) as diary:
        show(diary, port)


def reset_password(data: Path, account: str) -> None:
    require_diary(data)
    with Diary(data) as diary:
        path = links.password_reset_path(diary, account)
    typer.echo(f"With `bitelog serve` running, open http://127.0.0.1:{USUAL_PORT}{path}")
    typer.echo("If it printed another port, use that one. The link works once.")


def show(diary: Diary, port: int | None) -> None:
    # The link is made once the port is ours, so a start that fails issues none.
    def announce(address: str) -> None:
        typer.echo(f"{_invitation(diary, address)}\nPress Ctrl-C to stop.")

    serve(diary, _usual_port_if_free() if port is None else port, announce)


def _invitation(diary: Diary, address: str) -> str:
    if diary.simulated:  # its account has no password
        return f"The simulated diary is at {address}{links.demo_login_path(diary)}"
    if path := links.first_account_path(diary):
        return f"Create the first account at this one-time link: {address}{path}"
    return f"The diary is at {address}"


def _usual_port_if_free() -> int:
    try:
        with socket.create_server(("127.0.0.1", USUAL_PORT)):
            return USUAL_PORT
    except OSError:
        return 0
