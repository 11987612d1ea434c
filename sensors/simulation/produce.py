"""Fruit and vegetables, life-sized. Each function paints one serving on an empty relief."""

import numpy as np

from sensors.simulation.relief import Relief, dome, field, mix, ramp, spread


def peas(food: Relief) -> None:
    rng = food.rng
    radius_mm = rng.uniform(38, 45)
    for share, rest_mm in ((1.0, 4), (0.8, 10), (0.5, 16)):
        count = int((radius_mm * share / 4.7) ** 2)
        pea = food.pieces(spread(rng, count, radius_mm * share, 1.1), 4.9, 4.4)
        colour = mix((62, 128, 22), (118, 172, 38), pea.each(rng.random(count)))
        top_mm = rest_mm + pea.each(rng.uniform(-1, 1, count)) + 4.5 * dome(pea.radius)
        food.lay(pea, pea.radius < 1, top_mm, colour, 0.9)


def blueberries(food: Relief) -> None:
    rng = food.rng
    radius_mm = rng.uniform(36, 43)
    for share, rest_mm in ((1.0, 6), (0.62, 15)):
        count = int((radius_mm * share / 7.4) ** 2)
        berry = food.pieces(spread(rng, count, radius_mm * share, 1.0), 7.8, 7.4, size_spread=0.14)
        off_centre = berry.along - berry.each(rng.uniform(0, 0.8, count))
        points = 1 + 0.16 * np.cos(5 * np.arctan2(berry.across, off_centre))
        crown = np.hypot(off_centre, berry.across) / points
        bloom = berry.each(rng.uniform(0.45, 0.9, count)) + 0.16 * berry.sample(food.noise(3))
        colour = mix((30, 32, 66), (92, 114, 168), bloom - 0.3 * berry.radius**3)
        colour = mix(colour, (18, 16, 34), ramp(crown, 0.31, 0.2))
        relief_mm = 0.8 * ramp(crown, 0.45, 0.3) - 1.8 * ramp(crown, 0.3, 0.15)
        food.lay(
            berry, berry.radius < 1, rest_mm + 7 * dome(berry.radius) + relief_mm, colour, 0.12
        )


def strawberries(food: Relief) -> None:
    rng = food.rng
    count = int(rng.integers(5, 7))
    around = np.arange(count) * 2 * np.pi / count
    centres = 5.6 * count * np.stack([np.cos(around), np.sin(around)], axis=1)
    turns = around + np.pi + rng.normal(0, 0.45, count)
    berry = food.pieces(centres, 30, 24, turns)
    along, across = berry.along * 1.42, berry.across * 1.45  # the rest is room for leaves
    radius = np.hypot(along, across / np.clip(0.92 - 0.34 * along, 0.3, 1.12))
    wrapped = np.arcsin(np.clip(across, -1, 1))
    first, second = along * 3.2 + wrapped * 2.4, along * 3.2 - wrapped * 2.4
    seed = np.hypot(first % 1 - 0.5, second % 1 - 0.5)
    colour = mix(
        (196, 16, 26), (232, 58, 40), 0.3 - 0.4 * along + 0.15 * berry.sample(food.noise(6))
    )
    colour = mix(colour, (150, 8, 16), 0.7 * ramp(seed, 0.4, 0.2))
    colour = mix(colour, (236, 196, 96), ramp(seed, 0.22, 0.1))
    top_mm = 10 + 15 * dome(radius) - 0.45 * ramp(seed, 0.45, 0.1)
    food.lay(berry, radius < 1, top_mm, colour, 0.7)
    stalk = np.hypot(along + 0.9, across * 0.8)
    lobes = np.abs(np.sin(4 * np.arctan2(across, along + 0.9) + berry.each(rng.random(count) * 3)))
    green = mix((112, 160, 58), (44, 100, 32), stalk * 1.2 + 0.5 * lobes)
    leaf_mm = np.maximum(top_mm + 1, 19 - 10 * stalk) + 1 - lobes
    food.lay(berry, stalk < 0.62 - 0.4 * lobes, leaf_mm, green, 0.15)


def broccoli(food: Relief) -> None:
    rng = food.rng
    count = int(rng.integers(5, 7))
    around = np.arange(count) * 2 * np.pi / (count - 1) + rng.normal(0, 0.1, count)
    heads = 33 * np.stack([np.cos(around), np.sin(around)], axis=1)
    heads[-1] = 0
    turns = around + rng.normal(1.5, 0.4, count)
    forward = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    rests_mm = np.append(np.full(count - 1, 9.0), 19)
    for fan in (-0.45, 0.45, 0):
        branch = np.stack([np.cos(turns + fan), np.sin(turns + fan)], axis=1)
        stalk = food.pieces(heads + 25 * forward - 13 * branch, 17, 4.8, turns + fan)
        colour = mix(
            (178, 208, 108), (98, 156, 56), 0.4 - 0.5 * stalk.along + 0.3 * stalk.across**2
        )
        inside = (np.abs(stalk.along) < 1) & (np.abs(stalk.across) < 1)
        top_mm = stalk.each(rests_mm) + 2 + 5 * dome(np.abs(stalk.across))
        food.lay(stalk, inside, top_mm, colour, 0.3)
    buds = food.noise(1.1)
    for head, ahead, rest_mm in zip(heads, forward, rests_mm, strict=True):
        offsets = spread(rng, 20, 15.5, 1.0)
        offsets = offsets[offsets @ ahead < 6]
        tuft = food.pieces(head + offsets, 5.8, 5.4, size_spread=0.25)
        bud = tuft.sample(buds)
        crest_mm = tuft.each(rest_mm + 10 * dome(np.hypot(*offsets.T) / 18))
        colour = mix((30, 78, 30), (104, 156, 58), 0.55 + 0.26 * bud - 0.25 * tuft.radius**2)
        top_mm = crest_mm + 4 * dome(tuft.radius) + 0.45 * bud
        food.lay(tuft, tuft.radius + 0.1 * bud < 1, top_mm, colour, 0.08)


def carrots(food: Relief) -> None:
    """Baby carrots, lying roughly side by side in two layers."""
    rng = food.rng
    for count, rest_mm, heading in ((6, 6, 0.0), (3, 16, rng.uniform(0.4, 0.8))):
        side_mm = (np.arange(count) - (count - 1) / 2) * (14 if count > 3 else 18)
        centres = np.outer(side_mm, (-np.sin(heading), np.cos(heading)))
        centres[:, 0] += rng.normal(0, 6, count)
        turns = heading + rng.normal(0, 0.13, count) + np.pi * rng.integers(0, 2, count)
        root = food.pieces(centres, 30, 6.8, turns)
        radius = np.sqrt((root.across / (1 - 0.2 * root.along)) ** 2 + root.along**12)
        phase = root.each(rng.uniform(0, 9, count)) + 0.5 * root.sample(food.noise(5))
        rings = ramp(np.sin(root.along * 29 + phase) * np.sin(root.along * 11 + phase), 0.5, 1)
        colour = mix((238, 104, 16), (250, 138, 38), 0.5 + 0.2 * root.sample(food.noise(4)))
        colour = mix(colour, (252, 178, 112), 0.4 * rings)
        food.lay(root, radius < 1, rest_mm + 6.5 * dome(radius) - 0.25 * rings, colour, 0.2)


def orange_slices(food: Relief) -> None:
    rng = food.rng
    count = int(rng.integers(3, 5))
    centres = np.stack([np.linspace(-28, 28, count), rng.normal(0, 5, count)], axis=1)
    wheel = food.pieces(centres, 33, 33, rng.normal(0, 0.2, count), size_spread=0.05)
    radius = wheel.radius
    angle = wheel.angle + 0.09 * np.sin(3 * wheel.angle) + wheel.each(rng.uniform(0, 6, count))
    to_membrane = np.abs(np.sin(5 * angle)) * radius / 5
    pulp = wheel.sample(food.noise(1.5))
    streaks = np.sin(angle * 47 + 2 * wheel.sample(food.noise(4)))
    colour = mix((248, 132, 8), (255, 182, 44), 0.45 + 0.14 * pulp + 0.14 * streaks)
    pith = np.maximum(ramp(to_membrane, 0.026, 0) * 0.8, ramp(radius, 0.13, 0.06))
    pith = np.maximum(pith, ramp(radius + 0.05 * ramp(to_membrane, 0.09, 0), 0.82, 0.87))
    colour = mix(mix(colour, (255, 234, 178), pith), (246, 134, 10), ramp(radius, 0.9, 0.95))
    lean = wheel.each(np.arange(count) > 0)
    top_mm = 7 + lean * (6.5 - 7 * wheel.along) + 0.1 * pulp * (1 - pith)
    food.lay(wheel, radius < 1, top_mm - 1.5 * ramp(radius, 0.95, 1), colour, 0.4)


def banana(food: Relief) -> None:
    rng = food.rng
    bend_mm, half_length_mm = rng.uniform(85, 105), rng.uniform(76, 84)
    from_pivot_mm = food.y_mm + bend_mm - 10
    along = np.arctan2(food.x_mm, from_pivot_mm) * bend_mm / half_length_mm + 0.08
    girth_mm = np.maximum(17.5 * np.clip(1 - np.abs(along) ** 4, 0, 1) ** 0.75, 4.5)
    across = (np.hypot(food.x_mm, from_pivot_mm) - bend_mm) / girth_mm
    ridges = ramp(np.abs(np.abs(across + 0.1) - 0.42), 0.1, 0)
    colour = mix((250, 216, 62), (236, 190, 44), 0.3 + 0.2 * food.noise(14) + 0.3 * across)
    colour = mix(colour, (170, 128, 40), ridges * (0.22 + 0.12 * food.noise(7)))
    colour = mix(colour, (158, 168, 52), 0.8 * ramp(np.abs(along), 0.72, 1.08))
    colour = mix(colour, (120, 74, 28), 0.7 * ramp(food.noise(1.4) + 0.5 * food.noise(15), 2.1, 3))
    colour = mix(colour, (52, 36, 22), ramp(along, -0.92, -0.98) + ramp(along, 1.13, 1.2))
    section = 0.5 * dome(np.abs(across)) + 0.5 * np.minimum(0.95, 1.4 - np.abs(across + 0.1))
    inside = (np.abs(across) < 1) & (along > -1.02) & (along < 1.22)
    food.paint(inside, field(girth_mm * (0.7 + section)), colour, 0.15)
