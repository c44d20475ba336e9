"""Where webhooks may go, and how they are signed."""

import hashlib
import hmac

import httpx

from likewise.errors import InputError
from likewise.settings import Settings


def check_webhook_url(url: str, settings: Settings) -> None:
    # Parsed by the library that will send it, so that the host checked is the host called.
    try:
        parsed = httpx.URL(url)
    except (httpx.InvalidURL, ValueError):
        parsed = httpx.URL()
    allowed = settings.webhook_hosts.lower().replace(",", " ").split()
    if parsed.scheme not in ("http", "https") or parsed.netloc.decode() not in allowed:
        raise InputError("The webhook must be an HTTP or HTTPS URL on a host that LIKEWISE_WEBHOOK_HOSTS lists.")


def sign(secret: str, timestamp: int, body: bytes) -> str:
    digest = hmac.new(secret.encode(), f"{timestamp}.".encode() + body, hashlib.sha256).hexdigest()
    return f"t={timestamp},sha256={digest}"
