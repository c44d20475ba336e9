from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace
from uuid import uuid4

import pytest

from likewise.errors import ConflictError
from tests.web.support import address_of, sign_in


@pytest.fixture
def team():
    return uuid4().hex


@pytest.fixture
def visit(cluster):
    """Signs in to a team, and gives the browser and its CSRF fields."""
    with ExitStack() as browsers:

        def signed_in(team, role="admin"):
            browser, csrf = sign_in(cluster.url, cluster.token(team, role))
            return browsers.enter_context(closing(browser)), csrf

        yield signed_in


@pytest.fixture
def api(cluster, team):
    with cluster.client(team) as client:
        yield client
        # The worker is shared, so what nobody waits for should not hold it up.
        for run in client.history():
            with suppress(ConflictError):
                client.cancel(run)


@pytest.fixture(scope="session")
def example(cluster):
    """A team that has pressed "Load the example" twice, and waited for its runs."""
    team = uuid4().hex
    browser, csrf = sign_in(cluster.url, cluster.token(team))
    with closing(browser), cluster.client(team) as client:
        assert "Load the example" in browser.get("/").text
        [address] = {address_of(browser.post("/example", data=csrf)) for _ in range(2)}
        runs = [client.wait(run) for run in client.history(order="asc")]
        yield SimpleNamespace(team=team, api=client, address=address, runs=runs)
