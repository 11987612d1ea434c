"""A study's own definitions. They are kept in the diary, so every command agrees on them."""

import json
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, insert, select

from diary import schema

_ROW = schema.properties.c.name == "settings"


@dataclass(frozen=True)
class Settings:
    gesture_gap_s: int = 120
    least_gestures: int = 3
    meal_gap_min: int = 15
    keep_motion_days: int | None = None  # None: for good


def read_settings(connection: Connection) -> Settings:
    stored = connection.scalar(select(schema.properties.c.value).where(_ROW))
    return Settings(**json.loads(stored or "{}"))


def write_settings(connection: Connection, settings: Settings) -> None:
    connection.execute(delete(schema.properties).where(_ROW))
    value = json.dumps(asdict(settings))
    connection.execute(insert(schema.properties).values(name="settings", value=value))
