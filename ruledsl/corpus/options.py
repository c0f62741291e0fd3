"""What a user can say about an input where its content leaves doubt."""

from typing import NamedTuple

FORMATS = (
    "text",
    "dialogue",
    "timed",
    "headed",
    "jsonl",
    "json",
    "csv",
    "tsv",
    "xlsx",
    "parquet",
    "vtt",
    "srt",
    "line",
    "rasa",
    "tagged",
    "morphemes",
    "acts",
)
SUFFIXES = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".vtt": "vtt",
    ".srt": "srt",
    ".yml": "rasa",
    ".yaml": "rasa",
}


class ReadOptions(NamedTuple):
    """None leaves a choice to the reader.

    `expect_speakers` says that the caller has a use for speakers and dialogues. Plain text is
    then taken for `speaker: utterance` lines on less evidence, and doubt about which column
    names the dialogue is reported. `fields` are the columns to give each turn: `Rules.fields`.
    """

    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    dialogue_column: str | None = None
    speaker_column: str | None = None
    boundary_column: str | None = None
    features_column: str | None = None
    tags_column: str | None = None
    slots_column: str | None = None

    expect_speakers: bool = False
    fields: tuple[str, ...] = ()

    def column(self, role: str) -> str | None:
        name: str | None = getattr(self, f"{role}_column")
        return name


DEFAULT_OPTIONS = ReadOptions()
