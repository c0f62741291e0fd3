"""A literal finds its word however people type it, and nowhere else."""

import pytest

import ruledsl

# By kind: a pattern, and texts with [brackets] around what it matches, or none if it must not.
CASES = {
    "part of a number": [
        ('"500円"', "[500円] 1,500円 2500円 0.500円 1万500円 １，５００円 はい、[500円]"),
        ('"二人"', "[二人] [ふたり]で 十二人 二十二人"),
        ('"ふたり"', "[二人]です"),
        ('"5%"', "[5%] 0.5% 15% ２．５％"),
        ('"千円"', "[千円]です 3千円 五千円"),
        ('"万円"', "[5万円] [十万円] 5千円"),
        ('"1"', "[1]番 1,500 1.5 1万 [1],2,3"),
        ('"1,500円"', "[1500円] [1,500円] 11,500円"),
    ],
    "a comma between two numbers": [
        ('数 "人"', "13：50,[4人] 10/2,[3人] 14:30,[100人] [1,200人] 1,2,[3人] 2024,[5人]"),
        ('数 "/" 数', "[2/11]，12:50 [10/2],100円"),
    ],
    "whole numbers": [
        ("数", "[1,500] [0.5] [1万5千] [三十二] [1,234,567.89] [1.5万] [090]-1234-5678 [14]:30"),
        ("数", "[2024].10.2 一緒 一番好き 一般 一時停止 一時的 十分です 万歳 九州 何人 千葉"),
        ("4桁", "[2024]年 [二〇二四]年 1,500 123"),
        ("漢数字", "[三十二] 数百 32 万年筆"),
    ],
    "a number inside a dictionary word": [
        ('数 "月" 数 "日"', "[六月一日] [一月一日] [十二月三十一日] [四月二十日]"),
        ('数 "時"', "明日の[一時]に [一時]から [一時]半 午後[一時]出発 [十一時] 一時停止 一時保存"),
        (
            '数 "分"',
            "[十分]後 あと[十分] 一時[十分] [五分] 十分な量 時間は十分あります",
        ),
        ('数 "分"', "見れば十分かもしれない 十分気を付けます"),
        ('数 "人"', "[一人]で [二人]です 一人前に 恋人"),
        ("数 (before 発話末)", "予算は[5千] 予算は[3万] だいたい[2百]"),
    ],
    "an unknown run of katakana": [
        ('"ログイン"', "マイページ[ログイン] ネットバンキング[ログイン]エラー"),
        ('"ホテル"', "ダイワロイネット[ホテル] [ホテル]ルートイングランティア"),
        ('"サンシーロ"', "あのー[サンシーロ]に [サンシーロ]スタジアム"),
        ('"ロイネット" "ホテル"', "ダイワ[ロイネットホテル]"),
        ('"京都"', "[京都]へ 東京都"),
        ('"バス"', "バスケット バスケットボールチーム バスクチーズケーキ"),
        ('"リスト"', "スタイリスト ヘアスタイリストアシスタントコース"),
        ('"タグ"', "インスタグラマー"),
    ],
    "typed in kana": [
        ('"予約"', "[よやく]したい ほてるを[よやく]して [ヨヤク]したい ようやく 要約"),
        ('"予約" "する"', "[よやくし]たい [よやくする]"),
        ('"キャンセル"', "[きゃんせる] [キヤンセル]したい"),
        ('"私"', "[わたし]は [わたくし]の 渡した"),
        ('"照明"', "[しょうめい]をけして 証明して"),
        ('"再生"', "おんがくを[さいせい]して"),
        ('"天気予報"', "[天気よほう]をみせて [てんきよほう]"),
        ('"病院"', "[びょういん]にいく びよういんにいく"),
        ('"方法"', "ほうほう、なるほど"),
        ('"使用"', "どうしようもない"),
        ('"鳴る"', "大きくなるといい"),
        ('"一体"', "そういったイベント"),
        ('"会"', "なかなかいけない"),
    ],
    "a listed spelling that MeCab cuts through": [
        ('"よやく"', "[よやく]したい ようやく"),
        ('"きゃんせる"', "[きゃんせる]したい [キャンセル]したい"),
        ('"めるかり"', "[めるかり]でうりたい"),
    ],
    "stretched sounds": [
        ("欲求述語", "予約し[たーい] 予約し[たぁい] 行き[たーーい] 予約し[たい]ー 予約した"),
        ('"お願いします"', "[お願いしまーす] [おねがいしま〜す]"),
        ('"お願い"', "[お願〜い]"),
        ('"おいしい"', "[おいしー]"),
        ('"ビル"', "ビール"),
    ],
    "marks inside a word": [
        ('"クーリングオフ"', "[クーリング・オフ] [クーリング･オフ]"),
        ('"クーリング・オフ"', "[クーリングオフ]"),
        ('"サーバー"', "[サ－バ－] [サ-バ-]が [ｻ-ﾊﾞ-] [サ―バ―]"),
        ('"プラン"', "[プラン]-A"),
        ('"Wi-Fi"', "[wifi] [WiFi]は [Ｗｉ－Ｆｉ]"),
        ('"wifi"', "[Wi-Fi]"),
        ('"Eメール"', "[E-メール]"),
        ('"12"', "1-2"),
        ('"i\'ll"', "ill"),
        ('"ダイエット"', "[タ゛イエット] [ﾀﾞｲｴｯﾄ]"),
        ('"パン"', "[ハ゜ン]"),
    ],
    "variant spellings": [
        ('"飛騨"', "[飛驒]高山 肥田"),
        ('"高橋"', "[髙橋]です"),
        ('"渡邊"', "[渡辺]です [渡邉]です"),
        ('"学校"', "[學校]"),
        ('"卵"', "[玉子]"),
        ('"すみません"', "[すいません] [すんません] [スミマセン] [すみませーん]"),
        ('"撮る"', "取った"),
    ],
    "other sentence ends": [
        ('"か" (before 文末)', "あります[か]．あと朝食も あります[か]…あと あります[か]😀あと"),
        (
            '"か" (before 文末)',
            "あります[か](笑) あります[か]w です[か](T_T)あと あるか…は 何か😀を",
        ),
        ('"ください" (before 文末)', "確認して[ください]m(__)m 見て[ください](^o^) くださいな"),
        ('"か" (before 文末)', "です[か](汗) です[か]・・・あと ですか・あと ですか(月)"),
        ('文頭 "5"', "0.5 ver.5"),
    ],
}
SPACED = [
    ('"消す"', "照 明 を [消 し] て"),
    ('"消す"', "照明を[消 し]て"),
    ('"予約" "する" 欲求述語', "[予 約 し た い]"),
    ('"すみません"', "あ [すみません]"),
    ('"Wi-Fi"', "the [wi fi] is down"),
    ('"ください" (before 文末)', "確認して[ください]m(_ _)m"),
    ('"か" (before 文末)', "あります[か] あと朝食も"),
    ('"です" (before 文末)', "そう です よ"),
    ("数", "[5] 千"),
]


def marked(pattern, text):
    typed = text.replace("[", "").replace("]", "")
    matches = ruledsl.Rules.from_text(f"(use words) ((({pattern})) x)").classify(typed).matches
    if not matches:
        return typed
    start, end = matches[0].start, matches[-1].end
    return f"{typed[:start]}[{typed[start:end]}]{typed[end:]}"


@pytest.mark.parametrize("kind", CASES)
def test_each_kind_of_typing(kind, both_modes):
    cases = [(pattern, text) for pattern, texts in CASES[kind] for text in texts.split()]
    assert [(pattern, marked(pattern, text)) for pattern, text in cases] == cases


def test_spaces():
    assert [(pattern, marked(pattern, text)) for pattern, text in SPACED] == SPACED


def test_a_literal_changes_no_other_match():
    text = "ダイワロイネットホテルをよやくしたい"
    others = """(use words) (((文頭 名詞 "を")) a) (((文頭)("を")) b (within 1))
        (((任意 任意 "を")) c) ((((regex "ホテル"))) d)
        (((文頭 (regex "[ァ-ヶ]+") "を")) e) ((("よ")) f)"""
    alone = ruledsl.Rules.from_text(others).classify(text)
    together = ruledsl.Rules.from_text(f'{others} ((("ホテル")("予約")) g)').classify(text)
    assert alone.hits == [0, 1, 4, 5]
    assert together.hits == [*alone.hits, 6]
    assert together.morphemes == alone.morphemes
    assert ruledsl.Rules.from_text(others).classify(text).hits == alone.hits
