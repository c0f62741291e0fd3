"""Getting all machine code ready ahead of time."""

from ruledsl import jit
from ruledsl.features.read_ahead import analyses
from ruledsl.runtime.rules import Rules

# It reaches every kernel that labels, slots and explanations use.
_SAMPLE_RULES = """
(use words)
(class 用件 ("予約" "する"))
(slot 品 (as 1 "予約") "予約" ("予約" "する") (regex "[0-9]+"))
(measure 切れ目 block-comparison (terms 名詞) (block 1) (smooth 1) (c 0.5))
(((用件)) (weights 境界 2) (not (repeats 名詞)))
(((文末)) (weights 継続 1) (holds 切れ目))
"""


def warm_up() -> None:
    """Returns once every later call, with any rules, will run at full speed.

    It takes a fraction of a second, or several seconds if the cache is empty. No program needs it
    to be right: without it, small calls run in plain Python until the machine code is ready.
    """
    with jit.waiting_for_kernels():
        list(analyses(["はい"]))
        rules = Rules.from_text(_SAMPLE_RULES)
        for result in rules.classify_dialogue(["はい", "予約します"]):
            _ = result.parts, result.matches, result.slots, result.probabilities
