import pickle
from pathlib import Path

from sensors.errors import UnreadableFileError


def test_an_unreadable_file_can_be_reported_from_another_process():
    error = pickle.loads(pickle.dumps(UnreadableFileError(Path("a.csv"), "empty")))
    assert (error.path, error.reason, str(error)) == (Path("a.csv"), "empty", "a.csv: empty")
