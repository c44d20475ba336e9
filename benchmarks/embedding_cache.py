"""Embeddings kept on disk, so that a benchmark pays for each text once."""

import sqlite3
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from likewise.engine.embedding import Encoder, RowEmbeddings, embed, load_encoder
from likewise.settings import load_settings


class DiskCache:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, timeout=120)
        self._database.execute("PRAGMA journal_mode = WAL")
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")

    def get(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]:
        query = "SELECT key, vector FROM vectors WHERE key = ?"
        return dict(found for key in keys for found in self._database.execute(query, [key]))

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())


@cache
def encoder_and_cache() -> tuple[Encoder, DiskCache]:
    settings = load_settings()
    encoder = load_encoder(settings)
    name = encoder.identity.cache_key.replace(":", "-") + ".sqlite"
    return encoder, DiskCache(settings.cache_dir / "benchmarks" / name)


def cached_embed(texts: Sequence[str]) -> RowEmbeddings:
    return embed(texts, *encoder_and_cache())
