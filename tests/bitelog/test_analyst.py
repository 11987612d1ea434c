from types import SimpleNamespace
from unittest.mock import Mock

from bitelog.analyst import Analyst
from sensors.pictures import encode_frame
from sensors.simulation.meals import render_meal
from tests.fusion.test_meals import BITES, look


def test_an_empty_plate_that_stays_as_it_is_is_analysed_once(tmp_path):
    for suffix, content in encode_frame(render_meal(["peas"], 1, 0).frame).items():
        (tmp_path / f"empty{suffix}").write_bytes(content)
    diary = SimpleNamespace(picture_path=lambda _: tmp_path / "empty.jpg")
    empty, pipeline = look(10.2, scene="tableware"), Mock()
    analysis = Analyst(diary, [BITES], [empty]).analysis(pipeline, look(10.3).capture)
    assert analysis == empty.analysis
    assert not pipeline.mock_calls
