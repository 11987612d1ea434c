"""Files to grids of cells."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from diary.errors import DiaryError

MAX_FILE_MB = 100
MAX_UNPACKED_MB = 1_000
MAX_ROWS = 200_000
MAX_CELLS = 20_000_000
MAX_TITLE_ROWS = 50
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*WORKBOOK_SUFFIXES, ".csv", ".tsv", ".txt")

Cell = str | float
_DELIMITERS = ",;\t|"
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\x1a]")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19\x1b]")
_TOO_LARGE = "Keep only the foods and columns that the study needs."


@dataclass(frozen=True)
class Sheet:
    path: Path
    name: str | None  # None for a text file
    rows: Sequence[Sequence[Cell]]
    delimiter: str | None = None

    def __str__(self) -> str:
        return f'{self.path.name}, sheet "{self.name}"' if self.name else self.path.name

    def place(self, row_index: int) -> str:
        return f"{self}, row {row_index + 1}"


def text_of(cell: Cell) -> str:
    """A code that a spreadsheet holds as a number loses its ".0"."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def read_sheets(
    path: Path, encoding: str | None, header_score: Callable[[Sequence[str]], int]
) -> list[Sheet]:
    """Of the ways to split a text file, the one that gives the best header is taken."""
    try:
        if not path.is_file():
            raise DiaryError(f"There is no file {path}. Name a CSV or xlsx file, or a folder.")
        if path.stat().st_size > MAX_FILE_MB * 1_000_000:
            raise DiaryError(f"{path} is larger than {MAX_FILE_MB} MB. {_TOO_LARGE}")
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            return _workbook_sheets(path)
        return [_text_sheet(path, encoding, header_score)]
    except OSError as error:
        raise DiaryError(f"Cannot read {path}: {error.strerror or error}.") from error


def _workbook_sheets(path: Path) -> list[Sheet]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MB * 1_000_000:
                    raise DiaryError(f"{path} unpacks to over {MAX_UNPACKED_MB:,} MB. {_TOO_LARGE}")
        sheets = []
        with CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                _limit_rows(path, sheet.total_height)
                if sheet.total_height * sheet.total_width > MAX_CELLS:
                    raise DiaryError(
                        f'{path}: the sheet "{name}" spans over {MAX_CELLS:,} cells. '
                        "Delete any stray cell far from the table."
                    )
                rows = sheet.to_python(skip_empty_area=False)  # keeps the row numbers true
                sheets.append(Sheet(path, name, [list(map(_cell, row)) for row in rows]))
        return sheets
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DiaryError(
            f"Cannot open {path} as a workbook ({error}). Save it again as xlsx, with no password."
        ) from error


def _text_sheet(
    path: Path, encoding: str | None, header_score: Callable[[Sequence[str]], int]
) -> Sheet:
    wrong_encoding = (
        f'{path} is not {encoding or "UTF-8"} text. Save it as "CSV UTF-8", or name its '
        "encoding, such as --encoding cp1252 or --encoding utf-16."
    )
    try:
        text = path.read_text(encoding or "utf-8-sig")
    except UnicodeError as error:
        raise DiaryError(wrong_encoding) from error
    except LookupError as error:
        raise DiaryError(f"There is no encoding {encoding!r}. Try cp1252 or utf-16.") from error
    if _CONTROL_CHARACTER.search(text):  # UTF-16 can be valid UTF-8, with NULs between letters
        raise DiaryError(wrong_encoding)
    _limit_rows(path, text.count("\n"))
    text = _INVISIBLE.sub("", text)

    def best_header(delimiter: str) -> int:
        opening = islice(_split(path, text, delimiter, strict=False), MAX_TITLE_ROWS + 1)
        return max(map(header_score, opening), default=0)

    delimiter = max(_DELIMITERS, key=best_header)
    is_table = best_header(delimiter) > 0
    return Sheet(path, None, list(_split(path, text, delimiter, strict=is_table)), delimiter)


def _split(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    last_good_line = 0
    try:
        for row in reader:
            yield [" ".join(cell.split()) for cell in row]
            last_good_line = reader.line_num
    except csv.Error as error:
        if strict:
            raise DiaryError(
                f"{path.name}, line {last_good_line + 1}: a quote is left open or is out of place "
                f"({error}). Close it, and double any quote inside a quoted cell."
            ) from error


def _limit_rows(path: Path, count: int) -> None:
    if count > MAX_ROWS:
        raise DiaryError(f"{path} has more than {MAX_ROWS:,} rows. {_TOO_LARGE}")


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return " ".join(_INVISIBLE.sub("", str(value)).split())
