"""Small random rule files, and every short utterance to try them on."""

from itertools import product

from ruledsl.core.turn import Turn
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import Source
from ruledsl.runtime.rules import Rules

FEATURES = ["a", "b", "c"]
FEATURE_SET = '(positions features) (word a "犬") (word b "猫") (word c "馬")\n'
ANIMALS = ['"犬"', '"猫"', '"馬"']


def source(text, name="my.rules"):
    return Source(name, text, None, False)


def resolved(text):
    return resolve(source(text))


def winners(text, turns, starts=None):
    return set(Rules.from_text(text).decide(turns, starts).rule.tolist())


def sequences(alphabet, longest):
    return [each for length in range(longest + 1) for each in product(alphabet, repeat=length)]


def feature_lists(longest, alphabet=FEATURES):
    return [Turn(features=(*each, "文末")) for each in sequences(alphabet, longest)]


def texts(longest):
    return [Turn(" ".join(each)) for each in sequences(["犬", "猫", "馬", "、", "。"], longest)]


def plain_body(random, alphabet=FEATURES):
    """One or two patterns of features, as in the paper."""
    sizes = random.choice([[1], [2], [2], [2], [3], [1, 1], [1, 1], [1, 2], [2, 1], [2, 2]])
    patterns = [random.choices(alphabet, k=size) for size in sizes]
    if random.random() < 0.25:
        patterns[-1][-1] = "文末"
    return " ".join(f"({' '.join(pattern)})" for pattern in patterns)


def item(random, atoms, depth=0):
    kind = random.random()
    if kind < 0.7 or depth > 1:
        return random.choice(atoms)
    if kind < 0.78:
        return random.choice(["文頭", "文末", "文末", "発話頭", "発話末"]) if not depth else "pet"
    if kind < 0.83:
        return "pet"
    parts = [item(random, atoms, depth + 1) for _ in range(2)]
    if kind < 0.9:
        return f"(or {parts[0]} {parts[1]})"
    if kind < 0.95:
        return f"(or {parts[0]} ({parts[1]} {random.choice(atoms)}))"
    return f"({random.choice(['and', 'except'])} pet {parts[1]})"


def patterns(random, atoms):
    found = []
    for _ in range(random.choice([1, 1, 2])):
        items = [item(random, atoms) for _ in range(random.choice([1, 1, 2]))]
        if random.random() < 0.06:
            items.append(f"({random.choice(['before', 'not-before'])} {random.choice(atoms)})")
        found.append(f"({' '.join(items)})")
    within = f" (within {random.randrange(3)})" if found[1:] and random.random() < 0.4 else ""
    return " ".join(found), within


def clause(random, atoms, context):
    kinds = ["also", "not", "not"] + ["prev", "next", "earlier", "earlier 2", "prev-turn"] * context
    if context and random.random() < 0.25:
        return random.choice(['(speaker "x")', '(speaker "y")', "(new-speaker)"])
    if random.random() < 0.2:
        return f"({random.choice(kinds)} {clause(random, atoms, context)})"
    if context:
        return f"({random.choice(kinds)} ({random.choice(atoms)}))"
    return f"({random.choice(kinds)} {''.join(patterns(random, atoms))})"


def rich_rule(random, atoms, label, context=False):
    body, within = (
        (f"({random.choice([*atoms, '文末'])})", "") if context else patterns(random, atoms)
    )
    count = random.choice([1, 1, 2] if context else [0, 0, 1, 2])
    clauses = " ".join(clause(random, atoms, context) for _ in range(count))
    return f"(({body}) {label}{within} {clauses})"


def heading(words):
    """One line of definitions, and the atoms that rules may use."""
    if words:
        return '(use words) (class pet "犬" "猫")\n', ANIMALS
    return f"{FEATURE_SET.strip()} (class pet a b)\n", FEATURES


def dialogues():
    """Every dialogue of up to three short utterances, as turns and their starts."""
    utterances = [(), ("a",), ("b",), ("a", "b")]
    options = [Turn("", who, (*each, "文末")) for each in utterances for who in ("x", "y", None)]
    turns, starts = [], []
    for dialogue in sequences(options, 3)[1:]:
        starts.append(len(turns))
        turns += dialogue
    return turns, starts
