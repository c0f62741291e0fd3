"""Other ways to run the same rules, each as its users would write it."""

import re
from collections import defaultdict
from itertools import pairwise

import fugashi
import hyperscan
import spacy
from spacy.matcher import Matcher

from benchmarks.common import DICTIONARY, timed
from ruledsl.features.morpheme import COMMA
from ruledsl.features.vocabulary import SENTENCE_END, SENTENCE_START
from ruledsl.runtime.probe import find_items
from ruledsl.syntax.tree import Literal, Use


def fugashi_with_re(rules):
    tagger = fugashi.Tagger(DICTIONARY)
    sources = [" (?:.* )?".join(re.escape(" ".join(words)) for words in rule) for rule in rules]
    searches = [re.compile(f" {source} ").search for source in sources]

    def first_rule(text):
        line = f" {' '.join([node.feature.orth or node.surface for node in tagger(text)])} "
        for number, search in enumerate(searches):
            if search(line):
                return number
        return len(rules)

    return lambda texts: [first_rule(text) for text in texts]


def spacy_matcher(rules):
    nlp = spacy.blank("ja")
    matcher = Matcher(nlp.vocab)
    for number, rule in enumerate(rules):
        gapped = [part for words in rule for part in [{"OP": "*"}, *({"ORTH": w} for w in words)]]
        matcher.add(number, [gapped[1:]])
    return lambda texts: [
        min((match[0] for match in matcher(doc)), default=len(rules)) for doc in nlp.pipe(texts)
    ]


def _code(number):
    """Three bytes from three ranges, so that no match can begin inside a word."""
    return bytes((0xC0 | number >> 12, 0x80 | number >> 6 & 63, 0x40 | number & 63))


def _escaped(numbers):
    return b"".join(b"\\x%02x" % byte for number in numbers for byte in _code(number))


class Hyperscan:
    """Scans lines that are already encoded, a code for each morpheme.

    With `exact`, a word stands for each run of morphemes that the literal matches in these
    lines, and commas may be skipped, so the answers are ruledsl's. Without, a word is one
    code, which is less work and misses other spellings and inflections.
    """

    def __init__(self, rules, texts, tokens, exact):
        words = sorted({word for rule in rules for pattern in rule for word in pattern})
        found = find_items([Literal(word) for word in words], [Use("words")], texts, tokens)
        morphemes = tokens.vocabulary.morphemes
        ids, edges = found.position_ids.tolist(), found.position_offsets.tolist()
        numbers = {}
        if not exact:
            by_text = [numbers.setdefault(word.text, len(numbers)) for word in morphemes]
            ids = [by_text[number] for number in ids]
        self.lines = [b"".join(map(_code, ids[a:b])) for a, b in pairwise(edges)]
        runs = defaultdict(set)
        for row in range(len(texts) * exact):
            for at in range(found.offsets[row], found.offsets[row + 1]):
                start, end = edges[row] + found.start[at], edges[row] + found.end[at]
                runs[words[found.item[at]]].add(tuple(ids[start:end]))
        skip = b""
        if exact:
            commas = [(number,) for number, word in enumerate(morphemes) if word.flags & COMMA]
            skip = b"(?:%s)?" % b"|".join(map(_escaped, [*commas, (SENTENCE_END, SENTENCE_START)]))
        choices = {}
        for number, word in enumerate(words, len(morphemes)):
            spellings = sorted(runs[word]) or [(numbers.get(word, number),)]
            choices[word] = b"(?:%s)" % b"|".join(map(_escaped, spellings))
        expressions = [
            b".*".join(skip.join(map(choices.get, pattern)) for pattern in rule) for rule in rules
        ]
        self._none = len(rules)
        self._database = hyperscan.Database()
        self.compile_seconds, _ = timed(
            self._database.compile,
            expressions=expressions,
            ids=list(range(len(rules))),
            flags=hyperscan.HS_FLAG_DOTALL | hyperscan.HS_FLAG_SINGLEMATCH,
        )

    def first_rules(self):
        firsts = [self._none] * len(self.lines)

        def note(rule, start, end, flags, row):
            firsts[row] = min(firsts[row], rule)

        scan = self._database.scan
        for row, line in enumerate(self.lines):
            scan(line, note, 0, row)
        return firsts
