import socket
from urllib.parse import parse_qs, urljoin, urlsplit

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise_api.web.cookies import SIGN_IN_COOKIE
from likewise_api.web.errors import local_address
from likewise_api.web.pages import ROUTERS
from tests.web.support import address_of, fields_of, text_of

POSTS = [route.path for router in ROUTERS for route in router.routes if "POST" in route.methods]


@pytest.fixture
def visitor(cluster):
    with httpx.Client(base_url=cluster.url, trust_env=False, timeout=60) as client:
        yield client


def send_token(visitor, token, page="/sign-in", headers=None):
    form = fields_of(visitor.get(page), "csrf", "next")
    return visitor.post("/sign-in", data=form | {"token": token}, headers=headers)


def test_a_visitor_signs_in_and_lands_where_they_were_going(cluster, team, visitor):
    page = address_of(visitor.get("/datasets?a=1&b=%26"))
    assert parse_qs(urlsplit(page).query) == {"next": ["/datasets?a=1&b=%26"]}
    assert address_of(send_token(visitor, f" {cluster.token(team)}\n", page)) == "/datasets?a=1&b=%26"
    assert "No datasets yet" in text_of(visitor.get("/datasets"))


@pytest.mark.parametrize(
    ("headers", "secure"),
    [({}, False), ({"X-Forwarded-Proto": "https"}, True), ({"Origin": "https://likewise.example"}, True)],
)
def test_the_cookie_is_guarded_and_is_not_the_token(cluster, team, visitor, headers, secure):
    token = cluster.token(team)
    pair, *flags = send_token(visitor, token, headers=headers).headers["set-cookie"].split("; ")
    name, value = pair.split("=")
    assert name == SIGN_IN_COOKIE
    assert token not in value
    assert {"HttpOnly", "SameSite=lax"} <= set(flags)
    assert ("Secure" in flags) == secure
    assert visitor.get("/v1/team", headers={"Authorization": f"Bearer {value}"}).status_code == 401


def test_a_wrong_token_is_explained_and_not_shown_back(visitor):
    reply = send_token(visitor, "lw_mistyped")
    assert reply.status_code == 401
    assert "ask an admin" in text_of(reply)
    assert "lw_mistyped" not in reply.text
    assert SIGN_IN_COOKIE not in visitor.cookies


@pytest.mark.parametrize("wanted", ["//other.example", "/\\other.example", "/\t/other.example", "javascript:1", ""])
def test_next_cannot_leave_the_site(cluster, team, visitor, wanted):
    form = fields_of(visitor.get("/sign-in"), "csrf") | {"token": cluster.token(team), "next": wanted}
    assert address_of(visitor.post("/sign-in", data=form)) == "/"


@given(st.lists(st.sampled_from(["/", "\\", "\t", "\n", " ", "https:", "//", "a.example", "@", "?", "é", "."])))
def test_any_address_stays_on_the_site(pieces):
    as_browsers_read_it = local_address("".join(pieces)).replace("\\", "/")
    assert urlsplit(urljoin("http://own.example/", as_browsers_read_it)).netloc == "own.example"


def test_the_api_takes_no_cookie_and_pages_take_no_bearer_token(cluster, team, visit, visitor):
    browser, _ = visit(team)
    reply = browser.get("/v1/projects")
    assert (reply.status_code, reply.headers["content-type"]) == (401, "application/problem+json")
    bearer = {"Authorization": f"Bearer {cluster.token(team)}"}
    assert address_of(visitor.get("/", headers=bearer)) == "/sign-in"
    paths = visitor.get("/openapi.json", headers=bearer).json()["paths"]
    assert not {route.path for router in ROUTERS for route in router.routes} & set(paths)


def test_every_form_needs_its_own_csrf_token_from_its_own_site(cluster, example, visit):
    (browser, csrf), (_, foreign) = visit(example.team), visit(example.team)
    run, token = example.runs[0], example.api.tokens()[0]
    fields = {"token": cluster.token(example.team), "name": "forged", "role": "admin"}
    other_ids = dict.fromkeys(("token_id", "grant_id", "person_id", "subset_id"), token.id)
    assert len(POSTS) > 10
    for path in POSTS:
        address = path.format(evaluation_id=run.id, dataset_id=run.reference.dataset, **other_ids)
        own = fields_of(browser.get("/sign-in"), "csrf") if path == "/sign-in" else csrf
        for proof, site in [({}, "same-origin"), (foreign, "same-origin"), ({"csrf": "é"}, "none"), (own, "same-site")]:
            reply = browser.post(address, data=fields | proof, headers={"Sec-Fetch-Site": site})
            assert reply.status_code == 403, (path, site)
            assert "nothing was changed" in text_of(reply)


def test_an_upload_from_another_site_is_refused_before_it_is_sent(cluster, team, visit):
    browser, _ = visit(team)
    cookie = f"{SIGN_IN_COOKIE}={browser.cookies[SIGN_IN_COOKIE]}"
    with socket.create_connection(("127.0.0.1", cluster.port), timeout=30) as connection:
        connection.sendall(
            f"POST /submit HTTP/1.1\r\nHost: localhost\r\nCookie: {cookie}\r\n"
            "Sec-Fetch-Site: cross-site\r\nContent-Type: multipart/form-data; boundary=b\r\n"
            "Content-Length: 1000000000\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 403"


def test_signing_out_ends_the_sign_in_on_the_server(team, visit, visitor):
    browser, csrf = visit(team, "viewer")
    visitor.cookies.set(SIGN_IN_COOKIE, browser.cookies[SIGN_IN_COOKIE])
    assert visitor.get("/").status_code == 200
    assert address_of(browser.post("/sign-out", data=csrf)) == "/sign-in"
    assert SIGN_IN_COOKIE not in browser.cookies
    assert address_of(visitor.get("/")) == "/sign-in"


def test_a_new_token_is_shown_once_and_revoking_it_signs_its_browser_out(team, visit, visitor, api):
    browser, csrf = visit(team)
    reply = browser.post("/team/tokens", data=csrf | {"name": "ci", "role": "member", "expires_in_days": "30"})
    [secret] = (word for word in text_of(reply).split() if word.startswith("lw_"))
    assert reply.headers["cache-control"] == "no-store"
    assert secret not in browser.get("/team").text
    [token] = (token for token in api.tokens() if token.name == "ci")
    assert (token.role, (token.expires_at - token.created_at).days) == ("member", 30)

    assert address_of(send_token(visitor, secret)) == "/"
    assert address_of(browser.post(f"/team/tokens/{token.id}/revoke", data=csrf)) == "/team"
    assert address_of(visitor.get("/")) == "/sign-in"
    assert "Revoked the token ci" in text_of(browser.get("/team/audit"))
