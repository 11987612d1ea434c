"""Opens a wrist table, which may be gzipped, as text."""

import csv
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sensors.errors import UnreadableFileError

MAX_LINE_CHARS = 1 << 16
DELIMITERS = ",;\t|"


@contextmanager
def open_text(path: Path) -> Iterator[tuple[TextIO, Callable[[], int]]]:
    """The text, and a function that tells the stored bytes read since it was last asked."""
    try:
        with path.open("rb") as stored:
            told = 0

            def newly_read() -> int:
                nonlocal told
                before, told = told, stored.tell()
                return told - before

            data = gzip.GzipFile(fileobj=stored) if path.suffix.lower() == ".gz" else stored
            with io.TextIOWrapper(data, encoding="utf-8-sig") as text:
                yield text, newly_read
    except UnicodeDecodeError as error:
        raise UnreadableFileError(path, "not UTF-8 text; save it as CSV UTF-8") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise UnreadableFileError(path, "not a whole gzip file; copy it again") from error
    except csv.Error as error:
        raise UnreadableFileError(path, f"not a CSV table ({error})") from error
    except OSError as error:
        raise UnreadableFileError(path, error.strerror or str(error)) from error


def head_lines(path: Path, chars: int = 4 * MAX_LINE_CHARS) -> list[str]:
    with open_text(path) as (text, _):
        return text.read(chars).split("\n")


def split_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    for row in csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def is_blank(line: str) -> bool:
    return not line.strip(f'{DELIMITERS}" \0')
