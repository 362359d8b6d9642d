"""Word vectors with a known truth: the token tables of language models, cut to whole words."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open

MODELS = {
    "MiniLM": "sentence-transformers/all-MiniLM-L6-v2",
    "MPNet": "sentence-transformers/all-mpnet-base-v2",
    "E5": "intfloat/e5-small-v2",
    "T5": "google-t5/t5-small",
    "Flan-T5": "google/flan-t5-base",
    "BERT": "google-bert/bert-base-uncased",
    "cased BERT": "google-bert/bert-base-cased",
    "DistilBERT": "distilbert/distilbert-base-uncased",
    "GPT-2": "openai-community/gpt2",
    "DistilGPT-2": "distilbert/distilgpt2",
    "RoBERTa": "FacebookAI/roberta-base",
    "XLM-R": "FacebookAI/xlm-roberta-base",
}
NEW_WORDS = 400


class Case(NamedTuple):
    """`truth` is -1 for a word that only Y2 has. `new` holds words that neither set has."""

    Y1: np.ndarray
    Y2: np.ndarray
    truth: np.ndarray
    new: tuple[np.ndarray, np.ndarray]


@cache
def table(model):
    with safe_open(hf_hub_download(MODELS[model], "model.safetensors"), "np") as file:
        names = file.keys()
        name = next(n for n in names if re.search(r"(word_embeddings|wte|shared)\.weight", n))
        return file.get_tensor(name).astype(np.float32)


@cache
def words(model):
    """The row of each whole word in lower case, in the model's order."""
    path = Path(hf_hub_download(MODELS[model], "tokenizer.json"))
    rows = json.loads(path.read_text("utf-8"))["model"]["vocab"]
    rows = {token: k for k, (token, _) in enumerate(rows)} if isinstance(rows, list) else rows
    mark = next((mark for mark in "Ġ▁" if mark + "the" in rows), "")
    whole = sorted(
        (token for token in rows if re.fullmatch(mark + "[a-z]{2,}", token)), key=rows.get
    )
    return {token.removeprefix(mark): rows[token] for token in whole}


def case(models, n, shared=1.0, seed=0):
    """n words each, from the commonest that both have. With `shared=None`, each model's first n."""
    rng, (first, second) = np.random.default_rng(seed), map(words, models)
    both, apart = [word for word in first if word in second], round(n * (1 - (shared or 0)))
    if shared is None:
        lists = list(first)[:n], list(second)[:n], both[-NEW_WORDS:]
    else:
        pool = rng.permutation(both[: n + apart + (shared < 1) * NEW_WORDS])
        lists = (
            pool[:n],
            pool[apart : apart + n],
            pool[-NEW_WORDS:] if shared < 1 else both[-NEW_WORDS:],
        )
    own1, own2, new = map(rng.permutation, lists)
    places = {word: k for k, word in enumerate(own1)}

    def rows(side, own):
        return table(models[side])[[words(models[side])[word] for word in own]]

    truth = np.array([places.get(word, -1) for word in own2])
    return Case(rows(0, own1), rows(1, own2), truth, (rows(0, new), rows(1, new)))
