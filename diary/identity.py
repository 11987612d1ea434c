"""Identities follow from content, so every hub gives the same record the same UUID."""

import json
from datetime import UTC, datetime
from uuid import UUID, uuid5

_NAMESPACE = UUID("6f1c2b0e-5d53-4a0b-9c47-b17e106d1a27")


def record_id(kind: str, *key: UUID | datetime | str | int) -> UUID:
    parts = [
        part.astimezone(UTC).isoformat() if isinstance(part, datetime) else str(part)
        for part in key
    ]
    return uuid5(_NAMESPACE, json.dumps([kind, *parts]))
