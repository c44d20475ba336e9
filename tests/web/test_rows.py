from html import unescape

from likewise.schema.kinds import KINDS
from tests.report.page import Page
from tests.texts import example_texts
from tests.web.support import address_of, fields_of, text_of


def row_links(reply):
    return [link for link in Page(reply.text).values("href") if "/rows?" in link]


def test_each_finding_and_topic_leads_to_its_rows_and_a_viewer_sees_no_text(visit, example):
    run = example.runs[0]
    member, viewer = (visit(example.team, role)[0] for role in ("member", "viewer"))
    page = member.get(f"/runs/{run.id}")
    assert all(gap.prompt in text_of(page).replace("“ ", "“").replace(" ”", "”") for gap in run.result.gaps)
    assert run.result.gaps
    findings = [finding for finding in run.result.findings if finding.rows]
    assert {finding.side for finding in findings} == {"reference", "synthetic"}
    assert len(row_links(page)) == len(findings) + 1 + len(run.result.topics)
    for finding, link in zip(findings, row_links(page), strict=False):
        text = example_texts("reference" if finding.side == "reference" else "run-1")[finding.rows[0] - 1]
        shown, hidden = member.get(link), viewer.get(link)
        assert text in unescape(shown.text)
        assert text not in unescape(hidden.text)
        assert all(words in text_of(hidden) for words in (KINDS[finding.kind].title, f"Row {finding.rows[0]}"))
    assert not any("include_text" in link for link in row_links(viewer.get(f"/runs/{run.id}")))
    assert "No row passes" in text_of(viewer.get(f"/runs/{run.id}/rows?label=none&topic=&finding="))


def test_a_selection_says_when_too_few_rows_are_fit_and_can_be_deleted(visit, example):
    run = example.runs[1]
    (member, csrf), (viewer, _) = (visit(example.team, role) for role in ("member", "viewer"))
    form = csrf | fields_of(member.get(f"/runs/{run.id}"), "form_key")
    assert "Say how many rows" in text_of(member.post(f"/runs/{run.id}/subsets", data=form | {"count": " "}))
    address = address_of(member.post(f"/runs/{run.id}/subsets", data=form | {"count": "1,000"}))
    subset = example.api.wait_for_subset(address.removeprefix("/subsets/"))
    assert f"Only {subset.rows_kept} rows are fit, and 1,000 were asked for" in text_of(viewer.get(address))
    assert f"{address}/file" not in viewer.get(address).text
    assert address in viewer.get(f"/runs/{run.id}").text
    member.post(f"{address}/delete", data=csrf)
    assert viewer.get(address).status_code == 404
