import csv
import io
from uuid import uuid4

import pytest
from fastapi.testclient import TestClient

from likewise.local.part import free_port
from likewise.schema.result import format_score
from likewise.schema.wording import percent
from likewise.settings import Settings
from likewise_api.app import create_app
from likewise_api.web.cookies import SIGN_IN_COOKIE
from likewise_api.web.pages.projects import RUNS_PER_PAGE
from tests.report.page import Page
from tests.web.support import address_of, text_of, upload

TEXTS = [f"Parcel {n} has not come, and I would like to know where it is." for n in range(12)]


def listed_runs(response):
    table = response.text.partition('<table class="runs">')[2]
    return [link.removeprefix("/runs/") for link in Page(table).values("href") if link.startswith("/runs/")]


def text_views(api):
    return sum(event.action == "text.view" for event in api.audit())


def test_the_example_is_loaded_once_and_its_latest_run_leads_the_first_page(visit, example):
    assert [run.run for run in example.runs] == ["run-1", "run-2", "run-3"]
    latest = example.runs[-1].summary
    shown = text_of(visit(example.team, "viewer")[0].get("/"))
    assert f"example {format_score(latest.score)}" in shown
    assert f"{latest.verdict.capitalize()} Text SQS of run-3" in shown


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("run=&model=&tag=&verdict=&min_score=&since=&utm_source=mail", [2, 1, 0]),
        ("verdict=fail", [1]),
        ("run=N-2", [1]),
        ("model=tuned", [2, 1]),
        ("model=fine-tuned&sort=run&order=asc", [1, 2]),
        ("tag=data%3Dmodel-written&parameter=temperature%3D0.2", [0]),
        ("until=2020-01-01", []),
    ],
)
def test_the_table_and_its_export_filter_and_sort_alike(visit, example, query, expected):
    browser, _ = visit(example.team, "viewer")
    page = browser.get(f"{example.address}?{query}")
    exports = {link.split("=")[-1]: link for link in Page(page.text).values("href") if "/export" in link}
    ids = [str(example.runs[index].id) for index in expected]
    assert listed_runs(page) == ids
    assert f"Runs {len(ids)} " in text_of(page)
    assert [row["id"] for row in browser.get(exports["json"]).json()] == ids
    assert [row["id"] for row in csv.DictReader(io.StringIO(browser.get(exports["csv"]).text[1:]))] == ids


def test_the_filter_form_keeps_all_that_the_address_holds_and_has_a_spare_box_for_a_tag(visit, example):
    asked = {"since": "2020-01-01T08:30:00Z", "until": "2999-01-01", "tag": "data=model-written", "by": "score"}
    page = Page(visit(example.team, "viewer")[0].get(example.address, params=asked).text)
    boxes = [each for tag, each in page.elements if tag == "input" and each.get("name") in asked]
    assert sorted((box["name"], box["value"]) for box in boxes) == sorted([*asked.items(), ("tag", "")])
    assert [box["type"] for box in boxes if box["name"] in ("since", "until")] == ["text", "date"]


@pytest.mark.parametrize(("query", "figure"), [("", "utility"), ("by=coverage", "coverage")])
def test_a_project_says_what_it_is_ranked_by_and_shows_every_figure(visit, example, query, figure):
    browser, best = visit(example.team, "viewer")[0], example.runs[2]
    page = browser.get(f"{example.address}?{query}")
    assert f"Ranked by {figure}" in text_of(page)
    assert f'aria-label="{figure.capitalize()} of the latest 3 runs' in page.text
    for shown in (page, browser.get("/"), browser.get(f"/runs/{best.id}"), browser.get(f"/runs/{best.id}/report")):
        assert "–".join(map(format_score, best.summary.readings[figure].interval)) in text_of(shown)


def test_a_bad_filter_is_explained_beside_the_table(visit, example):
    reply = visit(example.team)[0].get(example.address, params={"min_score": "high"})
    assert reply.status_code == 422
    assert "Lowest score: " in text_of(reply)
    assert "Leaderboard" in text_of(reply)


def test_the_next_page_keeps_the_filter_and_the_order(team, visit, api):
    few = api.upload(TEXTS)
    ids = [str(api.submit(few, few, project="p", run=f"{n:02}").id) for n in range(RUNS_PER_PAGE + 2)]
    browser, _ = visit(team)
    first = browser.get(f"/projects/{api.projects()[0].id}?sort=run&order=asc&since=2020-01-01")
    [link] = (element["href"] for _, element in Page(first.text).elements if element.get("rel") == "next")
    assert "since=2020-01-01" in link
    assert listed_runs(first) + listed_runs(browser.get(first.url.join(link))) == ids


def test_rows_of_text_are_shown_only_on_request_to_members_and_that_is_audited(visit, example):
    (member, _), (viewer, _) = visit(example.team, "member"), visit(example.team, "viewer")
    leaky = example.runs[1]
    copied = example.api.evidence(leaky)[0].examples[0].reference.text
    before = text_views(example.api)
    for address in (f"/runs/{leaky.id}", f"/runs/{leaky.id}/report?include_text=true"):
        assert copied not in text_of(member.get(address))
    assert viewer.get(f"/runs/{leaky.id}/evidence").status_code == 403
    assert text_views(example.api) == before
    assert copied in text_of(member.get(f"/runs/{leaky.id}/evidence"))
    assert text_views(example.api) == before + 1


@pytest.mark.parametrize(
    ("role", "expected"),
    [
        ("viewer", {"sign-out"}),
        ("member", {"sign-out", "submit", "pin", "evidence", "name", "delete"}),
        ("admin", {"sign-out", "submit", "pin", "evidence", "name", "delete", "team"}),
    ],
)
def test_a_role_sees_only_the_controls_that_it_can_use(visit, example, role, expected):
    browser, _ = visit(example.team, role)
    run = f"/runs/{example.runs[0].id}"
    pages = [Page(browser.get(address).text) for address in ("/", example.address, run, "/datasets")]
    targets = {target.split("?")[0] for page in pages for target in page.values("href") + page.values("action")}
    controls = {"sign-out", "submit", "pin", "evidence", "name", "delete", "team"}
    assert {target.split("/")[-1] for target in targets} & controls == expected
    assert (f"{run}/delete" in targets) == (role == "admin")


def test_a_pinned_run_is_the_baseline_of_the_gate_the_chart_and_a_comparison(visit, example):
    browser, csrf = visit(example.team, "member")
    poor, leaky, good = (run.id for run in example.runs)
    assert "/pin" not in browser.get(f"/runs/{leaky}").text
    assert browser.post(f"/runs/{leaky}/pin", data=csrf).status_code == 409
    ticked = {"run": [str(good), str(poor)]}
    assert address_of(browser.get("/compare", params=ticked)) == f"/compare?baseline={poor}&candidate={good}"
    assert "The gate passes" in text_of(browser.get(f"/runs/{poor}"))

    assert "This is the baseline" in text_of(browser.post(f"/runs/{good}/pin", data=csrf, follow_redirects=True))
    assert "The gate fails Text SQS is worse" in text_of(browser.get(f"/runs/{poor}"))
    assert "level" in Page(browser.get(example.address).text).values("class")
    assert "run-1 scores worse than run-3." in text_of(browser.get("/compare", params=ticked, follow_redirects=True))
    assert "No baseline yet" in text_of(browser.post(f"/runs/{good}/unpin", data=csrf, follow_redirects=True))


def test_a_better_score_does_not_hide_a_leak(visit, example):
    poor, leaky, _ = example.runs
    page = visit(example.team)[0].get("/compare", params={"baseline": poor.id, "candidate": leaky.id})
    assert "run-2 scores better than run-1, but it fails" in text_of(page)
    findings, differences = page.text.split("<h2>Differences</h2>")
    assert f"Copied rows: 0% → {percent(leaky.result.findings[0].share)} Worse" in Page(findings).text
    assert "Stock phrases: " in Page(findings).text
    assert "tag pass" not in differences


def test_runs_with_different_references_are_never_joined_or_compared(team, visit, api):
    references = (TEXTS, TEXTS[1:], TEXTS)
    runs = [api.wait(api.submit(texts, TEXTS, project="p", run=f"r{n}")) for n, texts in enumerate(references)]
    browser, _ = visit(team)
    page = Page(browser.get(f"/projects/{api.projects()[0].id}").text)
    lines = [element["points"].split() for tag, element in page.elements if tag == "polyline"]
    assert [[round(float(point.split(",")[0])) for point in line] for line in lines] == [[50], [17, 83]]
    shown = text_of(browser.get("/compare", params={"baseline": runs[0].id, "candidate": runs[1].id}))
    assert "r1 is not comparable with r0" in shown
    assert "different references" in shown


def test_datasets_and_runs_can_be_named_and_deleted(team, visit, api):
    run = api.wait(api.submit(TEXTS, TEXTS, project="p", run="r"))
    browser, csrf = visit(team)
    dataset = f"/datasets/{run.reference.dataset}"
    assert "golden" in text_of(browser.post(f"{dataset}/name", data=csrf | {"name": "golden"}, follow_redirects=True))
    assert "No datasets yet" in text_of(browser.post(f"{dataset}/delete", data=csrf, follow_redirects=True))
    page = browser.get(f"/runs/{run.id}")
    assert "went with a deleted dataset" in text_of(page)
    assert "/evidence" not in page.text
    assert "attachment" in browser.get(f"/runs/{run.id}/report?download=true").headers["content-disposition"]
    assert "No projects yet" in text_of(browser.post(f"/runs/{run.id}/delete", data=csrf, follow_redirects=True))


def test_retention_is_set_and_cleared(team, visit, api):
    browser, csrf = visit(team)
    for typed, status, days in [("30", 303, 30), ("0", 422, 30), ("", 303, None)]:
        assert browser.post("/team/retention", data=csrf | {"retention_days": typed}).status_code == status
        assert api.team().retention_days == days


def test_errors_are_pages_that_say_what_to_do(team, visit):
    (viewer, _), (member, csrf) = visit(team, "viewer"), visit(team, "member")
    too_large = member.post("/example", data=csrf | {"filler": "x" * Settings().max_request_bytes})
    for reply, status, advice in [
        (viewer.get("/nowhere"), 404, "may be mistyped"),
        (viewer.get(f"/runs/{uuid4()}"), 404, "belongs to another team"),
        (viewer.get("/compare"), 422, "tick exactly two"),
        (viewer.get("/team"), 403, "can make you a token"),
        (viewer.post("/submit", files={"reference_file": upload("reference.csv")}), 403, "member role"),
        (too_large, 413, "over the limit"),
    ]:
        assert (reply.status_code, reply.headers["content-type"]) == (status, "text/html; charset=utf-8")
        assert advice in text_of(reply)
        assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert viewer.get("/v1/nowhere").headers["content-type"] == "application/problem+json"


def test_an_outage_is_a_page_too(cluster):
    stopped = Settings(database_url=f"postgresql://127.0.0.1:{free_port()}/none", broker_url=cluster.servers.broker_url)
    with TestClient(create_app(stopped), cookies={SIGN_IN_COOKIE: "any"}) as browser:
        reply = browser.get("/")
    assert (reply.status_code, reply.headers["retry-after"]) == (503, "2")
    assert "Nothing is lost" in text_of(reply)
