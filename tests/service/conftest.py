from contextlib import ExitStack, closing
from dataclasses import dataclass
from uuid import uuid4

import httpx
import psycopg
import pytest
from sqlalchemy import delete

from benchmarks.cluster import Cluster, running_cluster
from benchmarks.made_up import made_up
from likewise.client.client import Client
from likewise.service.backend import Backend
from likewise.service.store.models import Job
from likewise.settings import Settings
from likewise_api.app import create_app
from likewise_worker.attempt import run_next_job
from tests.in_process import serving

LIMITS = {
    "max_file_bytes": 6_000_000,
    "max_request_bytes": 100_000,
    "max_team_bytes": 10_000_000,
    "max_waiting_jobs": 12,
}
REFERENCE, SYNTHETIC = made_up(30, 0), made_up(30, 1)
SECRETS = made_up(20, 2, words=12)
"""Long enough that any copy of one leaks."""
LEAKY = SYNTHETIC[:20] + SECRETS[:9]


@dataclass
class Team:
    cluster: Cluster
    name: str
    client: Client
    http: httpx.Client

    def submit(self, reference=REFERENCE, synthetic=SYNTHETIC, project="p", run="r", **options):
        return self.client.submit(reference, synthetic, project=project, run=run, **options)

    def score(self, *sides, **options):
        return self.client.wait(self.submit(*sides, **options), timeout=300)


@pytest.fixture
def new_team():
    teams = []

    def create(cluster):
        name = uuid4().hex
        token = cluster.token(name)
        http = httpx.Client(
            base_url=cluster.url, headers={"Authorization": f"Bearer {token}"}, timeout=120, trust_env=False
        )
        teams.append(Team(cluster, name, Client(cluster.url, token), http))
        return teams[-1]

    yield create
    for team in teams:
        team.client.close()
        team.http.close()


@pytest.fixture
def team(cluster, new_team):
    return new_team(cluster)


@pytest.fixture(scope="session")
def _workerless(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("idle"), workers=0, **LIMITS) as running:
        yield running


@pytest.fixture
def idle_cluster(_workerless):
    """A service with low limits, an empty queue and no worker, so that a test can move jobs step by step."""
    with _workerless.database.transaction() as session:
        session.execute(delete(Job))
    return _workerless


@pytest.fixture
def idle_team(idle_cluster, new_team):
    return new_team(idle_cluster)


@pytest.fixture
def new_database(idle_cluster):
    """Creates a database on the idle service's Postgres, and gives its URL."""

    def create(options=""):
        name, url = f"test_{uuid4().hex}", idle_cluster.database.engine.url.set(drivername="postgresql")
        with psycopg.connect(url.render_as_string(hide_password=False), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return url.set(database=name).render_as_string(hide_password=False)

    return create


@pytest.fixture
def empty_database(new_database):
    return new_database()


@pytest.fixture
def backend(idle_cluster):
    urls = {"database_url": idle_cluster.servers.database_url, "broker_url": idle_cluster.servers.broker_url}
    with closing(Backend.connect(Settings(**urls, shard_characters=2_000))) as connected:
        yield connected


@pytest.fixture
def own_api(idle_team, backend):
    """Starts an API in this process with the given settings, and gives its backend and a client for the idle team."""
    with ExitStack() as running:

        def start(**settings):
            app = create_app(backend.settings.model_copy(update=settings))
            url = running.enter_context(serving(app))
            http = httpx.Client(base_url=url, headers=idle_team.http.headers, timeout=120, trust_env=False)
            return app.state.backend, running.enter_context(http)

        yield start


@pytest.fixture
def work(backend):
    """Runs one job in this process."""
    return lambda: run_next_job(backend, "test")
