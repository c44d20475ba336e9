"""Where webhooks may go, and how they are signed."""

import hashlib
import hmac

import httpx

from likewise.errors import InputError
from likewise.settings import Settings

DEFAULT_PORTS = {"http": 80, "https": 443}


def check_webhook_url(url: str, settings: Settings) -> None:
    scheme = url.partition(":")[0].lower()
    hosts = [host for host in settings.webhook_hosts.replace(",", " ").split() if not set(host) & set("/@?#")]
    target = _address(url)
    if target is None or target not in (_address(f"{scheme}://{host}") for host in hosts):
        raise InputError("The webhook must be an HTTP or HTTPS URL on a host that LIKEWISE_WEBHOOK_HOSTS lists.")


def _address(url: str) -> tuple[bytes, int] | None:
    # Parsed by the library that will send it, so that the host checked is the host called.
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL, ValueError:
        return None
    if parsed.scheme not in DEFAULT_PORTS or not parsed.raw_host:
        return None
    return parsed.raw_host, DEFAULT_PORTS[parsed.scheme] if parsed.port is None else parsed.port


def sign(secret: str, timestamp: int, body: bytes) -> str:
    digest = hmac.new(secret.encode(), f"{timestamp}.".encode() + body, hashlib.sha256).hexdigest()
    return f"t={timestamp},sha256={digest}"
