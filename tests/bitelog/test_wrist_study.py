import json
import stat

import numpy as np
import pytest
from rich.progress import Progress

from bitelog.commands import wrist_study
from diary.errors import DiaryError
from fusion.gestures import fine_tuning
from fusion.gestures.scoring import SHIPPED_WEIGHTS
from fusion.gestures.study_labels import read_wrist_labels
from sensors.errors import UnreadableFileError
from sensors.simulation.arm import simulate_arm

START_S = 1_773_490_000.123
BITES_S = [8, 20, 31, 40, 58, 70, 85, 94, 110, 126, 137]


def write_wrist(path, bites_s, lost_s=(0, 0)):
    arm = simulate_arm(START_S, 150, START_S + np.array(bites_s), np.random.default_rng(0))
    rows = np.column_stack([arm.time_s, arm.acceleration_g])
    kept = np.digitize(arm.time_s - START_S, lost_s) != 1
    np.savetxt(path, rows[kept], "%.3f", ",", header="time,x,y,z", comments="")


def write_table(folder, *rows, header="file,t,person"):
    (folder / "labels.csv").write_text("\n".join([header, *rows]))
    return folder / "labels.csv"


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(fine_tuning, "UPDATES", 10)
    write_wrist(tmp_path / "a.csv", BITES_S)
    write_wrist(tmp_path / "b.csv", BITES_S)
    write_wrist(tmp_path / "rest.csv", [], lost_s=(40, 100))
    bites = [f"{name}.csv,{t},{name.upper()}" for name in "ab" for t in BITES_S]
    return write_table(tmp_path, *bites, "rest.csv,,C")


def metrics(labels, model=None, folds=None):
    (path,) = wrist_study.evaluate(labels, model, labels.parent / "report", folds)
    return json.loads(path.read_text())


def test_scores_each_person_and_counts_only_recorded_hours(study, capsys):
    study.write_text(study.read_text().replace("b.csv,20,B", "b.csv,49,B"))
    report = metrics(study)
    people = report["people"]
    assert people["A"]["f1"] == 1
    assert people["B"]["precision"] == people["B"]["recall"] == pytest.approx(10 / 11)
    assert people["B"]["false_gestures_an_hour"] == pytest.approx(24, abs=0.1)
    assert people["C"]["f1"] is None
    assert people["C"]["hours"] == pytest.approx(90 / 3600, rel=0.01)
    assert (report["overall"]["bites"], report["overall"]["matches"]) == (22, 21)
    assert "Overall" in capsys.readouterr().out


def test_training_writes_private_weights_that_still_find_bites(study):
    out = study.parent / "models"
    weights = wrist_study.train(study, out, Progress(disable=True))
    assert list(out.iterdir()) == [weights] == [out / "gestures.onnx"]
    assert stat.S_IMODE(weights.stat().st_mode) == 0o600
    assert weights.read_bytes() != SHIPPED_WEIGHTS.read_bytes()
    assert metrics(study, out)["overall"]["f1"] > 0.9


def test_cross_validation_never_trains_on_the_scored_person(study, monkeypatch):
    study.write_text(study.read_text().replace("b.csv,20,B\n", ""))
    taught = []
    monkeypatch.setattr(
        fine_tuning, "fine_tune", lambda lessons, _: sum(len(one.targets) for one in lessons)
    )

    def export(bites, path):
        taught.append(bites)
        path.write_bytes(SHIPPED_WEIGHTS.read_bytes())

    monkeypatch.setattr("fusion.gestures.network.export_network", export)
    report = metrics(study, folds=2)
    assert report["folds"] == [["A", "C"], ["B"]]
    assert taught == [10, 11]
    assert report["overall"]["bites"] == report["without_training"]["bites"] == 21


def test_too_little_to_learn_from_is_refused(study):
    labels = write_table(study.parent, "a.csv,8,A", "rest.csv,,C")
    with pytest.raises(DiaryError, match="10 or more bites"):
        wrist_study.train(labels, study.parent / "models", Progress(disable=True))
    with pytest.raises(DiaryError, match="two people with bites"):
        metrics(labels, folds=2)


def test_bites_keep_their_place_after_a_gap(tmp_path):
    write_wrist(tmp_path / "a.csv", [20, 130], lost_s=(40, 100))
    (file,) = read_wrist_labels(write_table(tmp_path, "a.csv,20", "a.csv,130"), print)
    times_s = [[t.time_s for t in lesson.targets] for lesson in fine_tuning.study_lessons(file)]
    np.testing.assert_allclose(times_s, [[20], [30]], atol=0.2)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "lists no wrist file"),
        (["gone.csv,1,A"], "row 2: there is no wrist file 'gone.csv'"),
        (["a.csv,12:30,A"], "row 2: t is '12:30'"),
        (["a.csv,-1,A"], "row 2: t is '-1'"),
        (["a.csv,nan,A"], "row 2: t is 'nan'"),
        (["a.csv,8,A", "./a.csv,8.0,A"], "row 3: this bite is listed twice"),
        (["a.csv,8,A", "a.csv,,A"], "row 3: a.csv has bites"),
        (["a.csv,8,A", "a.csv,20,B"], "both A and B"),
        (["a.csv,8,5,A"], "more cells than the header"),
        (["a.csv,1773490008,A"], "lasts 150 s"),
    ],
)
def test_a_mistake_in_the_table_is_named(study, rows, message):
    with pytest.raises(DiaryError, match=message):
        metrics(write_table(study.parent, *rows))


def test_wrist_labels_are_told_from_other_labels(study, tmp_path):
    assert wrist_study.holds_wrist_labels(study)
    assert wrist_study.holds_wrist_labels(write_table(tmp_path, header="File;T (s)"))
    assert not wrist_study.holds_wrist_labels(write_table(tmp_path, header="file,mass_g,t"))
    for other in (tmp_path, tmp_path / "a.csv", tmp_path / "gone.xlsx", SHIPPED_WEIGHTS):
        assert not wrist_study.holds_wrist_labels(other)


def test_a_folder_like_the_public_sets(tmp_path):
    arm = simulate_arm(0, 150, BITES_S, np.random.default_rng(0))
    for name in ("meal", "soup"):
        np.savez(tmp_path / name, t=arm.time_s, acc=(1000 * arm.acceleration_g).astype("i2"))
    rows = [*(f"meal,A,{t - 4},{t + 4},bite" for t in BITES_S), "soup,B,0,150,eat_soup"]
    labels = write_table(tmp_path, *rows, header="recording,subject,start_s,end_s,label")
    assert wrist_study.holds_wrist_labels(tmp_path)
    assert {name: p["f1"] for name, p in metrics(labels)["people"].items()} == {"A": 1}

    np.savez(tmp_path / "meal", t=arm.time_s, lin_acc=arm.acceleration_g)
    with pytest.raises(UnreadableFileError, match="with gravity"):
        metrics(labels)


def test_a_public_set_keeps_its_own_bite_times(shared_data):
    files = read_wrist_labels(shared_data / "wrist/thomaz_lab", print)
    assert sum(len(file.bite_times_s) for file in files) == 337
    assert files[0].bite_times_s[:2] == (330, 337)
