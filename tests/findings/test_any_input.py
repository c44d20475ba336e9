import json
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise.schema.kinds import KINDS
from tests.findings.invented import diagnose_texts, kinds_of, rows, shown_by_default

texts = st.text(st.characters(codec="utf-8"), min_size=1, max_size=30).filter(str.strip)
sides = st.lists(texts, min_size=1, max_size=12).flatmap(
    lambda pool: st.lists(st.sampled_from(pool), min_size=10, max_size=45)
)
ODD_SIDES = {
    "identical": ["the same row"] * 60,
    "no words": [f"{'!?*'[n % 3] * (n % 7 + 1)}{'😀' * (n // 7)}" for n in range(60)],
    "one word": [f"w{n}" for n in range(60)],
    "huge": [" ".join(rows(1_500, 7)), *rows(59, 8)],
    "ten": rows(10, 9),
}


def assert_sound(diagnosis, synthetic, reference):
    json.dumps(diagnosis.model_dump(), allow_nan=False)
    assert [check.kind for check in diagnosis.checks] == [kind for kind in KINDS if kind != "mismatched_pairs"]
    assert {check.kind for check in diagnosis.checks if check.status == "raised"} == set(kinds_of(diagnosis))
    assert all(check.note for check in diagnosis.checks if check.status == "not_run")
    for finding in diagnosis.findings:
        assert 0 < finding.share <= 1
        assert set(finding.rows) <= set(range(1, len(reference if finding.side == "reference" else synthetic) + 1))
    for example in (example for evidence in diagnosis.evidence for example in evidence.examples):
        for excerpt in filter(None, (example.synthetic, example.reference)):
            offsets = [0, *(offset for mark in excerpt.marks for offset in mark), len(excerpt.text)]
            assert offsets == sorted(offsets)


@pytest.mark.slow
@settings(max_examples=20)
@given(sides, sides, st.none() | sides)
def test_any_ten_rows_get_a_diagnosis(reference, synthetic, holdout):
    assert_sound(diagnose_texts(reference, synthetic, holdout), synthetic, reference)


@pytest.mark.parametrize("name", ODD_SIDES)
def test_odd_files_get_a_diagnosis_on_any_side(name):
    odd, plain = ODD_SIDES[name], rows(60, 1)
    for reference, synthetic, holdout in (
        (odd, plain, None),
        (plain, odd, None),
        (odd, odd, odd),
        (plain, rows(60, 2), odd),
    ):
        assert_sound(diagnose_texts(reference, synthetic, holdout), synthetic, reference)


def test_checks_that_need_more_rows_are_listed_as_not_run():
    statuses = {check.kind: check.status for check in diagnose_texts(rows(12, 1), rows(12, 2)).checks}
    assert (statuses["missing_topics"], statuses["loops"]) == ("not_run", "clear")


def test_row_order_changes_only_the_row_numbers():
    def summary(reference, synthetic):
        diagnosis = diagnose_texts(reference, synthetic, size=250)
        files = {"reference": reference, "synthetic": synthetic}
        return diagnosis.measures, [
            (each.message, sorted(files[each.side][row - 1] for row in each.rows)) for each in diagnosis.findings
        ]

    reference = rows(300, 1)
    synthetic = [f"As you wish, {text}" for text in rows(40, 2)] + rows(3, 3) * 12 + rows(260, 4, ["fruit", "ships"])
    expected = summary(reference, synthetic)
    assert len(expected[1]) >= 3
    assert summary(Random(0).sample(reference, 300), synthetic[::-1]) == expected


def test_shares_from_a_sample_say_so():
    diagnosis = diagnose_texts(rows(400, 1), rows(80, 3, ["sport"]) + rows(320, 2), size=200)
    assert "of 200 sampled rows" in diagnosis.findings[0].message


@pytest.mark.parametrize(
    "identifier", ["write to maria@okafor.example", "write to maria@intranet", "call 0171 555 0199"]
)
def test_an_identifier_is_never_a_key_phrase(identifier):
    synthetic = [f"Please do {identifier} {text}" for text in rows(60, 2)] + rows(240, 3)
    shown = shown_by_default(diagnose_texts(rows(300, 1), synthetic))
    assert "stock_phrases" in shown
    assert not any(part in shown for part in ("maria", "okafor", "intranet", "0171", "0199"))


def test_a_row_that_the_reference_repeats_names_no_topic():
    secret = "Zelda Quill was treated for gout at the Harrow clinic last spring"
    diagnosis = diagnose_texts([f"{secret} {word}" for word in "abcdefghijklmnopqrst" * 3] + rows(240, 1), rows(300, 2))
    assert "missing_topics" in kinds_of(diagnosis)
    assert not any(word in shown_by_default(diagnosis) for word in ("Zelda", "Quill", "gout", "Harrow"))


def test_a_stock_phrase_never_quotes_the_reference_at_length():
    secret = "alpha bravo charlie delta echo foxtrot golf"
    reference = [f"{text} {secret}." for text in rows(10, 4)] + rows(290, 1)
    diagnosis = diagnose_texts(reference, [f"{text} {secret}." for text in rows(90, 2)] + rows(210, 3))
    shown = " ".join(next(each.phrases for each in diagnosis.findings if each.kind == "stock_phrases"))
    assert 0 < sum(word in shown for word in secret.split()) <= 4
