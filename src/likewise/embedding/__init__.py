"""Rows of text to unit vectors. Importing this package loads no inference runtime."""

from likewise.embedding.encoder import Encoder, ModelIdentity
from likewise.embedding.loading import load_encoder
from likewise.embedding.rows import MemoryCache, RowEmbeddings, VectorCache, embed

__all__ = ["Encoder", "MemoryCache", "ModelIdentity", "RowEmbeddings", "VectorCache", "embed", "load_encoder"]
