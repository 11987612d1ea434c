"""Fits the dish detector and the classifier, for a study or for the weights that ship."""
