"""What the user says to settle an ambiguous file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    name: str | None = None  # also joins all the files into one table
    sheets: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)  # field to header
    units: Mapping[str, str] = field(default_factory=dict)  # field to unit
    decimal_mark: str | None = None
    encoding: str | None = None
    skip_implausible: bool = False
