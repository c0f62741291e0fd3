"""The words that a topic may be made of, and choosing those that stand for each cluster."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ruledsl.core.arrays import Array
from ruledsl.explore import terms
from ruledsl.explore.clustering import members
from ruledsl.features.tokens import TokenBatch

LEAST_USES = 2  # as a whole word; higher makes shorter lists, which cover less
LEAST_WHOLE_SHARE = 0.1  # of a word's uses. Higher leaves out more pieces, such as 駐車 of 駐車場
LONGEST_PART = 4  # morphemes of a word that is sought inside compounds
# Nouns name subjects, and other words mostly say what is wanted. Higher groups more by the latter.
WEIGHTS = {terms.VERB: 0.5, terms.ADJECTIVE: 0.5, terms.ADVERBIAL: 0.5}
LEAST_RECALL = 0.1  # of its cluster that a topic must match; lower keeps more slight topics
LEAST_COMPANY = 0.2  # of the votes of the words beside it; higher makes purer and shorter lists
MOST_WORDS = 25  # of a topic; more covers more rows, and takes longer to read
LEAST_GAIN = 0.002  # the share of its cluster that a word must add; the same trade

Topics = dict[int, list[int]]  # the words for each cluster, in the order of the file


class Candidates(NamedTuple):
    """The tables have a column for each word, and 1 in the rows that have it."""

    spellings: list[list[str]]  # the literals that find it, the commonest first
    weights: Array
    anywhere: Any  # also inside a compound, as a literal finds it
    whole: Any

    def only(self, is_kept: Array) -> "Candidates":
        """The other words keep their numbers, and occur nowhere."""
        mask = sparse.diags_array(is_kept.astype(np.float32))
        return self._replace(anywhere=self.anywhere @ mask, whole=self.whole @ mask)


def find_candidates(tokens: TokenBatch, is_private: Array, is_wanted: Array) -> Candidates:
    """`is_private` has a value for each token, and `is_wanted` for each row."""
    found = terms.find_terms(tokens)
    hidden = np.append(0, is_private.cumsum())
    kept = (hidden[found.firsts] == hidden[found.stops]) & is_wanted[found.rows]
    shape = (len(is_wanted), len(found.terms))
    uses = _table(found.rows[kept], found.numbers[kept], shape)

    spelt: defaultdict[tuple[str, ...], Counter[terms.Term]] = defaultdict(Counter)
    for term, count in sorted(zip(found.terms, uses.sum(axis=0).tolist(), strict=True)):
        if count:
            spelt[term.parts][term] += count
    frequent = {parts: each for parts, each in spelt.items() if each.total() >= LEAST_USES}
    numbers = {parts: number for number, parts in enumerate(frequent)}

    def words_among(runs_of: Any) -> Any:
        runs = ((n, run) for n, term in enumerate(found.terms) for run in runs_of(term.parts))
        pairs = np.array([(n, numbers[run]) for n, run in runs if run in numbers], int)
        holders, held = pairs.reshape(-1, 2).T
        return (uses @ _table(holders, held, (shape[1], len(numbers)))).sign()

    whole, anywhere = words_among(lambda parts: [parts]), words_among(_runs)
    is_word = whole.sum(axis=0) >= LEAST_WHOLE_SHARE * anywhere.sum(axis=0)
    ranked = [[term for term, _ in each.most_common()] for each in frequent.values()]
    ranked = [each for each, wanted in zip(ranked, is_word, strict=True) if wanted]
    weights = np.array([WEIGHTS.get(each[0].pos, 1) for each in ranked], np.float32)
    return Candidates([*map(_literals, ranked)], weights, anywhere[:, is_word], whole[:, is_word])


def _table(rows: Array, columns: Array, shape: tuple[int, int]) -> Any:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def _runs(parts: tuple[str, ...]) -> list[tuple[str, ...]]:
    sizes = range(1, min(len(parts), LONGEST_PART + 1))
    return [parts, *(parts[at : at + n] for n in sizes for at in range(len(parts) - n + 1))]


def _literals(spellings: list[terms.Term]) -> list[str]:
    """A literal finds a Japanese word in all its spellings, but English is not stemmed."""
    if spellings[0].pos != terms.LATIN:
        return [spellings[0].spelling]
    distinct: dict[str, str] = {}
    for term in spellings:
        distinct.setdefault(term.spelling.casefold(), term.spelling)
    return [folded if text[1:].islower() else text for folded, text in distinct.items()]


def choose_words(
    candidates: Candidates,
    clusters: Array,
    least_precision: float,
    for_each: bool,
    by_company: bool,
) -> Topics:
    """`clusters` has each row's. A compound is tried before its parts, if it is used more.

    A cluster that has no word of its own gets no topic, or with `for_each` the best that is left.
    `by_company` is for clusters that rest on a word or two of each row, where a word that belongs
    nowhere takes its own rows along to any cluster, and so looks precise.
    """
    table, by_word = candidates.anywhere, candidates.anywhere.tocsc()
    hits, uses = ((members(clusters) @ each).toarray() for each in (table, candidates.whole))
    precisions = hits / (table.sum(axis=0) + 1)  # the 1 doubts a rare word
    owners = precisions.argmax(axis=0)
    is_free = precisions.max(axis=0) < least_precision
    belongs = _keeps_company(table, precisions) if by_company else np.ones(hits.shape, bool)
    topics, matched, wanted = [], [], []
    for cluster in range(len(hits)):
        (words,) = ((owners == cluster) & (precisions[cluster] >= least_precision)).nonzero()
        if for_each and not len(words) and (merits := (hits * precisions)[cluster] * is_free).any():
            words = merits.argmax(keepdims=True)
            is_free[words] = False
        is_member, is_matched = clusters == cluster, np.zeros(len(clusters), bool)
        chosen: list[int] = []
        least_gain = max(LEAST_GAIN * is_member.sum(), 1)
        for word in words[np.argsort(-uses[cluster, words], kind="stable")].tolist():
            if len(chosen) == MOST_WORDS:
                break
            if hits[cluster, word] < least_gain or (chosen and not belongs[cluster, word]):
                continue
            rows = by_word.indices[by_word.indptr[word] : by_word.indptr[word + 1]]
            if (is_member[rows] & ~is_matched[rows]).sum() >= least_gain:
                is_matched[rows] = True
                chosen.append(word)
        recall = is_matched[is_member].mean() if chosen else 0
        if chosen and (for_each or recall >= LEAST_RECALL):
            topics.append((cluster, chosen))
            matched.append(is_matched)
            wanted.append(is_member)
    order = _precise_first(np.array(matched), np.array(wanted)) if topics else []
    return dict(topics[number] for number in order)


def _keeps_company(table: Any, precisions: Array) -> Array:
    """By cluster and word: whether the other words of its rows point to that cluster too."""
    votes = (table.T @ (table @ precisions.T)).T - precisions * table.sum(axis=0)
    belongs: Array = votes > LEAST_COMPANY * votes.sum(axis=0) + 0.5
    return belongs


def _precise_first(matched: Array, wanted: Array) -> list[int]:
    """An utterance gets its first topic, so each is judged on the rows that those above leave."""
    order, rest = [], list(range(len(matched)))
    totals, rights = matched.sum(axis=-1), (matched & wanted).sum(axis=-1)
    is_left = np.ones(matched.shape[-1], bool)
    while rest:
        best = rest.pop((rights[rest] / (totals[rest] + 1)).argmax())
        (taken,) = (matched[best] & is_left).nonzero()
        is_left[taken] = False
        totals -= matched[:, taken].sum(axis=1)
        rights -= (matched[:, taken] & wanted[:, taken]).sum(axis=1)
        order.append(best)
    return order
