import io
import json
import shlex
import shutil
import sys
from uuid import UUID, uuid4

import pytest
from sqlalchemy import text

from likewise.cli import main
from tests.texts import EXAMPLES

SMALL = "--sample-size 30"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line beside a copy of the examples, checks its exit status, and gives what it printed."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LIKEWISE_DATA_DIR", str(tmp_path / "data"))

    def run_command(line, status=0):
        monkeypatch.setattr(sys, "argv", ["likewise", *shlex.split(line)])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        assert (ending.value.code or 0) == status, printed.err
        return printed

    return run_command


@pytest.fixture
def signed_in(run, cluster, monkeypatch):
    team = uuid4().hex
    monkeypatch.setenv("LIKEWISE_DATABASE_URL", cluster.servers.database_url)
    run(f"admin team create {team}")
    monkeypatch.setenv("LIKEWISE_URL", cluster.url)
    monkeypatch.setenv("LIKEWISE_TOKEN", run(f"admin token create --team {team} --role admin").out.removesuffix("\n"))


def test_score_prints_a_summary_or_one_json_document(run, tmp_path):
    summary = run(f"score reference.csv run-2.csv {SMALL} --label-column label --report out.html").out
    result = json.loads(run(f"score reference.csv run-2.csv {SMALL} --json").out)
    assert summary.startswith("Verdict: fail")
    assert f"{result['synthetic_data_quality_score']['score']:.1f}" in summary
    assert "reference.csv, column text" in summary
    assert set(result["semantic_similarity"]) == {"score", "grade", "interval", "raw_score"}
    assert "<svg" in (tmp_path / "out.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.usefixtures("remembered_vectors")
def test_score_gates_with_no_service(run, tmp_path):
    assert "Gate failed" in run(f"score reference.csv run-2.csv {SMALL} --gate", 1).out
    passed = run(f"score reference.csv run-1.csv {SMALL} --gate").out
    assert ("Gate passed" in passed, "“label” looks like labels" in passed, "Coverage" in passed) == (True,) * 3
    line = "score reference.csv run-1.csv --min-score 99 --fail-on stock_phrases --summary gate.md --json"
    printed = json.loads(run(line, 1).out)
    assert (printed["verdict"], len(printed["gate"]["reasons"])) == ("review", 2)
    assert printed["gate"]["markdown"] == (tmp_path / "gate.md").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.usefixtures("remembered_vectors")
def test_rank_puts_the_useful_run_first_and_the_leak_last(run, tmp_path):
    line = "rank reference.csv run-2.csv run-1.csv run-3.csv"
    ranking = json.loads(run(f"{line} --label-column label --report all.html --json").out)
    assert (ranking["ranked_by"], [each["name"] for each in ranking["runs"]]) == (
        "utility",
        ["run-3.csv", "run-1.csv", "run-2.csv"],
    )
    assert {"name", "rank", "tied", "verdict", "score", "coverage", "utility"} <= set(ranking["runs"][0])
    assert "Copied rows" in (tmp_path / "all.html").read_text(encoding="utf-8")
    printed = run(f"{line} {SMALL}").out
    assert ("Ranked by coverage" in printed, "“label” looks like labels" in printed) == (True, True)


def test_clean_says_what_it_dropped_and_its_output_does_not_leak(run):
    assert "copied_rows" in run("clean reference.csv run-2.csv --output kept.csv").out
    assert json.loads(run(f"score reference.csv kept.csv {SMALL} --json").out)["verdict"] != "fail"


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("score reference.csv absent.csv", 2, "absent.csv"),
        ("score reference.csv run-1.csv --column body", 2, "reference.csv"),
        ("score reference.csv run-1.csv --sample-size few", 2, "or 'all'"),
        ("score reference.csv run-1.csv --report ./run-1.csv", 2, "one of the inputs"),
        ("score reference.csv run-1.csv --report nowhere/out.html", 2, "folder that exists"),
        ("score reference.csv run-1.csv --column text --column Text", 2, "chosen twice"),
        ("score reference.csv run-1.csv --fail-on loop", 2, "give one of"),
        ("rank reference.csv run-1.csv absent.csv", 2, "absent.csv"),
        ("rank reference.csv run-1.csv --by utility", 2, "--label-column"),
        ("rank reference.csv run-1.csv run-2.csv --report run-2.csv", 2, "one of the inputs"),
        ("history", 3, "likewise serve"),
        ("worker", 2, "LIKEWISE_DATABASE_URL"),
    ],
)
def test_an_error_is_one_sentence(run, line, status, words):
    printed = run(line, status)
    assert printed.out == ""
    assert words in printed.err.splitlines()[-1]
    assert "Traceback" not in printed.err


@pytest.mark.usefixtures("signed_in")
def test_from_submission_to_gate(run, tmp_path, monkeypatch):
    run("dataset upload reference.csv --name tickets")
    submit = f"submit @tickets --project p {SMALL}"
    good = UUID(run(f"{submit} run-3.csv --run '[bold]new' --tag branch=main --parameter t=0.7").out.strip())
    assert "[bold]new" in run(f"status {good} --wait").out
    run(f"pin {good}")
    gate = json.loads(run(f"{submit} run-1.csv --run old --gate --summary gate.md --json", 1).out)
    bad = gate["evaluation"]["id"]
    assert "worse than the baseline" in gate["reasons"][0]
    assert gate["reasons"][0] in (tmp_path / "gate.md").read_text(encoding="utf-8")
    assert "Gate passed" in run(f"gate {good} --min-score 50 --fail-on loops").out
    kind = gate["evaluation"]["summary"]["findings"][0]
    assert f"set to fail the gate: {kind}" in run(f"gate {bad} --fail-on {kind}", 1).out

    assert "old against [bold]new: worse" in run(f"compare {good} {bad}").out
    listed = run("history --project p --parameter t=0.7").out
    assert (str(good) in listed, bad in listed) == (True, False)
    for command in ("leaderboard", "trend"):
        assert bad in run(f"{command} --project p").out
    with monkeypatch.context() as terminal:
        terminal.setattr(sys.stdout, "isatty", lambda: True)
        terminal.setenv("COLUMNS", "80")
        lines = run("history").out.splitlines()
    assert (len(lines), bad[:8] in lines[1], bad in lines[1]) == (3, True, False)
    assert bad in run(f"status {bad[:8]}").out
    run("history --export all.csv")
    assert len((tmp_path / "all.csv").read_text(encoding="utf-8").splitlines()) == 3
    assert run(f"report {good}").out.lower().startswith("<!doctype html>")
    assert "already succeeded" in run(f"cancel {good}", 2).err
    run("dataset delete tickets")
    run(f"delete {bad}")
    assert "evaluation.delete" in run("team audit").out


@pytest.mark.usefixtures("signed_in")
def test_a_failed_job_exits_3_with_its_sentence(run):
    printed = run("submit reference.csv run-1.csv --project p --run r --column body --wait --json", 3)
    assert json.loads(printed.out)["error"] == printed.err.splitlines()[-1]
    assert "absent.csv" in run("submit reference.csv absent.csv --project p --run r", 2).err
    assert "is not an id" in run("status ../tokens", 2).err
    for line in ("trend --project \udcff", "team token create x --role viewer --expires-in-days inf"):
        assert "cannot be sent" in run(line, 2).err


def test_no_fault_passes_for_a_failed_gate(run, monkeypatch):
    monkeypatch.setenv("LIKEWISE_DATABASE_URL", "postgresql://host:port/name")
    assert "must be a Postgres URL" in run("admin team list", 2).err
    monkeypatch.setattr("likewise.engine.evaluate.evaluate", lambda *_, **__: {}["a confidential row"])
    printed = run("score reference.csv run-1.csv", 3).err
    assert "KeyError" in printed
    assert "confidential" not in printed


@pytest.mark.usefixtures("signed_in")
def test_a_team_manages_its_tokens_and_retention(run):
    secret = run("team token create ci --role viewer --expires-in-days 30").out.strip()
    listed = run("team token list --json").out
    assert secret not in listed
    run(f"team token revoke {json.loads(listed)[0]['id']}")
    assert json.loads(run("team token list --json").out)[0]["revoked_at"]
    assert "90 days" in run("team retention 90").out
    assert [line.split()[1] for line in run("team token list").out.splitlines()[1:]] == ["admin", "ci"]
    assert "without an admin" in run(f"team token revoke {json.loads(listed)[1]['id']}", 2).err
    run("team retention off")
    assert f"Token {json.loads(listed)[1]['id'][:8]}" in run("team audit --limit 1").out


@pytest.mark.usefixtures("signed_in")
def test_what_would_be_deleted_is_shown_and_a_terminal_is_asked(run, cluster, monkeypatch):
    dataset = run("dataset upload reference.csv --name tickets").out.strip()
    with cluster.database.transaction() as session:
        session.execute(text("UPDATE datasets SET used_at = now() - interval '5 days' WHERE id = :id"), {"id": dataset})
    refusal = run("team retention 1", 2).err
    assert all(words in refusal for words in ("1 would go now", "tickets, due", "add --yes"))
    assert "4 days" in run("team retention 4 --yes").out
    run("team retention off")

    terminal = io.StringIO("n\nn\ny\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)
    assert "Nothing was changed" in run("team retention 30", 2).err
    assert "“@tickets” will fail" in run("dataset delete tickets", 2).err
    assert "Deleted tickets" in run("dataset delete tickets").err


@pytest.mark.usefixtures("signed_in")
def test_a_team_and_the_operator_manage_grants(run):
    team = json.loads(run("team show --json").out)["name"]
    run(f"admin grant set --team {team} --group /staff --role member")
    run("team grant set --email Ada@Example.com --role admin")
    assert run("team grant list").out.split()[3:] == ["group", "/staff", "member", "email", "ada@example.com", "admin"]
    assert "admin role from ada@example.com" in run("team grant delete --email ADA@example.com").err
    assert "either --group or --email" in run("team grant set --role admin", 2).err
    assert "one whole e-mail address" in run("team grant set --email '*@example.com' --role admin", 2).err
    assert run("team person list --json").out.strip() == "[]"
    assert "0 of the team's people" in run("team person block ada@example.com", 2).err
