"""With any one file of a model missing, cut short, corrupt or refused, its vectors are right or are not given."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import numpy as np
import pytest

from likewise.engine.embedding import embed
from likewise.errors import ModelError
from likewise.settings import DEFAULT_MODEL
from tests.tiny_model import save_tiny_model

TEXTS = ["A short Row", "one that runs past the limit " * 3]
COMMIT = "c" * 40
DAMAGE = {"cut short": lambda body: body[: len(body) // 2], "corrupt": lambda body: body[:-1] + bytes([body[-1] ^ 1])}


def listed(name, content):
    """As the hub lists a file. Git holds only a pointer to the weights."""
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(content).hexdigest()}\n"
    blob = f"{pointer}size {len(content)}\n".encode() if name.endswith(".safetensors") else content
    oid = hashlib.sha1(b"blob %d\0%s" % (len(blob), blob)).hexdigest()
    return {"type": "file", "path": name, "size": len(content), "oid": oid}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, files = urlsplit(self.path).path, self.server.files
        self.server.asked.append(path)
        status, name = 200, path.partition("/resolve/")[2].partition("/")[2]
        if name:
            body, fault = files.get(name, b""), self.server.faults.get(name, None if name in files else 404)
            status, body = (200, DAMAGE[fault](body)) if fault in DAMAGE else (fault or 200, body)
        elif "/tree/" in path:
            body = json.dumps([listed(*file) for file in files.items()]).encode()
        else:
            body = json.dumps({"id": "tiny/model", "sha": COMMIT}).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", path.partition("/resolve/")[2].partition("/")[0])
        if status == 404:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Each of its settings differs from the libraries' default, and lives in one file."""
    folder = tmp_path_factory.mktemp("original")
    save_tiny_model(folder, pooling="cls", prompts={"topic": "topic "}, default_prompt_name="topic")
    shutil.rmtree(folder / "body")
    for file, settings in (
        ("tokenizer_config.json", {"do_lower_case": False}),
        ("sentence_bert_config.json", {"max_seq_length": 24}),
    ):
        (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | settings))
    return folder


@pytest.fixture(scope="module")
def files(original):
    return {str(path.relative_to(original)): path.read_bytes() for path in original.rglob("*") if path.is_file()}


def vectors(model):
    from likewise.engine.embedding.stock import StockEncoder

    return embed(TEXTS, StockEncoder(str(model))).whole


@pytest.fixture
def hub(files, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.faults, server.asked, server.cache = dict(files), {}, [], tmp_path / "hub"
        url = f"http://127.0.0.1:{server.server_port}"
        constants = {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(server.cache),
            "HF_HUB_OFFLINE": False,
        }
        for name, value in constants.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda _: None)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("fault", [503, 404, *DAMAGE])
def test_a_broken_download_is_refused_and_mends_with_the_hub(hub, original, files, fault):
    expected = vectors(original)
    for file in files:
        shutil.rmtree(hub.cache, ignore_errors=True)
        hub.faults = {file: fault}
        with pytest.raises(ModelError):
            vectors("tiny/model")
        hub.faults = {}
        np.testing.assert_array_equal(vectors("tiny/model"), expected)


def test_a_file_lost_from_the_cache_is_fetched_again_and_nothing_else_is(hub, files):
    hub.files |= {"pytorch_model.bin": b"a copy", "onnx/config.json": b"{}", "modeling.py": b"code"}
    expected = vectors("tiny/model")
    [snapshot] = hub.cache.glob("*/snapshots/*")
    assert not {"pytorch_model.bin", "modeling.py"} & {path.name for path in snapshot.iterdir()}
    for file in files:
        (snapshot / file).resolve().unlink()
        hub.asked.clear()
        np.testing.assert_array_equal(vectors("tiny/model"), expected)
        assert set(hub.asked) == {f"/tiny/model/resolve/{COMMIT}/{file}"}


def test_weights_that_rot_in_the_cache_are_fetched_again(hub):
    expected = vectors("tiny/model")
    [weights] = hub.cache.glob("*/snapshots/*/model.safetensors")
    sound = weights.read_bytes()
    weights.write_bytes(sound[:-4096] + bytes([1]) * 4096)
    np.testing.assert_array_equal(vectors("tiny/model"), expected)
    assert weights.read_bytes() == sound


def test_offline_a_cache_without_the_list_of_files_is_checked_as_a_folder(hub, monkeypatch):
    expected = vectors("tiny/model")
    older = shutil.copytree(hub.cache, hub.cache.with_name("older"), ignore=shutil.ignore_patterns("trees"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(older))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    np.testing.assert_array_equal(vectors("tiny/model"), expected)
    next(older.glob("*/snapshots/*/modules.json")).unlink()
    with pytest.raises(ModelError, match=r"lacks modules\.json"):
        vectors("tiny/model")


def test_the_default_is_asked_for_at_its_revision_and_other_files_are_refused(hub):
    with pytest.raises(ModelError, match="does not have the hash"):
        vectors(DEFAULT_MODEL)
    assert {path.split("/")[4] for path in hub.asked} == {"bfe45d0732ca50787611c0fe107ba278c7f3f889"}


@pytest.mark.parametrize("is_missing", [True, False])
def test_a_folder_with_a_file_missing_or_cut_short_is_refused(original, files, tmp_path, is_missing):
    for number, (file, content) in enumerate(files.items()):
        folder = shutil.copytree(original, tmp_path / str(number))
        (folder / file).unlink()
        if not is_missing:
            (folder / file).write_bytes(content[: len(content) // 2])
        with pytest.raises(ModelError):
            vectors(folder)
