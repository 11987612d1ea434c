"""A report as files: for programs, for spreadsheets and for the eye."""

import csv
import json
import unicodedata
from dataclasses import asdict, fields
from pathlib import Path

from vision.errors import VisionError
from vision.evaluation.records import ClassReport, Estimate, Report, Scores

_FILES = ("metrics.json", "classes.csv", "precision_recall.png", "confusion.png")
_SCORES = [score.name for score in fields(Scores)]
_PARTS = ("", "_low", "_high", "_fold_mean", "_fold_sd")


def write_report(report: Report, out: Path) -> list[Path]:
    """Writes into the folder `out`, replacing an earlier report, and returns the files."""
    from vision.evaluation.plots import confusion_figure, precision_recall_figure  # slow to import

    metrics, classes, curves, confusion = paths = [out / name for name in _FILES]
    try:
        out.mkdir(parents=True, exist_ok=True)
        _write_metrics(report, metrics)
        _write_classes(report, classes)
        precision_recall_figure(report).savefig(curves, bbox_inches="tight")
        confusion_figure(report).savefig(confusion, bbox_inches="tight")
    except OSError as error:
        raise VisionError(
            f"cannot write {error.filename or out} ({error.strerror}); close it if it is open, or "
            "choose another folder"
        ) from error
    return paths


def _write_metrics(report: Report, path: Path) -> None:
    document = {
        "pictures": report.pictures,
        "folds": report.folds,
        "objects": report.objects,
        "matched_objects": report.matched_objects,
        "overall": asdict(report.overall),
        "classes": [
            {"name": each.name, "labelled": each.labelled, "found": each.found}
            | asdict(each.scores)
            for each in report.classes
        ],
        "confusion": [
            {"labelled": labelled, "found": found, "count": count}
            for (labelled, found), count in report.confusion.items()
        ],
    }
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8", errors="replace")


def _write_classes(report: Report, path: Path) -> None:
    # Excel takes UTF-8 for the local code page unless it starts with a byte-order mark.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        columns = [score + part for score in _SCORES for part in _PARTS]
        writer.writerow(["number", "name", "labelled", "found", *columns])
        writer.writerows([number, *_row(each)] for number, each in enumerate(report.classes, 1))


def _row(each: ClassReport) -> list[object]:
    numbers = [number for score in _SCORES for number in _parts(getattr(each.scores, score))]
    rounded = [None if number is None else round(number, 4) for number in numbers]
    return [_as_text(each.name), each.labelled, each.found, *rounded]


def _parts(estimate: Estimate | None) -> list[float | None]:
    if estimate is None:
        return [None] * len(_PARTS)
    low, high = estimate.interval or (None, None)
    return [estimate.value, low, high, estimate.fold_mean, estimate.fold_sd]


def _as_text(name: str) -> str:
    """A spreadsheet would read `=soup` as a formula, `007` as a number and `1-2` as a date."""
    plain = unicodedata.normalize("NFKC", name).strip()
    numeric = not any(character.isalpha() for character in plain)
    return f"'{name}" if numeric or plain.startswith(("=", "+", "-", "@")) else name
