"""Commands for a project's runs together."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import local_time, print_json, save, say, show, table
from likewise.errors import InputError

app = Typer()
Pairs = Annotated[list[str] | None, Option(metavar="K=V", help="Repeat to require several.")]
PartOfName = Annotated[str | None, Option(metavar="TEXT", help="Part of the name, in any letter case.")]
Date = Annotated[str | None, Option(metavar="DATE", help="Such as 2027-01-31, or a time; UTC unless it has a zone.")]


@app.command()
def history(
    project: str | None = None,
    run: Annotated[str | None, Option(help="A run's whole name.")] = None,
    model: Annotated[str | None, Option(help="A model's whole name.")] = None,
    run_contains: PartOfName = None,
    model_contains: PartOfName = None,
    tag: Pairs = None,
    parameter: Pairs = None,
    status: Annotated[str | None, Option(metavar="queued|running|succeeded|failed|cancelled")] = None,
    verdict: Annotated[str | None, Option(metavar="pass|review|fail")] = None,
    min_score: float | None = None,
    max_score: float | None = None,
    since: Date = None,
    until: Date = None,
    sort: Annotated[
        str, Option(metavar="created_at|score|utility|coverage|semantic|structure|run|model")
    ] = "created_at",
    order: Annotated[str, Option(metavar="asc|desc")] = "desc",
    limit: int = 50,
    cursor: Annotated[str | None, Option(help="Where the page before ended.")] = None,
    export: Annotated[Path | None, Option(metavar="FILE", help="Save every match as a .csv or .json file.")] = None,
    json: p.Json = False,
) -> None:
    """List runs, newest first."""
    from likewise.cli.views import show_history

    filters: dict[str, Any] = {"run": run, "model": model, "tag": tag, "parameter": parameter, "status": status}
    filters |= {"verdict": verdict, "min_score": min_score, "max_score": max_score, "since": since, "until": until}
    filters |= {"run_contains": run_contains, "model_contains": model_contains, "sort": sort, "order": order}
    p.check_output(export)
    if export and export.suffix.lower() not in (".csv", ".json"):
        raise InputError(f"{export} names no format; end it with .csv or .json.")
    with p.connect() as client:
        if export:
            rows = client.export(project, format="csv" if export.suffix.lower() == ".csv" else "json", **filters)
            return save(export, rows, "history")
        page = client.history_page(project, limit=limit, cursor=cursor, **filters)
    if json:
        return print_json(page)
    if not page.items:
        return say("No run matches; `likewise projects` lists the projects, and `likewise submit` adds a run.")
    show_history(page.items)
    return say(f"There are more: add --cursor {page.next_cursor}") if page.next_cursor else None


@app.command()
def compare(
    baseline: Annotated[str, Argument(metavar="BASELINE_ID")],
    candidate: Annotated[str, Argument(metavar="CANDIDATE_ID")],
    json: p.Json = False,
) -> None:
    """Say whether one run beats another, and what changed."""
    from likewise.cli.views import show_comparison

    with p.connect() as client:
        (print_json if json else show_comparison)(client.compare(baseline, candidate))


@app.command()
def leaderboard(
    project: p.Project,
    series: Annotated[str | None, Option(help="Default: the latest run's; `likewise trend` lists them.")] = None,
    by: p.By = None,
    json: p.Json = False,
) -> None:
    """Rank a project's runs."""
    from likewise.cli.views import show_leaderboard

    with p.connect() as client:
        (print_json if json else show_leaderboard)(client.leaderboard(project, series=series, by=by))


@app.command()
def trend(project: p.Project, json: p.Json = False) -> None:
    """Show how a project's scores have moved."""
    from likewise.cli.views import show_history

    with p.connect() as client:
        recent = client.trend(project)
    if json:
        return print_json(recent)
    for runs in recent.series:
        show(f"Series {runs[0].summary and runs[0].summary.series}, against {runs[0].reference.filename}")
        show_history(runs)
    return None


@app.command()
def projects(json: p.Json = False) -> None:
    """List the team's projects."""
    with p.connect() as client:
        listed = client.projects()
    rows = ((project.name, local_time(project.created_at), project.baseline_id) for project in listed)
    print_json(listed) if json else show(table(["Project", "Created", "Baseline"], rows))


@app.command()
def pin(evaluation_id: p.EvaluationId) -> None:
    """Make a run its project's baseline."""
    with p.connect() as client:
        say(f"{evaluation_id} is now the baseline of {client.pin(evaluation_id).name}")


@app.command()
def unpin(evaluation_id: p.EvaluationId) -> None:
    """Stop a run from being its project's baseline."""
    with p.connect() as client:
        say(f"{evaluation_id} is not the baseline of {client.unpin(evaluation_id).name}")
