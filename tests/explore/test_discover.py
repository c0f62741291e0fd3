"""`discover` on logs whose subjects are known."""

import csv
import random
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import ruledsl
from ruledsl.explore import discover as discovering
from ruledsl.explore.sampling import sample_log
from tests.cli.support import jsonl, rows_of
from tests.cli.support import ruledsl as command

HOTEL = Path(__file__).parents[2] / "examples" / "hotel-calls.csv"
JAPANESE = [
    ["朝食", "夕食", "料理", "和食"],
    ["新幹線", "空港", "切符", "改札"],
    ["領収書", "現金", "請求書", "宛名"],
]
ENGLISH = [
    ["breakfast", "dinner", "menu", "dessert"],
    ["train", "airport", "ticket", "tickets"],
    ["receipt", "cash", "invoice", "refund"],
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def questions(subjects, frame, count=150):
    draw = random.Random(0)
    texts = (frame.format(*draw.sample(subjects[n % 3], 2)) for n in range(count))
    return [{"text": text} for text in texts]


def require_sound(draft):
    draft.save("draft.rules", force=True)
    assert ruledsl.check("draft.rules") == []
    assert not ruledsl.run_tests("draft.rules").failures
    assert command("fmt", "--check", "draft.rules").exit_code == 0


@pytest.mark.parametrize(
    ("subjects", "frame"),
    [(JAPANESE, "{}と{}はありますか"), (ENGLISH, "what about the {} and {}?")],
)
def test_it_finds_the_subjects_of_a_list(subjects, frame):
    draft = ruledsl.discover(questions(subjects, frame), topics=3)
    require_sound(draft)
    for topic in draft.topics:
        assert any(set(topic["words"]) <= set(subject) for subject in subjects)
        assert set(topic["topic"].replace("/", "・").split("・")) <= set(topic["words"])
        assert (topic["utterances"], len(topic["examples"])) == (50, 3)


def test_topics_of_dialogues_are_counted_as_the_report_counts_them():
    draft = ruledsl.discover(HOTEL)
    require_sound(draft)
    summary = ruledsl.report(HOTEL, draft.rules).table()
    counted = {row["name"]: (row["utterances"], row["dialogues"]) for row in summary if row["name"]}
    assert counted == {t["topic"]: (t["utterances"], t["dialogues"]) for t in draft.topics}
    subjects = ["朝食は", "駐車場は", "キャンセル料は", "領収書は", "大浴場は", "送迎バスは"]
    assert len({result.topic for result in draft.rules.classify_many(subjects)} - {None}) == 6


def test_one_speaker_can_name_the_topics():
    draft = ruledsl.discover(HOTEL, speaker="客")
    require_sound(draft)
    rows = csv.DictReader(HOTEL.read_text("utf-8").splitlines())
    said = {row["発話"] for row in rows if row["話者"] == "客"}
    assert {text for topic in draft.topics for text in topic["examples"]} <= said
    with pytest.raises(ruledsl.RuledslError, match="nobody named agent"):
        ruledsl.discover(HOTEL, speaker="agent")


def test_nothing_private_is_quoted():
    rows = questions(JAPANESE, "{}と{}は")
    rows += questions(JAPANESE, "佐藤です。{}と{}は090-1234-5678へ", 60)
    text = ruledsl.discover(rows, topics=3).text
    assert "(test" in text and "佐藤" not in text and "1234" not in text
    assert "(test" not in ruledsl.discover(rows, topics=3, examples=False).text


def test_a_teacher_joins_words_that_never_meet(monkeypatch):
    def embed(texts, model, progress):
        return np.array([[any(w in t for w in s) for s in JAPANESE] for t in texts], np.float32)

    monkeypatch.setattr(discovering, "embed", embed)
    monkeypatch.setattr(discovering, "require_model", str)
    draft = ruledsl.discover(questions(JAPANESE, "{}はありますか"), topics=3, teacher="model")
    assert sorted(sorted(t["words"]) for t in draft.topics) == sorted(map(sorted, JAPANESE))


def test_a_sample_keeps_dialogues_whole_and_comes_from_all_of_the_log():
    parts = [([str(n)] * 10, [str(n)] * 10) for n in range(1000)]
    sample = sample_log(parts, 2000)
    assert sample.total == 10_000 and 1500 < len(sample.turns) <= 2000
    assert set(Counter(sample.turns).values()) == {10}
    assert 400 < np.mean(list(map(int, sample.turns))) < 600


@pytest.mark.parametrize("texts", [["はい"], ["", ""], ["朝食は", "駐車場は"]])
def test_too_little_text_is_an_error(texts):
    with pytest.raises(ruledsl.RuledslError, match="too little text"):
        ruledsl.discover([{"text": text} for text in texts])


@pytest.mark.parametrize("topics", [None, 1, 200])
def test_a_tiny_log_gives_a_sound_file(topics):
    texts = ["朝食は", '"朝食"\n\x1b; \\は', "朝食は", "はい"]
    require_sound(ruledsl.discover([{"text": text} for text in texts], topics=topics))


@pytest.mark.parametrize("seed", range(24))
def test_a_log_with_no_subjects_gives_a_sound_file_or_a_message(seed):
    draw = random.Random(seed)
    words = draw.sample([*chain(*JAPANESE, *ENGLISH), "はい"], draw.choice([1, 3, 20]))
    size = draw.choice([1, 2, 8, 1000])
    rows = [
        {"dialogue": row // size, "text": "と".join(draw.choices(words, k=draw.randint(0, 4)))}
        for row in range(draw.choice([5, 60, 600]))
    ]
    try:
        draft = ruledsl.discover(rows, topics=draw.choice([None, None, 1, 50]))
    except ruledsl.RuledslError as error:
        assert error.diagnostics[0].code == "no-topics"
    else:
        require_sound(draft)


def test_the_command_keeps_an_edited_file():
    Path("log.jsonl").write_text(jsonl(questions(JAPANESE, "{}と{}は")), "utf-8")
    arguments = ("discover", "log.jsonl", "-o", "my.rules", "--format", "jsonl")
    draft = ruledsl.discover("log.jsonl")
    assert rows_of(command(*arguments).stdout) == draft.topics
    assert Path("my.rules").read_text("utf-8") == draft.text
    Path("my.rules").write_text("; edited")
    assert command(*arguments).exit_code == 1 and Path("my.rules").read_text() == "; edited"
    assert command(*arguments, "--force").exit_code == 0


def test_no_topic_of_a_list_lasts_into_the_next_row():
    draft = ruledsl.discover(questions(JAPANESE, "{}と{}は"), topics=3)
    first, second = draft.rules.classify_dialogue([draft.topics[0]["examples"][0], "はい"])
    assert (first.topic, second.topic) == (draft.topics[0]["topic"], None)


def test_a_draft_serves_as_rules():
    rows = questions(JAPANESE, "{}と{}は")
    draft = ruledsl.discover(rows, topics=3)
    first = draft.topics[0]
    assert ruledsl.report(rows, draft).table()[0]["utterances"] == first["utterances"]
    assert len(ruledsl.find(first["topic"], rows, draft)) >= first["utterances"]


def test_few_topics_bring_a_suggestion():
    rows = jsonl([{"text": text} for text in ["朝食と夕食", "駐車場の車"] * 5])
    assert "try --topics 10" in command("discover", "-", input=rows).stderr
    assert "try --topics" not in command("discover", "-", "--topics", "2", input=rows).stderr
