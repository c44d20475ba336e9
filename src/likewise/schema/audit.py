"""The audit log in words, for the terminal and the pages."""

import re

from likewise.schema.responses import AuditEntry

NO_RETENTION = "keep"
"""The subject of `retention.set` when the period is taken away."""
FINAL_ID = re.compile(r"([0-9a-f]{8})(-[0-9a-f]{4}){3}-[0-9a-f]{12}\)$")

ACTIONS = {
    "token.create": "Created the token",
    "token.revoke": "Revoked the token",
    "grant.set": "Granted access to the",
    "grant.delete": "Withdrew access from the",
    "person.sign_in": "Signed in as",
    "person.block": "Ended the access of",
    "person.unblock": "Restored the access of",
    "text.view": "Saw rows of the run",
    "subset.download": "Downloaded the file",
    "subset.delete": "Deleted the file",
    "dataset.delete": "Deleted the dataset",
    "evaluation.delete": "Deleted the run",
    "retention.set": "Set the retention period to",
}


def describe_actor(event: AuditEntry) -> str:
    """What kind of actor it was, and which one. Unlike the actor's name, nobody can choose it."""
    if event.token_id:
        return f"Token {event.token_id.hex[:8]}"
    return f"Person {event.person_id.hex[:8]}" if event.person_id else "System"


def describe_action(event: AuditEntry) -> tuple[str, str]:
    """Our own words, and then the subject, which may hold a user's. Its id is as short as an actor's."""
    if (event.action, event.subject) == ("retention.set", NO_RETENTION):
        return "Turned retention off, so datasets are kept", ""
    return ACTIONS.get(event.action, event.action), FINAL_ID.sub(r"\1)", event.subject)
