"""An OpenID Connect provider on loopback that can be made to misbehave.

The protocol is pyop's, which shares no code with Authlib and checks the client's secret, its address and PKCE.
"""

import json
from contextlib import contextmanager
from typing import Annotated

from fastapi import FastAPI, Form, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from joserfc import jws, jwt
from joserfc.jwk import RSAKey
from jwkest import jwk
from pyop.authz_state import AuthorizationState
from pyop.exceptions import OAuthError
from pyop.provider import Provider
from pyop.subject_identifier import HashBasedSubjectIdentifierFactory
from pyop.userinfo import Userinfo

from tests.in_process import serving

DISCOVERY = "/.well-known/openid-configuration"
CLIENT = {"oidc_client_id": "likewise", "oidc_client_secret": "a-secret"}
LOGIN_PAGE = '<form method="post"><label>User <input name="user"></label><button>Log in</button></form>'


class IdentityProvider:
    def __init__(self, issuer, redirect_uri):
        self.issuer, self.key = issuer, RSAKey.generate_key(2048, {"kid": "only"})
        self.users, self.edits = {}, {}
        endpoints = {f"{name}_endpoint": f"{issuer}/{name}" for name in ("authorization", "token", "userinfo")}
        configuration = endpoints | {
            "issuer": "https://replaced.example",
            "jwks_uri": f"{issuer}/jwks",
            "scopes_supported": ["openid", "email", "profile"],
            "subject_types_supported": ["public"],
        }
        client = {"client_secret": "a-secret", "redirect_uris": [redirect_uri], "response_types": ["code"]}
        self.core = Provider(
            jwk.RSAKey(key=jwk.import_rsa_key(self.key.as_pem(private=True)), kid="only", alg="RS256"),
            configuration,
            AuthorizationState(HashBasedSubjectIdentifierFactory("salt")),
            {"likewise": client},
            Userinfo(self.users),
            extra_scopes={"groups": ["groups"]},
        )
        # Its constructor takes only an HTTPS issuer.
        self.core.configuration_information["issuer"] = issuer

    def reissue(self, change, sign=None):
        """Changes the claims of later ID tokens, and signs them again, by default with the provider's own key."""

        def edit(answer):
            claims = change(json.loads(jws.extract_compact(answer["id_token"].encode()).payload))
            signed = sign(claims) if sign else jwt.encode({"alg": "RS256", "kid": "only"}, claims, self.key)
            return answer | {"id_token": signed}

        self.edits["/token"] = edit

    def add_routes(self, app):
        def answer(request, content):
            edited = self.edits.get(request.url.path, dict)(content)
            return edited if isinstance(edited, Response) else JSONResponse(edited)

        @app.get(DISCOVERY)
        def describe(request: Request):
            return answer(request, self.core.provider_configuration.to_dict())

        @app.get("/jwks")
        def publish_keys(request: Request):
            return answer(request, self.core.jwks)

        @app.get("/authorization")
        def ask_who():
            return HTMLResponse(LOGIN_PAGE)

        @app.post("/authorization")
        def authorize(request: Request, user: Annotated[str, Form()]):
            asked = self.core.parse_authentication_request(request.url.query)
            return RedirectResponse(self.core.authorize(asked, user).request(asked["redirect_uri"]), 303)

        @app.post("/token")
        async def issue_tokens(request: Request):
            body = (await request.body()).decode()
            try:
                tokens = self.core.handle_token_request(body, request.headers, lambda user, _: dict(self.users[user]))
            except OAuthError as error:
                return JSONResponse({"error": error.oauth_error}, 400)
            return answer(request, tokens.to_dict())

        @app.get("/userinfo")
        def describe_user(request: Request):
            headers = {"Authorization": request.headers["authorization"]}
            return answer(request, self.core.handle_userinfo_request("", headers).to_dict())


@contextmanager
def running_provider(redirect_uri):
    app = FastAPI()
    with serving(app) as url:
        # To a browser this is another site than the service's 127.0.0.1, as a real provider is.
        provider = IdentityProvider(url.replace("127.0.0.1", "localhost"), redirect_uri)
        provider.add_routes(app)
        yield provider
