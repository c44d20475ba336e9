"""The GPU engine's choices are tested with the CPU standing in for it, and again on a real GPU where there is one."""

import os
import shutil
import subprocess
import sys
import weakref

import numpy as np
import pytest
import torch

from likewise.engine.embedding import MemoryCache, embed, gpu, load_encoder, loading
from likewise.errors import ModelError
from likewise.settings import Settings
from tests.tiny_model import save_tiny_model

TEXTS = ["a short row", "", "one that runs past the limit " * 3]
HALF_PRECISION_OVERFLOW = 1e5


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "_has_gpu", lambda: True)
    monkeypatch.setattr(gpu, "DEVICE", "cpu")
    monkeypatch.setattr(gpu, "BATCH_TOKENS", 64)
    return lambda: load_encoder(Settings(model=str(tmp_path / "model"), cache_dir=tmp_path / "cache"))


def save_overflowing_model(folder, tokens=slice(None)):
    model = save_tiny_model(folder)
    model[0].auto_model.embeddings.word_embeddings.weight.data[tokens, 0] = HALF_PRECISION_OVERFLOW
    model.save(str(folder), create_model_card=False)
    return model


def run_out_of_memory(*_, **__):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")


@pytest.mark.parametrize(("save", "precision"), [(save_tiny_model, "float16"), (save_overflowing_model, "float32")])
def test_half_precision_is_used_unless_the_model_overflows_in_it(load, tmp_path, save, precision):
    model = save(tmp_path / "model")
    encoder = load()
    assert encoder.identity.precision == precision
    assert np.vecdot(embed(TEXTS, encoder).first_window, model.encode(TEXTS, normalize_embeddings=True)).min() > 0.9999


def test_a_row_that_alone_overflows_is_an_error_and_is_not_cached(load, tmp_path):
    save_overflowing_model(tmp_path / "model", tokens=4)  # [MASK], which no probe holds
    cache = MemoryCache()
    with pytest.raises(ModelError, match=r"overflowed in float16.*CUDA_VISIBLE_DEVICES"):
        embed(["[MASK]"], load(), cache)
    assert not cache._vectors


def test_the_cpu_takes_over_from_a_gpu_without_room_for_a_full_batch_and_frees_it(load, tmp_path, monkeypatch):
    save_tiny_model(tmp_path / "model")
    features, weights = gpu.GpuEncoder._features, weakref.WeakValueDictionary()

    def with_little_room(encoder, batch):
        weights[id(encoder)] = next(encoder.model.parameters())
        return run_out_of_memory() if len(batch) > 20 else features(encoder, batch)

    monkeypatch.setattr(gpu.GpuEncoder, "_features", with_little_room)
    assert load().identity.precision == "float16"
    monkeypatch.setattr(gpu, "BATCH_TOKENS", 1_000)
    assert gpu.load_on_gpu(str(tmp_path / "model")) is None
    assert not weights
    assert load().identity.precision == "int8"


def test_a_gpu_that_fills_later_gives_one_sentence(load, tmp_path, monkeypatch):
    save_tiny_model(tmp_path / "model")
    encoder = load()
    monkeypatch.setattr(encoder, "_features", run_out_of_memory)
    with pytest.raises(ModelError, match=r"\(CUDA out of memory\); try again"):
        embed(TEXTS, encoder)


@pytest.mark.skipif(not (shutil.which("nvidia-smi") and torch.version.cuda), reason="this machine has no CUDA GPU")
@pytest.mark.parametrize(
    ("save", "memory_share", "precision"),
    [(save_tiny_model, 1.0, "float16"), (save_overflowing_model, 1.0, "float32"), (save_tiny_model, 0.0, "int8")],
)
def test_on_a_real_gpu(tmp_path, save, memory_share, precision):
    expected = save(tmp_path / "model").encode(TEXTS, normalize_embeddings=True)
    script = f"""
import numpy, torch
from likewise.engine.embedding import embed, load_encoder
from likewise.settings import Settings
torch.cuda.set_per_process_memory_fraction({memory_share})
encoder = load_encoder(Settings(model="model", cache_dir="cache"))
assert encoder.identity.precision == {precision!r}, encoder.identity
numpy.save("vectors.npy", embed({TEXTS!r}, encoder).first_window)
"""
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "0"}
    subprocess.run([sys.executable, "-c", script], env=environment, cwd=tmp_path, check=True)
    assert np.vecdot(np.load(tmp_path / "vectors.npy"), expected).min() > 0.999
