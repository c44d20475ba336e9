"""A run that is deleted in the middle of a request."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, text

from benchmarks.cluster import wait_until
from likewise.service.store.database import Caller
from likewise.service.store.evaluations import delete_evaluation
from likewise.service.store.models import Evaluation
from likewise.service.store.teams import find_team

READS = [
    "evaluations/{id}",
    "evaluations/{id}/report",
    "evaluations/{id}/report?include_text=true",
    "evaluations/{id}/evidence",
    "evaluations/{id}/rows?include_text=true",
    "evaluations/{id}/gate",
    "comparisons?baseline={id}&candidate={id}",
    "evaluations",
    "export",
    "trend?project=p",
    "leaderboard?project=p",
]


@pytest.fixture
def run(idle_team, work):
    evaluation = idle_team.submit()
    work()
    return evaluation


def wait_for_blocked(database, count):
    def blocked():
        with database.transaction() as session:
            return session.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted"))

    wait_until(lambda: blocked() == count, 25)


def test_readers_that_have_found_the_run_get_all_of_it_and_later_ones_404(idle_team, run):
    def read(path):
        return idle_team.http.get(f"/v1/{path.format(id=run.id)}")

    database, before = idle_team.cluster.database, [read(path).text for path in READS]
    with ThreadPoolExecutor(len(READS)) as threads, database.transaction() as session:
        # Each reader stops here, between the run's own row and the rest.
        session.execute(text("LOCK statistics"))
        replies = threads.map(read, READS)
        wait_for_blocked(database, len(READS))
        session.execute(delete(Evaluation).filter_by(id=run.id))
    assert [reply.text for reply in replies] == before
    assert {read(path).status_code for path in READS if "{id}" in path} == {404}


def test_pinning_a_run_that_is_being_deleted_is_404(idle_team, run):
    database = idle_team.cluster.database
    with database.transaction() as session:
        caller = Caller(find_team(session, idle_team.name).id, "test")
    with ThreadPoolExecutor(1) as threads, database.transaction_for(caller) as session:
        delete_evaluation(session, run.id)
        reply = threads.submit(idle_team.http.put, f"/v1/evaluations/{run.id}/pin")
        wait_for_blocked(database, 1)
    assert reply.result().status_code == 404
