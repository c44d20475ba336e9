"""packages/client, installed by pip into an empty environment that has no `fcntl`, as on Windows."""

import json
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from uuid import uuid4

import pytest

import likewise
from tests.texts import EXAMPLES, example_texts

ROOT = Path(__file__).parents[1]
MAX_BYTES = 60_000_000


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thin")
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "--constraint", ROOT / "constraints.txt", ROOT / "packages/client"], check=True)
    [site_packages] = folder.glob("lib/*/site-packages")
    (site_packages / "no_fcntl.pth").write_text("import sys; sys.modules['fcntl'] = None\n")
    return folder


@pytest.fixture
def run(environment, tmp_path, monkeypatch):
    monkeypatch.setenv("LIKEWISE_DATA_DIR", str(tmp_path))
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def run_program(program, *arguments, status=0):
        command = [environment / "bin" / program, *arguments]
        ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert ended.returncode == status, ended.stderr
        return ended.stdout + ended.stderr

    return run_program


@pytest.fixture
def signed_in(cluster, monkeypatch):
    monkeypatch.setenv("LIKEWISE_URL", cluster.url)
    monkeypatch.setenv("LIKEWISE_TOKEN", cluster.token(uuid4().hex))


def test_it_asks_for_the_same_versions_as_the_full_package():
    full, thin = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"] for folder in (ROOT, ROOT / "packages/client")
    )
    assert set(thin["dependencies"]) < set(full["dependencies"])
    assert (thin["requires-python"], thin["scripts"]) == (full["requires-python"], full["scripts"])


@pytest.mark.slow
def test_it_is_small_and_has_a_version(environment, run):
    assert sum(os.lstat(path).st_size for path in environment.rglob("*")) < MAX_BYTES
    assert "No module named 'numpy'" in run("python", "-c", "import numpy", status=1)
    assert run("likewise", "--version") == f"{likewise.__version__}\n"


@pytest.mark.slow
def test_what_needs_the_full_package_says_so(run):
    for line in ("score a.csv b.csv", "serve", "worker", "admin team list"):
        assert "pip install" in run("likewise", *line.split(), status=2)
    assert "--sample-size" in run("likewise", "score", "--help")
    said = run("python", "-c", "from likewise import evaluate", status=1)
    assert "likewise.evaluate needs the full package" in said


@pytest.mark.slow
def test_without_an_address_it_asks_for_one(run, tmp_path):
    (tmp_path / "service.json").write_text("{}")
    assert "set LIKEWISE_URL" in run("likewise", "history", status=3)


@pytest.mark.usefixtures("signed_in")
def test_it_submits_gates_and_compares(run, tmp_path):
    submit = ["submit", "--project", "p", "--sample-size", "30", EXAMPLES / "reference.csv"]
    good = run("likewise", *submit, EXAMPLES / "run-3.csv", "--run", "good").strip()
    assert "Gate passed" in run("likewise", "gate", good)
    leaky = [*submit, EXAMPLES / "run-2.csv", "--run", "leaky", "--gate", "--baseline", good]
    assert "Gate failed" in run("likewise", *leaky, "--summary", "gate.md", "--report", "report.html", status=1)
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")
    for line in (f"status {good}", f"compare {good} {good}", "leaderboard --project p", "trend --project p", "history"):
        assert "good" in run("likewise", *line.split())


@pytest.mark.usefixtures("signed_in")
def test_its_library_takes_lists_of_strings(run):
    script = f"""
import likewise
with likewise.Client() as client:
    texts = [None, *{example_texts("reference")[:20]!r}]
    result = client.wait(client.submit(texts, texts, project="p", run="r")).result
    print(result.verdict, result.statistics.synthetic.missing_values, result._repr_html_())
    try:
        client.upload([{{"text": text}} for text in texts])
    except likewise.InputError as error:
        print(error)
"""
    summary, refusal = run("python", "-c", script).splitlines()
    assert summary == "fail 1 None"
    assert "needs the full package" in refusal


@pytest.mark.usefixtures("signed_in")
def test_it_saves_rows_and_has_the_service_clean_and_select(run, tmp_path):
    with likewise.Client() as client:
        sides = (EXAMPLES / name for name in ("reference.csv", "run-2.csv"))
        leaky = client.wait(client.submit(*sides, project="p", run="r", sample_size=30))
    run("likewise", *f"rows {leaky.id} --finding copied_rows --include-text --output rows.json".split())
    rows = json.loads((tmp_path / "rows.json").read_text(encoding="utf-8"))
    assert [row["row"] for row in rows] == next(f.rows for f in leaky.result.findings if f.kind == "copied_rows")
    assert {row["reference_text"] for row in rows} < set(example_texts("reference"))
    assert "needs the full package" in run("likewise", "rows", str(leaky.id), "--output", "rows.parquet", status=2)
    said = run("likewise", *f"subset select {leaky.id} --count 25 --output best.csv".split())
    assert "Selected 25 of 120 rows in best.csv" in said
    assert len((tmp_path / "best.csv").read_text(encoding="utf-8").splitlines()) == 26
