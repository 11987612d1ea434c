import pytest

from diary.store import Diary


@pytest.fixture
def diary(tmp_path):
    with Diary(tmp_path / "data") as diary:
        yield diary


@pytest.fixture
def person(diary):
    return diary.enrol("P01", "Europe/Rome")
