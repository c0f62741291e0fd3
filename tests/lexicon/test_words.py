"""Under `words` no rewrite runs, so each semantic word must be right as a plain class."""

import pytest

from ruledsl.runtime.rules import Rules

# An item, sentences that have it, and sentences that do not.
CASES = [
    (
        '"取り消す" 否定',
        "取り消さない 取り消しません 取り消さず 取り消さぬ",
        "取り消す 取り消します",
    ),
    ("否定", "高くない 予約ではありません 行かなかった", "少ない 行きます"),
    ("欲求述語", "泊まりたい 行きたかった 水が欲しい", "夢みたいだ 冷たい"),
    ("欠如述語", "わからない 知りません 覚えてない 覚えていません 忘れた", "わかる 知っています"),
    ("動態述語", "読む スワイプする 予約する 消しました", "ある 読める 消える わかる 予約"),
    ("状態述語", "ある 読める 消える おかしい 予約できる", "読む いい 欲しい 駄目だ"),
    ("疑問語", "どこですか 何時ですか なぜ どうして", "何ですか いつも どこかへ行く"),
    ("何", "何ですか なにを", "何時ですか 何でもいい 何か飲む なんで"),
    ("HOW句", "どうですか どうやって どのように", "どうして どういう意味 どうも あるかどうか"),
    ("HOW句", "どういたしますか", "どういたしまして"),
    ('数 "人"', "２人 1,000人 二十三人", "何人 二人"),
    ("OK述語", "いいです 大丈夫 OKです", "よく行く 言いました いいえ"),
    ("禁止述語", "駄目です 押してはいけません", "行く"),
    ("疑問助詞", "ありますか あるかな あるの？", "あるよ あるかもしれない"),
    ("対話開始合図", "すみません あの、予約を", "あのホテル"),
    ("対話終了合図", "わかりました ありがとう", "わかりましたか"),
]


@pytest.mark.parametrize(("item", "having", "lacking"), CASES, ids=[case[0] for case in CASES])
def test_class(item, having, lacking):
    rules = Rules.from_text(f"(use words) ((({item})) found)")
    texts = having.split() + lacking.split()
    assert [text for text in texts if rules.classify(text).label] == having.split()
