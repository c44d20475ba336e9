"""The docs' examples, as they are written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import httpx
import pytest
from typer.main import get_command

import likewise
from likewise.cli import app

ROOT = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md")))
}
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND_LINE = re.compile(r"(?:^|\$\(|exec api )likewise (.*?)\)?$", re.MULTILINE)
# These install, download, measure or run until they are stopped. tests/local follows the steps that run servers.
NOT_RUN = re.compile(r"scripts/|pip |-m benchmarks|docker |LIKEWISE_MODEL|likewise (serve|api)|pg_dump|pg_restore")


def examples_in(page):
    if page == "docs/architecture.md":  # Its blocks are fragments of the source.
        return []
    return [(language, code) for language, code in BLOCK.findall(PAGES[page]) if not NOT_RUN.search(code)]


def commands(command, path=()):
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, (*path, name))


COMMANDS = dict(commands(get_command(app)))


def test_every_command_line_in_an_example_parses():
    scripts = [code for text in PAGES.values() for language, code in BLOCK.findall(text) if language == "sh"]
    lines = [line for script in scripts for line in COMMAND_LINE.findall(script.replace("\\\n", " "))]
    assert lines
    for line in lines:
        words = shlex.split(line, comments=True)
        path = max((path for path in COMMANDS if tuple(words[: len(path)]) == path), key=len)
        assert not hasattr(COMMANDS[path], "commands"), line
        COMMANDS[path].make_context(line, words[len(path) :])


def test_the_command_line_page_names_every_command_and_only_real_options():
    page = PAGES["docs/cli.md"]
    assert [path for path in COMMANDS if path and not re.search(rf"\b{path[-1]}\b", page)] == []
    parameters = [p for each in COMMANDS.values() for p in each.get_params(each.context_class(each))]
    options = {name for p in parameters for name in (*p.opts, *p.secondary_opts)}
    assert set(re.findall(r"`(--[a-z-]+)", page)) - options == set()


def test_every_client_method_in_the_table_of_routes_exists():
    cells = re.findall(r"^\| `(?:GET|POST|PUT|PATCH|DELETE)[^|]*\|([^|]*)\|", PAGES["docs/api.md"], re.MULTILINE)
    methods = re.findall(r"`(\w+)`", " ".join(cells))
    assert "submit" in methods
    assert [name for name in methods if not hasattr(likewise.Client, name)] == []


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)])
@pytest.mark.usefixtures("remembered_vectors")
def test_the_examples_of_a_page_run_in_order(page, cluster, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("LIKEWISE_URL", cluster.url)
    monkeypatch.setenv("LIKEWISE_TOKEN", cluster.token(uuid4().hex))
    monkeypatch.setenv("LIKEWISE_DATABASE_URL", cluster.servers.database_url)
    for language, code in examples_in(page):
        if language == "python":
            exec(code, {})
        else:
            # The recipe for CI names its run after the commit, and this folder has none.
            subprocess.run(["sh", "-ec", f"git() {{ echo 1a2b3c4; }}\n{code}"], check=True)


def test_the_example_of_a_request_is_accepted(cluster):
    body, token = re.search(r"```json\n(.*?)```", PAGES["docs/api.md"], re.DOTALL)[1], cluster.token(uuid4().hex)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with likewise.Client(cluster.url, token) as client:
        client.upload(ROOT / "examples/reference.csv", name="tickets")
        answer = httpx.post(f"{cluster.url}/v1/evaluations", content=body, headers=headers, trust_env=False)
        assert client.wait(answer.raise_for_status().json()["id"]).result
