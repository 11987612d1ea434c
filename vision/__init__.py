"""One capture to food items: is there food, where, which, how much."""
