"""Values that no food has, and columns that are in another unit than they say."""

from collections.abc import Sequence
from statistics import median

from diary.errors import DiaryError
from diary.food_import.options import Options
from diary.food_import.rows import Reading

MAX_KCAL = 930  # pure fat, by the most generous factor in use
DENSITY_RANGE_G_ML = (0.02, 2.2)  # popcorn to salt
_MAX_GRAMS = 112  # pure starch, counted as monosaccharides
_MAX_SUM_G = 120
_MAX_SODIUM_MG = 42_000  # pure salt has 39,300
_KCAL_PER_G = {"protein_g": 4, "fat_g": 9, "carbohydrate_g": 4}
_FOODS_TO_JUDGE_SODIUM = 5


def check_units(table_name: str, foods: Sequence[Reading], options: Options) -> None:
    """A unit that the user gave is believed."""
    if "energy" not in options.units:
        _check_energy_unit(table_name, foods)
    sodium_mg = [food.values["sodium_mg"] for food in foods if food.values.get("sodium_mg")]
    if options.units.keys().isdisjoint({"sodium", "salt"}) and sodium_mg:
        if len(sodium_mg) >= _FOODS_TO_JUDGE_SODIUM and median(sodium_mg) < 0.9:
            raise DiaryError(
                f"{table_name}: half the foods have under 1 mg of sodium, so the column seems to "
                "be in g. Add --unit sodium=g, or --unit sodium=mg if it is right."
            )
        if median(sodium_mg) > _MAX_SODIUM_MG / 4 and max(sodium_mg) > _MAX_SODIUM_MG:
            raise DiaryError(
                f"{table_name}: some foods have more sodium than salt has, so the column seems "
                "to be in mg. Add --unit sodium=mg, or --unit salt=mg."
            )


def objection(food: Reading) -> str | None:
    """Why this cannot be 100 g of a food."""
    values = food.values
    kcal = values.get("kcal")
    grams = {name: value for name, value in values.items() if name.endswith("_g")}
    if kcal is not None:
        # Carbohydrate is left out of the least, since sweeteners count as it and yield nothing.
        least = 0.5 * (4 * grams.get("protein_g", 0) + 9 * grams.get("fat_g", 0)) - 10
        if kcal > MAX_KCAL * (1 - min(grams.get("water_g", 0), 100) / 100) + 25:
            water = f" with {grams['water_g']:g} g of water" if grams.get("water_g") else ""
            return f"{kcal:g} kcal{water}"
        if kcal < least:
            return f"{kcal:g} kcal, less than its protein and fat give"
    for name, value in grams.items():
        if value > _MAX_GRAMS:
            return f"{value:g} g of {name.removesuffix('_g')}"
    if (total := sum(grams.get(name, 0) for name in (*_KCAL_PER_G, "water_g"))) > _MAX_SUM_G:
        return f"{total:g} g of protein, fat, carbohydrate and water"
    if values.get("sodium_mg", 0) > _MAX_SODIUM_MG:
        return f"{values['sodium_mg']:g} mg of sodium"
    lightest, heaviest = DENSITY_RANGE_G_ML
    if not lightest <= values.get("density_g_ml", 1) <= heaviest:
        return f"a density of {values['density_g_ml']:g} g/mL"
    return None


def _check_energy_unit(table_name: str, foods: Sequence[Reading]) -> None:
    ratios = [ratio for food in foods if (ratio := _energy_over_expected(food))]
    energies = [food.values["kcal"] for food in foods if "kcal" in food.values]
    ratio = median(ratios) if ratios else 1
    mostly_impossible = sum(kcal > MAX_KCAL for kcal in energies) > len(energies) / 5
    if ratio > 3 or (not ratios and mostly_impossible):
        raise DiaryError(
            f"{table_name}: the energies are too high for kcal, and seem to be in kJ. "
            "Add --unit energy=kJ, or --unit energy=kcal if they are right."
        )
    if ratio < 1 / 3:
        raise DiaryError(
            f"{table_name}: the energies are {ratio:.0%} of what protein, fat and carbohydrate "
            "give. Add --unit energy=kcal if they are in kcal, or correct the headers' units."
        )


def _energy_over_expected(food: Reading) -> float | None:
    if not food.values.keys() >= {"kcal", *_KCAL_PER_G}:
        return None
    expected = sum(factor * food.values[name] for name, factor in _KCAL_PER_G.items())
    return food.values["kcal"] / expected if expected >= 10 else None
