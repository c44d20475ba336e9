"""Commands with which a team looks after itself, through the API."""

from itertools import islice
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import local_time, print_json, say, show, table
from likewise.errors import InputError

app = Typer(help="Your team's tokens, retention and audit log.")
tokens = Typer(help="Create, list and revoke the team's tokens.")
app.add_typer(tokens, name="token", no_args_is_help=True)

RoleOption = Annotated[Literal["viewer", "member", "admin"], Option()]
Expiry = Annotated[float | None, Option(help="Default: never.")]


@app.command("show")
def show_team(json: p.Json = False) -> None:
    """Show the team's name, storage and retention."""
    with p.connect() as client:
        team = client.team()
    kept = f"for {team.retention_days} days after their last use" if team.retention_days else "until they are deleted"
    print_json(team) if json else show(f"{team.name} stores {team.stored_bytes:,} bytes, and keeps datasets {kept}.")


@app.command()
def retention(days: Annotated[str, Argument(metavar="DAYS|off")]) -> None:
    """Delete datasets once they have gone unused for so many days."""
    if days != "off" and not days.isdecimal():
        raise InputError("The retention period is a whole number of days, or 'off'.")
    with p.connect() as client:
        client.set_retention(None if days == "off" else int(days))
    show_team()


@app.command()
def audit(limit: Annotated[int, Option(min=1)] = 50, json: p.Json = False) -> None:
    """List token changes, deletions and views of text, newest first."""
    with p.connect() as client:
        events = list(islice(client.audit(), limit))
    rows = ((local_time(event.created_at), event.actor, event.action, event.subject) for event in events)
    print_json(events) if json else show(table(["When", "Who", "Action", "Subject"], rows))


@app.command()
def webhook_secret() -> None:
    """Print the key that signs the team's webhooks."""
    with p.connect() as client:
        print(client.webhook_secret())


@tokens.command()
def create(name: str, role: RoleOption, expires_in_days: Expiry = None) -> None:
    """Print a new token, this once."""
    with p.connect() as client:
        print(client.create_token(name, role, expires_in_days=expires_in_days).secret)


@tokens.command("list")
def list_tokens(json: p.Json = False) -> None:
    """List the tokens, without their secrets."""
    with p.connect() as client:
        listed = client.tokens()
    rows = ((t.id, t.name, t.role, local_time(t.expires_at), local_time(t.revoked_at)) for t in listed)
    print_json(listed) if json else show(table(["Id", "Name", "Role", "Expires", "Revoked"], rows))


@tokens.command()
def revoke(token_id: Annotated[str, Argument(metavar="ID")]) -> None:
    """End a token, and the browser sessions that it opened."""
    with p.connect() as client:
        client.revoke_token(token_id)
    say(f"Revoked {token_id}")
