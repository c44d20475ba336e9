"""The identity provider: OpenID Connect's code flow with PKCE, through Authlib."""

import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Any, TypeGuard
from urllib.parse import urlsplit

import httpx2
import structlog
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import StarletteIntegration, StarletteOAuth2App
from joserfc.errors import JoseError
from pydantic import Field

from likewise.errors import AuthenticationError, ServiceError
from likewise.schema.fields import UNPRINTABLE
from likewise.schema.people import fold_address
from likewise.schema.record import Record
from likewise.service.store.people import Identity
from likewise.settings import LOOPBACK_HOSTS, Settings

SCOPES = "openid email profile"
TIMEOUT_SECONDS = 10
CLOCK_SKEW_SECONDS = 60

log = structlog.get_logger(__name__)


class Attempt(Record):
    """What the browser keeps between leaving for the provider and coming back."""

    state: str
    # Authlib leaves out the check of an empty nonce.
    nonce: Annotated[str, Field(min_length=1)]
    code_verifier: str
    redirect_uri: str
    wanted: str


async def begin(settings: Settings, redirect_uri: str, wanted: str) -> tuple[str, Attempt]:
    """Gives the address to send the browser to."""
    with _explained():
        client = await _connect(settings)
        # Dex and Okta give groups only under this scope, and providers that lack it refuse it.
        has_groups = "groups" in client.server_metadata.get("scopes_supported", ())
        scope = f"openid {settings.oidc_scopes}" if settings.oidc_scopes else SCOPES + " groups" * has_groups
        request = await client.create_authorization_url(redirect_uri, scope=" ".join(dict.fromkeys(scope.split())))
    return request.pop("url"), Attempt(**request, redirect_uri=redirect_uri, wanted=wanted)


async def finish(settings: Settings, attempt: Attempt, code: str) -> Identity:
    with _explained():
        client = await _connect(settings)
        token = await client.fetch_access_token(attempt.redirect_uri, code=code, code_verifier=attempt.code_verifier)
        # Checks the signature, the issuer, the audience, the times and the nonce.
        claims = await client.parse_id_token(token, attempt.nonce, leeway=CLOCK_SKEW_SECONDS)
        if claims is None:
            raise ValueError("its answer has no ID token")
        sources: list[Mapping[str, Any]] = [claims]
        is_complete = {"email_verified", settings.oidc_groups_claim} <= claims.keys()
        if not is_complete and "userinfo_endpoint" in client.server_metadata:
            # Given the ID token's claims, Authlib checks that the answer is about the same person.
            sources.append(await client.userinfo(token={**token, "userinfo": claims}))
        return read_identity(sources, settings.oidc_groups_claim)


def read_identity(sources: list[Mapping[str, Any]], groups_claim: str) -> Identity:
    """From the ID token's claims, and then from those of the UserInfo endpoint."""
    claims = {name: value for source in reversed(sources) for name, value in source.items()}
    if not _is_text(claims["sub"]):
        raise ValueError("its subject is not a short text")
    # An address and its flag must come from the same source. Cognito writes the flag as a string.
    vouching = next((source for source in sources if "email_verified" in source), {})
    is_verified = vouching.get("email_verified") is True or vouching.get("email_verified") == "true"
    email = fold_address(vouching["email"]) if is_verified and _is_text(vouching.get("email")) else None
    groups = claims.get(groups_claim)
    name = next(filter(_is_text, (claims.get("name"), claims.get("preferred_username"), email, claims["sub"])))
    return Identity(
        issuer=sources[0]["iss"],
        subject=claims["sub"],
        name=name,
        email=email,
        groups=[group for group in (groups if isinstance(groups, list) else [groups]) if _is_text(group)],
    )


def _is_text(claim: object) -> TypeGuard[str]:
    """255 characters is OpenID Connect's limit for a subject."""
    return isinstance(claim, str) and 0 < len(claim) <= 255 and not UNPRINTABLE.search(claim)


async def _connect(settings: Settings) -> StarletteOAuth2App:
    """A new client each time, since Authlib keeps a provider's keys, withdrawn ones too, until it meets a new id."""
    assert settings.oidc_issuer
    client = StarletteOAuth2App(
        StarletteIntegration("provider"),
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret,
        # Authlib holds the discovery document to this issuer, and each ID token to the document's.
        issuer=settings.oidc_issuer,
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "code_challenge_method": "S256",
            "timeout": TIMEOUT_SECONDS,
            "verify": _trusted_certificates(),
            # A proxy from the environment cannot reach this machine.
            "trust_env": urlsplit(settings.oidc_issuer).hostname not in LOOPBACK_HOSTS,
        },
    )
    methods = (await client.load_server_metadata()).get("token_endpoint_auth_methods_supported", ())
    if "client_secret_post" in methods and "client_secret_basic" not in methods:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


@cache
def _trusted_certificates() -> ssl.SSLContext:
    """The machine's, or those in `SSL_CERT_FILE`. Reading them for each request would hold up the event loop."""
    return ssl.create_default_context()


@contextmanager
def _explained() -> Iterator[None]:
    """The details name the provider's addresses and the client, so they are for the operator."""
    try:
        yield
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        log.warning("provider_away", reason=f"{type(error).__name__}: {error}")
        raise ServiceError(
            "The identity provider cannot be reached just now; try again shortly. The service's log has the cause."
        ) from error
    # Authlib lets built-in errors through where an answer is not JSON, or lacks a field.
    except (AuthlibBaseError, JoseError, AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        log.warning("sign_in_refused", reason=f"{type(error).__name__}: {error}")
        raise AuthenticationError(
            "The identity provider's answer could not be accepted; try again. If it happens again, tell whoever runs "
            "this service: its log has the cause."
        ) from error
