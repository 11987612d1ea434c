"""The `bitelog foods` commands: names, options and help."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from bitelog.cli_options import Data, data_folder

app = typer.Typer(
    help="Import and inspect nutrient tables.", no_args_is_help=True, rich_markup_mode=None
)


@app.command("import")
def import_(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        Argument(metavar="FILE_OR_FOLDER...", help="CSV or xlsx, per 100 g, up to 100 MB a file."),
    ],
    name: Annotated[
        str | None, Option(help="Join the files into one table of this name. Default: the file's.")
    ] = None,
    sheet: Annotated[
        list[str] | None, Option(metavar="NAME", help="Read only this sheet. Repeatable.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD=HEADER",
            help="The column of name, code, aliases, energy, protein, fat, carbohydrate, fibre, "
            "sugar, water, sodium, salt or density. Repeatable.",
        ),
    ] = None,
    unit: Annotated[
        list[str] | None,
        Option(metavar="FIELD=UNIT", help="Such as energy=kJ or sodium=g. Repeatable."),
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, Option(help="The decimal mark, if 1,234 is ambiguous.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Of a CSV file, such as cp1252. Default: UTF-8.")
    ] = None,
    skip_implausible: Annotated[
        bool, Option("--skip-implausible", help="Leave out foods with impossible values.")
    ] = False,
    data: Data = None,
) -> None:
    """Read the FNDDS workbooks or a national table."""
    from bitelog.commands import foods
    from diary.food_import.options import Options

    options = Options(
        name=name,
        sheets=sheet or (),
        columns=foods.parse_columns(column or ()),
        units=foods.parse_units(unit or ()),
        decimal_mark={"point": ".", "comma": ",", None: None}[decimal],
        encoding=encoding,
        skip_implausible=skip_implausible,
    )
    foods.import_tables(data_folder(context, data), paths, options)


@app.command("list")
def list_(context: typer.Context, data: Data = None) -> None:
    """List the imported tables, in the order that they are searched."""
    from bitelog.commands import foods

    foods.list_tables(data_folder(context, data))


@app.command()
def show(
    context: typer.Context,
    name: Annotated[str, Argument(help="A food's name, alias or code.")],
    data: Data = None,
) -> None:
    """Show the source, density and nutrients that a name gets."""
    from bitelog.commands import foods

    foods.show(data_folder(context, data), name)


@app.command()
def remove(context: typer.Context, table: str, data: Data = None) -> None:
    """Remove an imported table. Meals already analysed keep their values."""
    from bitelog.commands import foods

    foods.remove(data_folder(context, data), table)
