from dataclasses import replace
from json import dumps, loads

import pytest

from diary.encoding import decode_sighting, encode_sighting
from diary.errors import DiaryError
from diary.food_import.options import Options
from diary.food_import.tables import read_tables
from diary.food_table_files import FoodTable, TableRow, remove_table, store_table, table_path
from diary.food_tables import Foods
from diary.foods import default_foods, find_food
from tests.diary.builders import SIGHTING


@pytest.fixture(scope="module")
def fndds(shared_data, tmp_path_factory):
    [imported], skipped = read_tables([shared_data / "nutrients"], Options())
    assert [path.name[:7] for path in skipped] == ["density"]
    folder = tmp_path_factory.mktemp("data")
    store_table(folder, imported.table)
    return Foods(folder)


def stored(folder, *rows, name="Own"):
    store_table(folder, FoodTable(name, [], [], rows))
    return Foods(folder)


def test_without_tables_it_is_the_shipped_table(tmp_path):
    for foods in (Foods(None), Foods(tmp_path / "absent")):
        for name in ("apple", "French bread", "Milk, whole", "no such food", ""):
            assert foods.find(name) == find_food(name)
    assert not any(tmp_path.iterdir())


def test_fndds_is_read_whole(fndds):
    [table] = fndds.tables
    assert (len(table), table.nutrient_count) == (5431, 65)
    milk = fndds.find("11111000")
    assert milk.source == "USDA FNDDS 2021-2023 11111000: Milk, whole"
    assert (milk.per_100g.kcal, milk.per_100g.water_g, milk.serving_g) == (61, 88.1, 244)
    assert {("Calcium", "mg", 123), ("Fatty acid 18:1", "g", 0.694)} < set(milk.per_100g.further)
    assert fndds.find("11000000") is None  # has portions and no nutrients


def test_fndds_upgrades_the_vocabulary_and_keeps_its_shapes(fndds):
    for shipped in default_foods():
        food = fndds.find(shipped.name)
        assert len(food.per_100g.further) == 57
        assert replace(food, per_100g=shipped.per_100g, source=shipped.source) == shipped


def test_a_cup_weighs_rice_but_not_an_apple(fndds):
    assert fndds.find("56205008").density_g_ml == 0.668
    apple = fndds.match("63101000")
    assert apple.row.density_g_ml == pytest.approx(0.53, abs=0.005)
    assert apple.food.density_g_ml == find_food("apple").density_g_ml
    assert fndds.match("Banana, raw").row.density_g_ml == pytest.approx(0.63, abs=0.005)
    assert fndds.match("Snack cake, white").row.density_g_ml is None  # a cupcake is no cup
    assert fndds.find("Soft drink, cola").density_g_ml == pytest.approx(1.04, abs=0.02)


def test_a_sighting_keeps_its_further_nutrients(fndds):
    sighting = replace(SIGHTING, food=fndds.find("rice"))
    assert decode_sighting(loads(dumps(encode_sighting(sighting)))) == sighting


def test_names_codes_and_aliases(tmp_path):
    foods = stored(
        tmp_path,
        TableRow("Pomme, crue", "013", ["apple"], main={"kcal": 52}),
        TableRow("Baguette", main={"kcal": 280}, density_g_ml=0.3),
        TableRow("Pâte"),
        TableRow("Pâté"),
    )
    for name in ("pomme crue", "013", "Apples"):
        assert foods.find(name).source == "Own 013: Pomme, crue"
        assert foods.find(name).density_g_ml == find_food("apple").density_g_ml
    assert foods.find("apple").per_100g.protein_g is None
    bread = foods.find("french bread")
    assert (bread.name, bread.per_100g.kcal, bread.density_g_ml) == ("baguette", 280, 0.3)
    assert [foods.find(name).source for name in ("pâte", "PÂTÉ")] == ["Own: Pâte", "Own: Pâté"]
    assert foods.find("banana") == find_food("banana")


def test_a_row_with_no_shape_takes_that_of_its_lookalike(tmp_path):
    foods = stored(tmp_path, TableRow("Michetta", main={"kcal": 270}))
    assert foods.find("michetta").density_g_ml == 1
    roll = foods.find("michetta", lambda: "bread roll")
    assert (roll.name, roll.per_100g.kcal, roll.group) == ("Michetta", 270, "bread")


def test_a_name_outranks_a_table_row_and_a_later_import_an_earlier(tmp_path):
    stored(tmp_path, TableRow("apple"), TableRow("pear"), name="First")
    foods = stored(tmp_path, TableRow("Apple, raw"), TableRow("pear"), name="Second")
    assert (foods.find("apple").source, foods.find("pear").source) == (
        "First: apple",
        "Second: pear",
    )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: b"", "damaged"),
        (lambda content: content[:-9], "damaged"),
        (lambda content: content.replace(b'"format":1', b'"format":2'), "another version"),
    ],
)
def test_an_unusable_table_is_named_and_can_be_removed(tmp_path, spoil, cause):
    foods = stored(tmp_path, TableRow("apple"))
    path = table_path(tmp_path, "Own")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(DiaryError, match=f"{cause}.*foods remove own"):
        foods.find("apple")
    remove_table(tmp_path, "own")
    assert Foods(tmp_path).find("apple") == find_food("apple")
