import csv
from collections import Counter

import pytest

from diary.foods import DATA_FOLDER, default_foods, find_food
from diary.records import Nutrients

GROUPS = {
    "bread", "dairy", "drink", "dumpling and savoury pastry", "egg", "fish and seafood", "fruit",
    "grain", "legume", "meat", "mixed dish", "nut and seed", "potato and starchy root", "poultry",
    "salad", "sandwich", "sauce and spread", "snack", "soup", "sweet", "vegetable",
}  # fmt: skip
COOKING_METHODS = {
    None, "baked", "boiled", "cured", "deep-fried", "dried", "fried", "grilled", "pickled", "raw",
    "roasted", "smoked", "steamed", "stewed", "stir-fried", "toasted",
}  # fmt: skip


def read_rows(file_name):
    with (DATA_FOLDER / file_name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


TABLE = read_rows("usda_foods.csv")
VOCABULARY = read_rows("vocabulary.csv")
SPELLINGS = [
    (spelling, entry["name"])
    for entry in VOCABULARY
    for spelling in (entry["name"], *entry["aliases"].split("|"))
    if spelling
]


def test_every_table_row_is_found_under_its_own_name():
    assert len({row["name"] for row in TABLE}) == len(TABLE) == 3985
    for row in TABLE:
        assert find_food(row["name"]).source == f"USDA FNDDS: {row['name']}"


def test_table_values_are_grams_per_100_g():
    for row in TABLE:
        parts = [float(row[part]) for part in ("protein_g", "fat_g", "carbohydrate_g", "water_g")]
        assert min(parts) >= 0, row
        assert sum(parts) <= 103, row
        assert 0 <= float(row["kcal"]) <= 902, row


def test_vocabulary_energy_follows_from_the_macronutrients():
    for food in default_foods():
        if food.group != "drink":  # alcohol has energy and no column
            values = food.per_100g
            atwater = 4 * values.protein_g + 9 * values.fat_g + 4 * values.carbohydrate_g
            assert values.kcal == pytest.approx(atwater, rel=0.25, abs=20), food.name


def test_apple_has_the_published_values():
    apple = find_food("apple")
    assert apple.source == "USDA FNDDS: Apple, raw"
    assert apple.per_100g == Nutrients(61, 0.17, 0.15, 14.8, 2.1, 12.08, 0, 84.7)


@pytest.mark.parametrize(
    ("name", "kcal"), [("Milk, whole", 61), ("boiled egg", 143), ("rice", 129), ("banana", 97)]
)
def test_known_energy(name, kcal):
    assert find_food(name).per_100g.kcal == kcal


@pytest.mark.parametrize(
    ("name", "water_g"),
    [
        ("water", 100),
        ("olive oil", 0),
        ("Milk, whole", 88),
        ("Vodka", 66.6),  # a third is alcohol
        ("soy sauce", 71),  # a seventh is salt
    ],
)
def test_water_by_difference(name, water_g):
    assert find_food(name).per_100g.water_g == pytest.approx(water_g, abs=1)


def test_every_entry_has_a_plausible_portion():
    assert len(default_foods()) >= 900
    for food in default_foods():
        assert 0.02 <= food.density_g_ml <= 1.45, food
        assert 3 <= food.serving_g <= 600, food
        assert food.serving_g * food.per_100g.kcal / 100 <= 900, food
        if food.group in ("drink", "soup"):
            assert 0.75 <= food.density_g_ml <= 1.1, food


def test_groups_and_cooking_methods_come_from_the_fixed_sets():
    assert {food.group for food in default_foods()} == GROUPS
    assert {food.cooking_method for food in default_foods()} == COOKING_METHODS


def test_no_name_or_alias_is_listed_twice():
    counts = Counter(spelling for spelling, _ in SPELLINGS)
    assert [spelling for spelling, count in counts.items() if count > 1] == []


def test_every_name_and_alias_finds_its_own_entry():
    assert [(spelling, find_food(spelling).name) for spelling, _ in SPELLINGS] == SPELLINGS


def test_food101_classes_are_names(shared_data):
    folders = (shared_data / "photos" / "food101").glob("*/*")
    classes = {folder.name.replace("_", " ") for folder in folders if folder.is_dir()}
    assert "lobster roll sandwich" in classes
    assert classes <= {food.name for food in default_foods()}


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("  French_FRIES ", "french fries"),
        ("Crème Brûlée", "creme brulee"),
        ("Phở bò", "pho"),
        ("BÁNH MÌ", "banh mi"),
        ("hard boiled   eggs", "boiled egg"),
        ("stir fried-vegetables", "stir-fried vegetables"),
        ("Fish & Chips", "fish and chips"),
        ("shepherd\u2019s pie", "shepherd's pie"),
        ("Smørrebrød", "open sandwich"),
        ("aubergines", "eggplant"),
        ("tomatoes", "tomato"),
        ("strawberry", "strawberries"),
        ("brownies", "brownie"),
        ("club sandwiches", "club sandwich"),
        ("quiches", "quiche"),
        ("meatloaves", "meatloaf"),
    ],
)
def test_spelling_differences_are_ignored(typed, name):
    assert find_food(typed).name == name


@pytest.mark.parametrize("typed", ["", " - ", "aple", "apple and stilton", "chips", "pat", "寿司"])
def test_unknown_or_ambiguous_names_are_not_guessed(typed):
    assert find_food(typed) is None


@pytest.mark.parametrize(
    ("row_name", "group", "density_g_ml", "serving_g"),
    [
        ("Rice, brown, cooked, no added fat", "grain", 0.75, 160),  # an entry uses this row
        ("Beer, light", "drink", 1, 400),  # entries use its category
        ("Milk, whole", "drink", 1.03, 240),  # no entry uses its category
        ("Milk, fat free (skim)", "drink", 1.03, 240),
        ("Soft drink, cola, diet", "drink", 1, 240),
        ("Margarine, stick", "sauce and spread", 0.93, 10),
    ],
)
def test_a_table_row_borrows_the_portion_of_similar_foods(row_name, group, density_g_ml, serving_g):
    food = find_food(row_name.upper())
    assert (food.name, food.group) == (row_name, group)
    assert food.density_g_ml == pytest.approx(density_g_ml, abs=0.02)
    assert food.serving_g == pytest.approx(serving_g, rel=0.15)
