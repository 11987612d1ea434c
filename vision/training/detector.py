"""The light head that turns frozen DINOv2 features into food and dish maps, and its training."""

import logging
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.regions import DETAIL, PLACE_WEIGHT, SAME_DISH_DISTANCE, head_feed
from vision.training.samples import BACKGROUND, SOME_FOOD, UNKNOWN, Sample

WIDTH, FINE_WIDTH, EMBEDDING = 96, 12, 24
BATCH, PAIRED_CELLS = 8, 192


@dataclass(frozen=True)
class Encoded:
    features: Tensor
    pixels: Tensor
    labels: Tensor


class Head(nn.Module):
    """Cells of one dish get nearby embeddings, so any number of dishes falls out by clustering."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(768, WIDTH, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(WIDTH, WIDTH, 5, padding=2, groups=WIDTH),
                nn.Conv2d(WIDTH, 2 * WIDTH, 1),
                nn.ReLU(),
                nn.Conv2d(2 * WIDTH, WIDTH, 1),
            )
            for _ in range(3)
        )
        self.coarse = nn.Conv2d(WIDTH, 3 + EMBEDDING, 1)
        self.spread = nn.Conv2d(WIDTH, FINE_WIDTH * DETAIL**2, 1)
        self.edges = nn.Conv2d(3, FINE_WIDTH, 3, padding=1)
        self.fine = nn.Sequential(
            nn.ReLU(),
            nn.Conv2d(FINE_WIDTH, FINE_WIDTH, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(FINE_WIDTH, 3 + EMBEDDING, 1),
        )

    def forward(self, features: Tensor, pixels: Tensor) -> Tensor:
        """Channel 0 is the food logit, 1 and 2 point to the dish's middle, the rest describe it."""
        x = self.narrow(features)
        for block in self.blocks:
            x = x + block(x)
        detail = functional.pixel_shuffle(self.spread(x), DETAIL) + self.edges(pixels)
        maps = functional.interpolate(self.coarse(x), scale_factor=DETAIL, mode="bilinear")
        refinement: Tensor = self.fine(detail)
        return maps + refinement


def encode(sample: Sample) -> Encoded:
    feed = head_feed(sample.colour)
    size = feed["pixels"].shape[:1:-1]
    labels = cv2.resize(sample.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    features, pixels = (torch.from_numpy(feed[key][0]).half() for key in ("features", "pixels"))
    return Encoded(features, pixels, torch.from_numpy(labels))


def fit(
    head: Head,
    samples: list[Encoded],
    steps: int,
    rate: float = 3e-3,
    track: Callable[[range], Iterable[int]] = iter,
) -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    head.to(device)
    optimiser = torch.optim.AdamW(head.parameters(), rate, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    rng = np.random.default_rng(0)
    for _ in track(range(steps)):
        batch = [samples[index] for index in rng.integers(len(samples), size=BATCH)]
        features, pixels, labels = (
            torch.stack([getattr(sample, part) for sample in batch]).to(device)
            for part in ("features", "pixels", "labels")
        )
        flips = [axis for axis in (-1, -2) if rng.random() < 0.25]
        features = functional.dropout2d(features.float(), 0.15)
        maps = head(features.flip(flips), pixels.float().flip(flips))
        labels = labels.flip(flips)
        loss = _food_loss(maps[:, 0], labels) + _dish_loss(maps[:, 1:], labels)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(head.parameters(), 2.0)
        optimiser.step()
        schedule.step()
    head.cpu()


def _food_loss(logits: Tensor, labels: Tensor) -> Tensor:
    known, food = labels != UNKNOWN, labels != BACKGROUND
    cells = functional.binary_cross_entropy_with_logits(logits, food.float(), known.float())
    found, truth = logits.sigmoid() * known, food & known
    overlap = (2 * (found * truth).sum((1, 2)) + 20) / (found.sum((1, 2)) + truth.sum((1, 2)) + 20)
    return cells + (1 - overlap).mean()


def _dish_loss(maps: Tensor, labels: Tensor) -> Tensor:
    """Asks of pairs of cells whether they are one dish. Small dishes are drawn more often."""
    width, labels = labels.shape[2], labels.flatten(1).long()
    in_dish = (labels != BACKGROUND) & (labels < SOME_FOOD)
    areas = torch.zeros(len(labels), 256, device=labels.device).scatter_add(
        1, labels, in_dish * 1.0
    )
    chance = in_dish / areas.gather(1, labels).clamp(min=30).sqrt()
    cells = torch.multinomial(chance + 1e-9, PAIRED_CELLS, replacement=True)
    points = maps.flatten(2).gather(2, cells[:, None].expand(-1, maps.shape[1], -1)).mT
    places = torch.stack([cells % width, cells // width], 2) / DETAIL
    points = points + functional.pad(places * PLACE_WEIGHT, (0, EMBEDDING))
    squares = points.square().sum(2)
    distances = squares[:, None] + squares[:, :, None] - 2 * points @ points.mT
    dishes, usable = labels.gather(1, cells), in_dish.gather(1, cells)
    same = (dishes[:, None] == dishes[:, :, None]).float()
    weight = (usable[:, None] & usable[:, :, None]) * (2 - same)
    logits = 4 * (torch.log(torch.tensor(SAME_DISH_DISTANCE)) - torch.log(distances.relu() + 0.2))
    return functional.binary_cross_entropy_with_logits(logits, same, weight)


def save(head: Head, path: Path) -> None:
    example = torch.zeros(1, 768, 18, 24), torch.zeros(1, 3, 18 * DETAIL, 24 * DETAIL)
    grid = {2: torch.export.Dim.DYNAMIC, 3: torch.export.Dim.DYNAMIC}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it misses torchvision, unused here
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            head.eval(), example, dynamic_shapes=(grid, grid), output_names=["maps"], verbose=False
        )
    assert program is not None
    model = program.model_proto
    for part in (model.graph, *model.graph.node):
        del part.metadata_props[:]  # stack traces, with the paths of the machine that trained it
    onnx.save(model, path)


def load(path: Path) -> Head:
    head = Head()
    stored = {t.name: onnx.numpy_helper.to_array(t) for t in onnx.load(path).graph.initializer}
    head.load_state_dict({name: torch.tensor(stored[name]) for name in head.state_dict()})
    return head
