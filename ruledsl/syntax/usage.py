"""Each keyword's form and meaning, for hints and for an editor's hover and completion."""

from typing import NamedTuple


class Usage(NamedTuple):
    form: str
    meaning: str


_MEANINGS = {
    "(use NAME)": "Takes in the definitions of NAME.rules, beside this file or shipped.",
    "(include NAME)": "Takes in all of NAME.rules here: rules, tags, topics, slots and tests too.",
    "(tag NAME ITEM… CLAUSE…)": "Gives this tag wherever an item occurs and all clauses hold.",
    "(topic NAME ITEM… CLAUSE…)": "A tag that names its segment, until another topic replaces it.",
    "(slot NAME ITEM… CLAUSE…)": "Every stretch that an item matches, where the clauses hold.",
    "(class NAME ITEM…)": "A named set of literals, features, classes or sequences.",
    "(word NAME ITEM…)": "A semantic word: a feature from which the paper's method learns.",
    "(feature NAME ITEM…)": "A feature that these words give.",
    "(form NAME ITEM…)": "A conjugation form.",
    "(inflect NAME…)": "Each of these features is followed by its word's form.",
    "(rewrite (PREVIOUS…) ITEM (RESULT…))": "After PREVIOUS, the word ITEM turns them into RESULT.",
    "(positions features|morphemes)": "Makes this file a feature set.",
    "(measure NAME METHOD (terms ITEM…) (block N) (smooth N) (c X))": "A TextTiling measure.",
    "(terms ITEM…)": "The words that a measure counts.",
    "(block N)": "How many utterances a measure compares on each side of a gap.",
    "(smooth N)": "The width of a measure's moving average: odd, and 1 for none.",
    "(c X)": "How many standard deviations from the mean make a boundary.",
    "(or ITEM…)": "Any one of these.",
    "(and ITEM…)": "All of these, over the same stretch.",
    "(except ITEM ITEM…)": "The first, unless one of the rest covers the same stretch.",
    "(before ITEM…)": "One of these comes next. It is not taken into the match.",
    "(not-before ITEM…)": "None of these comes next.",
    "(after ITEM…)": "One of these comes just before. It is not taken into the match.",
    "(not-after ITEM…)": "None of these comes just before.",
    "(optional ITEM)": "This item or nothing, in a sequence that has another item.",
    "(many ITEM)": "One or more of this item, side by side.",
    '(regex "EXPRESSION")': "A run of whole morphemes whose text matches in full, in RE2's syntax.",
    '(contains "TEXT")': "The shortest run of morphemes whose text holds this.",
    "(as VALUE ITEM…)": "Any one of these items, which gives a slot that value.",
    "(within N)": "At most N positions, punctuation aside, in each gap between these patterns.",
    "(also PATTERN… CLAUSE…)": "This must match too, anywhere in the utterance.",
    "(not PATTERN… CLAUSE…)": "This must not match.",
    "(prev PATTERN… CLAUSE…)": "This must match the previous utterance.",
    "(next PATTERN… CLAUSE…)": "This must match the next utterance.",
    "(prev-turn PATTERN… CLAUSE…)": "This must match in the other speaker's latest turn.",
    "(earlier [N] PATTERN… CLAUSE…)": "This must match one of the last N utterances, or any.",
    "(later [N] PATTERN… CLAUSE…)": "This must match one of the next N utterances, or any.",
    '(speaker "NAME"…)': "One of these is who speaks.",
    '(field "NAME" "VALUE"…)': "That column of the row has one of these values.",
    "(tagged TAG…)": "The utterance has one of these tags.",
    "(new-speaker)": "The speaker is not the one who spoke last.",
    "(only ITEM…)": "The utterance is nothing but these and punctuation.",
    "(repeats ITEM…)": "One of these has the same base form as one in the previous utterance.",
    "(holds MEASURE)": "That measure marks the gap before this utterance.",
    "(weights LABEL NUMBER…)": "In place of a label: what this rule adds to each label's score.",
    '(test "TEXT" [LABEL])': (
        "In a rule, tag or topic, that statement must fire. Outside, the file must give LABEL.\n"
        'In a slot, (test "TEXT" "FOUND" VALUE) also checks what is found, and its value.\n'
        '(test (not "TEXT") …) expects the opposite, and (field "NAME" "VALUE") may follow.'
    ),
    "(features NAME…)": "An utterance given as its list of features.",
    '(dialogue ("SPEAKER" "TEXT")… [(then …)])': "Turns. The last before `then` is tested.",
    '(then ("SPEAKER" "TEXT")…)': "The turns after the one under test.",
}

USAGE = {form.strip("()").split()[0]: Usage(form, meaning) for form, meaning in _MEANINGS.items()}
