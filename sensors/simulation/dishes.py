"""Cooked foods and drinks, life-sized. Each function paints one serving on an empty relief."""

import numpy as np

from sensors.simulation.relief import Relief, blur, dome, field, mix, ramp, spread


def fried_egg(food: Relief) -> None:
    edge = np.hypot(food.x_mm / 56, food.y_mm / 48) + 0.045 * food.noise(26) + 0.008 * food.noise(4)
    yolk = np.hypot(*(axis - food.rng.uniform(-7, 7) for axis in (food.x_mm, food.y_mm))) / 18
    crisp = ramp(edge + 0.035 * food.noise(3) + 0.04 * food.noise(14), 0.84, 1.02)
    colour = mix((250, 247, 238), (240, 230, 206), 0.2 + 0.25 * food.noise(9))
    colour = mix(mix(colour, (226, 172, 84), crisp * 1.4), (146, 84, 30), crisp**3)
    colour = mix(colour, mix((255, 182, 20), (246, 142, 8), yolk**2), ramp(yolk, 1.06, 0.96))
    white_mm = 2 + 3 * dome(edge) + 3 * ramp(edge, 0.72, 0.55) + 0.3 * food.noise(6) * (yolk > 1)
    blisters_mm = 0.5 * crisp * food.noise(2) - ramp(food.noise(2.5), 2, 2.6) * (yolk > 1.2)
    food.paint(edge < 1, white_mm + blisters_mm + 9 * dome(yolk) ** 1.4, colour, 0.6)
    pepper = (food.noise(0.8) > 2.5) & (edge < 0.6)
    food.colour[pepper] = (84, 66, 50)


def toast(food: Relief) -> None:
    x_mm, y_mm = food.x_mm, food.y_mm
    body = ((x_mm / 49) ** 8 + ((y_mm - 3) / 44) ** 8) ** (1 / 8)
    crown = (np.abs(x_mm / 55) ** 3 + np.abs((y_mm + 26) / 26) ** 3) ** (1 / 3)
    edge = np.minimum(body, crown) + 0.008 * food.noise(9)
    pores = ramp(food.noise(1.4) + 0.6 * food.noise(3), 0.6, 1.9)
    browning = ramp(edge, 0.95, 0.5) * (0.75 + 0.15 * food.noise(18)) + 0.1 * food.noise(2)
    colour = mix((242, 214, 158), (216, 152, 68), browning * 1.6)
    colour = mix(colour, (158, 90, 34), ramp(browning, 0.5, 1.15))
    colour = mix(colour, (232, 196, 132), 0.55 * pores)
    colour = mix(colour, (150, 86, 34), ramp(edge + 0.012 * food.noise(2), 0.89, 0.96))
    height_mm = food.rng.uniform(12, 15) * (0.6 + 0.4 * dome(edge, 30)) - 0.9 * pores
    food.paint(edge < 1, height_mm, colour, 0.03)


def white_rice(food: Relief) -> None:
    rng = food.rng
    radius_mm, peak_mm = rng.uniform(43, 49), rng.uniform(26, 34)
    edge = food.radius_mm / radius_mm
    food.paint(edge < 0.95, peak_mm * (1 - edge**2), (232, 226, 210), 0.1)
    centres = spread(rng, 760, radius_mm, 1.6)
    grain = food.pieces(centres, 4.2, 1.45)
    rest_mm = np.maximum(grain.sample(food.height_mm + 0.9 * food.noise(9)), 0)
    top_mm = rest_mm + grain.each(rng.uniform(0.3, 2.6, len(centres))) + 1.4 * dome(grain.radius)
    colour = mix((255, 254, 249), (238, 233, 219), grain.radius**2)
    food.lay(grain, grain.radius < 1, top_mm, colour, 0.25)


def grilled_salmon(food: Relief) -> None:
    x_mm, y_mm = food.x_mm, food.y_mm
    half_width_mm = food.rng.uniform(27, 31) - 0.07 * x_mm
    edge = (((x_mm + 0.2 * y_mm) / 62) ** 8 + (y_mm / half_width_mm) ** 6) ** (1 / 7)
    edge += 0.018 * food.noise(8)
    flakes = ramp(np.sin((x_mm + np.hypot(y_mm - 5, 5) + food.noise(9)) * 0.8), 0.6, 1)
    bars = ramp(np.sin((x_mm - 0.9 * y_mm) * 0.24) + 0.13 * food.noise(2.5), 0.62, 1)
    colour = mix((246, 146, 98), (226, 112, 56), 0.45 + 0.25 * food.noise(11))
    colour = mix(colour, (254, 212, 176), 0.6 * flakes)
    sear = ramp(food.noise(2) + food.noise(12) + 1.5 * edge**4, 0.4, 3)
    colour = mix(colour, (176, 92, 34), 0.6 * sear + 0.6 * blur(bars, 3))
    colour = mix(colour, (78, 38, 18), bars * ramp(edge, 0.98, 0.8) * (0.75 + 0.15 * food.noise(5)))
    height_mm = (23 - 0.06 * x_mm) * (0.4 + 0.6 * dome(edge, 5)) - 0.6 * flakes - 0.6 * bars
    food.paint(edge < 1, height_mm + 0.2 * food.noise(2), colour, 0.45)
    _sprinkle_herbs(food, 16, 24)


def spaghetti(food: Relief) -> None:
    rng = food.rng
    radius_mm, peak_mm = rng.uniform(58, 64), rng.uniform(22, 27)
    edge = food.radius_mm / radius_mm
    mound_mm = field(peak_mm * np.maximum(1 - edge**2, 0))
    food.paint(edge < 0.9, mound_mm, (196, 128, 52), 0.2)
    strands, beads = 64, 100
    progress = np.linspace(-1, 1, beads)
    curl_mm = rng.uniform(16, 0.95 * radius_mm, (strands, 1))
    angle = rng.uniform(0, 7, (strands, 1)) + progress * 50 / curl_mm
    pivot = (radius_mm - curl_mm) * np.exp(1j * rng.uniform(0, 7, (strands, 1)))
    path = (pivot * rng.uniform(0.6, 1, (strands, 1)) + curl_mm * np.exp(1j * angle)).ravel()
    bead = food.pieces(np.stack([path.real, path.imag], axis=1), 1.6, 1.6, size_spread=0)
    lift_mm = bead.each((rng.uniform(1.5, 6, (strands, 1)) * (1 - progress**4)).ravel())
    stain = bead.sample(ramp(edge + 0.15 * food.noise(10), 1, 0.3))
    colour = mix((246, 210, 122), (232, 138, 56), 0.7 * stain)
    top_mm = bead.sample(mound_mm) + lift_mm + 1.5 * dome(bead.radius)
    food.lay(bead, bead.radius < 1, top_mm, colour, 0.35)
    food.piece_x_mm = food.x_mm.copy()
    sauce = edge / 0.5 + 0.13 * food.noise(11) + 0.05 * food.noise(3)
    chunks = food.noise(4.5)
    red = mix((160, 30, 14), (214, 66, 28), 0.5 + 0.22 * chunks + 0.15 * food.noise(1.5))
    food.paint(sauce < 1, blur(food.height_mm, 2) + (4 + chunks) * dome(sauce) + 1, red, 0.6)
    food.colour[(food.noise(1.2) > 1.7 + sauce**2) & (sauce < 1)] = (250, 236, 196)
    _basil(food)


def pizza(food: Relief) -> None:
    """One slice, with pepperoni."""
    rng = food.rng
    from_tip_mm = food.x_mm + 84
    reach_mm = np.hypot(from_tip_mm, food.y_mm) + 0.7 * food.noise(12)
    side_mm = 0.43 * from_tip_mm - np.abs(food.y_mm) + 0.5 * food.noise(7)
    inside = (side_mm > 0) & (reach_mm < 152)
    melt = food.noise(7) + 0.4 * food.noise(2.5)
    colour = mix((250, 226, 152), (240, 178, 70), 0.4 + 0.3 * melt)
    colour = mix(colour, (180, 102, 36), 0.8 * ramp(melt, 1.1, 2.1))
    sauce = ramp(melt, -1, -1.7) + ramp(reach_mm + 2 * melt, 123, 129)
    colour = mix(colour, (196, 58, 24), 0.9 * sauce)
    crust = mix(
        (234, 188, 116), (168, 98, 40), 0.35 + 0.25 * food.noise(10) + 0.1 * food.noise(1.5)
    )
    colour = mix(colour, crust, ramp(reach_mm + melt, 130, 135))
    height_mm = 8 + 0.5 * melt * (reach_mm < 132) + 9 * dome(np.abs(reach_mm - 141) / 11)
    food.paint(inside, height_mm * (0.7 + 0.3 * ramp(side_mm, 0, 3)), colour, 0.3)
    centres = np.array([(-40, 0), (-8, 14), (0, -17), (27, 27), (26, -3), (27, -32)])
    round_ = food.pieces(centres + rng.normal(0, 1.5, (6, 2)), 12.5, 12.5, size_spread=0.04)
    meat = mix((176, 44, 26), (226, 126, 78), ramp(round_.sample(food.noise(1.6)), 0.5, 1.8))
    meat = mix(meat, (124, 28, 16), ramp(round_.radius, 0.75, 1))
    on_slice = (round_.radius < 1) & (round_.sample(food.height_mm) > 0)
    food.lay(round_, on_slice, 10 + round_.radius**3, meat, 0.55)
    food.piece_x_mm = food.x_mm.copy()
    _sprinkle_herbs(food, 30, 45)


def tomato_soup(food: Relief) -> None:
    """The surface only: the vessel gives a liquid its outline and depth."""
    radius_mm = food.radius_mm
    colour = mix((200, 54, 22), (222, 86, 34), 0.5 + 0.12 * food.noise(12) + 0.14 * food.noise(1.5))
    spiral = np.sin(radius_mm * 0.5 + np.arctan2(food.y_mm, food.x_mm) + 0.45 * food.noise(9))
    cream = ramp(spiral + 0.12 * food.noise(3), 0.55, 1.1) * ramp(radius_mm, 38, 24)
    colour = mix(colour, (252, 230, 200), 0.9 * cream)
    food.paint(radius_mm >= 0, 0.5 + 0.07 * food.noise(2.5), colour, 0.4)
    _sprinkle_herbs(food, 24, 34)
    _basil(food)


def coffee(food: Relief) -> None:
    radius_mm = food.radius_mm
    crema = ramp(radius_mm + 1.8 * food.noise(12) + 0.08 * food.x_mm, 25, 35)
    colour = mix((46, 24, 12), (112, 62, 26), 0.6 * ramp(radius_mm + 4 * food.noise(14), 8, 36))
    colour = mix(colour, mix((176, 120, 62), (218, 176, 118), 0.5 + 0.3 * food.noise(1.2)), crema)
    food.paint(radius_mm >= 0, 0.5 + 0.1 * crema * food.noise(1.5), colour, 0.7)


def _sprinkle_herbs(food: Relief, count: int, radius_mm: float) -> None:
    flake = food.pieces(spread(food.rng, count, radius_mm, 5), 1.6, 0.8, size_spread=0.4)
    on_food = (flake.radius < 1) & (flake.sample(food.height_mm) > 0)
    food.colour.reshape(-1, 3)[flake.cell[on_food]] = (58, 92, 30)


def _basil(food: Relief) -> None:
    turns = food.rng.uniform(0, 7) + np.array([0, 2.2])
    leaf = food.pieces(10 * np.stack([np.cos(turns), np.sin(turns)], axis=1), 12, 6.5, turns)
    side = np.abs(leaf.across)
    veins = ramp(side, 0.14, 0) + 0.4 * ramp(np.sin(14 * leaf.along - 7 * side), 0.7, 1)
    colour = mix((48, 116, 36), (116, 170, 72), 0.7 * veins)
    top_mm = leaf.sample(blur(food.height_mm, 5)) + 2 + 1.5 * np.sin(side * 2.6)
    food.lay(leaf, side < 1 - leaf.along**2, top_mm, colour, 0.4)
