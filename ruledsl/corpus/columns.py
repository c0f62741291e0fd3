"""Which of an input's columns holds the text, the label and so on."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.core.fields import NOW
from ruledsl.corpus.batch import Record
from ruledsl.corpus.cells import DITTO_MARKS
from ruledsl.corpus.notices import warn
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
# Last of all, the id of any of these names the dialogue: call_id, セッションID, 応対番号.
_CONVERSATION = (
    "dialog(ue)?|conv(ersation|o)?|call|session|chat|thread|talk|room|interaction|interview"
    "|meeting|recording|transcript|ticket|case|inquiry"
    "|対話|会話|通話|コール|セッション|チャット|スレッド|トーク|ルーム|応対|対応|面談|面接"
    "|インタビュー|会議|商談|録音|チケット|ケース|案件|受付|お?問い?合わ?せ"
)
_ID = r"(id|uuid|sid|key|no\.?|num(ber)?|#|番号|コード|キー)"
_DIALOGUE_ID = re.compile(f"({_CONVERSATION})+{_ID}")
_ANY_ID = re.compile(f".*{_ID}|({_CONVERSATION}|file|ファイル)+(name|名)?")
# Whatever the column is called: a file's name, or a code with a digit that is no date or amount.
_ID_VALUE = re.compile(
    r"(?s).+\.[A-Za-z][A-Za-z0-9]{1,4}"
    r"|(?!\d{1,4}([-/.年]\d\d?([-/.月]\d{1,4}日?)?|[^\x00-\x7f]+)$|.*\d:\d\d)(?=.*\d)[\w#/.-]+"
)
SHOWN_NAMES = 12


class Columns(NamedTuple):
    """The field for each role. A row need not have it.

    `fields` pairs each name that the rules read with the column that has it.
    """

    text: str = "text"
    features: str = "features"
    dialogue: str = "dialogue"
    speaker: str = "speaker"
    label: str = "label"
    boundary: str = "boundary"
    fields: tuple[tuple[str, str], ...] = ()

    def roles(self) -> dict[str, str]:
        return {role: getattr(self, role) for role in NAMES}


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\u200b-]", "", folded)


def column_named(wanted: str, names: Collection[str]) -> str | None:
    """Case, width and spaces count only where they tell two columns apart."""
    if wanted in names:
        return wanted
    return next((name for name in names if _plain(name) == _plain(wanted)), None)


def is_column_name(name: str) -> bool:
    """Whether headers often have this name."""
    known = (each for table in (NAMES, CHAT_NAMES) for names in table.values() for each in names)
    return _plain(name) in map(_plain, known) or bool(_ANY_ID.fullmatch(_plain(name)))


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
    if role == "dialogue" and chosen is None:
        ids = [name for name in names if name not in taken and _DIALOGUE_ID.fullmatch(_plain(name))]
        return ids if options.expect_speakers else ids[:1]
    return []


def text_columns(names: Collection[str], options: ReadOptions) -> list[str]:
    return _candidates("text", names, options)


def has_utterances(names: Collection[str], options: ReadOptions) -> bool:
    """Whether these could be the names of an input's columns."""
    if text_columns(names, options):
        return True
    return options.text_column is None and bool(_candidates("features", names, options))


def find_columns(names: Collection[str], options: ReadOptions, place: Span) -> Columns:
    if not has_utterances(names, options):
        raise missing_column("text", names, options, place)
    fields = {}
    for role in NAMES:
        if options.column(role) == "" and role != "text":  # the user says that there is none
            fields[role] = ""
            continue
        found = _candidates(role, names, options)
        if len(found) > 1:
            message = f"more than one column could be the {role}: {', '.join(found)}"
            hint = f"choose one with --{role}-column" if len(set(found)) > 1 else "rename one"
            raise fault("ambiguous-column", message, place, hint)
        chosen = options.column(role)
        if not found and chosen is not None:
            raise missing_column(role, names, options, place)
        fields[role] = found[0] if found else role
    return Columns(**fields, fields=rule_fields(names, options))


def rule_fields(names: Collection[str], options: ReadOptions) -> tuple[tuple[str, str], ...]:
    return tuple((name, column_named(name, names) or name) for name in options.fields)


def warn_of_missing_fields(names: Collection[str], options: ReadOptions, file: str) -> None:
    for name in options.fields:
        if names and name != NOW and not column_named(name, names):
            message = f'the rules read the column "{name}", which is not among: {_shown(names)}'
            hint = "a clause on it holds only in rows that have it"
            warn("missing-field", message, Span(file), hint)


def warn_of_unused_id(records: Sequence[Record], columns: Columns, file: str) -> None:
    """Rows read as one dialogue may be several, if an id stays the same for stretches of them."""
    if not records or not columns.dialogue or any(columns.dialogue in row for row in records):
        return
    for name in records[0]:
        if name not in columns.roles().values() and _looks_like_id(name, records):
            message = f'all rows are read as one dialogue, but "{name}" looks like its id'
            hint = f'give --dialogue-column {name}, or --dialogue-column "" if it is not'
            warn("dialogue-column", message, Span(file), hint)
            return


def _looks_like_id(name: str, records: Sequence[Record]) -> bool:
    cells = (str(row[name]) for row in records if row.get(name) not in (None, ""))
    runs = [cell for cell, _ in groupby(cell for cell in cells if cell not in DITTO_MARKS)]
    if not 1 < len(runs) < len(records) or len(set(runs)) < len(runs):
        return False
    if _ANY_ID.fullmatch(_plain(name)):
        return True
    # With values alone to go by, most must last for some rows, and they must be no flags.
    is_lasting = len(runs) * 3 <= len(records) * 2 and set(runs) != {"0", "1"}
    return is_lasting and all(len(run) < 300 and _ID_VALUE.fullmatch(run) for run in runs)


def _shown(names: Iterable[str]) -> str:
    known = [name[:30] for name in names]
    return ", ".join(known[:SHOWN_NAMES]) + (", …" if len(known) > SHOWN_NAMES else "")


def missing_column(
    role: str, names: Iterable[str], options: ReadOptions, place: Span
) -> RuledslError:
    shown = _shown(names)
    message = f'no column "{options.column(role) or role}"' + (f" among: {shown}" if shown else "")
    hint = f"name the {role} column with --{role}-column"
    if role == "label" and options.column(role) is None:
        hint += ", or give --tags, --slots or --segments for those answers"
    return fault("missing-column", message, place, hint)
