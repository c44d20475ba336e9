"""Commands with which a team looks after itself, through the API."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from likewise.cli import parameters as p
from likewise.cli import people
from likewise.cli.confirming import Yes, ask
from likewise.cli.output import local_time, print_json, say, show, table
from likewise.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from likewise.schema.deletion import RetentionPreview

app = Typer(help="Your team's tokens, people, retention and audit log.")
tokens = Typer(help="Create, list and revoke the team's tokens.")
app.add_typer(tokens, name="token", no_args_is_help=True)
app.add_typer(people.grants, name="grant", no_args_is_help=True)
app.add_typer(people.people, name="person", no_args_is_help=True)

Expiry = Annotated[float | None, Option(help="Default: never.")]


@app.command("show")
def show_team(json: p.Json = False) -> None:
    """Show the team's name, storage and retention."""
    with p.connect() as client:
        team = client.team()
    kept = f"for {team.retention_days} days after their last use" if team.retention_days else "until they are deleted"
    print_json(team) if json else show(f"{team.name} stores {team.stored_bytes:,} bytes, and keeps datasets {kept}.")


@app.command()
def retention(days: Annotated[str, Argument(metavar="DAYS|off")], yes: Yes = False) -> None:
    """Delete datasets once they have gone unused for so many days."""
    if days != "off" and not days.isdecimal():
        raise InputError("The retention period is a whole number of days, or 'off'.")
    with p.connect() as client:
        period, may_delete = None if days == "off" else int(days), 0
        with suppress(NotFoundError):  # an older service has no preview
            may_delete = _consent(client.preview_retention(period), yes) if period else 0
        client.set_retention(period, may_delete=may_delete)
    show_team()


def _consent(preview: RetentionPreview, yes: bool) -> int:
    """Says what would go, and gives the number of datasets that may go now."""
    if not (preview.is_shorter and preview.datasets):
        return 0
    say(preview.summary)
    for dataset in preview.datasets:
        say(f"  {dataset.name}, due {local_time(dataset.due_at)}. {' '.join(dataset.consequences)}")
    if not ask("Set this period?", yes) and preview.at_once:
        raise InputError("Nothing was changed; if that is meant, add --yes.")
    return preview.at_once


@app.command()
def audit(limit: Annotated[int, Option(min=1)] = 50, json: p.Json = False) -> None:
    """List changes of access, deletions and views of text, newest first."""
    from likewise.schema.audit import describe_action, describe_actor

    with p.connect() as client:
        events = list(islice(client.audit(), limit))
    rows = (
        (local_time(e.created_at), describe_actor(e), e.actor, e.action, " ".join(describe_action(e))) for e in events
    )
    print_json(events) if json else show(table(["When", "Who", "Name", "Action", "What"], rows))


@app.command()
def webhook_secret() -> None:
    """Print the key that signs the team's webhooks."""
    with p.connect() as client:
        print(client.webhook_secret())


@tokens.command()
def create(name: str, role: p.Role, expires_in_days: Expiry = None) -> None:
    """Print a new token, this once."""
    with p.connect() as client:
        print(client.create_token(name, role, expires_in_days=expires_in_days).secret)


@tokens.command("list")
def list_tokens(json: p.Json = False) -> None:
    """List the tokens, live ones first, without their secrets."""
    with p.connect() as client:
        listed = client.tokens()
    now = datetime.now(UTC)
    in_order = sorted(listed, key=lambda t: bool(t.revoked_at or (t.expires_at and t.expires_at <= now)))
    rows = ((t.id, t.name, t.role, local_time(t.expires_at), local_time(t.revoked_at)) for t in in_order)
    print_json(listed) if json else show(table(["Id", "Name", "Role", "Expires", "Revoked"], rows))


@tokens.command()
def revoke(token_id: Annotated[str, Argument(metavar="ID")]) -> None:
    """End a token, and the browser sessions that it opened."""
    with p.connect() as client:
        client.revoke_token(token_id)
    say(f"Revoked {token_id}")
