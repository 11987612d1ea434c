"""Words to SigLIP vectors. Default phrases ship embedded; others are embedded once and kept."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
from numpy.typing import NDArray

from vision.networks import catalogue

SHIPPED_PHRASES = catalogue.SHIPPED / "phrases.npz"
TOKENS = 64  # the model was trained on exactly this many, padding included
BATCH = 8
SCALE = 112.67  # the model's own factor from cosine to logit


def embed(phrases: Sequence[str]) -> NDArray[np.float32]:
    known = _shipped()
    unshipped = [phrase for phrase in dict.fromkeys(phrases) if phrase not in known]
    new = [phrase for phrase in unshipped if not _kept_path(phrase).exists()]
    if new:
        for phrase, vector in zip(new, run_text_tower(new), strict=True):
            path = _kept_path(phrase)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent, delete=False) as file:
                np.save(file, vector)
            Path(file.name).replace(path)
    known = known | {phrase: np.load(_kept_path(phrase)) for phrase in unshipped}
    return np.array([known[phrase] for phrase in phrases], np.float32)


def run_text_tower(phrases: Sequence[str]) -> NDArray[np.float16]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(
        str(catalogue.published_file(catalogue.SIGLIP, "tokenizer.json"))
    )
    tokenizer.enable_truncation(TOKENS)
    tokenizer.enable_padding(length=TOKENS, pad_id=0)
    ids = [encoding.ids for encoding in tokenizer.encode_batch([p.lower() for p in phrases])]
    del tokenizer
    weights = catalogue.published_weights(catalogue.SIGLIP)
    table = weights.get_slice("text_model.embeddings.token_embedding.weight")  # type: ignore[no-untyped-call]
    rows = {token: table[token : token + 1][0] for token in set().union(*ids)}
    tower = catalogue.open_session(catalogue.write_graph("text", int8=False))
    vectors = []
    for first in range(0, len(ids), BATCH):
        tokens = np.array([[rows[token] for token in one] for one in ids[first : first + BATCH]])
        vectors.append(tower.run(None, {"tokens": tokens})[0])
    return np.concatenate(vectors).astype(np.float16)


@cache
def _shipped() -> dict[str, NDArray[np.float16]]:
    with np.load(SHIPPED_PHRASES) as file:
        return dict(zip(file["phrases"].tolist(), file["vectors"], strict=True))


def _kept_path(phrase: str) -> Path:
    return (
        catalogue.models_folder() / "phrases" / f"{hashlib.sha256(phrase.encode()).hexdigest()}.npy"
    )
