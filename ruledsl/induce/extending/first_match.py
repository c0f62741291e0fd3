"""Extending a first-match file: a new list is interleaved with the user's, and then corrected."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.turn import CONTINUATION
from ruledsl.features.morpheme import ANYTHING
from ruledsl.induce.extending.corrections import Corrector
from ruledsl.induce.extending.original import FOR_NEW_TEXT, Addition, Original, for_new_text
from ruledsl.induce.extending.trials import ENOUGH_EXAMPLES, HeldOut, Learner, Trial, learn_from
from ruledsl.induce.finishing.tally import Tally
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Condition, Name, Pattern, Rule, Statement

# What a new rule is charged for each example that it takes from a rule of the user's that had it
# right, since on new text it will get some of those wrong. Held-out examples choose among these.
# None adds no new list at all, and infinity keeps it just above the catch-all.
CAUTIONS = (None, np.inf, 1, 0.3, 0.1, 0.03, 0)
ANY_WORD = Condition((Pattern((Name(ANYTHING),)),))


class FirstMatch:
    HEADING = "Added:"

    def __init__(self, task: Task, original: Original) -> None:
        self._task, self._original = task, original
        self._gold = np.array(list(task.answers.values()), object)
        self._no_match = Rule(None, ALWAYS, CONTINUATION if task.segments else "")
        self._winners, self._given = self._decide(original.annotations, original.rules)
        self._winners = self._winners.clip(None, original.fallback)
        self._catch_all = next((each.label for each in original.rules[original.fallback :]), None)

    def propose(self, learner: Learner) -> list[Addition]:
        task, original = self._task, self._original
        additions, is_new = [], np.zeros(len(task.rows), bool)
        is_right, default = self._given == self._gold, task.fallback
        if (caution := self._choose_caution(learner)) is not None:
            trial = self._with_default_words(learn_from(task, learner))
            winners, given = self._decide(trial.definitions, trial.rules)
            places = self._places(trial, winners, given, caution)
            is_new = places[winners] <= self._winners
            is_right = np.where(is_new, given == self._gold, is_right)
            additions = [
                Addition(place, for_new_text(rule))
                for place, rule in zip(places.tolist(), trial.rules, strict=False)
                if place <= original.fallback
            ]
            additions += original.at_end(trial.definitions)
            if len(task.rows) >= ENOUGH_EXAMPLES and not task.segments:
                default = default or trial.rules[-1].label
        corrector = Corrector(task, is_right)
        for number in np.unique(self._winners[~is_right & ~is_new]).tolist():
            base = original.rules[number].condition if number < original.fallback else ALWAYS
            examples = np.flatnonzero((self._winners == number) & ~is_new)
            for condition, label, _ in corrector.corrections(examples, base):
                additions.append(
                    Addition(original.first_place(number), Rule(None, condition, label))
                )
        if default and self._catch_all not in (None, default):
            additions += self._for_default(default, corrector)
        last = [each for each in additions if getattr(each[1], "condition", None) == ALWAYS]
        return sorted(additions, key=lambda each: (each.place, each in last))

    def _choose_caution(self, learner: Learner) -> float | None:
        """The least that does about as well as the best, if that beats the user's file.

        Held-out examples understate the new list, since it is then learned from fewer.
        """
        task = self._task
        cautions = CAUTIONS if len(task.rows) >= ENOUGH_EXAMPLES else CAUTIONS[:2]
        held_out = HeldOut(task, learner, cautions, self._predict)
        if better := held_out.improvements(cautions):
            best = max(better, key=held_out.score)
            return [each for each in better if not held_out.beats(best, each)][-1]
        # A new fallback takes the text of the user's catch-all, whose label then needs rules.
        return None if task.fallback in (None, self._catch_all) else np.inf

    def _with_default_words(self, trial: Trial) -> Trial:
        """The new list leaves its default label's text to the end, where the user's rules would
        take it first. So that label's typical words get a last rule."""
        task, (*rules, last) = self._task, trial.rules
        if task.segments or len(task.rows) < ENOUGH_EXAMPLES or last.label not in task.labels:
            return trial
        words = Corrector(task, self._given == self._gold).any_word_of(last.label)
        if words is None or last.condition != ALWAYS or task.fallback is not None:
            return trial
        return trial._replace(rules=[*rules, Rule(None, words, last.label), last])

    def _for_default(self, label: str, corrector: Corrector) -> list[Addition]:
        """The new list has no rules for its default label, and its catch-all would hide the user's.

        One whose label the data lacks is for text that is out of scope, and goes on getting it,
        unless a fallback is asked for.
        """
        original, task = self._original, self._task
        is_out_of_scope = self._catch_all not in task.labels
        words: Condition | None = ALWAYS if task.feature_set.feature_names else ANY_WORD
        if task.fallback is None and (is_out_of_scope or words == ALWAYS):
            words = corrector.any_word_of(label)
        rule = words and Rule(None, words, label, comments=(FOR_NEW_TEXT,))
        return [Addition(original.first_place(original.fallback), rule)] if rule else []

    def _decide(self, definitions: Sequence[Statement], rules: list[Rule]) -> tuple[Array, Array]:
        """Each example's rule, or else the number of rules, and its label."""
        task, rules = self._task, [*rules, self._no_match]
        decisions = task.compile([*definitions, *rules]).decide(
            task.dataset.turns, task.starts, task.tokens
        )
        winners = decisions.rule[task.rows]
        return winners, np.array([rule.label for rule in rules], object)[winners]

    def _predict(self, trial: Trial, cautions: Sequence[float | None]) -> Iterator[Array]:
        winners, given = self._decide(trial.definitions, trial.rules)
        for caution in cautions:
            if caution is None:
                yield self._given
            else:
                places = self._places(trial, winners, given, caution)
                yield np.where(places[winners] <= self._winners, given, self._given)

    def _places(self, trial: Trial, winners: Array, given: Array, caution: float) -> Array:
        """Where each new rule goes, keeping their order, by dynamic programming.

        A place past the catch-all means nowhere. The last is for examples that no rule matches.
        """
        original, fitted = self._original, trial.fitted
        last, lowest = original.fallback, original.first_place(original.fallback)
        count = sum(rule.condition != ALWAYS for rule in trial.rules)
        has_own_default = last < len(original.rules) or self._task.segments
        places = np.full(len(trial.rules) + 1, last + 1)
        places[: count if has_own_default else -1] = lowest
        if caution == np.inf:
            return places
        was_right, is_right = self._given == self._gold, given == self._gold
        worth = 1.0 * is_right - was_right - caution * (was_right & is_right)
        gains = np.zeros((len(places), last + 1))
        np.add.at(gains, (winners[fitted], self._winners[fitted]), worth[fitted])
        gains = gains[:count, ::-1].cumsum(axis=1)[:, ::-1]  # from each place downwards
        gains[:, [original.first_place(n) != n for n in range(last + 1)]] = -np.inf
        for earlier, later in pairwise(gains):
            later += np.maximum.accumulate(earlier)
        for number in reversed(range(count)):
            last = places[number] = last - int(gains[number, last::-1].argmax())
        return places

    def account(self, additions: list[Addition]) -> tuple[Tally, dict[int, tuple[Array, Array]]]:
        """By its number in the tally, the examples that each addition fixes and breaks.

        One is not listed if the file would do better without it, or as well and it has no purpose.
        """
        tally = self.tally(additions)
        alive = np.ones(len(tally.rules), bool)
        own = {id(each.statement) for each in additions}
        new = [number for number, rule in enumerate(tally.rules) if id(rule) in own]
        by_rule, was_right = tally.hits.tocsc(), self._given == self._gold

        def changes(number: int) -> tuple[Array, Array, int]:
            examples = by_rule.indices[by_rule.indptr[number] : by_rule.indptr[number + 1]]
            others = tally.hits[examples].toarray() & alive
            others[:, number] = False
            second = others.argmax(axis=1)
            won, second = examples[second > number], second[second > number]
            now, without = (tally.favoured[n] == tally.gold[won] for n in (number, second))
            return won[now & ~was_right[won]], won[was_right[won] & ~now], now.sum() - without.sum()

        while True:
            found, gains = {}, {}
            for number in reversed(new):
                fixed, broken, gains[number] = changes(number)
                found[number] = fixed, broken
                is_wanted = len(fixed) or FOR_NEW_TEXT in tally.rules[number].comments
                if tally.rules[number].label == self._task.fallback and is_wanted:
                    gains[number] = len(was_right)  # the examples hold none of the text it is for
                alive[number] = gains[number] >= (0 if is_wanted else 1)
            alive[sorted(new, key=lambda n: -gains[n])[self._task.max_rules or len(new) :]] = False
            if alive[new].all():
                return tally, found
            new = [number for number in new if alive[number]]

    def tally(self, additions: list[Addition]) -> Tally:
        placed = [*additions, *map(Addition._make, enumerate(self._original.rules))]
        statements = [each for _, each in sorted(placed, key=lambda each: each.place)]
        rules = [each for each in statements if isinstance(each, Rule)]
        others = [each for each in statements if not isinstance(each, Rule)]
        return Tally(self._task, [*self._original.annotations, *others], [*rules, self._no_match])
