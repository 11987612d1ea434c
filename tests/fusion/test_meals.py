"""Ten minutes of bites, and looks described as {dish: share of the picture}."""

import zlib
from dataclasses import replace
from uuid import uuid4

import numpy as np
import pytest

from diary.foods import find_food
from diary.records import Amount, Analysis, Candidate, Capture, CaptureState, Look, Sighting
from fusion.episodes import Rules
from fusion.meals import fuse_sitting
from tests.diary.builders import OUTLINE, at, bites

PERSON = uuid4()
BITES = tuple(bites(*np.arange(0, 10.1, 0.25)))


def sighting(dish, area, volume_ml=None, called=None):
    appearance = np.random.default_rng(zlib.crc32(dish.encode())).integers(-127, 127, 64, np.int8)
    name = called or dish
    food = find_food(name)
    mass_g = volume_ml and volume_ml * food.density_g_ml
    return Sighting(
        (Candidate(name, 0.8),),
        OUTLINE,
        area,
        volume_ml,
        appearance.tobytes(),
        food,
        mass_g and Amount(mass_g, mass_g / 1.3, mass_g * 1.3),
        "depth" if volume_ml else "usual_serving",
        None,
    )


def look(minute, *sightings, rig="worn", scene=None, quality=0.9, **areas):
    sightings += tuple(sighting(dish, area) for dish, area in areas.items())
    capture = Capture(uuid4(), PERSON, rig, at(minute), "", 640, 480, CaptureState.ANALYSED)
    return Look(capture, Analysis(scene or "food", quality, sightings, "v1"))


def dishes(looks):
    ordered = sorted(looks, key=lambda one: one.capture.taken_at)
    (meal,) = fuse_sitting(PERSON, [BITES], ordered, Rules())
    return {dish.name: dish for dish in meal.dishes}


def eaten_share(dish):
    return dish.eaten_g.value / dish.served_g.value


def test_a_dish_seen_thirty_times_under_flickering_names_counts_once():
    names = ["rice", "couscous", "rice"] * 10
    found = dishes(look(n / 3, sighting("rice", 0.1, called=name)) for n, name in enumerate(names))
    assert list(found) == ["rice"]
    assert found["rice"].served_g.value == find_food("rice").serving_g
    assert found["rice"].method == "usual_serving"


def test_a_stray_region_is_no_dish_and_a_late_dessert_is():
    looks = [look(minute, rice=0.1) for minute in range(7)] + [look(2.5, rice=0.1, tofu=0.01)]
    looks += [look(minute, rice=0.1, apple=0.05) for minute in range(7, 11)]
    assert set(dishes(looks)) == {"rice", "apple"}


def test_two_rigs_see_one_dish_and_depth_measures_it():
    looks = [look(minute, rice=0.1) for minute in range(11)]
    looks += [look(m, sighting("rice", 0.3, ml), rig="table") for m, ml in ((-1, 200), (10.5, 50))]
    (rice,) = dishes(looks).values()
    assert (rice.method, rice.leftovers_seen) == ("depth", True)
    assert rice.served_g.value == pytest.approx(200 * find_food("rice").density_g_ml)
    assert eaten_share(rice) == pytest.approx(0.75)
    assert rice.nutrients.kcal == pytest.approx(
        find_food("rice").per_100g.kcal * rice.eaten_g.value / 100
    )


def test_untouched_food_is_not_eaten():
    found = dishes(look(m, rice=0.2 - 0.015 * m, bread=0.05) for m in range(11))
    assert found["bread"].eaten_g.value == 0
    assert eaten_share(found["rice"]) > 0.6


def test_a_look_before_the_last_bites_shows_no_leftovers():
    rice = dishes(look(minute, rice=0.1) for minute in range(8))["rice"]
    assert not rice.leftovers_seen
    assert rice.eaten_g.low < rice.eaten_g.value / 2


def test_out_of_view_is_not_eaten_but_dwindled_and_gone_is():
    looks = [look(m, rice=0.2 - 0.03 * m, bread=0.05) for m in range(7)]
    found = dishes([*looks, look(10.5, scene="tableware")])
    assert not found["bread"].leftovers_seen
    assert found["rice"].leftovers_seen
    assert eaten_share(found["rice"]) == 1


def test_blurred_looks_neither_name_nor_illustrate():
    sharp = [look(minute, rice=0.1) for minute in (0, 5, 10)]
    found = dishes(sharp + [look(m + 0.1, soup=0.3, quality=0.1) for m in range(10)])
    assert list(found) == ["rice"]
    assert found["rice"].capture_id == sharp[0].capture.id


def test_a_food_without_facts_has_unknown_amounts_not_zero():
    unknown = replace(sighting("dish 7", 0.1), food=None)
    (dish,) = dishes(look(minute, unknown) for minute in range(11)).values()
    assert (dish.served_g, dish.eaten_g, dish.nutrients) == (None, None, None)


def test_a_piece_that_comes_off_a_dish_is_still_that_dish():
    whole, other = (np.frombuffer(sighting(d, 0).appearance, np.int8) for d in ("steak", "pecans"))
    between = (0.48 * whole + 0.52 * other).astype(np.int8).tobytes()
    piece = replace(sighting("pecans", 0.02), appearance=between)
    looks = [look(minute, steak=0.1) for minute in range(5)]
    looks += [look(minute, piece, steak=0.03) for minute in range(5, 11)]
    (steak,) = dishes(looks).values()
    assert eaten_share(steak) == pytest.approx(0.5)
