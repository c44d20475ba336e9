"""The Celery app. A worker is a parent that sweeps, and one child that keeps the model and runs a job at a time."""

import signal
from functools import cache

import billiard
from celery import Celery, Task, signals

from likewise.engine.code_digest import code_digest
from likewise.service.backend import Backend
from likewise.service.broker import WAKE_TASK, broker_settings
from likewise.service.logs import configure_logging
from likewise.settings import load_settings, require
from likewise_worker.lease import shutting_down
from likewise_worker.sweeper import HAND_BACK_SIGNAL, Sweeper

settings = load_settings()

app = Celery("likewise", include=[__name__])
app.conf.update(
    **broker_settings(
        require(settings.broker_url, "BROKER_URL"), socket_timeout=10, socket_connect_timeout=3, interval_max=3
    ),
    # Only prefork enforces time limits, and a fork after OpenMP or CUDA has started hangs.
    worker_pool="prefork",
    worker_pool_start_method="spawn",
    worker_concurrency=1,
    # A new child may have to download the model before it answers.
    worker_proc_alive_timeout=1800,
    # A busy worker must not hold a wake-up that an idle one could take.
    worker_disable_prefetch=True,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_soft_time_limit=settings.job_seconds,
    task_time_limit=settings.job_seconds + 30,
)
app.steps["worker"].add(Sweeper)


@cache
def backend() -> Backend:
    return Backend.connect(settings)


def log_as_json(**_: object) -> None:
    configure_logging()
    # Billiard's logger, which reports a killed child, keeps to itself from the moment it is first asked for.
    billiard.get_logger().propagate = True


def prepare_child(**_: object) -> None:
    # Imported here, so that the parent stays small and starts at once.
    from likewise_worker.attempt import load_model

    code_digest()  # now, in case an upgrade replaces the files before the first job
    load_model(settings)
    # Until now the signal ends the child, which has no job to hand back yet.
    signal.signal(HAND_BACK_SIGNAL, lambda *_: shutting_down.set())


def wake(task: Task) -> None:
    from likewise_worker.attempt import run_next_job

    run_next_job(backend(), task.request.hostname)


app.task(name=WAKE_TASK, bind=True)(wake)
signals.worker_process_init.connect(prepare_child)
signals.setup_logging.connect(log_as_json)
