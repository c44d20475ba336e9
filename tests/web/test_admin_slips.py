"""What an admin could do by mistake, on the pages and through the API."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import httpx
import pytest
from sqlalchemy import func, update

from benchmarks.made_up import made_up
from likewise.client.client import Client
from likewise.errors import AuthenticationError, ConflictError
from likewise.schema.requests import TokenRequest
from likewise.service.store import retention, tokens
from likewise.service.store.database import Caller
from likewise.service.store.models import Dataset, Token
from likewise.service.store.teams import as_operator, find_team
from tests.report.page import Page
from tests.service.test_deleting import wait_for_blocked
from tests.web.support import address_of, fields_of, text_of


def backdate(cluster, column, row_id, days):
    with cluster.database.transaction() as session:
        row = update(column.class_).where(column.class_.id == row_id)
        session.execute(row.values({column: func.now() - timedelta(days=days)}))


@pytest.fixture
def admin(cluster, team):
    """Unlike `api`, it may end without a token."""
    with cluster.client(team) as client:
        yield client


@pytest.fixture
def baseline(api):
    run = api.wait(api.submit(api.upload(made_up(30, 0), name="tickets"), made_up(30, 1), project="p", run="r"))
    api.pin(run)
    return run


def test_the_last_admin_token_cannot_be_revoked(cluster, admin):
    [own] = admin.tokens()
    admin.create_token("lesser", "member")
    backdate(cluster, Token.expires_at, admin.create_token("expired", "admin").id, 1)
    cluster.token(uuid4().hex)
    with pytest.raises(ConflictError, match="without an admin; create another admin token first"):
        admin.revoke_token(own)
    admin.create_token("next", "admin")
    admin.revoke_token(own)
    with pytest.raises(AuthenticationError, match=r"Your token was revoked on \d{4}-"):
        admin.team()


def test_two_admins_cannot_revoke_each_other(cluster, team, admin):
    [first], second = admin.tokens(), admin.create_token("second", "admin")
    with ThreadPoolExecutor(1) as thread, as_operator(cluster.database, team) as session:
        tokens.revoke_token(session, first.id, None)
        session.flush()
        rival = thread.submit(admin.revoke_token, second)
        wait_for_blocked(cluster.database, 1)
    with pytest.raises(ConflictError):
        rival.result()


def test_a_shorter_retention_shows_what_would_go_and_asks(cluster, team, visit, api, baseline):
    browser, csrf = visit(team)
    backdate(cluster, Dataset.used_at, baseline.reference.dataset, 5)
    api.set_retention(100)
    with pytest.raises(ConflictError, match=r"Of the 2 datasets stored, 1 would go now.*may_delete to 1"):
        api.set_retention(1)

    asked = browser.post("/team/retention", data=csrf | {"retention_days": "1"})
    assert "tickets Now It is the baseline's reference in the project “p”" in text_of(asked)
    backdate(cluster, Dataset.used_at, baseline.synthetic.dataset, 5)
    answer = ("csrf", "retention_days", "may_delete")
    asked_again = browser.post("/team/retention", data=fields_of(asked, *answer))
    assert "Set 1 day and delete 2 datasets" in text_of(asked_again)
    assert api.team().retention_days == 100

    assert address_of(browser.post("/team/retention", data=fields_of(asked_again, *answer)))
    assert api.team().retention_days == 1
    assert address_of(browser.post("/team/retention", data=csrf | {"retention_days": "2"}))
    assert api.team().retention_days == 2


def test_deleting_says_what_goes_with_it(team, visit, api, baseline):
    browser, _ = visit(team)
    dataset = text_of(browser.get(f"/datasets/{baseline.reference.dataset}/delete"))
    assert all(words in dataset for words in ("baseline's reference", "findings of 1 run go", "“@tickets” will fail"))
    assert "baseline" not in " ".join(api.preview_dataset_deletion(baseline.synthetic.dataset).consequences)
    with pytest.raises(ConflictError, match="unpin it first"):
        api.preview_deletion(baseline)
    api.unpin(baseline)
    for page in ("/datasets", f"/runs/{baseline.id}"):
        assert any(link.endswith("/delete") for link in Page(browser.get(page).text).values("href"))
    assert "last run of the project “p”, which goes too" in text_of(browser.get(f"/runs/{baseline.id}/delete"))
    api.submit("@tickets", made_up(30, 1), project="p", run="later")
    assert "last run" not in " ".join(api.preview_deletion(baseline).consequences)


def test_a_reload_or_a_retry_makes_no_second_token(cluster, team, visit, api):
    browser, _ = visit(team)
    form = fields_of(browser.get("/team"), "csrf", "form_id") | {"name": "ci", "role": "member"}
    first, reloaded = (browser.post("/team/tokens", data=form) for _ in range(2))
    assert ("lw_" in first.text, "lw_" in reloaded.text) == (True, False)
    assert "was already made" in text_of(reloaded)
    assert "lw_" in browser.post("/team/tokens", data=form | fields_of(reloaded, "form_id")).text

    headers = {"Authorization": f"Bearer {cluster.token(team)}", "Idempotency-Key": "once"}
    with httpx.Client(base_url=cluster.url, headers=headers, trust_env=False) as http:
        replies = [http.post("/v1/tokens", json={"name": "ci", "role": "member"}) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [201, 409]
    assert [token.name for token in api.tokens()].count("ci") == 3


def test_ended_tokens_do_not_push_live_ones_off_the_page(cluster, team, visit):
    browser, _ = visit(team)
    with as_operator(cluster.database, team) as session:
        tokens.create_token(session, TokenRequest(name="nightly", role="member"))
        session.add_all(
            Token(name="old", role="viewer", digest=uuid4().bytes, revoked_at=func.now()) for _ in range(60)
        )
    live, ended = (text_of(browser.get(path)).split() for path in ("/team", "/team?ended=true"))
    assert ("nightly" in live, "old" in live, "nightly" in ended, ended.count("old")) == (True, False, False, 50)


@pytest.mark.parametrize(("column", "words"), [(Token.revoked_at, "was revoked on"), (Token.expires_at, "expired on")])
def test_someone_whose_token_has_ended_is_told_so(cluster, team, visit, api, column, words):
    browser, _ = visit(team, "viewer")
    assert "Your token" not in text_of(browser.get("/sign-in"))
    backdate(cluster, column, api.tokens()[0].id, 1)
    assert f"Your token {words}" in text_of(browser.get("/datasets", follow_redirects=True))


def test_the_audit_log_tells_its_actors_apart(cluster, team, visit, api):
    twins = [api.create_token("retention", "admin") for _ in range(2)]
    for token, days in zip(twins, (1, None), strict=True):
        with Client(cluster.url, token.secret) as client:
            client.set_retention(days)
    backdate(cluster, Dataset.used_at, api.upload(made_up(30, 0), name="old").id, 2)
    with cluster.database.transaction() as session:
        system = Caller(find_team(session, team).id, "retention")
    with cluster.database.transaction_for(system) as session:
        retention.delete_unused(session, 1)
    log = text_of(visit(team)[0].get("/team/audit"))
    assert f"Token {twins[0].id.hex[:8]} retention Set the retention period to 1 day " in log
    assert f"Token {twins[1].id.hex[:8]} retention Turned retention off" in log
    assert "System retention Deleted the dataset old" in log
