"""Bringing a database up to this release's tables."""

from contextlib import closing
from functools import cache

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, func, select

from likewise.errors import ServiceError
from likewise.service.store.database import OUTAGES, UNREACHABLE, Database

MIGRATION_LOCK = 0x11CE_3153


def migrate(database_url: str, revision: str = "head") -> None:
    try:
        with closing(Database(database_url)) as database, database.engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            command.upgrade(alembic_config(connection), revision)
    except OUTAGES as error:
        raise ServiceError(UNREACHABLE) from error
    except CommandError as error:
        raise ServiceError(f"The database was written by a newer Likewise; upgrade this one ({error}).") from error


@cache
def latest_revision() -> str | None:
    return ScriptDirectory.from_config(alembic_config()).get_current_head()


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "likewise_migrations:.")
    return config
