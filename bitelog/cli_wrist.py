"""Options of the commands that read wrist files."""

from typing import Annotated

from typer import Option

from sensors import wrist_hints

Unit = Annotated[
    wrist_hints.Unit | None,
    Option("--unit", help="Of acceleration in wrist tables, if it is not recognised."),
]
TimeColumn = Annotated[
    str | None,
    Option("--time-column", metavar="NAME", help="Of wrist tables, if it is not recognised."),
]
DateOrder = Annotated[
    wrist_hints.DateOrder | None,
    Option("--date-order", help="Of dates such as 01/02/2026 in wrist tables."),
]
