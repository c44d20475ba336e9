"""On a Redis that is not ours alone."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest
import redis
from celery import Celery
from sqlalchemy import delete
from structlog.testing import capture_logs

from benchmarks.cluster import family, kill_tree, wait_until
from likewise.local.part import free_port
from likewise.local.programs import find_programs
from likewise.local.redis import REDIS
from likewise.service.broker import Waker
from likewise.service.store.models import Worker
from likewise.settings import Settings


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory):
    """Its self-signed certificate names 127.0.0.1 alone. Gives a client, the TLS port and the certificate."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")
    folder, port, tls_port = tmp_path_factory.mktemp("redis"), free_port(), free_port()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *request.split(), *names], cwd=folder, check=True, capture_output=True)
    options = f"--bind 127.0.0.1 --port {port} --tls-port {tls_port} --tls-cert-file ca.pem --tls-key-file key.pem"
    command = [
        find_programs(REDIS, Settings().cache_dir) / "redis-server",
        *options.split(),
        "--tls-auth-clients",
        "no",
    ]
    with (
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server,
        redis.Redis("127.0.0.1", port) as client,
    ):
        try:
            if not any("Ready to accept connections" in line for line in server.stdout):
                pytest.skip("needs a redis-server that is built with TLS")
            yield client, tls_port, folder / "ca.pem"
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("url", "refusal"),
    [
        ("rediss://127.0.0.1:{port}/0?ssl_ca_certs={ca}", None),
        ("rediss://127.0.0.1:{port}/0", "self-signed certificate"),
        ("rediss://127.0.0.1:{port}/0?ssl_check_hostname=true", "self-signed certificate"),
        ("rediss://localhost:{port}/0?ssl_ca_certs={ca}", "Hostname mismatch"),
    ],
)
def test_a_certificate_must_be_trusted_and_name_the_host(tls_redis, url, refusal):
    _, port, ca = tls_redis
    with closing(Waker(url.format(port=port, ca=ca))) as waker, capture_logs() as logged:
        assert waker.is_reachable() == (refusal is None)
    assert refusal is None or refusal in logged[0]["reason"]


def test_a_worker_leaves_another_apps_tasks_alone_and_logs_only_json(tls_redis, idle_team):
    client, port, ca = tls_redis
    plain_url = f"redis://127.0.0.1:{client.get_connection_kwargs()['port']}/0"
    with Celery("other", broker=plain_url, set_as_current=False) as other:
        other.send_task("other.charge", ["a card number"])
    [message] = client.lrange("celery", 0, -1)
    client.hset("unacked", "long overdue", json.dumps([json.loads(message), "", "celery"]))
    client.zadd("unacked_index", {"long overdue": 1})
    theirs = {key: client.dump(key) for key in client.scan_iter()}

    cluster, evaluation = idle_team.cluster, idle_team.submit()
    worker = cluster.launch(
        "worker",
        LIKEWISE_BROKER_URL=f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={ca}",
        CELERY_BROKER_READ_URL=f"redis://127.0.0.1:{free_port()}/0",
    )
    try:
        idle_team.client.wait(evaluation, timeout=300)
        lines = map(json.loads, cluster.log("worker").splitlines())
        child = next(line["pid"] for line in lines if line["event"] == "job_started")
        next(process for process in family(worker) if process.pid == child).kill()
        wait_until(lambda: "exited with" in cluster.log("worker"))
    finally:
        kill_tree(worker)
        with cluster.database.transaction() as session:
            session.execute(delete(Worker))
    assert {key: client.dump(key) for key in client.scan_iter() if not key.startswith(b"likewise:")} == theirs
    assert all(map(json.loads, cluster.log("worker").splitlines()))
