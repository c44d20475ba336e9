"""Commands that have the service clean a run's file, or select from it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import local_time, print_json, progress_bar, say, show, table

if TYPE_CHECKING:
    from likewise.client.client import Client, SubsetId
    from likewise.schema.subsets import Subset

app = Typer(help="Clean a run's synthetic file, or select from it, on the service.")

Id = Annotated[str, Argument(metavar="SUBSET", help="A subset's id.")]
Output = Annotated[Path | None, Option(metavar="FILE", help="Wait, then save the file here.")]


@app.command()
def clean(evaluation_id: p.EvaluationId, drop: p.Drop = None, output: Output = None, json: p.Json = False) -> None:
    """Queue a job that drops a run's leaks and defects, and print its id."""
    _submit(evaluation_id, None, drop, output, json)


@app.command()
def select(
    evaluation_id: p.EvaluationId, count: p.Count, drop: p.Drop = None, output: Output = None, json: p.Json = False
) -> None:
    """Queue a job that keeps the rows that together match the reference best, and print its id."""
    _submit(evaluation_id, count, drop, output, json)


@app.command("list")
def list_subsets(evaluation_id: p.EvaluationId, json: p.Json = False) -> None:
    """List a run's subsets, newest first."""
    with p.connect() as client:
        found = client.subsets(evaluation_id)
    print_json(found) if json else _show_list(found)


@app.command()
def status(subset_id: Id, output: Output = None, json: p.Json = False) -> None:
    """Show a job's progress, or what it kept and dropped."""
    p.check_output(output)
    with p.connect() as client:
        _show(_fetch(client, subset_id, output) if output else client.subset(subset_id), output, json)


@app.command()
def score(subset_id: Id, json: p.Json = False) -> None:
    """Wait for the file, queue it as a new run, and print that run's id."""
    with p.connect() as client:
        evaluation = client.score_subset(_wait(client, subset_id))
    print_json(evaluation) if json else print(evaluation.id)


@app.command()
def cancel(subset_id: Id, json: p.Json = False) -> None:
    """Stop a job that has not ended."""
    with p.connect() as client:
        _show(client.cancel_subset(subset_id), None, json)


@app.command()
def delete(subset_id: Id) -> None:
    """Remove a subset's file. It can be made again from its run."""
    with p.connect() as client:
        client.delete_subset(subset_id)
    say(f"Deleted {subset_id}")


def _submit(evaluation_id: str, count: int | None, drop: list[str] | None, output: Path | None, json: bool) -> None:
    from likewise.cli.runs import wait_for
    from likewise.schema.subsets import check_format

    p.check_output(output)
    with p.connect() as client:
        run = wait_for(client, evaluation_id, json)
        if output:
            check_format(output, run.synthetic.filename)
        subset = client.select(run, count=count, drop=drop or ()) if count else client.clean(run, drop=drop or ())
        if output is None:
            return print_json(subset) if json else print(subset.id)
        say(f"Submitted {subset.id}")
        return _show(_fetch(client, subset, output), output, json)


def _wait(client: Client, subset: SubsetId) -> Subset:
    with progress_bar() as on_stage:
        return client.wait_for_subset(subset, on_stage=on_stage)


def _fetch(client: Client, subset: SubsetId, output: Path) -> Subset:
    ended = _wait(client, subset)
    client.download(ended, output)
    return ended


def _show(subset: Subset, output: Path | None, json: bool) -> None:
    from likewise.cli.sifting_views import show_cleaned, show_selected

    if json:
        print_json(subset)
    elif subset.selected:
        show_selected(subset.selected, output or Path(subset.filename))
    elif subset.cleaned:
        show_cleaned(subset.cleaned, output or Path(subset.filename))
    else:
        _show_list([subset])


def _show_list(subsets: list[Subset]) -> None:
    lines = ((each.id, each.filename, each.rows_kept, local_time(each.created_at), _state(each)) for each in subsets)
    show(table(["Id", "File", ">Rows", "Submitted", "Status"], lines) if subsets else "This run has no subsets.")


def _state(subset: Subset) -> str:
    if subset.status == "running":
        return f"{subset.stage}, {subset.progress:.0%}"
    return f"{subset.status}: {subset.error}" if subset.error else subset.status
