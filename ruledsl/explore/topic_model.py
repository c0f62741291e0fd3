"""Finding topics: cluster the documents, then describe each cluster by a few words.

In a list, a document is an utterance. In dialogues it is a segment, as the shipped `topics.rules`
cuts them. Those cuts rest on cues such as ところで and know no subject, so they are also a second
opinion on where the topics that are found should change.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ruledsl.core.arrays import Array
from ruledsl.explore.clustering import Vectors, clusterings, members, unit_rows
from ruledsl.explore.keywords import Candidates, Topics, choose_words

MOST_TOPICS = 40  # unless more are asked for; more tells finer subjects apart, and is more to edit
TOPICS_PER_ROOT = 0.9  # times the root of the number of documents, in a smaller log; the same trade
COARSER = 0.8  # the ratio of each number of topics tried to the last; nearer 1 is slower
LIST_TRIES = 6  # numbers of topics. The coarsest always fit well, and say little
RESTARTS = 3  # of a list's clustering, when the number is given; more depends less on chance
TOLERANCE = 0.06  # the finest draft this near the best score is taken; higher gives more topics
WORDS_BESIDE_TEACHER = 0.6  # their weight; higher gives clusters that words can describe better
# Of a word's utterances, the share in its topic's cluster. Higher covers fewer rows, with fewer
# mistakes.
PRECISION_IN_LIST = 0.45
# In a dialogue a mistake costs more, since the wrong topic lasts. So a word needs this many
# segments and this precision, which few words of a small log could show.
EVIDENCE, EVIDENCE_IN_SMALL_LOG, SMALL_LOG = (4, 0.72), (1, 0.65), 200  # the last is in segments
# A segment's subject is named at its start, and details that all subjects share come later. Each
# row counts this much of the one before it. Lower trusts the cuts more, and has less text to go by.
DECAY = 0.8


class Segmented(NamedTuple):
    """By row: whether it opens a dialogue, and whether the cues start a segment at it."""

    opens: Array
    cuts: Array


def topics_of_list(candidates: Candidates, meanings: Array | None, count: int | None) -> Topics:
    """`meanings` has a teacher's vector for each row. `count` is None to choose it.

    Where a subject is split among clusters, its rows match several topics, or none. So the number
    is that at which the most rows match just one.
    """
    table, by_company = candidates.anywhere, meanings is None
    vectors = _vectors(table, candidates.weights, meanings)
    sizes = _sizes(table.shape[0], count)[:LIST_TRIES]
    drafts = [
        choose_words(candidates, clusters, PRECISION_IN_LIST, bool(count), by_company)
        for seed in range(RESTARTS if count else 1)
        for clusters in clusterings(vectors, sizes, seed)
    ]
    scores = [np.mean(np.diff(_matches(each, table).indptr) == 1) for each in drafts]
    return _finest(drafts, scores, 0 if count else TOLERANCE)


def topics_of_dialogues(
    candidates: Candidates, meanings: Array | None, count: int | None, cues: Segmented
) -> Topics:
    """The number is that at which the topics change most nearly where the cues say."""
    starts = cues.opens | cues.cuts
    segments = starts.cumsum() - 1
    places = np.arange(len(starts)) - np.flatnonzero(starts)[segments]
    by_segment = members(segments)
    least, precision = EVIDENCE if starts.sum() > SMALL_LOG else EVIDENCE_IN_SMALL_LOG
    candidates = candidates.only((by_segment @ candidates.anywhere).sign().sum(axis=0) >= least)
    table = candidates.anywhere
    weighted = by_segment @ sparse.diags_array((DECAY**places).astype(np.float32))
    weights = candidates.weights * _locality((by_segment @ table).sign(), cues.cuts[starts])
    if meanings is not None:
        meanings = unit_rows(weighted @ meanings)
    drafts, scores = [], []
    sizes = _sizes(by_segment.shape[0], count)
    for of_segment in clusterings(_vectors(weighted @ table, weights, meanings), sizes):
        clusters = of_segment[segments]
        topics = choose_words(candidates, clusters, precision, bool(count), False)
        # The worst words go first, since they make the others look wrong.
        for share in (0.4, precision):
            topics = _pruned(topics, table, cues.opens, clusters, share)
        rows, _, replaces = _changes(topics, table, cues.opens)
        drafts.append(topics)
        scores.append(2 * cues.cuts[rows[replaces]].sum() / (replaces.sum() + cues.cuts.sum() + 1))
    return _finest(drafts, scores, 0.5 / np.sqrt(cues.cuts.sum() + 1))  # about a standard error


def _sizes(documents: int, count: int | None) -> list[int]:
    """The numbers of clusters to try."""
    sizes = [min(count or min(round(TOPICS_PER_ROOT * documents**0.5), MOST_TOPICS), documents)]
    while not count and sizes[-1] > 3:
        sizes.append(round(sizes[-1] * COARSER))
    return sizes


def _finest(drafts: list[Topics], scores: list[float], tolerance: float) -> Topics:
    scored = [(score, draft) for score, draft in zip(scores, drafts, strict=True) if draft]
    best = max((score for score, _ in scored), default=0)
    return next((draft for score, draft in scored if score >= best - tolerance), {})


def _vectors(counts: Any, weights: Array, meanings: Array | None) -> Vectors:
    """TF-IDF, with the root of each count, and the teacher's vectors less their mean."""
    rarities = 1 + np.log((counts.shape[0] + 1) / (counts.sign().sum(axis=0) + 1))
    words = unit_rows(counts.sqrt() @ sparse.diags_array(rarities * weights))
    if meanings is None:
        return [words]
    return [WORDS_BESIDE_TEACHER * words, unit_rows(meanings - meanings.mean(axis=0))]


def _locality(by_segment: Any, follows_cut: Array) -> Array:
    """Low for a word that goes on across cuts, such as the city of a whole journey."""
    (later,) = follows_cut.nonzero()
    before, after = by_segment[later - 1], by_segment[later]
    lasting = (2 * (before * after).sum(axis=0) + 0.5) / ((before + after).sum(axis=0) + 3)
    weights: Array = (1 - lasting) ** 2
    return weights


def _matches(topics: Topics, table: Any) -> Any:
    """A table of rows by topics. It estimates what the matcher would say, in far less time."""
    owners = np.full(table.shape[1], -1)
    for number, words in enumerate(topics.values()):
        owners[words] = number
    return (table @ members(owners).T).sorted_indices()


def _changes(topics: Topics, table: Any, opens: Array) -> tuple[Array, Array, Array]:
    """The rows at which a topic would start, its place in the file, and if it replaces another."""
    matches = _matches(topics, table)
    (rows,) = np.diff(matches.indptr).nonzero()
    found, dialogue, current = list[int](), -1, -1
    named, dialogues = matches.indices.tolist(), opens.cumsum()[rows].tolist()
    edges = (matches.indptr[rows].tolist(), matches.indptr[rows + 1].tolist())
    for row, own_dialogue, start, stop in zip(rows.tolist(), dialogues, *edges, strict=True):
        if own_dialogue != dialogue or current not in named[start:stop]:
            found += row, named[start], own_dialogue == dialogue
            dialogue, current = own_dialogue, named[start]
    starts, started, replaces = np.array(found, int).reshape(-1, 3).T
    return starts, started, replaces.astype(bool)


def _pruned(topics: Topics, table: Any, opens: Array, clusters: Array, least: float) -> Topics:
    """Without the words that start their topic outside its cluster too often, and not just once."""
    if not topics:
        return topics
    rows, started, _ = _changes(topics, table, opens)
    is_right = clusters[rows] == np.array(list(topics))[started]
    margins = members(started) @ sparse.diags_array(is_right - least) @ table[rows]
    margins.resize((len(topics), table.shape[1]))
    return {
        cluster: [word for word in words if margin[word] > -1] or words[:1]
        for (cluster, words), margin in zip(topics.items(), margins.toarray(), strict=True)
    }
