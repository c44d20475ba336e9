import os
import signal
import socket
import subprocess
from pathlib import Path

import httpx
import pytest
from sqlalchemy import make_url

from likewise.client.client import Client
from likewise.client.discovery import find_local
from likewise.errors import InputError, ServiceError
from likewise.example import example_file
from likewise.local import roles
from likewise.local.part import eventually, free_port
from likewise.local.servers import private_servers
from likewise.local.service import running_service
from tests.local.processes import PATIENCE, all_end, descendants, is_alive, likewise, program_of, serve_command


def is_ready(url):
    try:
        return httpx.get(f"{url}/readyz", trust_env=False).status_code == 200
    except httpx.TransportError:
        return False


def evaluate():
    reference, synthetic = (example_file(name) for name in ("reference.csv", "run-3.csv"))
    with Client() as client:
        queued = client.submit(reference, synthetic, project="serve", run="first", column="text", sample_size=20)
        return client.wait(queued, timeout=600)


def saved(evaluation):
    with Client() as client:
        return client.get(evaluation).result, client.report(evaluation)


def test_killed_it_leaves_nothing_running_and_starts_again_on_the_same_data(settings):
    folder, port = settings.data_dir, free_port()
    with serve_command(folder, "--port", port) as serve:
        evaluation, token = evaluate(), (folder / "token").read_text()
        before = saved(evaluation)
        second = subprocess.run(likewise("serve", "--port", 0), capture_output=True, text=True, check=False)
        assert second.returncode == 2
        assert f"already running on {folder.resolve()} at http://127.0.0.1:{port}" in second.stderr

        family = descendants(serve.pid)
        serve.kill()
        assert all_end(family)
    assert (folder / "service.json").exists()
    assert find_local(settings) is None

    with serve_command(folder, "--port", port, "--workers", 0) as serve:
        assert saved(evaluation) == before
        assert (folder / "token").read_text() == token
        assert not [path for path in (folder, *folder.iterdir()) if path.stat().st_mode & 0o077]

        family = descendants(serve.pid)
        os.killpg(serve.pid, signal.SIGINT)
        assert serve.wait() == 0
        assert not any(map(is_alive, family))
    assert (folder / "logs" / "postgres.log").read_text().endswith("database system is shut down\n")


def test_each_killed_part_returns_and_jobs_run_again(settings):
    with running_service(settings, 0, 1) as service:
        assert set(service.parts) == {"postgres", "redis", "api", "worker-1"}
        api_variables = program_of(service.parts["api"]).environ()
        assert api_variables["LIKEWISE_DATABASE_DISK"] == str(settings.data_dir.resolve() / "postgres")
        for part in service.parts.values():
            tether, family = part.tether, descendants(part.tether.pid)
            program_of(part).kill()
            assert all_end(family)
            assert eventually(lambda part=part, tether=tether: part.tether is not tether, PATIENCE)
        assert eventually(lambda: is_ready(service.url), PATIENCE)
        assert evaluate().status == "succeeded"


def test_nobody_is_sent_to_a_port_that_another_program_has_taken(settings, caplog):
    with running_service(settings, 0, 0) as service:
        assert find_local(settings).token == service.token
        api = service.parts["api"]
        program_of(api).kill()
        api.tether.wait()
        with socket.create_server(("127.0.0.1", httpx.URL(service.url).port)):
            assert eventually(lambda: "is in use" in caplog.text, PATIENCE)
            assert find_local(settings) is None


def test_a_backup_restores_from_a_dump_and_from_a_copy_of_the_folder(settings, tmp_path, monkeypatch):
    """The steps of docs/deployment.md."""
    dump, archive = tmp_path / "likewise.dump", tmp_path / "likewise.tar.gz"

    def run_tool(service, name, *arguments):
        url, tools = make_url(service.database_url), Path(program_of(service.parts["postgres"]).exe()).parent
        env = {"PGHOST": url.host, "PGPORT": str(url.port), "PGUSER": "likewise", "PGPASSWORD": url.password}
        subprocess.run([tools / name, *arguments], env=env, check=True)

    def in_folder(name):
        monkeypatch.setenv("LIKEWISE_DATA_DIR", str(tmp_path / name))
        return settings.model_copy(update={"data_dir": tmp_path / name})

    with running_service(in_folder("original"), 0, 1) as original:
        evaluation = evaluate()
        before = saved(evaluation)
        run_tool(original, "pg_dump", "--format=custom", f"--file={dump}", "likewise")
    subprocess.run(["tar", "-czf", archive, "-C", tmp_path / "original", "postgres", "token"], check=True)

    (tmp_path / "copied").mkdir(mode=0o700)
    subprocess.run(["tar", "--no-same-owner", "-xzf", archive, "-C", tmp_path / "copied"], check=True)
    with running_service(in_folder("copied"), 0, 0) as copied:
        assert copied.token == original.token
        assert saved(evaluation) == before

    with private_servers(tmp_path / "restored", settings) as empty:
        run_tool(empty, "dropdb", "--force", "likewise")
        run_tool(empty, "createdb", "likewise")
        run_tool(empty, "pg_restore", "--no-owner", "--single-transaction", "--dbname=likewise", dump)
    (tmp_path / "restored" / "token").write_text("lw_from_the_database_that_was_dropped")
    with running_service(in_folder("restored"), 0, 0) as restored:
        assert (tmp_path / "restored" / "token").read_text().strip() == restored.token
        assert saved(evaluation) == before


def test_a_taken_port_is_refused_before_anything_starts(settings, monkeypatch):
    monkeypatch.setattr(roles, "PORT_SECONDS", 0)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use"), running_service(settings, port, 1):
            pass
    assert not (settings.data_dir / "postgres").exists()


def test_an_unreachable_broker_is_named(settings, monkeypatch):
    monkeypatch.setattr(roles, "SERVERS_SECONDS", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = settings.model_copy(update={"broker_url": f"redis://127.0.0.1:{deaf.getsockname()[1]}"})
        with pytest.raises(ServiceError, match=r"not ready \(redis: down\)"), running_service(settings, 0, 0):
            pass


def test_a_worker_that_cannot_start_stops_the_service_with_its_reason(settings, monkeypatch):
    monkeypatch.setattr(roles.Worker, "start", lambda worker: worker.run_likewise("worker", "--no-such-option"))
    before = descendants()
    failure = pytest.raises(ServiceError, match=r"worker-1 could not start: .*--no-such-option")
    with failure, running_service(settings, 0, 1):
        pass
    assert set(descendants()) <= set(before)


def test_a_file_is_refused_as_the_data_folder(settings):
    settings.data_dir.write_text("mine")
    with pytest.raises(InputError, match="it is a file"), running_service(settings, 0, 0):
        pass
    assert settings.data_dir.read_text() == "mine"


def test_a_shared_folder_is_refused_and_keeps_its_mode(settings):
    settings.data_dir.mkdir()
    settings.data_dir.chmod(0o1777)
    (settings.data_dir / "another's").touch()
    with pytest.raises(InputError, match="Any user can write"), running_service(settings, 0, 0):
        pass
    assert settings.data_dir.stat().st_mode & 0o7777 == 0o1777
