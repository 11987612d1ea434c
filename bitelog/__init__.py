"""Bitelog: a meal diary that nobody has to write."""
