"""The paper's own examples, and the features that its JUMAN analysis would give."""

import pytest

from ruledsl.runtime.rules import Rules

TABLE_2 = [
    ("移すのはどうするんですか", "手法", 3),
    ("スクロールって何ですか", "概念", 13),
    ("住所忘れました", "属性値", 20),
    ("何を書いたらいいんですか", "属性値:OK", 16),
    ("これで移動できるんですね", "真偽値", 27),
    ("終了を押せばいいんですね", "真偽値:OK", 18),
    ("これ押さなくちゃ駄目なんですか", "真偽値:NO", 25),
    ("メッセージはこれだけでいいんですか", "真偽値:EQ", 19),
    ("移動できてないみたいんですけど", "信念", 29),
    ("ロイの次にカーソルを持っていきたい", "ゴール", 6),
    ("すみません", "対話開始", 1),
    ("わかりました", "対話終了", 2),
]

TABLE_3 = {
    "対話開始合図": "すみません あの",
    "対話終了合図": "わかりました",
    "HOW句": "どうする どうやる どう",
    "教示述語": "教える",
    "受益述語": "もらう くれる",
    "欲求述語": "欲しい",
    "疑問語": "何処",
    "何": "何",
    "OK述語": "いい よい よろしい",
    "欠如述語": "忘れる わからない",
    "禁止述語": "駄目だ いけない",
    "疑問助詞": "か ね よね",
    "手法語": "仕方",
    "する 基本形": "する",
    "何でも": "何でも",
    "動態述語 基本形": "読む 消す",
    "状態述語": "ある 違う おかしい ない 読める 消せる 消える 出る",
    "知識述語": "知る 覚える わかる",
}

TABLE_4 = [
    ("移動すれば", "動態述語 基本条件形"),
    ("移動できる", "状態述語"),
    ("知らない", "欠如述語"),
    ("押しました", "動態述語 タ形"),
    ("書かせれば", "動態述語 基本条件形"),
    ("押したい", "欲求述語"),
    ("押してます", "状態述語"),
    ("押さない", "状態述語"),
    ("押している", "状態述語"),
    ("押される", "状態述語"),
    ("押してる", "状態述語"),
]

FORMS = [
    ("押す", "基本形"),
    ("押すでしょう", "基本形"),
    ("押そう", "意志形"),
    ("押しましょう", "意志形"),
    ("早く押せ", "命令形"),
    ("押せば", "基本条件形"),
    ("押しながら", "基本連用形"),
    ("押した", "タ形"),
    ("読んだ", "タ形"),
    ("押しちゃった", "タ形"),
    ("押したら", "タ系条件形"),
    ("押して", "タ系連用テ形"),
    ("読んで", "タ系連用テ形"),
    ("押したり", "タ系連用タリ形"),
]

UNIDIC_CUTS = [
    ("フォルダとは", "普通名詞 とは"),
    ("これでも", "名詞形態指示詞 でも"),
    ("それでは押す", "動態述語 基本形"),
    ("では押す", "動態述語 基本形"),
    ("押すんです", "動態述語 基本形"),
    ("押すのか", "動態述語 基本形 疑問助詞"),
    ("押すのは", "動態述語 基本形 形式名詞 は"),
    ("押すとき", "動態述語 基本形 副詞的名詞"),
    ("寝る方です", "動態述語 基本形 副詞的名詞 判定詞"),
    ("ログインする", "動態述語 基本形"),
    ("住所です", "普通名詞 判定詞"),
    ("いいです", "OK述語"),
    ("駄目なんです", "禁止述語"),
    ("簡単です", "状態述語"),
    ("帰る", "動態述語 基本形"),
    ("スクロールする", "動態述語 基本形"),
    ("押しません", "状態述語"),
    ("知りません", "欠如述語"),
    ("消えている", "状態述語"),
    ("消し方", "動態述語 基本連用形 手法語"),
    ("押してはいけない", "動態述語 タ系連用テ形 は 禁止述語"),
    ("押さなければならない", "状態述語 禁止述語"),
    ("いいですか？", "OK述語 疑問助詞"),
]


def features(rules, text):
    *found, end = rules.feature_lists([text])[0]
    assert end == "文末"
    return " ".join(found)


def test_fig_1(fig2):
    assert (
        features(fig2, "終了を押せばいいんですね") == "サ変名詞 動態述語 基本条件形 OK述語 疑問助詞"
    )


@pytest.mark.parametrize(("text", "label", "number"), TABLE_2)
def test_table_2(fig2, text, label, number):
    result = fig2.classify(text)
    assert (result.label, result.rule) == (label, f"rule-{number}")


@pytest.mark.parametrize(("text", "label", "number"), TABLE_2)
def test_final_punctuation_leaves_table_2_alone(fig2, text, label, number):
    marked = fig2.feature_lists([text + mark for mark in "。．？?！…"])
    assert marked == fig2.feature_lists([text]) * len(marked)


def test_there_are_19_semantic_words(fig2):
    assert set(fig2.semantic_words) == {names.split()[0] for names in TABLE_3} | {"文末"}


@pytest.mark.parametrize(("expected", "examples"), TABLE_3.items())
def test_table_3(fig2, expected, examples):
    assert {features(fig2, example) for example in examples.split()} == {expected}


@pytest.mark.parametrize(("text", "expected"), TABLE_4 + UNIDIC_CUTS)
def test_rewrites(fig2, text, expected):
    assert features(fig2, text) == expected


@pytest.mark.parametrize(("text", "form"), FORMS)
def test_forms_have_jumans_names(fig2, text, form):
    assert features(fig2, text).split()[-2:] == ["動態述語", form]


@pytest.mark.parametrize(
    ("word", "text"),
    [("明日", "明日届く"), ("便利", "便利です"), ("コピペ", "コピペする"), ("固まる", "固まった")],
)
def test_a_users_word_beats_the_shipped_features(word, text):
    rules = Rules.from_text(f'(word 独自語 "{word}") (((独自語)) found)')
    assert rules.classify(text).label == "found"
