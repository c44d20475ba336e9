import gzip
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

import likewise
from benchmarks.timing import write_rows
from likewise.errors import ConflictError, EvaluationError, InputError, NotFoundError, QuotaError, RoleError
from likewise.service.store import jobs
from likewise.service.store.models import Dataset, Job, RowBitmap, RowBlock, Subset, SubsetChunk
from likewise.service.store.retention import delete_unused
from likewise.service.store.teams import as_operator
from likewise_worker.attempt import run_next_job
from likewise_worker.sweeper import sweep
from tests.service.conftest import LEAKY, LIMITS, SECRETS

NAME = 'größe "1".csv.gz'


@pytest.fixture
def source(tmp_path):
    lines = [f"{n * 7}th;{text}\r\n" for n, text in enumerate(LEAKY)]
    (tmp_path / NAME).write_bytes(gzip.compress("".join(["place;text\r\n", *lines]).encode()))
    return tmp_path / NAME


@pytest.fixture
def client(idle_team):
    return idle_team.client


@pytest.fixture
def run(idle_team, work, source):
    evaluation = idle_team.submit(SECRETS, source, model="m", tags={"k": "v"}, seed=3)
    work()
    return idle_team.client.get(evaluation)


@pytest.fixture
def cleaned(client, run, work):
    subset = client.clean(run)
    work()
    return client.wait_for_subset(subset, timeout=0)


def stored(team):
    with as_operator(team.cluster.database, team.name) as session:
        tables = (RowBlock, RowBitmap, Subset, SubsetChunk, Job)
        return sum(session.scalar(select(func.count(table.team_id))) for table in tables)


def with_settings(backend, **settings):
    return replace(backend, settings=backend.settings.model_copy(update=settings))


@pytest.mark.usefixtures("remembered_vectors")
def test_the_files_are_the_librarys_even_when_sharded(client, run, cleaned, source, backend, tmp_path):
    selected, jobs_run = client.select(run, count=12), 0
    while not client.subset(selected).has_ended:
        run_next_job(with_settings(backend, shard_characters=600), "test")
        jobs_run += 1
    assert jobs_run > 3
    outputs = [tmp_path / f"{name}.csv.gz" for name in ("clean", "select", "fetched")]
    reference = write_rows(tmp_path / "reference.jsonl", SECRETS)
    assert cleaned.cleaned == likewise.clean(reference, source, outputs[0])
    assert client.subset(selected).selected == likewise.select(reference, source, outputs[1], count=12, seed=3)
    for subset, expected in zip((cleaned, selected), outputs, strict=False):
        client.download(subset, outputs[2])
        assert gzip.decompress(outputs[2].read_bytes()) == gzip.decompress(expected.read_bytes())
    assert [(each.filename, each.rows_kept) for each in client.subsets(run)] == [
        (f"best-12-{NAME}", 12),
        (f"cleaned-{NAME}", 20),
    ]
    assert client.get(run) == run


def test_a_download_takes_a_member_and_is_audited(idle_team, client, cleaned, tmp_path):
    with idle_team.cluster.client(idle_team.name, "viewer") as viewer, pytest.raises(RoleError):
        viewer.download(cleaned, tmp_path / NAME)
    with pytest.raises(InputError, match=r"keeps the format of its source; end the name a\.parquet in \.gz"):
        client.download(cleaned, tmp_path / "a.parquet")
    reply = idle_team.http.get(f"/v1/subsets/{cleaned.id}/file")
    assert reply.headers["Content-Disposition"].endswith("''cleaned-gr%C3%B6%C3%9Fe%20%221%22.csv.gz")
    downloads = [event.subject for event in client.audit() if event.action == "subset.download"]
    assert downloads == [f"cleaned-{NAME} ({cleaned.id})"]


def test_scoring_the_file_makes_one_run_like_its_source(client, run, cleaned, work):
    cancelled = client.cancel(client.score_subset(cleaned))
    [scored] = {client.score_subset(cleaned).id for _ in range(2)} - {cancelled.id}
    work()
    scored = client.wait(scored, timeout=0)
    assert (run.summary.verdict, scored.run, scored.summary.statistics.synthetic.row_count) == (
        "fail",
        "r, cleaned",
        20,
    )
    assert scored.summary.verdict != "fail"
    same = {"project", "model", "tags", "options", "reference"}
    assert scored.model_dump(include=same) == run.model_dump(include=same)
    for loss in (client.preview_deletion(run), client.preview_dataset_deletion(run.synthetic.dataset)):
        assert "1 cleaned or selected file will go too." in loss.consequences
        assert f"What was scored as a new run stays, as the dataset “cleaned-{NAME}”." in loss.consequences


def test_a_request_is_checked_and_a_retry_is_the_same_job(idle_team, client, run):
    first = client.select(run, count=5, drop="off_topic", idempotency_key="key")
    assert client.select(run, count=5, drop="off_topic", idempotency_key="key").id == first.id
    with pytest.raises(ConflictError, match="different request"):
        client.select(run, count=6, drop="off_topic", idempotency_key="key")
    with pytest.raises(InputError, match="off-topic"):
        client.clean(run, drop="off-topic")
    with pytest.raises(ConflictError, match="has no result"):
        client.clean(idle_team.submit())
    with pytest.raises(ConflictError, match="has no file, since its status is queued"):
        client.score_subset(first)
    for _ in range(LIMITS["max_waiting_jobs"] - 2):
        client.clean(run)
    with pytest.raises(QuotaError, match="waiting"):
        client.clean(run)


def test_a_file_counts_against_the_teams_storage(client, run, cleaned, backend):
    used = client.team().stored_bytes
    assert used == cleaned.size + sum(dataset.size for dataset in client.datasets())
    another = client.clean(run)
    run_next_job(with_settings(backend, max_team_bytes=used + 1), "test")
    with pytest.raises(EvaluationError, match="would take the team over"):
        client.wait_for_subset(another, timeout=0)
    client.delete_subset(cleaned)
    assert client.team().stored_bytes == used - cleaned.size


def test_a_cancelled_or_poisonous_job_ends_alone_and_its_worker_can_write_nothing(client, run, backend):
    def claim():
        with backend.database.transaction() as session:
            return jobs.claim(session, timedelta(0))

    subset = client.clean(run)
    stale = claim()
    assert client.cancel_subset(subset).status == "cancelled"
    with backend.database.transaction() as session, pytest.raises(jobs.ClaimLostError):
        jobs.hold(session, stale)

    subset = client.clean(run)
    while claim():
        sweep(with_settings(backend, lease_seconds=0.001), "test", is_idle=False)
    assert "died or froze" in client.subset(subset).error
    assert client.get(run) == run


@pytest.mark.parametrize("deleted", ["run", "reference", "synthetic", "by retention"])
def test_deletion_takes_all_that_was_made_but_waits_for_a_job(idle_team, client, run, cleaned, deleted):
    def delete():
        if deleted == "by retention":
            with as_operator(idle_team.cluster.database, idle_team.name) as session:
                session.execute(update(Dataset).values(used_at=func.now() - timedelta(days=2)))
                delete_unused(session, 1)
        else:
            client.delete(run) if deleted == "run" else client.delete_dataset(getattr(run, deleted).dataset)

    waiting = client.clean(run)
    if deleted == "by retention":
        delete()
    elif deleted != "run":
        with pytest.raises(ConflictError, match="is being cleaned or selected from"):
            delete()
    assert len(client.datasets()) == 2
    if deleted != "run":
        client.cancel_subset(waiting)
    delete()
    assert stored(idle_team) == 0
    with pytest.raises(NotFoundError if deleted == "run" else ConflictError):
        client.clean(run)
