from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

import typer
from tzlocal import get_localzone_name

from bitelog.commands import serve
from bitelog.commands.import_ import import_recording
from bitelog.commands.terminal import progress_bars
from bitelog.recognition import Recognition
from bitelog.wrist_import import Reading
from diary.errors import DiaryError
from diary.store import Diary
from sensors.recording import scan_recording
from sensors.simulation.day import write_day


def run(data: Path, port: int | None) -> None:
    folder = Path(f"{data.resolve()}-demo")
    with Diary(folder) as diary:
        if not diary.simulated and diary.participants():
            raise DiaryError(f"{folder} holds a real diary. Move the demo with --data.")
        diary.mark_simulated()
        participant = diary.enrol("Demo", get_localzone_name() or "UTC")
        zone = ZoneInfo(participant.timezone)
        yesterday = datetime.now(zone).date() - timedelta(days=1)
        typer.echo(f"Simulating {yesterday} into {folder}")
        with TemporaryDirectory() as scratch:
            with progress_bars() as bars:
                write_day(
                    Path(scratch), yesterday, zone, lambda s: bars.track(s, description="Rendering")
                )
            recording = scan_recording(Path(scratch), zone)
            import_recording(diary, participant, recording, Reading(zone), Recognition())
        serve.show(diary, port)
