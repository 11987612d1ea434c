from pathlib import Path

import typer

from bitelog.commands.terminal import name_skipped
from sensors.calibration import WORKING_SIDE, Calibration, CalibrationError, calibrate
from sensors.camera_file import settings_to_keep, write_registration
from sensors.errors import UnreadableFileError
from sensors.pictures import (
    RawPair,
    folder_camera_file,
    own_camera_file,
    pictures_in,
    read_raw_pair,
)

_MAX_PICTURES = 300  # all are held in memory


def run(folder: Path, out: Path | None) -> None:
    pictures = pictures_in(folder)
    if len(pictures) > _MAX_PICTURES:
        raise UnreadableFileError(
            folder, f"{len(pictures)} pictures are too many; keep one for each place of the mug"
        )
    current = folder_camera_file(folder)
    out = out or current
    if not out.parent.is_dir():
        raise UnreadableFileError(out.parent, "no such folder")
    source = out if out.exists() else current
    settings = settings_to_keep(source) if source.exists() else {}

    pairs = _read(pictures)
    left_out: dict[str, str] = {}
    try:
        calibration = calibrate(pairs, left_out)
    except CalibrationError as error:
        raise UnreadableFileError(folder, f"{error}. Nothing was written.") from error
    finally:
        for name, reason in sorted(left_out.items()):
            typer.echo(f"Left out {name}: {reason}", err=True)

    write_registration(out, settings, calibration.registration)
    for warning in calibration.warnings:
        typer.echo(f"Warning: {warning}.", err=True)
    if own := next(filter(None, map(own_camera_file, pictures)), None):
        typer.echo(f"Warning: a picture with a file like {own.name} ignores camera.json.", err=True)
    typer.echo(_report(calibration, len(pictures)))
    typer.echo(f"Wrote {out}. It applies as camera.json in each folder of this rig's pictures.")


def _read(pictures: list[Path]) -> dict[str, RawPair]:
    pairs = {}
    for path in pictures:
        try:
            pairs[path.name] = read_raw_pair(path, WORKING_SIDE)
        except UnreadableFileError as problem:
            name_skipped(problem)
    return pairs


def _report(calibration: Calibration, pictures: int) -> str:
    return (
        f"Used {len(calibration.used)} of {pictures} pictures; {calibration.model} map. "
        f"The thermal camera sees {calibration.registration.coverage:.0%} of the colour picture.\n"
        f"Held-out error (RMS): {calibration.error_colour_px:.1f} colour pixels, "
        f"{calibration.error_thermal_px:.2f} thermal pixels; "
        f"worst place {calibration.worst_colour_px:.1f} colour pixels.\n"
        "Expect more on food: this leaves out parallax, and any shift that all the places share."
    )
