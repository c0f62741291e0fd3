"""Words that say nothing of a subject, though their part of speech is that of words that do."""

# UniDic's lemmas, each of which stands for all its spellings.
JAPANESE = frozenset(
    """為る 有る 居る 成る 出来る 致す 為さる 下さる 頂く 御座る 貰う 呉れる いらっしゃる 遣る 言う
    申す 申し上げる 仰る 思う 存ずる 願う つく 因る 於く 関する 対する 済む 畏まる 有り難う
    無い 良い 宜しい 欲しい 事 物 所 方 為 様 訳 筈 時 積もり 場合 際 辺 他 等 内 上 中 通り
    御願い 申し訳 如何 そんな こんな あんな どんな 位 頃 度 儘""".split()  # noqa: SIM905
)

ENGLISH = frozenset(
    """a about above after again against ago ah all almost already also although always am an and
    another any anybody anyone anything anyway anywhere are aren't around as at away be because been
    before being below between both but by can can't cannot cant could couldn't did didn't didnt do
    does doesn't doesnt doing don't done dont down during each either else enough etc even ever
    every everyone everything few for from get gets getting gonna got gotten had hadn't has hasn't
    have haven't havent having he hello her here hers herself hey hi him himself his hmm how however
    i if im in into is isn't isnt it its itself ive just let ll many may maybe me might mine more
    most much must my myself neither never no nor not nothing now of off oh ok okay on once one only
    onto or other others our ours ourselves out over own per please quite rather re really same
    shall she should shouldn't since so some somebody someone something somewhere still such than
    that thats the their theirs them themselves then there these they this those though through to
    too uh um under until up upon us ve very via wanna was wasn't we well were weren't what whatever
    whats when where whether which while who whom whose why will with within without won't wont
    would wouldn't yeah yes yet you your yours yourself
    two three four five six seven eight nine ten""".split()  # noqa: SIM905
)
