import io
import json
import re

import numpy
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.readers import read_datasets
from likewise.readers.printed import parse_printed
from tests.readers.formats import LINES, ROWS, SETTINGS, TEXTS, WRITERS, as_json_lines, as_parquet, delimited, read

REPLY = 'It\'s on its way: "soon",\nwe hope'
CALL = {"type": "function_call", "call_id": "c1", "name": "track", "arguments": '{"parcel": 7}'}
THOUGHT = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Let me see."}]}


def turns(line, speaker="role", content="content", user="user"):
    return [{speaker: user, content: line}, {speaker: "assistant", content: REPLY}]


def in_parts(line):
    return [{"content": [{"text": turn["content"], "type": "text"}], "role": turn["role"]} for turn in turns(line)]


def maps():
    kind = pyarrow.list_(pyarrow.map_(pyarrow.string(), pyarrow.string()))
    return pyarrow.table({"messages": pyarrow.array([turns(line) for line in LINES], kind)})


def turns_as_json():
    return pyarrow.table({"messages": [list(map(json.dumps, turns(line))) for line in LINES]})


def lines_of(chat):
    return as_json_lines({"messages": chat(line)} for line in LINES)


def as_duckdb_prints(line):
    reply = REPLY.replace("'", "\\'")
    return f"[{{'role': user, 'content': {line}, 'name': NULL}}, {{'role': assistant, 'content': '{reply}'}}]"


CHATS = {
    "tool call": lambda: lines_of(lambda line: [THOUGHT, turns(line)[0], CALL, None, turns(line)[1]]),
    "keyed message": lambda: lines_of(lambda line: turns(line, content="message")),
    "keyed anyhow": lambda: lines_of(lambda line: [{"id": "a" * 99} | t for t in turns(line, "sender", "utterance")]),
    "typed": lambda: lines_of(lambda line: turns(line, "type", user="human")),
    "wrapped": lambda: lines_of(lambda line: [{"id": 1, "message": turn} for turn in turns(line)]),
    "langchain": lambda: lines_of(
        lambda line: [{"type": "human", "data": {"content": line}}, {"type": "ai", "data": {"content": REPLY}}]
    ),
    "gemini": lambda: lines_of(
        lambda line: [
            {"role": "user", "parts": [{"text": line}]},
            {"role": "model", "parts": [{"text": "Let me see.", "thought": True}, {"text": REPLY}]},
        ]
    ),
    "bare turn": lambda: lines_of(lambda line: [turns(line)[0], REPLY]),
    "turns as JSON": lambda: as_parquet(turns_as_json()),
    "turns as JSON through pandas": lambda: turns_as_json().to_pandas().to_csv(),
    "turns as JSON in JSON": lambda: lines_of(lambda line: json.dumps(list(map(json.dumps, turns(line))))),
    "duckdb maps": lambda: delimited(
        [["id", "messages"], *([1, re.sub(r"'(\w+)': ", r"\1=", as_duckdb_prints(line))] for line in LINES)]
    ),
    "maps": lambda: as_parquet(maps()),
    "maps through pandas": lambda: maps().to_pandas().to_csv(),
    "arrays through pandas": lambda: pyarrow.table({"messages": list(map(in_parts, LINES))}).to_pandas().to_csv(),
    "duckdb": lambda: delimited([["id", "messages"], *([1, as_duckdb_prints(line)] for line in LINES)]),
    "encoded twice": lambda: as_json_lines(json.dumps({"id": 1, "messages": turns(line)}) for line in LINES),
}


@pytest.mark.parametrize("shape", CHATS)
def test_roles_are_kept_out_of_the_text_and_can_be_chosen(shape):
    content = CHATS[shape]()
    assert read(content, "rows").texts == [f"{line}\n\n{REPLY}" for line in LINES]
    dataset = read(content, "rows", role="user")
    assert dataset.texts == LINES
    assert REPLY in dataset.all_contents().texts


@pytest.mark.parametrize("load", [pandas.read_parquet, polars.read_parquet, pyarrow.parquet.read_table])
def test_frames_of_maps_are_chats(load):
    assert read_datasets(load(io.BytesIO(as_parquet(maps()))), role="user", settings=SETTINGS)[0].texts == LINES


def test_rows_encoded_twice_have_columns_but_a_stray_object_is_text():
    assert read(as_json_lines(map(json.dumps, ROWS)), "rows.jsonl", label_column="label").texts == TEXTS
    assert read(as_json_lines(['{"a": 1}', *LINES]), "rows.jsonl").texts == ['{"a": 1}', *LINES]


def as_arrays(value):
    if isinstance(value, list):
        array = numpy.empty(len(value), object)
        for place, item in enumerate(value):
            array[place] = as_arrays(item)
        return array
    return {key: as_arrays(item) for key, item in value.items()} if isinstance(value, dict) else value


@given(st.recursive(st.none() | st.text(), lambda v: st.lists(v) | st.dictionaries(st.text(), v), max_leaves=6))
def test_what_python_and_numpy_print_is_read_back(value):
    assert parse_printed(repr(value)) == value
    assert parse_printed(str(as_arrays([{"a": value}] * 2))) == [{"a": value}] * 2


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("has_ids", [True, False])
def test_the_nulls_of_spreadsheets_and_databases_are_missing(name, has_ids):
    texts = ["#N/A", *LINES, r"\N", "#VALUE!"]
    dataset = read(WRITERS[name]([{"id": 1, "text": text} if has_ids else {"text": text} for text in texts]), name)
    assert (dataset.texts, dataset.missing_count) == (LINES, 3)
