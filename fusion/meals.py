"""A sitting's gestures and captures become episodes with dishes."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from diary.identity import record_id
from diary.records import Amount, Dish, Episode, Food, GestureKind, Look, Status
from fusion import amounts
from fusion.episodes import Eating, Gestures, Rules, confirm, span_of
from fusion.tracks import Glimpse, Track, follow_dishes
from vision.gate import Scene
from vision.portions import Portion, method_of, portion
from vision.recogniser import SURE

USABLE = 0.5  # of the quality of the rig's best look


def fuse_sitting(
    participant_id: UUID, bouts: Sequence[Gestures], looks: Sequence[Look], rules: Rules
) -> list[Episode]:
    food_seen = [look.capture.taken_at for look in looks if look.analysis.scene == Scene.FOOD]
    episodes = []
    for eating in confirm(bouts, food_seen, rules):
        span, around = span_of(eating.gestures), span_of(eating.with_fringe, rules.margin)
        own = [look for look in looks if around.start <= look.capture.taken_at <= around.end]
        kinds = Counter(gesture.kind for gesture in eating.gestures)
        episodes.append(
            Episode(
                id=record_id("episode", participant_id, span.start),
                participant_id=participant_id,
                start=span.start,
                end=span.end,
                status=Status.CONFIRMED if eating.confirmed else Status.UNCONFIRMED,
                bites=kinds[GestureKind.BITE],
                sips=kinds[GestureKind.SIP],
                dishes=_dishes(eating, own) if eating.confirmed else (),
            )
        )
    return episodes


def _dishes(eating: Eating, looks: Sequence[Look]) -> tuple[Dish, ...]:
    times = [gesture.at for gesture in eating.with_fringe]
    progress = amounts.Progress(times)
    tracks = follow_dishes(_usable(looks))
    served = [amounts.as_served(track, progress) for track in tracks]
    foods = [_food(track) for track in tracks]
    volumes_ml = [amounts.served_volume_ml(glimpses) for glimpses in served]
    portions = [
        portion(volume_ml, food.density_g_ml, food.serving_g) if food else None
        for food, volume_ml in zip(foods, volumes_ml, strict=True)
    ]
    guess = amounts.share_guessed_eaten(len(times), sum(p.mass_g for p in portions if p))
    # The look that shows most dishes as served is the meal's picture.
    shown = Counter(glimpse.capture.id for glimpses in served for glimpse in glimpses)

    def merit(glimpse: Glimpse) -> tuple[int, float]:
        return shown[glimpse.capture.id], glimpse.look.analysis.quality

    pictures = [max(glimpses, key=merit) for glimpses in served]
    dishes = []
    for index in sorted(range(len(tracks)), key=lambda i: merit(pictures[i]), reverse=True):
        food, candidates = foods[index], tracks[index].candidates()
        seen = amounts.share_seen_eaten(tracks[index], looks, progress)
        served_g = _part(portions[index], Amount(1, 1, 1))
        eaten_g = _part(portions[index], seen or guess)
        dishes.append(
            Dish(
                candidates=candidates,
                sure=candidates[0].probability >= SURE,
                capture_id=pictures[index].capture.id,
                outline=pictures[index].outline,
                method=method_of(volumes_ml[index]),
                served_g=served_g,
                eaten_g=eaten_g,
                leftovers_seen=seen is not None,
                nutrients=food.per_100g.scaled(eaten_g.value / 100) if food and eaten_g else None,
                nutrient_source=food.source if food else None,
            )
        )
    return tuple(dishes)


def _usable(looks: Sequence[Look]) -> list[Look]:
    looks = [look for look in looks if look.analysis.sightings]
    best: dict[str, float] = {}
    for look in looks:
        best[look.capture.rig] = max(best.get(look.capture.rig, 0), look.analysis.quality)
    return [look for look in looks if look.analysis.quality >= USABLE * best[look.capture.rig]]


def _food(track: Track) -> Food | None:
    name = track.candidates()[0].name
    return next(g.sighting.food for g in track.glimpses if g.sighting.candidates[0].name == name)


def _part(whole: Portion | None, share: Amount) -> Amount | None:
    if whole is None:
        return None
    return Amount(whole.mass_g * share.value, whole.low_g * share.low, whole.high_g * share.high)
