import dataclasses
import os

import psycopg
import pytest
import redis
from sqlalchemy import make_url

from likewise.errors import ServiceError
from likewise.local import postgres
from likewise.local.servers import private_servers
from tests.local.processes import descendants, program_of


def ask(url, statement):
    with psycopg.connect(url.replace("+psycopg", "")) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


@pytest.fixture
def only_postgres(settings):
    return settings.model_copy(update={"broker_url": "redis://configured"})


def test_data_is_kept_in_a_long_odd_path_under_a_closed_folder(tmp_path, only_postgres):
    tmp_path.chmod(0o700)
    folder = tmp_path / "it's {my} données" / ("long name " * 15)
    with private_servers(folder, only_postgres) as servers:
        ask(servers.database_url, "CREATE TABLE kept AS SELECT '酒店' AS word")
        assert program_of(servers.parts["postgres"]).uids().effective != 0
    with private_servers(folder, only_postgres) as servers:
        assert ask(servers.database_url, "SELECT word || length(word) FROM kept") == "酒店2"
    assert tmp_path.stat().st_mode & 0o777 == folder.stat().st_mode & 0o777 == 0o700

    (folder / "postgres" / "password").write_text("another")
    with pytest.raises(ServiceError, match="not this database's password"), private_servers(folder, only_postgres):
        pass


def test_servers_need_passwords_that_other_users_cannot_see(tmp_path, settings):
    with private_servers(tmp_path, settings) as servers:
        database, broker = make_url(servers.database_url), make_url(servers.broker_url)
        with pytest.raises(psycopg.OperationalError, match="password"):
            psycopg.connect(host=database.host, port=database.port, user=database.username, password="guess")
        with pytest.raises(redis.AuthenticationError), redis.Redis(broker.host, broker.port) as stranger:
            stranger.ping()

        programs = [program_of(part) for part in servers.parts.values()]
        listening = {link.laddr.ip for p in programs for link in p.net_connections() if link.status == "LISTEN"}
        assert listening == {"127.0.0.1"}
        for process in (*programs, *(program.parent() for program in programs)):
            assert not any(url.password in " ".join(process.cmdline()) for url in (database, broker))
        assert not [path for path in tmp_path.rglob("*") if path.stat().st_mode & 0o077]


def test_a_configured_server_is_not_started(tmp_path, settings):
    urls = {"database_url": "postgresql://configured", "broker_url": "redis://configured"}
    before = descendants()
    with private_servers(tmp_path, settings.model_copy(update=urls)) as servers:
        assert (servers.database_url, servers.broker_url) == tuple(urls.values())
        assert set(descendants()) <= set(before)


def test_a_folder_keeps_the_major_version_that_made_it(tmp_path, only_postgres, monkeypatch):
    """Few machines have 17, so this also installs Postgres from conda-forge."""
    with monkeypatch.context() as earlier:
        earlier.setattr(postgres, "POSTGRES", dataclasses.replace(postgres.POSTGRES, majors=range(17, 18)))
        with private_servers(tmp_path, only_postgres):
            pass
    # After a crash, the process id in this file may belong to any program.
    (tmp_path / "postgres" / "data" / "postmaster.pid").write_text(f"{os.getpid()}\n")
    with private_servers(tmp_path, only_postgres) as servers:
        assert ask(servers.database_url, "SHOW server_version").startswith("17.")
