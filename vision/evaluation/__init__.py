"""Scores what was found in pictures against a study's labels."""

from vision.evaluation.files import write_report
from vision.evaluation.folds import split_folds
from vision.evaluation.records import Estimate, Found, Report
from vision.evaluation.scoring import score
from vision.evaluation.terminal import summary

__all__ = ["Estimate", "Found", "Report", "score", "split_folds", "summary", "write_report"]
