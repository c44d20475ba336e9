import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from likewise.example import example_file
from tests.texts import example_rows
from tests.web.support import table, worker_paused

PATIENCE_MS = 180_000
DROP = """(box, [name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  box.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None and not os.environ.get("CI"):
        pytest.skip("No Chromium is on PATH.")
    assert program, "CI must install Chromium."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        expect.set_options(timeout=PATIENCE_MS)
        yield browser


def sign_in(page, cluster, team):
    page.set_default_timeout(PATIENCE_MS)
    page.goto(cluster.url)
    page.get_by_label("Token").fill(cluster.token(team))
    page.keyboard.press("Enter")
    expect(page.get_by_text("No projects yet")).to_be_visible()


def fits_a_phone(page):
    desktop = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 740})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size(desktop)
    return width <= 360


def test_from_signing_in_to_a_comparison(chromium, cluster, team, api):
    with chromium.new_context() as context:
        page, complaints = context.new_page(), []
        # Chromium reports each violation of the content security policy as an error on the console.
        page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        sign_in(page, cluster, team)
        assert page.evaluate("document.cookie") == ""

        page.get_by_role("link", name="Submit your own files").click()
        page.get_by_label("Reference file").set_input_files(example_file("reference.csv"))
        page.locator("#synthetic-side .drop").evaluate(
            DROP, ["run-2.csv", example_file("run-2.csv").read_text("utf-8")]
        )
        for part in ("reference", "synthetic"):
            expect(page.get_by_label(f"{part} text")).to_have_value("text")
        page.get_by_label("Reference label").select_option("label")
        expect(page.get_by_label("Synthetic label")).to_have_value("label")
        page.get_by_label("Project", exact=True).fill("support")
        page.get_by_label("Run name").fill("leaky")
        assert fits_a_phone(page)
        with worker_paused(cluster):
            page.get_by_role("button", name="Score this run").dblclick()
            expect(page.get_by_role("progressbar")).to_be_visible()

        expect(page.get_by_label("Verdict")).to_contain_text("Do not share this data")
        assert fits_a_phone(page)
        page.get_by_role("link", name="See the rows behind these findings").click()
        expect(page.locator("blockquote").first).to_be_visible()
        page.get_by_role("link", name="leaky").click()
        page.get_by_role("link", name="Full report").click()
        expect(page.get_by_role("heading", name="support: leaky")).to_be_visible()
        page.go_back()

        page.get_by_role("link", name="support", exact=True).click()
        page.get_by_role("link", name="Submit a run").click()
        page.get_by_label("Run name").fill("mended")
        page.get_by_label("Synthetic file").set_input_files(example_file("run-3.csv"))
        expect(page.locator("#plan")).to_contain_text("run-3.csv")
        page.get_by_role("button", name="Score this run").click()
        expect(page.get_by_label("Verdict")).to_be_visible()

        page.get_by_role("link", name="support", exact=True).click()
        page.get_by_text("Filter", exact=True).click()
        page.get_by_label("Run name").fill("mend")
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_role("heading", name="Runs 1 matches")).to_be_visible()
        page.go_back()
        expect(page.get_by_role("heading", name="Runs 2 in all")).to_be_visible()
        expect(page.get_by_label("Run name")).to_have_value("")
        compare = page.get_by_role("button", name="Compare two runs")
        page.get_by_label("Compare mended").check()
        expect(compare).to_be_disabled()
        page.get_by_label("Compare leaky").check()
        assert fits_a_phone(page)
        compare.click()
        expect(page.get_by_role("heading", name="mended against leaky")).to_be_visible()
        expect(page.locator(".changes")).to_contain_text("Copied rows")
        expect(page.get_by_role("img", name="Histograms of")).to_have_count(3)
        assert fits_a_phone(page)

        page.get_by_role("link", name="Team", exact=True).click()
        page.get_by_label("Name", exact=True).fill("pipeline")
        page.get_by_role("button", name="Create a token").click()
        expect(page.get_by_role("status")).to_contain_text("lw_")
        page.wait_for_url("**/team")
        page.reload()
        page.get_by_role("row", name="pipeline").get_by_role("button", name="Revoke").click()
        page.get_by_role("button", name="Revoke the token").click()
        expect(page.get_by_role("row", name="pipeline")).to_have_count(0)
        page.get_by_role("link", name="See revoked and expired tokens").click()
        expect(page.get_by_role("row", name="pipeline")).to_contain_text("Revoked")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

    assert complaints == []
    assert [(run.run, run.options.label_column) for run in api.history()] == [("mended", "label"), ("leaky", "label")]


def test_a_run_is_submitted_and_followed_without_the_script(chromium, cluster, team):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        sign_in(page, cluster, team)
        page.get_by_role("link", name="Submit your own files").click()
        page.get_by_label("Reference file").set_input_files(example_file("reference.csv"))
        page.get_by_label("Synthetic file").set_input_files(example_file("run-1.csv"))
        page.locator("[name=step][value=show]").click()
        expect(page.get_by_label("Synthetic text")).to_have_value("text")
        page.get_by_label("Project", exact=True).fill("support")
        page.keyboard.press("Enter")
        expect(page.locator("#plan")).to_contain_text("Check what will be scored")
        page.get_by_role("button", name="Score this run").click()
        expect(page.get_by_label("Verdict")).to_contain_text("Review")
        page.go_back()
        expect(page.get_by_label("Project", exact=True)).to_have_value("support")


@pytest.fixture
def page(chromium, cluster, team, api):
    """At the empty form. The worker is paused, since only what is submitted matters."""
    with chromium.new_context() as context, worker_paused(cluster):
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        sign_in(page, cluster, team)
        page.get_by_role("link", name="Submit your own files").click()
        page.get_by_label("Project", exact=True).fill("p")
        yield page
        for run in api.history():
            api.cancel(run)
    assert errors == []


def settle(page):
    expect(page.locator("form[data-waiting]")).to_have_count(0)


def drop(page, part, file):
    page.get_by_label(f"{part} file").set_input_files({"name": file[0], "mimeType": "text/plain", "buffer": file[1]})
    settle(page)


def choose(page, label, value):
    page.get_by_label(label).select_option(value)
    settle(page)


def score(page, api):
    page.get_by_role("button", name="Score this run").click()
    page.wait_for_url("**/runs/*")
    return api.get(page.url.rpartition("/")[2])


def test_pairs_are_seen_changed_and_kept_for_the_next_run(page, api):
    drop(page, "Reference", table("question", "answer", name="real.jsonl"))
    drop(page, "Synthetic", table("response", "prompt", "draft", name="made.jsonl"))
    choose(page, "Reference text", "question")
    page.get_by_role("button", name="Add a pair").click()
    expect(page.locator("#plan")).to_contain_text("question against prompt answer against response")
    choose(page, "Synthetic text 2", "draft")
    first = score(page, api)
    assert (first.reference.columns, first.synthetic.columns) == (["question", "answer"], ["prompt", "draft"])

    swapped = {"column": ["answer", "question"], "synthetic_column": ["response", "prompt"]}
    by_api = api.cancel(
        api.submit(
            *map(api.dataset, (first.reference.dataset, first.synthetic.dataset)), project="p", run="api", **swapped
        )
    )
    page.goto(page.url.replace(str(first.id), str(by_api.id)))
    page.get_by_role("link", name="Change and submit again").click()
    again = score(page, api)
    assert [again.reference.columns, again.synthetic.columns] == list(swapped.values())


def test_back_gives_the_form_as_it_was_and_a_project_remembers_it(page, api):
    drop(page, "Reference", table("text", "reply", "label", name="real.jsonl"))
    drop(page, "Synthetic", table("text", "reply", "rewritten", "label", name="made.jsonl"))
    choose(page, "Reference text", "reply")
    choose(page, "Reference label", "label")
    page.get_by_label("Run name").fill("typed last")
    expect(page.locator("#plan")).to_contain_text("typed last")
    first = score(page, api)
    page.go_back()
    expect(page.get_by_label("Run name")).to_have_value("typed last")
    expect(page.locator("#plan")).to_contain_text("reply against reply Labels label against label")
    choose(page, "Synthetic text", "rewritten")
    second = score(page, api)
    assert [(run.reference.columns, run.synthetic.columns, run.options.label_column) for run in (first, second)] == [
        (["reply"], ["reply"], "label"),
        (["reply"], ["rewritten"], "label"),
    ]

    other = api.upload([f"Row {n} of the wrong reference." for n in range(12)])
    api.cancel(api.submit(other, other, project="p", run="slip"))
    page.goto(f"{api.url}/submit?project_id={api.projects()[0].id}")
    drop(page, "Synthetic", table("text", "reply", "rewritten", "label", name="next.jsonl"))
    third = score(page, api)
    assert (third.run, third.reference, third.synthetic.columns) == ("next.jsonl", second.reference, ["rewritten"])


def test_replacing_a_file_drops_nothing_unannounced(page, api):
    columns = ("text", "reply", "label")
    drop(page, "Reference", table(*columns, name="real.jsonl"))
    drop(page, "Synthetic", table(*columns, name="made.jsonl"))
    choose(page, "Reference text", "reply")
    choose(page, "Reference label", "label")
    drop(page, "Reference", table("body", name="bare.jsonl"))
    expect(page.locator("#reference-side")).to_contain_text("has no column “reply”; “body” takes its place")
    expect(page.locator("#reference_label-mistake")).to_contain_text("has no column “label”")
    drop(page, "Reference", ("copy.jsonl", table(*columns, name="real.jsonl")[1]))
    choose(page, "Reference text", "reply")

    page.get_by_text("Holdout, privacy and scoring options").click()
    drop(page, "Holdout", table(*columns, rows=5))
    page.get_by_role("button", name="Score this run").click()
    expect(page.locator("#plan")).to_contain_text("Nothing can be scored yet")
    expect(page.locator("#holdout-mistake")).to_contain_text("has only 5 usable rows")
    drop(page, "Holdout", table(*columns, name="unseen.jsonl"))
    api.delete_dataset(page.get_by_label("Stored dataset for the holdout").input_value())
    page.reload()
    expect(page.locator("#holdout-mistake")).to_contain_text("unseen.jsonl was deleted")
    drop(page, "Holdout", table(*columns, name="unseen.jsonl"))
    run = score(page, api)
    assert (run.reference.filename, run.holdout.columns, run.options.label_column) == ("copy.jsonl", ["reply"], "label")


def test_score_pressed_during_an_upload_shows_the_file_first(page, api):
    drop(page, "Reference", table("text", name="real.jsonl"))
    drop(page, "Synthetic", table("text", name="old.jsonl"))
    held = []
    page.route("**/submit", lambda route: held.append(route), times=1)
    name, content = table("text", name="new.jsonl")
    with page.expect_request("**/submit"):
        page.get_by_label("Synthetic file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    page.get_by_label("Run name").fill("typed meanwhile")
    page.get_by_role("button", name="Score this run").click()
    held[0].continue_()
    expect(page.locator("#progress")).to_contain_text("have just changed")
    assert api.history() == []
    run = score(page, api)
    assert (run.run, run.synthetic.filename) == ("typed meanwhile", "new.jsonl")


def test_a_member_goes_from_a_failing_run_to_a_cleaned_file_that_passes(chromium, cluster, team, api):
    real = example_rows("reference")
    run = api.wait(api.submit(real, example_rows("run-3") + real[:60], project="support", run="leaky"))
    with chromium.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{cluster.url}/runs/{run.id}")
        page.get_by_label("Token").fill(cluster.token(team, "member"))
        page.keyboard.press("Enter")
        expect(page.get_by_label("Verdict")).to_contain_text("Do not share this data")

        page.get_by_role("link", name="Copied rows").click()
        expect(page.locator("mark")).to_have_count(2 * 50)
        page.get_by_role("link", name="Next page").click()
        expect(page.locator("article").last.locator("mark")).to_have_text([real[59]["text"]] * 2)
        page.get_by_label("Topic").select_option("1")
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("article")).to_have_count(api.rows_page(run, finding="copied_rows", topic=1).total)
        assert fits_a_phone(page)

        page.get_by_role("link", name="leaky").click()
        with worker_paused(cluster):
            page.get_by_role("button", name="Clean the file").dblclick()
            expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.get_by_role("heading", name="Kept 120 of 180 rows")).to_be_visible()
        assert fits_a_phone(page)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the file").click()
        assert download.value.suggested_filename == "cleaned-synthetic.jsonl"
        assert list(map(json.loads, download.value.path().read_text("utf-8").splitlines())) == example_rows("run-3")
        page.get_by_role("button", name="Score as a new run").click()
        expect(page.get_by_label("Verdict").locator(".badge")).to_have_text("Pass")
    assert len(api.subsets(run)) == 1
