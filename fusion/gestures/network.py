"""The gesture network, which by construction ignores the order and signs of the axes.

Any of six directions (three axes, two signs) may be the one that points along the forearm to the
hand. One shared branch reads the motion under each guess, and the trunk sees only the strongest
response among the six.
"""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from diary.files import replacing
from fusion.gestures.scoring import TICKS_A_STEP, WINDOW_TICKS

_LAG_TICKS = 12
_STEM_TICKS = 12
_ROLL_CHANNELS = 8
_BRANCH_CHANNELS = 24
_TRUNK_CHANNELS = 48


def _convolution(
    inputs: int, outputs: int, width: int, *, stride: int = 1, dilation: int = 1
) -> nn.Module:
    """Along time. Two-dimensional only because those CPU kernels are the faster ones."""
    return nn.Conv2d(inputs, outputs, (1, width), (1, stride), dilation=(1, dilation), bias=False)


class _Residual(nn.Module):
    def __init__(self, channels: int, dilation: int, *, centred: bool) -> None:
        super().__init__()
        self.change = nn.Sequential(
            _convolution(channels, channels, 3, dilation=dilation),
            nn.BatchNorm2d(channels),
            nn.ReLU(),
        )
        self.kept = slice(dilation, -dilation) if centred else slice(2 * dilation, None)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.change(features)
        # Sliced with channels last, so that gradients keep the fast layout too.
        return features.permute(0, 2, 3, 1)[:, :, self.kept].permute(0, 3, 1, 2) + change


class GestureNetwork(nn.Module):
    """Batch x 3 x ticks of acceleration to batch x steps of logits."""

    def __init__(self) -> None:
        super().__init__()
        self.signed_stem = _convolution(2, _BRANCH_CHANNELS, _STEM_TICKS, stride=TICKS_A_STEP)
        self.unsigned_stem = _convolution(5, _BRANCH_CHANNELS, _STEM_TICKS, stride=TICKS_A_STEP)
        self.roll_stem = _convolution(2, _ROLL_CHANNELS, _STEM_TICKS, stride=TICKS_A_STEP)
        self.roll_mix = _convolution(_ROLL_CHANNELS, _BRANCH_CHANNELS, 1)
        self.branch = nn.Sequential(
            nn.BatchNorm2d(_BRANCH_CHANNELS),
            nn.ReLU(),
            *(_Residual(_BRANCH_CHANNELS, dilation, centred=True) for dilation in (1, 2, 4)),
        )
        self.trunk = nn.Sequential(
            _convolution(_BRANCH_CHANNELS, _TRUNK_CHANNELS, 1),
            nn.BatchNorm2d(_TRUNK_CHANNELS),
            *(_Residual(_TRUNK_CHANNELS, dilation, centred=False) for dilation in (1, 2, 4, 8, 16)),
        )
        self.head = nn.Conv2d(_TRUNK_CHANNELS, 1, 1)
        nn.init.zeros_(self.head.weight)

    def forward(self, acceleration_g: Tensor) -> Tensor:
        signed, unsigned, roll = _axis_features(acceleration_g)
        along = self.signed_stem(signed)
        # The other wrist rolls the other way, so only the size of a response to roll counts.
        common = self.unsigned_stem(unsigned) + self.roll_mix(self.roll_stem(roll).abs())
        guesses = self.branch(torch.cat([common + along, common - along]))
        strongest = guesses.permute(0, 2, 3, 1).unflatten(0, (6, -1)).max(dim=0).values
        logits: Tensor = self.head(self.trunk(strongest.permute(0, 3, 1, 2)))[:, 0, 0]
        return logits - 4  # gestures are rare; training starts from there


def _axis_features(acceleration_g: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """With each axis in turn as the forearm: (3 x batch) x features x 1 x ticks, of size near 1."""
    x, y, z = acceleration_g.unbind(1)
    frames = torch.stack([torch.cat(order) for order in ((x, y, z), (y, z, x), (z, x, y))])
    now = frames[..., _LAG_TICKS:]
    previous, lagged = frames[..., _LAG_TICKS - 1 : -1], frames[..., :-_LAG_TICKS]
    jerk, moved = now - previous, now - lagged

    def length(vectors: Tensor) -> Tensor:
        return vectors.square().sum(0).sqrt()

    def roll_since(then: Tensor) -> Tensor:
        return then[1] * now[2] - then[2] * now[1]

    signed = [2 * now[0], 3 * moved[0]]
    unsigned = [
        (10 * jerk[0].abs()).log1p(),
        (10 * length(jerk[1:])).log1p(),
        3 * length(moved[1:]),
        2 * length(now[1:]) - 1.5,
        (5 * (length(now) - 1)).tanh(),
    ]
    roll = [8 * roll_since(previous), 3 * roll_since(lagged)]
    return _as_image(signed), _as_image(unsigned), _as_image(roll)


def _as_image(features: list[Tensor]) -> Tensor:
    return torch.stack(features, 1).unsqueeze(2).contiguous(memory_format=torch.channels_last)


def export_network(network: GestureNetwork, path: Path) -> None:
    """Writes `path` whole or not at all, for its owner alone."""
    with _quiet_exporter():
        program = torch.onnx.export(
            nn.Sequential(network, nn.Sigmoid()).eval(),
            (torch.zeros(1, 3, WINDOW_TICKS),),
            input_names=["acceleration_g"],
            output_names=["probability"],
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of whoever trained it
    with replacing(path) as file:
        file.write(model.SerializeToString())


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    """It warns of its own deprecations, and of packages that this network does not need."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            yield
    finally:
        logger.setLevel(level)


def load_network(path: Path) -> GestureNetwork:
    """Undoes `export_network`. Keep it in eval mode: the batch statistics are gone."""
    graph = onnx.load(path).graph
    stored = {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in graph.initializer}
    nodes = (node for node in graph.node if node.op_type in ("Conv", "BatchNormalization"))
    network = GestureNetwork().eval()
    # The export folds each later normalisation into the convolution before it, as a bias.
    folded_bias = None
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d) and folded_bias is not None:
            layer.bias.data, folded_bias = folded_bias, None
            layer.weight.data.mul_((1 + layer.eps) ** 0.5)
        elif isinstance(layer, nn.Conv2d | nn.BatchNorm2d):
            values = [stored[name] for name in next(nodes).input[1:]]
            own = layer.state_dict()
            layer.load_state_dict(own | dict(zip(own, values, strict=False)))
            folded_bias = values[-1] if len(values) > len(own) else None
    return network
