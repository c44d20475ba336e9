"""Answers that belong to other prompts are named, in columns and in chats."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import likewise
from likewise.engine.findings.quality import mismatched_pairs
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.exchanges import Prompts, remembering
from likewise.readers.cells import TURN_BREAK
from likewise.schema.kinds import verdict_of
from tests.findings.invented import corpus_of, rows, sample_of
from tests.texts import example_texts


def answer_to(prompt):
    return "So " + " ".join(reversed(prompt.lower().split()[1:]))


def pairs(count, seed, mismatched=0):
    prompts = rows(count, seed)
    return list(zip(prompts, map(answer_to, rows(mismatched, seed + 100) + prompts[mismatched:]), strict=True))


def embed(_part, texts, _on_progress):
    sample = sample_of(texts, "any")
    return sample.embeddings[np.argsort(sample.indices)]


def check(samples, prompts):
    return mismatched_pairs.check_mismatched_pairs(
        Comparison(*(Rows.of(each, 0) for each in samples), None, 0, prompts)
    )


def check_columns(real, ours):
    sides = {"reference": list(zip(*real, strict=True)), "synthetic": list(zip(*ours, strict=True))}
    earlier = [{part: corpus_of(columns[n]) for part, columns in sides.items()} for n in range(len(real[0]) - 1)]
    return check([sample_of(columns[-1], part) for part, columns in sides.items()], Prompts(earlier, embed))


def check_chats(real, ours, splits_chats=True):
    def sample(chats):
        plain = sample_of(list(map(TURN_BREAK.join, chats)), "any")
        dataset = replace(plain.corpus.dataset, turn_lengths={n: list(map(len, chat)) for n, chat in enumerate(chats)})
        return replace(plain, corpus=replace(plain.corpus, dataset=dataset))

    return check(map(sample, (real, ours)), Prompts([], embed, splits_chats=splits_chats))


def assert_lists_the_first(count, outcome):
    assert sum(row <= count for row in outcome.finding.rows) >= 0.8 * max(count, len(outcome.finding.rows))
    assert outcome.check.rows == outcome.finding.rows


@pytest.mark.parametrize("check_rows", [check_columns, check_chats])
def test_a_fifth_mismatched_is_named_and_all_mismatched_fails(check_rows):
    assert check_rows(pairs(200, 1), pairs(200, 2)).check.status == "clear"
    outcome = check_rows(pairs(200, 1), pairs(200, 2, 40))
    assert_lists_the_first(40, outcome)
    assert verdict_of([outcome.finding]) == "review"
    shown = outcome.examples[0].synthetic
    assert shown.text[slice(*shown.marks[0])] == pairs(200, 2, 40)[shown.row - 1][1]
    assert verdict_of([check_rows(pairs(200, 1), pairs(200, 2, 200)).finding]) == "fail"


def test_rows_beyond_those_that_were_tested_are_listed_too(monkeypatch):
    monkeypatch.setattr(mismatched_pairs, "FIRST_ROWS", 100)
    assert_lists_the_first(120, check_columns(pairs(200, 1), pairs(400, 2, 120)))


def test_the_faulty_turn_is_named_after_a_fixed_greeting():
    def chats(seed, mismatched):
        exchanges = zip(pairs(150, seed), pairs(150, seed + 10, mismatched), strict=True)
        return [("Hello, how can I help?", *first, *second) for first, second in exchanges]

    outcome = check_chats(chats(1, 0), chats(2, 40))
    assert " in turn 5 " in outcome.finding.message
    assert_lists_the_first(40, outcome)


@pytest.mark.parametrize("filled", [0, 0.5])
def test_an_optional_column_between_prompt_and_answer_does_no_harm(filled):
    def with_detail(side):
        return [(q, q[:20] if n == 0 or n < filled * len(side) else "", a) for n, (q, a) in enumerate(side)]

    assert_lists_the_first(40, check_columns(with_detail(pairs(200, 1)), with_detail(pairs(200, 2, 40))))


def test_many_answers_to_each_of_a_few_prompts_are_not_mismatched():
    ours = [(prompt, f"{answer} number {n}") for prompt, answer in pairs(3, 2) for n in range(60)]
    assert check_columns(pairs(200, 1), ours).check.status == "clear"


@pytest.mark.parametrize("real", [pairs(100, 1, 100), pairs(20, 1), [(q, "Yes.") for q in rows(100, 1)]])
def test_real_answers_must_be_many_and_follow_their_prompts(real):
    assert check_columns(real, pairs(100, 2, 100)).check.status == "not_run"


def test_plain_text_and_one_speakers_turns_have_no_pairs():
    assert check_columns([(text,) for text in rows(40, 1)], [(text,) for text in rows(40, 2)]) is None
    assert check_chats(pairs(40, 1), pairs(40, 2), splits_chats=False) is None


def test_no_text_is_embedded_twice():
    asked, sample = [], sample_of(rows(5, 1), "any")
    recall = remembering(lambda *call: asked.extend(call[1]) or embed(*call), {"reference": [sample]})
    for _ in range(2):
        assert (recall("reference", [*sample.texts, "New.", "New."], None)[:5] == sample.embeddings).all()
    assert asked == ["New."]


@pytest.mark.slow
@pytest.mark.usefixtures("remembered_vectors")
def test_shuffled_answers_fail_and_the_finding_names_their_column():
    real = [{"q": text, "a": f"You wrote: {text}"} for text in example_texts("reference")[:35]]
    prompts = example_texts("run-3")[:35]
    ours = [{"q": q, "a": f"You wrote: {a}"} for q, a in zip(prompts, Random(0).sample(prompts, 35), strict=True)]
    result = likewise.evaluate(real, ours, column=["q", "a"])
    assert (result.verdict, result.findings[0].kind, result.findings[0].column) == ("fail", "mismatched_pairs", "a")
