"""Worn recordings that are called not worn, and the size of stored motion."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select

from diary import schema
from diary.queries.samples import Samples
from diary.spans import total_hours
from diary.store import Diary
from fusion.gestures.recordings import load_recordings
from fusion.wear import WearDetector

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of wrist sets")
recordings = load_recordings(parser.parse_args().data)
recorded = worn = count = 0
with TemporaryDirectory() as scratch, Diary(Path(scratch)) as diary:
    for motion in (r.motion for r in recordings if r.source in ("thomaz_lab", "stress_predict")):
        wear = WearDetector()
        wear.feed(motion)
        recorded, worn = recorded + total_hours(wear.recorded), worn + total_hours(wear.worn)
        diary.add_motion(diary.enrol("P", "UTC"), Samples(motion.time_s, motion.acceleration_g))
        count += len(motion.time_s)
    with diary.database.reading() as connection:
        size = connection.scalar(select(func.sum(func.length(schema.motion.c.samples))))
print(f"{worn:.1f} of {recorded:.1f} worn hours are called worn; {size / count:.1f} bytes a sample")
