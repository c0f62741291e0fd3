"""Which of an input's columns holds the text, the label and so on."""

import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.corpus.options import ReadOptions

# Each role's own name wins over the names after it. Case, width and spaces are ignored.
NAMES = {
    "text": ("text", "utterance", "発話", "発話内容", "発話文", "発言", "テキスト"),
    "features": ("features",),
    "dialogue": ("dialogue", "dialog", "dialogue_id", "dialog_id", "対話", "対話id", "対話番号"),
    "speaker": ("speaker", "話者", "発話者", "発言者"),
    "label": ("label", "ラベル"),
    "boundary": ("boundary", "境界"),
}
# What chat tools export. These are common words, so they count only where none of the above does.
CHAT_NAMES = {
    "text": ("message", "メッセージ", "本文", "発言内容"),
    "dialogue": ("conversation_id", "会話id", "会話番号", "通話id", "チャットid"),
    "speaker": ("送信者",),
}
SHOWN_NAMES = 12


class Columns(NamedTuple):
    """The field for each role. A row need not have it."""

    text: str = "text"
    features: str = "features"
    dialogue: str = "dialogue"
    speaker: str = "speaker"
    label: str = "label"
    boundary: str = "boundary"


def _plain(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(folded.replace("_", " ").replace("\u200b", "").split())


def _candidates(role: str, names: Collection[str], options: ReadOptions) -> list[str]:
    chosen = options.column(role)
    wanted = NAMES[role] if chosen is None else (chosen,)
    if wanted[0] in names:
        return [name for name in names if name == wanted[0]]
    taken = set(map(options.column, NAMES))
    for group in (wanted[:1], wanted[1:], CHAT_NAMES.get(role, ()) if chosen is None else ()):
        spellings = set(map(_plain, group))
        if found := [name for name in names if name not in taken and _plain(name) in spellings]:
            return found
    return []


def has_utterances(names: Collection[str], options: ReadOptions) -> bool:
    """Whether these could be the names of an input's columns."""
    if _candidates("text", names, options):
        return True
    return options.text_column is None and bool(_candidates("features", names, options))


def find_columns(names: Collection[str], options: ReadOptions, place: Span) -> Columns:
    if not has_utterances(names, options):
        raise missing_column("text", names, options, place)
    fields = {}
    for role in NAMES:
        found = _candidates(role, names, options)
        if len(found) > 1:
            message = f"more than one column could be the {role}: {', '.join(found)}"
            hint = f"choose one with --{role}-column" if len(set(found)) > 1 else "rename one"
            raise fault("ambiguous-column", message, place, hint)
        chosen = options.column(role)
        if not found and chosen is not None:
            raise missing_column(role, names, options, place)
        fields[role] = found[0] if found else role
    return Columns(**fields)


def missing_column(
    role: str, names: Iterable[str], options: ReadOptions, place: Span
) -> RuledslError:
    known = [name[:30] for name in names]
    shown = ", ".join(known[:SHOWN_NAMES]) + (", …" if len(known) > SHOWN_NAMES else "")
    message = f'no column "{options.column(role) or role}"' + (f" among: {shown}" if known else "")
    hint = f"name the {role} column with --{role}-column"
    return fault("missing-column", message, place, hint)
