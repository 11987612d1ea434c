"""Which foods come as one piece, so that an outline gives their volume. Model-labelled."""

ONE_PIECE_GROUPS = frozenset(("bread", "sandwich", "sweet", "drink"))
# Lighter foods of these groups are leaves and florets.
SOLID_PIECE_GROUPS, LIGHTEST_SOLID_G_ML = ("fruit", "vegetable", "potato and starchy root"), 0.55
# Served whole and about as thick as wide: the density of the solid, in g/mL.
ROUND_G_ML = {
    name: density
    for density, names in {
        0.82: "apple",
        0.95: "baked apple, banana, corn on the cob, figs, grapefruit, guava, lemon, lime, "
        "mandarin, orange, passion fruit",
        1.0: "apricot, dragon fruit, kiwi fruit, lychees, mango, mangosteen, peach, pear, "
        "persimmon, plum, pomegranate, rambutan, star fruit, tomato",
        1.05: "baked potato, boiled egg, scotch egg, tea egg",
    }.items()
    for name in names.split(", ")
}
