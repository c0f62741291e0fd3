"""The specification of derived features, as docs/features.md gives the steps."""

from ruledsl.syntax import tree as t

from .reference_items import Items
from .reference_positions import is_piece


def derive(names, positions):
    """Each feature as (name, start, end), over `positions`."""
    items, features, at = Items(names, positions), [], 0
    steps, forms = ranked_steps(names)
    while at < len(positions):
        so_far = [name for name, _, _ in features]
        able = [step for step in steps if ends_with(so_far, step[0], names.forms)]
        end, (previous, *_, result) = longest(items, able, at)
        if not end:
            at += 1
            continue
        kept = len(features) - len(previous)
        start, at = features[kept][1] if previous else at, end
        del features[kept:]
        for name in result:
            if name != "活用形":
                features.append((name, start, end))
                continue
            word = max(place for place in range(end) if not is_piece(positions[place]))
            form_end, (*_, form) = longest(items, forms, word)
            if form_end:
                features.append((form[0], word, form_end))
                at = form_end
    return features


def ends_with(features, previous, forms):
    pairs = zip(reversed(previous), reversed(features), strict=False)
    return len(previous) <= len(features) and all(
        wanted == name or (wanted == "活用形" and name in forms) for wanted, name in pairs
    )


def longest(items, steps, at):
    """Of the steps that reach furthest, the first."""
    found = [(max(items.ends_of_any(step[1], at, step[2]), default=0), step) for step in steps]
    return max(found, key=lambda each: each[0], default=(0, ((), ())))


def ranked_steps(names):
    """Each is (previous features, items, their definition, result). Forms are listed apart."""
    steps, forms = [], []
    for order, (rewrite, shipped) in enumerate(names.rewrites):
        previous, result = (
            [name.text for name in each] for each in (rewrite.previous, rewrite.result)
        )
        steps.append(
            ((shipped and not previous, 0, order), (previous, [rewrite.item], None, result))
        )
    for name, latest in names.defined.items():
        result = [name, "活用形"] if name in names.inflected else [name]
        for defined, items in entries(latest) if latest.kind != "class" else ():
            for spelt in (True, False):
                sizes = [size_of(names, item, defined) for item in items]
                part = [(i, size) for i, (size, s) in zip(items, sizes, strict=True) if s == spelt]
                if part:
                    rank = (defined.shipped, 1, not spelt, sum(size for _, size in part), name)
                    step = ([], [item for item, _ in part], defined, result)
                    (forms if latest.kind == "form" else steps).append((rank, step))
    return [[step for _, step in sorted(each, key=lambda e: e[0])] for each in (steps, forms)]


def entries(defined):
    """A definition that extends another leaves that one's entries their own rank."""
    if not (defined.overridden and t.Name(defined.name) in defined.items):
        return [(defined, defined.items)]
    own = [item for item in defined.items if item != t.Name(defined.name)]
    return [*entries(defined.overridden), (defined, own)]


def size_of(names, item, inside):
    """How many entries an item has, and whether any is a literal."""
    if isinstance(item, t.Name):
        defined = names.look_up(item.text, inside, False)
        if defined and defined.kind in ("class", "word"):
            return size_of(names, t.Group("or", defined.items), defined)
    if not isinstance(item, t.Group | t.Pattern):
        return 1, isinstance(item, t.Literal)
    kind = getattr(item, "kind", "and")
    parts = [size_of(names, each, inside) for each in item.items[: 1 if kind == "except" else None]]
    return (sum if kind == "or" else max)(size for size, _ in parts), any(s for _, s in parts)
