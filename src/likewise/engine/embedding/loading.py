"""Chooses the engine for a model and this machine. Each engine is imported only if it is used."""

import hashlib
import os
import shutil
from pathlib import Path

from likewise.engine.embedding.encoder import ENGINE_VERSION, Encoder
from likewise.engine.embedding.memory import raising_memory_errors
from likewise.errors import ModelError
from likewise.settings import Settings


@raising_memory_errors()
def load_encoder(settings: Settings) -> Encoder:
    # Both libraries report usage unless they find these when they are first imported.
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    if _has_gpu():
        from likewise.engine.embedding.gpu import load_on_gpu

        if on_gpu := load_on_gpu(settings.model):
            return on_gpu

    folder = settings.cache_dir / "models" / _conversion_key(settings.model)
    return _load_converted(settings.model, folder) or _convert(settings.model, folder)


def _load_converted(name: str, folder: Path) -> Encoder | None:
    """None where the conversion is absent, damaged or not to be trusted, so that it is made again."""
    if not folder.is_dir():
        return None
    from likewise.engine.embedding.int8.runtime import Int8Encoder

    try:
        with raising_memory_errors():
            encoder = Int8Encoder(name, folder)
            whole, accurate = encoder.is_whole(), encoder.is_accurate()
    except MemoryError:  # converting again would need far more
        raise
    except Exception:  # noqa: BLE001 - neither the runtime's errors nor the tokenizer's have a narrower base
        return None
    if not whole:
        return None
    return encoder if accurate else _load_stock(name)


def _load_stock(name: str) -> Encoder:
    from likewise.engine.embedding.stock import StockEncoder

    return StockEncoder(name)


def _convert(name: str, folder: Path) -> Encoder:
    """Writes the converted model and loads it. A model that the int8 engine cannot run gets the stock engine."""
    from filelock import FileLock

    from likewise.engine.embedding.int8.conversion import can_convert, convert
    from likewise.engine.embedding.stock import StockEncoder

    stock = StockEncoder(name)
    if not can_convert(stock):
        return stock
    partial = folder.with_suffix(".partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with raising_memory_errors(), FileLock(folder.with_suffix(".lock")):
            if made_meanwhile := _load_converted(name, folder):
                return made_meanwhile
            partial.mkdir(exist_ok=True)
            convert(stock, partial)
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
    except OSError as error:
        raise ModelError(
            f"The converted model could not be saved in {folder.parent} ({error.strerror or error}); set"
            " LIKEWISE_CACHE_DIR to a writable folder with 300 MB free."
        ) from error
    del stock
    if converted := _load_converted(name, folder):
        return converted
    raise ModelError(f"The model just converted in {folder} cannot be read; set LIKEWISE_CACHE_DIR to another folder.")


def _conversion_key(name: str) -> str:
    """A hub model stays as it was first fetched. A local folder is converted again when any of its files changes."""
    source: list[object] = [name]
    if Path(name).is_dir():
        paths = sorted(path for path in Path(name).resolve().rglob("*") if path.is_file())
        source = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(repr((ENGINE_VERSION, source)).encode()).hexdigest()[:16]


def _has_gpu() -> bool:
    # Importing torch takes seconds, so it is asked only where there is an NVIDIA driver and a GPU may be used.
    has_driver = Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi")
    if not has_driver or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    import torch

    return torch.cuda.is_available()
