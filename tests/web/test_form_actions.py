"""Whatever is done to the form, in whatever order, what is scored is what was last shown."""

import random
import re

import pytest

from tests.report.page import Page
from tests.web.support import SubmitForm, table, worker_paused

PARTS = ("reference", "synthetic", "holdout")
ROUNDS, STEPS = 5, 45
FILES = [
    table("text", "reply", "label", name="a.jsonl"),
    table("reply", "Text", "topic", "label", name="b.jsonl"),
    table("question", "answer", "label", name="c.jsonl"),
    table("response", "prompt", "topic", name="d.jsonl"),
    ("a-again.jsonl", table("text", "reply", "label", name="a.jsonl")[1]),
    ("lines.txt", "\n".join(f"This is line {n} of a plain file." for n in range(12)).encode()),
    table("text", name="few.jsonl", rows=5),
]
TYPED = {
    "project": ["p", "q"],
    "run": ["", "named"],
    "seed": ["", "7"],
    "public_reference": [[], ["on"]],
    "ignore_column_ticked": [[], ["label"]],
}


class User:
    def __init__(self, browser, api, seed):
        self.form, self.api, self.random, self.scored = SubmitForm(browser), api, random.Random(seed), []

    def act(self):
        """Mostly mends what the page asks for, since chance alone would seldom finish the form."""
        wanted = [link[1:] for link in Page(self.form.part("plan")).values("href")]
        if wanted and self.random.random() < 0.7:
            return self.change(self.random.choice(wanted))
        actions = [self.change, self.change, self.add_or_remove, self.go_back, self.start_again, self.delete]
        return self.random.choice(actions + [self.score] * (1 if wanted else 4))()

    def change(self, name=None):
        form, pick = self.form, self.random.choice
        name = name or pick([*TYPED, *PARTS, *(name for name in form.choices if name != "header")])
        name = {"ignore_column": "ignore_column_ticked"}.get(name, name)
        if name in PARTS and self.random.random() < 0.7:
            name, value = f"{name}_file", pick(FILES)
        elif name in TYPED or name in form.choices:
            value = pick(TYPED.get(name) or form.choices[name])
        else:
            name, value = "reference_label", ""
        # Now and then Score is pressed straight away, with the change not shown yet.
        if self.random.random() < 0.3:
            self.score(**{name: value})
        else:
            form.send(**{name: value})
        if re.search(r"_column_\d|_label$", name):
            assert form.chosen(name) == value

    def add_or_remove(self):
        self.form.send(self.random.choice(["add", "remove 0", "remove 1"]))

    def go_back(self):
        if len(self.form.history) > 1:
            self.form.back()

    def start_again(self):
        if self.scored:
            run, project = self.random.choice(self.scored), self.random.choice(self.api.projects())
            self.form.open(self.random.choice([f"/submit?evaluation_id={run.id}", f"/submit?project_id={project.id}"]))

    def delete(self):
        if stored := sorted(self.api.datasets(), key=lambda dataset: dataset.digest):
            self.api.delete_dataset(self.random.choice(stored))

    def score(self, **changes):
        form = self.form
        if run_id := form.send(None, **changes):
            run = self.api.cancel(run_id)
            assert_is_as_shown(run, form)
            self.scored.append(run)
            form.back()
            assert_is_as_shown(run, form)


def assert_is_as_shown(run, form):
    """In the fields and in the words under them alike."""
    sides = {part: side for part in PARTS if (side := getattr(run, part))}
    assert {part: str(side.dataset) for part, side in sides.items()} == {
        part: form.fields[part] for part in PARTS if form.fields[part]
    }
    for part, side in sides.items():
        assert side.columns == form.columns(part)
        assert f"{part.capitalize()} {side.filename}, 12 rows" in form.plan
    for pair in zip(*(side.columns or ["whole rows"] for side in sides.values()), strict=True):
        assert " against ".join(pair[:2]) + "".join(f", with the holdout’s {name}" for name in pair[2:]) in form.plan
    labels = [run.options.label_column_of(part) or "" for part in PARTS[:2]]
    assert labels == [form.chosen(f"{part}_label") for part in PARTS[:2]]
    assert f"Labels {' against '.join(labels) if labels[0] else None}" in form.plan
    assert re.search(f"Run {run.run} in (the project|a new project,) {run.project} ", form.plan)
    assert run.options.seed == int(form.fields["seed"] or 0)
    assert run.options.ignore_column == form.fields.get("ignore_column_ticked", [])
    assert run.options.public_reference == ("public_reference" in form.fields) == ("declared public" in form.plan)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_what_is_scored_is_what_was_last_shown(cluster, team, visit, api, seed):
    user = User(visit(team)[0], api, seed)
    with worker_paused(cluster):
        for _ in range(STEPS):
            user.act()
    assert {run.id for run in api.history()} == {run.id for run in user.scored} != set()
