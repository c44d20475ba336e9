import json

import numpy
import pandas
import pytest

from likewise.errors import InputError
from likewise.readers import preview, read_datasets
from tests.readers.formats import LINES, ROWS, SETTINGS, TEXTS, WRITERS, as_json_lines, delimited, read

PAIRS = [{"id": number, "prompt": line, "completion": TEXTS[number]} for number, line in enumerate(LINES)]


def read_rows(rows, **options):
    return read(as_json_lines(rows), "rows.jsonl", **options)


@pytest.mark.parametrize("name", ["prompt", "completion", "Bewertung", "评论"])
def test_the_obvious_column_is_taken_whatever_its_name(name):
    rows = [{"hotel_name": f"The Grand Old Inn {row['id']}", name: row["text"], "label": row["label"]} for row in ROWS]
    assert read_rows(rows).column == name


def test_two_plausible_columns_are_listed():
    with pytest.raises(InputError, match=r"\('prompt', 'completion'\); choose with --column"):
        read_rows(PAIRS)
    found = preview(PAIRS, SETTINGS)
    assert (found.columns, found.text_column) == (["id", "prompt", "completion"], None)


def test_a_generator_that_gave_nothing_is_not_scored_on_its_prompts():
    with pytest.raises(InputError, match="more than one column"):
        read_rows([row | {"completion": None} for row in PAIRS])


def test_each_chosen_column_gives_a_dataset():
    datasets = read_datasets(PAIRS, columns=[" Completion", "prompt"], settings=SETTINGS)
    assert [(dataset.column, dataset.texts) for dataset in datasets] == [("completion", TEXTS), ("prompt", LINES)]


def test_columns_without_a_header_are_chosen_by_number():
    assert read(delimited(zip(LINES, TEXTS, strict=True)), columns=["2"]).texts == TEXTS


def test_an_absent_column_lists_those_there_are():
    with pytest.raises(InputError, match=r"rows\.jsonl has no column 'body'; its columns are 'id', 'text', 'label'\."):
        read_rows(ROWS, columns=["body"])


def test_a_field_may_first_appear_late():
    dataset = read_rows([{"id": 0}] * 500 + ROWS, columns=["text"])
    assert (dataset.texts, dataset.missing_count, dataset.column_count) == (TEXTS, 500, 3)


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.parquet"])
def test_nested_fields_are_columns(name):
    dataset = read(WRITERS[name]([{"id": 1, "reply": {"text": text, "tokens": 5}} for text in TEXTS]), name)
    assert (dataset.column, dataset.texts) == ("reply.text", TEXTS)


def test_null_and_blank_values_are_missing():
    dataset = read(json.dumps(["ok then", None, float("nan"), "", " ", *TEXTS]), "rows.json")
    assert (dataset.missing_count, dataset.texts) == (4, ["ok then", *TEXTS])


def test_the_missing_values_of_pandas_are_missing():
    frame = pandas.DataFrame({"text": pandas.Series([pandas.NA, pandas.NaT, float("nan"), None, *TEXTS], dtype=object)})
    assert read_datasets(frame, settings=SETTINGS)[0].texts == TEXTS


@pytest.mark.parametrize("name", WRITERS)
def test_a_column_that_is_all_null_is_an_error(name):
    with pytest.raises(InputError, match="no text in column 'text': every row is null or empty"):
        read(WRITERS[name]([row | {"text": None} for row in ROWS]), name)


@pytest.mark.parametrize("name", WRITERS)
def test_half_the_rows_null_are_counted(name):
    dataset = read(WRITERS[name]([{"text": text} for line in LINES for text in (None, line)]), name)
    assert (dataset.row_count, dataset.missing_count) == (24, 12)


def test_texts_are_normalised_and_odd_values_are_text():
    odd = ["pin\0code", "lone \ud83d half", " cafe\u0301\r\nbar\r", 42, 2.5, True, ["two", "parts"]]
    assert read_rows([{"text": value} for value in [*odd, *TEXTS]]).texts[: len(odd)] == [
        *("pin\0code", "lone \ufffd half", "café\nbar", "42", "2.5", "true", "two\nparts")
    ]


def test_a_very_long_number_is_text():
    assert read(b'{"text": ' + b"7" * 9000 + b"}\n" + as_json_lines(ROWS), "rows.jsonl").texts[0] == "7" * 9000


def test_labels_agree_across_formats():
    labels = [1, 1.0, "1", " 1.0", True, "TRUE", None, "", 1.5, "007", "a", "A"]
    dataset = read_rows([row | {"label": label} for row, label in zip(ROWS, labels, strict=True)], label_column="Label")
    assert dataset.labels == ["1", "1", "1", "1", "true", "true", None, None, "1.5", "007", "a", "A"]


def chat(line):
    return [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": line},
        {"role": "assistant", "content": None},
        {"role": "assistant", "content": "Sorry."},
    ]


CHATS = {
    "messages.jsonl": as_json_lines({"id": 1, "messages": chat(line)} for line in LINES),
    "bare.jsonl": as_json_lines(map(chat, LINES)),
    "messages.parquet": WRITERS["rows.parquet"]([{"messages": chat(line)} for line in LINES]),
    "messages.csv": delimited([["id", "messages"], *([1, json.dumps(chat(line))] for line in LINES)]),
    "sharegpt.jsonl": as_json_lines(
        {"conversations": [{"from": "human", "value": line}, {"from": "gpt", "value": "Sorry."}]} for line in LINES
    ),
    "parts.jsonl": as_json_lines(
        [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": line}]}, chat(line)[-1]]
        for line in LINES
    ),
}


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_is_its_turns_without_the_system(name):
    assert read(CHATS[name], name).texts == [f"{line}\n\nSorry." for line in LINES]
    assert read(CHATS[name], name, role="User").texts == LINES
    with pytest.raises(InputError, match="no turn by the role 'critic'"):
        read(CHATS[name], name, role="critic")


@pytest.mark.parametrize("columns", [[], ["text"]])
def test_texts_used_as_keys_are_neither_scored_nor_quoted(columns):
    with pytest.raises(InputError, match="no field in common") as refusal:
        read_datasets([{line: "a label of some words"} for line in LINES], columns=columns, settings=SETTINGS)
    assert LINES[0] not in str(refusal.value)


def test_a_column_name_that_looks_like_a_row_is_not_quoted():
    frame = pandas.DataFrame({"ada@example.org": LINES, "My card was stolen.": LINES, "Why did you call?": LINES})
    with pytest.raises(InputError, match=r"\('Why did you call\?', 2 not shown\)"):
        read_datasets(frame, settings=SETTINGS)


@pytest.mark.parametrize("holder", [list, numpy.array])
def test_chats_that_pandas_saved_as_csv_are_chats(holder):
    turns = [[("system", "Be brief."), ("user", line), ("assistant", "It's on\nits way")] for line in LINES]
    chats = [holder([{"role": role, "content": said} for role, said in chat]) for chat in turns]
    content = pandas.DataFrame({"messages": chats}).to_csv()
    assert read(content, role="user").texts == LINES
    assert read(content).turns(0) == [LINES[0], "It's on\nits way"]


def test_neither_an_id_nor_a_title_is_taken_for_the_text():
    assert read_rows([{"conv": f"conv_{n}", "turns": [line, line]} for n, line in enumerate(LINES)]).column == "turns"
    with pytest.raises(InputError, match="more than one column"):
        read_rows([{"title": line, "paragraphs": [line, line]} for line in LINES])
    with pytest.raises(InputError, match="no column of text"):
        read_rows([{"uid": f"row_{number}", "reply": None} for number in range(12)])
