"""Alembic's entry point. `likewise.store.schema` opens the connection and holds the lock."""

from alembic import context

from likewise.service.store.models import Base

context.configure(connection=context.config.attributes["connection"], target_metadata=Base.metadata)
with context.begin_transaction():
    context.run_migrations()
