"""Stored gestures and looks become episodes, under the study's definitions."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import groupby

from filelock import FileLock, Timeout

from diary.errors import DiaryError
from diary.files import PRIVATE_FILE
from diary.records import Episode, Participant, Span
from diary.settings import Settings
from diary.store import Diary
from fusion.episodes import Gestures, Rules, find_runs, group_sittings, span_of
from fusion.trigger import fuse_runs


def rules_of(settings: Settings) -> Rules:
    return Rules(
        gesture_gap=timedelta(seconds=settings.gesture_gap_s),
        least_gestures=settings.least_gestures,
        meal_gap=timedelta(minutes=settings.meal_gap_min),
    )


@contextmanager
def sole_writer(diary: Diary, participant: Participant) -> Iterator[None]:
    lock = FileLock(diary.folder / f"import-{participant.id}.lock", timeout=0, mode=PRIVATE_FILE)
    try:
        lock.acquire()
    except Timeout:
        raise DiaryError(f"Another import for {participant.code} is running.") from None
    try:
        yield
    finally:
        lock.release()


def sittings_of(diary: Diary, participant: Participant, rules: Rules) -> list[list[Gestures]]:
    """A brief run takes part only if a picture was kept beside it."""
    captured = diary.capture_times(participant)
    runs = [
        run
        for run in find_runs(diary.gestures(participant), rules)
        if len(run) >= rules.least_gestures or within(captured, span_of(run, rules.food_window))
    ]
    return group_sittings(runs, rules)


def episodes_of(
    diary: Diary, participant: Participant, sitting: Sequence[Gestures], rules: Rules
) -> list[Episode]:
    """Each side of deleted time is fused apart: the diary drops an episode that spans it."""
    cuts = [span.start for span in diary.deleted_spans(participant)]
    gestures = (gesture for run in sitting for gesture in run)
    episodes = []
    for _, side in groupby(gestures, lambda gesture: bisect_left(cuts, gesture.at)):
        runs = find_runs(list(side), rules)
        looks = diary.looks(participant, reach(runs, rules))
        episodes += fuse_runs(participant.id, runs, looks, rules)
    return episodes


def regroup(diary: Diary, participant: Participant, rules: Rules) -> int:
    """Replaces all their episodes at once, and returns how many there then are."""
    if not (gestures := diary.gestures(participant)):
        return 0
    episodes = [
        episode
        for sitting in sittings_of(diary, participant, rules)
        for episode in episodes_of(diary, participant, sitting, rules)
    ]
    diary.replace_episodes(participant, span_of(gestures), episodes)
    return len(diary.episodes(participant))


def reach(sitting: Sequence[Gestures], rules: Rules) -> Span:
    return span_of([sitting[0][0], sitting[-1][-1]], rules.margin)


def within(times: Sequence[datetime], span: Span) -> range:
    return range(bisect_left(times, span.start), bisect_right(times, span.end))
