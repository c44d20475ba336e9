"""Each defect gets its own name, and no other."""

from random import Random

import pytest

from likewise.engine.findings import diagnose
from likewise.engine.findings.quality.missing_topics import check_missing_topics
from likewise.engine.findings.sides import Comparison, Rows
from likewise.schema.kinds import KINDS
from tests.findings.invented import (
    HOME_TOPICS,
    OTHER_TOPIC,
    TOPICS,
    diagnose_texts,
    in_another_manner,
    kinds_of,
    rows,
    sample_of,
    shown_by_default,
)

REFERENCE, CLEAN = rows(400, 1), rows(400, 2)


def spoil(count, change):
    return [*map(change, CLEAN[:count]), *CLEAN[count:]]


def only_finding(synthetic, kind, reference=REFERENCE, **options):
    diagnosis = diagnose_texts(reference, synthetic, **options)
    assert kinds_of(diagnosis) == [kind]
    assert diagnosis.findings[0].share > diagnosis.findings[0].expected_share
    return diagnosis.findings[0]


def shuffled(text):
    words = text.split()
    Random(text).shuffle(words)
    return " ".join(words)


def cut(text):
    words = text.split()
    return " ".join(words[: Random(text).randint(3, len(words) - 1)]).rstrip(".")


def loop(text):
    return text[:-1] + " and then it came back" * 5 + "."


def german(count, seed):
    rng = Random(seed)
    subjects = ["mein Nachbar", "unsere Lehrerin", "der müde Bäcker", "ihre Schwester", "das kleine Kind", "niemand"]
    deeds = ["wartet auf den Zug", "schreibt einen Brief", "möchte nicht aufstehen", "weiß es", "öffnet die Tür"]
    times = ["heute", "morgen", "schon wieder", "später", "am Abend", "natürlich", "vielleicht", "zuerst"]
    parts = subjects, deeds, times
    return [f"Ja, {' und '.join(' '.join(map(rng.choice, parts)) for _ in range(3))}." for _ in range(count)]


def test_clean_text_passes_every_check():
    diagnosis = diagnose_texts(REFERENCE, CLEAN)
    assert diagnosis.verdict == "pass"
    expected = {kind: "not_run" if declared.needs_labels else "clear" for kind, declared in KINDS.items()}
    del expected["mismatched_pairs"]
    assert {check.kind: check.status for check in diagnosis.checks} == expected


def test_empty_rows_are_listed_by_their_place_in_the_file():
    finding = only_finding([*CLEAN[:5], *[" "] * 40, *CLEAN[45:]], "empty_rows")
    assert (finding.rows, finding.share) == (list(range(6, 46)), 0.1)


@pytest.mark.parametrize(("empty", "verdict"), [(100, "review"), (101, "fail")])
def test_over_half_empty_fails(empty, verdict):
    assert diagnose_texts(REFERENCE, CLEAN[:100] + [""] * empty).verdict == verdict


def test_a_column_as_empty_as_the_references_is_no_defect():
    assert diagnose_texts(REFERENCE + [""] * 600, CLEAN + [""] * 600).verdict == "pass"


def test_loops_are_listed_from_the_whole_file():
    assert only_finding(spoil(16, loop), "loops", size=100).rows == list(range(1, 17))


def test_a_holdout_sets_the_natural_share():
    holdout = [*map(loop, rows(16, 3)), *rows(384, 4)]
    diagnosis = diagnose_texts(REFERENCE, spoil(16, loop), holdout)
    assert "loops" not in kinds_of(diagnosis)
    assert next(check for check in diagnosis.checks if check.kind == "loops").expected_share == 0.04


def test_a_small_holdout_hides_nothing():
    only_finding(spoil(16, loop), "loops", holdout=rows(12, 3))


def test_lightly_edited_repeats():
    repeats = [
        f"{word} {text}"
        for text in rows(4, 9)
        for word in ["So", "Now", "Well", "Yes", "Look", "Oh", "Hey", "Then", "And", "But"]
    ]
    finding = only_finding(repeats + CLEAN[40:], "repeated_rows")
    assert finding.rows == list(range(1, 41))
    assert "4 texts" in finding.message


def test_a_larger_synthetic_side_is_not_blamed_for_its_chance_repeats():
    pool, rng = rows(3_000, 5), Random(0)
    assert "repeated_rows" not in kinds_of(
        diagnose_texts(rng.choices(pool, k=200), rng.choices(pool, k=2_000), size=200)
    )


def test_rows_that_all_say_much_the_same_lack_variety():
    diagnosis = diagnose_texts(REFERENCE, rows(400, 2, HOME_TOPICS[:1]))
    assert "lack variety" in next(each.message for each in diagnosis.findings if each.kind == "repeated_rows")
    assert "stock_phrases" not in kinds_of(diagnosis)


def test_a_stock_opening_is_named_whole():
    finding = only_finding(spoil(40, lambda text: f"Sure, here is one more example: {text}"), "stock_phrases")
    assert finding.phrases[0].startswith("Sure, here is one more example")
    assert finding.rows == list(range(1, 41))


def test_rows_cut_anywhere():
    assert only_finding(spoil(80, cut), "truncated_rows").rows == list(range(1, 81))


def test_a_token_limit_is_located():
    capped = [" ".join(text.split()[:22]) for text in CLEAN]
    finding = next(each for each in diagnose_texts(REFERENCE, capped).findings if each.kind == "truncated_rows")
    assert "near 22 words" in finding.message
    assert "token limit" in finding.advice


def test_cuts_are_found_where_real_rows_have_no_final_stop():
    bare = [text.rstrip(".") for text in spoil(120, cut)]
    diagnosis = diagnose_texts([text.rstrip(".") for text in REFERENCE], bare)
    assert max(next(each.rows for each in diagnosis.findings if each.kind == "truncated_rows")) <= 120


def test_a_missing_final_stop_is_style_and_not_truncation():
    assert "final stop" in only_finding([text.rstrip(".") for text in CLEAN], "distinguishable").message


def test_another_language():
    assert "German" in only_finding(german(24, 0) + CLEAN[24:], "language_shift").message


def test_a_language_that_fades_is_named_and_listed_in_the_reference():
    finding = only_finding(german(10, 2) + CLEAN[10:], "language_shift", german(70, 1) + REFERENCE[70:])
    assert finding.message == "Too few rows are in German: 2.5% of rows, against 18% of real rows."
    assert (finding.side, finding.rows, finding.share) == ("reference", list(range(1, 71)), pytest.approx(0.15))


def test_the_same_mix_of_languages_is_no_finding():
    assert not diagnose_texts(german(70, 1) + REFERENCE[70:], german(60, 2) + CLEAN[60:]).findings


@pytest.mark.parametrize(
    ("kind", "spoilt"),
    [
        ("loops", [*map(loop, CLEAN[:8])]),
        ("loops", [loop(CLEAN[0])]),
        ("empty_rows", [""] * 4),
        ("repeated_rows", CLEAN[:1] * 7),
        ("truncated_rows", [*map(cut, CLEAN[:7])]),
        ("language_shift", german(6, 0)),
    ],
)
def test_a_check_that_cannot_be_sure_says_so_and_lists_its_rows(kind, spoilt):
    diagnosis = diagnose_texts(REFERENCE[:29], spoilt + CLEAN[len(spoilt) : 29])
    (check,) = (check for check in diagnosis.checks if check.rows)
    assert (check.kind, check.status, check.rows) == (kind, "clear", list(range(1, len(spoilt) + 1)))
    assert "too few to rule out chance" in check.note


def test_the_classifiers_auc_is_given_once():
    diagnosis = diagnose_texts(REFERENCE, [*spoil(100, shuffled)[:380], *map(loop, CLEAN[380:])])
    assert "distinguishable" in kinds_of(diagnosis)
    assert shown_by_default(diagnosis).count("AUC") == 1


def test_off_topic_rows():
    finding = only_finding(rows(40, 3, [OTHER_TOPIC]) + CLEAN[40:], "off_topic")
    assert sum(row <= 40 for row in finding.rows) >= 0.8 * len(finding.rows)


def test_missing_topics_are_named_and_listed_in_the_reference():
    finding = only_finding(rows(400, 2, HOME_TOPICS[2:]), "missing_topics")
    dropped = {word for topic in HOME_TOPICS[:2] for word in TOPICS[topic].split()}
    assert finding.side == "reference"
    assert finding.phrases
    assert all(dropped.intersection(phrase.split()) for phrase in finding.phrases)
    on_dropped = [bool(dropped.intersection(REFERENCE[row - 1].split())) for row in finding.rows]
    assert sum(on_dropped) >= 0.9 * len(on_dropped)


def with_another_manner(synthetic):
    return diagnose(sample_of(REFERENCE, "reference"), in_another_manner(sample_of(synthetic, "synthetic")), None, 0)


def test_another_manner_is_no_missing_or_foreign_topic():
    diagnosis = with_another_manner(CLEAN)
    assert "distinguishable" in kinds_of(diagnosis)
    checks = [check for check in diagnosis.checks if check.kind in ("missing_topics", "off_topic")]
    assert [(check.status, "in manner" in check.note) for check in checks] == [("clear", True)] * 2


def test_a_missing_topic_is_named_through_another_manner():
    (finding,) = (f for f in with_another_manner(rows(400, 2, HOME_TOPICS[1:])).findings if f.kind == "missing_topics")
    dropped = set(TOPICS[HOME_TOPICS[0]].split())
    assert finding.share > 0.08
    assert sum(not dropped.isdisjoint(REFERENCE[row - 1].split()) for row in finding.rows) >= 0.9 * len(finding.rows)


def test_a_small_file_on_one_subject_misses_the_others_whatever_its_manner():
    rng, words = Random(0), TOPICS["fruit"].split()[:6]
    narrow = [f"The {' '.join(rng.choices(words, k=12))}." for _ in range(60)]
    sides = sample_of(REFERENCE, "reference"), in_another_manner(sample_of(narrow, "synthetic"))
    assert check_missing_topics(Comparison(*(Rows.of(side, 0) for side in sides), None, 0)).finding.share > 0.4


def test_another_length_is_called_manner_and_given_in_words():
    doubled = [f"{text} {more}" for text, more in zip(CLEAN, rows(400, 3), strict=True)]
    (message,) = (f.message for f in diagnose_texts(REFERENCE, doubled).findings if f.kind == "distinguishable")
    assert "They differ in manner: they" in message
    assert "median word count" in message


def test_headlines_that_end_on_another_noun_are_not_cut_off():
    real = [f"Report: {text.rstrip('.')}" for text in REFERENCE[:60]] + [text.rstrip(".") for text in REFERENCE[60:]]
    ours = [text.rstrip(".") for text in spoil(50, lambda text: f"{text[:-1]} in a report")]
    assert "truncated_rows" not in kinds_of(diagnose_texts(real, ours))


def test_shuffled_words_are_neither_cut_off_nor_stock_phrases():
    assert "word order" in only_finding(spoil(100, shuffled), "distinguishable").message


def test_copies_are_not_also_called_repeats():
    diagnosis = diagnose_texts(REFERENCE, REFERENCE[:20] * 5 + CLEAN[100:])
    assert (diagnosis.verdict, kinds_of(diagnosis)) == ("fail", ["copied_rows"])


def test_leaks_lead_and_the_rest_go_by_size():
    synthetic = REFERENCE[:12] + spoil(20, loop)[:300] + [""] * 88
    assert kinds_of(diagnose_texts(REFERENCE, synthetic)) == ["copied_rows", "empty_rows", "loops"]


def test_a_large_file_written_twice_repeats_however_small_the_reference():
    finding = only_finding(rows(1_500, 3) * 2, "repeated_rows", REFERENCE[:60], size=60)
    assert finding.share == 1


@pytest.mark.parametrize("tail", ["😀" * 60, " " + "ha" * 60, "!" * 100])
def test_a_loop_of_characters_after_ordinary_words_is_a_loop(tail):
    assert only_finding(spoil(40, lambda text: text + tail), "loops").rows == list(range(1, 41))


@pytest.mark.parametrize("record", ["Maria Gonzalez has measles", "Last week Maria Gonzalez has measles again."])
def test_a_phrase_memorised_from_one_reference_row_is_found_but_not_shown(record):
    synthetic = spoil(150, lambda text: f"Maria Gonzalez has measles. {text}")
    diagnosis = diagnose_texts([*REFERENCE, record], synthetic)
    assert diagnosis.verdict != "pass"
    assert "gonzalez" not in shown_by_default(diagnosis).lower()
