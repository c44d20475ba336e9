"""Walks the app's own list of routes, so a new route is covered without being named here."""

import re
from contextlib import closing
from dataclasses import dataclass
from uuid import uuid4

import httpx
import pytest
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import iter_route_contexts
from sqlalchemy import delete, func, select, text, update

from likewise.client.client import Client
from likewise.service.store.database import Caller
from likewise.service.store.models import Block, Evaluation, TeamOwned, Token
from likewise.service.store.people import Identity, remember
from likewise.service.store.teams import as_operator, ensure_team
from likewise.settings import Settings
from likewise_api.app import create_app
from tests.service.conftest import REFERENCE, SYNTHETIC
from tests.web.support import sign_in

APP = create_app(Settings(database_url="postgresql://unused", broker_url="redis://unused"))
OPEN = {"/healthz", "/readyz", "/sign-in", "/sign-in/start", "/sign-in/callback", "/static/{name}"}
ROUTES = [
    pytest.param(method, route, id=f"{method} {route.path}")
    for route in iter_route_contexts(APP.routes)
    if route.path not in OPEN
    for method in sorted(route.methods)
]
ADMIN_ONLY = re.compile(
    r"/tokens|/audit|secret|retention|/grants|/people|^(?!GET /v1).*/team|^DELETE /v1/evaluations/{\w+}$"
    r"|/(runs|evaluations)/.*/delet"
)
VICTIM, MARKER = "victim", "private-name"


def least_role(method, path):
    """The policy, stated apart from the code that enforces it."""
    if ADMIN_ONLY.search(f"{method} {path}"):
        return "admin"
    changes = method != "GET" and path not in ("/sign-out", "/switch-team")
    return "member" if changes or re.search("/evidence|/file|/submit|/delet", path) else "viewer"


@dataclass
class Visitor:
    http: httpx.Client
    form: dict[str, str]

    @classmethod
    def holding(cls, cluster, token):
        http, form = sign_in(cluster.url, token)
        http.headers["Authorization"] = f"Bearer {token}"
        return cls(http, form)

    def close(self):
        self.http.close()

    def visit(self, method, route, names):
        """Every parameter that can name something names the victim's."""
        takes = {parameter.name for parameter in get_flat_params(route.original_route.dependant)}
        query = {name: names[name] for name in takes & set(names) if f"{{{name}}}" not in route.path}
        if method == "GET":
            body = {}
        elif route.path.startswith("/v1"):
            body = {"json": {} if route.path.endswith("/subsets") else {"name": "mine now"}}
        else:
            body = {"data": self.form | {"name": "mine now"}}
        return self.http.request(method, route.path.format(**names), params=query, **body)


def blocked_person(cluster):
    with as_operator(cluster.database, VICTIM) as session:
        person_id = remember(session, Identity("https://id.example", "subject", MARKER, None, [MARKER]))
        session.add(Block(person_id=person_id))
    return person_id


@pytest.fixture(scope="module")
def names(cluster):
    with Client(cluster.url, cluster.token(VICTIM)) as client:
        dataset = client.upload(REFERENCE, name=MARKER)
        run = client.wait(client.submit(dataset, SYNTHETIC + REFERENCE[:9], project=MARKER, run=MARKER))
        ids = {"dataset_id": dataset.id, "project_id": client.projects()[0].id}
        ids |= {"token_id": client.create_token(VICTIM, "viewer").id, "project": MARKER}
        ids |= {"grant_id": client.set_grant("group", MARKER, "viewer").id, "person_id": blocked_person(cluster)}
        ids |= {"subset_id": client.wait_for_subset(client.clean(run)).id}
        return {
            name: str(value)
            for name, value in (ids | dict.fromkeys(("evaluation_id", "baseline", "candidate"), run.id)).items()
        }


@pytest.fixture
def victim_is_untouched(cluster, names):
    def snapshot():
        with cluster.database.transaction() as session:
            team = {"team": ensure_team(session, VICTIM).id}
            tables = [table.__tablename__ for table in TeamOwned.__subclasses__()]
            digest = "SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM {} t WHERE team_id = :team"
            return [session.scalar(text(digest.format(table)), team) for table in tables]

    def check(action):
        before, reply = snapshot(), action()
        assert snapshot() == before
        assert MARKER not in reply.text or reply.status_code == 404
        return reply

    return check


def assert_turned_away(reply):
    assert reply.status_code == 401 or (reply.status_code == 303 and reply.headers["Location"].startswith("/sign-in"))


@pytest.mark.parametrize(("method", "route"), ROUTES)
def test_no_token_gets_nothing(cluster, names, victim_is_untouched, method, route):
    with closing(Visitor(httpx.Client(base_url=cluster.url, trust_env=False), {})) as visitor:
        assert_turned_away(victim_is_untouched(lambda: visitor.visit(method, route, names)))


@pytest.fixture(scope="module", params=["revoked_at", "expires_at"])
def former_admin(request, cluster):
    with closing(Visitor.holding(cluster, cluster.token(VICTIM))) as visitor:
        with cluster.database.transaction() as session:
            newest = select(Token.id).order_by(Token.created_at.desc()).limit(1).scalar_subquery()
            session.execute(update(Token).where(Token.id == newest).values({request.param: func.now()}))
        yield visitor


@pytest.mark.parametrize(("method", "route"), ROUTES)
def test_a_revoked_or_expired_token_gets_nothing(names, former_admin, victim_is_untouched, method, route):
    assert_turned_away(victim_is_untouched(lambda: former_admin.visit(method, route, names)))


@pytest.mark.parametrize(("method", "route"), ROUTES)
def test_another_team_gets_nothing(cluster, names, victim_is_untouched, method, route):
    with closing(Visitor.holding(cluster, cluster.token(uuid4().hex))) as visitor:
        reply = victim_is_untouched(lambda: visitor.visit(method, route, names))
    names_an_id = any(value in str(reply.url) for name, value in names.items() if name != "project")
    assert reply.status_code == 404 if names_an_id else reply.status_code < 500


@pytest.mark.parametrize("role", ["viewer", "member"])
@pytest.mark.parametrize(("method", "route"), ROUTES)
def test_a_role_gets_only_its_own_routes(cluster, names, victim_is_untouched, method, route, role):
    roles = ["viewer", "member", "admin"]
    with closing(Visitor.holding(cluster, cluster.token(VICTIM, role))) as visitor:
        if roles.index(role) < roles.index(least_role(method, route.path)):
            assert victim_is_untouched(lambda: visitor.visit(method, route, names)).status_code == 403
        elif method == "GET":
            assert visitor.visit(method, route, names).status_code == 200


def test_a_viewer_gets_no_text_through_the_report(cluster, names):
    with closing(Visitor.holding(cluster, cluster.token(VICTIM, "viewer"))) as visitor:
        assert visitor.http.get(f"/v1/evaluations/{names['evaluation_id']}/report?include_text=true").status_code == 403


@pytest.mark.parametrize("dataset", ["dataset_id", "project"])
def test_another_teams_dataset_cannot_be_scored_by_id_or_name(team, names, dataset):
    sides = {side: {"dataset": names[dataset]} for side in ("reference", "synthetic")}
    assert team.http.post("/v1/evaluations", json={"project": "p", "run": "r", **sides}).status_code == 404


@pytest.mark.usefixtures("names")
def test_a_team_session_confines_even_a_query_that_names_no_team(cluster):
    with cluster.database.transaction_for(Caller(uuid4(), "nobody")) as session:
        for table in TeamOwned.__subclasses__():
            assert session.scalars(select(table)).all() == []
            assert session.scalar(select(func.count(table.team_id))) == 0
        assert session.execute(update(Evaluation).values(run="mine")).rowcount == 0
        assert session.execute(delete(Token)).rowcount == 0
