"""Small rule files and dialogues over few words, so that rules often match."""

from functools import partial

from hypothesis import strategies as st

from ruledsl.core.turn import Turn
from ruledsl.syntax import tree as t

PIECES = [*"、。？「\n三時かした", "はい", "予約", "ます", "子ども", "分かっ", "二十"]
LITERALS = ["はい", "予約", "する", "予約する", "子供", "わかる", "わかった", "ますか"]
LITERALS += ["か", "?", "、", "はい。はい"]
# Text that MeCab misreads, and the words that a reader finds in it.
TYPED = [
    *"をはしたー ・,5。.😀",
    "よやく",
    "きゃんせる",
    "ダイワロイネット",
    "ホテル",
    "ほてる",
    "照 明",
]
TYPED += [
    "しょうめい",
    "けして",
    "たーい",
    "ですか",
    "一日",
    "500",
    "万円",
    "wi-fi",
    "、",
    "かー",
    "予約",
    "ません",
]
MEANT = ["予約", "よやく", "キャンセル", "ホテル", "ロイネット", "照明", "消す", "を", "する", "か"]
MEANT += ["予約する", "ホテルを予約", "500", "日", "万円", "wifi", "wi fi", "ロイネット・ホテル"]
TAGS = ["名詞", "普通名詞", "動詞", "助詞", "連用形", "句読点", "任意", "数"]
FEATURES = ["何", "は", "基本形", "疑問助詞"]
ANCHORS = ["文頭", "文末", "発話頭", "発話末"]
SPEAKERS = ["客", "User", "ｕｓｅｒ", " ", None]
SPOKEN = [
    *"何はかの？。",
    "終了",
    "押せば",
    "いい",
    "したい",
    "わから",
    "ない",
    "ます",
    "あの",
    "です",
]


def tuples(elements, least=1, most=3):
    return st.lists(elements, min_size=least, max_size=most).map(tuple)


fields = st.builds(t.Field, st.sampled_from("xy"), tuples(st.sampled_from("abＡ"), 1, 2))


def patterns_of(items):
    optional = st.builds(t.Optional, items)
    ahead, behind = (
        st.builds(kind, tuples(items, 1, 2), st.booleans()) for kind in (t.Lookahead, t.Lookbehind)
    )
    step = st.one_of(
        *[st.tuples(items)] * 5,
        st.tuples(items, ahead | optional),
        st.tuples(behind | optional, items),
        st.tuples(behind, optional, items, optional, ahead),
    )
    return tuples(step).map(lambda steps: t.Pattern(sum(steps, ())))


def items_of(leaves):
    def grouped(members):
        kinds = st.sampled_from(["or", "or", "and", "except"])
        inner = members | patterns_of(members)
        values = st.builds(t.As, st.sampled_from(["a", "b", 1]), tuples(inner, 1, 2))
        return st.one_of(
            *[st.builds(t.Group, kinds, tuples(inner, 2, 3))] * 2, st.builds(t.Many, inner), values
        )

    return st.one_of(
        leaves, leaves, leaves, leaves, grouped(leaves), grouped(leaves | grouped(leaves))
    )


def conditions_of(items):
    patterns = st.one_of(items.map(lambda item: t.Pattern((item,))), patterns_of(items))
    within = st.none() | st.integers(0, 2)
    always = st.just((t.Pattern((t.Name("文末"),)),))
    clauses = simple = st.one_of(
        st.builds(t.Speaker, tuples(st.sampled_from(SPEAKERS[:3]), 1, 2)),
        fields,
        st.just(t.NewSpeaker()),
        st.builds(t.Only, tuples(items)),
        st.builds(t.Repeats, tuples(items, 1, 2)),
    )
    for _ in range(3):
        inner = st.builds(t.Condition, tuples(patterns, 1, 2), st.just(()), within) | st.builds(
            t.Condition, tuples(patterns, 0, 1), tuples(clauses, 1, 2)
        )
        kinds = st.sampled_from(["also", "not", "not", "prev", "next", "prev-turn"])
        clauses = st.one_of(
            st.builds(t.Scoped, kinds, inner),
            st.builds(
                t.Scoped,
                st.sampled_from(["earlier", "later"]),
                inner,
                st.none() | st.integers(1, 3),
            ),
            simple,
        )
    return st.one_of(
        st.builds(t.Condition, tuples(patterns), st.just(()), within),
        st.builds(t.Condition, always | tuples(patterns, 1, 1), tuples(clauses, 1, 2)),
    )


def files_of(leaves, uses):
    members = items_of(leaves)
    classes = tuples(members | patterns_of(members))
    conditions = conditions_of(items_of(st.one_of(leaves, leaves, st.just(t.Name("組")))))
    weights = st.lists(st.sampled_from([0.1, 0.2, 0.3, -0.3]), min_size=2, max_size=2)

    def build(members, rules, weighted):
        made = [
            t.Rule(f"r{n}", condition, weights=tuple(map(t.Weight, "AB", values)))
            if weighted
            else t.Rule(f"r{n}", condition, f"L{n}")
            for n, (condition, values) in enumerate(rules)
        ]
        return t.RuleFile((*uses, t.Definition("class", t.Name("組"), members), *made))

    return st.builds(build, classes, tuples(st.tuples(conditions, weights), 3, 8), st.booleans())


def names(choices):
    return st.sampled_from(choices).map(t.Name)


regexes = st.sampled_from(
    [
        *map(t.Regex, ["[二三十]+", "^.{2,3}$", "(?s)[あ-ん]+.?予約", "は?い"]),
        *map(t.Contains, ["約", "いは", "どもか"]),
    ]
)
word_files = files_of(
    st.one_of(st.sampled_from(LITERALS).map(t.Literal), names(TAGS), names(ANCHORS), regexes),
    [t.Use("words")],
)
feature_files = files_of(names(FEATURES * 2 + ANCHORS), [])

speakers = st.sampled_from(SPEAKERS)
texts = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
feature_lists = st.lists(st.sampled_from(FEATURES), max_size=6).map(lambda each: (*each, "文末"))
row_fields = st.dictionaries(st.sampled_from("xy"), st.sampled_from("abA")).map(
    lambda each: tuple(each.items())
)
word_turns = st.tuples(texts, speakers, row_fields).map(lambda e: Turn(*e[:2], fields=e[2]))
feature_turns = st.tuples(speakers, feature_lists).map(lambda each: Turn("", *each))


def simple_files(conditions, uses):
    def build(each):
        return t.RuleFile((*uses, *(t.Rule(f"r{n}", c, f"L{n}") for n, c in enumerate(each))))

    return tuples(conditions, 8, 16).map(build)


def dialogues_of(turns, shortest, longest):
    return st.lists(st.lists(turns, min_size=shortest, max_size=longest), min_size=1, max_size=3)


def adjacency_cases():
    """Two words and much punctuation, so that skips and anchors decide most matches."""
    leaves = st.sampled_from([*map(t.Literal, "猫猫犬犬、。"), *map(t.Name, [*ANCHORS, "名詞"])])
    patterns = tuples(leaves, 2, 3).map(t.Pattern)
    conditions = st.builds(t.Condition, tuples(patterns, 1, 2), st.just(()), st.integers(0, 2))
    turns = st.text("猫犬猫犬、、。「\n", min_size=3, max_size=8).map(Turn)
    return st.tuples(simple_files(conditions, [t.Use("words")]), dialogues_of(turns, 4, 6))


def typing_cases():
    """Kana, marks and spaces, so that literals start and end inside MeCab's words."""
    literals = st.sampled_from(MEANT).map(t.Literal)
    leaves = st.one_of(literals, literals, names([*TAGS, "未知語", "文頭", "文末"]))
    texts = st.lists(st.sampled_from(TYPED), min_size=1, max_size=5).map("".join)
    files = simple_files(conditions_of(leaves | items_of(leaves)), [t.Use("words")])
    return st.tuples(files, dialogues_of(texts.map(Turn), 3, 6))


def context_cases():
    """One feature an utterance and long runs of a speaker, so that context decides."""
    inner = names(FEATURES).map(lambda name: t.Condition((t.Pattern((name,)),)))
    for _ in range(2):
        kinds = st.sampled_from(
            ["prev", "next", "prev-turn", "prev-turn", "earlier", "later", "not"]
        )
        clause = st.builds(t.Scoped, kinds, inner) | st.builds(
            t.Scoped, st.sampled_from(["earlier", "later"]), inner, st.integers(1, 3)
        )
        outer = tuples(clause, 1, 2).map(lambda each: t.Condition((), each))
        inner |= outer
    runs = st.lists(st.tuples(speakers, tuples(st.sampled_from(FEATURES), 1, 5)), min_size=3)
    dialogue = runs.map(lambda each: [Turn("", who, (f, "文末")) for who, run in each for f in run])
    return st.tuples(simple_files(outer, []), st.lists(dialogue, min_size=1, max_size=2))


def derived_cases():
    """A feature set of its own, or the paper's with a word extended, on text."""
    leaves = st.sampled_from([*map(t.Literal, LITERALS), *map(t.Name, TAGS)])
    members = tuples(leaves | tuples(leaves, 2, 2).map(t.Pattern))
    own = {"甲": "word", "乙": "word", "丙": "feature", "形一": "form", "形二": "form"}
    lists = tuples(names([*own, "活用形"]), 0, 2)
    feature_set = st.tuples(
        st.just(t.Positions("features")),
        st.just(t.Inflect((t.Name("甲"),))),
        *(members.map(partial(t.Definition, kind, t.Name(name))) for name, kind in own.items()),
        *[st.builds(t.Rewrite, lists, leaves, lists)] * 3,
    )
    extended = members.map(
        lambda items: (t.Definition("class", t.Name("何"), (t.Name("何"), *items)),)
    )
    spoken = st.lists(st.sampled_from(SPOKEN), max_size=5).map("".join)

    def cases(definitions, features, texts):
        conditions = st.builds(t.Condition, tuples(patterns_of(names(features)), 1, 2))
        files = definitions.flatmap(partial(simple_files, conditions))
        return st.tuples(files, tuples(tuples(texts.map(Turn), 3, 3), 1, 1))

    paper = ["何", "動態述語", "活用形", "疑問助詞", "状態述語", "文末"]
    return cases(feature_set, [*own, "文末"], texts), cases(extended, paper, spoken)


def annotation_cases():
    """Few words, so that tags hold and slots overlap. A tag names only earlier letters."""
    words = [*map(t.Literal, "猫犬鳥、"), t.Name("名詞"), t.Regex("[猫犬]+"), t.Contains("犬鳥")]
    leaves = st.sampled_from(words)
    simple = leaves | st.builds(t.As, st.sampled_from(["a", "b", 1]), tuples(leaves, 1, 2))
    items = items_of(simple)
    anchored = st.tuples(items, names(ANCHORS)).flatmap(st.permutations).map(tuple).map(t.Pattern)

    def annotation(kind, label, known):
        clause = st.one_of(fields, st.just(t.Speaker(("客",))))
        if known:
            tagged = st.builds(t.Tagged, tuples(names(known), 1, 2))
            inner = tagged.map(lambda each: t.Condition((), (each,)))
            kinds = st.sampled_from(["not", "prev", "next", "prev-turn", "earlier", "later"])
            clause = st.one_of(clause, tagged, *[st.builds(t.Scoped, kinds, inner)] * 2)
        stretches = tuples(st.one_of(simple, items, patterns_of(simple), anchored), 1, 2)
        parts = st.tuples(stretches, st.just(()) | tuples(clause, 1, 1))
        if kind != "slot":
            parts |= st.tuples(st.just(()), tuples(clause, 1, 2))
        return parts.map(lambda each: t.Annotation(None, kind, label, *each))

    kinds = {"A": "tag", "B": "topic", "C": "tag", "D": "topic", "E": "slot", "F": "slot"}
    statements = st.tuples(
        *(annotation(kinds[name], name, [n for n in "ABCD" if n < name]) for name in "ABCCDDEEF")
    ).flatmap(st.permutations)
    cut = t.Rule("cut", t.Condition((t.Pattern((t.Literal("鳥"), t.Literal("鳥"))),)), "境界")
    files = statements.map(lambda each: t.RuleFile((t.Use("words"), cut, *each)))
    texts = st.text("猫犬鳥猫犬鳥、。", max_size=6)
    turns = st.tuples(texts, speakers, row_fields, st.sampled_from([None] * 9 + ["bad"]))
    turns = turns.map(lambda each: Turn(*each[:2], fields=each[2], error=each[3]))
    return st.tuples(files, dialogues_of(turns, 3, 6))


# A rule file, and dialogues for it.
CASES = {
    "words": st.tuples(word_files, dialogues_of(word_turns, 1, 6)),
    "features": st.tuples(feature_files, dialogues_of(feature_turns, 1, 6)),
    "adjacency": adjacency_cases(),
    "typing": typing_cases(),
    "context": context_cases(),
    "annotations": annotation_cases(),
    **dict(zip(("derived", "paper"), derived_cases(), strict=True)),
}
any_case = st.one_of(*CASES.values())
