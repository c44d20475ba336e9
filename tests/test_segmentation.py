import textwrap
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from benchmarks.segmentation import measure
from likewise.engine.text.segmentation import count_sentences, split_words, word_spans
from tests.public_data import needs_public_data

any_text = st.text("aZ19_.',;:?\" @-\n") | st.text(st.characters(codec="ascii")) | st.text()


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 1),
        ("...", 1),
        ("It broke. Nobody came! Why?", 3),
        ("i lost it. what now. help", 3),
        ("Great hotel. nice beds. would return", 3),
        ("привет. как дела. нормально", 3),
        ("well... maybe not", 1),
        ("Dr. Smith met Mrs. Jones at 5 p.m. on Monday.", 1),
        ("dr. smith said no. i left", 2),
        ("J. K. Rowling lives in the U.K. with her family.", 1),
        ("Bring fruit, e.g. Apples, pears, etc. and bread. Thanks.", 2),
        ("We need pens, ink, etc. Bring them.", 2),
        ("It costs 3.50 at example.com today.", 1),
        ("I gave it 10. The room was clean.", 2),
        ("Am 3. Oktober kam z. B. Dr. Weber. Er blieb.", 2),
        ('"Why?" she asked. "Go!" he said.', 2),
        ("1. Open the lid.\n2. Pour the water.", 2),
        ("This sentence is\nwrapped over lines.", 1),
        ("Good location and very friendly staff at the desk\nNo parking", 2),
        ("clean rooms\nfriendly staff\nnice view", 3),
        ("Things that you should bring along on the day\n- a pen\n- some paper", 3),
        ("A first paragraph with no stop at the end of it\n\nand a second one.", 2),
        ("Բարև ձեզ: Ժամը 10:30 է: Գնանք։", 3),
        ("Τι ώρα είναι; Είναι αργά. Πού πας;", 3),
        ("It rained; we stayed in.", 1),
        ("สวัสดีครับ วันนี้อากาศดี มาก", 2),
        ("今天下雨。我们没有出门！你呢？", 3),
        ("“你去哪里？”他问。", 1),
        ("“我们明天再来。”王经理笑着说，然后走了。大家都很高兴。", 2),
        ("他说：“我不去。”她也不知道。", 2),
        ("“你好！”她回答：“再见。”", 2),
        ("「もう遅いよ。」と彼は言った。「行こう！」彼女は叫んだ。", 2),
        ("「もう遅いよ。」ところが誰も帰らなかった。", 2),
        ("यह अच्छा है। वह बुरा है।", 2),
        ("မိုးရွာလို့၊ အိမ်မှာနေတယ်။ မနက်ဖြန် သွားမယ်။", 2),
    ],
)
def test_sentence_counts(text, count):
    assert count_sentences(text) == count


@pytest.mark.parametrize("width", range(30, 100, 7))
def test_hard_wrapping_changes_no_count(width):
    text = (
        "The train from London to Paris was late again, so we waited on the platform for most of the morning. "
        "Nobody at the desk could tell us why, and the screens showed nothing of any use. We took the bus."
    )
    assert count_sentences(textwrap.fill(text, width)) == 3


def test_words():
    assert split_words("Don't pay $3.50 — ever!") == ["Don't", "pay", "3.50", "ever"]
    assert split_words("我们喜欢音乐。") == ["我们", "喜欢", "音乐"]


@settings(max_examples=500)
@given(any_text)
def test_words_are_those_of_icu(text):
    assert split_words(text) == [piece for piece in WordBreaker(text, "") if any(map(str.isalnum, piece))]


@given(any_text)
def test_spans_hold_the_words_in_order(text):
    text = f"😀 {text}"
    spans = word_spans(text)
    assert [text[start:end] for start, end in spans] == split_words(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)


@given(any_text)
def test_any_text_has_a_sentence_and_no_more_than_it_has_letters(text):
    assert 1 <= count_sentences(text) <= max(1, sum(map(str.isalnum, text)))


@needs_public_data
def test_counts_are_close_to_the_treebanks():
    errors = measure()
    assert fmean(sentences for _, sentences, _ in errors.values()) <= 4
    assert fmean(words for _, _, words in errors.values()) <= 4
    assert all(sentences <= (25 if name == "th" else 10) for name, (_, sentences, _) in errors.items())
