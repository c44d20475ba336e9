"""Chooses the engine for a model and this machine."""

import os

from likewise.embedding.encoder import Encoder
from likewise.settings import Settings


def load_encoder(settings: Settings) -> Encoder:
    # Both libraries report usage unless they find these when they are first imported.
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    from likewise.embedding.stock import StockEncoder

    return StockEncoder(settings.model)
