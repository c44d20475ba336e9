import csv
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from likewise.engine.evaluate import evaluate
from likewise.engine.sifting import clean
from likewise.errors import InputError
from likewise.schema.kinds import PRIVACY_KINDS
from tests.findings.privacy.rows import part, rows

REFERENCE = [*rows(59, 1, words=36), "write to kim@example.org"]
FRESH = rows(40, 2)
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("remembered_vectors")]
LOOP = "and then it goes round again " * 20


def write_lines(path, texts):
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")
    return path


def read_lines(path):
    return [json.loads(line)["text"] for line in path.read_text(encoding="utf-8").splitlines() if line]


def write_table(path, table):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(table)
    return path


def test_each_bad_row_goes_for_one_reason_and_other_columns_stay(tmp_path):
    bad = {
        "copied_rows": REFERENCE[0],
        "near_copies": f"Hello, {REFERENCE[1]}",
        "copied_spans": f"{FRESH[0]} {part(REFERENCE[2], 3, 33)}",
        "replayed_identifiers": "my address is KIM@example.org",
        "empty_rows": " ",
        "loops": LOOP,
        "repeated_rows": FRESH[0],
    }
    table = [["id", "body"], *([f"00{n}", text] for n, text in enumerate([*FRESH, *bad.values()]))]

    cleaned = clean(REFERENCE, write_table(tmp_path / "in.csv", table), tmp_path / "out.csv", synthetic_column="body")

    assert cleaned.dropped == {reason: [row] for row, reason in enumerate(bad, 41)}
    assert (cleaned.rows_read, cleaned.rows_kept) == (47, 40)
    assert (tmp_path / "out.csv").read_bytes() == write_table(tmp_path / "expected.csv", table[:41]).read_bytes()


def test_a_leak_in_any_column_goes_and_a_repeat_in_one_stays(tmp_path):
    header = ["question", "answer"]
    reference = write_table(tmp_path / "real.csv", [header, *zip(REFERENCE[:30], REFERENCE[30:], strict=True)])
    table = [header, *([text, "yes, that is so"] for text in FRESH[:20]), [FRESH[21], REFERENCE[30]]]
    synthetic = write_table(tmp_path / "in.csv", [*table, table[1]])

    cleaned = clean(reference, synthetic, tmp_path / "out.csv", column=header)

    assert cleaned.dropped == {"copied_rows": [21], "repeated_rows": [22]}


def test_a_verbatim_copy_leaves_nothing(tmp_path):
    cleaned = clean(REFERENCE, write_lines(tmp_path / "in.jsonl", REFERENCE), tmp_path / "out.jsonl")
    assert (cleaned.rows_kept, read_lines(tmp_path / "out.jsonl")) == (0, [])


@pytest.mark.parametrize("part_name", ["reference", "synthetic", "holdout"])
def test_no_input_is_overwritten_even_through_a_link(tmp_path, part_name):
    paths = {name: write_lines(tmp_path / f"{name}.jsonl", REFERENCE) for name in ("reference", "synthetic", "holdout")}
    (tmp_path / "out.jsonl").symlink_to(paths[part_name])

    with pytest.raises(InputError, match="one of the inputs"):
        clean(paths["reference"], paths["synthetic"], tmp_path / "out.jsonl", holdout=paths["holdout"])

    assert read_lines(paths[part_name]) == REFERENCE


@st.composite
def overlapping_rows(draw):
    source = draw(st.sampled_from(REFERENCE))
    lead_in = draw(st.sampled_from(["", "Hello", LOOP, *FRESH]))
    return f"{lead_in} {part(source, draw(st.integers(0, 3)), draw(st.integers(0, 36)))}"


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(overlapping_rows(), max_size=60), st.integers(0, 10), st.booleans())
def test_the_output_has_no_privacy_finding(tmp_path_factory, overlapping, own_repeats, with_holdout):
    folder = tmp_path_factory.mktemp("clean")
    reference = REFERENCE + [f"{part(text, 0, 14)} {FRESH[n]}" for n, text in enumerate(REFERENCE[:own_repeats])]
    holdout = rows(30, 3) if with_holdout else None
    synthetic = rows(10, 4) + overlapping

    cleaned = clean(reference, write_lines(folder / "in.jsonl", synthetic), folder / "out.jsonl", holdout=holdout)

    kept = read_lines(folder / "out.jsonl")
    scored = evaluate(reference, kept, holdout=holdout)
    assert [finding.kind for finding in scored.findings if finding.kind in PRIVACY_KINDS] == []
    assert kept[:10] == synthetic[:10]
    assert len(kept) == cleaned.rows_kept == len(synthetic) - sum(map(len, cleaned.dropped.values()))


def test_rows_are_not_dropped_through_a_chain_of_small_edits(tmp_path):
    words = [each.split() for each in rows(2, 5, words=8)]
    chain = [" ".join(words[0][:count] + words[1][count:]) for count in range(9)]
    edits = [f"{text} again" for text in FRESH[:20]]
    clean(rows(200, 1), write_lines(tmp_path / "in.jsonl", [*FRESH, *chain, *edits]), tmp_path / "out.jsonl")
    assert read_lines(tmp_path / "out.jsonl")[len(FRESH) :] == chain[::3]


def test_copied_turns_of_chats_go(tmp_path):
    def chats(questions, seed):
        turns = zip(questions, rows(len(questions), seed, words=30), strict=True)
        return [[{"role": "user", "content": asked}, {"role": "assistant", "content": said}] for asked, said in turns]

    questions = rows(100, 6, words=8)
    source = write_lines(tmp_path / "in.jsonl", chats([*questions[:30], *rows(70, 7, words=8)], 8))
    assert clean(chats(questions, 9), source, tmp_path / "out.jsonl").dropped == {"copied_rows": list(range(1, 31))}


def test_text_from_another_column_of_the_reference_goes(tmp_path):
    real = [{"q": asked, "a": said} for asked, said in zip(rows(60, 6), REFERENCE, strict=True)]
    table = [["q", "a"], *zip([*FRESH[1:], "ask KIM@example.org"], rows(40, 7), strict=True)]
    cleaned = clean(real, write_table(tmp_path / "in.csv", table), tmp_path / "out.csv", column=["q", "a"])
    assert cleaned.dropped == {"replayed_identifiers": [40]}


def test_a_public_reference_drops_no_match_and_lists_each(tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [REFERENCE[0], *FRESH, LOOP])
    cleaned = clean(REFERENCE, source, tmp_path / "out.jsonl", public_reference=True)
    assert (cleaned.dropped, cleaned.public_matches) == ({"loops": [42]}, {"copied_rows": [1]})


def test_a_template_that_only_the_synthetic_rows_have_makes_no_repeat_or_loop(tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [f"{LOOP} {part(text, 0, 5)}" for text in [*FRESH, FRESH[0]]])
    assert clean(REFERENCE, source, tmp_path / "out.jsonl").dropped == {"repeated_rows": [41]}


def test_repeats_stay_where_real_rows_have_as_many(tmp_path):
    source = write_lines(tmp_path / "in.jsonl", FRESH + FRESH[:3])
    assert clean(REFERENCE + REFERENCE[:5], source, tmp_path / "out.jsonl").dropped == {}
    source = write_lines(tmp_path / "in.jsonl", FRESH + FRESH[:1] * 40)
    assert clean(REFERENCE + REFERENCE[:5], source, tmp_path / "out.jsonl").rows_kept == 40


def test_a_column_that_real_rows_fill_may_not_be_empty(tmp_path):
    real = [{"q": asked, "a": said} for asked, said in zip(rows(60, 6), REFERENCE, strict=True)]
    table = [["q", "a"], *zip(FRESH, ["", *rows(39, 7)], strict=True)]
    cleaned = clean(real, write_table(tmp_path / "in.csv", table), tmp_path / "out.csv", column=["q", "a"])
    assert cleaned.dropped == {"empty_rows": [1]}


@pytest.mark.parametrize(("empty", "dropped"), [(16, 0), (38, 38)])
def test_an_optional_column_must_be_far_emptier_before_its_rows_go(tmp_path, empty, dropped):
    def table(texts, seed, empty):
        return [["text", "detail"], *zip(texts, [""] * empty + rows(len(texts) - empty, seed), strict=True)]

    sides = (
        write_table(tmp_path / "real.csv", table(REFERENCE, 3, 6)),
        write_table(tmp_path / "in.csv", table(rows(50, 2), 4, empty)),
    )
    cleaned = clean(*sides, tmp_path / "out.csv", column=["text", "detail"])
    assert len(cleaned.dropped.get("empty_rows", [])) == dropped


def test_a_tool_call_is_no_empty_reply_where_real_chats_have_them_too(tmp_path):
    def chats(seed):
        def reply(n, text):
            call = {"function": {"name": "search", "arguments": json.dumps({"query": text})}}
            return {"content": text} if n % 3 else {"content": None, "tool_calls": [call]}

        return [[{"role": "assistant", **reply(n, text)}] for n, text in enumerate(rows(30, seed))]

    source = write_lines(tmp_path / "in.jsonl", [*chats(2), [{"role": "assistant", "content": ""}]])
    assert clean(chats(1), source, tmp_path / "out.jsonl").dropped == {"empty_rows": [31]}


def test_rows_that_differ_in_another_field_of_text_are_no_repeats(tmp_path):
    inputs = [*rows(11, 5), rows(11, 5)[0]]
    table = [["id", "text", "input"], *([n, FRESH[0], each] for n, each in enumerate(inputs))]
    cleaned = clean(REFERENCE, write_table(tmp_path / "in.csv", table), tmp_path / "out.csv", synthetic_column="text")
    assert cleaned.dropped == {"repeated_rows": [12]}
