"""Pages use the names on the screen, and say what they leave out."""

import re

import pytest

from likewise.errors import InputError
from likewise.report.text import clip
from likewise.schema.requests import HistoryQuery
from likewise_api.web.screen_words import field_at_fault, on_screen
from tests.report.page import Page
from tests.web.support import fields_of, text_of

ID = "0a1b2c3d-0000-4000-8000-000000000000"


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("a.csv holds none; leave out --role, or save", "a.csv holds none; leave out “Role”, or save"),
        ("Leave it out with `--ignore-column`.", "Leave it out with “Ignore column”."),
        ("`likewise clean` and `--sample-size all` do.", "likewise clean and “Sample size: all” do."),
        ("Findings: copied_rows, distinguishable.", "Findings: copied rows, easy to tell apart."),
        ("options.seed is not valid: give a number.", "Seed: give a number."),
        (f"Evaluation {ID} still needs a.csv.", "Run 0a1b2c3d still needs a.csv."),
        (f"There is no evaluation {ID}; the history lists the team's ids.", f"There is no run {ID}."),
    ],
)
def test_messages_use_the_names_on_the_screen(message, shown):
    assert Page(on_screen(message)).text == shown


@pytest.mark.parametrize(
    "message",
    ["copied_rows.csv has no column '--role' or “empty_rows --seed”.", "<b>my--seed</b> is not valid JSON (x)."],
)
def test_the_users_own_names_are_left_alone(message):
    assert Page(on_screen(message)).text == message


def test_a_message_links_to_the_run_that_it_names():
    assert Page(on_screen(f"Evaluation {ID} still needs a.csv.")).values("href") == [f"/runs/{ID}"]


def test_a_bad_tag_is_explained_without_its_pattern():
    with pytest.raises(InputError) as refusal:
        HistoryQuery.checked(tag=["main"])
    assert on_screen(str(refusal.value)) == "Tag: give key=value, such as branch=main."
    assert field_at_fault(str(refusal.value)) == "tag"


@pytest.mark.parametrize("length", [3, 24, 25, 60])
def test_long_names_that_differ_at_the_end_are_told_apart(length):
    clipped = {clip(f"{'fine-tuned-' * 9}{n}", length) for n in range(3)}
    assert [len(name) for name in clipped] == [length] * 3


def test_a_runs_short_id_opens_its_pages(visit, example, team):
    browser, _ = visit(example.team)
    first, second = (run.id.hex[:8] for run in example.runs[:2])
    for address in ("/runs/{}", "/runs/{}/report", "/runs/{}/evidence", f"/compare?baseline={first}&candidate={{}}"):
        assert "run-2" in text_of(browser.get(address.format(second.upper())))
    assert visit(team)[0].get(f"/runs/{first}").status_code == 404


@pytest.mark.parametrize(
    "address", ["/runs/abc", "/runs/938fe330-4f84-4122-afaf-c0d798fe8881", "/projects/abc", "/compare?run=a&run=b"]
)
def test_a_mistyped_id_is_explained_without_the_apis_words(visit, team, address):
    reply = visit(team)[0].get(address)
    assert reply.status_code == 404
    assert not re.search("valuation|UUID|_id", text_of(reply))


def test_the_reports_page_links_back_and_the_stored_report_is_unchanged(visit, example):
    browser, _ = visit(example.team, "viewer")
    address, stored = f"/runs/{example.runs[0].id}", example.api.report(example.runs[0])
    assert address in Page(browser.get(f"{address}/report").text).values("href")
    assert address not in stored
    assert browser.get(f"{address}/report?download=true").text == stored


def test_evidence_says_how_many_rows_it_quotes_and_lists_empty_rows(team, visit, api):
    texts = [f"Order {n * 7919} reached house {n} on day {n * 3}, and its lid was split in two." for n in range(30)]
    run = api.wait(api.submit(texts, [*texts[:25], *[None] * 10], project="p", run="r"))
    shown = text_of(visit(team)[0].get(f"/runs/{run.id}/evidence"))
    assert "25 synthetic rows, of which 20 are quoted here." in shown
    assert "See all 25 rows" in shown
    assert "10 synthetic rows, with no text to quote." in shown
    assert "Row numbers Synthetic rows 26, 27, 28," in shown


def test_a_forms_error_stands_beside_its_field_with_what_was_typed(team, visit, api):
    browser, csrf = visit(team)
    taken, other = (api.upload([f"Row {n} of {name}." for n in range(12)], name=name) for name in ("taken", "other"))
    for address, field, typed, words in [
        (f"/datasets/{other.id}/name", "name", taken.name, "Another dataset is named"),
        ("/team/retention", "retention_days", "0", "Days without use: it must be greater than or equal to 1"),
        ("/team/tokens", "expires_in_days", "soon", "Expires in days: it must be a number"),
    ]:
        reply = browser.post(address, data=csrf | {"name": "n", "role": "viewer", field: typed})
        [form] = (each for each in reply.text.split("</form>") if f'action="{address}"' in each)
        assert words in Page(form).text
        assert fields_of(reply, field) == {field: typed}


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("tag=main&tag=a%3Db", "Tag Tag: give key=value, such as branch=main. And tag"),
        ("min_score=high", "Lowest score Lowest score: it must be a number. Highest score"),
        ("cursor=x", "Apply This page of the list is out of date."),
    ],
)
def test_a_filters_error_stands_beside_its_field(visit, example, query, shown):
    assert shown in text_of(visit(example.team)[0].get(f"{example.address}?{query}"))
