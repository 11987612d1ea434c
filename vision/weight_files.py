"""Opens the arrays that training leaves."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.lib.npyio import NpzFile

from vision.errors import VisionError


@contextmanager
def trained_arrays(path: Path, newest_format: int) -> Iterator[NpzFile]:
    try:
        with np.load(path) as file:
            if file["format"] > newest_format:
                raise VisionError(f"{path} is from a newer Bitelog. Upgrade to use it.")
            yield file
    except (KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise VisionError(f"{path} is damaged. Run `bitelog train` again.") from error
