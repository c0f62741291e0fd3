"""Utterances that may fit a model. They are guesses, until the matcher has run on them."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.dialogues import lay_out
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import LITERAL, Gap, Opaque, Symbol, SymbolString, choices
from ruledsl.analysis.prover.solver import Model
from ruledsl.core.turn import ANCHORS, END, START, UTTERANCE_END, UTTERANCE_START, Turn
from ruledsl.features.tokens import morphemes
from ruledsl.ir import nodes as ir
from ruledsl.ir.items import NUMBER
from ruledsl.syntax import tree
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
MOST_SAMPLES = 4  # of a class's members; more find more witnesses, and take longer


class Style(NamedTuple):
    """One way to write a model out."""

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


class WitnessWriter:
    """Writes models as text or, with `as_features`, as feature lists.

    `spelt` says which text to use for some features.
    """

    def __init__(
        self,
        builder: FormulaBuilder,
        as_features: bool = False,
        spelt: dict[str, str] | None = None,
    ) -> None:
        self._builder = builder
        self._as_features = as_features
        self._samples: dict[Symbol, list[str]] = {
            name: [text] for name, text in (spelt or {}).items()
        }

    def cases(self, model: Model, most_styles: int = len(STYLES)) -> list[Test]:
        styles = STYLES[: 1 if self._as_features else most_styles]
        found = (
            case for style in styles for case in lay_out(model, partial(self._turn, style=style))
        )
        return list(dict.fromkeys(found))

    def _turn(self, model: Model, style: Style) -> Turn:
        if self._as_features:
            return Turn(features=tuple(map(str, model.strings[0][1:])) if model.strings else (END,))
        words = [*model.strings, *_only_words(model)]
        words = words[::-1] if style.backwards else words
        words.sort(key=lambda word: (UTTERANCE_END in word) - (UTTERANCE_START in word))
        text = ""
        for word in words:
            piece = self._write(word, style)
            joint = "。" if START in word else style.joint
            if piece not in text or style.edge:
                text += piece if not text or text.endswith("。") else joint + piece
        return Turn(text.removesuffix("。") or FILLER)

    def _write(self, word: SymbolString, style: Style) -> str:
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
        match symbol:
            case Opaque(ir.AllOf | ir.Except):
                first, *rest = map(self.texts, symbol.parts)
                if symbol.kind is ir.Except:
                    return [text for text in first if text not in rest[0]]
                common = [text for text in first if all(text in other for other in rest)]
                spelt = [p for p in symbol.parts if logic.spelling(choices(p)[0])[1][:1] == LITERAL]
                return common or (self.texts(spelt[0]) if spelt else first)
            case Opaque(ir.Lookaround, _, (True, _)):
                return [""]
            case Opaque(syntax=tree.Contains(text)):
                return [text]
            case Opaque(syntax=tree.Regex(text)):
                from ruledsl.analysis.prover.regex_samples import regex_sample  # it imports RE2

                return [regex_sample(text)]
            case Opaque():
                return self.texts(symbol.parts[0]) if symbol.parts else []
        name = str(symbol)
        if name in ANCHORS:
            return ["。" if name == END else ""]
        if logic.is_feature(name):
            return self.texts(self._builder.item(self._builder.file.features[name].members))
        return [name[1:]] if name[0] == LITERAL else _stock_words().get(name[1:], [])

    def texts(self, item: logic.Alternatives) -> list[str]:
        """Some texts that an item may match."""
        found: list[str] = []
        for choice in choices(item)[:MOST_SAMPLES]:
            if isinstance(choice, tuple):
                found.append("".join(self.texts(part)[0] for part in choice))
            else:
                found += self._samples_of(choice)
        return list(dict.fromkeys(found))


def _only_words(model: Model) -> Sequence[SymbolString]:
    return [
        logic.example(atom.parts[0])
        for atom, true in model.facts.items()
        if true and isinstance(atom, Opaque) and atom.kind is ir.Only and not model.strings
    ]


@cache
def _stock_words() -> dict[str, list[str]]:
    words: dict[str, list[str]] = {NUMBER: ["3"]}
    for word in (word for sentence in STOCK for word in morphemes(sentence)):
        for tag in word.tags:
            words.setdefault(tag, []).append(word.surface)
    return words
