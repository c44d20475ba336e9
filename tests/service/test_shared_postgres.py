"""On a Postgres that is not ours alone."""

import gzip
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from uuid import uuid4

import psycopg
import pytest
from alembic import command
from sqlalchemy import func, make_url, select, text

from benchmarks.cluster import wait_until
from likewise.cli import admin
from likewise.errors import ServiceError
from likewise.local.part import free_port
from likewise.service.backend import Backend
from likewise.service.store.database import Database
from likewise.service.store.schema import alembic_config, migrate
from likewise.settings import Settings
from likewise_api.routes.operation import _ask_postgres
from likewise_worker.attempt import run_next_job
from tests.service.save_database import SAVED, TEAM


def changed(url, options=None, **parts):
    url = make_url(url).set(drivername="postgresql", **parts).update_query_dict({"options": options} if options else {})
    return url.render_as_string(hide_password=False)


def run(url, statements):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statements)
        return [row[0] for row in cursor] if cursor.description else None


def schemas_with_runs(url):
    return run(url, "SELECT schemaname FROM pg_tables WHERE tablename = 'evaluations' ORDER BY 1")


def restore_first_release(url):
    run(url, json.loads(gzip.decompress((SAVED / "0001.json.gz").read_bytes()))[0])


@pytest.fixture
def user(empty_database):
    """A role that may only connect, and its URL."""
    name = f"user_{uuid4().hex}"
    run(empty_database, f"CREATE ROLE {name} LOGIN PASSWORD 'secret'")
    return name, changed(empty_database, username=name, password="secret")


@pytest.fixture
def pgbouncer(idle_cluster, tmp_path):
    """In transaction mode, with two servers for all its clients."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("needs pgbouncer")
    url, port = idle_cluster.database.engine.url, free_port()
    (tmp_path / "pgbouncer.ini").write_text(
        f"[databases]\n* = host={url.host} port={url.port} user={url.username} password={url.password}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        f"pool_mode = transaction\ndefault_pool_size = 2\n{'user = nobody' if os.geteuid() == 0 else ''}\n"
    )
    log = tmp_path / "log"
    with log.open("w") as output, subprocess.Popen([program, "pgbouncer.ini"], cwd=tmp_path, stderr=output) as server:
        try:
            wait_until(lambda: "process up" in log.read_text(), 30)
            yield lambda url: changed(url, port=port)
        finally:
            server.kill()


def test_migrations_jobs_and_repeated_queries_go_through_pgbouncer(pgbouncer, empty_database, idle_team, backend):
    migrate(pgbouncer(empty_database))
    assert schemas_with_runs(empty_database) == ["public"]
    with pytest.raises(ServiceError, match="ALTER ROLE"):
        migrate(changed(pgbouncer(empty_database), "-cgeqo=off"))

    url = pgbouncer(backend.settings.database_url)
    with closing(Backend.connect(backend.settings.model_copy(update={"database_url": url}))) as pooled:
        evaluation = idle_team.submit()
        with ThreadPoolExecutor(6) as threads:
            states = set(threads.map(lambda _: _ask_postgres(pooled.database)[0], range(60)))
        run_next_job(pooled, "test")
    assert (states, idle_team.client.get(evaluation).status) == ({"up"}, "succeeded")
    assert run(url, "SHOW idle_in_transaction_session_timeout") == ["0"]


def test_a_urls_options_apply_and_times_stay_in_utc(empty_database):
    run(empty_database, "CREATE SCHEMA mine")
    url = changed(empty_database, "-csearch_path=mine -ctimezone=Asia/Tokyo")
    migrate(url)
    assert schemas_with_runs(empty_database) == ["mine"]
    with closing(Database(url)) as database, database.transaction() as session:
        assert session.scalar(select(func.now())).utcoffset() == timedelta(0)
        assert session.scalar(text("SHOW idle_in_transaction_session_timeout")) == "30s"


def test_it_never_starts_empty_beside_its_old_tables(empty_database):
    restore_first_release(empty_database)
    run(empty_database, "CREATE SCHEMA mine; CREATE TABLE mine.alembic_version (version_num text)")
    with pytest.raises(ServiceError, match="in the schema public"):
        migrate(changed(empty_database, "-csearch_path=mine"))
    url = changed(empty_database, "-csearch_path=mine,public")
    migrate(url)
    assert (schemas_with_runs(url), run(url, "SELECT name FROM teams")) == (["public"], [TEAM])
    run(url, "CREATE TABLE public.alembic_version (version_num text CONSTRAINT alembic_version_pkc PRIMARY KEY)")


def test_a_job_that_waited_through_the_upgrade_runs(empty_database, backend):
    restore_first_release(empty_database)
    run(
        empty_database,
        """
        DELETE FROM outcomes; DELETE FROM statistics;
        UPDATE evaluations SET status = 'queued', finished_at = NULL;
        INSERT INTO jobs (id, team_id, evaluation_id, state, is_shard, shard_count, attempt, failures)
        SELECT id, team_id, id, 'queued', false, 0, 0, 0 FROM evaluations ORDER BY created_at LIMIT 1
        """,
    )
    migrate(empty_database)
    settings = Settings(database_url=empty_database, broker_url=backend.settings.broker_url)
    with closing(Backend.connect(settings)) as upgraded:
        run_next_job(upgraded, "test")
    assert run(empty_database, "SELECT status FROM evaluations ORDER BY created_at") == ["succeeded", "queued"]


def test_another_users_service_can_share_the_database(empty_database, user):
    name, url = user
    migrate(empty_database)
    run(empty_database, f"CREATE SCHEMA mine AUTHORIZATION {name}")
    migrate(changed(url, "-csearch_path=mine"))
    assert schemas_with_runs(empty_database) == ["mine", "public"]


def test_another_apps_revision_is_not_taken_for_ours(empty_database):
    run(empty_database, "CREATE TABLE alembic_version AS SELECT '0001' AS version_num")
    migrate(empty_database)
    assert schemas_with_runs(empty_database) == ["public"]
    assert run(empty_database, "SELECT * FROM alembic_version") == ["0001"]


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_new_database_must_be_in_utf8(new_database, encoding):
    with pytest.raises(ServiceError, match=f"{encoding}.*UTF8"):
        migrate(new_database(f"ENCODING '{encoding}' TEMPLATE template0"))


def test_an_existing_database_opens_in_any_encoding(new_database):
    url = new_database("ENCODING 'LATIN1' TEMPLATE template0")
    with closing(Database(url)) as database, database.engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
    run(url, "ALTER TABLE likewise_version RENAME TO alembic_version")
    run(url, "ALTER INDEX likewise_version_pkc RENAME TO alembic_version_pkc")
    migrate(url)
    with closing(Database(url)) as database:
        assert _ask_postgres(database) == ("up", 0)


def test_each_refusal_names_its_cause_and_remedy(empty_database, user):
    def refusal(url):
        with pytest.raises(ServiceError) as caught:
            migrate(url)
        assert "\n" not in str(caught.value)
        assert make_url(url).password not in str(caught.value)
        return str(caught.value)

    name, url = user
    assert "cannot be reached (Connection refused)" in refusal(changed(url, port=free_port()))
    assert "mend the user or the password" in refusal(changed(url, password="mistyped"))
    assert '"absent" does not exist); create it' in refusal(changed(url, database="absent"))
    assert "permission denied for schema public); grant" in refusal(url)
    assert "create the schema" in refusal(changed(url, "-csearch_path=absent"))
    run(empty_database, "CREATE TABLE teams ()")
    assert "a schema or a database of its own" in refusal(empty_database)
    run(empty_database, f"ALTER ROLE {name} CONNECTION LIMIT 0")
    assert "limit on connections" in refusal(url)
    run(empty_database, f"ALTER ROLE {name} CONNECTION LIMIT -1")
    run(empty_database, f"REVOKE CONNECT ON DATABASE {make_url(url).database} FROM PUBLIC")
    assert "grant the user CONNECT" in refusal(url)


def test_missing_grants_are_told_from_a_missing_migration(empty_database, user, monkeypatch):
    name, url = user
    monkeypatch.setenv("LIKEWISE_DATABASE_URL", url)
    with closing(Database(url)) as database:
        for state, remedy in (("needs migration", "likewise migrate"), ("needs grants", "table teams.*grant")):
            assert _ask_postgres(database) == (state, 0)
            with pytest.raises(ServiceError, match=remedy):
                admin.list_teams()
            migrate(empty_database)
    run(empty_database, f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {name}")
    admin.create_team("granted")
    admin.create_token("granted", "admin")
