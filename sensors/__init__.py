"""Timestamped motion and frames: their types, file readers and simulation."""
