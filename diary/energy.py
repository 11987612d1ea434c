"""The range of a food's energy: doubt about its mass, and about what is in it."""

from math import exp, hypot, log

from diary.records import Amount

# In four cases of five, a food's energy a gram is within this factor of its table row's.
RECIPE_SPREAD = 1.5


def energy_kcal(kcal: float, mass_g: Amount) -> Amount:
    """`kcal` is the energy of `mass_g.value`."""
    if mass_g.value <= 0:
        return Amount(kcal, kcal, kcal)

    def widened(factor: float) -> float:
        return exp(hypot(log(factor), log(RECIPE_SPREAD)))

    low = kcal / widened(mass_g.value / mass_g.low) if mass_g.low > 0 else 0
    return Amount(kcal, low, kcal * widened(mass_g.high / mass_g.value))
