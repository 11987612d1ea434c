from playwright.sync_api import expect

from diary.store import Diary
from sensors.simulation.day import MEALS
from sensors.simulation.meals import MENUS
from tests.bitelog.commands import printed_link


def test_the_demo_link_logs_in_to_simulated_meals_in_a_folder_of_their_own(tmp_path, page):
    with printed_link(tmp_path / "data", "demo") as link:
        page.goto(link)
        expect(page.locator("body")).to_contain_text("simulated", ignore_case=True)
        meals = page.locator(".meal[data-status=confirmed]")
        expect(meals).to_have_count(len(MEALS))
        expect(page.locator(".meal[data-status=unconfirmed]")).to_have_count(1)
        meals.nth(1).click()
        expect(page.locator("body")).to_contain_text("simulated", ignore_case=True)
        expect(page.locator(".dish")).to_have_count(len(MENUS["lunch"]))
        broccoli = page.locator(".dish", has=page.get_by_role("heading", name="broccoli"))
        expect(broccoli).to_contain_text("measured from depth")
        expect(broccoli).to_contain_text("leftovers seen")
    assert not (tmp_path / "data").exists()


def test_serving_a_simulated_diary_prints_a_link_that_logs_in(tmp_path):
    with Diary(tmp_path) as diary:
        diary.mark_simulated()
    with printed_link(tmp_path, "serve") as link:
        assert "/demo/" in link
