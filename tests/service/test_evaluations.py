import json

import pandas as pd
import pytest
from sqlalchemy import func, select

import likewise
from benchmarks.made_up import made_up
from likewise.errors import ConflictError, EvaluationError, InputError, LimitError, NotFoundError, QuotaError
from likewise.service.store.models import Chunk, Vector
from tests.service.conftest import LIMITS, REFERENCE, SYNTHETIC
from tests.texts import EXAMPLES, example_texts


def inline(**changes):
    return {"project": "p", "run": "r", "reference": {"texts": REFERENCE}, "synthetic": {"texts": SYNTHETIC}} | changes


def post(team, body, **headers):
    headers = {"Content-Type": "application/json"} | headers
    return team.http.post("/v1/evaluations", content=json.dumps(body), headers=headers)


def test_the_service_gives_the_librarys_result_and_keeps_text_out_of_it(team):
    files = (EXAMPLES / "reference.csv", EXAMPLES / "run-2.csv")
    options = {"label_column": "label", "sample_size": 40, "seed": 7}
    evaluation = team.score(*files, **options)
    assert evaluation.result.model_dump() == likewise.evaluate(*files, **options).model_dump()
    assert (evaluation.progress, evaluation.summary.verdict) == (1, "fail")
    assert evaluation.summary.statistics == evaluation.result.statistics

    copied = max(set(example_texts("reference")) & set(example_texts("run-2")), key=len)
    phrase = max(copied.replace("'", ",").split(","), key=len)[:30]
    logs = team.cluster.log("api") + team.cluster.log("worker")
    assert phrase not in team.client.report(evaluation) + evaluation.model_dump_json() + logs
    assert phrase in team.client.report(evaluation, include_text=True)
    assert team.http.headers["Authorization"].split()[1] not in logs
    assert {"request_id", "job_id"} <= {
        key for line in logs.splitlines() if str(evaluation.id) in line for key in json.loads(line)
    }


def test_inline_texts_may_hold_anything_that_json_can(team):
    odd = ["pin\0code", "half \ud83d pair", 42, True, None, float("nan"), "", " "]
    accepted = post(team, inline(synthetic={"texts": SYNTHETIC + odd}), **{"Idempotency-Key": "k"})
    assert accepted.status_code == 202
    statistics = team.http.get(accepted.headers["Location"], params={"wait": 120}).json()["result"]["statistics"]
    assert (statistics["synthetic"]["row_count"], statistics["synthetic"]["missing_values"]) == (38, 4)


def test_frames_keep_their_row_numbers(team):
    real = pd.DataFrame({"a": REFERENCE, "b": made_up(30, 5), "secret": "x"})
    generated = pd.DataFrame({"a": [None, None, *REFERENCE[:28]], "b": made_up(30, 6)})
    result = team.score(real, generated, column=["a", "b"], holdout=generated.assign(a=made_up(30, 7))).result
    assert result.findings[0].rows == list(range(3, 31))
    assert (len(result.columns), result.statistics.reference.column_count, result.method.holdout.sample_size) == (
        2,
        3,
        60,
    )


def test_a_frames_unscored_fields_are_checked_unless_they_are_ignored_or_public(team):
    real = pd.DataFrame({"text": REFERENCE, "contact": [f"kim{n}.lee@example.org" for n in range(30)]})
    generated = pd.DataFrame(
        {"text": SYNTHETIC, "note": ["new", "new", "write to kim7.lee@example.org", *["old"] * 27]}
    )

    def leaks(**options):
        result = team.score(real, generated, column="text", **options).result
        (check,) = (check for check in result.checks if check.kind == "replayed_identifiers")
        return check.status, check.rows, result.checked.synthetic.fields

    assert leaks() == ("raised", [3], ["text", "note"])
    assert leaks(public_reference=True) == ("clear", [3], ["text", "note"])
    assert leaks(ignore_column="contact") == ("clear", [], ["text", "note"])
    assert leaks(ignore_column="note") == ("clear", [], ["text"])


def test_chats_in_a_list_keep_their_turns_on_the_way(team):
    def chats(seed):
        turns = zip(REFERENCE, made_up(30, seed, words=20), strict=True)
        return [[{"role": "user", "content": asked}, {"role": "assistant", "content": said}] for asked, said in turns]

    sides = chats(2), chats(3)
    result = team.score(*sides).result
    assert result.findings[0].message.startswith("30 of 30 synthetic rows")
    assert result.findings == likewise.evaluate(*sides).findings


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b'{"text": "one"}\n', "has only 1 usable row")])
def test_a_file_with_too_few_rows_is_refused_as_it_is_uploaded(team, tmp_path, content, cause):
    (tmp_path / "bad.jsonl").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.jsonl {cause}"):
        team.submit(synthetic=tmp_path / "bad.jsonl")


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b'{"text": "one"}\n{"text": \n{"text": "two"}\n', {}, "line 2"),
        (b'{"text": "one"}\n' * 20, {"synthetic_column": "bo\0dy"}, "column"),
    ],
)
def test_bad_input_fails_with_a_sentence_and_the_worker_carries_on(team, tmp_path, content, options, cause):
    (tmp_path / "bad.jsonl").write_bytes(content)
    evaluation = team.submit(synthetic=tmp_path / "bad.jsonl", **options)
    with pytest.raises(EvaluationError, match=r"bad\.jsonl") as failure:
        team.client.wait(evaluation)
    assert cause in str(failure.value).lower()
    assert team.client.get(evaluation).status == "failed"
    assert team.score().status == "succeeded"


@pytest.mark.parametrize(
    "change",
    [
        {"run": "a\0b"},
        {"run": "\ud800"},
        {"tags": {"k": "a\0b"}},
        {"tags": {"\ud800": "v"}},
        {"parameters": {"t": float("inf")}},
        {"options": {"sample_sise": 100}},
        {"options": {"label_column": "\ud800"}},
        {"synthetic": {}},
        {"synthetic": {"texts": [["nested"]]}},
        {"webhook": "http://127.0.0.1:1/"},
    ],
)
def test_a_bad_request_gets_problem_details(idle_team, change):
    refusal = post(idle_team, inline(**change))
    assert (refusal.status_code, refusal.headers["Content-Type"]) == (422, "application/problem+json")
    assert next(iter(change)) in refusal.json()["detail"]
    assert idle_team.client.history() == []


def test_an_idempotency_key_names_one_evaluation(idle_team):
    first, again = (post(idle_team, inline(), **{"Idempotency-Key": "k"}).json() for _ in range(2))
    assert first["id"] == again["id"]
    assert post(idle_team, inline(run="other"), **{"Idempotency-Key": "k"}).status_code == 409
    assert len(idle_team.client.history()) == 1


def test_a_cancelled_evaluation_is_never_run_and_an_ended_one_stays(idle_team, work):
    cancelled, kept = idle_team.submit(), idle_team.submit()
    with pytest.raises(ConflictError, match="queued"):
        idle_team.client.report(cancelled)
    idle_team.client.cancel(cancelled)
    work()
    assert [idle_team.client.get(each).status for each in (cancelled, kept)] == ["cancelled", "succeeded"]
    with pytest.raises(ConflictError, match="already succeeded"):
        idle_team.client.cancel(kept)


def test_the_same_bytes_are_stored_once_for_a_team_and_never_across_teams(idle_team, new_team):
    content = b"x" * 5_000_000
    ids = [
        each.http.post("/v1/datasets", files={"file": ("big.txt", content)}).json()["id"]
        for each in (idle_team, idle_team, new_team(idle_team.cluster))
    ]
    assert ids[0] == ids[1] != ids[2]
    with idle_team.cluster.database.transaction() as session:
        assert (
            b"".join(session.scalars(select(Chunk.content).filter_by(dataset_id=ids[0]).order_by(Chunk.position)))
            == content
        )


def test_embeddings_are_cached_for_each_team_and_go_with_their_dataset(team, new_team):
    def vectors(dataset):
        with team.cluster.database.transaction() as session:
            return session.scalar(select(func.count()).select_from(Vector).filter_by(dataset_id=dataset))

    reference = team.client.upload(REFERENCE, name="tickets")
    evaluation = team.score(team.client.dataset("tickets"), REFERENCE[:20] + SYNTHETIC[:5])
    elsewhere = new_team(team.cluster).score()
    assert [vectors(side.dataset) for side in (evaluation.reference, evaluation.synthetic, elsewhere.reference)] == [
        30,
        5,
        30,
    ]
    assert team.client.evidence(evaluation)

    team.client.delete_dataset(reference)
    assert (vectors(reference.id), vectors(elsewhere.reference.dataset)) == (0, 30)
    assert team.client.get(evaluation).result == evaluation.result
    assert "<svg" in team.client.report(evaluation)
    with pytest.raises(NotFoundError, match="text was deleted"):
        team.client.evidence(evaluation)
    assert [event.action for event in team.client.audit()] == ["dataset.delete", "text.view", "token.create"]


def test_the_same_bytes_under_other_names_leave_a_named_dataset_as_it_is(idle_team, tmp_path):
    first, second = tmp_path / "tickets.txt", tmp_path / "copy.csv"
    for path in (first, second):
        path.write_text("\n".join(REFERENCE), encoding="utf-8")
    idle_team.client.upload(first, name="tickets")
    assert idle_team.client.upload(second).filename == "tickets.txt"
    with pytest.raises(ConflictError, match="already stored as 'tickets'"):
        idle_team.client.upload(second, name="other")
    run = idle_team.submit("@tickets", second)
    assert (run.reference.filename, run.synthetic.filename) == ("tickets.txt", "copy.csv")
    assert run.reference.dataset == run.synthetic.dataset


@pytest.mark.parametrize(("lines", "fault"), [([], "is empty"), (REFERENCE[:5], "has only 5 usable rows")])
def test_a_file_with_too_few_rows_is_refused_before_it_is_stored_or_queued(idle_team, tmp_path, lines, fault):
    (path := tmp_path / "few.txt").write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=f"few.txt {fault}"):
        idle_team.submit(path, path)
    assert (idle_team.client.datasets(), idle_team.client.history()) == ([], [])


def test_a_bad_name_costs_no_upload_and_a_project_goes_with_its_last_run(idle_team):
    with pytest.raises(InputError, match="run is not valid"):
        idle_team.submit(run=" ")
    assert idle_team.client.datasets() == []
    runs = [idle_team.submit(parameters={"rate": 2e-5}) for _ in range(2)]
    assert idle_team.client.history(parameter="rate=2e-5", limit=1) == runs[1:]
    for run, projects in zip(runs, (1, 0), strict=True):
        idle_team.client.delete(str(run.id)[:8])
        assert len(idle_team.client.projects()) == projects


@pytest.mark.parametrize(
    ("content", "kind", "words"),
    [
        ('{"project": ', "application/json", "not valid JSON at character 12"),
        (json.dumps(inline()), "application/x-www-form-urlencoded", "Content-Type: application/json"),
        (json.dumps(inline(parameters={"stop": ["a"]})), "application/json", "parameters.stop is not valid: give a"),
    ],
)
def test_a_malformed_body_is_explained(idle_team, content, kind, words):
    refusal = idle_team.http.post("/v1/evaluations", content=content, headers={"Content-Type": kind})
    assert words in refusal.json()["detail"]


def test_a_dataset_that_a_job_needs_cannot_be_deleted(idle_team):
    with pytest.raises(ConflictError, match="still needs"):
        idle_team.client.delete_dataset(idle_team.submit().reference.dataset)


def test_limits_and_quotas_refuse_one_team_alone(idle_team, new_team, tmp_path):
    def upload(size, letter):
        (tmp_path / "rows.txt").write_bytes(letter * size)
        return idle_team.client.upload(tmp_path / "rows.txt")

    for excess in (1, 1_000_000):
        with pytest.raises(LimitError, match="over the limit"):
            upload(LIMITS["max_file_bytes"] + excess, b"a")
    upload(LIMITS["max_file_bytes"], b"a")
    with pytest.raises(QuotaError, match="storage"):
        upload(LIMITS["max_file_bytes"], b"b")
    unannounced = (b" " * 10_000 for _ in range(11))
    assert idle_team.http.post("/v1/evaluations", content=unannounced).status_code == 413

    for _ in range(LIMITS["max_waiting_jobs"]):
        idle_team.submit()
    with pytest.raises(QuotaError, match="waiting"):
        idle_team.submit()
    assert new_team(idle_team.cluster).submit().status == "queued"


def test_metrics_count_work_and_name_no_team(team):
    team.score(project="confidential-project")
    metrics = team.http.get("/metrics").text
    for name in (
        'evaluations_total{status="succeeded"}',
        'stage_seconds_total{stage="embedding"}',
        "queue_age_seconds",
    ):
        assert f"likewise_{name} " in metrics
    assert team.name not in metrics
    assert "confidential" not in metrics
    assert team.http.get("/readyz").json() == {"postgres": "up", "redis": "up", "workers": 1}
