"""Trains the gesture network: `python -m fusion.gestures.training DATA_DIR`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from rich.progress import track
from torch import Tensor

from fusion.gestures.examples import Example, ExampleSource
from fusion.gestures.network import GestureNetwork, export_network
from fusion.gestures.recordings import FOLDS, SOURCES, Recording, load_recordings
from fusion.gestures.scoring import SHIPPED_WEIGHTS
from fusion.gestures.targets import make_lessons
from sensors.errors import UnreadableFileError

UPDATES = 2000
GROUP_SHARES = {
    "thomaz_lab": 0.24,
    "asu_myo": 0.12,
    "wisdm_intake": 0.24,
    "wisdm": 0.22,
    "stress_predict": 0.18,
}
_EXAMPLES_AN_UPDATE = 16
_PEAK_LEARNING_RATE = 6e-3


def train_network(recordings: Sequence[Recording], updates: int, seed: int) -> GestureNetwork:
    torch.manual_seed(seed)
    source = ExampleSource(make_lessons(recordings), GROUP_SHARES, np.random.default_rng(seed))
    network = GestureNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _PEAK_LEARNING_RATE, total_steps=updates, pct_start=0.15
    )
    for _ in track(range(updates), "Training"):
        examples = source.draw(_EXAMPLES_AN_UPDATE)
        losses = labelled_losses(network(motion_of(examples)), examples, source)
        network.zero_grad()
        torch.autograd.backward(losses.mean())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        schedule.step()
    return network.eval()


def motion_of(examples: Sequence[Example]) -> Tensor:
    return torch.tensor(np.stack([example.acceleration_g for example in examples]))


def labelled_losses(logits: Tensor, examples: Sequence[Example], source: ExampleSource) -> Tensor:
    """Also tells `source`, which then returns to the hard examples."""
    losses = torch.stack([_loss(*pair) for pair in zip(logits, examples, strict=True)])
    for example, loss in zip(examples, losses.tolist(), strict=True):
        source.record_loss(example, loss / (1 + len(example.log_priors)))
    return losses


def _loss(logits: Tensor, example: Example) -> Tensor:
    """Minus the log probability that exactly one step fires within each target and none outside.

    The network chooses the step, so labels that are a second off do not blur its output.
    """
    silence = torch.nn.functional.softplus(logits) @ torch.tensor(example.trust)
    return silence - (logits + torch.tensor(example.log_priors)).logsumexp(dim=1).sum()


def main(
    data_dir: Annotated[Path, typer.Argument(help="Holds thomaz_lab/, asu_myo/ and the others.")],
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = SHIPPED_WEIGHTS,
    hold_out: Annotated[
        int | None, typer.Option(min=0, max=FOLDS - 1, help="A fold of people to leave out.")
    ] = None,
    without: Annotated[
        str | None, typer.Option(help="A set to leave out, by its folder's name.")
    ] = None,
    updates: Annotated[int, typer.Option(min=20)] = UPDATES,
    seed: int = 0,
) -> None:
    if without not in (None, *SOURCES):
        raise typer.BadParameter(f"--without takes one of {', '.join(SOURCES)}.")
    try:
        recordings = load_recordings(data_dir)
    except UnreadableFileError as error:
        raise typer.BadParameter(str(error)) from error
    out.parent.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # the same sums in the same order on any number of cores
    allowed = [r for r in recordings if r.fold not in (None, hold_out) and r.source != without]
    export_network(train_network(allowed, updates, seed), out)


if __name__ == "__main__":
    typer.run(main)
