"""One table of what the constructs mean, run in plain Python and jitted."""

import random

import pytest

from ruledsl import DialogueStream, Match, Rules, Turn
from ruledsl.core.turn import Cue, TranscriptWord

pytestmark = pytest.mark.usefixtures("both_modes")

# A rule's body and clauses, utterances that match it, and utterances that do not.
CASES = [
    ('(("京都")) x', ["京都です"], ["東京都です"]),
    ('(("まで")) x', ["駅まで行く"], ["駅で待つ"]),
    ('(("わかる")) x', ["分かりました", "わからない", "判った"], ["分ける"]),
    ('(("わかりました")) x', ["分かりました"], ["分かります", "分かる"]),
    ('(("使える")) x', ["使えますか", "つかえない"], ["使います", "使う"]),
    ('(("使う")) x', ["使います"], ["使えます"]),
    ('(("見る")) x', ["見ました"], ["見れる", "見える"]),
    ('(("子供")) x', ["子どもが", "こどもが"], ["子犬が"]),
    ('(("撮る")) x', ["写真を撮った"], ["写真を取った"]),
    ('(("予約する")) x', ["予約しました"], ["予約をする", "予約、する"]),
    ('(("行きたい")) x', ["行きたかった"], ["行きます"]),
    ('(("じゃ")) x', ["学生じゃない"], ["学生である"]),
    ('(("付き")) x', ["朝食付きです"], ["気が付いた"]),
    ('(("9時〜")) x', ["９時～", "9時~"], ["9時から"]),
    ('(("ok")) x', ["ＯＫです", "Okです"], ["bookです"]),
    ('(("スクロール")) x', ["ｽｸﾛｰﾙ", "\ufeffスク\0ロール\r"], ["ロール"]),
    ('(("Wi-Fi")) x', ["ｗｉ－ｆｉは", "wifiは"], ["wifeは"]),
    ('(("credit card")) x', ["my Credit  Card"], ["creditcard", "credit cards"]),
    ('(("apart")) x', ["torn apart"], ["a part"]),
    ('(("don\'t")) x', ["I don't", "I don’t"], ["I do"]),
    ('(("はい" "そう")) x', ["はい、そう", "はい,そう", "はい　そう"], ["はい。そう"]),
    ('(("か" 文末)) x', ["ですか", "ですか？」", "ですか。はい", "ですか\nはい"], ["ですかね"]),
    ('(("か" 発話末)) x', ["ですか？", "ですか。(^^)"], ["ですか。はい"]),
    ('((文頭 "では")) x', ["「では」", "はい。では"], ["はい、では"]),
    ('((発話頭 "では")) x', ["…では"], ["はい。では"]),
    ('(("はい" 文末 "そう")) x', [], ["はい。そう", "はい\nそう"]),
    ('(("はい" 文末 文頭 "そう")) x', ["はい。そう"], ["はい、そう"]),
    ("((文末)) x", ["", " ", "😀"], []),
    ('((文頭 数 "円")) x', ["12,000円", "二十三円", "３．５円", "1万5千円"], ["何円", "数円"]),
    ("((数 数)) x", ["1 2"], ["二十三", "12,000"]),
    ('(("予約")("予約")) x', ["予約と予約"], ["予約"]),
    ('(("猫")("犬")) x (within 1)', ["猫と、犬", "猫が庭にいて猫と犬"], ["猫と鳥と犬"]),
    ('(("猫")) x (not ("犬")("鳥"))', ["猫と鳥と犬"], ["猫と犬と鳥"]),
    ('(("猫")) x (also ("犬"))', ["犬と猫"], ["猫"]),
    ('(((and "で" 格助詞))) x', ["駅で待つ"], ["読んでみる"]),
    ('(((except 動詞 "する"))) x', ["押す"], ["します"]),
    ('(("あの" (not-before 名詞))) x', ["あの、画面"], ["あの画面"]),
    ('((文末)) x (only "はい" "ええ")', ["はいはい、ええ。", "…"], ["はい、猫"]),
]


@pytest.mark.parametrize(("rule", "matching", "others"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_matches_what_it_should(rule, matching, others):
    results = Rules.from_text(f"(use words)({rule})").classify_many(matching + others)
    assert [result.turn.text for result in results if result.label] == matching


def test_matches_are_leftmost_then_longest_and_point_into_the_typed_text():
    rules = Rules.from_text(
        '(use words)(class 札 "クレジット" "クレジットカード")(((札)("使える" 文末)) x (also (数)))'
    )
    assert rules.classify("\ufeff①ｸﾚｼﾞｯﾄｶｰﾄﾞかクレジットは使える？").matches == [
        Match("札", "ｸﾚｼﾞｯﾄｶｰﾄﾞ", 2, 12),
        Match(None, "使える", 19, 22),
        Match("数", "①", 1, 2),
    ]


def test_within_moves_the_reported_match():
    rules = Rules.from_text('(use words)((("猫")("犬")) x (within 1))')
    assert [match.start for match in rules.classify("猫が庭にいて猫と犬").matches] == [6, 8]


def test_context_names_the_words_in_other_utterances():
    rules = Rules.from_text('(use words)((("はい")) x (prev-turn ("予約")) (next ("では")))')
    dialogue = [("店", "ご予約ですか"), ("店", "どうぞ"), ("客", "はい"), ("店", "では")]
    context = rules.classify_dialogue(dialogue)[2].context
    assert [(at, matches[0].text) for at, _, matches in context] == [(-2, "予約"), (1, "では")]


def test_weights_sum_and_ties_go_to_the_first_label():
    rules = Rules.from_text("""(use words)
        bias: (((文末)) (weights A 0.3 B 0.1))
        cat: ((("猫")) (weights B 0.2))
        dog: ((("犬")) (weights B 1.2))""")
    tie, dog = rules.classify_many(["猫と猫", "犬"])
    assert (tie.label, tie.rule, tie.probabilities) == ("A", "bias", {"A": 0.5, "B": 0.5})
    assert (dog.label, dog.rule) == ("B", "dog")
    assert dog.probabilities["B"] == pytest.approx(0.7310586)
    assert dog.contributions == [("bias", {"A": 0.3, "B": 0.1}), ("dog", {"B": 1.2})]


@pytest.mark.parametrize("seed", range(8))
def test_the_rule_is_the_first_that_weighs_the_label_most(seed):
    """Some rules weigh many of the labels and some few, and a weight of 0 is still a weight."""
    draw, words = random.Random(seed), ["猫", "犬", "鳥", "魚"]
    labels, sizes = [f"L{number}" for number in range(24)], [24, *draw.choices([1, 2, 9, 20], k=7)]
    weights = [{each: draw.randint(-2, seed % 3) for each in draw.sample(labels, n)} for n in sizes]
    listed = [" ".join(f"{label} {value}" for label, value in own.items()) for own in weights]
    text = "".join(f'((("{words[n % 4]}")) (weights {own}))' for n, own in enumerate(listed))
    rules = Rules.from_text(f"(use words){text}")
    for result in rules.classify_many([f"{a}と{b}" for a in words for b in words]):
        sums = {each: sum(weights[n].get(each, 0) for n in result.hits) for each in rules.labels}
        assert result.label == max(sums, key=sums.get)
        shares = {n: weights[n][result.label] for n in result.hits if result.label in weights[n]}
        assert result.index == max(shares, key=shares.get, default=-1)


def test_a_stream_remembers_a_turn_behind_a_long_run():
    rules = Rules.from_text(
        '(use words)(((文末)) x (prev-turn ("犬")) (not (prev-turn ("猫"))) (earlier ("猫")))'
    )
    turns = [("客", "猫")] * 30 + [("店", "犬")] + [("店", "鳥")] * 30 + [("客", "鳥")] * 60
    stream = DialogueStream(rules)
    labels = [result.label for turn in turns for result in stream.feed([turn])]
    assert labels == [None] * 61 + ["x"] * 60


def test_segments_are_numbered_and_never_start_on_the_first_utterance():
    rules = Rules.from_text('(use words) cue: ((("では")) 境界)')
    results = rules.segment(["では", "はい", "では", "はい"])
    assert [(r.label, r.rule, r.boundary, r.segment) for r in results] == [
        ("継続", None, False, 1),
        ("継続", None, False, 1),
        ("境界", "cue", True, 2),
        ("継続", None, False, 2),
    ]


def test_a_transcript_s_own_tags_and_words_are_what_rules_see():
    rules = Rules.from_text('(use words)(((接続標識)) cue)(((フィラー "分かりました")) words)')
    words = [TranscriptWord("えと", ("感動詞", "フィラー")), TranscriptWord("分かる", ("動詞",))]
    words += [TranscriptWord("ます", ("助動詞",)), TranscriptWord("た", ("助動詞",))]
    turns = [
        Turn("では次", cues=(Cue("接続標識", 0, 2),)),
        Turn("では次"),
        Turn("えと分かるますた", words=tuple(words)),
    ]
    assert [result.label for result in rules.classify_many(turns)] == ["cue", None, "words"]


def test_a_feature_list_skips_the_lexicon():
    rules = Rules.from_text('(positions features)(word a "犬")(((a a a)) x)(((a a)) y)(((a)) z)')
    result = rules.classify({"features": ["a", "a", "文末"]})
    assert (result.label, result.features) == ("y", ["a", "a", "文末"])


def test_a_user_s_words_extend_and_beat_the_shipped_ones():
    rules = Rules.from_text('(word OK述語 OK述語 "ばっちり")(word 障害語 "固まる")(((文末)) x)')
    features = [result.features for result in rules.classify_many(["ばっちり", "いい", "固まる"])]
    assert features == [["OK述語", "文末"], ["OK述語", "文末"], ["障害語", "文末"]]


def test_a_user_s_word_beats_a_phrase_that_gives_nothing():
    rules = Rules.from_text('(word 強調 "どうしても")(((強調)) x)')
    assert rules.classify("どうしても消したい").features == ["強調", "欲求述語", "文末"]


def test_a_rewrite_reads_the_features_before_it():
    rules = Rules.from_text("""(positions features)
        (word 動 動詞) (word 欲 "欲しい") (inflect 動) (form 連 連用形) (form 条 (仮定形 "ば"))
        (rewrite (動 活用形) "たい" (欲))""")
    positions = rules.classify("押せば行きたい").positions
    assert [(p.text, *p.features) for p in positions] == [
        ("押せ", "動"),
        ("押せば", "条"),
        ("行きたい", "欲"),
        ("", "文末"),
    ]
