"""Section 4 of Kumamoto and Ito (1999), step by step, with no thought for speed."""

from collections import Counter

END = "文末"


def has(features, ngram):
    return any(features[start : start + len(ngram)] == ngram for start in range(len(features)))


def narrow(candidates, *conditions):
    """Keep those that minimise each condition in turn."""
    for condition in conditions:
        best = min(map(condition, candidates))
        candidates = [each for each in candidates if condition(each) == best]
    return candidates


def step_1(examples, semantic_words):
    words = dict.fromkeys(f for features, _ in examples for f in features if f in semantic_words)
    types = {w: Counter(label for features, label in examples if w in features) for w in words}
    candidates = [word for word in words if max(types[word].values()) >= 2] or list(words)
    candidates = narrow(
        candidates,
        lambda word: len(types[word]),
        lambda word: -max(types[word].values()),
        lambda word: -sum(types[word].values()),
    )
    word = END if END in candidates else candidates[0]
    return word, types[word]


def steps_3_and_4(examples, word, unigrams):
    counts = {}
    for features, label in examples:
        if word not in features:
            continue
        ngrams = [
            features[start:end]
            for start in range(len(features))
            for end in range(start + 1, start + 2 if unigrams else len(features) + 1)
            if word in features[start:end]
        ]
        for ngram in dict.fromkeys(ngrams):
            if ngram not in counts:
                counts[ngram] = Counter()
            counts[ngram][label] += 1
    return counts


def step_5(counts, types):
    for label in types:
        for threshold in (2, 1):
            candidates = [
                ngram
                for ngram, count in counts.items()
                if count[label] >= threshold and count[label] == max(count.values())
            ]
            if candidates:
                return narrow(
                    candidates,
                    lambda ngram: len(counts[ngram]),
                    lambda ngram, label=label: -counts[ngram][label],
                    len,
                )[0], label
    raise AssertionError("the word alone suits the commonest type")


def steps_1_to_7(examples, semantic_words, unigrams=False):
    """Rules as (n-gram, type, examples removed)."""
    examples = [(tuple(features), label) for features, label in examples]
    rules = []
    while examples:
        word, sizes = step_1(examples, semantic_words)
        types = sorted(sizes, key=sizes.get)
        while left := {label for features, label in examples if word in features}:
            while types[0] not in left:
                del types[0]
            ngram, label = step_5(steps_3_and_4(examples, word, unigrams), types)
            remaining = [example for example in examples if not has(example[0], ngram)]
            rules.append((ngram, label, len(examples) - len(remaining)))
            examples = remaining
    return rules


def step_8(rules):
    """Rules as (n-gram, type)."""
    rules = [rule[:2] for rule in rules]
    rules[-1] = ((END,), rules[-1][1])
    for r in range(len(rules) - 1, 0, -1):
        (earlier, earlier_type), (later, later_type) = rules[r - 1], rules[r]
        # Of all lists with the earlier n-gram, this one has no other n-gram that it could lack.
        barest = earlier if earlier[-1] == END else (*earlier, None, END)
        if earlier_type == later_type and has(barest, later):
            del rules[r - 1]
    return rules
