from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise.engine.findings.quality.loops import looping_rows
from likewise.engine.findings.support import words
from likewise.engine.findings.support.excerpts import MAX_EXCERPT_CHARACTERS, excerpt
from likewise.engine.findings.support.repeats import repeating_rows
from likewise.engine.findings.support.significance import excess_p_value
from likewise.schema.wording import percent
from tests.findings.invented import corpus_of, diagnose_texts, rows
from tests.public_data import DATA_DIR, needs_public_data, read_texts

tallies = st.integers(1, 300).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total)))


@settings(deadline=None)  # the first example imports scipy
@given(tallies, tallies)
def test_the_p_value_of_an_excess_is_the_upper_hypergeometric_tail(ours, real):
    (count, total), (real_count, real_total) = ours, real
    hits = count + real_count
    ways = sum(comb(total, each) * comb(real_total, hits - each) for each in range(count, hits + 1))
    assert excess_p_value(*ours, *real) == pytest.approx(ways / comb(total + real_total, hits), abs=1e-7)


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1e-5, "under 0.1%"), (0.05, "5%"), (0.014, "1.4%"), (0.996, "over 99%"), (1, "100%")],
)
def test_percent(share, text):
    assert percent(share) == text


@given(st.integers(0, 3_000), st.integers(0, 3_000))
def test_an_excerpt_is_short_and_keeps_its_mark(before, after):
    shown = excerpt(corpus_of(["a" * before + "MARK" + "b" * after]), 0, [(before, before + 4)])
    assert len(shown.text) <= MAX_EXCERPT_CHARACTERS + 2
    assert shown.text[slice(*shown.marks[0])] == "MARK"


@pytest.mark.parametrize(
    ("text", "loops"),
    [
        ("It was " + "very " * 12 + "good.", True),
        ("I lost my card. " * 3, True),
        ("房间很干净，" + "服务很好，" * 6, True),
        ("ห้องพักสะอาดมาก" * 6, True),
        ("see /3gK" + "ZV" * 60, True),
        ("".join(f"Step {n}: open the lid and look at what is in the box. " for n in range(8)), True),
        (" ".join(rows(40, 1)) + " And so it ends." * 4, True),
        ("It was very very very good.", False),
        ("I lost my card. I lost my card!", False),
        ("| a |\n|" + "-" * 90 + "|", False),
        ("He has 3 more than the first, she has 5 more than the first, and we have 2 more than the first.", False),
        ("!", False),
    ],
)
def test_what_counts_as_a_loop(text, loops):
    assert looping_rows(corpus_of([text])).tolist() == [loops]


def test_evidence_marks_the_loop():
    diagnosis = diagnose_texts(rows(100, 1), [text + " On it goes." * 5 for text in rows(30, 2)] + rows(70, 3))
    shown = diagnosis.evidence[0].examples[0].synthetic
    assert shown.text[slice(*shown.marks[0])] == ("On it goes. " * 4)[:-2]


def test_the_first_of_each_repeat_stays():
    first, other = "the parcel came late and the box was open", "a wholly different remark about the weather here"
    texts = [first, other, first, first.upper(), first.replace("late", "early"), "😀", "😀", "🙁", "no", "yes"]
    assert np.flatnonzero(repeating_rows(corpus_of(texts))).tolist() == [2, 3, 4, 6]


def test_batches_change_nothing(monkeypatch):
    corpus = corpus_of(rows(50, 1) * 2 + ["again and again " * 6, "?"])
    expected = looping_rows(corpus).tolist(), repeating_rows(corpus).tolist()
    monkeypatch.setattr(words, "WORDS_PER_BATCH", 7)
    assert (looping_rows(corpus).tolist(), repeating_rows(corpus).tolist()) == expected


@needs_public_data
def test_loops_and_repeats_in_every_language():
    for path in DATA_DIR.glob("languages/*.jsonl"):
        texts = sorted(read_texts(f"languages/{path.stem}"), key=len)[-20:]
        looped = [text + f" {text[-40:]}" * 5 for text in texts]
        assert looping_rows(corpus_of(texts + looped)).tolist() == [False] * 20 + [True] * 20, path.stem
        assert repeating_rows(corpus_of(texts + [f"OK {text}" for text in texts]))[20:].all(), path.stem
