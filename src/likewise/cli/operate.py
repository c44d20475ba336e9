"""Commands that run the service or its parts."""

import os
import shlex
import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, NoReturn

from typer import Option, Typer

from likewise.cli import parameters as p
from likewise.cli.admin import database_url
from likewise.cli.output import save, say, show
from likewise.cli.runs import wait_for
from likewise.errors import InputError

app = Typer()
Port = Annotated[int, Option(min=0, max=65535)]


@app.command()
def serve(
    port: Port = 8000,
    data_dir: Annotated[Path | None, Option(help="Where the history is kept. Default: LIKEWISE_DATA_DIR.")] = None,
    workers: Annotated[int, Option(min=0, help="How many jobs run at once.")] = 1,
) -> None:
    """Run the whole service on this machine, until Ctrl-C."""
    from likewise.local.service import running_service
    from likewise.settings import load_settings

    settings = load_settings()
    settings = settings.model_copy(update={"data_dir": (data_dir or settings.data_dir).absolute()})
    say("Starting Postgres, Redis, the API and the workers...")
    with running_service(settings, port, workers) as service:
        say(f"Likewise is running at {service.url}")
        say(f"Sign in with the token in {settings.data_dir / 'token'}. Ctrl-C stops it.")
        if data_dir:
            say(f"Other commands find it with LIKEWISE_DATA_DIR={shlex.quote(str(settings.data_dir))}")
        service.supervise()


@app.command()
def demo(report: p.Report = Path("likewise-report.html")) -> None:
    """Send the bundled example through the service, and save a report."""
    from likewise.cli.views import show_evaluation, show_leaderboard
    from likewise.client.client import Client
    from likewise.client.discovery import find_local
    from likewise.example import PROJECT, example_submissions
    from likewise.local.service import running_service
    from likewise.settings import load_settings

    p.check_output(report)
    settings = load_settings()
    with ExitStack() as stack:
        say("Starting the service. The first start fetches the embedding model, which is 540 MB.")
        service = find_local(settings) or stack.enter_context(running_service(settings, 0, 1))
        client = stack.enter_context(Client(service.url, service.token))
        queued = [client.send(submission) for submission in example_submissions(lambda path: client.upload(path).id)]
        _, leaky, _ = (wait_for(client, evaluation) for evaluation in queued)
        show("", "Three runs of a generator, against the same model-written support messages:", "")
        show_leaderboard(client.leaderboard(PROJECT))
        show("")
        show_evaluation(leaky)
        if report:
            save(report, client.report(leaky), "report")
    say("To browse these runs and add your own, start `likewise serve`.")


@app.command()
def api(
    host: str = "127.0.0.1",
    port: Port = 8000,
    fd: Annotated[int | None, Option(help="A listening socket to use instead.")] = None,
) -> None:
    """Run the API and the web app alone."""
    if fd is None:
        try:
            fd = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).detach()
        except OSError as error:
            raise InputError(f"{host} port {port} cannot be used ({error.strerror}); choose another.") from error
    os.set_inheritable(fd, True)
    _become("likewise_api", str(fd))


@app.command()
def worker() -> None:
    """Run one worker, which takes one job at a time."""
    _become("likewise_worker")


@app.command()
def migrate() -> None:
    """Create or upgrade the database's tables."""
    from likewise.service.store import schema

    schema.migrate(database_url())
    say("The database is up to date.")


def _become(module: str, *arguments: str) -> NoReturn:
    from likewise.client.discovery import find_local
    from likewise.settings import load_settings, require

    settings = load_settings()
    servers = (None if settings.database_url or settings.broker_url else find_local(settings)) or settings
    urls = {
        "LIKEWISE_DATABASE_URL": require(servers.database_url, "DATABASE_URL"),
        "LIKEWISE_BROKER_URL": require(servers.broker_url, "BROKER_URL"),
    }
    # Celery lets its own variables, meant here for some other app, overrule what it is told.
    env = {name: value for name, value in os.environ.items() if not name.startswith("CELERY_")}
    # -P keeps files in the current folder from shadowing installed modules.
    os.execve(sys.executable, [sys.executable, "-P", "-m", module, *arguments], env | urls)
