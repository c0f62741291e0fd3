"""The draft for data in which every example has the same label."""

from ruledsl.induce.candidates.terms import find_terms
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Condition, Group, Item, Pattern, Rule, RuleFile

MAX_WORDS = 200  # the commonest; more take in more text, in and out of scope


def one_label(task: Task) -> RuleFile:
    """With a fallback, the label is for text that has a content word of the examples."""
    [label] = task.labels
    if task.fallback in (None, label):
        return RuleFile((Rule(None, ALWAYS, label),))
    terms = find_terms(task, MAX_WORDS, fragments=False)
    words: list[Item] = [
        terms.items[n] for n in (terms.has_content & (terms.lengths == 1)).nonzero()[0]
    ]
    if not words:
        return RuleFile(())
    body = Pattern((Group("or", tuple(words)) if len(words) > 1 else words[0],))
    return RuleFile((Rule(None, Condition((body,)), label),))
