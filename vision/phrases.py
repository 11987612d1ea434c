"""The words that pictures are compared with."""

FOOD_SCENES = (
    "a photo of food.",
    "a photo of a meal on a table.",
    "a tray with plates of food.",
    "a plate with a little food left on it.",
    "a photo of a drink.",
    "a photo of a dessert.",
    "a photo of fruit or vegetables.",
)
TABLEWARE = tuple(
    f"a photo of {thing}."
    for thing in (
        "an empty plate", "a dirty empty plate", "an empty bowl", "an empty cup", "an empty glass",
        "an empty tray", "cutlery", "a fork and a knife", "a paper napkin", "a tablecloth",
    )
)  # fmt: skip
HANDS = ("a photo of a hand.", "a photo of fingers.", "a photo of an arm.")
OTHER_THINGS = HANDS + tuple(
    f"a photo of {thing}."
    for thing in (
        "a street", "buildings", "a shop front", "a shop", "the sky", "trees", "a plant", "flowers",
        "a room", "a ceiling", "a wall", "a floor", "a window", "a corridor", "an office", "a desk",
        "a wooden table", "a kitchen", "a sink", "a bathroom", "a bed", "a sofa", "a person",
        "people", "a face", "clothes", "an animal", "a car", "the inside of a train", "a laptop",
        "a keyboard", "a phone", "a screen", "a book", "paper", "a sticky note", "a sign", "a bag",
        "a box", "a toy", "a lamp", "a landscape", "a blurry surface", "darkness",
    )
)  # fmt: skip
COINS = ("a photo of a coin.", "a silver coin on a table.", "a copper coin on a table.")
NOT_COINS = tuple(
    f"a photo of {thing}."
    for thing in ("a grape", "a berry", "a biscuit", "a bottle cap", "a screw", "a wooden table")
)
FIXED_PHRASES = FOOD_SCENES + TABLEWARE + OTHER_THINGS + COINS + NOT_COINS


def dish_phrase(name: str) -> str:
    return f"a photo of {' '.join(name.replace('_', ' ').lower().split())}, a type of food."
