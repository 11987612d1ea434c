"""The published models as transformers runs them in PyTorch: the baseline."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, AutoTokenizer, Sam2Model

from sensors.pictures import read_frame
from vision.networks import catalogue, inputs
from vision.phrases import dish_phrase

SAM = "facebook/sam2.1-hiera-tiny"
torch.set_grad_enabled(False)


class StockSiglip:
    def __init__(self) -> None:
        self.model = AutoModel.from_pretrained(catalogue.SIGLIP).eval()

    def embed(self, picture: Image.Image) -> torch.Tensor:
        pixels = pixels_of(picture, 224) / 127.5 - 1
        return self.model.vision_model(pixel_values=pixels.permute(0, 3, 1, 2)).pooler_output[0]

    def name_each(self, paths: Sequence[Path], names: Sequence[str]) -> list[str]:
        tokenizer = AutoTokenizer.from_pretrained(catalogue.SIGLIP)
        phrases = [dish_phrase(name) for name in names]
        ids = tokenizer(phrases, padding="max_length", max_length=64, return_tensors="pt").input_ids
        words = torch.nn.functional.normalize(self.model.text_model(ids).pooler_output)
        pictures = (Image.fromarray(read_frame(path).colour) for path in paths)
        return [names[(words @ self.embed(picture)).argmax()] for picture in pictures]


class StockSam:
    def __init__(self) -> None:
        self.model = Sam2Model.from_pretrained(SAM).eval()

    def masks(self, picture: Image.Image, boxes: Sequence[Sequence[float]]) -> torch.Tensor:
        """Handed the true boxes, which spares it the search that Bitelog has to make."""
        pixels = (pixels_of(picture, 1024) - inputs.IMAGENET_MEAN) / inputs.IMAGENET_SPREAD
        scaled = torch.tensor(boxes) * 1024 / torch.tensor(picture.size * 2)
        return self.model(
            pixel_values=pixels.permute(0, 3, 1, 2),
            input_boxes=scaled[None].float(),
            multimask_output=False,
        ).pred_masks


def pixels_of(picture: Image.Image, side: int) -> torch.Tensor:
    resized = picture.resize((side, side), Image.Resampling.BILINEAR)
    return torch.from_numpy(np.array(resized, np.float32))[None]
