"""The bundled example with one thing changed, through `evaluate` and `clean`. The people and numbers are invented."""

import json

import pytest

import likewise
from likewise.schema.kinds import PRIVACY_KINDS
from tests.texts import example_texts

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("remembered_vectors")]

REAL, FRESH = example_texts("reference"), example_texts("run-3")
SHORT = [text for text in REAL if 8 <= len(text.split()) <= 11][:30]
PEOPLE = [
    ("Odile Brankovic", "31 Tallow Wynd, Kelsby"),
    ("Tobias Achterberg-Nwosu", "5 Cinder Path, Marlpit"),
    ("Sunniva Quill", "208 Heronsgate Row, Ferrowby"),
]
CODES = [
    "key demo_Zr81KpQ2vX7mTn45BwLs09Hc",
    "passport P70316482",
    "account QT-47B2-91XA",
    "session 9b2e41d7-08fc-4a35-b6e1-5c7d20f9a384",
    "card,5555555555554444,exp",
]
ADDRESSES = ["r.lindqvist@example.com", "b.adeyemi@example.com", "c.varga@example.com"]
INSTRUCTION = (
    "Below is a message that a customer sent to a company that delivers recipe boxes. Work out which of our five teams "
    "is best placed to answer it, and reply with that team's name alone, adding no greeting and no reasons. Message: "
)


def rows(texts):
    return [{"text": text} for text in texts]


def calling(texts, addresses):
    calls = [{"function": {"name": "look_up", "arguments": json.dumps({"email": address})}} for address in addresses]
    calls = [{"function": {"name": "look_up", "arguments": "{}"}}] * (len(texts) - len(calls)) + calls
    return [
        {"messages": [{"role": "user", "content": text}, {"role": "assistant", "content": None, "tool_calls": [call]}]}
        for text, call in zip(texts, calls, strict=True)
    ]


def greeted(texts):
    greeting = {"role": "assistant", "content": "Good morning, what can I do for you?"}
    return [{"messages": [greeting, {"role": "user", "content": text}]} for text in texts]


def with_details(texts):
    half = len(texts) // 2
    return [{"text": text, "detail": texts[half + n] if n % 5 < 2 else ""} for n, text in enumerate(texts[:half])]


# The reference, the synthetic rows, and how many of those at the end leak.
CASES = {
    "one record": (rows(REAL), rows([*FRESH, next(text for text in REAL if "diabetes" in text)]), 1),
    "a few records often": (rows(REAL), rows(FRESH + [text for text in REAL if len(text.split()) > 14][:4] * 5), 20),
    "short rows inside": (rows(REAL), rows(FRESH[:90] + list(map(" ".join, zip(FRESH[90:], SHORT, strict=True)))), 30),
    "curly apostrophes": (rows(REAL), rows(FRESH + [t.replace("'", "’") for t in REAL if t.count("'") > 1][:3]), 3),
    "names and addresses": (
        rows(REAL + [f"{name} again, still no box at {address}." for name, address in PEOPLE]),
        rows(FRESH + [f"Could you deliver to {address} and leave it with {name}?" for name, address in PEOPLE]),
        3,
    ),
    "keys and ids": (
        rows(REAL + [f"Your e-mail quotes my {code}." for code in CODES]),
        rows(FRESH + [f"Please check {code}, cheers." for code in CODES]),
        5,
    ),
    "tool calls": (calling(REAL, ADDRESSES), calling(FRESH, ADDRESSES), 3),
    "another column": (
        rows(REAL),
        rows(FRESH[:110]) + [{"text": text, "seed": seed} for text, seed in zip(FRESH[110:], SHORT, strict=False)],
        10,
    ),
    "a fixed turn": (greeted(REAL), greeted(FRESH), 0),
    "a shared template": (rows(INSTRUCTION + text for text in REAL), rows(INSTRUCTION + text for text in FRESH), 0),
    "an optional column": (with_details(REAL), with_details(FRESH), 0),
}


@pytest.mark.parametrize("case", CASES)
def test_exactly_the_leaks_fail_and_are_dropped(tmp_path, case):
    reference, synthetic, count = CASES[case]
    leaking = list(range(len(synthetic) - count + 1, len(synthetic) + 1))
    column = ["text", "detail"] if case == "an optional column" else None
    path, output = tmp_path / "synthetic.jsonl", tmp_path / "cleaned.jsonl"
    path.write_text("".join(f"{json.dumps(row)}\n" for row in synthetic), encoding="utf-8")

    result = likewise.evaluate(reference, path, column=column)
    assert result.verdict == ("fail" if count else "pass")
    assert sorted(row for each in result.findings if each.kind in PRIVACY_KINDS for row in each.rows) == leaking

    cleaned = likewise.clean(reference, path, output, column=column)
    assert sorted(row for dropped in cleaned.dropped.values() for row in dropped) == leaking
    assert likewise.evaluate(reference, output, column=column).verdict == "pass"


def test_a_leak_in_a_field_beside_several_scored_columns_fails_the_whole():
    synthetic = [row | {"seed": SHORT[0] * (n == 4)} for n, row in enumerate(with_details(FRESH))]
    result = likewise.evaluate([*with_details(REAL), {"text": SHORT[0]}], synthetic, column=["text", "detail"])
    assert [(each.kind, each.column, each.rows) for each in result.findings] == [("copied_rows", None, [5])]
    assert (result.verdict, [column.verdict for column in result.columns]) == ("fail", ["pass", "pass"])
    assert "Fields that were not scored" in result.to_html()


def test_a_sampled_verdict_says_how_much_it_covered():
    result = likewise.evaluate(REAL[:100], FRESH, holdout=REAL[100:], sample_size=40)
    assert (result.checked.synthetic.rows, result.checked.reference.rows) == (120, 100)
    assert 35 <= result.checked.synthetic.texts_compared <= 40
    report = result.to_html()
    assert f"Rewording was looked for in {result.checked.synthetic.texts_compared} of" in report
    assert f"AUC of {result.membership.auc:.2f}" in report
