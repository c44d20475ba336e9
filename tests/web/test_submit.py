import json
import random

import pandas as pd
import pytest

from likewise.schema.options import OPTIONS, Options
from likewise.service.store.datasets import CHUNK_BYTES
from tests.report.page import Page
from tests.web.support import address_of, fields_of, text_of, upload, worker_paused

FILES = {"reference_file": upload("reference.csv"), "synthetic_file": upload("run-3.csv")}


def as_filled_in(response):
    """What a browser would send back from this form, less its text areas."""
    fields, select = {}, None
    for tag, element in Page(response.text).elements:
        select = element["name"] if tag == "select" else select
        if tag == "option" and "selected" in element:
            fields[select] = element["value"]
        elif tag == "input" and "checked" in element:
            fields.setdefault(element["name"], []).append(element["value"])
        elif tag == "input" and element.get("type") not in ("checkbox", "file"):
            fields[element["name"]] = element["value"]
    return fields


def run_at(api, response):
    return api.get(address_of(response).removeprefix("/runs/"))


def table(*columns):
    rows = ({name: f"Sentence {n} of the {name} column is here." for name in columns} for n in range(12))
    return "rows.jsonl", "\n".join(map(json.dumps, rows)).encode()


def test_a_mistake_keeps_what_was_typed_and_uploaded(team, visit, api):
    browser, csrf = visit(team, "member")
    typed = {"project": "\u202bשלום\u202c", "run": "first", "model": "m", "label_column": "label", "seed": "7"}
    reply = browser.post("/submit", data=csrf | typed | {"tags": "no equals sign"}, files=FILES)
    assert reply.status_code == 422
    assert "as key=value" in text_of(reply)
    assert "no equals sign" in text_of(reply)
    assert api.history() == []

    mended = {"tags": "branch = main\r\n\r\n", "parameters": "temperature=0.9\r\nversion=1.10"}
    run = run_at(api, browser.post("/submit", data=as_filled_in(reply) | mended))
    assert (run.project, run.run, run.model, run.tags) == (typed["project"], "first", "m", {"branch": "main"})
    assert run.parameters == {"temperature": 0.9, "version": "1.10"}
    assert (run.options.label_column, run.options.seed) == ("label", 7)
    assert (run.reference.filename, run.synthetic.filename) == ("reference.csv", "run-3.csv")


def test_a_form_sent_twice_is_one_run_unless_it_was_changed(team, visit, api):
    browser, _ = visit(team)
    form = fields_of(browser.get("/submit"), "csrf", "form_key") | {"project": "p"}
    files = {"reference_file": table("text"), "synthetic_file": table("text")}
    first, second = (address_of(browser.post("/submit", data=form, files=files)) for _ in range(2))
    assert first == second != address_of(browser.post("/submit", data=form | {"run": "other"}, files=files))
    assert [run.run for run in api.history()] == ["other", "rows.jsonl"]


def test_columns_are_asked_for_when_not_obvious_and_pair_up_by_name(team, visit, api):
    browser, csrf = visit(team)
    files = {"reference_file": table("question", "an\nanswer"), "synthetic_file": table("an\nanswer", "question")}
    reply = browser.post("/submit", data=csrf | {"project": "p"}, files=files)
    assert text_of(reply).count("Tick the column that holds the text") == 2

    both = ["question", "an%0Aanswer"]
    form = as_filled_in(reply) | {"reference_column": both}
    assert "as many as in the reference" in text_of(browser.post("/submit", data=form | {"synthetic_column": both[0]}))
    run = run_at(api, browser.post("/submit", data=form | {"synthetic_column": both}))
    assert run.reference.columns == run.synthetic.columns == ["question", "an\nanswer"]


@pytest.mark.parametrize(
    ("fields", "synthetic", "sentence"),
    [
        ({}, None, "Add the synthetic file"),
        ({}, ("old.xls", b"\xd0\xcf\x11\xe0 and so on"), "old.xls is an old or password-protected Office file"),
        ({"label_column": "label"}, table("text"), "lacks the label column"),
        ({"synthetic": "no such\0dataset"}, None, "not valid"),
        ({"sample_size": "3"}, table("text"), "at least 10"),
        ({"project": " "}, table("text"), "project is not valid"),
    ],
)
def test_bad_input_is_explained_on_the_form(team, visit, api, fields, synthetic, sentence):
    browser, csrf = visit(team)
    files = {"reference_file": upload("reference.csv")} | ({"synthetic_file": synthetic} if synthetic else {})
    reply = browser.post("/submit", data=csrf | {"project": "p"} | fields, files=files)
    assert reply.status_code == 422
    assert sentence in text_of(reply)
    assert "reference" in as_filled_in(reply)
    assert api.history() == []


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "xlsx"])
def test_the_columns_of_a_stored_file_of_several_chunks_are_listed(team, visit, api, tmp_path, suffix):
    noise, path = random.Random(0), tmp_path / f"large.{suffix}"
    frame = pd.DataFrame(
        {"review": "It came late, and cold.", "blob": [noise.randbytes(15_000).hex() for _ in range(300)]}
    )
    getattr(frame, {"parquet": "to_parquet", "xlsx": "to_excel"}.get(suffix, "to_csv"))(path, index=False)
    assert path.stat().st_size > CHUNK_BYTES
    browser, csrf = visit(team)
    reply = browser.post("/submit", data=csrf | {"show_columns": "", "synthetic": str(api.upload(path).id)})
    assert "Text to score review blob" in text_of(reply)


def test_another_teams_dataset_cannot_be_chosen(team, visit, example):
    browser, csrf = visit(team)
    reply = browser.post("/submit", data=csrf | {"reference": str(example.runs[0].reference.dataset)})
    assert "There is no dataset" in text_of(reply)
    assert "reference.csv" not in reply.text


def test_a_projects_next_run_starts_from_its_reference(visit, example):
    browser, _ = visit(example.team)
    form = as_filled_in(browser.get("/submit", params={"project_id": example.address.split("/")[-1]}))
    assert (form["project"], form["run"], form["label_column"]) == ("example", "", "label")
    assert form["reference"] == str(example.runs[0].reference.dataset)
    assert "synthetic" not in form


def test_a_failed_run_says_why_and_can_be_sent_again(team, visit, api):
    browser, csrf = visit(team)
    files = FILES | {"synthetic_file": ("few.txt", b"One row.\nAnd another.\n"), "holdout_file": upload("run-3.csv")}
    run = run_at(api, browser.post("/submit", data=csrf | {"project": "p", "tags": "a=b"}, files=files))
    assert api.get(run, wait=120).status == "failed"
    page = browser.get(f"/runs/{run.id}")
    assert "few.txt has only 2 usable rows" in text_of(page)

    [again] = (link for link in Page(page.text).values("href") if link.startswith("/submit?"))
    form = browser.get(again)
    assert {"reference", "synthetic", "holdout"} <= set(as_filled_in(form))
    assert "a=b" in text_of(form)


def test_a_run_in_progress_can_be_cancelled(cluster, team, visit, api):
    browser, csrf = visit(team)
    with worker_paused(cluster):
        run = run_at(api, browser.post("/submit", data=csrf | {"project": "p"}, files=FILES))
        assert "Cancel this run" in text_of(browser.get(f"/runs/{run.id}"))
        assert Page(browser.get("/").text).values("data-live") == [str(run.id)]
        assert "was cancelled" in text_of(browser.post(f"/runs/{run.id}/cancel", data=csrf, follow_redirects=True))


def test_every_option_comes_back_when_a_run_is_submitted_again(team, visit, api):
    browser, csrf = visit(team)
    by_shape = {"flag": "on", "yes_no": "true", "list": "17\r\n\r\n a%20b ", "value": "17"}
    typed = {each.name: by_shape[each.shape] for each in OPTIONS} | {"encoding": "cp1252"}
    files = {"reference_file": table("text", "17"), "synthetic_file": table("text", "17")}
    first = run_at(api, browser.post("/submit", data=csrf | typed | {"project": "p"}, files=files))
    meant = typed | {each.name: ["17", "a%20b"] for each in OPTIONS if each.shape == "list"}
    assert dict(first.options) == dict(Options(**meant))

    form = as_filled_in(browser.get("/submit", params={"evaluation_id": str(first.id)}))
    again = run_at(api, browser.post("/submit", data=form))
    assert (again.id != first.id, again.options) == (True, first.options)
