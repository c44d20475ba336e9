import io
import random
from types import SimpleNamespace

import pandas as pd
import pytest
from starlette.datastructures import UploadFile

from likewise.schema.options import OPTIONS, Options
from likewise.schema.requests import Submission
from likewise.service.store.datasets import CHUNK_BYTES
from likewise.settings import Settings
from likewise_api.web.submitting.files import Shelf
from tests.report.page import Page
from tests.web.support import SubmitForm, table, text_of, upload, worker_paused

PARTS = ("reference", "synthetic", "holdout")


def files(*columns):
    return {f"{part}_file": table(*columns, name=f"{part}.jsonl") for part in PARTS[:2]}


@pytest.fixture
def browser(team, visit, api):
    return visit(team, "member")[0]


@pytest.fixture
def form(browser):
    page = SubmitForm(browser)
    page.fields["project"] = "p"
    return page


@pytest.fixture
def saved(tmp_path):
    def save(*columns, name):
        (tmp_path / name).write_bytes(table(*columns, name=name)[1])
        return tmp_path / name

    return save


def test_a_mistake_stands_beside_its_field_and_keeps_the_rest(form, api):
    typed = {"project": "\u202bשלום\u202c", "run": "first", "model": "m", "reference_label": "label", "seed": "7"}
    form.send(None, **typed, **files("text", "label"), tags="no equals sign", sample_size="3")
    assert "as key=value" in form.mistake("tags")
    assert form.mistake("sample_size").startswith("Sample size: give a whole number of at least 10")
    assert (form.fields["tags"], api.history()) == ("no equals sign", [])

    mended = {"tags": "branch = main\r\n\r\n", "parameters": "temperature=0.9\r\nversion=1.10", "sample_size": "1,000"}
    run = api.get(form.score(**mended))
    assert (run.project, run.run, run.model, run.tags) == (typed["project"], "first", "m", {"branch": "main"})
    assert run.parameters == {"temperature": 0.9, "version": "1.10"}
    assert (run.options.label_column, run.options.seed, run.options.sample_size) == ("label", 7, 1000)
    assert (run.reference.filename, run.synthetic.filename) == ("reference.jsonl", "synthetic.jsonl")


def test_nothing_is_scored_before_it_is_shown(form, api):
    assert form.send(None, **files("text")) is None
    assert "Check what will be scored" in form.plan
    assert "synthetic.jsonl in a new project, p" in form.plan
    assert api.history() == []


def test_a_form_sent_twice_is_one_run_unless_it_was_changed(form, api):
    assert form.score(**files("text")) == form.score() != form.score(run="other")
    assert [run.run for run in api.history()] == ["other", "synthetic.jsonl"]


@pytest.mark.parametrize(
    ("theirs", "partners"),
    [
        (("response", "prompt"), ["prompt", "response"]),
        (("Answer", "Question"), ["Question", "Answer"]),
        (("second", "first"), ["", ""]),
        (("answer",), ["", "answer"]),
    ],
)
def test_columns_pair_up_by_name_and_never_by_position(form, theirs, partners):
    form.send(reference_file=table("question", "answer"), synthetic_file=table(*theirs))
    form.send("add", reference_column_0="question")
    assert (form.columns("reference"), form.columns("synthetic")) == (["question", "answer"], partners)


def test_a_partner_follows_the_reference_unless_the_user_chose_it(form, api):
    form.send(**files("text", "an\nanswer", "other"))
    form.send(reference_column_0="an\nanswer")
    assert form.columns("synthetic") == ["an\nanswer"]
    form.send(synthetic_column_0="other")
    run = api.get(form.score(reference_column_0="text"))
    assert "also has “text”, but its “other” will be compared" in form.plan
    assert (run.reference.columns, run.synthetic.columns) == (["text"], ["other"])


def test_label_columns_may_have_different_names(form, api):
    form.send(reference_file=table("text", "label"), synthetic_file=table("text", "topic"), reference_label="label")
    assert "needs a label column too" in form.mistake("synthetic_label")
    run = api.wait(form.score(synthetic_label="topic"))
    assert "Labels label against topic" in form.plan
    assert "text against text" in text_of(form.browser.get(f"/runs/{run.id}"))
    assert (run.result.method.synthetic_label_column, run.result.labels.imbalance) == ("topic", 0)


@pytest.mark.parametrize(
    ("changes", "field", "sentence"),
    [
        ({}, "synthetic", "Add the synthetic file"),
        ({"synthetic_file": ("a.xls", b"\xd0\xcf\x11\xe0 and so on")}, "synthetic", "a.xls is an old or password"),
        ({"synthetic_file": ("a.csv", b"")}, "synthetic", "a.csv is empty"),
        ({"synthetic_file": table("text", rows=5)}, "synthetic", "has only 5 usable rows"),
        ({"synthetic": "no such\0dataset"}, "synthetic", "was deleted"),
        ({"project": " "}, "project", "Name the project"),
        ({"run": "a\x01"}, "run", "Run name: it holds a control character"),
        ({"encoding": "plain"}, "encoding", "Encoding: give the name of a text encoding"),
        ({"tags": "a=1\na=2"}, "tags", "given twice"),
        ({"synthetic_file": table("text"), "role": "user"}, "role", "the chosen columns hold none"),
        ({"synthetic_file": table("text"), "ignore_column_ticked": "id"}, "ignore_column", "has a field “id”"),
    ],
)
def test_bad_input_is_explained_beside_its_field(form, api, changes, field, sentence):
    form.send(None, reference_file=table("text"), **changes)
    assert sentence in form.mistake(field)
    assert (len(api.datasets()), api.history()) == (1, [])


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "xlsx"])
def test_the_rows_and_columns_of_a_stored_file_of_several_chunks_are_shown(form, api, tmp_path, suffix):
    noise, path = random.Random(0), tmp_path / f"large.{suffix}"
    frame = pd.DataFrame(
        {"review": "It came late, and cold.", "blob": [noise.randbytes(15_000).hex() for _ in range(300)]}
    )
    getattr(frame, {"parquet": "to_parquet", "xlsx": "to_excel"}.get(suffix, "to_csv"))(path, index=False)
    assert path.stat().st_size > CHUNK_BYTES
    form.send(synthetic=str(api.upload(path).id))
    assert form.choices["synthetic_column_0"] == ["", "review", "blob"]
    assert "300 rows" in form.text


def test_a_file_whose_columns_cannot_be_listed_is_refused_and_not_taken_for_bare_text(monkeypatch):
    monkeypatch.setattr("likewise.readers.previews.run_apart", lambda *_: None)
    shelf = Shelf.of(SimpleNamespace(backend=SimpleNamespace(settings=Settings())), {})
    side = shelf.store(UploadFile(io.BytesIO(b"PAR1\x15"), filename="a.parquet"))
    assert (side.dataset, "to list its columns" in side.refusal) == (None, True)


def test_a_file_over_the_limit_takes_the_place_of_the_last_one(form):
    form.send(**files("text"))
    form.fields["synthetic_file"] = "huge.csv"
    assert form.send(None) is None
    assert "huge.csv holds more than" in form.mistake("synthetic")


def test_another_teams_dataset_and_another_sign_ins_form_cannot_be_opened(form, visit, example):
    theirs = SubmitForm(visit(example.team)[0], f"/submit?evaluation_id={example.runs[0].id.hex[:8]}")
    theirs.send()
    form.send(reference=theirs.fields["reference"])
    assert "was deleted" in form.mistake("reference")
    assert "reference.csv" not in form.text
    form.open(theirs.history[-1])
    assert "begun under another sign-in" in form.plan
    assert "reference.csv" not in form.text


def test_a_draft_too_long_for_an_address_is_scored_all_the_same(form, api):
    noise = random.Random(0)
    tags = {f"t{n}": noise.randbytes(900).hex() for n in range(50)}
    assert api.get(form.score(**files("text"), tags="\n".join(map("=".join, tags.items())))).tags == tags


def test_a_failed_run_says_why_and_can_be_sent_again(browser, api, saved):
    rows = saved("text", name="rows.jsonl")
    run = api.submit(rows, rows, holdout=rows, project="p", run="rows.jsonl", tags={"a": "b"}, role="user")
    assert api.get(run, wait=120).status == "failed"
    page = browser.get(f"/runs/{run.id}")
    assert "holds none; leave out “Role”" in text_of(page)

    [again] = (link for link in Page(page.text).values("href") if link.startswith("/submit?"))
    second = api.get(SubmitForm(browser, again).score(role="", synthetic_file=table("text", name="new.jsonl")))
    assert (second.run, second.tags, second.holdout.dataset) == ("new.jsonl", {"a": "b"}, run.holdout.dataset)


def test_a_run_in_progress_can_be_cancelled(cluster, form, browser):
    with worker_paused(cluster):
        run_id = form.score(reference_file=upload("reference.csv"), synthetic_file=upload("run-3.csv"))
        assert "Cancel this run" in text_of(browser.get(f"/runs/{run_id}"))
        assert Page(browser.get("/").text).values("data-live") == [run_id]
        cancelled = browser.post(f"/runs/{run_id}/cancel", data={"csrf": form.fields["csrf"]}, follow_redirects=True)
        assert "was cancelled" in text_of(cancelled)


def test_every_option_comes_back_when_a_run_is_submitted_again(browser, api, tmp_path):
    chats = [[{"role": "17", "content": f"Where is parcel {n}?"}] for n in range(12)]
    path = tmp_path / "chats.jsonl"
    pd.DataFrame({"chat": chats, "17": "a", "topic": "b", " a%20b": "c"}).to_json(path, orient="records", lines=True)
    by_shape = {"flag": True, "yes_no": False, "list": ["17", " a%20b"], "value": "17"}
    chosen = {each.name: by_shape[each.shape] for each in OPTIONS}
    chosen |= {"encoding": "cp1252", "synthetic_label_column": "topic"}
    first = api.submit(path, path, project="p", run="r", column="chat", **chosen)
    again = api.get(SubmitForm(browser, f"/submit?evaluation_id={first.id}").score())
    assert (again.id != first.id, dict(again.options)) == (True, dict(Options(**chosen)))


def test_a_public_reference_is_announced_and_does_not_outlive_its_file(form, api):
    form.send(**files("text", "prompt"), ignore_column_ticked="prompt")
    assert "A leak in an ignored column will not be found" in form.plan
    form.send(public_reference="on")
    assert "copies of its rows will not fail this run" in form.plan
    run = api.get(form.score(reference_file=table("text", "prompt", name="secret.jsonl")))
    assert "“Public reference” is now off" in form.text
    assert (run.options.public_reference, run.options.ignore_column) == (False, ["prompt"])


def test_a_side_that_names_no_column_takes_the_references_if_it_has_it(api, saved):
    both, one = api.upload(saved("text", "reply", name="both.jsonl")), api.upload(saved("body", name="one.jsonl"))
    sides = {"synthetic": {"dataset": str(one.id)}, "holdout": {"dataset": str(both.id)}}
    asked = Submission(project="p", run="r", reference={"dataset": str(both.id), "column": "reply"}, **sides)
    method = api.wait(api.send(asked)).result.method
    assert [getattr(method, part).columns for part in PARTS] == [["reply"], ["body"], ["reply"]]
