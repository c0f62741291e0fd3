"""The default segmenter on speech, interviews, agents who lead, and English."""

import re

import pytest

import ruledsl

SO_FAR = ["エアコンが動かないのですが。", "電池を替えてみてください。"]
INTERVIEW = ["お仕事について教えてください。", "看護師をしています。"]
ENGLISH_SO_FAR = ["I need a new router.", "It will arrive on Monday."]
CHAT = ["I went hiking today.", "That sounds like fun."]


@pytest.fixture(scope="module")
def topics():
    return ruledsl.load("topics")


@pytest.fixture(params=[r"\g<0>", " ", ""], ids=["typed", "spaces", "no marks"])
def cuts(request, topics):
    """The numbers of the utterances that start a topic, however the text is punctuated."""

    def find(*texts):
        retyped = [re.sub("[。、？！.,?!]", request.param, text) for text in texts]
        return [at for at, result in enumerate(topics.segment(retyped)) if result.boundary]

    return find


@pytest.mark.parametrize(
    "text",
    [
        "わかりました。ところで請求書は紙でもらえますか？",
        "そうなんだ。ところで、週末ひま？",
        "承知しました。また、請求書の件ですが。",
        "了解。そういえば、保証書はどこですか？",
        "ありがとうございます。あと、領収書はもらえますか？",
        "直りました。それと、請求書を送ってください。",
        "やってみますね。それから、住所も変えたいです。",
        "はい。ちょっと話がそれますが、駐車場はありますか？",
    ],
)
def test_a_marker_is_found_after_any_sentence(cuts, text):
    assert cuts(*SO_FAR, text) == [2]


@pytest.mark.parametrize(
    "text",
    [
        "電池を替えたところで止まりました。",
        "替えたあと、少し動きました。",
        "涼しいところで試します。",
        "はい。あと五分ほど待ってください。",
        "それと同じ電池を使っています。",
        "最後に使ったのは先週です。",
        "今度は動きました。",
        "それより安い電池でも動きますか？",
        "お手数ですが、もう一度お願いします。",
        "次は何をすればいいですか？",
    ],
)
def test_the_same_words_in_other_senses_are_no_markers(cuts, text):
    assert cuts(*SO_FAR, text) == []


@pytest.mark.parametrize(
    "text",
    [
        "では次に、ご家族のことを伺えますか？",
        "それでは次に、",
        "それでは次に、趣味を教えてください。",
        "では次の質問です。",
        "ありがとうございます。続いて、健康についてです。",
        "なるほど。では、最後の質問になります。",
        "二点目は、通勤についてです。",
        "それでは、将来の話に移ります。",
        "学生時代のことをお聞かせください。",
        "では今度は、休日の過ごし方を教えてください。",
    ],
)
def test_an_interviewer_moves_on(cuts, text):
    assert cuts(*INTERVIEW, text) == [2]
    assert cuts(*INTERVIEW, "はい。", text) == [3]


@pytest.mark.parametrize(
    "text",
    [
        "お食事はいかがなさいますか？",
        "ご予算はどのくらいでしょうか？",
        "ご予算は？",
        "立地ですが、駅の近くがよろしいでしょうか？",
        "お支払い方法ですが、カードと現金がございます。",
        "保険のほうはどうされますか？",
        "配送につきましては、来週になります。",
    ],
)
def test_an_agent_moves_on(cuts, text):
    so_far = ["何名様ですか？", "二名です。"]
    assert cuts(*so_far, text) == [2]
    assert cuts(*so_far, "かしこまりました。", text) == [3]
    assert cuts(*so_far, "かしこまりました。" + text) == [2]


@pytest.mark.parametrize(
    "text",
    [
        "お部屋のタイプにご希望はございますか？",
        "眺めにこだわりはありますか？",
        "予算はどれくらいですか？",
        "温泉はあったほうがいいですか？",
    ],
)
def test_an_agent_asks_the_next_question(cuts, text):
    assert cuts("何泊のご予定ですか？", "二泊です。", text) == [2]
    assert cuts("こんにちは。", "宿を探しています。", text) == []
    assert cuts("こんにちは。", "宿を探しています。", "はい。", text) == []


def test_a_customer_who_asks_for_a_detail_stays_on_the_topic(cuts):
    assert cuts("朝食は付きますか？", "付きます。", "料金はどれくらいですか？") == []
    assert cuts("何泊のご予定ですか？", "二泊です。", "では、桜旅館はいかがでしょうか？") == []


def test_an_aside_starts_a_topic_unless_it_is_about_what_was_found(cuts):
    aside = "そうですか。ちなみにポイントは使えますか？"
    assert cuts("棚が届きません。", "明日届く予定です。", aside) == [2]
    assert cuts("宿を探しています。", "桜旅館がございます。", aside) == []


def test_a_bare_next_leads_to_any_noun(cuts):
    assert cuts(*INTERVIEW, "じゃあ次、休日の過ごし方を教えて。") == [2]


def test_an_agent_who_takes_up_a_request_stays_on_it(cuts):
    assert (
        cuts("こんにちは。", "部屋を予約したいのですが。", "ご予算はどのくらいでしょうか？") == []
    )


def test_the_steps_of_an_instruction_are_one_topic(cuts):
    assert cuts(*SO_FAR, "はい。", "次に、ふたを閉めてください。") == []


@pytest.mark.parametrize(
    "heard", ["はい。", "ええ。", "うんうん。", "あ、はいはい。", "そうですか。", "なるほど。"]
)
@pytest.mark.parametrize(
    "story",
    [
        ["ネットがつながりません。", "昨日からなんです。", "電源は抜いてみたんですけど。"],
        ["荷物が届かないんです。", "先週注文したんですけど。", "配送状況は発送済みです。"],
        ["画面がつかないんです。", "新品なんですけど。", "あと、音もしなくて。"],
        ["解約したいんですが。", "手数料はかかりますか？", "契約は去年です。"],
    ],
)
def test_a_back_channel_closes_nothing(cuts, story, heard):
    first, second, third = story
    assert cuts(first, heard, second, heard, third) == []


def test_an_invitation_holds_across_a_back_channel(cuts):
    assert cuts(*SO_FAR, "ほかにご用件はございますか？", "あ、はい。", "住所が変わりました。") == [
        4
    ]
    assert cuts(*ENGLISH_SO_FAR, "Anything else?", "Um, yeah.", "My bill is wrong.") == [4]


@pytest.mark.parametrize(
    "text",
    [
        "Thanks. I also need a copy of my bill.",
        "Great, I'm looking for a phone plan too.",
        "By the way, my address has changed.",
        "One more question, do you sell cables?",
        "Can you help me find a store near me?",
        "OK. How do I change my password?",
        "Also, do you deliver on Sundays?",
        "Separately, I was charged twice.",
        "My address has changed, by the way.",
    ],
)
def test_an_english_customer_moves_on(cuts, text):
    assert cuts(*ENGLISH_SO_FAR, text) == [2]


@pytest.mark.parametrize(
    "text",
    [
        "What time will it arrive?",
        "Can I get the reference number?",
        "How about Tuesday instead?",
        "Would you like a text when it ships?",
        "Is there anything else I can help with?",
        "Thanks, that's all I need.",
        "Uh huh.",
        "I was surprised by the way it was handled.",
        "I am upset by the way I was treated.",
        "The cables come separately, I think.",
    ],
)
def test_an_english_topic_goes_on(cuts, text):
    assert cuts(*ENGLISH_SO_FAR, text) == []


def test_a_farewell_closes_the_topic(cuts):
    assert cuts(*ENGLISH_SO_FAR, "Thanks.", "You're welcome.", "Will it rain today?") == [4]
    assert cuts(*ENGLISH_SO_FAR, "Thanks.", "You're welcome.", "Goodbye.") == []


def test_a_personal_question_starts_a_topic_in_small_talk_only(cuts):
    assert cuts(*CHAT, "Do you have any pets?") == [2]
    assert cuts("I need a flat.", "Which area?", "The north.", "Do you have any pets?") == []
