import pytest

from tests.readers.formats import LINES, as_json_lines, read

ERROR = {"code": "server_error", "message": "The server had an error while it handled your request."}


def openai(body, status=200):
    return {"custom_id": "r-1", "error": None, "response": {"status_code": status, "body": body}}


def blocks(text):
    return [{"type": "thinking", "thinking": "Let me see."}, {"type": "text", "text": text}]


PROVIDERS = {
    "chat completions": (
        lambda text: openai({"choices": [{"message": {"role": "assistant", "content": text}}]}),
        {"custom_id": "r-1", "response": None, "error": ERROR},
    ),
    "responses": (
        lambda text: openai(
            {
                "output": [
                    {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Let me see."}]},
                    {"type": "message", "content": [{"type": "output_text", "text": text}]},
                ]
            }
        ),
        openai({"error": ERROR}, 500),
    ),
    "anthropic": (
        lambda text: {"custom_id": "r-1", "result": {"type": "succeeded", "message": {"content": blocks(text)}}},
        {"custom_id": "r-1", "result": {"type": "expired"}},
    ),
    "gemini": (
        lambda text: {
            "request": {"contents": [{"role": "user", "parts": [{"text": "Write a complaint."}]}]},
            "response": {"candidates": [{"content": {"parts": [{"text": "Hm.", "thought": True}, {"text": text}]}}]},
        },
        {"request": {}, "status": "Bad Request: no such model", "response": {}},
    ),
    "bedrock": (
        lambda text: {"recordId": "1", "modelOutput": {"output": {"message": {"content": [{"text": text}]}}}},
        {"recordId": "1", "error": {"errorCode": 400, "errorMessage": "The request was not valid."}},
    ),
}


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("columns", [[], ["text"], ["response.body.choices"]])
def test_batch_output_is_its_replies_and_a_failed_request_is_missing(provider, columns):
    succeeded, failed = PROVIDERS[provider]
    dataset = read(as_json_lines([failed, *map(succeeded, LINES), failed]), "output.jsonl", columns=columns)
    assert (dataset.column, dataset.texts, dataset.missing_count) == ("reply", LINES, 2)


def test_a_table_made_from_batch_output_keeps_its_own_text():
    rows = [openai({"choices": [{"text": "raw"}]}) | {"text": line} for line in LINES]
    assert read(as_json_lines(rows), "rows.jsonl").texts == LINES
