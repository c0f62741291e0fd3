"""--tags and --slots."""

import json
import re
from itertools import cycle, product

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.model_selection import KFold, cross_val_score

import ruledsl
from ruledsl.cli.main import cli
from ruledsl.induce.estimator import RuleClassifier

PLACES = ["大阪", "京都", "名古屋", "札幌", "福岡", "仙台"]
PEOPLE = ["佐藤", "鈴木", "高橋", "渡辺", "伊藤", "小林"]


def marked(text):
    """A row from text such as `[大阪](to)まで`, or `[大阪](to:"OSA")まで` with a value in JSON."""
    slots = []
    while found := re.search(r"\[(.+?)\]\((.+?)\)", text):
        start = found.start()
        name, _, value = found[2].partition(":")
        slots.append({"name": name, "start": start, "end": start + len(found[1])})
        if value:
            slots[-1]["value"] = json.loads(value)
        text = text[:start] + found[1] + text[found.end() :]
    return {"text": text, "slots": slots}


def trips():
    texts = [f"[{a}](from)から[{b}](to)まで行きたい" for a, b in product(PLACES, PLACES) if a != b]
    texts += [f"[{n}月{n + 3}日](day)に予約したい" for n in range(1, 9)]
    texts += [f"[{name}](person)さんに伝えてください" for name in PEOPLE]
    texts += [f"注文は[AB{n}4567](order)です" for n in range(10, 16)]
    return [marked(text) for text in [*texts, "こんにちは", "料金はいくらですか"]]


def requests():
    things = {"card": "カード", "account": "口座", "loan": "ローン"}
    acts = {"close": "を解約したい", "fee": "の手数料はいくらですか", None: "について"}
    return [
        {"text": opening + things[thing] + acts[act], "tags": [thing, act][: 1 + bool(act)]}
        for thing, act, opening in product(things, acts, ["", "あの、", "すみません、"])
    ]


def slots_of(rules, text):
    return [(slot.name, slot.text, slot.value) for slot in rules.classify(text).slots]


@pytest.fixture(scope="module")
def slot_file():
    return ruledsl.learn(trips(), slots=True)


def test_tags_combine_in_new_ways():
    rows = [row for row in requests() if row["tags"] != ["loan", "close"]]
    rules = ruledsl.learn(rows, tags=True).rules
    assert sorted(rules.classify("ローンを解約したいです").tags) == ["close", "loan"]
    assert list(rules.classify("こんにちは").tags) == []


def test_a_tag_may_need_two_words_or_the_lack_of_one():
    rows = [
        {"text": f"{opening}{a}と{b}", "tags": ["both"] * (a + b == "りんご紅茶") + ["x"]}
        for opening, a, b in product(
            ["", "私は", "今日は", "まず"], ["りんご", "パン"], ["紅茶", "牛乳"]
        )
    ]
    rules = ruledsl.learn(rows, tags=True).rules
    assert ["both" in rules.classify(text).tags for text in ("りんごと紅茶", "パンと紅茶")] == [
        True,
        False,
    ]


def test_a_tag_may_depend_on_the_question_before():
    rows = [
        row
        for number, (asked, tag) in enumerate(
            [("解約しますか", "close"), ("更新しますか", "renew")] * 5
        )
        for row in (
            {"dialogue": number, "speaker": "店", "text": asked, "tags": None},
            {"dialogue": number, "speaker": "客", "text": "はい", "tags": [tag]},
        )
    ]
    learned = ruledsl.learn(rows, tags=True)
    assert [list(result.tags) for result in learned.rules.classify_dialogue(rows[:2])] == [
        [],
        ["close"],
    ]
    assert all(each.tests for each in learned.statements)


def errands():
    """Whatever is asked about a product goes to sales, unless it is a complaint."""
    products = ["card", "loan", "mortgage", "pension", "cheque"]
    moods = {"": [], "broken": ["a complaint"], "awful": ["a complaint"], "late": ["a complaint"]}
    rows = []
    for opening, thing, mood in product(["my", "the", "about our"], [*products, "day"], moods):
        tags = ["product"] * (thing in products) + moods[mood]
        tags += ["sales"] * (tags == ["product"])
        rows.append({"text": f"{opening} {mood} {thing}", "tags": tags})
    return rows


def test_a_tag_may_build_on_others(tmp_path):
    learned = ruledsl.learn(errands(), tags=True)
    assert '(not (tagged "a complaint"))' in learned.text
    assert sorted(learned.rules.classify("a pension please").tags) == ["product", "sales"]
    assert "sales" not in learned.rules.classify("a late pension").tags
    learned.save(path := tmp_path / "learned.rules")
    assert ruledsl.run_tests(path).passed


def test_under_a_limit_no_tag_needs_one_that_may_be_dropped():
    assert "tagged" not in ruledsl.learn(errands(), tags=True, max_rules=3).text


def test_context_tells_slots_apart_on_unseen_values(slot_file):
    found = slots_of(slot_file.rules, "広島から長崎まで行きたい")
    assert found == [("from", "広島", None), ("to", "長崎", None)]


def test_a_value_class_gives_the_value(slot_file):
    assert slots_of(slot_file.rules, "12月24日に予約したい") == [("day", "12月24日", "XXXX-12-24")]


@pytest.mark.parametrize("numbers", [(2, 3, 10), (2, 2, 3, 3, 5, 5, 1, 12)])
@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("{}個", 47),
        ("{}50グラム", 4750),
        ("{}00ml", 4700),
        ("第{}", 47),
        ("第{}会議室", 47),
        ("{} boxes", 47),
        ("{}泊", "P47D"),
        ("{}00円分", 4700),
    ],
)
def test_a_value_with_words_beside_it_is_not_memorised(form, value, numbers):
    frames = cycle(["{}です", "では{}でお願い", "{}にします"])
    rows = [marked(next(frames).format(f"[{form.format(n)}](x)")) for n in numbers]
    learned = ruledsl.learn(rows, slots=True)
    assert len(learned.statements) == 1
    assert slots_of(learned.rules, f"やはり{form.format(47)}かな") == [
        ("x", form.format(47), value)
    ]
    assert slots_of(learned.rules, form.format(2))[0][2] is not None


def test_long_numbers_stay_private_while_their_unit_is_learned():
    values = ["512グラム", "347グラム", "861グラム", "905ひまわり"]
    text = ruledsl.learn([marked(f"[{each}](x)です") for each in values], slots=True).text
    assert '(数値 "グラム")' in text
    assert not re.search("512|347|861|905|ひまわり", text)


def test_a_counter_seen_once_takes_any_number_in_a_slot_of_numbers():
    texts = ["[2個](n)です", "[3個](n)送る", "荷物は[10個](n)", "[5箱](n)だけ", "3階です"]
    rules = ruledsl.learn([*map(marked, texts)], slots=True).rules
    assert slots_of(rules, "2階に8箱と4個") == [("n", "8箱", 8), ("n", "4個", 4)]


def test_a_list_does_not_replace_a_pattern_that_finds_all_its_values():
    frames = cycle(["{}です", "では{}でお願い", "{}にします"])
    rows = [marked(next(frames).format(f"[{place}](to)")) for place in PLACES]
    assert slots_of(ruledsl.learn(rows, slots=True).rules, "広島かな") == [("to", "広島", None)]


def test_a_word_that_a_value_class_finds_is_not_listed():
    rows = [marked(f"[{day}](day)に行く") for day in ("明日", "明日", "3月1日", "4月2日", "今日")]
    assert len(ruledsl.learn(rows, slots=True).statements) == 1


def test_a_value_class_leaves_out_the_words_that_the_data_does():
    texts = [f"[{n}時](time)に起こして" for n in range(1, 12)]
    texts += [f"[朝](part)[{n}時](time)に起こして" for n in (5, 6, 7)]
    rules = ruledsl.learn([*map(marked, texts)], slots=True).rules
    found = slots_of(rules, "朝9時に起こして")
    assert [slot[:2] for slot in found] == [("part", "朝"), ("time", "9時")]
    assert found[1][2] is not None
    assert slots_of(rules, "午後3時に起こして") == [("time", "午後3時", "15:00")]


@pytest.mark.parametrize(("word", "is_quoted"), [("ラジオ", True), ("佐藤", False)])
def test_a_pattern_may_except_a_word_unless_it_is_private(word, is_quoted):
    songs = "海 桜 虹 花火 卒業 翼 奇跡 宝石 銀河 手紙 太陽 旅人".split()  # noqa: SIM905
    texts = [f"[{song}](song)をかけて" for song in songs] + [f"{word}をかけて"] * 3
    learned = ruledsl.learn([*map(marked, texts)], slots=True)
    assert slots_of(learned.rules, "流星をかけて") == [("song", "流星", None)]
    assert (word in learned.text) == is_quoted
    if is_quoted:
        assert slots_of(learned.rules, f"{word}をかけて") == []


def test_one_stray_mark_does_not_overrule_the_others():
    texts = [f"[{n}時](time)までに送って" for n in range(1, 9)] + ["[9時まで](time)に送って"]
    rules = ruledsl.learn([*map(marked, texts)], slots=True).rules
    assert [slot.text for slot in rules.classify("9時までに帰る").slots] == ["9時"]


def test_the_places_of_listed_values_show_where_unseen_ones_stand():
    texts = [f"[{food}](food)を焼いて" for food in ("パン", "魚", "肉")] * 2
    texts += ["地図を見せて", "写真を見せて", "傘を買う"]
    rules = ruledsl.learn([*map(marked, texts)], slots=True).rules
    assert slots_of(rules, "餅を焼いて") == [("food", "餅", None)]


def test_people_and_codes_are_found_but_never_quoted(slot_file):
    assert slots_of(slot_file.rules, "山本さんに伝えてください") == [("person", "山本", None)]
    assert slots_of(slot_file.rules, "注文はXY998877です") == [("order", "XY998877", None)]
    assert not [word for word in [*PEOPLE, "4567"] if word in slot_file.text]


def test_a_name_that_is_also_a_word_is_not_listed_among_people():
    rows = [marked(f"[{name}](person)に電話して") for name in [*PEOPLE, "電車", "電車", "電車"]]
    assert "電車" not in ruledsl.learn(rows, slots=True).text


def test_english_slots_and_the_values_of_synonyms():
    rows = [marked(f"play [{x}](song) for me") for x in ("blue sky", "rain", "long road", "home")]
    for text in ("pay by [plastic](means)", "use [plastic](means)"):
        rows.append(marked(text))
        rows[-1]["slots"][0]["value"] = "card"
    rules = ruledsl.learn(rows, slots=True).rules
    assert slots_of(rules, "play cold night for me") == [("song", "cold night", None)]
    assert slots_of(rules, "plastic please") == [("means", "plastic", "card")]


def learned_from(texts, wrong=0):
    """The file, whose score must be that of `evaluate`."""
    learned = ruledsl.learn(rows := [*map(marked, texts)], slots=True)
    assert learned.score == (len(rows) - wrong, len(rows))
    (scores,) = ruledsl.evaluate(rows, rules=learned.rules, slots=True).table()
    assert scores["exact"] == pytest.approx(1 - wrong / len(rows))
    return learned


PIZZAS = [f"[{name}](pizza)をください" for name in ("シーフード", "照り焼き", "チーズ", "サラミ")]


@pytest.mark.parametrize("value", ["ミックスピザ", "ミックス", "007", 7, 0, 2.5])
@pytest.mark.parametrize("frame", ["{}をください", "{}がいい"])
def test_a_given_value_wins_over_a_pattern_in_any_surroundings(frame, value):
    learned = learned_from([*PIZZAS, frame.format(f"[ミックス](pizza:{json.dumps(value)})")])
    for text in ("ミックスをください", "ミックスにします"):
        assert slots_of(learned.rules, text) == [("pizza", "ミックス", value)]
    assert slots_of(learned.rules, "ペパロニをください") == [("pizza", "ペパロニ", None)]
    assert "rare-word" not in learned.text  # which would only be another name for noun-word


def test_a_word_with_a_value_still_fills_the_slot_that_its_surroundings_tell():
    texts = [f"[{a}](from)から[{b}](to)まで" for a, b in product(PLACES, PLACES) if a != b]
    texts += [
        '[東京](from:"TYO")から[京都](to)まで',
        '[東京](to:"HND")まで',
        '[横浜](from:"YOK")から',
        '[横浜](from:"YOK")から乗る',
    ]
    rules = learned_from(texts).rules
    assert slots_of(rules, "横浜から東京まで") == [("from", "横浜", "YOK"), ("to", "東京", "HND")]
    assert slots_of(rules, "東京から横浜まで") == [("from", "東京", "TYO"), ("to", "横浜", None)]


@pytest.mark.parametrize("others", [[], ["1個も要らない", "1個は多い", "1個では困る"]])
def test_a_word_is_listed_only_if_its_value_class_gives_another_value(others):
    texts = [f"[{n}個](n:{n})ください" for n in range(2, 9)] + ['[1個](n:"single")ください']
    learned = learned_from(texts + others)
    assert learned.text.count("(as ") == 1
    assert slots_of(learned.rules, "12個ください") == [("n", "12個", 12)]


def test_values_that_cannot_be_listed_count_as_wrong():
    texts = [f'[{name}](person:"id-{n}")さんに伝えて' for n, name in enumerate(PEOPLE)]
    texts += ['[明日](day:"2024-04-02")に行く', "[3月1日](day)に行く", '[並](size:{"g": 200})で']
    learned = learned_from(texts, wrong=8)
    assert "(as " not in learned.text
    assert "is missed in 8 slots" in learned.text
    assert slots_of(learned.rules, "山本さんに伝えて") == [("person", "山本", None)]


def test_an_extension_gives_values_too(tmp_path):
    (path := tmp_path / "hand.rules").write_text('(use words)\n(slot size "大盛り")\n', "utf-8")
    rows = [*map(marked, [*PIZZAS, '[ミックス](pizza:"mix")をください'])]
    extended = ruledsl.learn(rows, slots=True, extend=path)
    assert slots_of(extended.rules, "ミックスをください") == [("pizza", "ミックス", "mix")]
    assert extended.score == (5, 5)


def test_a_word_with_several_values_gets_the_commonest():
    texts = [
        '[大盛り](size:"XL")で',
        '[大盛り](size:"L")です',
        '[大盛り](size:"L")にして',
        "[大盛り](size)かな",
    ]
    assert slots_of(learned_from(texts, wrong=1).rules, "大盛りで") == [("size", "大盛り", "L")]


def test_a_learned_file_is_clean_counted_and_repeatable(tmp_path):
    rows = [*trips(), *requests()]
    first, second = (ruledsl.learn(rows, tags=True, slots=True) for _ in "12")
    assert first.text == second.text
    first.save(path := tmp_path / "learned.rules")
    assert ruledsl.check(path) == []
    report = ruledsl.run_tests(path)
    assert report.passed
    assert {each.label for each in report.untested} == {"person", "order"}
    assert "; 9 right, 0 wrong\ncard:" in first.text
    assert first.score == (len(rows), len(rows))


def test_options_limit_the_file():
    learned = ruledsl.learn(requests(), tags=True, max_rules=2, examples=False)
    assert len(learned.statements) == 2
    assert "(test" not in learned.text
    assert "values" not in learned.text


@pytest.mark.parametrize("options", [{"segments": True}, {"method": "maxent"}, {"fallback": "x"}])
def test_options_for_labels_are_refused(options):
    with pytest.raises(ruledsl.RuledslError, match="--tags does not go with"):
        ruledsl.learn(requests(), tags=True, **options)


@pytest.mark.parametrize("kind", ["tags", "slots"])
def test_data_with_no_answer_is_refused(kind):
    with pytest.raises(ruledsl.RuledslError, match="no row has a"):
        ruledsl.learn([{"text": "はい", kind: []}], **{kind: True})


def test_one_example_is_enough_to_run():
    rows = [marked("[朝食](meal)をください") | {"tags": ["food"]}, {"text": "", "slots": []}]
    result = ruledsl.learn(rows, tags=True, slots=True).rules.classify("朝食をください")
    assert (list(result.tags), [slot.text for slot in result.slots]) == (["food"], ["朝食"])


def test_too_few_examples_are_pointed_out_for_each_kind():
    def warnings(rows):
        learned = ruledsl.learn(rows, tags=True, slots=True)
        return [each.message.partition(",")[0] for each in learned.warnings]

    tags = "half of the tags have at most 9 examples"
    slots = "half of the slots have at most 8 examples"
    assert warnings(requests() + trips()) == [tags, slots]
    assert warnings(requests() * 3 + trips()) == [slots]
    assert warnings((requests() + trips()) * 3) == []


def test_the_commands_learn_and_score(tmp_path):
    data, output = tmp_path / "data.jsonl", tmp_path / "out.rules"
    data.write_text("".join(json.dumps(row) + "\n" for row in requests()), "utf-8")
    result = CliRunner().invoke(cli, ["induce", str(data), "--tags", "-o", str(output)])
    assert "Wrote 5 " in result.output
    assert sorted(ruledsl.load(output).tags) == ["account", "card", "close", "fee", "loan"]
    for rows, kind in ((requests(), "tags"), (trips(), "slots")):
        scores = ruledsl.evaluate(rows, methods="list", folds=3, **{kind: True}).table()
        assert scores[0]["f1"] > 0.9


def test_the_estimator_takes_a_column_for_each_tag():
    rows = requests()
    y = pd.DataFrame({tag: [int(tag in row["tags"]) for row in rows] for tag in ("fee", "card")})
    model = RuleClassifier().fit([row["text"] for row in rows], y)
    assert model.predict(["カードについて", "手数料はいくらですか"]).tolist() == [[0, 1], [1, 0]]


def test_slots_that_share_values_share_a_class():
    cities = ["boston", "denver", "dallas", "atlanta", "oakland", "seattle"]
    texts = [f"fly from [{a}](from) to [{b}](to)" for a, b in product(cities, cities) if a != b]
    texts += [f"a stop in [{city}](stop) please" for city in cities[:4]] * 2
    texts += [f"a stop in {noun} please" for noun in ("time", "case", "turn", "fact")] * 3
    rules = ruledsl.learn([*map(marked, texts)], slots=True).rules
    assert slots_of(rules, "a stop in seattle please") == [("stop", "seattle", None)]
    assert slots_of(rules, "a stop in time please") == []


@pytest.mark.parametrize("as_tuples", [False, True])
def test_the_estimator_takes_a_list_of_slots_for_each_text(as_tuples):
    frame = pd.DataFrame(trips()).sample(frac=1, random_state=0)
    texts, y = frame["text"], frame["slots"]
    if as_tuples:
        y = [[tuple(slot.values()) for slot in own] for own in y]
    model = RuleClassifier().fit(texts, y)
    (found, none) = predicted = model.predict(new := ["広島から長崎まで行きたい", "こんにちは"])
    assert ([(slot.name, slot.text) for slot in found], none) == (
        [("from", "広島"), ("to", "長崎")],
        [],
    )
    assert model.classes_.tolist() == ["day", "from", "order", "person", "to"]
    assert model.score(new, predicted) == 1
    assert model.score(new, [[("from", 0, 2)], []]) == pytest.approx(2 / 3)
    assert cross_val_score(model, texts, y, cv=KFold(2), error_score="raise").min() > 0.7


@pytest.mark.parametrize("y", [[[("to", 0, 9)], []], [[("to", 0, 2)]], [[("to", 0)], []]])
def test_the_estimator_refuses_slots_that_do_not_fit(y):
    with pytest.raises(ValueError):
        RuleClassifier().fit(["大阪まで", "はい"], y)
