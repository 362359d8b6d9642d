"""`match` on the word vectors of real language models, beside VecMap and mini-vec2vec.

    python benchmarks/embeddings.py [--vecmap FOLDER] [accuracy] [verdicts] [peers] [scale]

The models come from Hugging Face. FOLDER is a copy of artetxem/vecmap.
"""

from functools import partial

import numpy as np
from aligners import mini_vec2vec, one_width, unit, vecmap
from common import folder, header, main, measured, row, timed
from vocabularies import case, table

import stls

VECMAP = folder("--vecmap")
TUNED = [("MiniLM", "T5"), ("BERT", "GPT-2"), ("MiniLM", "GPT-2"), ("Flan-T5", "E5")]
FRESH = [("DistilBERT", "Flan-T5"), ("MPNet", "RoBERTa"), ("cased BERT", "DistilGPT-2")]
WORK = {
    "500 shared words": (500, 1),
    "2,000": (2000, 1),
    "8,000": (8000, 1),
    "4,000 each, half shared": (4000, 0.5),
    "each model's first 5,000": (5000, None),
    "3,700 each, none shared": (3700, 0),
}


def right(pairing, truth):
    """Of the rows that have a partner."""
    return float(np.mean((pairing == truth)[truth >= 0]))


def nearest(A, B):
    """For each row of B, by cosine."""
    return (unit(B) @ unit(A).T).argmax(axis=1)


def accuracy():
    """With none shared, the score is for new words: whether the nearest is the partner."""
    header(
        "Words",
        *(", ".join(pair) for pair in TUNED + FRESH),
        "Reliable",
        "90% sure",
        "Of those, right",
    )
    for name, work in WORK.items():
        scores, verdicts, sure = [], 0, []
        for models in TUNED + FRESH:
            Y1, Y2, truth, (new1, new2) = case(models, *work, seed=1)
            fit = stls.match(Y1, Y2)
            found = nearest(new2, fit.transform(new1)), np.arange(len(new1))
            scores.append(right(fit.pairing, truth) if truth.max() >= 0 else right(*found))
            sure.append(np.where(fit.confidence >= 0.9, fit.pairing == truth, np.nan))
            verdicts += fit.reliable
        least = min((np.nanmean(each) for each in sure if np.isfinite(each).any()), default="")
        share = float(np.isfinite(np.concatenate(sure)).mean())
        row(name, *scores, f"{verdicts} of {len(scores)}", share, least)


def verdicts():
    """Sets that have no answer, and samples so small that the search often fails."""
    rng, counts = np.random.default_rng(0), {}
    for models in TUNED + FRESH:
        for n in (60, 150, 400, 1000):
            Y1, Y2, truth, _ = case(models, 6000)
            rows = rng.permutation(len(Y2))[:n]
            kinds = {
                "a random sample of shared words": (Y1[truth[rows]], Y2[rows], np.arange(n)),
                "half shared": case(models, n, 0.5)[:3],
                "none shared": case(models, n, 0)[:3],
                "one model, none shared": case(models[:1] * 2, n, 0)[:3],
                "columns shuffled apart": (Y1[:n], rng.permuted(Y2[:n], axis=0), np.full(n, -1)),
            }
            for kind, (A, B, truth) in kinds.items():
                fit = stls.match(A, B)
                solved = truth.max() >= 0 and right(fit.pairing, truth) > 0.8
                sure = (fit.pairing == truth)[fit.confidence >= 0.9]
                tally = 1, solved, solved and fit.reliable, fit.reliable and not solved
                counts[kind] = counts.get(kind, 0) + np.array([*tally, len(sure), sure.sum()])
    header(
        "Sets", "Problems", "Solved", "And reliable", "Unsolved yet reliable", "90% sure", "Right"
    )
    for kind, tally in counts.items():
        row(kind, *tally)


def peers():
    methods = {"VecMap": partial(vecmap, folder=VECMAP)} if VECMAP else {}
    methods["mini-vec2vec"] = mini_vec2vec
    stls.match(*case(TUNED[0], 200)[:2])
    header("2,000 shared words", "Method", "Rows right", "Seconds", "Over match")
    for models in TUNED[:2]:
        Y1, Y2, truth, _ = case(models, 2000)
        fit, ours = timed(stls.match, Y1, Y2)
        row(", ".join(models), "match", right(fit.pairing, truth), ours, "")
        unrelated = np.random.default_rng(0).permuted(Y2, axis=0)
        seconds = timed(stls.match, Y1, unrelated)[1]
        row("", "match, giving up on unrelated sets", "", seconds, seconds / ours)
        for name, method in methods.items():
            mapped, seconds = timed(method, *one_width(Y1, Y2))
            row("", name, right(nearest(*mapped), truth), seconds, seconds / ours)


def _whole_tables():
    """Two models with one vocabulary, which MPNet's table has four rows further on."""
    truth = np.random.default_rng(0).permutation(30_000)
    return table("BERT")[:30_000], table("MPNet")[4:][truth], truth


def _solve_whole_tables():
    Y1, Y2, truth = _whole_tables()
    fit, seconds = timed(stls.match, Y1, Y2)
    sure = fit.confidence >= 0.9
    return right(fit.pairing, truth), fit.reliable, right(fit.pairing[sure], truth[sure]), seconds


def scale():
    header(
        "Sets",
        "Rows right",
        "Reliable",
        "Sure and right",
        "Seconds",
        "Over one product",
        "Peak MiB",
    )
    (*scores, seconds), peak = measured(_solve_whole_tables)
    Y1, Y2, _ = _whole_tables()
    product = timed(np.matmul, Y1, Y2.T, repeats=2)[1]
    row("30,000 x 768: BERT, MPNet", *scores, seconds, seconds / product, peak)


if __name__ == "__main__":
    main(accuracy=accuracy, verdicts=verdicts, peers=peers, scale=scale)
