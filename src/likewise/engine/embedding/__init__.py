"""Rows of text to unit vectors. Importing this package loads no inference runtime."""

from likewise.engine.embedding.encoder import Encoder, ModelIdentity
from likewise.engine.embedding.loading import load_encoder
from likewise.engine.embedding.rows import MemoryCache, RowEmbeddings, VectorCache, embed

__all__ = ["Encoder", "MemoryCache", "ModelIdentity", "RowEmbeddings", "VectorCache", "embed", "load_encoder"]
