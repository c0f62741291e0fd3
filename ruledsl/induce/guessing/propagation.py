"""Labels for a log: a linear model's guesses, smoothed over a graph of similar utterances.

The smoothing is label spreading (Zhou et al. 2004). It carries a label from the examples to
wordings that share no word with them, through the utterances in between. The graph is built anew
from each round's guesses, so that utterances count as alike in what matters to the labels.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from ruledsl.core.arrays import Array
from ruledsl.features.tokens import encode
from ruledsl.induce import english
from ruledsl.induce.candidates.bonds import is_content_word
from ruledsl.induce.candidates.matrices import presence

RIDGE = 1.0  # the penalty; higher follows single examples less
SOLVER_STEPS = 15  # of conjugate gradients; more are more exact, and slower
ROUNDS = 2  # each builds a graph; more gain little, and take longer
DIMENSIONS = 200  # of latent semantic analysis, for the graph; more tell finer topics apart
TOPIC_POWER = 1.3  # of its singular values; higher favours common words over rare ones
# In the graph, beside the text's own likeness, which has 1. Higher trusts the last guesses more.
SCORES_WEIGHT, PROFILES_WEIGHT = 0.5, 1.2
PROFILE_PRIOR = 5  # in utterances; higher needs more of them before a word speaks for a label
NEIGHBOURS = 15  # more carry a label further, also into the next intent
SIMILARITY_POWER = 2  # higher trusts only the nearest of them
# The model also sees the mean of an utterance's neighbours, and of theirs (Wu et al. 2019).
# Higher overlooks the one word that tells two related labels apart.
NEIGHBOURHOOD_WEIGHT = 0.7
SPREAD = 0.8  # the neighbours' say against the model's, in each step
SPREAD_STEPS = 6  # more reach further, and change little
SHARPNESS = 1.3  # of the model's guesses, for each standard deviation of its scores
_BLOCK, _GROUPS = 512, 256  # rows compared at a time, and the groups in which neighbours are sought


def guess_labels(texts: Sequence[str], known: Array, vectors: Array | None) -> tuple[Array, Array]:
    """The first texts have the `known` labels. For each of the others: a label, and how like the
    examples it is. `vectors` are a teacher's."""
    truth = np.eye(known.max() + 1, dtype=np.float32)[known]
    with threadpool_limits(1):  # sums, and so the file, must not depend on the number of cores
        words = _tf_idf(texts)
        axes, spread, _ = randomized_svd(words, DIMENSIONS, n_iter=2, random_state=0)
        points, features = normalize(axes * spread**TOPIC_POWER), [words]
        if vectors is not None:
            features.append(normalize(vectors - vectors.mean(axis=0)))
            points = normalize(np.hstack([points, features[-1]]))
        scores = ridge_scores(features, truth)
        chances, likeness = scores.copy(), scores.max(axis=1)
        for _ in range(ROUNDS):
            chances[: len(known)] = truth
            profiles = PROFILES_WEIGHT * _label_profiles(words, chances)
            graph = _nearest_neighbours(
                normalize(np.hstack([points, SCORES_WEIGHT * normalize(scores), profiles]))
            )
            around = NEIGHBOURHOOD_WEIGHT * normalize(graph @ (graph @ points))
            scores = ridge_scores([*features, around], truth)
            chances = _spread(scores, truth, graph)
    return chances[len(known) :].argmax(axis=1), likeness[len(known) :]


def _label_profiles(words: csr_array, chances: Array) -> Array:
    """For each utterance, the labels that its words go with throughout the log."""
    guesses = np.eye(chances.shape[1], dtype=np.float32)[chances.argmax(axis=1)]
    counts = presence(words).T @ guesses
    totals = counts.sum(axis=1, keepdims=True)
    excess = (counts - totals * guesses.mean(axis=0)) / (totals + PROFILE_PRIOR)
    profiles: Array = normalize(words @ (excess * (totals > 1)))
    return profiles


def _spread(scores: Array, truth: Array, graph: csr_array) -> Array:
    own = softmax(scores * SHARPNESS / (scores.std() or 1), axis=1)
    chances: Array = own.copy()
    for _ in range(SPREAD_STEPS):
        chances[: len(truth)] = truth
        chances = (1 - SPREAD) * own + SPREAD * (graph @ chances)
    return chances


def _tf_idf(texts: Sequence[str]) -> csr_array:
    """Runs of characters, lemmas, and content words once more. Rows have unit length."""
    tokens = encode(texts)
    morphemes = {each: tokens.vocabulary.morphemes[each] for each in set(tokens.ids.tolist())}
    lemmas = {each: english.lemma_of(word.lemma) for each, word in morphemes.items()}
    content = {each for each, word in morphemes.items() if is_content_word(word)}
    rows = [tokens.ids[start:stop].tolist() for start, stop in pairwise(tokens.offsets.tolist())]

    def runs(row: list[int]) -> list[str]:
        words = [morphemes[each].text for each in row]
        is_english = english.is_english(text := "".join(words))
        text, sizes = (f" {' '.join(words)} ", (3, 5)) if is_english else (text, (1, 2, 3))
        return [text[start : start + n] for n in sizes for start in range(len(text) - n + 1)]

    def words(row: list[int]) -> list[str]:
        # The empty word keeps the matrix from having no column.
        return [
            "",
            *(lemmas[each] for each in row),
            *(f"{lemmas[e]} " for e in row if e in content),
        ]

    parts = (
        TfidfVectorizer(analyzer=each, sublinear_tf=True, dtype=np.float32).fit_transform(rows)
        for each in (lambda row: ["", *runs(row)], words)
    )
    return csr_array(normalize(hstack(list(parts), format="csr")))


def ridge_scores(blocks: Sequence[Array | csr_array], truth: Array) -> Array:
    """Every row's scores, by ridge regression on the first rows. `blocks` are side by side.

    Conjugate gradients solve the dual for all labels at once; scikit-learn takes each in turn.
    """
    seen = [block[: len(truth)] for block in blocks]

    def times_kernel(rows: Sequence[Array | csr_array], dual: Array) -> Array:
        product: Array = np.sum([a @ (b.T @ dual) for a, b in zip(rows, seen, strict=True)], axis=0)
        return product

    residual = truth - truth.mean(axis=0)
    dual, direction = np.zeros_like(residual), residual
    tiny = np.finfo(np.float32).tiny
    for _ in range(SOLVER_STEPS):
        product = times_kernel(seen, direction) + RIDGE * direction
        error = (residual**2).sum(axis=0)
        step = error / ((direction * product).sum(axis=0) + tiny)
        dual, residual = dual + step * direction, residual - step * product
        direction = residual + (residual**2).sum(axis=0) / (error + tiny) * direction
    return times_kernel(blocks, dual)


def _nearest_neighbours(points: Array) -> csr_array:
    """A symmetric graph, but with each row's weights summing to 1."""
    blocks = []
    for start in range(0, len(points), _BLOCK):
        similarity = points[start : start + _BLOCK] @ points.T
        np.fill_diagonal(similarity[:, start:], 0)
        # Ranking the best of each group is far quicker than ranking all, and nearly the same.
        groups = min(_GROUPS, len(points))
        grouped = similarity[:, : len(points) // groups * groups].reshape(
            len(similarity), -1, groups
        )
        floor = np.sort(grouped.max(axis=1))[:, -min(NEIGHBOURS, groups), None].clip(min=1e-3)
        rows, columns = np.divmod(np.flatnonzero(similarity >= floor), len(points))
        weights = similarity[rows, columns] ** SIMILARITY_POWER
        blocks.append(csr_array((weights, (rows, columns)), similarity.shape))
    graph = vstack(blocks, format="csr")
    return csr_array(normalize(graph + graph.T, "l1"))
