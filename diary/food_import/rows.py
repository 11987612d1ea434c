"""The foods of one sheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from diary.errors import DiaryError
from diary.food_import.amounts import AmbiguousNumberError, decimal_marks, read_amount
from diary.food_import.headers import GRAMS_IN, KCAL_IN
from diary.food_import.layout import Column, Layout
from diary.food_import.options import Options
from diary.food_import.sheets import Cell, Sheet, text_of

SALT_PER_SODIUM = 2.5  # as on labels
_MAIN_NAMES = {"energy": "kcal", "sodium": "sodium_mg", "density": "density_g_ml"}
_SUM_LABEL = re.compile(r"((grand )?total[es]?|summe|sum|average|mean):?", re.IGNORECASE)
_DIGIT = re.compile(r"\d")


@dataclass
class Reading:
    """One food, before it is checked."""

    place: str
    name: str
    code: str
    aliases: list[str]
    values: dict[str, float] = field(default_factory=dict)  # named with their units
    further: dict[tuple[str, str], float] = field(default_factory=dict)  # by name and unit


def read_foods(
    sheet: Sheet, layout: Layout, options: Options, notes: list[str]
) -> Iterator[Reading]:
    mark = options.decimal_mark or decimal_mark(sheet, layout)
    unreadable: list[str] = []
    for index, row in body(sheet, layout):
        name, code, aliases = (
            text_of(row[layout.text[field]]) if field in layout.text else ""
            for field in ("name", "code", "aliases")
        )
        if not _has_amounts(row, layout):  # a group's heading, or a footnote
            continue
        if _SUM_LABEL.fullmatch(code + name):
            continue
        food = Reading(sheet.place(index), name, code, re.findall(r"[^|; ][^|;]*", aliases))
        if not name and ("name" in layout.text or not code):
            raise DiaryError(f"{food.place} has amounts but no food. Name it, or delete the row.")
        for field_name, columns in layout.main.items():
            for column in reversed(columns):  # so that the first one that is known wins
                if (amount := amount_in(row, column, mark, food.place)) is not None:
                    key = _MAIN_NAMES.get(field_name, f"{field_name}_g")
                    food.values[key] = _converted(amount, column.unit, field_name)
        for column in layout.further:
            try:
                amount = read_amount(row[column.index], mark, column.unit)
            except AmbiguousNumberError:
                raise _ambiguity(row, column, food.place) from None
            except ValueError:
                unreadable.append(_quoted(row, column, food.place))
            else:
                if amount is not None:
                    food.further.setdefault((column.header.label, column.unit), amount)
        yield food
    if unreadable:
        notes.append(
            f"Further nutrients that are not amounts count as not known ({len(unreadable):,}). "
            f"The first: {unreadable[0]}."
        )


def body(sheet: Sheet, layout: Layout) -> Iterator[tuple[int, list[Cell]]]:
    """The rows below the header, each as wide as it."""
    header = sheet.rows[layout.header_row]
    width = max(index for index, cell in enumerate(header) if cell != "") + 1
    for index, row in enumerate(sheet.rows[layout.first_row :], start=layout.first_row):
        if sheet.delimiter and any(row[len(header) :]):
            raise DiaryError(
                f"{sheet.place(index)} has more cells than the header. Put quotes around any "
                f"name or number that holds {sheet.delimiter!r}."
            )
        padded = [*row, *[""] * (len(header) - len(row))]
        if len(row) < width and _has_amounts(padded, layout):
            raise DiaryError(
                f"{sheet.place(index)} has {len(row)} cells and the header {width}. "
                "Check that the file is whole, and keep the separators of empty cells."
            )
        if padded[:width] != header[:width]:
            yield index, padded


def decimal_mark(sheet: Sheet, layout: Layout) -> str | None:
    columns = [column.index for column in layout.amounts]
    marks = decimal_marks(row[column] for _, row in body(sheet, layout) for column in columns)
    return marks.pop() if len(marks) == 1 else None


def amount_in(row: Sequence[Cell], column: Column, mark: str | None, place: str) -> float | None:
    try:
        return read_amount(row[column.index], mark, column.unit)
    except AmbiguousNumberError:
        raise _ambiguity(row, column, place) from None
    except ValueError:
        raise DiaryError(
            f"{_quoted(row, column, place)}, which is not an amount in {column.unit}. "
            "Write a number of 0 or more, or leave the cell empty if it is not known."
        ) from None


def _has_amounts(row: Sequence[Cell], layout: Layout) -> bool:
    cells = (row[column.index] for column in layout.amounts)
    if all(row[index] == "" for index in layout.text.values()):
        # CoFID has rows of tags under its header, and some tags hold digits.
        return any(isinstance(cell, float) or re.fullmatch(r"[\d.,]+", cell) for cell in cells)
    return any(isinstance(cell, float) or _DIGIT.search(cell) for cell in cells)


def _converted(amount: float, unit: str, field_name: str) -> float:
    if field_name == "energy":
        amount *= KCAL_IN[unit]
    elif field_name != "density":
        amount *= GRAMS_IN[unit] / GRAMS_IN["mg" if field_name == "sodium" else "g"]
    return round(amount, 9)


def _quoted(row: Sequence[Cell], column: Column, place: str) -> str:
    return f'{place} has "{text_of(row[column.index])[:40]}" under "{column.header.text}"'


def _ambiguity(row: Sequence[Cell], column: Column, place: str) -> DiaryError:
    return DiaryError(
        f"{_quoted(row, column, place)}, where the mark could set off decimals or thousands. "
        "Add --decimal point or --decimal comma."
    )
