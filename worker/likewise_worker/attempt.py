"""One try at one job, and what each kind of failure leads to."""

import os
from functools import partial

import structlog
from celery.exceptions import SoftTimeLimitExceeded
from sqlalchemy.orm import Session

from likewise.engine.evaluate import kept_encoder
from likewise.engine.scoring.warm_up import import_libraries
from likewise.errors import GpuError, InputError, ModelError
from likewise.service.backend import Backend
from likewise.service.disks import describe_full_disk, require_room
from likewise.service.store import jobs
from likewise.service.store.database import OUTAGES
from likewise.service.store.diagnosis import diagnose
from likewise.service.store.models import Evaluation, Subset
from likewise.service.store.workers import check_in, count_workers
from likewise.settings import Settings
from likewise_worker.lease import Lease, ShutdownError, shutting_down
from likewise_worker.scoring import score_evaluation
from likewise_worker.shards import embed_shard
from likewise_worker.subsets import make_subset

WORK = {Evaluation: score_evaluation, Subset: make_subset}

log = structlog.get_logger(__name__)


def load_model(settings: Settings) -> bool:
    try:
        kept_encoder(settings)
    except (ModelError, MemoryError) as error:
        log.error("model_not_loaded", reason=str(error) or "There is not enough memory.")
        return False
    import_libraries()  # now, so that the first job does not wait for them
    return True


def run_next_job(backend: Backend, worker_name: str) -> None:
    has_model = load_model(backend.settings)
    try:
        with backend.database.transaction() as session:
            check_in(session, worker_name, has_model=has_model)
            # Without the model a worker can only fail jobs, which is right only if no other could run them.
            should_claim = has_model or not count_workers(session, has_model=True)
            claim = jobs.claim(session, backend.lease) if should_claim and not shutting_down.is_set() else None
        if claim is not None:
            _attempt(backend, claim)
            with backend.database.transaction() as session:
                more = jobs.has_ready_jobs(session)
            backend.waker.wake(int(more))
    except OUTAGES as error:
        log.warning("postgres_away", reason=diagnose(error))


def _attempt(backend: Backend, claim: jobs.Claim) -> None:
    with structlog.contextvars.bound_contextvars(**claim.ids, attempt=claim.attempt), Lease(backend, claim) as lease:
        log.info("job_started", shard=claim.shard is not None, pid=os.getpid())
        try:
            log.info("job_ended", outcome=_work(lease))
        except jobs.ClaimLostError:
            log.info("job_ended", outcome="claim_lost")


def _work(lease: Lease) -> str:
    try:
        require_room(lease.backend.database.disk)
        (embed_shard if lease.claim.shard else WORK[lease.claim.owner_type])(lease)
        return "done"
    except jobs.ClaimLostError:
        raise
    except ShutdownError:
        lease.write(jobs.hand_back)
        return "handed_back"
    except InputError as error:
        lease.write(partial(_fail, reason=str(error)))
        return "bad_input"
    except SoftTimeLimitExceeded:
        limit = lease.backend.settings.job_seconds
        lease.write(
            partial(
                _fail,
                reason=f"The job ran past its limit of {limit} s; send fewer rows, or raise LIKEWISE_JOB_SECONDS.",
            )
        )
        return "time_limit"
    except MemoryError:
        lease.write(partial(_fail, reason=f"The worker ran out of memory; {jobs.MEMORY_REMEDY}."))
        return "out_of_memory"
    except GpuError as error:
        # Some faults last as long as the process, so the engine is chosen again.
        kept_encoder.cache_clear()
        lease.write(partial(jobs.retry, reason=str(error)))
        return "gpu_failed"
    except ModelError as error:
        lease.write(partial(jobs.retry, reason=str(error)))
        return "model_missing"
    except Exception as error:
        log.exception("job_error")
        reason = f"The worker hit {type(error).__name__}; its log has the details under the id {lease.claim.owner_id}."
        lease.write(partial(jobs.retry, reason=describe_full_disk(error) or reason))
        return "error"


def _fail(session: Session, claim: jobs.Claim, reason: str) -> None:
    owner, _ = jobs.hold(session, claim)
    jobs.end(session, owner, "failed", reason)
