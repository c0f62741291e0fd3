"""Tags, topics, slots, fields and includes, as a user meets them."""

import pytest

import ruledsl
from ruledsl.core.turn import Turn


def words(text, folder=None):
    return ruledsl.Rules.from_text(f"(use words){text}", folder=folder)


def slots(rules, text):
    return [(slot.name, slot.text, slot.value) for slot in words(rules).classify(text).slots]


@pytest.mark.usefixtures("both_modes")
@pytest.mark.parametrize(
    ("item", "text", "found"),
    [
        ('(regex "[A-Z]{2}[0-9]{6}")', "番号はＡＢ１２３４５６です", ["ＡＢ１２３４５６"]),
        ('(regex "[A-Z]{2}[0-9]{6}")', "ab123456とXAB123456とAB1234567", []),
        ('(regex "^[0-9]{3}-[0-9]{4}$")', "〒１２３－４５６７です", ["１２３－４５６７"]),
        ('(regex "[０-９]+（税込）")', "980(税込)", ["980(税込)"]),
        (r'(regex "\\b\\p{Katakana}+")', "ホテル", []),
        ('(regex "credit card")', "my credit  card", ["credit  card"]),
        ('(regex "(a+)+b")', "a" * 2000, []),
        ('(contains "ご飯")', "朝ご飯とご飯", ["朝ご飯", "ご飯"]),
        ('(contains "風呂")', "風呂敷と風 呂", ["風呂敷", "風 呂"]),
        ('(contains "FUND")', "a refund for fun days", ["refund"]),
        ('((many 名詞) (before "から"))', "明日、東京駅から", ["東京駅"]),
        ('((after "大人") 数 (optional "名"))', "子供1名と大人2名", ["2名"]),
        ('((not-after "大人") 数 "名")', "子供1名と大人2名", ["1名"]),
        ('((after ((after "猫") "の")) 名詞)', "犬の足と猫の手", ["手"]),
        ('(文頭 "はい" 文末)', "「はい」。", ["はい"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_items(item, text, found):
    result = words(f"(slot x {item})").classify(text)
    assert [text[slot.start : slot.end] for slot in result.slots] == found


def test_the_longest_slot_wins_and_then_the_first_written():
    rules = '(slot a (as card "カード")) (slot b ("ギフト" "カード") "カード" "現金")'
    assert slots(rules, "ギフトカードかカードか現金") == [
        ("b", "ギフトカード", None),
        ("a", "カード", "card"),
        ("b", "現金", None),
    ]


def test_a_value_comes_from_what_took_part_and_not_from_what_lies_inside():
    rules = '(slot x ("ギフト" "カード") (as 1 "カード") ("新" (as 2.5 "幹線") (as 3 "駅")))'
    assert slots(rules, "ギフトカード") == [("x", "ギフトカード", None)]
    assert slots(rules, "新幹線駅") == [("x", "新幹線駅", 2.5)]


def test_a_complaint_with_no_apology_after_it():
    rules = words("""
        (tag 謝罪なし (tagged 苦情) (not (later ("申し訳") (speaker "担当"))))
        (tag 苦情 "ひどい" "遅い" (speaker "客" "Customer"))
    """)
    turns = [("客", "遅い"), ("担当", "申し訳ありません"), ("customer", "ひどい"), ("担当", "遅い")]
    expected = [["苦情"], [], ["謝罪なし", "苦情"], []]
    assert [result.tags for result in rules.classify_dialogue(turns)] == expected
    assert rules.lookahead is None


def test_topics_name_and_cut_segments():
    rules = words('(topic 食事 "朝食") fee: (topic 料金 "料金") ((("さて")) 境界)')
    results = rules.segment(["こんにちは", "朝食は", "朝食の料金は", "料金は", "はい", "さて"])
    assert [(result.topic, result.segment) for result in results] == [
        *[(None, 1), ("食事", 1), ("食事", 1)],
        *[("料金", 2), ("料金", 2), (None, 3)],
    ]
    assert (results[3].label, results[3].rule, results[3].matches[0].text) == (
        "境界",
        "fee",
        "料金",
    )


def test_fields_come_from_mappings():
    rules = words('(((文末)) yes (field "state" "ask" "2"))')
    rows = [{"text": "", "state": state} for state in ("ＡＳＫ", 2, 2.0, "other", None)]
    labels = [result.label for result in rules.classify_many([*rows, "ask"])]
    assert labels == ["yes"] * 3 + [None] * 3


def test_include_puts_statements_in_its_place_once(tmp_path):
    (tmp_path / "a.rules").write_text('(include b)\n((("犬")) a)', "utf-8")
    (tmp_path / "b.rules").write_text('(class 猫 "猫")(((猫)) b)(tag 動物 猫)', "utf-8")
    rules = words('((("鳥")) first)(include a)(include b)(((猫)) last)', tmp_path)
    assert [name.removeprefix(str(tmp_path))[1:] for name in rules.names[1:3]] == [
        "b.rules:1",
        "a.rules:2",
    ]
    assert [(r.label, r.tags) for r in rules.classify_many(["鳥と猫", "犬と猫"])] == [
        ("first", ["動物"]),
        ("b", ["動物"]),
    ]
    assert len(rules.annotations) == 1


def test_a_class_in_a_used_file_keeps_its_name_from_being_a_keyword(tmp_path):
    (tmp_path / "mine.rules").write_text('(class many "多く")', "utf-8")
    rules = words('(use mine)(((many "の")) x)', tmp_path)
    assert [r.label for r in rules.classify_many(["多くの", "私の"])] == ["x", None]


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ('(tag x (regex "(a"))', "bad-regex", "missing )"),
        (r'(tag x (regex "(a)\\1"))', "bad-regex", "RE2"),
        ('(tag x (regex "a*"))', "empty-match", "regex"),
        ('(tag x (optional "猫"))', "empty-match", "optional"),
        ('(tag x ((optional "猫") (optional "犬")))', "empty-match", "optional"),
        ('(tag x (many (optional "猫")))', "empty-match", "optional"),
        ('(slot x "猫" 文末)', "empty-match", "anchor"),
        ('(tag x ("猫" (after "犬")))', "misplaced-lookbehind", "before an item"),
        ('(tag x ((optional "猫") (before "犬") "鳥"))', "misplaced-lookahead", "after an item"),
        ("(tag a (tagged b))(tag b (prev (tagged a)))", "tag-cycle", "a → b → a"),
        ('(tag 苦情 "猫")(tag b (tagged 苦上))', "unknown-name", "did you mean 苦情?"),
        ('(slot a "猫")(tag b (tagged a))', "unknown-name", "no tag or topic"),
        ("(include nowhere)", "no-such-file", "nowhere.rules"),
    ],
)
def test_errors_name_their_place(text, code, said):
    with pytest.raises(ruledsl.RuledslError) as caught:
        words(f"\n{text}")
    (error,) = caught.value.diagnostics
    assert (error.code, error.span.line) == (code, 2)
    assert said in str(error)


@pytest.mark.parametrize("order", [1, -1])
def test_a_long_chain_of_tags_is_refused_in_either_order(order):
    chain = [f"(tag t{n} (tagged t{n + 1}))" for n in range(2000)] + ['(tag t2000 "猫")']
    with pytest.raises(ruledsl.RuledslError) as caught:
        words("".join(chain[::order]))
    assert {error.code for error in caught.value.diagnostics} == {"too-deep"}


def test_a_bad_row_keeps_its_place_and_matches_nothing():
    rules = words('(((文頭 "はい")) yes (prev ("解約")))(((文末)) other)')
    turns = ["解約", "あ" * 20_000, "はい", Turn("解約", error="too many cells"), "はい"]
    results = rules.results(turns, [0], tolerant=True)
    assert [result.label for result in results] == ["other", None, "other", None, "other"]
    assert [bool(result.error) for result in results] == [False, True, False, True, False]
    assert "16,000" in results[1].error


def test_an_utterance_with_too_many_stretches_is_one_bad_row():
    results = words('(slot x (regex ".+"))').results(["猫", "猫と" * 2000, "犬"], tolerant=True)
    assert [[slot.text for slot in result.slots] for result in results] == [["猫"], [], ["犬"]]
    assert "stretches" in results[1].error


def test_a_stream_keeps_named_dialogues_apart():
    stream = ruledsl.DialogueStream(words('((("はい")) yes (prev ("か")))'))

    def labels(*rows, last=False):
        turns = [{"dialogue": name, "text": text} for name, text in rows]
        return [result.label for result in stream.feed(turns, last)]

    assert labels(("A", "いいですか"), ("B", "はい"), ("B", "どうですか")) == [None] * 3
    assert labels(("A", "はい"), last=True) == ["yes"]
    assert labels(("B", "はい")) == ["yes"]


def test_a_refused_turn_does_not_jam_a_stream():
    stream = ruledsl.DialogueStream(words('(((文末)) asked (next ("はい")))'))
    with pytest.raises(ruledsl.RuledslError):
        stream.feed(["あ" * 20_000])
    assert [result.label for result in stream.feed(["いい？", "はい"])] == ["asked"]


def test_an_opening_utterance_s_label_and_probability_agree():
    rules = words('((("ところで")) (weights 境界 2))(((文末)) (weights 継続 0))')
    first, second = rules.segment(["ところで料金は"] * 2)
    assert (first.label, first.probability, first.probabilities["境界"]) == ("継続", 1, 0)
    assert (second.label, second.probability) == ("境界", pytest.approx(0.88, abs=0.01))


@pytest.mark.usefixtures("both_modes")
def test_many_classes_on_one_word_pair_only_as_written():
    classes = "".join(f'(class c{n} 名詞 "語{n}")' for n in range(40))
    rules = "".join(f"(tag t{n} (c{n} c{(n + 1) % 40}))" for n in range(40))
    assert words(classes + rules).classify("東京大阪").tags == [f"t{n}" for n in range(40)]


def test_a_class_may_hold_several_values_in_a_row():
    rules = '(use values)(class 範囲 (日付 時刻 "から" 期間 "と" 期間))(slot a 範囲)'
    (slot,) = ruledsl.Rules.from_text(rules).classify("5月1日9時から2日間と3時間").slots
    assert (slot.text, slot.value) == ("5月1日9時から2日間と3時間", "XXXX-05-01")
