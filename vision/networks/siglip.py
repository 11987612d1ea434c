"""SigLIP 2 B/16: pictures and words in one space."""

import numpy as np
from onnx import TensorProto

from vision.networks.graph import Graph
from vision.networks.inputs import GRID, REGISTERS

WIDTH, HEADS, LAYERS = 768, 12, 12


def image_tower(g: Graph) -> dict[str, str]:
    """Any set of patches gives an embedding, in which `focus` weighs each patch.

    `places` index the learnt positions. The registers' own come last, and ordinary positions
    stand in for them in the grid, so that a picture's patch never takes a register's role.
    """
    patches = g.input("patches", ["batch", "tokens", 3 * 16 * 16])
    places = g.input("places", ["tokens"], TensorProto.INT64)
    focus = g.input("focus", ["batch", "tokens", 1])

    learnt = g.weight("vision_model.embeddings.position_embedding.weight")
    grid = learnt.reshape(GRID, GRID, WIDTH).copy()
    for row, column in (divmod(register, GRID) for register in REGISTERS):
        grid[row, column] = grid[row, 6] + grid[6, column] - grid[6, 6]
    positions = np.concatenate([grid.reshape(-1, WIDTH), learnt[REGISTERS]])

    x = g.float_linear(patches, *g.parameters("vision_model.embeddings.patch_embedding"))
    x = g("Add", x, g("Gather", positions, places))
    for index in range(LAYERS):
        layer = f"vision_model.encoder.layers.{index}"
        x = _feed_forward(g, _attend(g, x, layer), layer)
    x = g.norm(x, "vision_model.post_layernorm")
    return {"embedding": _pool(g, x, focus, "vision_model.head")}


def text_tower(g: Graph) -> dict[str, str]:
    """Takes token vectors, not ids: the table of them is 786 MB, and a name needs a few rows."""
    x = g.input("tokens", ["batch", 64, WIDTH])
    x = g("Add", x, g.weight("text_model.embeddings.position_embedding.weight"))
    for index in range(LAYERS):
        layer = f"text_model.encoder.layers.{index}"
        x = _attend(g, x, layer)
        if index == LAYERS - 1:
            x = g("Gather", x, np.array(63), axis=1)
        x = _feed_forward(g, x, layer)
    x = g.linear(g.norm(x, "text_model.final_layer_norm"), "text_model.head")
    return {"embedding": g("LpNormalization", x)}


def _attend(g: Graph, x: str, layer: str) -> str:
    projections = [f"{layer}.self_attn.{part}_proj" for part in "qkv"]
    mixed = g.attention(g.norm(x, f"{layer}.layer_norm1"), projections, HEADS)
    return g("Add", x, g.linear(mixed, f"{layer}.self_attn.out_proj"))


def _feed_forward(g: Graph, x: str, layer: str) -> str:
    hidden = g("FastGelu", g.linear(g.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1"))
    return g("Add", x, g.linear(hidden, f"{layer}.mlp.fc2", spiky=True))


def _pool(g: Graph, x: str, focus: str, head: str) -> str:
    """The attention-pooling head. Its one query is constant, so the keys fold into it."""
    query_w, key_w, value_w = np.split(g.weight(f"{head}.attention.in_proj_weight"), 3)
    query_b, _, value_b = np.split(g.weight(f"{head}.attention.in_proj_bias"), 3)
    query = (query_w @ g.weight(f"{head}.probe").ravel() + query_b).reshape(HEADS, -1)
    probes = np.einsum("hd,hdw->wh", query, key_w.reshape(HEADS, -1, WIDTH)) / np.float32(8)
    attention = g("Softmax", g("Add", g("MatMul", x, probes), g("Log", focus)), axis=1)
    gathered = g("Unsqueeze", g("MatMul", g("Transpose", attention, perm=[0, 2, 1]), x), [2])
    values = g("MatMul", gathered, value_w.reshape(HEADS, -1, WIDTH).transpose(0, 2, 1))
    x = g("Add", g("Reshape", values, [-1, WIDTH]), value_b)
    x = g.float_linear(x, *g.parameters(f"{head}.attention.out_proj"))
    hidden = g.float_linear(g.norm(x, f"{head}.layernorm"), *g.parameters(f"{head}.mlp.fc1"))
    x = g("Add", x, g.float_linear(g("FastGelu", hidden), *g.parameters(f"{head}.mlp.fc2")))
    return g("LpNormalization", x)
