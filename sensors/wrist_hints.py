"""What a user can say about a wrist table that leaves it open."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["g", "mg", "m/s2"]
DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class WristHints:
    unit: Unit | None = None
    time_column: str | None = None
    date_order: DateOrder | None = None


NO_HINTS = WristHints()
