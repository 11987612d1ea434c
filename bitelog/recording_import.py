"""A recording folder into the diary. Every step can be repeated, so an import can resume."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from rich.progress import Progress

from bitelog.analyst import Analyst
from bitelog.recognition import Recognition
from diary.days import day_of
from diary.errors import DiaryError
from diary.records import Capture, Episode, Gesture, Participant, Span
from diary.spans import merged
from diary.store import Diary
from fusion.episodes import Gestures, Rules, find_bouts, group_sittings, span_of
from fusion.gestures.detector import detect_gestures
from fusion.gestures.scoring import SHIPPED_WEIGHTS
from fusion.meals import fuse_sitting
from sensors.errors import UnreadableFileError
from sensors.motion import MotionBatch
from sensors.pictures import encode_frame, read_frame
from sensors.recording import PictureFile, Recording, content_hash
from sensors.wrist_csv import read_motion

RULES = Rules()
LONGEST_DROPOUT_S = 60
SAME_GESTURE = timedelta(seconds=2)


@dataclass
class ImportReport:
    episodes: list[Episode] = field(default_factory=list)
    problems: list[UnreadableFileError] = field(default_factory=list)
    new_captures: int = 0
    analysed_before: int = 0
    pictures_without_motion: int = 0


class RecordingImport:
    def __init__(
        self, diary: Diary, participant: Participant, recognition: Recognition, progress: Progress
    ) -> None:
        self._diary = diary
        self._participant = participant
        self._recognition = recognition
        self._progress = progress
        self._report = ImportReport()

    def run(self, recording: Recording, zone: ZoneInfo) -> ImportReport:
        diary, participant, report = self._diary, self._participant, self._report
        report.problems += recording.problems
        unread = self._unread(recording.wrist_files, zone)
        finished: list[str] = []
        covered: list[Span] = []
        for stream in _streams(self._read_wrists(unread, zone, finished)):
            covered += self._detect(stream)

        times = [picture.taken_at for picture in recording.pictures]
        recorded = diary.recorded_spans(participant)
        with_motion = sum(len(_within(times, span)) for span in recorded)
        report.pictures_without_motion = len(times) - with_motion
        covered += [Span(times[0], times[-1])] if times else []
        sittings = [
            sitting
            for sitting in group_sittings(find_bouts(diary.gestures(participant), RULES), RULES)
            if any(_overlap(_reach(sitting), span) for span in covered)
        ]
        bouts = (bout for sitting in sittings for bout in sitting)
        wanted = {index for bout in bouts for index in _within(times, span_of(bout, RULES.margin))}
        self._store([recording.pictures[index] for index in sorted(wanted)])
        self._analyse_and_fuse(sittings)

        # Last, so that an interrupted import reads these again and learns what time they cover.
        for digest in finished:
            diary.add_source(participant, f"{digest} imported")
        return report

    def _unread(self, paths: Sequence[Path], zone: ZoneInfo) -> dict[Path, str]:
        known = partial(self._diary.has_source, self._participant)
        unread = {}
        for path in paths:
            try:
                digest = content_hash(path)
            except UnreadableFileError as problem:
                self._report.problems.append(problem)
                continue
            if known(digest) and not known(f"{digest} {zone.key}"):
                raise DiaryError(
                    f"{path} was imported before with another --timezone, and its pictures would "
                    "now land at other times. Use that zone, or another --participant."
                )
            if not known(f"{digest} imported"):
                unread[path] = digest
        return unread

    def _read_wrists(
        self, digests: Mapping[Path, str], zone: ZoneInfo, finished: list[str]
    ) -> Iterator[MotionBatch]:
        """The motion of each file in turn. Keeps in `finished` the digests of the readable ones."""
        for path, digest in digests.items():
            task = self._progress.add_task(f"Reading {path.name}", total=path.stat().st_size)
            try:
                yield from read_motion(path, zone, partial(self._progress.advance, task))
            except UnreadableFileError as problem:
                self._report.problems.append(problem)
            else:
                # Before its gestures are stored: a restart in another zone would store them twice.
                self._diary.add_source(self._participant, f"{digest} {zone.key}")
                self._diary.add_source(self._participant, digest)
                finished.append(digest)
            self._progress.remove_task(task)

    def _detect(self, stream: Iterable[MotionBatch]) -> list[Span]:
        spans: list[Span] = []
        gestures = list(detect_gestures(_noting_spans(stream, spans)))
        if gestures:
            # A second band, or a second export of the same one, sees the same bites.
            known = self._diary.gestures(self._participant, span_of(gestures, SAME_GESTURE))
            version = content_hash(SHIPPED_WEIGHTS)[:12]
            self._diary.add_gestures(self._participant, _unlike(known, gestures), version)
        self._diary.add_recorded_spans(self._participant, spans)
        return spans

    def _store(self, pictures: Sequence[PictureFile]) -> None:
        for picture in self._progress.track(pictures, description="Storing pictures"):
            try:
                key = (self._participant, picture.rig, picture.taken_at, content_hash(picture.path))
                if self._diary.wants_capture(*key):
                    frame = read_frame(picture.path)
                    height, width = frame.colour.shape[:2]
                    self._diary.add_capture(*key, width, height, encode_frame(frame))
                    self._report.new_captures += 1
            except UnreadableFileError as problem:
                self._report.problems.append(problem)

    def _analyse_and_fuse(self, sittings: Sequence[Sequence[Gestures]]) -> None:
        diary, participant = self._diary, self._participant
        pending = diary.pending_captures(participant)
        times = [capture.taken_at for capture in pending]
        shares = [_within(times, _reach(sitting)) for sitting in sittings]
        task = self._progress.add_task("Looking for food", total=sum(map(len, shares)))
        waited = {capture.id for capture in pending}
        for sitting, share in zip(sittings, shares, strict=True):
            span = _reach(sitting)
            analyst = Analyst(diary, sitting, diary.looks(participant, span))
            for index in share:
                self._analyse(pending[index], analyst)
                self._progress.advance(task)
            looks = diary.looks(participant, span)
            self._report.analysed_before += sum(look.capture.id not in waited for look in looks)
            episodes = fuse_sitting(participant.id, sitting, looks, RULES)
            diary.replace_episodes(participant, span, episodes)
            self._report.episodes += diary.episodes(participant, span)

    def _analyse(self, capture: Capture, analyst: Analyst) -> None:
        # Outside the attempt: a missing model is no fault of the capture's.
        pipeline = self._recognition.on(day_of(capture.taken_at, self._participant.timezone))
        path = self._diary.picture_path(capture.id)
        taken_at = capture.taken_at.astimezone(ZoneInfo(self._participant.timezone))
        which = f"the picture from {capture.rig} at {taken_at:%Y-%m-%d %H:%M:%S}"
        if not self._diary.begin_analysis(capture):
            reason = f"{which} is set aside: three imports died while analysing it"
            self._report.problems.append(UnreadableFileError(path, reason))
            return
        try:
            self._diary.finish_analysis(capture, analyst.analysis(pipeline, capture))
        except KeyboardInterrupt:
            self._diary.cancel_analysis(capture)
            raise
        except Exception as error:  # one odd picture must not cost the rest of the recording
            # Not counted: the cause may be a damaged model, and setting aside is for good.
            self._diary.cancel_analysis(capture)
            reason = f"{which} could not be analysed ({error!r}); import again to retry"
            self._report.problems.append(UnreadableFileError(path, reason))


def _streams(batches: Iterable[MotionBatch]) -> Iterator[Iterator[MotionBatch]]:
    """Cuts where time goes back. A detector that began afresh in every file would miss bites."""
    number, latest_s = 0, -np.inf

    def stream_number(batch: MotionBatch) -> int:
        nonlocal number, latest_s
        if batch.time_s[0] < latest_s:
            number += 1
        latest_s = batch.time_s[-1]
        return number

    return (stream for _, stream in groupby(batches, stream_number))


def _noting_spans(batches: Iterable[MotionBatch], spans: list[Span]) -> Iterator[MotionBatch]:
    """Passes the batches on, and keeps in `spans` when there was motion."""
    previous = np.empty(0)
    for batch in batches:
        time_s = np.concatenate([previous, batch.time_s])
        runs = np.split(time_s, np.flatnonzero(np.diff(time_s) > LONGEST_DROPOUT_S) + 1)
        new = [Span(*(datetime.fromtimestamp(run[end], UTC) for end in (0, -1))) for run in runs]
        spans[-1:] = merged(spans[-1:] + new)
        previous = time_s[-1:]
        yield batch


def _unlike(known: Sequence[Gesture], gestures: Iterable[Gesture]) -> list[Gesture]:
    times = [gesture.at for gesture in known]
    return [gesture for gesture in gestures if not _within(times, span_of([gesture], SAME_GESTURE))]


def _reach(sitting: Sequence[Gestures]) -> Span:
    return span_of([sitting[0][0], sitting[-1][-1]], RULES.margin)


def _within(times: Sequence[datetime], span: Span) -> range:
    return range(bisect_left(times, span.start), bisect_right(times, span.end))


def _overlap(one: Span, other: Span) -> bool:
    return one.start <= other.end and other.start <= one.end
