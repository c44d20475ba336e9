"""Bringing a database up to this release's tables."""

from contextlib import closing
from functools import cache

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, func, select, text

from likewise.errors import ServiceError
from likewise.service.store.database import Database
from likewise.service.store.diagnosis import diagnosed

MIGRATION_LOCK = 0x11CE_3153
VERSION_TABLE = "likewise_version"
"""Alembic's default name may be another app's."""

# Schemas with Likewise's tables, known by two names that other apps are unlikely to have together. Another user's
# service is none of ours, unless the search path names its schema.
OUR_SCHEMAS = text("""
    SELECT nspname AS name, pg_table_is_visible(memos.oid) AS is_visible
    FROM pg_class memos
    JOIN pg_class datasets USING (relnamespace)
    JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE memos.relname = 'memo_chunks' AND datasets.relname = 'dataset_chunks' AND (
        pg_table_is_visible(memos.oid)
        OR pg_has_role(memos.relowner, 'USAGE')
        OR has_table_privilege(memos.oid, 'INSERT')
        OR nspname = ANY (string_to_array(translate(current_setting('search_path'), '" ', ''), ','))
    )
    ORDER BY is_visible DESC
""")


def migrate(database_url: str, revision: str = "head") -> None:
    try:
        with diagnosed(), closing(Database(database_url)) as database, database.engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            if current_revision(connection) is None:
                _prepare(connection)
            command.upgrade(alembic_config(connection), revision)
    except CommandError as error:
        raise ServiceError(f"The database was written by a newer Likewise; upgrade this one ({error}).") from error


def _prepare(connection: Connection) -> None:
    """With no version table in sight, the database is new, or has ours under Alembic's name or in another schema."""
    schema = connection.execute(OUR_SCHEMAS).first()
    if schema is None:
        if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
            raise ServiceError(
                f"The database is in {encoding}, which cannot hold all text; create one with ENCODING 'UTF8'."
            )
    elif schema.is_visible:
        name = connection.dialect.identifier_preparer.quote_schema(schema.name)
        connection.execute(text(f"ALTER TABLE {name}.alembic_version RENAME TO {VERSION_TABLE}"))
        connection.execute(text(f"ALTER INDEX {name}.alembic_version_pkc RENAME TO {VERSION_TABLE}_pkc"))
    else:
        raise ServiceError(
            f"Likewise's tables are in the schema {schema.name}, which this connection does not see; put that schema "
            "in the search_path, and grant the user USAGE on it. A second service needs its own user or database."
        )


def current_revision(connection: Connection) -> str | None:
    if connection.scalar(select(func.to_regclass(VERSION_TABLE))) is None:
        return None
    revision: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision


@cache
def latest_revision() -> str | None:
    return ScriptDirectory.from_config(alembic_config()).get_current_head()


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "likewise_migrations:.")
    return config
