"""Writes a DistilBERT encoder as an ONNX graph whose large matrix products run in 8-bit integers.

Plain int8 fails on these models because a few channels of a few tokens are 50 times the size of the rest. So the worst
channels are kept apart, and in all but the feed-forward input each token gets a scale of its own. No scale depends on
the batch, so a window's vector does not depend on its neighbours.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from likewise.arrays import Floats, Mask
from likewise.engine.embedding.int8.rounding import Rounded, round_weights

FLOAT_ATTENTION_CHANNELS = 7
FLOAT_NEURONS = 16
UNSLICED_SHARE = 0.97
# A fixed scale leaves this much room above the largest value that the probes gave.
HEADROOM = 1.2
# GELU never goes below -0.17, so few of the 256 levels are spent on negative values.
GELU_FLOOR, GELU_ZERO = 0.17, 24
SIGNED_ZERO, HALF_RANGE = 128, 127.5


@dataclass(frozen=True)
class Linear:
    weight: Floats  # inputs by outputs
    bias: Floats
    inputs: Floats  # what it was given on the probes: tokens by inputs

    @cached_property
    def peaks(self) -> Floats:
        """The largest size of each input. Rounded, so that the last bit of a machine's sums changes no scale."""
        return np.asarray(np.exp2(np.rint(np.log2(np.abs(self.inputs).max(axis=0).clip(1e-3)) * 8) / 8))


@dataclass(frozen=True)
class Norm:
    weight: Floats
    bias: Floats
    epsilon: float


@dataclass(frozen=True)
class Layer:
    query: Linear
    key: Linear
    value: Linear
    merge: Linear
    attention_norm: Norm
    expand: Linear
    contract: Linear
    output_norm: Norm


@dataclass(frozen=True)
class Network:
    positions: Floats
    input_norm: Norm
    heads: int
    layers: list[Layer]
    projections: list[tuple[Linear, str]]  # after mean pooling, each with the name of its activation


def build_graph(network: Network) -> onnx.ModelProto:
    """The graph takes `words`, the float16 word vectors of windows of one length, and gives a vector a window."""
    graph = _Graph()
    shape = graph.op("Shape", "words")
    flat = [-1, network.positions.shape[1]]
    positions = graph.op("Slice", network.positions, [0], graph.op("Shape", "words", start=1, end=2))
    state = graph.op("Add", graph.op("Cast", "words", to=TensorProto.FLOAT), positions)
    state = graph.norm(graph.op("Reshape", state, flat), network.input_norm)
    for layer in network.layers:
        parts = _attention_linears(graph, state, layer.query, layer.key, layer.value)
        parts = [graph.op("Reshape", part, shape) for part in parts]
        attended = graph.op("Attention", *parts, q_num_heads=network.heads, kv_num_heads=network.heads)
        (merged,) = _attention_linears(graph, graph.op("Reshape", attended, flat), layer.merge)
        state = graph.norm(graph.op("Add", merged, state), layer.attention_norm)
        state = graph.norm(graph.op("Add", _feed_forward(graph, state, layer), state), layer.output_norm)
    # The runtime sums a lone window in another order, so a spare one keeps a vector's last bits the same in any batch.
    windows = graph.op("Pad", graph.op("Reshape", state, shape), [0, 0, 0, 1, 0, 0])
    vectors = graph.op("ReduceMean", windows, [1], keepdims=0)
    for linear, activation in network.projections:
        vectors = graph.op(activation, graph.op("Gemm", vectors, linear.weight, linear.bias))
    vectors = graph.op("Slice", vectors, [0], [-1])

    words = helper.make_tensor_value_info("words", TensorProto.FLOAT16, ["windows", "tokens", flat[1]])
    output = helper.make_tensor_value_info(vectors, TensorProto.FLOAT, None)
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [words], [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)],
        ir_version=11,
    )


def _attention_linears(graph: _Graph, state: str, *linears: Linear) -> list[str]:
    large = _largest(linears[0].peaks, FLOAT_ATTENTION_CHANNELS)
    others = graph.op("Mul", state, (~large).astype(np.float32))
    scales = graph.op("Mul", graph.op("ReduceMax", graph.op("Abs", others), [1]), 1 / 127)
    exact = graph.op("Gather", state, np.flatnonzero(large), axis=1)
    tokens = graph.quantize_tokens(others, scales, SIGNED_ZERO, exact)
    return [
        graph.token_scale_linear(
            tokens, Linear(linear.weight * ~large[:, None], linear.bias, linear.inputs * ~large), linear.weight[large]
        )
        for linear in linears
    ]


def _feed_forward(graph: _Graph, state: str, layer: Layer) -> str:
    expand, contract = layer.expand, layer.contract
    large = _largest(contract.peaks * np.linalg.norm(contract.weight, axis=1), FLOAT_NEURONS)
    exact = graph.op("Gelu", graph.op("Gemm", state, expand.weight[:, large], expand.bias[large]))
    expanded = _sliced_linear(graph, state, Linear(expand.weight[:, ~large], expand.bias[~large], expand.inputs))
    others = graph.op("Gelu", expanded)
    scales = graph.op("Mul", graph.op("ReduceMax", others, [1]), 1 / (255 - GELU_ZERO))
    scales = graph.op("Max", scales, GELU_FLOOR / GELU_ZERO)
    tokens = graph.quantize_tokens(others, scales, GELU_ZERO, exact)
    rest = Linear(contract.weight[~large], contract.bias, contract.inputs[:, ~large])
    return graph.token_scale_linear(tokens, rest, contract.weight[large])


def _sliced_linear(graph: _Graph, state: str, linear: Linear) -> str:
    """Uses a scale that fits most channels. The rest get shifted copies, each for the next slice of their range."""
    reach = float(np.quantile(linear.peaks, UNSLICED_SHARE)) * HEADROOM
    slices = np.ceil((linear.peaks * HEADROOM / reach - 1) / 2)  # on each side of zero
    copies = [
        (channel, side * step)
        for step in range(1, int(slices.max()) + 1)
        for side in (1, -1)
        for channel in np.flatnonzero(slices >= step)
    ]
    channels, steps = np.array(copies, np.int64).reshape(-1, 2).T
    shifted = graph.op("Sub", graph.op("Gather", state, channels, axis=1), steps * 2 * reach)
    # Two opposite copies that are both out of range give -128 and 127, one level short of cancelling.
    bias = linear.bias + reach / HALF_RANGE * slices @ linear.weight
    weight = np.vstack([linear.weight, linear.weight[channels]])
    inputs = np.hstack([linear.inputs, linear.inputs[:, channels] - steps * 2 * reach]).clip(-reach, reach)
    scale, rounded = reach / HALF_RANGE, round_weights(weight, inputs)
    levels = graph.op("QuantizeLinear", graph.op("Concat", state, shifted, axis=1), scale, np.uint8(SIGNED_ZERO))
    return graph.product(levels, rounded, SIGNED_ZERO, scale, bias + rounded.offset)


def _largest(values: Floats, count: int) -> Mask:
    return np.isin(np.arange(len(values)), np.argsort(-values, kind="stable")[:count])


class _Tokens(NamedTuple):
    """Most channels as levels, with a scale for each token, and the largest channels as they are."""

    levels: str
    scales: str
    zero: int
    exact: str


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: object, **attributes: Any) -> str:
        """Adds a node and returns its output's name. An input that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def norm(self, state: str, norm: Norm) -> str:
        return self.op("LayerNormalization", state, norm.weight, norm.bias, epsilon=norm.epsilon)

    def quantize_tokens(self, state: str, scales: str, zero: int, exact: str) -> _Tokens:
        flat = self.op("Reshape", scales, [-1])
        zeros = self.op("Expand", np.uint8(zero), self.op("Shape", flat))
        return _Tokens(self.op("QuantizeLinear", state, flat, zeros, axis=0), scales, zero, exact)

    def token_scale_linear(self, tokens: _Tokens, linear: Linear, exact_weight: Floats) -> str:
        rounded = round_weights(linear.weight, linear.inputs)
        product = self.op("Mul", self.product(tokens.levels, rounded, tokens.zero), tokens.scales)
        # A column of ones carries the bias, which saves a pass over the output.
        with_ones = self.op("Pad", tokens.exact, [0, 0, 0, 1], 1.0)
        return self.op("Gemm", with_ones, np.vstack([exact_weight, linear.bias + rounded.offset]), product)

    def product(self, levels: str, weight: Rounded, zero: int, scale: float = 1.0, bias: Floats | str = "") -> str:
        inputs = (levels, weight.levels, scale, weight.steps, np.uint8(zero), np.int8(0), bias)
        return self.op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")

    def _constant(self, value: object) -> str:
        array = np.asarray(value)
        name = f"constant{len(self.constants)}"
        self.constants.append(
            numpy_helper.from_array(array.astype(np.float32) if array.dtype.kind == "f" else array, name)
        )
        return name
