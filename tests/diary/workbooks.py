"""The least that counts as an xlsx file."""

from xml.sax.saxutils import escape, quoteattr
from zipfile import ZipFile

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"


def write_workbook(path, sheets):
    numbered = list(enumerate(sheets, start=1))
    names = "".join(f'<sheet name={quoteattr(s)} sheetId="{n}" r:id="r{n}"/>' for n, s in numbered)
    parts = [(f"r{n}", "worksheet", f"worksheets/sheet{n}.xml") for n, _ in numbered]
    with ZipFile(path, "w") as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{PACKAGE}/content-types"/>')
        archive.writestr("_rels/.rels", _links([("r1", "officeDocument", "xl/workbook.xml")]))
        archive.writestr("xl/_rels/workbook.xml.rels", _links(parts))
        archive.writestr(
            "xl/workbook.xml",
            f'<workbook {MAIN} xmlns:r="{OFFICE}"><sheets>{names}</sheets></workbook>',
        )
        for number, name in numbered:
            rows = "".join(map(_row, enumerate(sheets[name], start=1)))
            archive.writestr(
                f"xl/worksheets/sheet{number}.xml",
                f"<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>",
            )
    return path


def _links(parts):
    links = "".join(
        f'<Relationship Id="{key}" Type="{OFFICE}/{kind}" Target="{target}"/>'
        for key, kind, target in parts
    )
    return f'<Relationships xmlns="{PACKAGE}/relationships">{links}</Relationships>'


def _row(numbered):
    number, values = numbered
    cells = (
        f'<c r="{column}{number}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        if isinstance(value, str)
        else f'<c r="{column}{number}"><v>{value}</v></c>'
        for column, value in zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", values, strict=False)
    )
    return f'<row r="{number}">{"".join(cells)}</row>'
