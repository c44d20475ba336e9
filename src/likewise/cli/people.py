"""Commands for who may sign in to the team through the identity provider."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import local_time, print_json, say, show, table
from likewise.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from likewise.schema.people import GrantInfo

grants = Typer(help="Give roles to the provider's groups and to e-mail addresses.")
people = Typer(help="List those who have signed in, and end their access.")

Group = Annotated[str | None, Option(metavar="NAME", help="A group, exactly as the provider writes it.")]
Email = Annotated[str | None, Option(metavar="ADDRESS", help="An address that the provider has verified.")]
Person = Annotated[str, Argument(metavar="ID|ADDRESS")]


def grantee(group: str | None, email: str | None) -> tuple[Literal["group", "email"], str]:
    if group and not email:
        return "group", group
    if email and not group:
        return "email", email
    raise InputError("Give either --group or --email.")


def announce(grant: GrantInfo) -> None:
    say(f"{grant.name} has the {grant.role} role.")


@grants.command("set")
def set_grant(role: p.Role, group: Group = None, email: Email = None) -> None:
    """Give a role, in place of any that the group or address had."""
    with p.connect() as client:
        announce(client.set_grant(*grantee(group, email), role))


@grants.command("list")
def list_grants(json: p.Json = False) -> None:
    """List the groups and addresses that have a role."""
    with p.connect() as client:
        listed = client.grants()
    print_json(listed) if json else show(table(["Kind", "Name", "Role"], ((g.kind, g.name, g.role) for g in listed)))


@grants.command("delete")
def delete_grant(group: Group = None, email: Email = None) -> None:
    """Withdraw a role at once."""
    from likewise.schema.people import fold_address

    kind, name = grantee(group, email and fold_address(email))
    with p.connect() as client:
        grant = next((each for each in client.grants() if (each.kind, each.name) == (kind, name)), None)
        if grant is None:
            raise NotFoundError(f"{name} has no role; `likewise team grant list` shows those that have.")
        client.delete_grant(grant)
    say(f"Withdrew the {grant.role} role from {name}")


@people.command("list")
def list_people(json: p.Json = False) -> None:
    """List the people who have signed in."""
    with p.connect() as client:
        listed = client.people()
    rows = ((e.id, e.name, e.email, "blocked" if e.is_blocked else e.role, local_time(e.signed_in_at)) for e in listed)
    print_json(listed) if json else show(table(["Id", "Name", "Address", "Role", "Last signed in"], rows))


@people.command()
def block(person: Person) -> None:
    """End a person's access at once, and revoke the tokens that they made."""
    with p.connect() as client:
        found = client.person(person)
        client.block(found)
    say(f"Ended the access of {found.name}")
    for token in found.tokens:
        say(f"Revoked their token {token}")


@people.command()
def unblock(person: Person) -> None:
    """Let a person sign in again."""
    with p.connect() as client:
        say(f"Lifted the block on {client.unblock(person).name}")
