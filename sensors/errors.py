from pathlib import Path


class UnreadableFileError(Exception):
    """A user's file cannot be used. The message names it, the cause and, if known, the fix."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.path = path
        self.reason = reason
