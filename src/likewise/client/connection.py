"""The client's line to the service: finding it, retrying, and turning its errors back into exceptions."""

import time
from typing import Any

import httpx

from likewise.client.discovery import find_local
from likewise.errors import InputError, ServiceError
from likewise.schema.http_errors import error_for
from likewise.settings import LOOPBACK_HOSTS, load_settings

RETRY_STATUSES = (502, 503, 504)


class Connection:
    def __init__(self, url: str | None, token: str | None, retry_seconds: float) -> None:
        self.url, token = _find_service(url, token)
        address = httpx.URL(self.url)
        self._retry_seconds, self._has_answered = retry_seconds, False
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(300, connect=5),
            # A proxy from the environment must not be handed text that was meant for this machine.
            trust_env=address.host not in LOOPBACK_HOSTS,
            # Plain HTTP checks no certificates, and loading them would slow every command.
            verify=address.scheme == "https",
        )

    def request(self, method: str, path: str, params: dict[str, Any] | None = None, **content: Any) -> httpx.Response:
        """Retries through an outage. Submissions carry an idempotency key, so that repeating one is safe."""
        deadline = time.monotonic() + self._retry_seconds
        query = {name: value for name, value in (params or {}).items() if value is not None}
        while True:
            try:
                response = self._http.request(method, f"/v1/{path}", params=query, **content)
            except ValueError, httpx.InvalidURL:
                raise InputError("A name or number cannot be sent; use short, valid text and finite numbers.") from None
            except httpx.TransportError as error:
                # A service that has never answered is more likely not running than restarting.
                if time.monotonic() > deadline or (isinstance(error, httpx.ConnectError) and not self._has_answered):
                    raise ServiceError(
                        f"The service at {self.url} cannot be reached ({error}); check LIKEWISE_URL, and that it runs."
                    ) from error
            else:
                self._has_answered = True
                if response.is_success:
                    return response
                if response.status_code not in RETRY_STATUSES or time.monotonic() > deadline:
                    raise self._refusal(response)
            time.sleep(1)

    def close(self) -> None:
        self._http.close()

    def _refusal(self, response: httpx.Response) -> Exception:
        if response.headers.get("content-type") == "application/problem+json":
            return error_for(response.status_code, response.json()["detail"])
        return ServiceError(f"{self.url} answered {response.status_code} {response.reason_phrase}; check LIKEWISE_URL.")


def _find_service(url: str | None, token: str | None) -> tuple[str, str]:
    settings = load_settings()
    url, token = (url or settings.url or "").rstrip("/"), (token or settings.token or "").strip()
    if not (url and token) and (local := find_local(settings)) and url in ("", local.url):
        url, token = local.url, token or local.token
    if not url:
        raise ServiceError(
            "No service is running here; start `likewise serve`, or set LIKEWISE_URL and LIKEWISE_TOKEN."
        )
    if not (token and token.isascii() and token.isprintable()):
        raise InputError(f"{url} needs a token; set LIKEWISE_TOKEN to one from `likewise admin token create`.")
    try:
        if httpx.URL(url).scheme not in ("http", "https"):
            raise httpx.InvalidURL("it does not start with http:// or https://")
    except httpx.InvalidURL as error:
        raise InputError(f"The service's address {url!r} is not valid: {error}.") from None
    return url, token
