"""DINOv2-small: features of each 14-pixel patch, for finding dishes."""

import numpy as np

from vision.networks.graph import Graph

WIDTH, HEADS, LAYERS = 384, 6, 12
TAPPED_LAYERS = (5, 11)  # texture, then meaning


def patch_features(g: Graph) -> dict[str, str]:
    """`rows` and `columns` resample the 37 x 37 learnt positions to the picture's grid."""
    patches = g.input("patches", [1, "tokens", 3 * 14 * 14])
    rows, columns = g.input("rows", ["height", 37]), g.input("columns", ["width", 37])

    positions = g.weight("embeddings.position_embeddings")[0]
    places = g("MatMul", rows, positions[1:].reshape(37, -1))
    places = g("MatMul", columns, g("Reshape", places, [-1, 37, WIDTH]))
    x = g.float_linear(patches, *g.parameters("embeddings.patch_embeddings.projection"))
    x = g("Add", x, g("Reshape", places, [1, -1, WIDTH]))
    x = g("Concat", g.weight("embeddings.cls_token") + positions[0], x, axis=1)
    taps = []
    for index in range(LAYERS):
        layer = f"encoder.layer.{index}"
        projections = [f"{layer}.attention.attention.{part}" for part in ("query", "key", "value")]
        mixed = g.attention(g.norm(x, f"{layer}.norm1"), projections, HEADS)
        gain = f"{layer}.layer_scale1.lambda1"
        x = g("Add", x, g.linear(mixed, f"{layer}.attention.output.dense", gain=gain))
        hidden = g("Gelu", g.linear(g.norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
        gain = f"{layer}.layer_scale2.lambda1"
        x = g("Add", x, g.linear(hidden, f"{layer}.mlp.fc2", gain=gain, spiky=True))
        if index in TAPPED_LAYERS:
            taps.append(g("LayerNormalization", x, np.ones(WIDTH, np.float32)))
    return {"features": g("Slice", g("Concat", *taps, axis=2), [1], [2**31], [1])}
