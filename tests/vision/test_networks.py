"""Our ONNX graphs, against transformers' own models."""

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, Dinov2Model, SiglipModel

from sensors.pictures import read_frame
from vision import phrases
from vision.networks import catalogue, inputs, text

PIZZA, GUACAMOLE = 963, 924  # ImageNet classes


def published(kind, repository):
    return kind.from_pretrained(repository, revision=catalogue.REVISIONS[repository])


def in_float(name):
    return catalogue.open_session(catalogue.write_graph(name, int8=False))


def cosines(ours, theirs):
    return torch.cosine_similarity(torch.from_numpy(ours).float(), theirs, dim=-1).numpy()


@pytest.fixture(scope="module")
def photos(shared_data):
    folders = (shared_data / "photos/food101/test" / dish for dish in ("pizza", "guacamole"))
    return [read_frame(min(folder.iterdir())).colour for folder in folders]


@pytest.fixture(scope="module")
def siglip():
    return published(SiglipModel, catalogue.SIGLIP).requires_grad_(False)


def test_siglip_image_tower(siglip, photos):
    pixels = torch.from_numpy(np.stack([inputs.resized(p, 224, 224) for p in photos])) / 127.5 - 1
    theirs = siglip.vision_model(pixels.permute(0, 3, 1, 2)).pooler_output
    feed = inputs.siglip_feed(photos)
    assert cosines(in_float("siglip").run(None, feed)[0], theirs).min() > 0.9999
    assert cosines(catalogue.session("siglip").run(None, feed)[0], theirs).min() > 0.97


def test_siglip_text_tower_and_shipped_phrases(siglip):
    words = [phrases.dish_phrase("pizza"), phrases.HANDS[0], phrases.dish_phrase("Phở tái 7")]
    tokenizer = published(AutoTokenizer, catalogue.SIGLIP)
    ids = tokenizer(words, padding="max_length", max_length=text.TOKENS, return_tensors="pt")
    theirs = siglip.text_model(ids["input_ids"]).pooler_output
    assert cosines(text.run_text_tower(words), theirs).min() > 0.9999
    assert cosines(text.embed(words[:2]), theirs[:2]).min() > 0.9999
    assert float(siglip.logit_scale.exp()) == pytest.approx(text.SCALE, abs=0.01)


def test_dino_on_a_grid_that_is_not_square(photos):
    columns, rows = 16, 12
    pixels = inputs.standardised(inputs.resized(photos[0], columns * 14, rows * 14))
    model = published(Dinov2Model, catalogue.DINO).requires_grad_(False)
    layers = model(torch.from_numpy(pixels).permute(2, 0, 1)[None], output_hidden_states=True)
    taps = [torch.layer_norm(layers.hidden_states[index], [384]) for index in (6, 12)]
    theirs = torch.cat(taps, 2)[:, 1:]
    feed = inputs.dino_feed(photos[0], columns, rows)
    assert cosines(in_float("dino").run(None, feed)[0], theirs).min() > 0.9999
    assert cosines(catalogue.session("dino").run(None, feed)[0], theirs).mean() > 0.97


def test_convnext_names_the_obvious(photos):
    feed = inputs.convnext_feed(photos, 224, 224)
    (chances,) = catalogue.session("convnext").run(["imagenet"], feed)
    assert chances.argmax(1).tolist() == [PIZZA, GUACAMOLE]
