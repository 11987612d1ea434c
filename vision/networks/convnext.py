"""ConvNeXt-tiny, the CNN: a first opinion on every frame and a second one on every dish."""

from vision.networks.graph import Graph

DEPTHS = (3, 3, 9, 3)
CHANNELS_LAST, CHANNELS_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]


def classifier(g: Graph) -> dict[str, str]:
    x = g.input("pictures", ["batch", "height", "width", 3])
    x = g.norm(_convolve(g, x, "stem.0", strides=[4, 4]), "stem.1")
    for stage, depth in enumerate(DEPTHS):
        if stage:
            x = g.norm(x, f"stages.{stage}.downsample.0")
            x = _convolve(g, x, f"stages.{stage}.downsample.1", strides=[2, 2])
        for index in range(depth):
            block = f"stages.{stage}.blocks.{index}"
            mixed = _convolve(g, x, f"{block}.conv_dw", pads=[3] * 4, group=96 * 2**stage)
            hidden = g("Gelu", g.linear(g.norm(mixed, f"{block}.norm"), f"{block}.mlp.fc1"))
            x = g("Add", x, g.linear(hidden, f"{block}.mlp.fc2", gain=f"{block}.gamma", spiky=True))
    features = g.norm(g("ReduceMean", x, [1, 2], keepdims=0), "head.norm")
    logits = g.float_linear(features, *g.parameters("head.fc"))
    return {"features": g("LpNormalization", features), "imagenet": g("Softmax", logits)}


def _convolve(g: Graph, x: str, layer: str, **attributes: int | list[int]) -> str:
    x = g("Conv", g("Transpose", x, perm=CHANNELS_FIRST), *g.parameters(layer), **attributes)
    return g("Transpose", x, perm=CHANNELS_LAST)
