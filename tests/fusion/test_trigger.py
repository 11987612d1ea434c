from dataclasses import replace

from fusion.episodes import Rules
from fusion.trigger import fuse_runs
from tests.diary.builders import bites
from tests.fusion.test_meals import BITES, PERSON, look

AROUND = (-0.4, -0.2, 0.2, 0.4)


def episodes(runs, looks):
    return fuse_runs(PERSON, [tuple(run) for run in runs], looks, Rules())


def test_one_gesture_beside_a_drink_is_a_sip_and_leaves_the_plate_alone():
    (sip,) = episodes([bites(0)], [look(minute, milk=0.02, rice=0.1) for minute in AROUND])
    assert (sip.status, sip.bites, sip.sips) == ("confirmed", 0, 1)
    (milk,) = sip.dishes
    assert 0 < milk.drunk_ml < 40


def test_one_gesture_beside_an_untouched_plate_is_nothing():
    assert episodes([bites(0)], [look(minute, rice=0.1) for minute in AROUND]) == []


def test_two_bites_count_when_the_food_goes():
    looks = [look(minute, apple=0.05 if minute < 0 else 0.02) for minute in AROUND]
    (snack,) = episodes([bites(0, 0.1)], looks)
    assert (snack.status, snack.bites, snack.dishes[0].name) == ("confirmed", 2, "apple")


def test_a_doubtful_gesture_is_no_sip():
    doubtful = [replace(bites(0)[0], confidence=0.45)]
    assert episodes([doubtful], [look(minute, milk=0.02) for minute in AROUND]) == []


def test_a_meal_with_a_drink_keeps_its_bites():
    (meal,) = episodes([BITES], [look(m, rice=0.1 - 0.005 * m, milk=0.02) for m in range(11)])
    assert (meal.bites, meal.sips, meal.gestures_a_minute) == (41, 0, 4)


def test_lone_sips_do_not_add_up_to_eating_the_plate():
    looks = [look(sip + minute, milk=0.02, rice=0.1) for sip in (0, 5, 10) for minute in AROUND]
    (sips,) = episodes([bites(0), bites(5), bites(10)], looks)
    assert (sips.bites, sips.sips, [dish.name for dish in sips.dishes]) == (0, 3, ["milk"])
