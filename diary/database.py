"""The SQLite file: connections, transactions and bringing the schema up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, event

from diary.errors import DiaryError
from diary.files import PRIVATE_FILE
from diary.schema import REVISION

MIGRATIONS = Path(__file__).with_name("migrations")
_LOCK_WAIT_S = 60


class Database:
    """Open it while holding the folder's lock: two first migrations would collide."""

    def __init__(self, path: Path) -> None:
        # Closing a descriptor drops this process's SQLite locks, so never touch an existing file.
        if not path.exists():
            path.touch(mode=PRIVATE_FILE)
        path.chmod(PRIVATE_FILE)  # SQLite gives its side files the same mode
        url = URL.create("sqlite", database=str(path))
        if (revision := _stored_revision(path)) != REVISION:
            _migrate(url, revision)
        self._engine = create_engine(url, connect_args={"timeout": _LOCK_WAIT_S})
        event.listen(self._engine, "connect", _configure)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, whatever other processes write meanwhile."""
        with self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. It takes the write lock first, so what it reads stays true."""
        with self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def purge_log(self) -> None:
        """Deleted rows stay legible in the write-ahead log until it is emptied."""
        with self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL"):
        connection.execute(f"PRAGMA {pragma}")


def _stored_revision(path: Path) -> str | None:
    try:
        with closing(sqlite3.connect(path, timeout=_LOCK_WAIT_S)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            if not connection.execute("PRAGMA table_info(alembic_version)").fetchall():
                return None
            row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    except sqlite3.DatabaseError as error:
        raise DiaryError(f"Cannot read the diary's database {path}: {error}.") from error
    return None if row is None else str(row[0])


def _migrate(url: URL, revision: str | None) -> None:
    # Alembic is slow to import, and rarely needed.
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    known = {script.revision for script in ScriptDirectory(MIGRATIONS).walk_revisions()}
    if revision is not None and revision not in known:
        raise DiaryError(
            f"{url.database} was written by a newer version of Bitelog. Update Bitelog to open it."
        )
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    # Foreign keys stay off here: SQLite alters a table by dropping it, which would cascade.
    engine = create_engine(url, poolclass=NullPool, connect_args={"timeout": _LOCK_WAIT_S})
    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
