"""The learners of boundaries, on dialogues whose cues are planted."""

import random
import re

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import ruledsl
from ruledsl.corpus.datasets import as_dataset
from ruledsl.induce.boundary_model import is_boundary, matches
from ruledsl.induce.candidates.columns import Candidate
from ruledsl.induce.methods.maxent import boundaries
from ruledsl.induce.methods.maxent.evidence import gather_evidence
from ruledsl.induce.methods.maxent.folds import fold_numbers
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Definition, Use

SUBJECTS = [
    ["電車", "切符", "改札", "特急", "線路", "車両"],
    ["野菜", "果物", "豆腐", "牛乳", "醤油", "砂糖"],
    ["病院", "風邪", "注射", "医者", "頭痛", "薬局"],
    ["野球", "試合", "選手", "監督", "球場", "優勝"],
]
WORDS = [word for subject in SUBJECTS for word in subject]


def rows_of(dialogues):
    return [
        {"dialogue": number, "speaker": "AB"[turn % 2], "text": text, "boundary": cut}
        for number, dialogue in enumerate(dialogues)
        for turn, (text, cut) in enumerate(dialogue)
    ]


def changing_subjects(seed, count):
    """Only the words' subject shows a boundary."""
    draw = random.Random(seed)
    return rows_of(
        [
            ("と".join(draw.sample(subject, 2)) + "です", turn == 0)
            for subject in draw.sample(SUBJECTS, 3)
            for turn in range(draw.randint(2, 5))
        ]
        for _ in range(count)
    )


def cued(seed, cue, shift=0, count=30):
    """Boundaries fall at random, and `cue` opens the utterance `shift` away from each."""
    draw = random.Random(seed)
    cuts = [[1 < turn < 10 and draw.random() < 0.3 for turn in range(12)] for _ in range(count)]
    return rows_of(
        [
            (cue * each[(turn - shift) % 12] + draw.choice(WORDS) + "です", cut)
            for turn, cut in enumerate(each)
        ]
        for each in cuts
    )


def f1(learned, rows):
    return ruledsl.evaluate(rows, learned.rules, segments=True).systems[0].scores.f1


@pytest.mark.parametrize("shift", [0, -1, 1, -2])
def test_maxent_finds_a_cue_in_the_utterance_or_near_it(shift):
    learned = ruledsl.learn(cued(0, "昨日の", shift), segments=True, examples=False)
    assert f1(learned, cued(1, "昨日の", shift)) > 0.95


def test_maxent_groups_words_by_subject():
    learned = ruledsl.learn(changing_subjects(0, 40), segments=True)
    classes = [
        {item.text for item in each.items}
        for each in learned.tree.statements
        if isinstance(each, Definition)
    ]
    assert all(set(subject) in classes for subject in SUBJECTS)
    assert f1(learned, changing_subjects(1, 20)) > 0.95


def test_a_sample_of_the_examples_gives_a_sound_threshold(monkeypatch):
    monkeypatch.setattr(boundaries, "MAX_EXAMPLES", 300)
    learned = ruledsl.learn(changing_subjects(0, 60), segments=True, examples=False)
    assert f1(learned, changing_subjects(1, 20)) > 0.95


def test_the_evidence_is_what_its_rules_match(dialogues):
    task = Task(dialogues, segments=True, uses=(Use("words"),))
    evidence = gather_evidence(task, np.arange(len(task.answers)), fold_numbers(task))
    # Topic classes are counted with other folds' members, on purpose.
    columns = [
        column
        for column, source in enumerate(evidence.sources)
        if not (isinstance(source, Candidate) and "topic-" in repr(source.items))
    ]
    found = matches(task, evidence.definitions, list(map(evidence.rule, columns)))
    assert len(columns) > 300
    assert (found != evidence.matrix[:, columns]).nnz == 0


def test_the_threshold_favours_f1_over_accuracy():
    scores = np.repeat([0.0, 1.0], [900, 100])
    cuts = np.repeat([True, False, True, False], [9, 891, 40, 60])
    _, threshold = boundaries.calibrate(scores, cuts, np.ones(1000))
    assert 0 < threshold < 1


def test_paper_keeps_three_features_and_adds_the_one_that_helps():
    rows = cued(0, "えーと、", shift=-1)
    for row in rows[5::7]:
        row["text"] = "しかし" + row["text"]
    rows[4]["text"] = "はい"
    learned = ruledsl.learn(rows, method="paper", segments=True)
    chosen = ["bias", "conjunction", "repetition", "after-contentless", "after-filler"]
    assert list(learned.rules.names)[:5] == chosen
    assert f1(learned, cued(1, "えーと、", shift=-1)) > 0.95


def test_papers_file_gives_scikit_learns_probabilities(dialogues):
    learned = ruledsl.learn(dialogues, method="paper", segments=True)
    task = Task(dialogues, segments=True)
    definitions = [each for each in learned.tree.statements if each not in learned.tree.rules]
    features = matches(task, definitions, learned.tree.rules[1:]).toarray()
    model = LogisticRegression(C=100, tol=1e-8).fit(features, is_boundary(task))
    ours = learned.rules.decide(dialogues.turns, dialogues.starts).probabilities[list(task.answers)]
    shift = float(re.search(r"For ½, add (\S+)", learned.text)[1])
    theirs = model.predict_proba(features)[:, 1]
    assert expit(logit(ours[:, 1]) + shift) == pytest.approx(theirs, abs=0.005)


def test_paper_cuts_where_its_best_cue_gives_less_than_even_odds():
    turns = [("しかし、雨" if n % 4 == 1 else "雨", n % 12 == 1) for n in range(24)]
    learned = ruledsl.learn(rows_of([turns] * 10), method="paper", segments=True)
    assert [r.boundary for r in learned.rules.segment(["雨", "雨", "しかし、雨"])] == [0, 0, 1]
    assert "F1 is 0.500 there, and 0.000 at the thesis's ½" in learned.notes[1]


def test_paper_refuses_the_papers_feature_set(dialogues):
    with pytest.raises(ruledsl.RuledslError, match="defined over words"):
        ruledsl.learn(dialogues, method="paper", segments=True, use="paper")


@pytest.mark.parametrize(
    ("method", "use"), [("maxent", None), ("maxent", "paper"), ("paper", None)]
)
def test_a_learned_file_is_clean_and_repeatable(dialogues, tmp_path, method, use):
    first, second = (ruledsl.learn(dialogues, method=method, segments=True, use=use) for _ in "12")
    assert first.text == second.text
    assert len(first.rules.names) <= 500
    path = tmp_path / "learned.rules"
    first.save(path)
    assert ruledsl.check(path) == []
    report = ruledsl.run_tests(path)
    assert report.passed
    assert len(report.untested) <= len(first.rules.names) / 20  # their examples are private


@pytest.mark.parametrize("method", ["maxent", "paper"])
@pytest.mark.parametrize("limit", [1, 2, 20])
def test_max_rules_counts_the_bias(dialogues, method, limit):
    learned = ruledsl.learn(dialogues, method=method, segments=True, max_rules=limit)
    assert 1 <= len(learned.rules.names) <= limit


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["maxent", "paper"])
@pytest.mark.parametrize(
    "given",
    [
        [[("はい", False), ("では次", True), ("はい", False)]],
        [[("", False), ("", True), ("", False)]],
        [[("はい", turn % 3 == 0) for turn in range(200)]],
        [[("。", turn % 3 == 0) for turn in range(200)]],
        [[("犬", False)], [("犬", False), ("猫", True), ("猫", None), ("猫", False)]],
    ],
    ids=["tiny", "empty", "all-alike", "no-words", "unlabelled"],
)
def test_poor_data_still_gives_a_file(method, given):
    dataset = as_dataset(rows_of(given))
    rules = ruledsl.learn(dataset, method=method, segments=True).rules
    assert len(rules.segment(dataset.turns)) == len(dataset)
