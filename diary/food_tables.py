"""Names to foods: from the imported tables where they have the food, else the shipped one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from diary.food_table_files import StoredTable, TableRow, stored_tables
from diary.foods import find_food, food_of_row, vocabulary_row
from diary.records import Food

# These lie on a plate as they lie in a cup. An apple, a steak or a slice of bread does not.
_POURED_OR_HEAPED = frozenset(
    ("drink", "soup", "sauce and spread", "grain", "legume", "nut and seed", "snack", "mixed dish")
)
_OWN_ESTIMATE = "Bitelog's estimate for this food as served"
_BORROWED_ESTIMATE = "Bitelog's estimate for similar foods as served"


@dataclass(frozen=True)
class Match:
    food: Food
    density_basis: str
    row: TableRow | None  # None for shipped values


class Foods:
    """Reads the tables at the first look-up, and writes nothing."""

    def __init__(self, data_folder: Path | None) -> None:
        self._data_folder = data_folder

    @cached_property
    def tables(self) -> list[StoredTable]:
        return stored_tables(self._data_folder) if self._data_folder else []

    def find(self, name: str, looks_like: Callable[[], str] | None = None) -> Food | None:
        """`looks_like` names a shipped food. It lends its shape to a row that has none."""
        match = self.match(name, looks_like)
        return match.food if match else None

    def match(self, name: str, looks_like: Callable[[], str] | None = None) -> Match | None:
        shipped, row_name = find_food(name), vocabulary_row(name)
        entry = shipped if row_name else None
        for label in filter(None, (name, shipped.name if shipped else None, row_name)):
            for table in self.tables:
                if row := table.row(label):
                    return _from_row(table, row, entry, looks_like)
        if shipped is None:
            return None
        return Match(shipped, _OWN_ESTIMATE if entry else _BORROWED_ESTIMATE, None)


def _from_row(
    table: StoredTable, row: TableRow, entry: Food | None, looks_like: Callable[[], str] | None
) -> Match:
    per_100g = table.per_100g(row)
    source = f"{table.name} {row.code}: {row.name}" if row.code else f"{table.name}: {row.name}"
    if entry:
        food, basis = replace(entry, per_100g=per_100g, source=source), _OWN_ESTIMATE
    elif relative := _relative(row, looks_like):
        food = replace(relative, name=row.name, per_100g=per_100g, source=source)
        basis = f"Bitelog's estimate for {relative.name!r} as served"
    else:
        food = food_of_row(row.name, row.category, per_100g, source)
        basis = _BORROWED_ESTIMATE if row.category else "a default: the table gives none"
    if row.serving_g and not entry:
        food = replace(food, serving_g=row.serving_g)
    measure_fits = not entry and food.group in _POURED_OR_HEAPED
    if row.density_g_ml and (row.density_measure is None or measure_fits):
        food = replace(food, density_g_ml=row.density_g_ml)
        basis = f"the weight of {row.density_measure}" if row.density_measure else "the table"
    return Match(food, basis, row)


def _relative(row: TableRow, looks_like: Callable[[], str] | None) -> Food | None:
    for name in (row.name, *row.aliases):
        if food := find_food(name):
            return food
    return find_food(looks_like()) if looks_like and not row.category else None
