import random
from itertools import groupby, product

import numpy as np
import pytest

from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.turn import Turn
from ruledsl.corpus.datasets import as_dataset
from ruledsl.induce.candidates.terms import find_terms
from ruledsl.induce.learn import learn
from ruledsl.induce.methods.decision_list import kernels, thinning
from ruledsl.induce.methods.decision_list.classes import name_sets
from ruledsl.induce.methods.decision_list.learner import MAX_LABELS
from ruledsl.induce.naming import as_name
from ruledsl.induce.task import Task
from ruledsl.syntax.parser import parse
from ruledsl.syntax.tree import Literal, Name
from ruledsl.syntax.walk import walk


def rows_of(pairs):
    return [{"text": text, "label": label} for text, label in pairs]


def labels(learned, texts):
    return [result.label for result in learned.rules.classify_many(texts)]


def test_it_labels_unseen_questions(helpdesk):
    data = as_dataset(helpdesk)
    pairs = [(turn.text, label) for turn, label in zip(data.turns, data.labels, strict=True)]
    learned = learn(rows_of(pair for number, pair in enumerate(pairs) if number % 4))
    texts, gold = zip(*pairs[::4], strict=True)
    assert np.mean(np.array(labels(learned, texts)) == gold) > 0.7
    assert len(learned.tree.rules) < len(pairs) / 5


def test_words_are_combined_in_ways_that_no_example_has():
    things = {"宿": ["ホテル", "旅館", "民宿"], "足": ["電車", "バス", "タクシー"]}
    acts = {"予約": ["予約", "手配", "確保"], "取消": ["解約", "キャンセル", "中止"]}
    seen, unseen = [], []
    for thing, act, i, j in product(things, acts, range(3), range(3)):
        pair = (f"{things[thing][i]}を{acts[act][j]}したい", thing + act)
        (unseen if i == j else seen).append(pair)
    learned = learn(rows_of(seen * 3))
    texts, gold = zip(*unseen, strict=True)
    assert labels(learned, texts) == list(gold)
    assert len(learned.tree.rules) <= 6


def test_the_same_answer_means_what_the_question_makes_it():
    choose = random.Random(0).choice
    questions = {"朝食は付けますか": "朝食", "禁煙にしますか": "禁煙"}
    rows = []
    for dialogue in range(60):
        question = choose([*questions])
        rows += [
            {"dialogue": dialogue, "speaker": "宿", "text": question, "label": None},
            {"dialogue": dialogue, "speaker": "客", "text": "はい", "label": questions[question]},
        ]
    rules = learn(rows).rules
    for question, label in questions.items():
        assert rules.classify_dialogue([Turn(question, "宿"), Turn("はい", "客")])[1].label == label


@pytest.mark.parametrize("method", ["list", "maxent"])
def test_two_spellings_of_a_name_are_one_speaker(method):
    choose = random.Random(0).choice
    turns = [("agent", "opens"), ("user", "answers"), ("user", "goes-on")]
    rows = [
        {"dialogue": number, "speaker": choose([who, who.title()]), "text": "はい", "label": label}
        for number in range(60)
        for who, label in turns + turns[2:] * (number % 3)
    ]
    learned = learn(rows, method=method)
    assert learned.score.right == len(rows)


def test_a_segment_starts_where_a_subject_is_first_named():
    rng = random.Random(0)

    def dialogue(number):
        for subject in rng.sample(["天気", "ホテル", "電車"], 3):
            for turn in range(rng.randint(2, 5)):
                text = f"{subject}の話です" if not turn or rng.random() < 0.5 else "そうですね"
                yield {"dialogue": number, "text": text, "boundary": not turn}

    rows = [row for number in range(60) for row in dialogue(number)]
    rules = learn(rows, method="list", segments=True).rules
    unseen = list(dialogue(0))
    found = rules.segment([row["text"] for row in unseen])
    assert [result.boundary for result in found[1:]] == [row["boundary"] for row in unseen[1:]]


def test_a_user_s_class_reaches_words_that_the_data_lacks(tmp_path):
    (tmp_path / "shop.rules").write_text('(class 果物 "林檎" "葡萄" "蜜柑" "梨" "桃")', "utf-8")
    kinds = {"青果": ["林檎", "葡萄", "蜜柑", "梨"], "他": ["机", "靴", "傘", "鍵", "皿", "箱"]}
    pairs = [(f"{word}をください", label) for label, words in kinds.items() for word in words]
    learned = learn(rows_of(pairs * 2), use=tmp_path / "shop.rules")
    assert labels(learned, ["桃をください", "鞄をください"]) == ["青果", "他"]


def test_rows_with_features_only():
    lists = {"可否": ["動態述語", "OK述語", "文末"], "希望": ["動態述語", "欲求述語", "文末"]}
    rows = [{"features": features, "label": label} for label, features in lists.items()]
    turns = [Turn(features=("サ変名詞", *features)) for features in lists.values()]
    assert labels(learn(rows * 3, method="list"), turns) == list(lists)


def test_a_very_large_corpus_is_thinned_but_keeps_its_rare_labels(monkeypatch):
    monkeypatch.setattr(thinning, "MAX_MORPHEMES", 200)
    rows = rows_of([("はい", "肯定"), ("いいえ", "否認")] * 500 + [("ありがとう", "感謝")] * 3)
    assert 100 < len(thinning.thinned(Task(as_dataset(rows))).dataset) < 400
    learned = learn(rows)
    assert labels(learned, ["はい", "いいえ", "ありがとう"]) == ["肯定", "否認", "感謝"]
    assert "500 right" in learned.text


def test_thinning_loses_no_boundary_where_it_cuts_a_long_dialogue(monkeypatch):
    monkeypatch.setattr(thinning, "MAX_MORPHEMES", 100)
    monkeypatch.setattr(thinning, "LONGEST_RUN", 10)
    rows = [{"text": "はい", "boundary": row == 500} for row in range(1000)]
    task = thinning.thinned(Task(as_dataset(rows, need="boundary"), segments=True))
    assert len(task.dataset) < 400
    assert list(task.answers.values()).count("境界") == 1


def test_too_many_labels_are_refused():
    with pytest.raises(RuledslError, match="learns at most"):
        learn(rows_of(("はい", str(number)) for number in range(MAX_LABELS + 1)))


def test_each_row_is_decided_by_the_first_rule_that_matches_it():
    rng = np.random.default_rng(0)
    reward = rng.integers(256, size=(7, 64), dtype=np.uint8)
    top_key = reward[0].astype(np.int32)
    keys = np.repeat(top_key[:, None], 7, axis=1)
    rows = [np.flatnonzero(rng.random(64) < 0.5).astype(np.int32) for _ in reward]
    present = set()
    for rule in rng.integers(1, 7, 100).tolist():
        priority = rule << kernels.LEVEL_SHIFT
        if rule in present:
            kernels.remove_keys(rows[rule], priority, keys, top_key)
        else:
            kernels.add_keys(rows[rule], reward[rule], priority, keys, top_key)
        present ^= {rule}
        winners = [max([0, *(each for each in present if row in rows[each])]) for row in range(64)]
        assert (top_key >> kernels.LEVEL_SHIFT).tolist() == winners
        assert (top_key & kernels.REWARD_MASK == reward[winners, range(64)]).all()


def test_word_order_counts():
    choose = random.Random(0).choice
    fillers = ["the", "small", "my", "old", "some", "new", "money", "move"]
    ways = {"out": ("savings", "wallet"), "in": ("wallet", "savings")}
    pairs = [
        (f"{choose(fillers)} {first} {choose(fillers)} {second} {choose(fillers)}", label)
        for label, (first, second) in [*ways.items()] * 40
    ]
    texts = ["so savings go into wallet now", "so wallet goes into savings now"]
    assert labels(learn(rows_of(pairs)), texts) == ["out", "in"]


@pytest.mark.parametrize("method", ["list", "maxent"])
def test_an_english_word_counts_in_every_form(method):
    verbs = {"a": "cancel", "b": "charge", "c": "verify"}
    pairs = [(f"{verb} {it}", label) for label, verb in verbs.items() for it in ("it", "this")]
    texts = ["you cancelled it", "it is charging", "verified"]
    assert labels(learn(rows_of(pairs * 3), method=method), texts) == list(verbs)


def test_no_entry_is_a_piece_of_a_word():
    things = {"a": "ポッドキャスト", "b": "掃除機", "c": "don't"}
    pairs = [(thing + end, label) for label, thing in things.items() for end in ("", "を", "です")]
    tree = learn(rows_of(pairs * 3), fallback="z", examples=False).tree
    words = {node.text for node in walk(tree) if isinstance(node, Literal)}
    assert "ポッドキャスト" in words
    assert not words & {"ポッド", "キャスト", "機", "don", "t"}


def test_a_word_is_not_cut_between_its_prefix_and_suffix():
    rows = [(f"お母さんに{verb}", "家族") for verb in ("電話して", "メールして", "伝えて")]
    rows += [(f"お勧めの{noun}は", "推薦") for noun in ("映画", "店", "曲")]
    offered = offered_words(rows)
    assert {"お母さん", "お勧め"} <= offered
    assert not {"お母", "お勧める"} & offered


def test_a_noun_is_not_cut_from_the_suffix_that_it_mostly_has():
    rows = [(f"領収書を{verb}", "支払") for verb in ("ください", "送って", "なくした")]
    rows += [(text, "営業") for text in ("定休日はいつ", "営業日はいつ", "営業は", "営業の件")]
    offered = offered_words(rows)
    assert {"領収書", "定休日", "営業"} <= offered
    assert not {"領収", "定休"} & offered


def test_a_rare_spelling_does_not_stand_for_a_common_word():
    rows = [(f"{n}番に行く", "移動") for n in range(30)] + [("駅にゃ行かない", "拒否")]
    offered = offered_words([*rows, ("やめる", "拒否")])
    assert "に" in offered
    assert "にゃ" not in offered


def offered_words(rows):
    task = Task(as_dataset(rows_of(rows)), uses=parse("(use words)", "x").statements)
    terms = find_terms(task, 500, fragments=False)
    return {item.text for item in terms.items if isinstance(item, Literal)}


def test_rules_are_named_after_their_labels_and_stand_together(helpdesk):
    rules = learn(helpdesk).tree.rules
    assert all(rule.name.startswith(f"{as_name(rule.label)}-") for rule in rules)
    assert len(list(groupby(rule.label for rule in rules))) < 0.8 * len(rules)


def test_a_set_that_recurs_gets_a_name():
    a, b, c, d, e = map(Literal, "犬猫鳥魚虫")
    classes, sets = name_sets([[a, b, c, d], [e, c, b, a], [d, e], [e, d], [a, e]], {"犬類"})
    defined = {each.name: each.items for each in classes}
    assert defined == {Name("犬類-2"): (a, b, c), Name("魚類"): (d, e)}
    assert sets == [
        [Name("犬類-2"), d],
        [e, Name("犬類-2")],
        [Name("魚類")],
        [Name("魚類")],
        [a, e],
    ]
