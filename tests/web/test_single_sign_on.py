import base64
import json
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import httpx
import pytest
from fastapi import Response
from hypothesis import given
from hypothesis import strategies as st
from joserfc import jwt
from joserfc.jwk import OctKey, RSAKey
from playwright.sync_api import expect
from sqlalchemy import func, select, update
from structlog.testing import capture_logs

from likewise.client.client import Client
from likewise.errors import AuthenticationError, ConflictError, InputError, NotFoundError
from likewise.local.part import free_port
from likewise.service.store.models import SignIn
from likewise.settings import Settings, load_settings
from likewise_api.app import create_app
from likewise_api.provider import read_identity
from likewise_api.web.cookies import SIGN_IN_COOKIE
from tests.in_process import serving
from tests.web.identity_provider import CLIENT, DISCOVERY, running_provider
from tests.web.support import address_of, fields_of, text_of
from tests.web.test_browser import PATIENCE_MS, chromium, fits_a_phone  # noqa: F401

# Loading certificates would take longer than most of these tests.
PLAIN_HTTP = {"trust_env": False, "verify": False, "timeout": 60}


@pytest.fixture(scope="module")
def _service(cluster):
    """A second API on the cluster's database, with single sign-on."""
    app = create_app(Settings(database_url=cluster.servers.database_url, broker_url=cluster.servers.broker_url))
    with serving(app) as url, running_provider(f"{url}/sign-in/callback") as provider:
        settings = {"oidc_issuer": provider.issuer, **CLIENT}
        yield SimpleNamespace(app=app, url=url, provider=provider, backend=app.state.backend, settings=settings)


@pytest.fixture
def service(_service):
    def configure(**changes):
        settings = _service.backend.settings.model_copy(update=_service.settings | changes)
        _service.app.state.backend = replace(_service.backend, settings=settings)

    configure()
    _service.provider.edits.clear()
    _service.configure = configure
    return _service


@pytest.fixture
def admin_of(cluster, service):
    with ExitStack() as clients:
        yield lambda team: clients.enter_context(Client(service.url, cluster.token(team)))


@pytest.fixture
def admin(admin_of, team):
    return admin_of(team)


@dataclass
class Employee:
    subject: str
    email: str
    group: str
    browser: httpx.Client

    def approve(self, wanted="/"):
        """Goes as far as the address that the provider sends the browser back to."""
        at_provider = address_of(self.browser.get("/sign-in/start", params={"next": wanted}))
        return self.browser.post(at_provider, data={"user": self.subject}).headers["location"]

    def sign_in(self, wanted="/"):
        return self.browser.get(self.approve(wanted))

    def post(self, path, **fields):
        return self.browser.post(path, data=fields_of(self.browser.get("/"), "csrf") | fields)

    def sees(self, path="/"):
        return text_of(self.browser.get(path, follow_redirects=True))


@pytest.fixture
def hire(service):
    with ExitStack() as browsers:

        def describe(**claims):
            name = uuid4().hex
            browser = browsers.enter_context(httpx.Client(base_url=service.url, **PLAIN_HTTP))
            new = Employee(name, f"{name}@example.com", f"group-{name}", browser)
            usual = {"name": "Ada", "email": new.email, "email_verified": True, "groups": [new.group]}
            service.provider.users[name] = usual | claims
            return new

        yield describe


@pytest.fixture
def ada(hire, admin):
    """A member of the team, by her group."""
    employee = hire()
    admin.set_grant("group", employee.group, "member")
    return employee


def assert_refused(reply, employee, words, status=401):
    assert reply.status_code == status
    assert words in text_of(reply)
    assert SIGN_IN_COOKIE not in employee.browser.cookies


def test_a_person_signs_in_with_a_browser_and_gets_just_their_role_in_each_team(
    chromium,  # noqa: F811
    service,
    ada,
    team,
    admin,
    admin_of,
):
    admin_of(f"zoo-{team}").set_grant("email", ada.email.upper(), "viewer")
    with chromium.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{service.url}/datasets")
        page.get_by_role("link", name="Continue with single sign-on").click()
        page.get_by_label("User").fill(ada.subject)
        page.get_by_role("button", name="Log in").click()
        expect(page.get_by_text("No datasets yet")).to_be_visible()
        expect(page.get_by_label("Main").get_by_role("link")).to_have_text(["Projects", "Submit", "Datasets"])
        assert [cookie["name"] for cookie in context.cookies() if "attempt" in cookie["name"]] == []
        assert page.goto(f"{service.url}/team").status == 403

        page.get_by_role("link", name="Your teams").click()
        assert fits_a_phone(page)
        page.get_by_role("button", name="Switch to zoo").click()
        expect(page.get_by_label("Main").get_by_role("link")).to_have_text(["Projects", "Datasets"])
        assert page.goto(f"{service.url}/submit").status == 403

        admin_of(f"zoo-{team}").block(ada.email)
        page.goto(service.url)
        expect(page.get_by_role("status")).to_contain_text("An admin has ended your access to the team “zoo")
    assert admin.person(ada.email).role == "member"


def unsigned(claims):
    parts = (base64.urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=") for part in ({"alg": "none"}, claims))
    return b".".join([*parts, b""]).decode()


@pytest.mark.parametrize(
    ("changes", "logged"),
    [
        ({}, None),
        ({"nonce": "another"}, "nonce"),
        ({"nonce": None}, "nonce"),
        ({"aud": "another-client"}, "aud"),
        ({"azp": "another-client"}, "azp"),
        ({"iss": "https://another.example"}, "iss"),
        ({"exp": int(time.time()) - 120}, "expired"),
        ({"exp": None}, "exp"),
        ({"sub": "nul\x00"}, "subject"),
    ],
)
def test_an_id_token_with_a_wrong_claim_is_refused(service, ada, changes, logged):
    service.provider.reissue(lambda claims: {k: v for k, v in (claims | changes).items() if v is not None})
    with capture_logs() as logs:
        reply = ada.sign_in("/datasets")
    if logged is None:
        assert address_of(reply) == "/datasets"
    else:
        assert_refused(reply, ada, "answer could not be accepted")
        assert logged in next(line["reason"] for line in logs if line["event"] == "sign_in_refused")


@pytest.mark.parametrize("signer", ["another key", "nobody", "the public key as a secret", "a withdrawn key"])
def test_an_id_token_with_a_wrong_signature_is_refused(service, ada, signer):
    provider, other_key = service.provider, RSAKey.generate_key(2048, {"kid": "only"})
    public = OctKey.import_key(provider.key.as_pem(private=False).partition(b"\n")[2])
    signers = {
        "another key": lambda claims: jwt.encode({"alg": "RS256", "kid": "only"}, claims, other_key),
        "nobody": unsigned,
        "the public key as a secret": lambda claims: jwt.encode({"alg": "HS256", "kid": "only"}, claims, public),
    }
    provider.edits[DISCOVERY] = lambda d: d | {"id_token_signing_alg_values_supported": ["RS256", "HS256", "none"]}
    provider.reissue(dict, signers.get(signer))
    if signer == "a withdrawn key":
        assert address_of(ada.sign_in()) == "/"
        ada.browser.cookies.clear()
        provider.edits["/jwks"] = lambda _: {"keys": [other_key.as_dict(private=False)]}
    assert_refused(ada.sign_in(), ada, "answer could not be accepted")


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(ada, hire):
    other, back = hire(), httpx.URL(ada.approve())
    others = httpx.URL(other.approve())
    assert_refused(other.browser.get(back), other, "not started in this browser")
    for state in ("another", "", "é;"):
        assert_refused(ada.browser.get(back.copy_set_param("state", state)), ada, "not started in this browser")
    # A code that leaks is of no use without the verifier.
    assert_refused(other.browser.get(others.copy_set_param("code", back.params["code"])), other, "not be accepted")

    first, second = ada.approve("/datasets"), ada.approve("//other.example")
    assert [address_of(ada.browser.get(tab)) for tab in (first, second)] == ["/datasets", "/"]
    assert ada.browser.get(first).status_code == 401


@pytest.mark.parametrize(("flag", "gets_in"), [(True, True), (False, False), ("false", False), (None, False)])
def test_only_a_verified_address_counts(service, hire, admin, flag, gets_in):
    employee = hire()
    service.provider.reissue(lambda claims: claims | {"email_verified": flag})
    admin.set_grant("email", employee.email, "admin")
    if gets_in:
        assert address_of(employee.sign_in()) == "/"
    else:
        assert_refused(employee.sign_in(), employee, "with no verified address")


def test_someone_with_no_grant_gets_in_nowhere(hire, admin):
    lookalike = hire(email="\N{KELVIN SIGN}im@example.com", groups=["kim@example.com", "Staff"])
    for kind, name in [("email", "kim@example.com"), ("group", "staff")]:
        admin.set_grant(kind, name, "viewer")
    assert_refused(lookalike.sign_in(), lookalike, "with the groups “kim@example.com” and “Staff”")
    assert admin.people() == []


def test_claims_that_the_id_token_lacks_come_from_userinfo_about_the_same_person(service, ada):
    service.provider.reissue(lambda claims: {k: v for k, v in claims.items() if k not in ("groups", "email_verified")})
    service.provider.edits["/userinfo"] = lambda claims: claims | {"sub": "another"}
    assert_refused(ada.sign_in(), ada, "answer could not be accepted")
    del service.provider.edits["/userinfo"]
    assert address_of(ada.sign_in()) == "/"


CLAIMS = st.dictionaries(
    st.sampled_from(["name", "email", "email_verified", "groups"]),
    st.recursive(st.sampled_from([None, True, False, 1, "true", "", "A@b.c", "x@y.z", "\x00", "\ud800"]), st.lists),
)


@given(CLAIMS, CLAIMS)
def test_any_claims_give_storable_text_and_only_an_address_that_was_vouched_for(token, userinfo):
    identity = read_identity([token | {"iss": "i", "sub": "s"}, userinfo], "groups")
    assert all(text and text.isprintable() for text in (identity.name, *identity.groups))
    vouched = [
        each.get("email") for each in (token, userinfo) if repr(each.get("email_verified")) in ("True", "'true'")
    ]
    assert identity.email in [None, *(address.lower() for address in vouched if isinstance(address, str))]


@pytest.mark.parametrize(
    ("path", "answer", "status"),
    [
        (DISCOVERY, lambda document: document | {"issuer": "https://another.example"}, 401),
        (DISCOVERY, lambda _: Response("<html>"), 401),
        (DISCOVERY, lambda _: [], 401),
        ("/jwks", lambda _: {}, 401),
        ("/token", lambda token: {"access_token": token["access_token"]}, 401),
        ("/token", lambda token: token | {"id_token": "a.b.c"}, 401),
        ("/token", lambda _: Response("down", 502), 503),
    ],
)
def test_a_broken_provider_is_explained(service, ada, path, answer, status):
    back = ada.approve()
    service.provider.edits[path] = answer
    assert_refused(ada.browser.get(back), ada, "log has the cause", status)


def test_a_wrong_secret_a_denial_and_an_outage_are_explained_and_tokens_still_work(cluster, service, team, ada):
    at_provider = address_of(ada.browser.get("/sign-in/start"))
    state = parse_qs(urlsplit(at_provider).query)["state"]
    denial = ada.browser.get("/sign-in/callback", params={"state": state, "error": "access_denied"})
    assert_refused(denial, ada, "did not sign you in: “access_denied”")
    service.configure(oidc_client_secret="mistyped")
    with capture_logs() as logs:
        assert_refused(ada.sign_in(), ada, "log has the cause")
    assert "invalid_client" in str(logs)
    assert "mistyped" not in str(logs)
    service.configure(oidc_issuer=f"http://127.0.0.1:{free_port()}")
    reply = ada.browser.get("/sign-in/start")
    assert_refused(reply, ada, "cannot be reached", 503)
    assert address_of(ada.browser.post("/sign-in", data=fields_of(reply, "csrf") | {"token": cluster.token(team)}))


@pytest.mark.parametrize(("public_url", "origin"), [(None, "https://seen.example"), ("https://set.example",) * 2])
def test_behind_a_proxy_the_way_back_is_https(service, ada, public_url, origin):
    service.configure(public_url=public_url)
    reply = ada.browser.get("/sign-in/start", headers={"Host": "seen.example"})
    asked = httpx.URL(address_of(reply)).params
    assert (asked["redirect_uri"], asked["scope"]) == (f"{origin}/sign-in/callback", "openid email profile groups")
    assert {"Secure", "HttpOnly"} <= set(reply.headers["set-cookie"].split("; "))


def test_the_highest_role_holds_and_a_change_takes_effect_at_once(ada, admin):
    ada.sign_in()
    grant = admin.set_grant("email", ada.email, "admin")
    assert ada.browser.get("/team").status_code == 200
    assert admin.set_grant("email", ada.email, "viewer").id == grant.id
    assert [ada.browser.get(path).status_code for path in ("/team", "/submit")] == [403, 200]
    for each in admin.grants():
        admin.delete_grant(each)
    assert "You no longer have a role in the team" in ada.sees()


def test_groups_lost_at_the_provider_end_every_session_at_the_next_sign_in(service, ada):
    ada.sign_in()
    service.provider.users[ada.subject]["groups"] = []
    assert ada.sign_in().status_code == 401
    assert "You no longer have a role" in ada.sees()


def test_a_session_ends_after_half_a_day_or_with_its_provider(cluster, service, ada, admin):
    ada.sign_in()
    for issuer in (None, "https://another.example"):
        service.configure(oidc_issuer=issuer)
        assert "no longer uses the provider" in ada.sees()
    service.configure()
    own = SignIn.person_id == admin.person(ada.email).id
    with cluster.database.transaction() as session:
        assert round(session.scalar(select(SignIn.expires_at - func.now()).where(own)).total_seconds() / 3600) == 12
        session.execute(update(SignIn).where(own).values(expires_at=func.now()))
    assert "Your sign-in has run out" in ada.sees()


def test_switching_keeps_to_ones_own_teams_and_refuses_forms_of_the_last(ada, team, admin_of, hire):
    admin_of(f"zoo-{team}").set_grant("group", ada.group, "member")
    stranger, strangers_admin = hire(), admin_of(f"zzz-{team}")
    for other in (admin_of(f"zzy-{team}"), strangers_admin):
        other.set_grant("group", stranger.group, "admin")
    for employee in (ada, stranger):
        employee.sign_in()
    own, foreign = (fields_of(each.browser.get("/switch-team"), "team_id") for each in (ada, stranger))
    assert ada.post("/switch-team", **foreign).status_code == 404

    left_open = fields_of(ada.browser.get("/submit"), "csrf")
    assert address_of(ada.post("/switch-team", **own)) == "/"
    assert ada.browser.post("/submit", data=left_open).status_code == 403
    ada.post("/sign-out")
    ada.sign_in()
    assert "zoo-" in ada.sees()

    assert [person.email for person in strangers_admin.people()] == [stranger.email]
    with pytest.raises(NotFoundError):
        strangers_admin.block(admin_of(team).person(ada.email))


def test_a_block_ends_sessions_and_tokens_at_once_and_the_audit_log_names_the_person(service, ada, admin):
    admin.set_grant("group", ada.group, "admin")
    ada.sign_in()
    shown = text_of(ada.post("/team/tokens", name="hers", role="admin"))
    with Client(service.url, next(word for word in shown.split() if word.startswith("lw_"))) as hers:
        hers.create_token("its own", "viewer")
        person, hers_id = admin.person(ada.email), admin.tokens()[1].id.hex[:8]
        assert person.tokens == ["hers", "its own"]
        assert admin.block(person.id.hex[:8]).is_blocked
        with pytest.raises(AuthenticationError, match="was revoked"):
            hers.team()
    assert [token.name for token in admin.tokens() if not token.revoked_at] == ["admin"]
    assert "An admin has ended your access" in ada.sees()
    assert "An admin has ended your access" in text_of(ada.sign_in())

    assert admin.unblock(ada.email).role == "admin"
    assert "Your sign-in has run out" in ada.sees()
    ada.sign_in()
    log = ada.sees("/team/audit")
    assert f"Person {person.id.hex[:8]} Ada <{ada.email}> Created the token hers (admin, {hers_id}) " in log
    assert f"Ended the access of Ada <{ada.email}>" in log


def test_no_change_leaves_the_team_without_an_admin(ada, admin):
    [token] = admin.tokens()
    grant = admin.set_grant("group", ada.group, "admin")
    with pytest.raises(ConflictError, match="have another admin sign in"):
        admin.revoke_token(token)
    ada.sign_in()
    person = admin.person(ada.email)
    admin.revoke_token(token)
    replies = [
        ada.post(f"/team/grants/{grant.id}/delete"),
        ada.post(f"/team/people/{person.id}/block"),
        ada.post("/team/people", kind="group", name=ada.group, role="member"),
    ]
    assert [reply.status_code for reply in replies] == [409] * 3
    assert ada.browser.get("/team").status_code == 200


def test_the_people_page_keeps_a_refused_grant_and_shows_names_as_text(hire, admin):
    employee = hire(name="<x-name>")
    admin.set_grant("group", employee.group, "admin")
    employee.sign_in()
    reply = employee.post("/team/people", kind="email", name="@example.com", role="viewer")
    assert (reply.status_code, fields_of(reply, "name")) == (422, {"name": "@example.com"})
    assert "Give one whole e-mail address" in text_of(reply)
    for page in map(employee.browser.get, ("/team/people", "/team/audit", "/switch-team")):
        assert "<x-name>" in text_of(page)
        assert "<x-name>" not in page.text


def test_without_a_provider_there_is_only_the_token_form(service, ada):
    service.configure(oidc_issuer=None)
    assert "single sign-on" not in ada.sees("/sign-in")
    assert [ada.browser.get(f"/sign-in/{step}").status_code for step in ("start", "callback")] == [404, 404]


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("OIDC_ISSUER", "https://id.example", "needs LIKEWISE_OIDC_CLIENT_ID and LIKEWISE_OIDC_CLIENT_SECRET"),
        ("OIDC_ISSUER", "http://id.example", "OIDC_ISSUER is not valid: it must start with https://"),
        ("PUBLIC_URL", "https://example.com/likewise", "PUBLIC_URL is not valid: it must have no path"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value, complaint):
    monkeypatch.setenv(f"LIKEWISE_{name}", value)
    with pytest.raises(InputError, match=complaint):
        load_settings()
