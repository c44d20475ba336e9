"""Long polls."""

import socket
from contextlib import ExitStack

from sqlalchemy import event

from benchmarks.cluster import wait_until
from likewise.service.store import jobs

POLLS = 30


def open_poll(http, evaluation):
    connection = socket.create_connection((http.base_url.host, http.base_url.port), timeout=60)
    headers = f"Host: test\r\nAuthorization: {http.headers['Authorization']}"
    connection.sendall(f"GET /v1/evaluations/{evaluation.id}?wait=120 HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    return connection


def test_long_polls_share_one_query_and_end_with_their_run_or_their_client(idle_team, own_api, monkeypatch):
    backend, http = own_api()
    runs = [idle_team.submit() for _ in range(3)]
    rounds, transactions, ask = [], [], jobs.unfinished_among

    def note_round(session, ids):
        rounds.append((ids, len(transactions)))
        return ask(session, ids)

    monkeypatch.setattr(jobs, "unfinished_among", note_round)
    event.listen(backend.database.engine, "commit", transactions.append)
    with ExitStack() as opened:
        polls = [opened.enter_context(open_poll(http, runs[number % 3])) for number in range(POLLS)]
        # Each poll checks its token and its run. After that, a round is the only transaction.
        wait_until(lambda: len(rounds) > 3 and rounds[-1][1] >= 2 * POLLS + len(rounds) - 1, 30)
        seen = len(rounds)
        wait_until(lambda: len(rounds) > seen + 5, 30)
        assert rounds[seen + 5][1] - rounds[seen][1] == 5

        idle_team.client.cancel(runs[0])
        assert all(poll.recv(12) == b"HTTP/1.1 200" for poll in polls[::3])
        for poll in polls[1::3]:
            poll.close()
        wait_until(lambda: rounds[-1][0] == {runs[2].id}, 30)
