import hashlib
import hmac
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from sqlalchemy import delete, func, select, text, update

import likewise
from benchmarks.made_up import as_uploaded, made_up
from likewise.engine.evaluate import kept_encoder
from likewise.errors import GpuError
from likewise.service.store import jobs
from likewise.service.store.database import OUTAGES, Caller
from likewise.service.store.models import Dataset, Delivery, Evaluation, Job, MemoChunk, Vector
from likewise.service.store.workers import check_in
from likewise_worker import memos
from likewise_worker.attempt import run_next_job
from likewise_worker.deliveries import deliver_webhooks
from likewise_worker.sweeper import sweep, tidy
from tests.texts import example_texts

LEASE = timedelta(seconds=60)


def claim(backend, lease=LEASE):
    with backend.database.transaction() as session:
        return jobs.claim(session, lease)


def execute(backend, statement):
    with backend.database.transaction() as session:
        result = session.execute(statement)
        return result.scalar() if statement.is_select else None


def configured(backend, **settings):
    return replace(backend, settings=backend.settings.model_copy(update=settings))


def test_teams_are_served_in_turn_and_each_in_order(idle_team, new_team, backend):
    busy = [idle_team.submit().id for _ in range(5)]
    small = new_team(idle_team.cluster).submit().id
    order = [claim(backend).owner_id for _ in range(6)]
    assert small in order[:2]
    assert [each for each in order if each != small] == busy
    assert claim(backend) is None


def test_racing_workers_never_share_a_job(idle_team, backend):
    submitted = sorted(idle_team.submit().id for _ in range(10))
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda _: claim(backend), range(16)))
    assert sorted(each.owner_id for each in claims if each) == submitted


def test_a_worker_that_lost_its_lease_can_write_nothing(idle_team, backend):
    idle_team.submit()
    stale = claim(backend, timedelta(0))
    sweep(configured(backend, lease_seconds=0.001), "test", is_idle=False)
    current = claim(backend)
    with backend.database.transaction() as session:
        jobs.hold(session, current)
        with pytest.raises(jobs.ClaimLostError):
            jobs.hold(session, stale)


def test_leases_are_left_alone_just_after_postgres_starts(idle_team, backend):
    idle_team.submit()
    claim(backend, timedelta(0))
    sweep(configured(backend, lease_seconds=86_400), "test", is_idle=False)
    assert claim(backend) is None


def test_a_job_that_kills_its_workers_fails_after_five(idle_team, backend):
    evaluation = idle_team.submit()
    tries = 0
    while claim(backend, timedelta(0)):
        tries += 1
        sweep(configured(backend, lease_seconds=0.001), "test", is_idle=False)
    ended = idle_team.client.get(evaluation)
    assert (tries, ended.status) == (5, "failed")
    assert "died or froze" in ended.error
    assert "smaller sample size" in ended.error


@pytest.mark.parametrize("steps", [["scoring.analyse"], ["attempt.kept_encoder", "scoring.kept_encoder"]])
def test_a_job_that_runs_out_of_memory_fails_at_once_with_a_remedy(idle_team, work, monkeypatch, steps):
    for step in steps:
        monkeypatch.setattr(f"likewise_worker.{step}", lambda *_: np.empty(2**60, np.uint8))
    evaluation = idle_team.submit()
    work()
    ended = idle_team.client.get(evaluation)
    assert ended.status == "failed"
    assert "out of memory; use a smaller sample size" in ended.error


def test_a_worker_without_the_model_fails_a_job_only_if_no_other_has_it(idle_team, backend, tmp_path):
    broken = configured(backend, model=str(tmp_path / "no-such-model"))
    evaluation = idle_team.submit()
    for other_has_model, status in ((True, "queued"), (False, "failed")):
        with backend.database.transaction() as session:
            check_in(session, "test", has_model=other_has_model)
        for _ in range(jobs.MAX_FAILURES):
            execute(backend, update(Job).values(due_at=func.now()))
            run_next_job(broken, "broken")
        assert idle_team.client.get(evaluation).status == status
    assert "no-such-model" in idle_team.client.get(evaluation).error


def test_a_sharded_job_gives_the_same_result_and_lets_small_jobs_past(idle_team, backend, work):
    sides = made_up(120, 10), made_up(120, 11)
    large = idle_team.submit(*sides, sample_size="all")
    work()
    shards = execute(backend, select(func.count(Job.id)).where(Job.is_shard))
    small = idle_team.submit()
    work()
    assert idle_team.client.get(small).status == "succeeded"

    claim(backend, timedelta(0))
    sweep(configured(backend, lease_seconds=0.001), "test", is_idle=False)
    progress = []
    while not (latest := idle_team.client.get(large)).has_ended:
        progress.append(latest.progress)
        work()
    assert len(progress) == len(set(progress)) == shards + 1 > 3
    assert progress == sorted(progress)
    expected = likewise.evaluate(*as_uploaded(*sides), sample_size="all")
    assert latest.result.model_dump(exclude={"method"}) == expected.model_dump(exclude={"method"})


def test_cancelling_a_sharded_job_removes_its_shards(idle_team, backend, work):
    large = idle_team.submit(made_up(120, 10), made_up(120, 11))
    work()
    running = claim(backend)
    idle_team.client.cancel(large)
    assert claim(backend) is None
    with backend.database.transaction() as session, pytest.raises(jobs.ClaimLostError):
        jobs.finish_shard(session, running)


def test_retention_deletes_idle_text_and_keeps_scores_and_waiting_jobs(idle_team, new_team, backend, work):
    done = idle_team.submit()
    work()
    waiting = idle_team.submit(synthetic=made_up(30, 9))
    untouched = new_team(idle_team.cluster)
    untouched.client.upload(made_up(30, 9))
    idle_team.client.set_retention(30)
    execute(backend, update(Dataset).values(used_at=func.now() - timedelta(days=31)))
    tidy(backend)
    assert {each.id for each in idle_team.client.datasets()} == {waiting.reference.dataset, waiting.synthetic.dataset}
    assert len(untouched.client.datasets()) == 1
    assert idle_team.client.get(done).result is not None


def test_the_cache_keeps_the_latest_datasets_within_its_limit_and_all_that_jobs_need(idle_team, backend, work):
    first, second = idle_team.submit(), idle_team.submit(synthetic=made_up(30, 9))
    work()
    work()

    def counts_within(limit):
        tidy(configured(backend, max_cache_bytes=limit))
        sides = (first.synthetic, second.reference, second.synthetic)
        return [execute(backend, select(func.count(Vector.key)).filter_by(dataset_id=side.dataset)) for side in sides]

    assert counts_within(80 * 2_048) == [0, 30, 30]
    idle_team.submit()
    assert counts_within(1) == [0, 30, 0]


def test_a_reference_is_indexed_once_and_gives_the_same_result_again(idle_team, backend, work, monkeypatch):
    real = [*example_texts("reference"), "Write to ada@example.org", "Or to ada@example.org, or call +44 20 7946 0958"]
    runs = [example_texts("run-1")[:20], [*example_texts("run-2"), "Ring 020 7946 0958 now"]]
    expected = likewise.evaluate(*as_uploaded(real, runs[1]), sample_size=15).model_dump(exclude={"method"})
    _, second = (idle_team.submit(real, rows, sample_size=15) for rows in runs)
    work()
    monkeypatch.setattr(
        "likewise.engine.findings.privacy.reference.tally", lambda *_, **__: pytest.fail("indexed again")
    )
    work()
    assert idle_team.client.get(second).result.model_dump(exclude={"method"}) == expected
    assert "replayed_identifiers" in {finding["kind"] for finding in expected["findings"]}

    idle_team.client.delete_dataset(second.reference.dataset)
    assert not execute(backend, select(func.count(MemoChunk.name)).filter_by(dataset_id=second.reference.dataset))


def test_the_same_request_is_answered_from_the_teams_earlier_result(idle_team, new_team, work, monkeypatch):
    sides = example_texts("reference")[:15], example_texts("reference")[5:20]
    first = idle_team.submit(*sides)
    work()
    monkeypatch.setattr("likewise_worker.scoring.analyse", lambda *_: 1 / 0)
    stranger = new_team(idle_team.cluster)
    again, reseeded = idle_team.submit(*sides, run="again"), idle_team.submit(*sides, seed=1)
    elsewhere = stranger.submit(*sides)
    for _ in range(3):
        work()
    client = idle_team.client
    assert client.get(again).result == client.get(first).result
    assert client.evidence(again) == client.evidence(first) != []
    assert client.compare(first, again).interval == (0, 0)
    assert "p: again" in client.report(again)
    assert (client.get(reseeded).result, stranger.client.get(elsewhere).result) == (None, None)


@pytest.mark.parametrize("changed", ["model", "code"])
def test_no_result_is_reused_by_another_model_or_release(idle_team, backend, work, monkeypatch, changed):
    idle_team.submit()
    work()
    monkeypatch.setattr("likewise_worker.scoring.analyse", lambda *_: 1 / 0)
    if changed == "model":
        encoder = kept_encoder(backend.settings)
        monkeypatch.setattr(encoder, "identity", replace(encoder.identity, setup="another"))
    else:
        monkeypatch.setattr("likewise_worker.scoring.code_digest", lambda: "another")
    again = idle_team.submit()
    work()
    assert idle_team.client.get(again).result is None


def test_a_worker_whose_gpu_fails_chooses_its_engine_again(idle_team, backend, work, monkeypatch):
    def break_down(windows):
        raise GpuError("The GPU failed.")

    monkeypatch.setattr(kept_encoder(backend.settings), "encode", break_down)
    evaluation = idle_team.submit()
    work()
    assert idle_team.client.get(evaluation).result is None
    execute(backend, update(Job).values(due_at=func.now()))
    work()
    assert idle_team.client.get(evaluation).status == "succeeded"


def test_a_memo_that_is_deleted_while_a_second_worker_saves_it_leaves_no_part(idle_team, backend, monkeypatch):
    dataset = idle_team.submit().reference.dataset
    team_id = execute(backend, select(Dataset.team_id).filter_by(id=dataset))
    memo = memos.StoredMemo(backend.database, Caller(team_id, "worker"), dataset)
    arrays, blocks = [np.arange(1_200_000)], memos.blocks

    def deleting_between(file):
        for block in blocks(file):
            yield block
            execute(backend, delete(MemoChunk).filter_by(dataset_id=dataset))

    def make_second():
        memo("index", lambda: arrays)
        monkeypatch.setattr(memos, "blocks", deleting_between)
        return arrays

    memo("index", make_second)
    monkeypatch.undo()
    np.testing.assert_array_equal(memo("index", lambda: arrays), arrays)


def test_a_transaction_that_postgres_ends_for_idling_is_an_outage(backend):
    with pytest.raises(OUTAGES), backend.database.transaction() as session:  # noqa: PT012
        session.execute(text("SET LOCAL idle_in_transaction_session_timeout = 1"))
        time.sleep(0.3)
        session.execute(select(1))


@pytest.fixture
def receiver():
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append((self.headers["Likewise-Signature"], self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(500 if len(calls) == 1 else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", calls
        server.shutdown()


def test_a_webhook_is_signed_retried_and_sent_only_to_allowed_hosts(idle_team, backend, receiver):
    host, calls = receiver
    evaluation = idle_team.submit()
    execute(backend, update(Evaluation).filter_by(id=evaluation.id).values(webhook=f"http://{host}/hook"))
    idle_team.client.cancel(evaluation)
    for allowed, expected_calls in (("", 0), (host, 1), (host, 2), (host, 2)):
        execute(backend, update(Delivery).values(due_at=func.now()))
        deliver_webhooks(configured(backend, webhook_hosts=allowed))
        assert len(calls) == expected_calls

    signature, body = calls[-1]
    fields = dict(field.split("=") for field in signature.split(","))
    key = idle_team.client.webhook_secret().encode()
    assert fields["sha256"] == hmac.new(key, f"{fields['t']}.".encode() + body, hashlib.sha256).hexdigest()
    assert json.loads(body)["status"] == "cancelled"
