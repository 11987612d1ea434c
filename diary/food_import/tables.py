"""Files and folders to food tables. Nothing is stored here, so bad input can lose nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from diary.errors import DiaryError
from diary.food_import import fndds
from diary.food_import.assembly import assemble
from diary.food_import.headers import OTHER_BASIS
from diary.food_import.layout import Layout, find_layout, header_score
from diary.food_import.options import Options
from diary.food_import.sheets import MAX_TITLE_ROWS, SUFFIXES, Sheet, read_sheets, text_of
from diary.food_table_files import FoodTable

_Part = tuple[Sheet, Layout]
_HEADERS_TO_SHOW = 12


@dataclass(frozen=True)
class Imported:
    table: FoodTable
    columns: dict[str, str]  # field to the header that it was read from
    notes: Sequence[str]


def read_tables(paths: Sequence[Path], options: Options) -> tuple[list[Imported], list[Path]]:
    """The tables, and the files of a folder that hold none. An FNDDS edition is one table."""
    named = {path.resolve() for path in paths}
    files = dict.fromkeys(file.resolve() for path in paths for file in _files_of(path))
    sheets = [
        sheet
        for file in files
        for sheet in read_sheets(file, options.encoding, lambda row: header_score(row, options))
    ]
    parts_of: defaultdict[str, list[_Part]] = defaultdict(list)
    for sheet in _wanted(sheets, options):
        layout = find_layout(sheet, options)
        if layout and (layout.amounts or fndds.table_name(sheet, layout)):
            name = options.name or fndds.table_name(sheet, layout) or sheet.path.stem
            parts_of[name].append((sheet, layout))

    usable = {name: parts for name, parts in parts_of.items() if _has_names_and_energy(parts)}
    used = {sheet.path for parts in usable.values() for sheet, _ in parts}
    skipped = [file for file in files if file not in used]
    for file in skipped:
        if file in named or not usable:
            raise _no_table([sheet for sheet in sheets if sheet.path == file], options)
    return [_imported(name, parts, options) for name, parts in usable.items()], skipped


def _files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Excel keeps a "~$" file beside a workbook that is open.
    files = [file for file in sorted(path.glob("[!.~]*")) if file.suffix.lower() in SUFFIXES]
    if not files:
        raise DiaryError(f"{path} holds no CSV or xlsx file.")
    return files


def _wanted(sheets: Sequence[Sheet], options: Options) -> list[Sheet]:
    if not options.sheets:
        return [sheet for sheet in sheets if not OTHER_BASIS.search(sheet.name or "")]
    names = [sheet.name for sheet in sheets if sheet.name]
    for name in options.sheets:
        if name not in names:
            raise DiaryError(f'There is no sheet "{name}". Sheets: {_listed(names) or "none"}.')
    return [sheet for sheet in sheets if sheet.name is None or sheet.name in options.sheets]


def _has_names_and_energy(parts: Sequence[_Part]) -> bool:
    return {"name", "energy"} <= _columns(parts).keys()


def _columns(parts: Sequence[_Part]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for _, layout in parts:
        for field, index in layout.text.items():
            columns.setdefault(field, layout.headers[index].text)
        for field, (column, *_) in layout.main.items():
            unit = "" if column.unit == column.header.unit else f", in {column.unit}"
            columns.setdefault(field, column.header.text + unit)
    return columns


def _imported(name: str, parts: Sequence[_Part], options: Options) -> Imported:
    columns = _columns(parts)
    for field, header in options.columns.items():
        if field not in columns:
            found = _listed([h.text for _, layout in parts for h in layout.headers if h.text])
            raise DiaryError(f'{name} has no column "{header}". Its columns: {found}.')
    notes: list[str] = []
    table = assemble(name, parts, options, notes)
    unread = [text for part in parts if not fndds.table_name(*part) for text in part[1].unread]
    if unread:
        notes.append(f"Columns not read, for want of a unit per 100 g: {_listed(unread)}.")
    return Imported(table, columns, notes)


def _no_table(sheets: Sequence[Sheet], options: Options) -> DiaryError:
    file = sheets[0].path.name
    parts = [(sheet, layout) for sheet in sheets if (layout := find_layout(sheet, options))]
    if any(fndds.table_name(*part) for part in parts):
        return DiaryError(f'{file} has no nutrients. Import it with "FNDDS Nutrient Values".')
    if _has_names_and_energy(parts):
        return DiaryError(f"{file}: its foods are on a sheet that is not per 100 g, or not chosen.")
    rows = [row for sheet in sheets for row in sheet.rows[:MAX_TITLE_ROWS]]
    texts = [[text_of(cell) for cell in row if cell != ""] for row in rows]
    if not any(texts):
        return DiaryError(f"{file} is empty.")
    found = [h.text for h in parts[0][1].headers if h.text] if parts else max(texts, key=len)
    field = "energy" if "name" in _columns(parts) else "name"
    wanted = "energy per 100 g" if field == "energy" else "food names"
    return DiaryError(
        f"{file} has no column of {wanted} that Bitelog recognises among {_listed(found)}. "
        f'Name it with --column "{field}=HEADER", or add a header row.'
    )


def _listed(texts: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    shown = ", ".join(f'"{text[:60]}"' for text in distinct[:_HEADERS_TO_SHOW])
    hidden = len(distinct) - _HEADERS_TO_SHOW
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown
