from collections.abc import Collection, Sequence
from pathlib import Path

import typer

from diary.errors import DiaryError
from diary.food_import.headers import FIELDS, UNITS_OF
from diary.food_import.options import Options
from diary.food_import.tables import Imported, read_tables
from diary.food_table_files import (
    StoredTable,
    nutrient_count,
    remove_table,
    store_table,
    stored_tables,
    table_path,
)
from diary.food_tables import Foods
from diary.foods import default_foods, vocabulary_row
from diary.records import DetailedNutrients


def parse_columns(pairs: Sequence[str]) -> dict[str, str]:
    return _by_field("--column", pairs, FIELDS)


def parse_units(pairs: Sequence[str]) -> dict[str, str]:
    units = {}
    for field, given in _by_field("--unit", pairs, UNITS_OF).items():
        spellings = {unit.casefold(): unit for unit in UNITS_OF[field]}
        if given.casefold() not in spellings:
            raise DiaryError(f"--unit {field} takes {' or '.join(UNITS_OF[field])}, not {given}.")
        units[field] = spellings[given.casefold()]
    return units


def import_tables(data: Path, paths: Sequence[Path], options: Options) -> None:
    from diary.folder import open_folder

    imports, skipped = read_tables(paths, options)
    targets = [table_path(data, imported.table.name) for imported in imports]
    if len(set(targets)) < len(targets):
        raise DiaryError("Two of the tables would share a name. Import each with its own --name.")
    open_folder(data).close()  # a folder with tables and no diary would be refused later
    for file in skipped:
        typer.echo(f"Skipped {file.name}: it has no foods with their energy.", err=True)
    for imported, target in zip(imports, targets, strict=True):
        verb = "Replaced" if target.exists() else "Imported"
        store_table(data, imported.table)
        typer.echo(f"{verb} {_summary(imported)}")
        for note in (*imported.notes, *_vocabulary_notes(StoredTable(target))):
            typer.echo(note)


def list_tables(data: Path) -> None:
    tables = stored_tables(data)
    for table in tables:
        typer.echo(
            f"{table.name}: {_size(len(table), table.nutrient_count)}, "
            f"imported {table.imported_at.astimezone():%Y-%m-%d %H:%M}"
        )
        for file in table.files:
            typer.echo(f"  {file}")
    if not tables:
        typer.echo("No imported tables. The shipped one is in use.")


def show(data: Path, name: str) -> None:
    match = Foods(data).match(name)
    if match is None:
        raise DiaryError(f"No table has a food with the name, alias or code {name!r}.")
    food, row = match.food, match.row
    typer.echo(f"{food.name}\nSource: {food.source}")
    typer.echo(f"Density: {food.density_g_ml:.2f} g/mL ({match.density_basis})")
    if row and row.density_g_ml and row.density_g_ml != food.density_g_ml:
        typer.echo(f"  not used: {row.density_g_ml:.2f} g/mL by {row.density_measure}")
    typer.echo(f"Usual serving: {food.serving_g:g} g\nPer 100 g:")
    for key, amount in food.per_100g.main_values().items():
        label, _, unit = key.rpartition("_")
        _print_amount(label or "energy", unit, amount)
    if isinstance(food.per_100g, DetailedNutrients):
        for nutrient in food.per_100g.further:
            _print_amount(*nutrient)


def remove(data: Path, name: str) -> None:
    remove_table(data, name)
    typer.echo(f"Removed {name}. Meals already analysed keep their values.")


def _by_field(option: str, pairs: Sequence[str], fields: Collection[str]) -> dict[str, str]:
    values = {}
    for pair in pairs:
        field, _, value = (part.strip() for part in pair.partition("="))
        if field.lower() not in fields or not value:
            raise DiaryError(f"{option} {pair}: write FIELD=..., with one of {', '.join(fields)}.")
        values[field.lower()] = value
    return values


def _summary(imported: Imported) -> str:
    table = imported.table
    densities = sum(row.density_g_ml is not None for row in table.rows)
    size = _size(len(table.rows), nutrient_count(table))
    headline = f"{table.name}: {size} per 100 g, {densities:,} with a density."
    return "\n".join([headline, *(f"  {f:<13}{text}" for f, text in imported.columns.items())])


def _size(foods: int, nutrients: int) -> str:
    counts = {"food": foods, "nutrient": nutrients}
    return ", ".join(f"{n:,} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items())


def _vocabulary_notes(table: StoredTable) -> list[str]:
    """A table's "White rice" is often raw, whereas the vocabulary's is cooked."""
    covered, surprises = 0, []
    for food in default_foods():
        if row := table.row(food.name) or table.row(vocabulary_row(food.name) or food.name):
            covered += 1
            old, new = food.per_100g.kcal, row.main.get("kcal")
            if old is not None and new is not None and max(old, new) > 2 * min(old, new) + 20:
                surprises.append(f"{food.name} ({new:.0f} kcal, was {old:.0f})")
    notes = [f"It covers {covered:,} of the {len(default_foods()):,} names used without a menu."]
    if surprises:
        notes.append(f"Check that these are as eaten, not raw or dry: {', '.join(surprises)}.")
    return notes


def _print_amount(label: str, unit: str, amount: float | None) -> None:
    typer.echo(f"  {label:<40} {'not known' if amount is None else f'{amount:g} {unit}'}")
