"""Alembic's entry point. `diary.database` hands it a connection that is in a transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
