"""Cells to amounts."""

import re
import unicodedata
from collections.abc import Iterable

from diary.food_import.sheets import Cell

_NOT_KNOWN = re.compile(
    r"|[-\u2010-\u2015\u2212.?*]+|n|#?n[./]? ?[adv]\.?|nan|null|none|unknown|missing|k\. ?a\."
)
_TRACE = re.compile(r"tr\.?|traces?|tracce|trazas|spuren|sp\.?|< ?lo[dq]( or < ?lo[dq])?")
# Tables put estimates in brackets, and point to footnotes with stars.
_ESTIMATE = re.compile(r"[(\[](.+)[)\]]|([^*]+)\*+")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_PLAIN = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class AmbiguousNumberError(ValueError):
    """1,234 and 1.234 need the file's decimal mark."""


def read_amount(cell: Cell, decimal_mark: str | None, unit: str = "") -> float | None:
    """None if not known. A trace is 0, and "below a limit" is half the limit."""
    if isinstance(cell, float):
        if cell < 0:
            raise ValueError(cell)
        return cell
    text = unicodedata.normalize("NFKC", cell).casefold().lstrip("'")
    if estimate := _ESTIMATE.fullmatch(text):
        text = estimate[1] or estimate[2]
    if _NOT_KNOWN.fullmatch(text):
        return None
    if _TRACE.fullmatch(text):
        return 0.0
    share = 0.5 if text.startswith(("<", "≤")) else 1.0
    return share * _number(text.lstrip("<≤= ").removesuffix(unit.casefold()).strip(), decimal_mark)


def decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """The marks of those numbers that can be read only one way."""
    texts = {cell.strip("<≤ ()[]*") for cell in cells if isinstance(cell, str)}
    sure = (text for text in texts if _PLAIN.fullmatch(text) and not _EITHER_WAY.fullmatch(text))
    return {mark for text in sure for mark in ".," if mark in text}


def _number(text: str, decimal_mark: str | None) -> float:
    text = _SPACED_THOUSANDS.sub("", text)
    if grouped := _GROUPED.fullmatch(text):
        either_way = _EITHER_WAY.fullmatch(text)
        if either_way and decimal_mark is None:
            raise AmbiguousNumberError(text)
        if not either_way or grouped[1] != decimal_mark:
            text = text.replace(grouped[1], "")
    if not _PLAIN.fullmatch(text):
        raise ValueError(text)
    return float(text.replace(",", "."))
