"""The sentence-transformers engine. It defines the right answer, and runs what the int8 engine cannot."""

import hashlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from huggingface_hub import constants as hub_constants
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, StaticEmbedding
from tokenizers import Tokenizer
from transformers.utils.logging import set_tqdm_hook

from likewise.arrays import Floats
from likewise.engine.embedding.encoder import Frame, ModelIdentity, Tokens
from likewise.engine.embedding.memory import raising_memory_errors
from likewise.engine.embedding.model_files import whole_model
from likewise.errors import ModelError

# Static embeddings have no limit of their own.
MAX_WINDOW_TOKENS = 8_192
# A table of embeddings may be padded to a round size, so it can have a few more rows than there are tokens.
MIN_VOCABULARY_SHARE = 0.95


class StockEncoder:
    batch_tokens = 1_024

    def __init__(self, name: str) -> None:
        self.model = _load(name).eval()
        self.dimensions = int(self.model.get_embedding_dimension() or 0)
        self.tokenizer = _plain_tokenizer(self.model, name)
        self._prompt = self.model.prompts.get(self.model.default_prompt_name or "")
        self._example: dict[str, Any] = self.model.preprocess(["a"], prompt=self._prompt)
        self.frame = self._find_frame()
        setup = hashlib.sha256(f"{self.tokenizer.to_str()}{self.model!r}".encode()).hexdigest()[:8]
        self.identity = ModelIdentity(name, self._digest(), "float32", setup)

    def encode(self, windows: Sequence[Tokens]) -> Generator[Floats]:
        start = 0
        while start < len(windows):
            batch = windows[start : start + 1 + self.batch_tokens // (len(windows[start]) + 1)]
            with raising_memory_errors(), torch.inference_mode():
                vectors = self.model(self._features(batch))["sentence_embedding"]
            yield vectors[:, : self.dimensions].float().cpu().numpy()
            start += len(batch)

    def _features(self, batch: Sequence[Tokens]) -> dict[str, Any]:
        tokens = torch.from_numpy(np.concatenate(batch)).long()
        lengths = torch.tensor([len(window) for window in batch])
        if isinstance(self.model[0], StaticEmbedding):
            tensors = {"input_ids": tokens, "offsets": lengths.cumsum(0) - lengths}
        else:
            mask = torch.arange(int(lengths.max())) < lengths[:, None]
            padding = torch.full(mask.shape, self.model.tokenizer.pad_token_id or 0)
            tensors = {"input_ids": padding.masked_scatter(mask, tokens), "attention_mask": mask.long()}
        options = {key: value for key, value in self._example.items() if not torch.is_tensor(value)}
        return options | {key: tensor.to(self.model.device) for key, tensor in tensors.items()}

    def _find_frame(self) -> Frame:
        """Sees what the model put around the example's one word."""
        framed = self._example["input_ids"].flatten().tolist()
        text = self.tokenizer.encode((self._prompt or "") + "a", add_special_tokens=False).ids
        end = len(framed) - framed[::-1].index(text[-1])
        limit = int(min(self.model.max_seq_length or MAX_WINDOW_TOKENS, MAX_WINDOW_TOKENS))
        return Frame(tuple(framed[: end - 1]), tuple(framed[end:]), limit - len(framed) + 1)

    def _digest(self) -> str:
        """Covers the weights and how they are read, but not the files' format, names or README."""
        pooling = [module.pooling_mode for module in self.model if isinstance(module, Pooling)]
        digest = hashlib.sha256(repr((self.frame.opening, self.frame.capacity, self.dimensions, pooling)).encode())
        for _, weights in sorted(self.model.named_parameters()):
            digest.update(weights.detach().contiguous().numpy().data)
        return digest.hexdigest()


def _load(name: str) -> SentenceTransformer:
    hub_constants.HF_HUB_DISABLE_TELEMETRY = True  # in case the host program imported the hub first
    try:
        folder = whole_model(name)
        with raising_memory_errors(), _no_loading_bar():
            return SentenceTransformer(str(folder), device="cpu", local_files_only=True).float()
    except ModelError, MemoryError:
        raise
    except Exception as error:  # a missing or damaged file is any of a dozen unrelated types, from five libraries
        raise ModelError(
            f"The embedding model {name!r} could not be loaded ({first_line(error)}); try again, or set LIKEWISE_MODEL"
            " to a sentence-transformers folder, or to a Hugging Face model that this machine can download."
        ) from error


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


@contextmanager
def _no_loading_bar() -> Iterator[None]:
    """Hides the bar for reading the weights, which is instant, and keeps the hub's bar for downloading them."""
    previous = set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(previous)


def _plain_tokenizer(model: SentenceTransformer, name: str) -> Tokenizer:
    own = getattr(model, "tokenizer", None)
    backend = getattr(own, "backend_tokenizer", own)
    if not isinstance(backend, Tokenizer):
        raise ModelError(f"The embedding model {name!r} has no Hugging Face tokenizer; choose a model that has one.")
    tokens, rows = backend.get_vocab_size(), getattr(getattr(model[0], "config", None), "vocab_size", 0)
    if tokens < MIN_VOCABULARY_SHARE * rows:
        raise ModelError(
            f"The tokenizer of the embedding model {name!r} has {tokens:,} of its {rows:,} tokens; copy the model's"
            " vocabulary files again."
        )
    tokenizer = Tokenizer.from_str(backend.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
