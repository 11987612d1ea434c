"""The sheets of one table, joined food by food and checked."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import isclose

from diary.errors import DiaryError
from diary.food_import import fndds
from diary.food_import.layout import Layout
from diary.food_import.options import Options
from diary.food_import.plausibility import check_units, objection
from diary.food_import.rows import SALT_PER_SODIUM, Reading, read_foods
from diary.food_import.sheets import Sheet
from diary.food_table_files import FoodTable, TableRow
from diary.records import NUTRIENT_NAMES

_SALT = ("Salt", "g")


def assemble(
    name: str, sheets: Sequence[tuple[Sheet, Layout]], options: Options, notes: list[str]
) -> FoodTable:
    readings = (
        read_foods(sheet, layout, options, notes)
        for sheet, layout in sheets
        if not fndds.lists_portions(layout)
    )
    foods = [food for food in _joined(readings) if food.name]
    for food in foods:
        _take_sodium_from_salt(food)
    check_units(name, foods, options)
    foods = _plausible(foods, options, notes)
    if not any("kcal" in food.values for food in foods):
        raise DiaryError(f"{sheets[0][0]} has no food with a name and an energy below its header.")
    _note_gaps(foods, notes)

    further = list(dict.fromkeys(nutrient for food in foods for nutrient in food.further))
    places = {nutrient: place for place, nutrient in enumerate(further)}
    rows = [
        TableRow(
            name=food.name,
            code=food.code or None,
            aliases=[alias.strip() for alias in food.aliases],
            main={key: food.values[key] for key in NUTRIENT_NAMES if key in food.values},
            further={places[nutrient]: amount for nutrient, amount in food.further.items()},
            density_g_ml=food.values.get("density_g_ml"),
        )
        for food in foods
    ]
    if from_fndds := [part for part in sheets if fndds.table_name(*part)]:
        fndds.add_details(rows, from_fndds)
        if not any(fndds.lists_portions(layout) for _, layout in from_fndds):
            notes.append('For densities, import it together with "Portions and Weights".')
    files = list(dict.fromkeys(sheet.path.name for sheet, _ in sheets))
    return FoodTable(name, files, further, rows)


def _joined(sheets: Iterable[Iterable[Reading]]) -> list[Reading]:
    """Rows of different sheets are one food if they share a code or, lacking one, a name."""
    foods: list[Reading] = []
    earlier: dict[tuple[tuple[str, str], int], Reading] = {}
    for sheet in sheets:
        repeats: Counter[tuple[str, str]] = Counter()  # real tables do use a code twice
        for food in sheet:
            code, name = food.code, food.name.casefold()
            labels = [
                label
                for label in dict.fromkeys([(code, name), (code, ""), ("", name)])
                if any(label)
            ]
            repeats.update(labels)
            keys = [(label, repeats[label]) for label in labels]
            same = next((earlier[key] for key in keys if key in earlier), None)
            if same and (same.code == food.code or not (same.code and food.code)):
                _merge(same, food)
            else:
                foods.append(food)
                earlier.update({key: food for key in keys if key not in earlier})
    return foods


def _merge(food: Reading, more: Reading) -> None:
    for key in sorted(food.values.keys() & more.values.keys()):
        if not isclose(food.values[key], more.values[key], rel_tol=0.02):
            raise DiaryError(
                f"{food.place} and {more.place} give {food.name or food.code} different values "
                f"for {key}. Choose the sheets to read with --sheet, or import the files apart."
            )
    food.name, food.code = food.name or more.name, food.code or more.code
    food.aliases += more.aliases
    food.values = more.values | food.values
    food.further |= {key: value for key, value in more.further.items() if key not in food.further}


def _take_sodium_from_salt(food: Reading) -> None:
    if (salt_g := food.values.pop("salt_g", None)) is not None:
        food.values.setdefault("sodium_mg", round(1000 * salt_g / SALT_PER_SODIUM, 6))
        food.further[_SALT] = salt_g


def _plausible(foods: Sequence[Reading], options: Options, notes: list[str]) -> list[Reading]:
    judged = [(food, objection(food)) for food in foods]
    problems = [f"{food.place}: 100 g of {food.name} has {why}" for food, why in judged if why]
    if problems:
        listing = "".join(f"\n  {problem}" for problem in problems[:10])
        summary = f"{len(problems):,} of {len(foods):,} foods for impossible values:{listing}"
        if not options.skip_implausible:
            raise DiaryError(
                f"Refused {summary}\nCorrect them, give a column's true unit with --unit, "
                "or leave them out with --skip-implausible."
            )
        notes.append(f"Left out {summary}")
    return [food for food, why in judged if not why]


def _note_gaps(foods: Sequence[Reading], notes: list[str]) -> None:
    if absent := [key for key in NUTRIENT_NAMES if not any(key in food.values for food in foods)]:
        notes.append(
            f"Not known for any food: {', '.join(absent)}. "
            "If the table has them, name their columns with --column."
        )
    if without_energy := sum("kcal" not in food.values for food in foods):
        notes.append(f"Foods with no energy, which will count as unmeasured: {without_energy:,}.")
    names = Counter(food.name.casefold() for food in foods)
    if repeated := [name for name, count in names.items() if count > 1]:
        notes.append(
            f'Names on more than one row: {len(repeated):,}, such as "{repeated[0]}". '
            "Such a name finds its first row; a code finds any."
        )
