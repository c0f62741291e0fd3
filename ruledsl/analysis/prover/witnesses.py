"""Utterances that may fit a scene. They are guesses, until the matcher has run on them."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.dialogues import lay_out
from ruledsl.analysis.prover.logic import QUOTE, Gap, Opaque, Slot, Symbol, Word, choices
from ruledsl.analysis.prover.meaning import Meaning
from ruledsl.analysis.prover.solver import Scene
from ruledsl.core.turn import END, START, Turn
from ruledsl.features.tokens import morphemes
from ruledsl.syntax.tree import Test

# A source of words for the parts of speech and forms that rules name.
STOCK = (
    "ボタンを押す。メールを送信したいです。画面が見えません。",
    "もう少し大きい部屋はありますか？",
    "はい、えーと、では東京の田中さんに3回電話しましょう。",
    "この静かな町で読める本を書けば、それから彼も行かないよ。",
    "お金を返せ。高くて買わなかったけれど、一つだけ使わせてもらったの。",
)
FILLER = "月"
LONG_GAP = 12  # positions, to get past a `within`
MOST_SAMPLES = 4
PUNCTUATION = {START: "", END: "。", logic.UTTERANCE_START: "", logic.UTTERANCE_END: ""}


class Style(NamedTuple):
    """One way to write a scene out."""

    sample: int = 0  # which word stands for a part of speech
    gap: int = 0  # fillers in each gap
    edge: int = 0  # and around the patterns
    space: str = ""  # between words
    joint: str = "、"  # between patterns that are placed independently
    backwards: bool = False


STYLES = (
    Style(),
    Style(space=" "),
    Style(gap=1, joint="。", sample=1),
    Style(gap=1, backwards=True, sample=2, space=" "),
    Style(joint="", sample=3),
    Style(gap=LONG_GAP, space=" ", joint="。"),
    Style(gap=LONG_GAP, edge=1, space=" ", backwards=True),
)


class Writer:
    """Writes scenes as text or, with `as_features`, as feature lists.

    `spelt` says which text to use for some features.
    """

    def __init__(
        self, meaning: Meaning, as_features: bool = False, spelt: dict[str, str] | None = None
    ) -> None:
        self._meaning = meaning
        self._as_features = as_features
        self._samples: dict[Symbol, list[str]] = {
            name: [text] for name, text in (spelt or {}).items()
        }

    def cases(self, scene: Scene) -> list[Test]:
        styles = STYLES[:1] if self._as_features else STYLES
        found = (
            case for style in styles for case in lay_out(scene, partial(self._turn, style=style))
        )
        return list(dict.fromkeys(found))

    def _turn(self, scene: Scene, style: Style) -> Turn:
        if self._as_features:
            return Turn(features=tuple(map(str, scene.words[0][1:])) if scene.words else (END,))
        words = [*scene.words, *_only_words(scene)]
        words = words[::-1] if style.backwards else words
        words.sort(key=lambda word: (logic.UTTERANCE_END in word) - (logic.UTTERANCE_START in word))
        text = ""
        for word in words:
            piece = self._write(word, style)
            joint = "。" if START in word else style.joint
            if piece not in text or style.edge:
                text += piece if not text or text.endswith("。") else joint + piece
        return Turn(text.removesuffix("。") or FILLER)

    def _write(self, word: Word, style: Style) -> str:
        pieces = []
        for at, symbol in enumerate(word):
            if not isinstance(symbol, Gap):
                samples = self._samples_of(symbol)
                pieces.append(samples[style.sample % len(samples)])
                continue
            count = style.edge if at in (0, len(word) - 1) else style.gap
            pieces += [FILLER] * (count if symbol.limit is None else min(count, symbol.limit))
            if at and word[at + 1 : at + 2] == (START,):
                pieces.append("。")
        text = ""
        for piece in filter(None, pieces):
            are_latin = (text[-1:] + piece[0]).isascii()
            text += (" " if are_latin else style.space) + piece if text else piece
        return text

    def _samples_of(self, symbol: Symbol) -> list[str]:
        if symbol not in self._samples:
            self._samples[symbol] = self._find_samples(symbol) or [FILLER]
        return self._samples[symbol]

    def _find_samples(self, symbol: Symbol) -> list[str]:
        if isinstance(symbol, Opaque):
            if symbol.kind not in ("and", "except"):
                return self.texts(symbol.parts[0]) if symbol.kind == "before" else [""]
            first, *rest = map(self.texts, symbol.parts)
            if symbol.kind == "except":
                return [text for text in first if not any(text in other for other in rest)]
            spelt = [
                part
                for part in symbol.parts
                if logic.spelling(choices(part)[0])[1].startswith(QUOTE)
            ]
            common = [text for text in first if all(text in other for other in rest)]
            return common or (self.texts(spelt[0]) if spelt else first)
        name = str(symbol)
        if name.startswith(QUOTE) or name in PUNCTUATION:
            return [PUNCTUATION.get(name, name[1:])]
        if self._meaning.of_features:
            inner = self._of_morphemes
            return inner.texts(inner._meaning.members(self._meaning.linked.definitions[name]))
        return _stock_words().get(name, [])

    @cached_property
    def _of_morphemes(self) -> "Writer":
        return Writer(Meaning(self._meaning.linked, of_morphemes=True))

    def texts(self, slot: Slot) -> list[str]:
        """Some texts that an item may match."""
        found: list[str] = []
        for choice in choices(slot)[:MOST_SAMPLES]:
            if isinstance(choice, tuple):
                found.append("".join(self.texts(part)[0] for part in choice))
            else:
                found += self._samples_of(choice)
        return list(dict.fromkeys(found))


def changed_entries(old: Meaning, new: Meaning) -> Iterator[tuple[str, str]]:
    """Each feature with an entry that only one file has, and a text for that entry."""
    sides = [Meaning(meaning.linked, of_morphemes=True) for meaning in (old, new)]
    for mine, theirs in (sides, sides[::-1]):
        writer = Writer(mine)
        for name, definition in mine.linked.definitions.items():
            entries = mine.members(definition)
            if name in theirs.linked.definitions:
                entries -= theirs.members(theirs.linked.definitions[name])
            for entry in choices(entries):
                yield name, writer.texts(frozenset({entry}))[0]


def _only_words(scene: Scene) -> Sequence[Word]:
    return [
        logic.example(atom.parts[0])
        for atom, true in scene.facts.items()
        if true and isinstance(atom, Opaque) and atom.kind == "only" and not scene.words
    ]


@cache
def _stock_words() -> dict[str, list[str]]:
    words: dict[str, list[str]] = {"数": ["3"]}
    for word in (word for sentence in STOCK for word in morphemes(sentence)):
        for tag in word.tags:
            words.setdefault(tag, []).append(word.surface)
    return words
