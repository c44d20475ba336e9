"""The Celery app. A worker is a parent that sweeps, and one child that keeps the model and runs a job at a time."""

import signal
from functools import cache

from celery import Celery, Task, signals

from likewise.backend import Backend
from likewise.broker import WAKE_TASK
from likewise.logs import configure_logging
from likewise.settings import load_settings
from likewise_worker.lease import shutting_down
from likewise_worker.sweeper import HAND_BACK_SIGNAL, Sweeper

settings = load_settings()

app = Celery("likewise", broker=settings.broker_url, include=[__name__])
app.conf.update(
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
    broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 3, "interval_max": 3},
    task_ignore_result=True,
    task_soft_time_limit=settings.job_seconds,
    task_time_limit=settings.job_seconds + 30,
)
app.steps["worker"].add(Sweeper)


@cache
def backend() -> Backend:
    return Backend.connect(settings)


def prepare_child(**_: object) -> None:
    # Imported here, so that the parent stays small and starts at once.
    from likewise_worker.attempt import load_model

    signal.signal(HAND_BACK_SIGNAL, lambda *_: shutting_down.set())
    load_model(settings)


def wake(task: Task) -> None:
    from likewise_worker.attempt import run_next_job

    run_next_job(backend(), task.request.hostname)


app.task(name=WAKE_TASK, bind=True)(wake)
signals.worker_process_init.connect(prepare_child)
signals.setup_logging.connect(lambda **_: configure_logging(), weak=False)
