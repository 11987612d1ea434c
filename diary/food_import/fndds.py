"""What is particular to USDA's FNDDS "At A Glance" workbooks: editions, categories, portions."""

import re
from collections.abc import Iterator, Sequence

from diary.food_import.layout import Layout
from diary.food_import.plausibility import DENSITY_RANGE_G_ML
from diary.food_import.rows import amount_in, body, decimal_mark
from diary.food_import.sheets import Sheet, text_of
from diary.food_table_files import TableRow

_CATEGORY = "wweia category description"
_PORTION = "portion description"
_USUAL_PORTION = "Quantity not specified"
_EDITION = re.compile(r"20\d\d-20\d\d")
_CUP_ML = 236.588
# The best first. Only these exact words count: "1 cupcake", "1 cup, dry, yields", "1 cup, mashed"
# and "1 fl oz (with ice)" do not weigh a volume of the food as it is served.
_MEASURES_ML = {
    "1 cup": _CUP_ML,
    "1 cup (8 fl oz)": _CUP_ML,
    "1 cup, cooked": _CUP_ML,
    "1 cup, NFS": _CUP_ML,
    "1 cup, popped": _CUP_ML,
    "1 cup, without shell": _CUP_ML,
    "1 fl oz": _CUP_ML / 8,
    "1 fl oz (no ice)": _CUP_ML / 8,
    "1 tablespoon": _CUP_ML / 16,
}


def table_name(sheet: Sheet, layout: Layout) -> str | None:
    """None unless the sheet is from FNDDS."""
    if "code" not in layout.text or _column(layout, "main food description") is None:
        return None
    title = " ".join(text_of(cell) for row in sheet.rows[: layout.header_row] for cell in row)
    edition = _EDITION.search(f"{title} {sheet.path.name}")
    return f"USDA FNDDS {edition[0]}" if edition else "USDA FNDDS"


def lists_portions(layout: Layout) -> bool:
    return _column(layout, _PORTION) is not None


def add_details(rows: Sequence[TableRow], sheets: Sequence[tuple[Sheet, Layout]]) -> None:
    """Give the rows their categories, densities and usual servings."""
    categories: dict[str | None, str] = {}
    weights_g: dict[tuple[str | None, str], float] = {}
    for sheet, layout in sheets:
        if (column := _column(layout, _CATEGORY)) is not None:
            for _, cells in body(sheet, layout):
                categories[text_of(cells[layout.text["code"]])] = text_of(cells[column])
        weights_g.update(_portion_weights_g(sheet, layout))
    lightest, heaviest = DENSITY_RANGE_G_ML
    for row in rows:
        row.category = categories.get(row.code, "")
        row.serving_g = weights_g.get((row.code, _USUAL_PORTION))
        for measure, volume_ml in _MEASURES_ML.items():
            density_g_ml = weights_g.get((row.code, measure), 0) / volume_ml
            if lightest <= density_g_ml <= heaviest:
                row.density_g_ml, row.density_measure = round(density_g_ml, 3), measure
                break


def _portion_weights_g(sheet: Sheet, layout: Layout) -> Iterator[tuple[tuple[str, str], float]]:
    portion = _column(layout, _PORTION)
    weight = next((c for c in layout.further if c.header.label.lower() == "portion weight"), None)
    if portion is None or weight is None:
        return
    mark = decimal_mark(sheet, layout)
    for index, cells in body(sheet, layout):
        if weight_g := amount_in(cells, weight, mark, sheet.place(index)):
            yield (text_of(cells[layout.text["code"]]), text_of(cells[portion])), weight_g


def _column(layout: Layout, label: str) -> int | None:
    labels = [header.label.casefold() for header in layout.headers]
    return labels.index(label) if label in labels else None
