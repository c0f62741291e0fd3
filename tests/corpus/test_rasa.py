import pytest

from ruledsl.core.dataset import GoldSlot
from ruledsl.corpus.datasets import read_dataset

NLU = """version: "3.1"
nlu:
- intent: no
  examples: |
    - いいえ [笑]
    - [都内](city)から[京](city:京都)へ
- synonym: 東京
  examples: |
    - 都内
- regex: code
  examples: |
    - [0-9]{4}
- intent: faq/price
  examples:
  - text: |
      [二人]{"entity": "people", "value": 2, "role": "adult"}です
    metadata: {sentiment: neutral}
  - text: '[奈良][{"entity": "city"}, {"entity": "pref"}]'
"""


@pytest.mark.parametrize("name", ["nlu.yml", "nlu"])
def test_intents_and_entities(save, name):
    data = read_dataset(save(NLU, name), need=("label", "slots"))
    assert [turn.text for turn in data.turns] == ["いいえ [笑]", "都内から京へ", "二人です", "奈良"]
    assert data.labels == ["no", "no", "faq/price", "faq/price"]
    assert data.slots == [
        [],
        [GoldSlot("city", 0, 2, "都内", "東京"), GoldSlot("city", 4, 5, "京", "京都")],
        [GoldSlot("people", 0, 2, "二人", 2)],
        [GoldSlot("city", 0, 2, "奈良"), GoldSlot("pref", 0, 2, "奈良")],
    ]
    assert ([place.line for place in data.places], data.has_dialogues) == ([5, 6, 15, 18], False)


@pytest.mark.parametrize("line", ["はい", '- [京]{"entity": city}', '- [京]{"value": 1}'])
def test_a_bad_example(read, line):
    batch = read(f"nlu:\n- intent: a\n  examples: |\n    {line}\n    - ええ\n", "a.yml")
    assert (batch.texts, batch.faults) == (["", "ええ"], [(4, "bad-example")])


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [
        ("stories:\n- story: a\n", "unsupported-format", 0),
        ("nlu:\n- intent: a\n\texamples: b\n", "bad-yaml", 3),
        ("nlu:\n- intent: a\n  examples: b\n  examples: c\n", "bad-yaml", 4),
    ],
)
def test_other_yaml(refusal, content, code, line):
    fault = refusal(content, "a.yaml")
    assert (fault.code, fault.span.line, fault.span.file[-6:]) == (code, line, "a.yaml")
