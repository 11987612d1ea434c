import numpy as np
import pytest
import torch

from fusion.gestures.examples import ExampleSource
from fusion.gestures.network import export_network, load_network
from fusion.gestures.recordings import FOLDS, RESERVED_SUBJECTS, Recording, load_recordings
from fusion.gestures.scoring import SHIPPED_WEIGHTS, WINDOW_TICKS, Scorer
from fusion.gestures.targets import make_lessons
from fusion.gestures.training import GROUP_SHARES, train_network
from sensors.errors import UnreadableFileError
from sensors.motion import MotionBatch
from sensors.simulation.arm import simulate_arm


@pytest.fixture(scope="module")
def recordings(shared_data):
    return load_recordings(shared_data / "wrist")


def test_reserved_people_are_in_no_fold_and_others_in_one(recordings):
    assert {r.subject for r in recordings if r.fold is None} == RESERVED_SUBJECTS
    assert {r.fold for r in recordings} == {None, *range(FOLDS)}
    assert len({(r.subject, r.fold) for r in recordings}) == len({r.subject for r in recordings})


def test_a_folder_without_the_sets_is_named(tmp_path):
    with pytest.raises(UnreadableFileError, match="thomaz_lab"):
        load_recordings(tmp_path)


@pytest.mark.parametrize("way_round", [1, -1])
def test_weak_labels_fall_on_the_lifts(way_round):
    bites_s = [10, 22, 31, 45]
    eating = simulate_arm(0, 55, bites_s, np.random.default_rng(0))
    signs = np.float32([way_round, way_round, 1])
    hand_up = MotionBatch(eating.time_s, np.tile([1, 0, 0] * signs, (len(eating.time_s), 1)))
    eating = MotionBatch(eating.time_s, eating.acceleration_g * signs)
    brushing, soup = make_lessons(
        [
            Recording("wisdm", "someone", 0, "brush_teeth", (), hand_up),
            Recording("wisdm", "someone", 0, "eat_soup", (), eating),
        ]
    )
    assert brushing.targets == ()
    assert [target.time_s for target in soup.targets] == pytest.approx(bites_s, abs=1)


def test_no_step_counts_for_two_close_bites(recordings):
    few = [r for r in recordings if r.subject in {"p10", "user09", "1610", "S01"}]
    examples = ExampleSource(make_lessons(few), GROUP_SHARES, np.random.default_rng(0)).draw(300)
    claims = np.array([np.isfinite(example.log_priors).sum(axis=0) for example in examples])
    assert claims.max() == 1


def test_training_repeats_itself_and_exports_what_it_learnt(recordings, tmp_path):
    few = [r for r in recordings if r.subject in {"p01", "user09", "1610", "S01"}]
    network, again = (train_network(few, updates=3, seed=1) for _ in range(2))
    window_g = few[0].motion.acceleration_g[:WINDOW_TICKS]
    with torch.no_grad():
        logits, logits_again = (net(torch.tensor(window_g.T[None]))[0] for net in (network, again))
    assert logits.std() > 0
    assert torch.equal(logits, logits_again)

    export_network(network, tmp_path / "weights.onnx")
    exported = Scorer(tmp_path / "weights.onnx").score(window_g)
    np.testing.assert_allclose(exported, logits.sigmoid(), atol=1e-5)
    assert b"network.py" not in (tmp_path / "weights.onnx").read_bytes()


def test_exported_weights_load_back_into_the_same_network():
    window_g = simulate_arm(0, 150, [40, 60, 90], np.random.default_rng(0), 10).acceleration_g
    window_g = window_g[:WINDOW_TICKS]
    with torch.no_grad():
        loaded = load_network(SHIPPED_WEIGHTS)(torch.tensor(window_g.T[None]))[0].sigmoid()
    np.testing.assert_allclose(loaded, Scorer(SHIPPED_WEIGHTS).score(window_g), atol=1e-4)
