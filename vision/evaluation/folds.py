import random
from collections.abc import Sequence

from vision.errors import VisionError
from vision.evaluation.records import comparable
from vision.labels.records import LabelledPicture


def split_folds(truth: Sequence[LabelledPicture], k: int, seed: int = 0) -> list[list[int]]:
    """`k` lists of picture indices. Each class folder is dealt evenly among them."""
    if not 1 <= k <= len(truth):
        raise VisionError(
            f"cannot split {len(truth)} pictures into {k} folds; choose from 1 to {len(truth)}"
        )
    order = random.Random(seed).sample(range(len(truth)), len(truth))
    order.sort(key=lambda index: comparable(truth[index].whole_name or ""))
    return [sorted(order[fold::k]) for fold in range(k)]
