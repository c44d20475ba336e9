"""Commands for stored datasets."""

from typing import Annotated

from typer import Argument, Option, Typer

from likewise.cli import parameters as p
from likewise.cli.confirming import Yes, warn_of
from likewise.cli.output import local_time, print_json, say, show, table

app = Typer(help="Upload, name and delete datasets.")
Dataset = Annotated[str, Argument(metavar="ID|NAME")]


@app.command()
def upload(
    file: str,
    name: Annotated[str | None, Option(help="Lets `likewise submit` take it as @NAME.")] = None,
    json: p.Json = False,
) -> None:
    """Store a file, and print its id."""
    with p.connect() as client:
        dataset = client.upload(file, name=name)
    print_json(dataset) if json else print(dataset.id)


@app.command("list")
def list_datasets(json: p.Json = False) -> None:
    """List the team's datasets."""
    with p.connect() as client:
        datasets = client.datasets()
    if json:
        return print_json(datasets)
    rows = ((d.name or d.id, d.filename, f"{d.size:,}", local_time(d.used_at)) for d in datasets)
    return show(table(["Name or id", "File", ">Bytes", "Last used"], rows))


@app.command()
def rename(dataset: Dataset, name: str) -> None:
    """Give a dataset a name."""
    with p.connect() as client:
        client.rename_dataset(dataset, name)
    say(f"Named it {name}")


@app.command()
def delete(dataset: Dataset, yes: Yes = False) -> None:
    """Remove a dataset's text and embeddings. Its scores stay."""
    with p.connect() as client:
        found = client.dataset(dataset)
        warn_of(lambda: client.preview_dataset_deletion(found), yes)
        client.delete_dataset(found)
    say(f"Deleted {dataset}")
