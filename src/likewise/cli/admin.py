"""The operator's commands, which go straight to the database."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from likewise.cli import parameters as p
from likewise.cli import people
from likewise.cli.output import say, show
from likewise.cli.team import Expiry

if TYPE_CHECKING:
    from likewise.service.store.database import Database

app = Typer(help="Create teams and their first tokens and grants. Needs the database.")
teams, tokens, grants = Typer(help="Teams."), Typer(help="Tokens."), Typer(help="Roles for single sign-on.")
app.add_typer(teams, name="team", no_args_is_help=True)
app.add_typer(tokens, name="token", no_args_is_help=True)
app.add_typer(grants, name="grant", no_args_is_help=True)


@teams.command("create")
def create_team(name: str) -> None:
    """Create a team, unless it exists."""
    from likewise.schema.requests import TeamRequest
    from likewise.service.store.teams import ensure_team

    with _database() as database, database.transaction() as session:
        team = ensure_team(session, TeamRequest.checked(name=name).name)
    say(f"The team {team.name} is ready; `likewise admin token create` gives it a token.")


@teams.command("list")
def list_teams() -> None:
    """List the teams."""
    from likewise.service.store.teams import all_teams

    with _database() as database, database.transaction() as session:
        show(*(team.name for team in all_teams(session)))


@tokens.command("create")
def create_token(
    team: Annotated[str, Option(metavar="NAME")],
    role: p.Role,
    name: Annotated[str | None, Option(help="Who or what it is for. Default: its role.")] = None,
    expires_in_days: Expiry = None,
) -> None:
    """Print a new token, this once."""
    from likewise.schema.requests import TeamRequest, TokenRequest
    from likewise.service.store.tokens import create_token_as_operator

    request = TokenRequest.checked(name=name or role, role=role, expires_in_days=expires_in_days)
    with _database() as database:
        print(create_token_as_operator(database, TeamRequest.checked(name=team).name, request).secret)


@grants.command("set")
def set_grant(
    team: Annotated[str, Option(metavar="NAME")], role: p.Role, group: people.Group = None, email: people.Email = None
) -> None:
    """Give a role to a group or an address of the identity provider's."""
    from likewise.schema.people import GrantRequest
    from likewise.schema.requests import TeamRequest
    from likewise.service.store.grants import set_grant
    from likewise.service.store.teams import as_operator

    kind, name = people.grantee(group, email)
    request = GrantRequest.checked(kind=kind, name=name, role=role)
    with _database() as database, as_operator(database, TeamRequest.checked(name=team).name) as session:
        # The operator can always make a new admin, and so may take away the last.
        grant = set_grant(session, request, issuer=None)
    people.announce(grant)


def database_url() -> str:
    from likewise.client.discovery import find_local
    from likewise.settings import load_settings, require

    settings = load_settings()
    local = None if settings.database_url else find_local(settings)
    return require(local.database_url if local else settings.database_url, "DATABASE_URL")


@contextmanager
def _database() -> Iterator[Database]:
    from likewise.service.store.database import Database
    from likewise.service.store.diagnosis import diagnosed

    with diagnosed(), closing(Database(database_url())) as database:
        yield database
