import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import numpy as np
import pytest

from likewise.engine.embedding import embed, load_encoder, loading
from likewise.errors import ModelError
from likewise.settings import Settings
from tests.tiny_model import save_tiny_model

TEXTS = ["a short row", "", "one that runs past the limit " * 3]


@pytest.fixture
def load(tmp_path):
    return lambda model: load_encoder(Settings(model=str(model), cache_dir=tmp_path / "cache"))


@pytest.fixture
def folder(tmp_path):
    save_tiny_model(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize(
    ("options", "precision"),
    [
        ({}, "int8"),
        ({"prompts": {"topic": "topic "}, "default_prompt_name": "topic"}, "int8"),
        ({"pooling": "cls"}, "float32"),
        ({"kind": "bert", "prompts": {"topic": "topic "}, "default_prompt_name": "topic"}, "float32"),
        ({"kind": "static"}, "float32"),
    ],
)
def test_a_local_folder_runs_on_the_engine_that_fits_it(load, tmp_path, options, precision):
    model = save_tiny_model(tmp_path / "model", **options)
    encoder = load(tmp_path / "model")
    assert encoder.identity.precision == precision
    expected = model.encode(TEXTS, normalize_embeddings=True)
    tolerance = 0.01 if precision == "int8" else 1e-5
    np.testing.assert_allclose(embed(TEXTS, encoder).first_window, expected, atol=tolerance)


def test_the_digest_follows_the_weights_and_not_the_readme_or_the_path(load, folder, tmp_path):
    original = load(folder).identity.digest
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "README.md").write_text("Another description.")
    assert load(copy).identity.digest == original

    save_tiny_model(folder, seed=1)
    assert load(folder).identity.digest != original


def test_another_tokenizer_with_the_same_weights_shares_no_cache(load, folder):
    original = load(folder).identity
    for path in folder.glob("tokenizer*.json"):
        path.write_text(re.sub(r'(lower_?case": )true', r"\1false", path.read_text()))
    assert load(folder).identity.cache_key != original.cache_key


def test_sentence_transformers_takes_over_when_the_probes_disagree(load, folder, tmp_path):
    fast = load(folder)
    [path] = tmp_path.glob("cache/models/*/probes.json")
    probes = json.loads(path.read_text())
    probes["expected"][0].reverse()
    path.write_text(json.dumps(probes))
    assert load(folder).identity.precision == "float32"
    assert load(folder).identity.digest == fast.identity.digest


def test_two_conversions_at_once_give_one_model(folder, tmp_path, monkeypatch):
    from likewise.engine.embedding import stock

    # Threads stand in for processes, but transformers can load only one model at a time in a process.
    models = [stock.StockEncoder(str(folder)) for _ in range(2)]
    monkeypatch.setattr(stock, "StockEncoder", lambda name: models.pop())
    with ThreadPoolExecutor() as threads:
        list(threads.map(loading._convert, [str(folder)] * 2, [tmp_path / "cache" / "converted"] * 2))
    assert [path.name for path in (tmp_path / "cache").iterdir() if path.is_dir()] == ["converted"]
    assert (tmp_path / "cache" / "converted" / "probes.json").is_file()


def test_a_damaged_conversion_is_made_again(load, folder, tmp_path):
    expected = embed(TEXTS, load(folder)).whole
    [graph] = tmp_path.glob("cache/models/*/model.onnx")
    graph.write_bytes(b"cut short")
    np.testing.assert_array_equal(embed(TEXTS, load(folder)).whole, expected)

    words = graph.with_name("words.npy")
    sound = words.read_bytes()
    words.write_bytes(sound[:-2] + bytes([sound[-2] ^ 1, sound[-1]]))
    load(folder)
    assert words.read_bytes() == sound


def exhaust_pytorch(*_, **__):
    import torch

    torch.empty(2**55)


def exhaust_onnx_runtime(*_, **__):
    import onnxruntime
    from onnx import parser

    header = '<ir_version: 8, opset_import: ["": 17]>'
    model = parser.parse_model(header + "fill (int64[1] size) => (float[n] zeros) { zeros = ConstantOfShape(size) }")
    onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"size": np.array([2**55])})


def test_a_lack_of_memory_in_either_runtime_is_a_memory_error(load, folder, monkeypatch):
    """So a worker does not try the job again, and a sound conversion is not taken for a damaged one."""
    fast, stock = load(folder), loading._load_stock(str(folder))
    monkeypatch.setattr(fast._session, "run", exhaust_onnx_runtime)
    monkeypatch.setattr(stock.model, "forward", exhaust_pytorch)
    for encoder in (fast, stock):
        with pytest.raises(MemoryError):
            embed(TEXTS, encoder)

    monkeypatch.setattr("likewise.engine.embedding.int8.runtime._open_session", exhaust_onnx_runtime)
    monkeypatch.setattr(loading, "_convert", lambda *_: pytest.fail("converted again"))
    with pytest.raises(MemoryError):
        load(folder)
    monkeypatch.setattr("likewise.engine.embedding.stock.SentenceTransformer", exhaust_pytorch)
    with pytest.raises(MemoryError):
        loading._load_stock(str(folder))


def test_a_conversion_of_files_that_nobody_checked_is_made_again(load, folder, tmp_path):
    whole = load(folder).identity
    [path] = tmp_path.glob("cache/models/*/model.json")
    description = json.loads(path.read_text()) | {"setup": "5 tokens"}
    del description["checksum"]
    path.write_text(json.dumps(description))
    assert load(folder).identity == whole


def test_a_cache_folder_that_cannot_be_made_is_named(load, folder, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(ModelError, match="LIKEWISE_CACHE_DIR"):
        load(folder)


@pytest.mark.parametrize("missing", [".", "model.safetensors"])
def test_a_missing_model_is_one_sentence(load, folder, missing):
    shutil.move(folder / missing, folder.parent / "elsewhere")
    with pytest.raises(ModelError, match="LIKEWISE_MODEL") as caught:
        load(folder)
    assert str(folder) in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_warm_start_needs_neither_torch_nor_the_hub(encoder, tmp_path):
    if encoder.identity.precision != "int8":
        pytest.skip("this machine does not use the int8 engine")
    script = """
import os, sys
from likewise.engine.embedding import embed, load_encoder
from likewise.settings import load_settings
assert not {"torch", "onnxruntime", "tokenizers"} & set(sys.modules)
print(embed(["hello"], load_encoder(load_settings())).whole.shape)
assert not {"torch", "onnx", "huggingface_hub"} & set(sys.modules)
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    environment = os.environ | {"HF_HOME": str(tmp_path), "CUDA_VISIBLE_DEVICES": "", "ORT_DISABLE_TELEMETRY": "0"}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("(1, 512)\n", "")


@pytest.fixture
def hub_requests(monkeypatch):
    """Stands in for a hub that has no models, and records the headers of each request."""
    seen = []

    def refuse(request):
        seen.append(request.headers)
        return httpx2.Response(404)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    with httpx2.Client(transport=httpx2.MockTransport(refuse)) as client:
        monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT", client)
        yield seen


def test_a_model_that_the_hub_lacks_is_one_sentence_and_no_usage_is_sent(load, hub_requests):
    with pytest.raises(ModelError, match=r"nobody/nothing.*LIKEWISE_MODEL"):
        load("nobody/nothing")
    assert hub_requests
    assert not any("torch" in headers["User-Agent"] for headers in hub_requests)


def test_a_model_on_disk_is_loaded_without_asking_the_hub(encoder, hub_requests):
    assert loading._load_stock(encoder.identity.name).identity.digest == encoder.identity.digest
    assert not hub_requests
