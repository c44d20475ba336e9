import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import func, text, update

from likewise.service.store import jobs
from likewise.service.store.models import Job
from likewise_worker.attempt import run_next_job

LARGE = {"file": ("large.txt", b"a row\n" * 400_000)}
SMALL = {"file": ("small.txt", b"a row\n" * 10)}


def error_after_every_try(team, backend, evaluation):
    for _ in range(jobs.MAX_FAILURES):
        with backend.database.transaction() as session:
            session.execute(update(Job).values(due_at=func.now()))
        run_next_job(backend, "test")
    return team.client.get(evaluation).error


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_temporary_folder_is_named(idle_team, own_api, encoder, monkeypatch):
    backend, http = own_api()
    evaluation = idle_team.submit()
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: Path("/dev/full").open("w+b", buffering=0))  # noqa: SIM115
    reply = http.post("/v1/datasets", files=LARGE)
    assert (reply.status_code, "temporary folder is full" in reply.json()["detail"]) == (507, True)
    assert "temporary folder is full" in error_after_every_try(idle_team, backend, evaluation)


def test_a_full_database_is_named_and_shows_in_readiness(own_api):
    backend, http = own_api()
    assert http.get("/readyz").json()["postgres"] == "up"
    with backend.database.transaction() as session:
        session.execute(
            text("""
                CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
                CREATE TRIGGER no_space BEFORE INSERT ON dataset_chunks EXECUTE FUNCTION no_space()
            """)
        )
    try:
        reply = http.post("/v1/datasets", files=SMALL)
    finally:
        with backend.database.transaction() as session:
            session.execute(text("DROP FUNCTION no_space CASCADE"))
    assert (reply.status_code, "database's disk is full" in reply.json()["detail"]) == (507, True)
    ready = http.get("/readyz")
    assert (ready.status_code, ready.json()["postgres"]) == (200, "full")


def test_short_of_room_nothing_is_added_but_reading_and_deleting_work(idle_team, own_api, tmp_path, monkeypatch):
    backend, http = own_api(database_disk=tmp_path)
    evaluation = idle_team.submit()
    dataset = http.post("/v1/datasets", files=SMALL).json()["id"]
    monkeypatch.setattr("likewise.service.disks.RESERVED_BYTES", shutil.disk_usage(tmp_path).total + 1)

    inline = {"project": "p", "run": "r", "reference": {"texts": ["new"]}, "synthetic": {"texts": ["rows"]}}
    assert http.post("/v1/datasets", files=LARGE).status_code == 507
    assert http.post("/v1/evaluations", json=inline).status_code == 507
    assert "too full" in error_after_every_try(idle_team, backend, evaluation)
    assert http.get("/readyz").json()["postgres"] == "full"
    assert http.get("/v1/evaluations").status_code == 200
    with monkeypatch.context() as filled:
        filled.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
        assert http.delete(f"/v1/datasets/{dataset}").status_code == 507
    assert http.delete(f"/v1/datasets/{dataset}").status_code == 204
