"""The bundled example: one reference, and three runs of a generator that improves."""

from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from uuid import UUID

from likewise.schema.options import Options
from likewise.schema.requests import SideRequest, Submission

PROJECT = "example"
REFERENCE = "reference.csv"
RUNS = {"run-1": ("templates", 0.2), "run-2": ("fine-tuned", 0.5), "run-3": ("fine-tuned", 0.9)}


def example_file(name: str) -> Path:
    return Path(str(files("likewise_examples") / name))


def example_submissions(upload: Callable[[Path], UUID]) -> Iterator[Submission]:
    """`upload` stores a file and gives its dataset's id."""
    reference = SideRequest(dataset=str(upload(example_file(REFERENCE))))
    for run, (model, temperature) in RUNS.items():
        yield Submission(
            project=PROJECT,
            run=run,
            model=model,
            parameters={"temperature": temperature},
            tags={"data": "model-written"},
            reference=reference,
            synthetic=SideRequest(dataset=str(upload(example_file(f"{run}.csv")))),
            options=Options(label_column="label"),
        )
