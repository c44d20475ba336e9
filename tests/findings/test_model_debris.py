"""The generator's leavings are named and dropped, and rows that only look like them are not. All are model-written."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewise
from likewise.engine.findings.quality.model_debris import find_debris
from likewise.engine.findings.support.debris_signs import Sort
from tests.findings.invented import corpus_of, diagnose_texts, kinds_of, rows, shown_by_default
from tests.texts import EXAMPLES, example_texts

REAL, FRESH = rows(60, 1), rows(60, 2)
DEBRIS = {
    Sort.REFUSAL: [
        "I'm sorry, but as an AI language model I cannot write a complaint.",
        "I’m sorry, but I can’t help with that.",
        "I cannot create content that misleads customers.",
        "Es tut mir leid, aber dabei kann ich nicht helfen.",
        "Lo siento, pero no puedo ayudar con eso.",
        "Je suis désolé, mais je ne peux pas répondre à cette demande.",
        "Извините, но я не могу помочь с этим.",
        "抱歉，我无法满足这个请求。",
        "作为一个AI语言模型，我没有住过酒店。",
        "申し訳ありませんが、そのリクエストにはお応えできません。",
    ],
    Sort.ERROR: [
        "It looks like your message is empty. How can I help?",
        "Error: rate limit exceeded",
        '{"error": {"type": "overloaded"}}',
        "Parece que tu mensaje está vacío.",
    ],
    Sort.PLACEHOLDER: [
        "N/A",
        "{{customer_message}}",
        "Dear {{ name }}, hello.",
        "Regards, [Your Name]",
        "<new headline 1>",
    ],
    Sort.TOKEN: ["Where is my box?<|im_end|>", "[INST] Say hello", "Wo ist meine Box?</s>", "f('x')<|endoftext|>"],
    Sort.SCAFFOLD: [
        "My eggs were cracked.\n\n###\n7. Instruction: Ask about a refund.\n7. Output:",
        "### Response: It was late.",
        "It was late.\n\nHuman: Write another.",
        "房间很干净。\n指令：再写一条",
    ],
}
LOOKALIKES = [
    "I'm sorry, but I can't log in.",
    "I can't help thinking that the box was old.",
    "I cannot provide my passport until Monday.",
    "As an AI researcher, I travel a lot.",
    "The app says internal server error whenever I pay.",
    "Cooking instruction: none in the box.",
    "See [your account](/account) and row[name].",
    "def greet(name):\n    return f'Hello {name}, {{you}}'",
    "The set is \\frac{abc}{def}.\nAnswer: 18",
    "We counted αβ T cells.",
    "Leider kann ich mich nicht anmelden.",
]


def found(added, real=REAL):
    marks = find_debris(corpus_of([*added, *FRESH]), [corpus_of(real)]).marks
    return {index: mark.sign.sort for index, mark in marks.items()}


@pytest.mark.parametrize(("sort", "text"), [(sort, text) for sort, texts in DEBRIS.items() for text in texts])
def test_one_row_is_enough_unless_a_real_row_has_the_same(sort, text):
    assert found([text]) == {0: sort}
    assert found([text], [*REAL, text]) == {}


@pytest.mark.parametrize("text", LOOKALIKES)
def test_what_people_write_is_no_debris_however_often(text):
    assert found([text] * 10) == {}


@pytest.mark.parametrize(
    "text",
    [
        "The price 下调 again.",
        "Your review here",
        "Ask <Name of Cook>.",
        "Meet me on [date].",
        "It was late.\nOutput: a reply",
        "Here are five messages:",
    ],
)
def test_a_doubtful_sign_takes_three_rows_or_a_sure_one_beside_it(text):
    assert found([text] * 2) == {}
    assert set(found([text] * 3)) == {0, 1, 2}
    assert set(found([text, "N/A"])) == {0, 1}


def test_doubtful_signs_of_different_sorts_do_not_add_up():
    assert found(["In Chinese it is 下雨了.", "In Arabic it is مطر.", "User: Hello there."]) == {}


def test_a_real_token_excuses_only_itself():
    assert set(found(["<think>Hm.</think> Yes.", "Yes.<|eot_id|>"], [*REAL, "<think>So.</think> No."])) == {1}


def test_a_sign_that_real_rows_seldom_show_counts_when_it_is_everywhere():
    assert len(found([f"{text}</s>" for text in rows(60, 3)], [*REAL, "Odd.</s>"])) == 60


def test_many_rows_in_another_script_are_a_language_and_not_debris():
    assert found([f"第{number}号房间很干净，有WiFi。" for number in range(10)]) == {}


def test_plain_latin_words_are_stray_in_another_script_but_names_are_not():
    real = [f"Номер {number} был чистым." for number in range(40)]
    ours = [*["Номер был really чистым."] * 3, *["Был WiFi, см. example.com"] * 3, *real[:30]]
    assert set(find_debris(corpus_of(ours), [corpus_of(real)]).marks) == {0, 1, 2}


def test_many_equal_refusals_are_debris_and_not_repeats_and_no_row_is_quoted():
    diagnosis = diagnose_texts(rows(200, 1), ["I cannot fulfill this request."] * 30 + rows(170, 2))
    assert kinds_of(diagnosis) == ["model_debris"]
    assert "fulfill" not in shown_by_default(diagnosis)


pieces = st.sampled_from([*(text for texts in DEBRIS.values() for text in texts), *LOOKALIKES, *FRESH[:10], "下调"])
files = st.lists(st.lists(pieces, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=12)


@given(files, files)
def test_real_rows_are_never_debris_and_marks_lie_inside_their_rows(ours, real):
    assert not find_debris(corpus_of(real), [corpus_of(real[::-1])]).marks
    for index, mark in find_debris(corpus_of(ours), [corpus_of(real)]).marks.items():
        assert 0 <= mark.span[0] < mark.span[1] <= len(ours[index])


@pytest.mark.slow
@pytest.mark.usefixtures("remembered_vectors")
def test_six_rows_of_debris_in_the_example_are_named_and_dropped(tmp_path):
    added = [texts[0] for texts in DEBRIS.values()] + ["{{customer_message}}"]
    synthetic, reference = tmp_path / "run.jsonl", EXAMPLES / "reference.csv"
    synthetic.write_text("".join(json.dumps({"text": text}) + "\n" for text in example_texts("run-3") + added))
    expected = {"model_debris": list(range(121, 127))}
    assert {each.kind: each.rows for each in likewise.evaluate(reference, synthetic).findings} == expected
    assert likewise.clean(reference, synthetic, tmp_path / "cleaned.jsonl").dropped == expected


@pytest.mark.slow
@pytest.mark.usefixtures("remembered_vectors")
def test_a_refusal_in_a_later_turn_is_dropped_unless_real_chats_refuse_too(tmp_path):
    def chats(texts, last):
        turns = zip(texts[:20], [*texts[20:39], last], strict=True)
        return [{"messages": [{"role": "user", "content": q}, {"role": "assistant", "content": a}]} for q, a in turns]

    synthetic, real = tmp_path / "run.json", example_texts("reference")
    synthetic.write_text(json.dumps(chats(example_texts("run-3"), "Sorry, I can't assist with that.")))
    assert likewise.clean(chats(real, real[40]), synthetic, tmp_path / "a.json").dropped == {"model_debris": [20]}
    assert likewise.clean(chats(real, "I must decline this one."), synthetic, tmp_path / "b.json").dropped == {}
