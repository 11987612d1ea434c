"""Small records for tests. Times are minutes after noon in Rome on 14 March 2026."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from diary.foods import find_food
from diary.identity import record_id
from diary.records import (
    Amount,
    Analysis,
    Candidate,
    Dish,
    Episode,
    Gesture,
    GestureKind,
    Nutrients,
    Sighting,
    Span,
    Status,
)

NOON = datetime(2026, 3, 14, 11, tzinfo=UTC)
OUTLINE = (((40, 40), (300, 60), (280, 260), (60, 240)),)
CANDIDATES = (Candidate("rice", 0.75), Candidate("couscous", 0.125))
FILES = {".jpg": b"colour", ".depth.png": b"depth", ".camera.json": b"{}"}
SIGHTING = Sighting(
    CANDIDATES,
    OUTLINE,
    0.2,
    250.0,
    b"\x7f\x00\x81",
    find_food("rice"),
    Amount(180, 130, 250),
    "depth",
    55.5,
)
ANALYSIS = Analysis("food", 0.9, (SIGHTING,), "v1")


def at(minutes):
    return NOON + timedelta(minutes=minutes)


def span(start, end):
    return Span(at(start), at(end))


def bites(*minutes):
    return [Gesture(at(minute), GestureKind.BITE, 0.9) for minute in minutes]


def add_capture(diary, person, minute, files=FILES):
    return diary.add_capture(person, "table", at(minute), f"hash{minute}", 640, 480, files)


def dish(capture, **changes):
    rice = Dish(
        candidates=CANDIDATES,
        sure=True,
        capture_id=capture.id,
        outline=OUTLINE,
        method="depth",
        served_g=Amount(200, 160, 240),
        eaten_g=Amount(150, 110, 190),
        leftovers_seen=True,
        nutrients=Nutrients(195, 4, 0.5, 42, 0.6, 0.0, None, 102),
        nutrient_source="USDA FNDDS: Rice, cooked",
    )
    return replace(rice, **changes)


def episode(person, start, end, *dishes, status=None):
    return Episode(
        id=record_id("episode", person.id, at(start)),
        participant_id=person.id,
        start=at(start),
        end=at(end),
        status=status or (Status.CONFIRMED if dishes else Status.UNCONFIRMED),
        bites=12,
        sips=1,
        dishes=dishes,
    )
