import pytest

from ruledsl.analysis.testing import run_tests
from ruledsl.features.tokens import encode
from ruledsl.induce.learn import learn
from ruledsl.induce.methods import METHODS
from ruledsl.induce.privacy import find_private, private_speakers


def hidden(*texts):
    tokens = encode(texts)
    ids = tokens.ids[find_private(tokens).words]
    return "".join(tokens.vocabulary.morphemes[each].text for each in ids)


@pytest.mark.parametrize(
    ("text", "secrets"),
    [
        ("山田太郎です", "山田 太郎"),
        ("沙羅さんに送って", "沙羅"),
        ("名前はヨシダミノリです", "ヨシダ ミノリ"),
        ("海風と申します", "海風"),
        ("電話は０９０ー００００ー５６７８です", "090 0000 5678"),
        ("〇九〇の一二三四の五六七八です", "一二三四 五六七八"),
        ("ゼロキューゼロのイチニーサンヨンです", "ゼロキューゼロ"),
        ("カードは4111 1111 1111 1111です", "4111"),
        ("注文番号はAB-123456です", "ab 123456"),
        ("メールはsunny.day@example.comです", "sunny day example"),
        ("東京都港区芝公園4丁目2-8 サンハイツ301です", "芝 公園 ハイツ 301"),
        ("横浜市中区本町6-50に届けて", "本町 50"),
        ("〒105-0011です", "105 0011"),
        ("My name is Grace Baker", "grace baker"),
        ("please call john", "john"),
        ("tell Mr. Okonkwo", "okonkwo"),
        ("pay it to Mark", "mark"),
        ("send it to 221b baker street", "221 baker"),
        ("the postcode is NW1 6XE", "nw xe"),
        ("it is four one one five five nine", "four nine"),
        ("see https://example.com/u/rabbit", "rabbit"),
        *((f"{name}です", name) for name in "林森岡関東南堀谷星泉"),
        ("はい、やまだたろうです", "やまだたろう"),
        ("やまださんをお願いします", "やまだ"),
        ("さとうです", "さとう"),
        ("さくらと言います", "さくら"),
        ("娘の心愛です", "心愛"),
        ("息子の楓が熱を出して", "楓"),
        ("this is bill green", "bill green"),
        ("Hi, Rose here", "rose"),
        ("dawn speaking", "dawn"),
        ("my name is wei chen", "wei chen"),
        ("カエデです", "カエデ"),
        ("パスワードはhunter2です", "hunter"),
        ("合言葉はひらけごまです", "ひらけごま"),
        ("my password is sunshine1", "sunshine"),
        ("暗証番号は4821です", "4821"),
        ("my pin is four eight two one", "eight"),
        ("たろう アット example ドット jp", "たろう example"),
        ("rabbit at example dot com", "rabbit example"),
        ("しばうら三の四の五です", "しばうら 三 四 五"),
        ("グランドパレス青葉の502", "グランド 青葉 502"),
        ("1985年3月12日生まれです", "1985 12"),
        ("品川 300 あ 12-34", "品川 300 34"),
    ],
)
def test_private_however_often_it_is_said(text, secrets):
    found = hidden(*(text + "!" * times for times in range(10)))
    assert [secret for secret in secrets.split() if secret not in found] == []


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("ask zbigniew", "zbigniew"),
        ("ask Pepper", "pepper"),
        ("函館です", "函館"),
        ("1500のほう", "1500"),
        ("林をお願いします", "林"),
        ("星に伝えて", "星"),
        ("空です", "空"),
        ("心愛に電話して", "心愛"),
        ("さくらに電話して", "さくら"),
        ("ぴょんきちです", "ぴょんきち"),
        ("海風です", "海風"),
        ("text rose", "rose"),
        ("try summer24", "summer"),
    ],
)
def test_a_word_that_could_be_private_is_so_in_a_single_example(text, word):
    assert word in hidden(text, text)
    assert word not in hidden(text, f"{text}!")


@pytest.mark.parametrize(
    "text",
    [
        "お客様は何名様ですか",
        "たくさんの様子を見たい",
        "10/2の14時に2名です",
        "お名前は何ですか",
        "はい、そうです",
        "いいです",
        "雨です",
        "机を買いたい",
        "予約したいです",
        "キャンセルです",
        "パスワードは変更できますか",
        "番号はわからないです",
        "my password is expired",
        "Can I pay my bill on Monday?",
        "what is your name",
    ],
)
def test_everyday_text_is_public(text):
    assert hidden(text) == ""


def test_what_follows_a_name_is_hidden_only_if_it_may_be_the_rest():
    assert hidden("田中さんに送って", "佐藤今日は休み", "椎名林檎の曲") == "田中佐藤椎名林檎"
    assert hidden("佐藤首相は", "鈴木首相は", "岸田首相は") == "佐藤鈴木岸田"


def test_the_words_that_any_address_has_are_public_but_its_row_is_not():
    text = "rabbit at gmail dot com"
    assert (hidden(text), find_private(encode([text])).rows.tolist()) == ("rabbit", [True])


def test_a_number_of_three_digits_is_public_only_if_many_say_it():
    texts = [f"502のほう{'!' * times}" for times in range(8)]
    assert ("502" in hidden(*texts[:3]), hidden(*texts)) == (True, "")


def test_roles_are_told_from_names():
    roles = ["user", "Operator", "SPEAKER_00", "A", "客", "お客様", "オペレーター", "話者1", None]
    names = ["山田", "Mark", "Priyanka", "u1234567", "a@example.com"]
    assert private_speakers(roles + names) == set(names)


@pytest.mark.parametrize("examples", [True, False])
@pytest.mark.parametrize("method", METHODS)
def test_no_method_writes_private_data(method, examples, tmp_path):
    texts = {
        "連絡先": ["山田太郎です。090-0000-5678", "佐藤花子です。080-0000-5432"],
        "カード": [
            "4111 1111 1111 1111です",
            "カード番号を変えたいのですがどうすればよいでしょうか",
        ],
        "mail": ["it is taro@example.com", "this is Sarah Connor"],
        "取消": ["予約を取り消したい", "取り消してください"],
    }
    rows = [{"text": text, "label": label} for label in texts for text in texts[label]] * 4
    use = None if method == "paper" else "words"
    learned = learn(rows, method=method, use=use, examples=examples)
    secrets = ["山田", "太郎", "佐藤", "花子", "0000", "5678", "1111", "taro", "sarah", "connor"]
    assert [secret for secret in secrets if secret in learned.text.lower()] == []
    assert ("(test" in learned.text) == examples
    learned.save(tmp_path / "learned.rules")
    assert not examples or run_tests(tmp_path / "learned.rules").passed


@pytest.mark.parametrize("method", ["list", "maxent"])
def test_context_and_speakers_are_kept_private_too(method):
    turns = [
        ("山田", "鈴木さんはいますか", None),
        ("山田", "朝食は付けますか", None),
        ("佐藤", "はい", "opens"),
        ("佐藤", "はい", "goes-on"),
    ]
    rows = [
        {"dialogue": number, "speaker": speaker, "text": text, "label": label}
        for number in range(20)
        for speaker, text, label in turns
    ]
    learned = learn(rows, method=method)
    assert learned.score.right == learned.score.examples
    assert "(test" in learned.text
    assert not any(name in learned.text for name in ("山田", "佐藤", "鈴木"))
