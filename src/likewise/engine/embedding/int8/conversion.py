"""Turns a sentence-transformers model into the files that the int8 engine runs."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer

from likewise.arrays import Floats
from likewise.engine.embedding.encoder import Tokens
from likewise.engine.embedding.int8.graph import FLOAT_NEURONS, Layer, Linear, Network, Norm, build_graph
from likewise.engine.embedding.int8.runtime import Int8Encoder, checksum
from likewise.engine.embedding.probes import cosines, probe_windows
from likewise.engine.embedding.stock import StockEncoder

# Checked again at every start, since the files may have been made on another CPU.
PROBES_KEPT = 3
ACTIVATIONS: dict[type, str] = {torch.nn.Tanh: "Tanh", torch.nn.Identity: "Identity"}


def can_convert(stock: StockEncoder) -> bool:
    match list(stock.model):
        case [Transformer() as transformer, Pooling(pooling_mode="mean", include_prompt=True), *rest]:
            projections = rest[:-1] if rest and isinstance(rest[-1], Normalize) else rest
            config = transformer.config
            return (
                config.model_type == "distilbert"
                and config.activation == "gelu"
                and config.hidden_dim > FLOAT_NEURONS
                and all(map(_is_plain, projections))
            )
    return False


def convert(stock: StockEncoder, folder: Path) -> None:
    probes = probe_windows(stock)
    expected, inputs = _observe(stock, probes)

    body: Any = stock.model[0].auto_model
    (folder / "model.onnx").write_bytes(build_graph(_network(stock, inputs)).SerializeToString())
    np.save(folder / "words.npy", body.embeddings.word_embeddings.weight.detach().half().numpy())
    stock.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    description = {
        "digest": stock.identity.digest,
        "setup": stock.identity.setup,
        "dimensions": stock.dimensions,
        "frame": asdict(stock.frame),
        "checksum": checksum(folder),
    }
    (folder / "model.json").write_text(json.dumps(description))

    worst = np.argsort(cosines(Int8Encoder(stock.identity.name, folder), probes, expected))[:PROBES_KEPT]
    kept = {"windows": [probes[place].tolist() for place in worst], "expected": expected[worst].tolist()}
    (folder / "probes.json").write_text(json.dumps(kept))


def _is_plain(module: torch.nn.Module) -> bool:
    return (
        isinstance(module, Dense)
        and type(module.activation_function) in ACTIVATIONS
        and module.linear.bias is not None
        and not module.use_residual
    )


def _observe(stock: StockEncoder, probes: Sequence[Tokens]) -> tuple[Floats, dict[torch.nn.Module, Floats]]:
    """Gives the probes' vectors, and what each linear layer was given for each of their tokens."""
    seen: defaultdict[torch.nn.Module, list[Floats]] = defaultdict(list)

    def record(module: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        seen[module].append(inputs[0].flatten(0, -2).numpy())

    linears = [module for module in stock.model.modules() if isinstance(module, torch.nn.Linear)]
    hooks = [linear.register_forward_pre_hook(record) for linear in linears]
    # One at a time, so that no padding is measured.
    vectors = np.concatenate([batch for probe in probes for batch in stock.encode([probe])])
    for hook in hooks:
        hook.remove()
    return vectors, {module: np.concatenate(inputs) for module, inputs in seen.items()}


def _network(stock: StockEncoder, inputs: dict[torch.nn.Module, Floats]) -> Network:
    def linear(module: Any) -> Linear:
        return Linear(module.weight.detach().numpy().T, module.bias.detach().numpy(), inputs[module])

    def norm(module: Any) -> Norm:
        return Norm(module.weight.detach().numpy(), module.bias.detach().numpy(), module.eps)

    body: Any = stock.model[0].auto_model
    layers = [
        Layer(
            query=linear(block.attention.q_lin),
            key=linear(block.attention.k_lin),
            value=linear(block.attention.v_lin),
            merge=linear(block.attention.out_lin),
            attention_norm=norm(block.sa_layer_norm),
            expand=linear(block.ffn.lin1),
            contract=linear(block.ffn.lin2),
            output_norm=norm(block.output_layer_norm),
        )
        for block in body.transformer.layer
    ]
    projections = [
        (linear(module.linear), ACTIVATIONS[type(module.activation_function)])
        for module in stock.model
        if isinstance(module, Dense)
    ]
    positions = body.embeddings.position_embeddings.weight.detach().numpy()
    return Network(positions, norm(body.embeddings.LayerNorm), body.config.n_heads, layers, projections)
