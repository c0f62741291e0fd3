import pytest

from ruledsl.core.turn import Turn

GOOD = '{"text": "はい"}\n'


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('{"text": "はい"', "bad-json"),
        ('{"text": "a"} {"text": "b"}', "bad-json"),
        ("[1]", "bad-json"),
        (r'{"text": "\ud800"}', "bad-json"),
        (r'{"text": "a", "note": ["\ud800"]}', "bad-json"),
        ('{"text": "a", "n": 1e99999999999999999999}', "bad-json"),
        ('{"text": "a", "n": ' + "9" * 5000 + "}", "bad-json"),
        ('{"text": "a", "n": ' + "[" * 101 + "]" * 101 + "}", "too-deep"),
        ("[" * 100_000, "too-deep"),
        ('{"text": 7}', "bad-value"),
        ('{"text": null}', "bad-value"),
        ('{"text": ["a"]}', "bad-value"),
        ('{"features": [1]}', "bad-value"),
        ('{"text": "a", "dialogue": [1]}', "bad-value"),
        ('{"text": "a", "speaker": {}}', "bad-value"),
        ('{"label": "a"}', "missing-text"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_row_spoils_no_other(read, line, code):
    batch = read(f"{GOOD}\n{line}\n{GOOD}")
    assert (batch.lines, batch.faults) == ([1, 3, 4], [(3, code)])


def test_a_bad_first_row(read):
    assert read("oops\n" + GOOD * 2).faults == [(1, "bad-json")]


def test_brackets_in_a_string_are_not_depth(read):
    assert read('{"text": "' + "[" * 300 + '"}').texts == ["[" * 300]


def test_features_stand_in_for_text_but_text_wins(read):
    batch = read(
        '{"features": ["疑問助詞", "文末"]}\n{"text": "はい", "features": 1}\n{"text": ""}\n'
    )
    assert batch.turns == [Turn(features=("疑問助詞", "文末")), "はい", ""]


def test_dialogues_and_speakers_are_text(read):
    batch = read('{"text": "a", "dialogue": 7, "speaker": 1}\n{"text": "b", "dialogue": "7"}\n')
    assert (batch.dialogues, batch.turns) == (["7", "7"], [Turn("a", "1"), Turn("b")])


def test_nan_as_python_writes_it(read):
    assert read('{"text": "a", "label": NaN}').records == [{"text": "a", "label": None}]


def test_other_names(read, refusal):
    assert read('{"body": "はい"}', text_column="body").texts == ["はい"]
    assert "--text-column" in refusal('{"body": "はい"}').hint
    assert "--speaker-column" in refusal(GOOD, speaker_column="who").hint
