import subprocess
import sys

import pytest

import likewise

RUNTIMES = {"torch", "sentence_transformers", "transformers", "onnxruntime"}


def imported_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    )


def test_every_export_exists():
    assert [name for name in likewise.__all__ if getattr(likewise, name).__name__ != name] == []


def test_no_public_name_is_lost():
    errors = {"EvaluationError", "InputError", "ModelError", "ServiceError"}
    assert errors | {"Analysis", "Client", "LikewiseError", "Result", "clean", "evaluate"} <= set(likewise.__all__)
    assert all(issubclass(getattr(likewise, name), likewise.LikewiseError) for name in errors)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import likewise_api.app", RUNTIMES | {"likewise.engine", "sklearn"}),
        ("import likewise.cli", {"numpy", "httpx", "sqlalchemy"}),
        ("import likewise.cli.views, likewise.client.client", {"numpy", "sqlalchemy", "celery", "jinja2"}),
        ("import likewise.engine.evaluate", RUNTIMES | {"sqlalchemy", "celery", "pandas"}),
    ],
)
def test_each_entry_point_imports_only_what_it_needs(code, unwanted):
    assert not imported_by(code) & unwanted
