"""Where a sheet's header is, and which of its columns holds what."""

from collections.abc import Sequence
from dataclasses import dataclass

from diary.errors import DiaryError
from diary.food_import.headers import (
    DENSITY_UNIT,
    FIELDS,
    GRAMS_IN,
    TEXT_FIELDS,
    UNITS_OF,
    Header,
    plain_words,
    read_header,
)
from diary.food_import.options import Options
from diary.food_import.sheets import MAX_TITLE_ROWS, Cell, Sheet, text_of

_UNIT_ROWS = 3
_MAX_HEADER_LENGTH = 300


@dataclass(frozen=True)
class Column:
    index: int
    header: Header
    unit: str


@dataclass(frozen=True)
class Layout:
    headers: Sequence[Header]
    header_row: int
    first_row: int
    text: dict[str, int]  # field to column
    main: dict[str, list[Column]]  # energy may have one in kcal, then one in kJ
    further: Sequence[Column]

    @property
    def amounts(self) -> list[Column]:
        return [*(column for columns in self.main.values() for column in columns), *self.further]

    @property
    def unread(self) -> list[str]:
        read = {*self.text.values(), *(column.index for column in self.amounts)}
        return [h.text for index, h in enumerate(self.headers) if h.text and index not in read]


def header_score(row: Sequence[Cell], options: Options) -> int:
    """How many cells read as headers; 0 unless one of them heads the foods' names or codes."""
    texts = [cell for cell in row if isinstance(cell, str) and len(cell) <= _MAX_HEADER_LENGTH]
    headers = [read_header(text) for text in texts]
    known = [h for h in headers if h.unit or any(_rank(h, f, options) is not None for f in FIELDS)]
    has_key = any(_rank(h, field, options) is not None for h in known for field in ("name", "code"))
    return len(known) if has_key and len(known) > 1 else 0


def find_layout(sheet: Sheet, options: Options) -> Layout | None:
    """None if the sheet does not list foods."""
    scores = [header_score(row, options) for row in sheet.rows[: MAX_TITLE_ROWS + 1]]
    if not any(scores):
        return None
    header_row = scores.index(max(scores))
    texts = [text_of(cell) for cell in sheet.rows[header_row]]
    first_row = header_row + 1
    for index, row in enumerate(sheet.rows[first_row : first_row + _UNIT_ROWS], start=first_row):
        if _is_unit_row(row):
            first_row = index + 1
            for column, cell in enumerate(row[: len(texts)]):
                if _is_unit(cell) and not read_header(texts[column]).unit:
                    texts[column] += f" ({text_of(cell).strip('()[]')})"
    headers = [read_header(text[:_MAX_HEADER_LENGTH]) for text in texts]

    taken: set[int] = set()
    text: dict[str, int] = {}
    main: dict[str, list[Column]] = {}
    for field in sorted(FIELDS, key=lambda field: field not in options.columns):
        chosen = _choose(sheet, headers, field, taken, options)
        taken.update(chosen)
        if chosen and field in TEXT_FIELDS:
            text[field] = chosen[0]
        elif chosen:
            main[field] = [
                Column(index, headers[index], _unit(sheet, headers[index], field, options))
                for index in chosen
            ]
    further = [
        Column(index, header, header.unit)
        for index, header in enumerate(headers)
        if index not in taken
        and header.unit in (*GRAMS_IN, "IU")
        and header.label
        and header.per_100g
    ]
    return Layout(headers, header_row, first_row, text, main, further)


def _is_unit(cell: Cell) -> bool:
    header = read_header(text_of(cell)[:_MAX_HEADER_LENGTH])
    return bool(header.unit) and not header.label


def _is_unit_row(row: Sequence[Cell]) -> bool:
    return 2 * sum(map(_is_unit, row)) >= max(1, sum(cell != "" for cell in row))


def _rank(header: Header, field: str, options: Options) -> int | None:
    if field not in options.columns:
        return header.ranks.get(field) if header.per_100g else None
    wanted = plain_words(options.columns[field])
    spellings = [plain_words(header.text), plain_words(header.label)]
    return spellings.index(wanted) if wanted in spellings else None


def _choose(
    sheet: Sheet, headers: Sequence[Header], field: str, taken: set[int], options: Options
) -> list[int]:
    ranks = {
        index: rank
        for index, header in enumerate(headers)
        if index not in taken and (rank := _rank(header, field, options)) is not None
    }
    if any(headers[index].unit for index in ranks):
        ranks = {index: rank for index, rank in ranks.items() if headers[index].unit}
    best = [index for index, rank in ranks.items() if rank == min(ranks.values())]
    units = [headers[index].unit for index in best]
    if len(set(units)) < len(units) and field != "aliases":
        first, second, *_ = (headers[index].text for index in best)
        fix = "Rename one" if first == second else f'Choose with --column "{field}={first}"'
        raise DiaryError(f'{sheet}: "{first}" and "{second}" could both be the {field}. {fix}.')
    return sorted(best, key=lambda index: headers[index].unit != "kcal")


def _unit(sheet: Sheet, header: Header, field: str, options: Options) -> str:
    unit = options.units.get(field) or ("g" if header.unit == "%" else header.unit)
    if unit is None and field not in ("energy", "sodium"):
        return DENSITY_UNIT if field == "density" else "g"
    if unit is None or unit not in UNITS_OF[field]:
        choices = " or ".join(f"--unit {field}={unit}" for unit in UNITS_OF[field][:2])
        raise DiaryError(f'{sheet}: the column "{header.text}" names no unit. Add {choices}.')
    return unit
