import json

from tests.report.page import Page
from tests.web.support import SubmitForm, text_of

PLACES = ("team", "project", "run", "model", "tag", "value", "parameter", "column", "label", "file", "name", "text")


def markup(place):
    """It would break out of text, an attribute, a title, a text area or a list of options. File names take no slash."""
    return f"'\"><x-{place} onx=1>" + (".jsonl" if place == "file" else "</title></textarea></select>")


def rows(*, copying):
    for n in range(40):
        ending = f"order {n * 7919} reached house {n}" if n < copying else f"lorry {n * 31} left depot {n}"
        text = f"{markup('text')} They say that {ending} on day {n * 3}."
        yield json.dumps({markup("column"): text, "labels": markup("label") if n % 2 else "plain"})


def test_markup_shows_as_text_on_every_page_and_report(cluster, visit):
    browser, csrf = visit(markup("team"))
    form = {place: markup(place) for place in ("project", "run", "model")} | {"reference_label": "labels"}
    form |= {"tags": f"<x-tag>={markup('value')}", "parameters": f"p={markup('parameter')}"}
    form |= {f"{part}_column_0": markup("column") for part in ("reference", "synthetic")}
    with cluster.client(markup("team")) as api:
        replies, runs = [], []
        for copying in (20, 0):
            files = {
                "reference_file": (markup("file"), "\n".join(rows(copying=40)).encode()),
                "synthetic_file": (markup("file"), "\n".join(list(rows(copying=copying))[::-1]).encode()),
            }
            page = SubmitForm(browser)
            run_id = page.score(**form, **files)
            replies += [page.reply, browser.get(f"/runs/{run_id}")]
            runs.append(api.wait(run_id))
        page.send(seed=markup("value"), reference_label=markup("label"), holdout_file=(markup("file"), b""))
        api.wait(api.score_subset(api.wait_for_subset(api.clean(runs[0]))))
        api.pin(runs[1])
        api.rename_dataset(runs[0].reference.dataset, markup("name"))
    replies += [
        page.reply,
        browser.post("/team/tokens", data=csrf | {"name": markup("name"), "role": "viewer"}),
        browser.post(f"/datasets/{runs[0].synthetic.dataset}/name", data=csrf | {"name": markup("name")}),
        browser.get("/sign-in", params={"next": "/" + markup("value").replace(" ", "")}),
    ]

    # Every page that a link leads to, so that a new page is covered without being listed.
    waiting, seen = ["/"], set()
    while waiting:
        if (address := waiting.pop()) in seen:
            continue
        seen.add(address)
        replies.append(browser.get(address))
        assert replies[-1].status_code == 200, address
        links = Page(replies[-1].text).values("href")
        waiting += [
            link for link in links if link.startswith("/") and not any(w in link for w in ("export", "static", "/file"))
        ]
    project = next(address for address in seen if address.startswith("/projects/"))
    replies += [browser.get(project, params={name: markup(name)}) for name in ("run", "tag", "sort", "since")]

    assert {"report", "evidence", "rows", "compare", "audit", "datasets", "submit"} <= {
        r.url.path.split("/")[-1] for r in replies
    }
    for reply in replies:
        for tag, attributes in Page(reply.text).elements:
            assert not tag.startswith("x-"), reply.url
            assert not any(name.startswith(("on", "style")) for name in attributes), reply.url
    shown = " ".join(map(text_of, replies))
    assert [place for place in PLACES if f"<x-{place}" not in shown] == []
