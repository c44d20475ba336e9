"""Cached results and memos are keyed by the digest; tests/service/test_queue.py shows that a new one ends their use."""

import shutil
import sys
from importlib.metadata import packages_distributions, version
from importlib.resources import files

import grimp
import pytest

from likewise.engine import code_digest as module

digest = module.code_digest.__wrapped__


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A copy of the code, which the digest reads instead."""
    for package in ("likewise", "likewise_worker"):
        shutil.copytree(str(files(package)), tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(module, "files", tmp_path.joinpath)
    return tmp_path


@pytest.mark.parametrize(
    "pattern",
    [
        "likewise/settings.py",
        "likewise/readers/*.py",
        "likewise/schema/*.py",
        "likewise/engine/pipeline.py",
        "likewise/engine/text/*.py",
        "likewise/engine/scoring/*.py",
        "likewise/engine/findings/privacy/*.py",
        "likewise/engine/embedding/probes.txt",
        "likewise_worker/memos.py",
    ],
)
def test_a_change_to_the_code_or_its_data_changes_the_digest(installed, pattern):
    before = digest()
    with max(installed.glob(pattern)).open("a") as file:
        file.write("\n")
    assert digest() != before


def test_the_digest_is_the_same_wherever_the_code_lies_and_whatever_was_compiled(installed, monkeypatch):
    (installed / "likewise/__pycache__").mkdir()
    (installed / "likewise/__pycache__/errors.pyc").write_bytes(b"compiled")
    of_the_copy = digest()
    monkeypatch.undo()
    assert digest() == of_the_copy


def test_an_upgrade_of_any_library_that_the_readers_or_the_engine_import_changes_the_digest(monkeypatch):
    graph = grimp.build_graph("likewise", include_external_packages=True, cache_dir=None)
    importers = graph.find_descendants("likewise.readers") | graph.find_descendants("likewise.engine")
    imported = {name.partition(".")[0] for each in importers for name in graph.find_modules_directly_imported_by(each)}
    computing_nothing = {"filelock", "huggingface_hub", "likewise", "threadpoolctl"}
    distributions = packages_distributions()
    libraries = {distributions[name][0].lower() for name in imported - computing_nothing - sys.stdlib_module_names}
    assert "numpy" in libraries

    before = digest()
    for library in libraries:
        monkeypatch.setattr(module, "version", lambda name, new=library: "99" if name == new else version(name))
        assert digest() != before, library
