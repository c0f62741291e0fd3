import pytest

from ruledsl.analysis.lint import shadowing
from ruledsl.analysis.lint.checking import check
from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.ir.sources import shipped_files
from ruledsl.syntax.spelling import quote
from tests.analysis.generated import FEATURE_SET, resolved, source

SHIPPED = list(shipped_files())
WORDS = "(use words) "


def messages(text, code, data=None):
    return [found.message for found in check(source(text), data) if found.code == code]


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_files_have_no_warnings(name):
    assert check(name) == []


@pytest.mark.parametrize(
    ("text", "hiders"),
    [
        ("p: (((何)) x) r: (((何 も) (OK述語)) y)", "p"),
        ("p: (((何) (も)) x) r: (((何 も)) y)", "p"),
        ("p: (((何) (文末)) x) r: (((何)) y)", "p"),
        ("p: (((文末)) x) r: (((何)) y)", "p"),
        ("p: (((何 も)) x) r: (((何) (も)) y)", None),
        ("p: (((何 も) (も は)) x) r: (((何 も は)) y)", None),
        ("p: (((何 文末)) x) r: (((何)) y)", None),
        ("p: (((何)) x) q: (((も)) x) r: (((or 何 も)) y)", "p q"),
        ("p: (((何 も)) x) q: (((何) (は) (も)) x) r: (((何) (も)) y (within 1))", None),
        (FEATURE_SET + "o: (((a a)) x) p: (((a b)) x) q: (((c)) x) r: (((a) (b)) y)", "p q"),
        (FEATURE_SET + "o: (((b)) x) p: (((c)) x) q: (((a 文末)) x) r: (((a)) y)", "o p q"),
        (WORDS + 'p: ((("ＯＫ")) x) r: ((("ok" "です")) y)', "p"),
        (WORDS + 'p: ((("犬") ("猫")) x (within 3)) r: ((("犬") ("猫")) y (within 2))', "p"),
        (WORDS + 'p: ((("犬") ("猫")) x (within 2)) r: ((("犬") ("猫")) y (within 3))', None),
        (WORDS + 'p: ((("京都")) x) r: ((("東京都")) y)', None),
        (WORDS + "p: (((名詞)) x) r: ((((except 名詞 数))) y)", "p"),
        (WORDS + 'p: ((("犬")) x (not ("猫"))) q: ((("猫")) x) r: ((("犬")) y)', "p q"),
        (WORDS + 'p: (((文末)) x (earlier ("犬"))) r: ((("猫")) y (prev ("犬" "だ")))', "p"),
        (WORDS + 'p: (((文末)) x (prev ("犬"))) r: ((("猫")) y (earlier ("犬")))', None),
        ("p: (((何)) (weights x 1 y 0)) r: (((何 も)) (weights y 2))", None),
    ],
)
def test_shadowed_names_the_rules_that_hide(text, hiders):
    found = [w for w in check(source(text)) if w.code == "shadowed" or w.severity == "error"]
    expected = [[f"hidden by `{name}`" for name in hiders.split()]] if hiders else []
    assert [[note for _, note in warning.related] for warning in found] == expected


def test_all_the_papers_features_together_hide_a_rule():
    names = resolved("").features
    rules = [f"(((何 {name})) x)" for name in [*names, "文末"]]
    assert len(messages(" ".join([*rules, "(((何)) y)"]), "shadowed")) == 1
    assert messages(" ".join([*rules[1:], "(((何)) y)"]), "shadowed") == []


def test_giving_up_on_an_exact_answer_is_reported(monkeypatch):
    monkeypatch.setattr(shadowing, "TRIAL_STEPS", 2)
    monkeypatch.setattr(shadowing, "EXACT_STEPS", 2)
    assert len(messages("(((何 も)) x) (((何)) y) (((も)) z)", "shadowing-undecided")) == 1


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("(((文末 何)) x)", "nothing comes after 文末"),
        ("(((文末) (何)) x)", "nothing comes after 文末"),
        ("(((何 も)) x (not (何)))", "(not (何)) contradicts the rest of it"),
        ("(((何)) x (not (文末)))", "(not (文末)) is never true"),
        ("(((サ変名詞 する)) x)", "no text gives the features (サ変名詞 する)"),
        ("(((普通名詞 基本形)) x)", "no text gives the features (普通名詞 基本形)"),
        ("(((何)) x (prev (サ変名詞 する)))", "no text gives the features (サ変名詞 する)"),
        ("(((サ変名詞) (する)) x)", None),
        ("(((何)) x (not (サ変名詞 する)))", None),
        ("(((サ変名詞 する)) x (test (features サ変名詞 する 文末)))", None),
        ('(rewrite () "ほげ" (する)) (((サ変名詞 する)) x)', None),
        (WORDS + '(((文末 "犬")) x)', "only 文頭 or 発話末 can directly follow 文末"),
        (WORDS + '(((文末) ("犬")) x)', None),
        (WORDS + '((("犬") (発話頭)) x)', "nothing comes before 発話頭"),
        ('(((何)) x (speaker "a") (speaker "b"))', '(speaker "b") contradicts the rest of it'),
        ('(((何)) x (earlier (speaker "a")) (earlier (speaker "b")))', None),
    ],
)
def test_never_matches(text, reason):
    found = [w.message for w in check(source(text)) if w.code != "no-catch-all"]
    assert found == ([f"the rule on line 1 can never match: {reason}"] if reason else [])


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("r: (((何)) x) r: (((文末)) y)", ["repeated-name"]),
        ("(((何)) OK) (((文末)) ｏｋ)", ["similar-labels"]),
        ("(class p 何) (class q p) (((文末)) x)", ["unused-class", "unused-class"]),
        ("(class p 何) (class q p) (((q)) y) (((文末)) x)", []),
        ('(class p "ほげ") (word q p) (((文末)) x)', []),
        ('(class OK述語 "ほげ") (((文末)) x)', []),
        (WORDS + '(class p "犬")', []),
        ("(((何)) x)", ["no-catch-all"]),
        ("(((何)) 境界)", []),
        ("(((何)) (weights x 1 y 0))", []),
    ],
)
def test_housekeeping(text, codes):
    assert [warning.code for warning in check(source(text))] == codes


@pytest.mark.parametrize(
    "text", ["(((無い)) x) (((無い 何)) y)", "(class p q) (class q (p p)) (((p)) x (holds m))"]
)
def test_a_file_with_errors_gets_no_false_warnings(text):
    assert find_warnings(resolved(text)) == []
    assert {found.severity for found in check(source(text))} == {"error"}


def test_warnings_from_data():
    text = """(use words)
    book: ((("予約")) 予約)
    cancel: ((("取り消す")) 取消)
    remind: ((((or "バス" "京都"))) 通知 (speaker "usr"))
    rest: (((文末)) その他)"""
    rows = [("予約を取り消す", "取消"), ("予約は取り消した", "取消"), ("予約します", "予約")]
    rows += [("東京都でバスケットを", "通知")]
    data = [{"text": text, "label": label, "speaker": "user"} for text, label in rows]
    assert [(found.code, found.message) for found in check(source(text), data)] == [
        ("mostly-wrong", "`book` is wrong on 2 of its 3 labelled utterances"),
        ("takes-examples", "`book` takes 2 utterances that `cancel` gets right"),
        (
            "never-fires",
            "`cancel` never fires on the data: it matches 2 utterances, taken by `book` (2)",
        ),
        ("never-fires", "`remind` never fires on the data: it matches no utterance"),
        ("inside-word", '"バス" does not match inside バスケット (1)'),
        ("inside-word", '"京都" does not match inside 東京都 (1)'),
        ("unknown-speaker", 'the data has no speaker "usr"'),
        ("mostly-wrong", "`rest` is wrong on 1 of its 1 labelled utterance"),
    ]


def test_data_with_boundaries_scores_a_segmentation_file():
    data = [{"text": "はい", "boundary": mark} for mark in (True, False, False, True)]
    assert messages(WORDS + 'yes: ((("はい")) 境界)', "mostly-wrong", data) == [
        "`yes` is wrong on 2 of its 3 labelled utterances"
    ]


@pytest.mark.parametrize(
    ("rule", "labels", "warns"),
    [
        ('((("京都")) x)', (None, None), True),
        ('((("京都")) x)', ("x", None), True),
        ('((("京都")) x)', ("rest", "x"), False),
        ('((("京都")) x)', (None, "x"), False),
        ('((("京都")) x)', ("y", None), False),
        ('((("です")) y) ((("京都")) x)', ("x", None), False),
        ('((("です")) x (not ("京都")))', ("rest", None), True),
        ('((("です")) x (not ("京都")))', ("x", None), False),
        ('((("はい")) x (prev ("京都")))', (None, "x"), True),
        ('((("はい")) x (prev ("京都")))', ("x", "rest"), False),
    ],
)
def test_with_labels_a_longer_word_counts_only_where_a_match_could_help(rule, labels, warns):
    data = [{"text": t, "label": x} for t, x in zip(("東京都です", "はい"), labels, strict=True)]
    assert bool(messages(f"{WORDS}{rule} (((文末)) rest)", "inside-word", data)) == warns


@pytest.mark.parametrize(("labels", "warns"), [("yyx", True), ("yyxx", False)])
def test_a_move_is_advised_only_if_it_gains(labels, warns):
    data = [{"text": "犬と猫", "label": label} for label in labels]
    assert bool(messages(WORDS + '((("犬")) x) ((("猫")) y)', "takes-examples", data)) == warns


def hints(items, code, data=None):
    text = f"{WORDS}(({items}) x)"
    return [found.hint for found in check(source(text), data) if found.code == code]


@pytest.mark.parametrize(
    ("literal", "hint"),
    [
        ("届.*ない", '((contains "届")) ((contains "ない"))'),
        ("集荷|引取", '(or "集荷" "引取")'),
        ("(朝｜夕)", '(or "朝" "夕")'),
        ("(朝|夕)食", '(regex "(朝|夕)食")'),
        ("*風呂*", '(contains "風呂")'),
        ("風呂＊", '(contains "風呂")'),
        ("%風呂%", '(contains "風呂")'),
        ("*.pdf", "(regex "),
        ("[0-9]{4}", '(regex "[0-9]{4}")'),
        ("[ァ-ヶ]+", "(regex "),
        (r"\d+円", "(regex "),
        ("届[かき]", "(regex "),
        ("お?風呂", "(regex "),
        ("キャンセル(する)?", "(regex "),
        ("すごー+い", "(regex "),
        ("^はい", "発話頭"),
        ("です$", "発話末"),
    ],
)
def test_a_literal_written_as_a_pattern(literal, hint):
    (found,) = hints(f"({quote(literal)})", "regex-in-literal")
    assert hint in found


@pytest.mark.parametrize(
    "literal",
    [
        "|",
        "*",
        "C++",
        "1.5",
        "2*3",
        "[至急]",
        "100$",
        "本当?",
        "(*^^*)",
        "^^",
        "5%",
        "え...?",
        "(笑)",
    ],
)
def test_marks_that_are_text(literal):
    assert not hints(f"({quote(literal)})", "regex-in-literal")


@pytest.mark.parametrize(
    ("words", "warns"),
    [
        ("朝食 夕食", True),
        ("東京 大阪", True),
        ("子供 こども", True),
        ("電車 バス タクシー", True),
        ("高い 安い", True),
        ("壊れる 割れる", True),
        ("はい ええ", True),
        ("電話 番号", False),
        ("予約 を 取り消す", False),
        ("読む 始める", False),
        ("はい はい", False),
        ("thank you", False),
    ],
)
def test_a_sequence_written_for_or(words, warns):
    items = " ".join(map(quote, words.split()))
    assert [f"(or {items})" in each for each in hints(f"({items})", "sequence-for-or")] == [
        True
    ] * warns


@pytest.mark.parametrize(
    ("last", "warns"), [("交換です", True), ("返品交換です", False), ("はい", False)]
)
def test_data_tells_a_list_of_nouns_from_a_compound(last, warns):
    data = [{"text": "返品したい"}, {"text": last}]
    assert bool(hints('("返品" "交換")', "sequence-for-or", data)) == warns


def test_a_tested_sequence_is_meant():
    assert not messages(WORDS + '((("東京" "大阪")) x (test "東京大阪間"))', "sequence-for-or")


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ('(class c "車" "駐車") (((c)) x)', False),
        ('(class a "車") (class b "駐車する") ((((or a b))) x)', False),
        ('(class c "車" "電車") (((c)) x)', True),
        ('(class c "車" "駐車") (((c)) x) ((("車" "で")) y)', True),
    ],
)
def test_a_longer_word_that_the_same_class_has(text, warns):
    assert bool(messages(WORDS + text, "inside-word", [{"text": "駐車したい"}])) == warns


def test_a_class_named_in_quotes():
    text = WORDS + '(class 荷物 "荷物" "小包")\n((("荷物")) x) (((文末)) y)'
    (warning,) = check(source(text))
    assert warning.hint == '"荷物" on line 2 is one word: for the class, drop the quotes'
