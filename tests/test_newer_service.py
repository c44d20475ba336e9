"""The client and its commands, against answers with kinds, fields and choices that they do not know."""

import json
import sys
from functools import partial
from uuid import UUID

import httpx
import pytest

import likewise
from likewise.cli import main
from tests.report.page import Page
from tests.report.results import make_evidence, make_finding, make_result

ID, WHEN = str(UUID(int=1)), "2027-01-01T00:00:00Z"


def with_new_fields(value):
    if isinstance(value, list):
        return list(map(with_new_fields, value))
    if isinstance(value, dict) and value:
        return {name: with_new_fields(each) for name, each in value.items()} | {"novelty": 7}
    return value


def newer_answers():
    result = make_result(findings=[make_finding()], evidence=[make_evidence("A row.")]).model_dump(mode="json")
    result["verdict"], result["semantic_similarity"]["grade"] = "quarantine", "Superb"
    result["findings"][0] |= {"kind": "odd_rhymes", "side": "holdout"}
    result["evidence"][0]["kind"] = "odd_rhymes"
    result["checks"][0] |= {"kind": "odd_rhymes", "status": "waived"}
    result["measures"][0]["unit"] = "bits"
    result["method"] |= {"sample_size": "auto", "rhyme": True}
    scores = {"score": 91.2, "interval": [90, 92], "semantic": 88, "structure": 52, "series": "s"}
    side = {"dataset": ID, "filename": "rows.csv", "columns": []}
    run = {"id": ID, "project": "p", "run": "r", "model": None, "tags": {}, "parameters": {}, "error": None}
    run |= {"reference": side, "synthetic": side, "holdout": None, "status": "succeeded", "stage": "polishing"}
    run |= {"progress": 1, "created_at": WHEN, "started_at": WHEN, "finished_at": WHEN, "result": result}
    run["options"] = {"sample_size": "auto", "rhyme": True}
    run["summary"] = scores | {"verdict": "quarantine", "findings": ["odd_rhymes"], "statistics": result["statistics"]}
    comparison = {"baseline": run, "candidate": run, "difference": 1, "interval": [0, 2], "outcome": "much_the_same"}
    comparison["appeared"] = result["findings"]
    gate = {"passed": True, "reasons": [], "evaluation": run, "comparison": comparison, "markdown": ""}
    token = {"id": ID, "name": "ci", "role": "auditor", "created_at": WHEN, "expires_at": None, "revoked_at": None}
    dataset = side | {"id": ID, "name": "d", "size": 1, "digest": "", "created_at": WHEN, "used_at": WHEN}
    return with_new_fields(
        {
            f"GET evaluations/{ID}": run,
            f"GET evaluations/{ID}/gate": gate,
            "POST evaluations": run,
            "GET evaluations": {"items": [run, run | {"status": "paused", "summary": None}], "next_cursor": None},
            "GET comparisons": comparison,
            "GET leaderboard": {
                "standings": [{"rank": 1, "tied": False, "evaluation": run}],
                "has_other_series": False,
            },
            "GET tokens": {"items": [token], "next_cursor": None},
            "GET datasets": {"items": [dataset], "next_cursor": None},
        }
    )


@pytest.fixture(autouse=True)
def requests(monkeypatch):
    """Answers in place of the network, and keeps what was asked."""
    asked, answers = [], newer_answers()

    def answer(request):
        asked.append(request)
        return httpx.Response(200, json=answers[f"{request.method} {request.url.path.removeprefix('/v1/')}"])

    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=httpx.MockTransport(answer)))
    monkeypatch.setenv("LIKEWISE_URL", "http://localhost")
    monkeypatch.setenv("LIKEWISE_TOKEN", "token")
    return asked


@pytest.fixture
def run(monkeypatch, capsys):
    def run_command(line):
        monkeypatch.setattr(sys, "argv", ["likewise", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        assert not ending.value.code, printed.err
        return printed.out

    return run_command


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"status {ID}", ["Verdict: quarantine", "Superb", "odd_rhymes", "Holdout rows 3, 14", "row 3: A row."]),
        ("submit @d @d --project p --run r --gate", ["odd_rhymes", "Gate passed"]),
        (f"compare {ID} {ID}", ["r against r: much the same", "Appeared: odd_rhymes"]),
        ("history", ["quarantine", "(paused)"]),
        ("leaderboard --project p", ["quarantine"]),
        ("team token list", ["auditor"]),
    ],
)
def test_commands_print_what_they_do_not_know(run, line, words):
    printed = run(line)
    assert [each for each in words if each not in printed] == []


def test_json_keeps_new_fields(run):
    printed = json.loads(run(f"status {ID} --json"))
    assert printed["result"] == newer_answers()[f"GET evaluations/{ID}"]["result"]
    assert (printed["options"]["rhyme"], printed["options"]["sample_size"]) == (True, "auto")


def test_a_notebook_and_a_frame_show_a_newer_result():
    with likewise.Client() as client:
        text, frame = Page(client.get(ID).result._repr_html_()).text, client.history_frame()
    assert text.startswith("Quarantine Read the finding")
    assert "Odd rhymes." in text
    assert list(frame["status"]) == ["succeeded", "paused"]


def test_options_at_their_default_are_not_sent(run, requests):
    """An older service would refuse those that it does not know."""
    run("submit @d @d --project p --run r --seed 3 --sample-size 2000")
    assert json.loads(requests[-1].content)["options"] == {"seed": 3}


def test_a_service_that_ignores_fail_on_does_not_pass_the_gate():
    with likewise.Client() as client, pytest.raises(likewise.ServiceError, match="too old"):
        client.gate(ID, fail_on="loops")
