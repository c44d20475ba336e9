import html
import json
from itertools import permutations
from random import Random
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.engine.findings.support import words
from tests.findings.privacy.rows import found, marked, outcomes, part, rows
from tests.public_data import needs_public_data, read_texts

REFERENCE, SYNTHETIC = rows(1000, 1, words=36), rows(1000, 2, words=36)
FIRST_TEN = list(range(1, 11))
PLANTS = {
    "copied_rows": lambda text: f"{text.upper().replace(' ', '  ')}!",
    "near_copies": lambda text: f"Hello, {part(text, 0, 9)} changed {part(text, 10, None)}",
    "copied_spans": lambda text: f"{rows(1, text)[0]} {part(text, 3, 33)} {rows(1, text[1:])[0]}",
}


def planted(kind, count=10):
    return [*map(PLANTS[kind], REFERENCE[500 : 500 + count]), *SYNTHETIC[count:]]


def test_rows_written_apart_match_nothing():
    checks = [outcome.check for outcome in outcomes(REFERENCE, SYNTHETIC).values()]
    assert [(check.status, check.share, check.rows) for check in checks] == [("clear", 0, [])] * 5


@pytest.mark.parametrize("kind", PLANTS)
def test_a_defect_gets_its_own_name_only(kind):
    assert found(REFERENCE, planted(kind)) == {kind: FIRST_TEN}


@pytest.mark.parametrize("kind", PLANTS)
def test_only_the_evidence_holds_text(kind):
    outcome = outcomes(REFERENCE, planted(kind, 30))[kind]
    said = (outcome.finding.model_dump_json() + outcome.check.model_dump_json()).lower()

    assert "30 of 1,000 synthetic rows (3%)" in said
    assert not any(word in said.split() for text in REFERENCE[500:530] for word in text.split())
    assert len(outcome.examples) == 20
    for example in outcome.examples:
        assert example.reference.row == example.synthetic.row + 500
        assert (
            " ".join(marked(example.synthetic)).lower().rstrip("!").split()
            == " ".join(marked(example.reference)).split()
        )


@pytest.mark.parametrize("row", [0, 499, 999])
def test_one_passage_fails_even_deep_inside_long_rows(row):
    source = rows(1, 3, words=900)[0]
    passage = part(source, 700, 730)
    synthetic = list(SYNTHETIC)
    synthetic[row] = f"{rows(1, 4, words=600)[0]} {passage} and so on"

    outcome = outcomes([*REFERENCE, source], synthetic)["copied_spans"]

    assert outcome.finding.rows == [row + 1]
    assert marked(outcome.examples[0].synthetic) == marked(outcome.examples[0].reference) == [passage]
    assert len(outcome.examples[0].synthetic.text) < 700


def test_one_whole_row_fails_among_many():
    assert found(REFERENCE, [*rows(20_000, 5, words=4), REFERENCE[3]]) == {"copied_rows": [20_001]}


@pytest.mark.parametrize("kind", PLANTS)
def test_short_repeats_in_the_reference_hide_nothing(kind):
    chatter = ["Thanks a lot", "ok", "👍"] * 200
    assert found(REFERENCE + chatter, planted(kind) + chatter) == {kind: FIRST_TEN}


def test_a_reference_with_every_row_twice_hides_no_large_leak():
    assert list(found(REFERENCE * 2, planted("copied_rows", 300))) == ["copied_rows"]


def test_a_generator_that_repeats_itself_hides_nothing():
    assert found(REFERENCE, planted("copied_rows")[:500] + SYNTHETIC[100:500]) == {"copied_rows": FIRST_TEN}


def test_boilerplate_is_no_leak_and_hides_none():
    opening = rows(1, 6, words=60)[0]
    reference, synthetic = ([f"{opening} {text}" for text in side[:300]] for side in (REFERENCE, SYNTHETIC))

    assert found(reference, synthetic) == {}
    assert found(reference, [*synthetic, f"{SYNTHETIC[999]} {part(REFERENCE[0], 2, 22)}"]) == {"copied_spans": [301]}


@pytest.mark.parametrize("seed", range(5))
def test_rows_from_one_template_match_by_chance(seed):
    rng = Random(seed)
    template = "Dear {} , we have sent the {} that you ordered from {} and it should reach you by {} at the latest"
    texts = [template.format(*(f"{slot}{rng.randrange(25)}" for slot in "abcd")) for _ in range(2000)]
    assert found(texts[:1000], texts[1000:]) == {}


def test_a_loop_over_a_short_phrase_is_no_long_passage():
    assert found([*REFERENCE, f"{SYNTHETIC[0]} {'ha ' * 10}"], [*SYNTHETIC[1:], "ha " * 200]) == {}


@pytest.mark.parametrize("kind", PLANTS)
@pytest.mark.parametrize(
    "holdout", [rows(10, 7), REFERENCE, REFERENCE[:50] + rows(450, 7)], ids=["small", "the same", "overlapping"]
)
def test_a_poor_holdout_hides_nothing(kind, holdout):
    assert found(REFERENCE, planted(kind), holdout) == {kind: FIRST_TEN}


def test_row_order_and_batch_size_change_nothing(monkeypatch):
    reference = REFERENCE[:200] + REFERENCE[:3]
    synthetic = [plant(text) for n, plant in enumerate(PLANTS.values()) for text in REFERENCE[30 * n : 30 * n + 30]]
    synthetic += SYNTHETIC[:100]
    forwards = found(reference, synthetic)
    monkeypatch.setattr(words, "WORDS_PER_BATCH", 100)
    backwards = found(reference[::-1], synthetic[::-1])

    assert list(forwards) == list(PLANTS)
    assert {kind: sorted(len(synthetic) + 1 - row for row in found) for kind, found in backwards.items()} == forwards


ANY_ROWS = st.lists(st.text(min_size=1).filter(str.strip) | st.sampled_from(REFERENCE[:3]), min_size=10, max_size=14)


@given(ANY_ROWS, ANY_ROWS)
def test_any_rows_can_be_checked_and_an_equal_row_is_never_passed_over_in_silence(reference, synthetic):
    equal = {number for number, text in enumerate(synthetic, 1) if text in reference}
    copies = outcomes(reference, synthetic)["copied_rows"]
    assert copies.finding or equal <= set(copies.check.rows)


@needs_public_data
@pytest.mark.parametrize("language", ["zh", "ja", "th", "ar", "hi"])
def test_a_passage_is_found_in_any_script(language):
    texts = read_texts(f"segmentation/{language}")
    reference, synthetic = texts[:200], texts[200:]
    source = max(reference, key=len)
    assert found(reference, synthetic) == {}
    synthetic[5] += source[len(source) // 4 : -len(source) // 4] + synthetic[6]
    assert found(reference, synthetic) == {"copied_spans": [6]}


@pytest.mark.parametrize("kind", PLANTS)
@pytest.mark.parametrize("times", [1, 5])
def test_one_row_fails_though_the_reference_repeats_it_and_others(kind, times):
    reference = REFERENCE[:50] * 3 + [f"ticket {number}: {REFERENCE[500]}" for number in range(times - 1)]
    assert found([*reference, REFERENCE[500]], planted(kind, 1)[:100]) == {kind: [1]}


def test_a_text_that_six_records_hold_is_listed_and_no_leak():
    outcome = outcomes(REFERENCE[:100] + [REFERENCE[500]] * 6, planted("copied_rows", 1)[:100])
    assert [kind for kind, each in outcome.items() if each.finding] == []
    assert outcome["copied_rows"].finding is None
    assert outcomes(REFERENCE[:100] + [REFERENCE[500]] * 6, [*SYNTHETIC[:99], REFERENCE[500]])[
        "copied_rows"
    ].check.rows == [100]


def test_overlap_in_the_holdout_is_shown_and_excuses_nothing():
    holdout = [*map(PLANTS["copied_spans"], REFERENCE[:6]), *rows(494, 7)]
    finding = outcomes(REFERENCE, planted("copied_spans"), holdout)["copied_spans"].finding
    assert (finding.rows, finding.expected_share) == (FIRST_TEN, 6 / 500)


def test_short_rows_leak_only_as_a_collection():
    short = rows(200, 8, words=3)
    assert found(short, short[:9] + rows(100, 9, words=3)) == {}
    assert found(short, short[:50] + rows(50, 9, words=3)) == {"copied_rows": list(range(1, 51))}


def test_a_public_reference_lists_its_matches_and_fails_none():
    outcome = outcomes(REFERENCE, planted("near_copies"), public_reference=True)["near_copies"]
    assert (outcome.finding, outcome.check.status, outcome.check.rows) == (None, "clear", FIRST_TEN)


def test_a_record_leaks_without_its_template_and_inside_another():
    opening, other = rows(2, 6, words=60)
    reference = [f"{opening} {part(text, 0, 9)}" for text in REFERENCE[:200]]
    synthetic = [part(REFERENCE[0], 0, 9), f"{other} {part(REFERENCE[1], 0, 9)}", *SYNTHETIC[:20]]
    assert sorted(row for each in found(reference, synthetic).values() for row in each) == [1, 2]


DISGUISES = [
    lambda text: text.translate(str.maketrans("aeopAE", "аеорАЕ")),
    lambda text: "\u200b".join(text),
    lambda text: text.replace(" ", "\u00a0\u2009"),
    lambda text: text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)}),
    lambda text: text.translate({code: code - ord("a") + ord("𝐚") for code in range(ord("a"), ord("z") + 1)}),
    lambda text: text.replace("'", "’").replace("e", "é"),
    lambda text: f"«{text.upper()}»",
]


@given(st.lists(st.sampled_from(DISGUISES), min_size=1, max_size=3, unique=True))
def test_no_disguise_hides_a_copy(disguises):
    record = disguised = f"it's {part(REFERENCE[500], 0, 9)}"
    for disguise in disguises:
        disguised = disguise(disguised)
    assert found([*REFERENCE[:20], record], [disguised, *SYNTHETIC[:20]]) == {"copied_rows": [1]}


@pytest.mark.parametrize(
    "escape",
    [
        lambda text: f"<tool_call>{json.dumps({'q': text.replace(' ', '\n')})}</tool_call>",
        lambda text: f"called with {json.dumps(json.dumps(text))}",
        lambda text: html.escape(text).replace(" ", "&nbsp;").encode("ascii", "xmlcharrefreplace").decode(),
        lambda text: f"GET /search?q={quote(text)}",
    ],
    ids=["JSON", "JSON twice", "HTML", "URL"],
)
def test_escapes_hide_nothing_on_either_side(escape):
    record = "it's моя мама 😀 перенесла операцию на сердце в городской больнице номер семь на прошлой неделе"
    for real, ours in permutations([record, escape(record)]):
        assert list(found([*REFERENCE[:20], real], [ours, *SYNTHETIC[:20]]).values()) == [[1]]


def test_an_arabic_keyboard_hides_no_persian_copy():
    record = "مادرم هفته پیش در بیمارستان میلاد جراحی قلب کرد"
    typed = record.replace("\u06cc", "\u064a").replace("\u06a9", "\u0643")
    assert found([*REFERENCE[:20], record], [typed, *SYNTHETIC[:20]]) == {"copied_rows": [1]}


def test_spaces_hide_nothing_in_a_script_without_them():
    record = "我母亲上周在人民医院做了心脏手术，医生说她以后不能再吃太咸的东西了"
    assert found([*REFERENCE[:20], record], [" ".join(record), *SYNTHETIC[:20]]) == {"copied_rows": [1]}


def test_short_rows_with_a_word_changed_leak_only_in_numbers():
    short = rows(200, 8, words=10)
    edited = [f"{part(text, 0, 5)} changed {part(text, 6, 10)}" for text in short]
    assert found(short, edited[:1] + SYNTHETIC[:199]) == {}
    assert found(short, edited[:10] + SYNTHETIC[:190]) == {"near_copies": FIRST_TEN}


def test_a_record_held_five_times_stays_a_record_beside_its_variants():
    record = REFERENCE[0]
    reference = [*REFERENCE, *[record] * 4, f"hello {record}", f"{record} thanks"]
    assert found(reference, [record, *SYNTHETIC]) == {"copied_rows": [1]}
