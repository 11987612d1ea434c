"""Gestures, episodes, and many captures to one meal."""
