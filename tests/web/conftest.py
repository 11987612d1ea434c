import io

import pytest
from PIL import Image

from diary.records import Candidate
from diary.store import Diary
from tests.diary.builders import add_capture, bites, dish, episode, span
from tests.web.visitor import Visitor
from web.app import create_app


@pytest.fixture
def diary(tmp_path):
    with Diary(tmp_path / "data") as diary:
        yield diary


@pytest.fixture
def person(diary):
    return diary.enrol("P01", "Europe/Rome")


@pytest.fixture
def lunch(diary, person):
    """Two foods from two captures, then eating with no food in view."""
    jpeg = io.BytesIO()
    Image.new("RGB", (640, 480), "tan").save(jpeg, "JPEG")
    first, second = (add_capture(diary, person, m, {".jpg": jpeg.getvalue()}) for m in (0, 8))
    doubtful = dish(
        second,
        candidates=(Candidate("<i>stew</i>", 0.4), Candidate("curry", 0.3)),
        sure=False,
        method="usual_serving",
        leftovers_seen=False,
    )
    meal = episode(person, 0, 20, dish(first), doubtful)
    diary.replace_episodes(person, span(0, 300), [meal, episode(person, 200, 205)])
    diary.add_gestures(person, bites(0, 5, 20, 200), "v1")
    diary.add_recorded_spans(person, [span(-60, 1200)], [span(-60, 1100)])
    return meal


@pytest.fixture
def app(diary):
    return create_app(diary)


@pytest.fixture
def stranger(app):
    return Visitor(app)


@pytest.fixture
def owner(app, diary):
    visitor = Visitor(app)
    visitor.create_account(diary)
    return visitor
