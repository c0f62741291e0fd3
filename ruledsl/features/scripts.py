"""Kana and kanji, and the ways to write one word in them that a reader takes as the same."""

import re
from functools import partial

SMALL_KANA = "ぁぃぅぇぉゃゅょっゎ"
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヴ") + 1)}
_TO_KATAKANA = {hiragana: katakana for katakana, hiragana in _TO_HIRAGANA.items()}
_TO_LARGE = str.maketrans(SMALL_KANA, "あいうえおやゆよつわ")

# Pairs of an old or variant form of a kanji and today's. NFKC has folded the compatibility forms.
_VARIANTS = (
    "亞亜惡悪壓圧圍囲爲為醫医壹壱稻稲飮飲隱隠營営榮栄衞衛驛駅圓円緣縁鹽塩奧奥應応橫横歐欧毆殴黃黄"
    "溫温穩穏假仮價価畫画會会繪絵壞壊懷懐槪概擴拡殼殻覺覚學学嶽岳樂楽渴渇卷巻陷陥勸勧寬寛關関歡歓"
    "觀観氣気歸帰龜亀僞偽戲戯犧犠舊旧據拠擧挙虛虚峽峡挾挟狹狭鄕郷曉暁區区驅駆勳勲薰薫徑径惠恵揭掲"
    "溪渓經経螢蛍輕軽繼継鷄鶏藝芸擊撃缺欠硏研縣県儉倹劍剣險険圈圏檢検獻献權権顯顕驗験嚴厳廣広效効"
    "恆恒鑛鉱號号國国黑黒碎砕濟済齋斎齊斉劑剤櫻桜雜雑參参棧桟蠶蚕慘惨贊賛殘残絲糸齒歯兒児辭辞濕湿"
    "實実寫写釋釈壽寿收収從従澁渋獸獣縱縦肅粛處処緖緒敍叙將将稱称涉渉燒焼證証奬奨條条狀状乘乗淨浄"
    "剩剰疊畳繩縄壤壌孃嬢讓譲釀醸觸触囑嘱眞真寢寝愼慎盡尽圖図粹粋醉酔穗穂隨随髓髄樞枢數数瀨瀬聲声"
    "靜静竊窃攝摂絕絶專専淺浅戰戦踐践錢銭潛潜纖繊禪禅雙双壯壮爭争莊荘搜捜插挿巢巣曾曽瘦痩裝装總総"
    "騷騒增増藏蔵臟臓卽即屬属續続墮堕對対體体帶帯滯滞臺台瀧滝擇択澤沢擔担單単膽胆團団斷断彈弾遲遅"
    "癡痴蟲虫晝昼鑄鋳廳庁徵徴聽聴敕勅鎭鎮遞逓鐵鉄點点轉転傳伝燈灯當当黨党盜盗鬭闘德徳獨独讀読屆届"
    "貳弐惱悩腦脳霸覇拜拝廢廃賣売麥麦發発髮髪拔抜晚晩蠻蛮祕秘濱浜甁瓶拂払佛仏倂併竝並邊辺變変辨弁"
    "瓣弁辯弁步歩寶宝豐豊沒没飜翻每毎萬万滿満麵麺默黙彌弥譯訳藥薬與与豫予餘余譽誉搖揺樣様謠謡來来"
    "賴頼亂乱覽覧龍竜兩両獵猟綠緑淚涙壘塁禮礼勵励戾戻靈霊齡齢曆暦歷歴戀恋鍊錬爐炉勞労郞郎樓楼錄録"
    "灣湾髙高﨑崎嵜崎邉辺濵浜嶋島嶌島驒騨𠮷吉栁柳桒桑冨富槇槙舘館籠篭檜桧鷗鴎醬醤蠟蝋頰頬塡填剝剥"
    "𠮟叱摑掴噓嘘嚙噛繫繋蟬蝉簞箪禱祷萊莱顚顛焰焔俠侠軀躯麴麹攪撹諫諌壺壷藪薮鶯鴬蠣蛎頸頚遙遥凜凛"
)
_TO_STANDARD = str.maketrans(_VARIANTS[::2], _VARIANTS[1::2])
is_unusual = re.compile(f"[・－{_VARIANTS[::2]}]").search  # else `standard` changes nothing
_joiner = re.compile("(?<=[ァ-ヴー])・(?=[ァ-ヴ])|(?<=[a-z])－(?=[a-zァ-ヴ])").sub
hyphens_as_spaces = partial(re.compile("(?<=[a-z])－(?=[a-z])").sub, " ")

kanji_of = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]").findall
is_kana = re.compile("[ぁ-ゔァ-ヴー]+").fullmatch
has_katakana = re.compile("[ァ-ヴ]").search
is_hiragana = re.compile("[ぁ-ゔー]+").fullmatch
is_katakana = re.compile("[ァ-ヴー・]+").fullmatch


def hiragana(text: str) -> str:
    return text.translate(_TO_HIRAGANA)


def katakana(text: str) -> str:
    return text.translate(_TO_KATAKANA)


def without_small_kana(sound: str) -> str:
    """As old systems and banks write it: キヤンセル."""
    return sound.translate(_TO_LARGE)


def standard(text: str) -> str:
    """Folded text in today's kanji, without the marks in クーリング・オフ and wi-fi."""
    return _joiner("", text).translate(_TO_STANDARD) if is_unusual(text) else text
