"""The shapes of private data, and the phrases that announce it.

They are sought in folded text: lower case, with a space only between Latin letters or digits.
"""

import re
from typing import NamedTuple


class Cue(NamedTuple):
    """The nouns next to a match are private, up to `before` and `after` of them."""

    pattern: re.Pattern[str]
    before: int
    after: int
    is_private: bool  # the match itself


def _shape(pattern: str, before: int = 0, after: int = 0) -> Cue:
    return Cue(re.compile(pattern), before, after, is_private=True)


def _phrase(pattern: str, before: int = 0, after: int = 0) -> Cue:
    return Cue(re.compile(pattern), before, after, is_private=False)


_DIGIT = "[0-9〇零一二三四五六七八九]"
_NUMBER = "[0-9〇一二三四五六七八九十百]{1,5}"
_DASH = "[-ー―–の]"
_KANA_DIGITS = "ぜろ|れい|まる|いち|にー?|さん|よん|ごー?|ろく|なな|しち|はち|きゅ[うー]"
_KATAKANA_DIGITS = "ゼロ|レイ|マル|イチ|ニー?|サン|ヨン|ゴー?|ロク|ナナ|シチ|ハチ|キュ[ウー]"
_ENGLISH_DIGITS = "zero|oh|one|two|three|four|five|six|seven|eight|nine|double"
_STREETS = (
    "street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|drive|dr|court|ct|place|square|terrace"
    "|crescent|close|way|highway|parkway|circle|gardens"
)
_SECRETS = (
    "パスワード|パスコード|暗証|合言葉|秘密の答え|番号|コード|ユーザー?名|アカウント名|[下上][0-9一-龠]桁"
    r"|\b(?:pass(?:word|code)?|pin|id|username|cvv|cvc)"
)
_BUILDINGS = (
    "マンション|アパート|ハイツ|ハイム|コーポ|メゾン|パレス|レジデンス|ヒルズ|タワー|ビル"
    "|団地|荘|寮"
)
_SPOKEN_AT = "アット|あっと"

NUMBERS = (
    # Five digits or more, but for a sum of money.
    _shape(f"{_DIGIT}(?<![$£€¥0-9].){_DIGIT}{{4,}}+(?! ?(?:円|ドル|yen|dollar|euro|pound))"),
    # In groups, seven or more: a day and a time have fewer.
    _shape(f"{_DIGIT}(?:(?:{_DASH}|[ .()/、]){{0,2}}{_DIGIT}){{6,}}"),
    _shape(f"(?:(?:{_KANA_DIGITS}|{_KATAKANA_DIGITS})[の、-]?){{5,}}"),
    _shape(f"(?:(?:{_ENGLISH_DIGITS})[ ,-]{{1,2}}){{4,}}(?:{_ENGLISH_DIGITS})"),
)
SECRETS = (
    # Of a match with a group, only the group is private.
    _shape(f"(?:{_SECRETS})(?:は|が|[:=])、?([a-z0-9][!-~]*)"),
    _shape(
        f"(?:{_SECRETS})は、?([ぁ-んァ-ヶー〇-龠]{{3,16}}?)(?<![なた]い)(?<![るいた]ん)です(?!か)"
    ),
    _shape(rf"(?:{_SECRETS}|number|code|digits)(?: is| are|'s|:)? ?([a-z]*[0-9][!-~]{{2,}})"),
    _shape(r"\b(?:password|passcode|username)(?: is|:) ?([!-~]+)\n(?<!ed\n)(?<!ing\n)(?<!wrong\n)"),
    _shape(rf"\b(?:pin|code|digits)(?: is| are)?((?: (?:{_ENGLISH_DIGITS})){{3,}})\b"),
    # A mail address as it is spoken.
    _shape(
        rf"(?:{_SPOKEN_AT})(?:マーク)?[^\n。]{{1,30}}(?:ドット|どっと|\.)[a-zぁ-んァ-ヶー]+",
        before=8,
    ),
    _shape(r"\b(?:[a-z0-9._]+ (?:dot|underscore) ){0,3}[a-z0-9._]+ at [a-z0-9]+(?: dot [a-z]+)+"),
)
# These are tried only on rows with a digit or one of `@/`, which spares most of their time.
CODES = (
    _shape(r"[a-z0-9._%+-]{0,64}@[a-z0-9_][a-z0-9._-]*"),
    _shape(r"https?://[!-~]+|[a-z0-9-]{1,64}\.[a-z]{2,6}/[!-~]+"),
    _shape(r"(?:[a-z]{1,12}[-_]?[0-9]{3,}|(?:[a-z]{1,12}[0-9]{1,12}-?){2})[a-z0-9-]*"),
    _shape(r"[0-9]{1,5}[a-z]?,? (?:[a-z0-9'.]{1,20} ){1,3}" rf"(?:{_STREETS})\b", after=6),
    _shape(r"\b(?:[a-z]{1,2}[0-9][a-z0-9]? [0-9][a-z]{2}|[a-z][0-9][a-z] [0-9][a-z][0-9])\b"),
    _shape(r"\b(?:box|apt|apartment|suite|flat)[ .#]{1,2}[0-9]+[a-z]?"),
    _shape("[0-9]{1,4}(?:[-ー―–][0-9]{1,4}){2,}", before=8, after=6),
    _shape(
        "[0-9]{2,3}[ぁ-ん][0-9]{1,2}[-ー―–]?[0-9]{2}(?![0-9円人名時分])", before=1
    ),  # a number plate
    _shape(f"(?:{_BUILDINGS})[一-龠ぁ-んァ-ヶーa-z]{{0,8}}[0-9]{{3,4}}(?![0-9円年])", before=4),
    _shape("[0-9]{1,4}[年/.][0-9]{1,2}[月/.][0-9]{1,2}日?の?生"),
    _shape("(?:生年月日|誕生日)[はが:]、?((?:昭和|平成|令和)?[0-9][0-9年月日/.]+)"),
    _shape(rf"[市区町村][一-龠ぁ-んァ-ヶー]{{0,6}}[0-9]{{1,4}}{_DASH}[0-9]{{1,4}}", 8, 6),
)
ADDRESSES = (
    _shape(rf"{_NUMBER}(?:丁目|番地|号室|番{_NUMBER}号)(?:{_DASH}?{_NUMBER}[番地号]*)*", 8, 6),
    _shape("[都道府県][一-龠ぁ-んァ-ヶ]{1,5}[市区郡][一-龠]{1,5}[町村]", before=2, after=4),
    _shape(f"{_NUMBER}(?:{_DASH}{_NUMBER}){{2,}}", before=8, after=6),
    _phrase("住所[はが:]、?", after=12),
)
NAMES = (
    # お客様, 皆さん and 店員さん are no names.
    _phrase(
        "(?:さん|さま|様|ちゃん|くん|君|氏|殿)(?<![客皆母父兄姉奥嬢子孫者員屋師主方手名人]様)"
        "(?<![客皆母父兄姉奥嬢子孫者員屋師主方手名人]さ[んま])",
        before=2,
    ),
    _phrase("と(?:申し|もうし)|という(?:者|もの)です", before=3),
    _phrase("(?:名前|なまえ|氏名|名字|苗字|名義)[はが:]、?", after=3),
    _phrase(r"name(?: is|'s|:)|named\b", after=3),
    _phrase(r"\b(?:mrs?|ms|dr|prof|dear)\b\.?", after=2),
)
# What stands before these may be a name, and is judged by its own words.
AFTER_NAME = re.compile(
    "です(?!か)|でございます|と(?:申し|もうし|言います|いいます)|って(?:言|い)います"
    "|(?<=[ぁ-ん])(?:さん|さま|様|ちゃん|くん)"
)
# And so may what stands between one of these and the next particle.
RELATIVES = frozenset(
    """娘 息子 妻 夫 主人 家内 母 父 兄 姉 弟 妹 孫 長男 長女 次男 次女 子供
    友人 友達 同僚 上司 担当""".split()  # noqa: SIM905
)
HONORIFICS = frozenset(("さん", "さま", "様", "ちゃん", "くん", "君", "氏", "殿"))
# Words of an address that tell of nobody, since so many addresses have them.
IN_ANY_ADDRESS = frozenset(
    "at dot com net org jp gmail hotmail アット あっと ドット どっと 丁目 番地 号室".split()  # noqa: SIM905
)
# These follow a word for someone who acts or is addressed.
PERSON_PARTICLES = frozenset(("が", "に", "へ", "と", "から", "まで", "だ", "宛"))
# After or before these, an English word that is also a name is one.
INTRODUCTION = re.compile(
    r"\b(?:this is|it's|it is|i am|i'm|call me|hi|hello|thanks)[ ,]{1,2}([a-z]+)\b(?!')"
    r"|\b([a-z]+) (?:here|speaking)\b"
)
# After these it is none.
DETERMINERS = frozenset("a an the my your his her our their this that".split())  # noqa: SIM905

# Common in English text, where a name in lower case has no other sign, however often it occurs.
COMMON_NAMES = frozenset(
    """aaron abdul adam adams ahmed alan albert alex alexander ali alice allen amanda amy ana
    anderson andrea andrew andy angela ann anna anne anthony ashley barbara ben benjamin beth betty
    bob bobby brandon brenda brian bruce campbell carl carlos carol caroline carter catherine
    charles charlie charlotte chen chloe chris christine christopher cindy claire clark dan daniel
    danny dave david davis debbie deborah dennis diana diane donald donna dorothy douglas dylan
    edward elizabeth ellen emily emma eric ethan evans fatima fred garcia gary george gonzalez greg
    hanako hannah harris harry heather helen henry hernandez hiroshi ian isabella ito jack jackson
    jacob jake james jane janet jason jeff jeffrey jennifer jenny jeremy jerry jessica jill jim
    jimmy joan joe john johnny johnson jonathan jones jose joseph josh joshua juan judy julia julie
    justin karen kate katherine kathy katie kato keith kelly ken kenneth kevin khan kim kobayashi
    kumar kyle larry laura lauren lee lewis liam linda lisa liu liz lopez lucy luis luke margaret
    maria marie martha martin martinez mary matt matthew megan melissa michael michelle mike miller
    mohammed molly moore muhammad nakamura nancy nathan nguyen nicholas nick nicole noah oliver
    olivia pam pamela patel patricia patrick paul pete peter phil philip priya rachel rahul raj
    ralph rebecca richard rick robert roberts robinson rodriguez roger ron ronald roy ruth ryan
    sally sam samantha samuel sandra sara sarah sasaki sato scott sean sharon singh smith sophia
    sophie stephanie stephen steve steven susan suzuki takahashi tanaka taro taylor ted thomas
    thompson tim timothy tina todd tom tommy tony tyler walter wang watanabe wendy william williams
    wilson wright yamada yamamoto yoshida yuki zhang""".split()  # noqa: SIM905
)
# Names that are also everyday words. They count where a capital or a neighbouring name shows it.
AMBIGUOUS_NAMES = frozenset(
    """amber baker bell bill brown carpenter chase cook daisy dawn dean don drew faith fisher frank
    grace grant gray green hall hill holly hope hunter ivy jay joy king lily mark mason max pat
    penny ray rich rob robin rose ruby stone sue turner victor walker ward white will wood
    young art autumn bird brook buck bush cliff crystal fox frost gene ginger hazel heath iris
    jade knight lane miles olive pearl reed rice sandy snow summer violet wade wolf""".split()  # noqa: SIM905
)
# Proper nouns that tell of nobody.
CALENDAR = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday january february march july
    august september october november december june april christmas""".split()  # noqa: SIM905
)
