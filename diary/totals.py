"""Sums over dishes and days. What is not known stays out of a sum; an empty sum is None."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from diary.days import ONE_DAY, day_of, day_span
from diary.energy import energy_kcal
from diary.records import (
    NUTRIENT_NAMES,
    Amount,
    Dish,
    Episode,
    Nutrients,
    Participant,
    Span,
    Status,
)
from diary.spans import clipped, total_hours
from diary.store import Diary


@dataclass(frozen=True)
class Totals:
    nutrients: Nutrients
    kcal: Amount | None
    eaten_g: Amount | None
    drunk_ml: float | None
    unmeasured_items: int  # foods whose energy is not known, so the sums are too low


@dataclass(frozen=True)
class Day:
    date: date
    span: Span
    episodes: Sequence[Episode]  # those that start in it
    recorded: Sequence[Span]
    worn: Sequence[Span]

    @property
    def hours_recorded(self) -> float:
        return total_hours(self.recorded)

    @property
    def hours_worn(self) -> float:
        return total_hours(self.worn)

    @property
    def totals(self) -> Totals:
        confirmed = self.with_status(Status.CONFIRMED)
        return totals_of([dish for episode in confirmed for dish in episode.dishes])

    @property
    def unmeasured_meals(self) -> int:
        """Confirmed meals that are missing from the totals, in whole or in part."""
        return sum(
            not episode.dishes or totals_of(episode.dishes).unmeasured_items > 0
            for episode in self.with_status(Status.CONFIRMED)
        )

    def with_status(self, status: Status) -> list[Episode]:
        return [episode for episode in self.episodes if episode.status == status]


def disclosed_dishes(episode: Episode) -> tuple[Dish, ...]:
    return () if episode.status == Status.WITHHELD else episode.dishes


def totals_of(dishes: Sequence[Dish]) -> Totals:
    known = [dish.nutrients for dish in dishes if dish.nutrients]
    sums = (_sum(getattr(nutrients, name) for nutrients in known) for name in NUTRIENT_NAMES)
    energies = [_energy_kcal(dish) for dish in dishes]
    return Totals(
        nutrients=Nutrients(*sums),
        kcal=sum_amounts(energies),
        eaten_g=sum_amounts(dish.eaten_g for dish in dishes),
        drunk_ml=_sum(dish.drunk_ml for dish in dishes),
        unmeasured_items=energies.count(None),
    )


def read_day(diary: Diary, participant: Participant, day: date) -> Day:
    span = day_span(day, participant.timezone)
    episodes = [e for e in diary.episodes(participant, span) if span.start <= e.start < span.end]
    recorded, worn = diary.recorded_spans(participant, span), diary.worn_spans(participant, span)
    return Day(day, span, episodes, recorded, worn)


def days_with_data(
    episodes: Iterable[Episode], recorded: Iterable[Span], worn: Iterable[Span], timezone: str
) -> Iterator[Day]:
    episodes_on: defaultdict[date, list[Episode]] = defaultdict(list)
    for episode in episodes:
        episodes_on[day_of(episode.start, timezone)].append(episode)
    recorded_on, worn_on = _by_day(recorded, timezone), _by_day(worn, timezone)
    for day in sorted(episodes_on.keys() | recorded_on.keys()):
        yield Day(day, day_span(day, timezone), episodes_on[day], recorded_on[day], worn_on[day])


def _by_day(spans: Iterable[Span], timezone: str) -> defaultdict[date, list[Span]]:
    spans_on: defaultdict[date, list[Span]] = defaultdict(list)
    for span in spans:
        day = day_of(span.start, timezone)
        while (bounds := day_span(day, timezone)).start < span.end:
            spans_on[day] += clipped([span], bounds)
            day += ONE_DAY
    return spans_on


def _energy_kcal(dish: Dish) -> Amount | None:
    if dish.nutrients is None or (kcal := dish.nutrients.kcal) is None:
        return None
    return energy_kcal(kcal, dish.eaten_g) if dish.eaten_g else Amount(kcal, kcal, kcal)


def _sum(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def sum_amounts(amounts: Iterable[Amount | None]) -> Amount | None:
    """Ranges add up in full, since the errors within one picture tend to go the same way."""
    known = [amount for amount in amounts if amount]
    if not known:
        return None
    return Amount(
        sum(amount.value for amount in known),
        sum(amount.low for amount in known),
        sum(amount.high for amount in known),
    )
