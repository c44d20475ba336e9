import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from likewise.example import example_file
from tests.web.support import worker_paused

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
        page.locator("#synthetic .drop").evaluate(DROP, ["run-2.csv", example_file("run-2.csv").read_text("utf-8")])
        for part in ("reference", "synthetic"):
            expect(page.locator(f"#{part}").get_by_role("checkbox", name="text")).to_be_checked()
        page.get_by_label("Label column").select_option("label")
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
        # Without waiting for the upload, which the form must do.
        page.get_by_label("Synthetic file").set_input_files(example_file("run-3.csv"))
        page.get_by_role("button", name="Score this run").click()
        expect(page.get_by_label("Verdict")).to_be_visible()

        page.get_by_role("link", name="support", exact=True).click()
        compare = page.get_by_role("button", name="Compare two runs")
        page.get_by_label("Compare mended").check()
        expect(compare).to_be_disabled()
        page.get_by_label("Compare leaky").check()
        assert fits_a_phone(page)
        compare.click()
        expect(page.get_by_role("heading", name="mended against leaky")).to_be_visible()
        expect(page.locator(".gone").first).to_contain_text("Copied rows")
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
        page.locator("[name=show_columns]").click()
        expect(page.locator("#synthetic").get_by_role("checkbox", name="text")).to_be_checked()
        page.get_by_label("Project", exact=True).fill("support")
        page.keyboard.press("Enter")
        expect(page.get_by_label("Verdict")).to_contain_text("Review")
