"""Calling webhooks, at least once."""

import time
from datetime import timedelta

import httpx
import structlog
from sqlalchemy import delete, func, select

from likewise.errors import InputError
from likewise.service.backend import Backend
from likewise.service.store.evaluations import describe, select_evaluations
from likewise.service.store.models import Delivery, Evaluation, Team
from likewise.service.webhooks import check_webhook_url, sign

MAX_TRIES = 8
TIMEOUT_SECONDS = 5

log = structlog.get_logger(__name__)


def deliver_webhooks(backend: Backend) -> None:
    while True:
        # The next try is booked before this one is made, so no lock is held during the call and a crash loses nothing.
        with backend.database.transaction() as session:
            due = select(Delivery).where(Delivery.due_at <= func.now()).order_by(Delivery.due_at).limit(1)
            delivery = session.scalar(due.with_for_update(skip_locked=True))
            if delivery is None:
                return
            delivery.tries += 1
            delivery.due_at = func.now() + timedelta(seconds=TIMEOUT_SECONDS * 3 ** (delivery.tries - 1))
            evaluation = session.scalars(select_evaluations().where(Evaluation.id == delivery.evaluation_id)).one()
            secret = session.get_one(Team, delivery.team_id).webhook_secret
        delivered = _post(backend, evaluation.webhook or "", secret, describe(evaluation).model_dump_json().encode())
        log.info("webhook_called", evaluation_id=str(evaluation.id), delivered=delivered, tries=delivery.tries)
        if delivered or delivery.tries >= MAX_TRIES:
            with backend.database.transaction() as session:
                session.execute(delete(Delivery).where(Delivery.evaluation_id == evaluation.id))


def _post(backend: Backend, url: str, secret: str, body: bytes) -> bool:
    headers = {"Content-Type": "application/json", "Likewise-Signature": sign(secret, int(time.time()), body)}
    try:
        check_webhook_url(url, backend.settings)
        with httpx.stream(
            "POST", url, content=body, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=False
        ) as reply:
            return reply.is_success
    except InputError, httpx.HTTPError:
        return False
