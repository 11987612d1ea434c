"""Reads a study's labelled wrist files: a table of bite times, or a folder like the public sets."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC
from pathlib import Path

from diary.errors import DiaryError
from diary.food_import.sheets import SUFFIXES, Cell, Sheet, read_sheets, text_of
from diary.headed_table import Rows, find_header, named_rows
from fusion.gestures.recordings import INTAKE_ACTIVITIES, bite_time_s, read_arrays
from sensors.motion import MotionBatch
from sensors.wrist import WristHints, read_wrist

_TABLE_COLUMNS = frozenset({"file", "t"})
_SET_COLUMNS = frozenset({"recording", "subject", "start_s", "end_s", "label"})
_HEADINGS = {"participant": "person", "t_s": "t"}
_SLACK_S = 3.0  # a label may be this late for a bite in the last moment of a file


@dataclass(frozen=True)
class LabelledFile:
    """Any time in it without a bite counts as free of intake."""

    path: Path
    person: str
    bite_times_s: tuple[float, ...]
    hints: WristHints = field(default_factory=WristHints)

    def motion(self) -> Iterator[MotionBatch]:
        """On the clock of the labels, which starts at the first sample."""
        batches: Iterable[MotionBatch] = (
            [read_arrays(self.path)]
            if self.path.suffix == ".npz"
            else read_wrist(self.path, UTC, hints=self.hints, undated_ok=True)
        )
        first_s, length_s = None, 0.0
        for batch in batches:
            if len(batch.time_s):
                first_s = batch.time_s[0] if first_s is None else first_s
                length_s = batch.time_s[-1] - first_s
                yield MotionBatch(batch.time_s - first_s, batch.acceleration_g)
        if (last_s := max(self.bite_times_s, default=0)) > length_s + _SLACK_S:
            raise DiaryError(
                f"{self.path} lasts {length_s:.0f} s, but has a bite at {last_s:.0f} s. "
                "Give times in seconds from the file's first sample."
            )


@dataclass
class _Entry:
    person: str = ""
    times_s: set[float | None] = field(default_factory=set)  # None: said to have no intake


def holds_wrist_labels(path: Path) -> bool:
    table = _table_at(path)
    try:
        return table.suffix.lower() in SUFFIXES and _find_header(table) is not None
    except DiaryError:
        return False


def read_wrist_labels(path: Path, warn: Callable[[str], None]) -> list[LabelledFile]:
    table = _table_at(path)
    if not (header := _find_header(table)):
        raise DiaryError(f"{table} needs the columns file and t. It may add person.")
    sheet, start = header
    if set(map(_heading, sheet.rows[start])) >= _TABLE_COLUMNS:
        files = _from_table(_rows(sheet, start), table.parent, warn)
    else:
        files = _from_set(_rows(sheet, start), table.parent, warn)
    if not files:
        raise DiaryError(f"{table} lists no wrist file that can be used.")
    return files


def _table_at(path: Path) -> Path:
    return path / "labels.csv" if path.is_dir() else path


def _find_header(table: Path) -> tuple[Sheet, int] | None:
    def is_header(row: Sequence[Cell]) -> bool:
        headings = set(map(_heading, row))
        return "mass_g" not in headings and (headings >= _TABLE_COLUMNS or headings >= _SET_COLUMNS)

    return find_header(read_sheets(table, None, is_header), is_header)


def _heading(cell: Cell) -> str:
    words = "_".join(re.findall(r"[a-z0-9]+", text_of(cell).lower()))
    return _HEADINGS.get(words, words)


def _rows(sheet: Sheet, start: int) -> Rows:
    return named_rows(sheet, start, _heading, (*_TABLE_COLUMNS, *_SET_COLUMNS, "person"))


def _from_table(rows: Rows, folder: Path, warn: Callable[[str], None]) -> list[LabelledFile]:
    entries: dict[Path, _Entry] = {}
    for place, cells in rows:
        entry = _entry(entries, folder, cells["file"], cells.get("person", ""), place)
        time_s = _seconds(cells, "t", place) if cells["t"] else None
        if time_s is not None and time_s in entry.times_s:
            raise DiaryError(f"{place}: this bite is listed twice.")
        entry.times_s.add(time_s)
        if None in entry.times_s and len(entry.times_s) > 1:
            raise DiaryError(
                f"{place}: {cells['file']} has bites, and a row whose empty t says it has none."
            )
    if not all(entry.person for entry in entries.values()):
        warn("Each file without a person counts as a person of its own.")
    return _files(entries, folder)


def _from_set(rows: Rows, folder: Path, warn: Callable[[str], None]) -> list[LabelledFile]:
    entries: dict[Path, _Entry] = {}
    with_intake = set()
    for place, cells in rows:
        name = f"{cells['recording']}.npz"
        entry = _entry(entries, folder, name, cells["subject"], place)
        if cells["label"] == "bite":
            span_s = (
                _seconds(cells, column, place, signed=True) for column in ("start_s", "end_s")
            )
            entry.times_s.add(bite_time_s(folder.resolve().name, *span_s))
        elif cells["label"] in INTAKE_ACTIVITIES:
            with_intake.add((folder / name).resolve())
    if untimed := {path for path in with_intake if not entries[path].times_s}:
        warn(f"Recordings of eating or drinking left out for lack of bite times: {len(untimed)}.")
    return _files({path: entry for path, entry in entries.items() if path not in untimed}, folder)


def _entry(entries: dict[Path, _Entry], folder: Path, name: str, person: str, place: str) -> _Entry:
    path = folder / name.replace("\\", "/")
    if not path.is_file():
        raise DiaryError(f"{place}: there is no wrist file {name!r} in {folder}.")
    entry = entries.setdefault(path.resolve(), _Entry())
    if person and entry.person and person != entry.person:
        raise DiaryError(f"{place}: {name} is given to both {entry.person} and {person}.")
    entry.person = entry.person or person
    return entry


def _files(entries: dict[Path, _Entry], folder: Path) -> list[LabelledFile]:
    root = folder.resolve()
    return [
        LabelledFile(
            path,
            entry.person or str(path.relative_to(root) if path.is_relative_to(root) else path),
            tuple(sorted(time_s for time_s in entry.times_s if time_s is not None)),
        )
        for path, entry in entries.items()
    ]


def _seconds(cells: dict[str, str], column: str, place: str, signed: bool = False) -> float:
    written = cells[column]
    if not re.fullmatch(r"\d+([.,]\d*)?", written.removeprefix("-") if signed else written):
        raise DiaryError(
            f"{place}: {column} is {written[:40]!r}. "
            "Write the seconds from the file's first sample, such as 83.5."
        )
    return float(written.replace(",", "."))
