"""Wrist motion to hand-to-mouth gestures, and the training of the network that finds them."""
