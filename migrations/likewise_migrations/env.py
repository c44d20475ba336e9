"""Alembic's entry point. `likewise.service.store.schema` opens the connection and holds the lock."""

from alembic import context

from likewise.service.store.models import Base
from likewise.service.store.schema import VERSION_TABLE

connection = context.config.attributes["connection"]
context.configure(connection=connection, target_metadata=Base.metadata, version_table=VERSION_TABLE)
with context.begin_transaction():
    context.run_migrations()
