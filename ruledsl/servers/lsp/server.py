"""The language server: turns the protocol's messages into questions for a `Document`."""

import asyncio
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import ServerTextPosition, ServerTextRange

from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span
from ruledsl.servers.lsp.document import Document, Role
from ruledsl.servers.lsp.hints import completions, definition_of, hover_text
from ruledsl.syntax.formatter import reformat

DEBOUNCE = 0.05  # seconds without a keystroke before a file is checked
SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
DEAD_CODE = ("shadowed", "unused-class")
LEGEND = [role.value for role in Role]
COMPLETION_KINDS = {
    Role.KEYWORD: types.CompletionItemKind.Keyword,
    Role.LABEL: types.CompletionItemKind.EnumMember,
    Role.ANNOTATION: types.CompletionItemKind.Enum,
    Role.CLASS: types.CompletionItemKind.Class,
    Role.FEATURE: types.CompletionItemKind.Property,
    Role.FILE: types.CompletionItemKind.Module,
}

# Whole texts, because pygls applies partial edits to lines that also end at form feeds and U+2028.
server = LanguageServer(
    "ruledsl", version("ruledsl"), text_document_sync_kind=types.TextDocumentSyncKind.Full
)
documents: dict[str, Document] = {}


def range_of(span: Span, document: Document) -> types.Range:
    """In the editor's units, which are UTF-16's unless it asked for others."""
    start = ServerTextPosition(max(span.line - 1, 0), max(span.column - 1, 0))
    end = ServerTextPosition(span.end_line - 1, span.end_column - 1) if span.end_line else start
    codec = server.workspace.position_codec
    return codec.range_to_client_units(document.lines(span.file), ServerTextRange(start, end))


def location_of(span: Span, document: Document) -> types.Location:
    own = span.file == document.source.name
    uri = document.uri if own else document.path_of(span.file).absolute().as_uri()
    return types.Location(uri, range_of(span, document))


def cursor(uri: str, position: types.Position) -> tuple[Document, int, int]:
    """The document, and the line and column in it as spans count them."""
    document = documents[uri]
    lines = document.lines(document.source.name)
    found = server.workspace.position_codec.position_from_client_units(lines, position)
    return document, found.line + 1, found.character + 1


def to_protocol(diagnostic: Diagnostic, document: Document) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(location_of(span, document), note)
        for span, note in diagnostic.related
        if span.line
    ]
    return types.Diagnostic(
        range_of(diagnostic.span, document),
        "\n".join(filter(None, [diagnostic.message, diagnostic.hint])),
        SEVERITIES[diagnostic.severity],
        diagnostic.code,
        source="ruledsl",
        tags=[types.DiagnosticTag.Unnecessary] if diagnostic.code in DEAD_CODE else None,
        related_information=related or None,
    )


def refresh(uri: str) -> Document:
    path = to_fs_path(uri)
    text = server.workspace.get_text_document(uri).source
    documents[uri] = Document(uri, text, Path(path) if path else None)
    return documents[uri]


def publish(document: Document) -> None:
    found = [to_protocol(diagnostic, document) for diagnostic in document.diagnostics()]
    revision = server.workspace.get_text_document(document.uri).version
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(document.uri, found, revision)
    )


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: types.DidOpenTextDocumentParams) -> None:
    publish(refresh(params.text_document.uri))


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: types.DidChangeTextDocumentParams) -> None:
    document = refresh(params.text_document.uri)

    def publish_if_current() -> None:
        if documents.get(document.uri) is document:
            publish(document)

    asyncio.get_running_loop().call_later(DEBOUNCE, publish_if_current)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(params: types.DidSaveTextDocumentParams) -> None:
    """Any other open file may use the one that was saved."""
    for uri in list(documents):
        if uri != params.text_document.uri:
            publish(refresh(uri))


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    documents.pop(uri, None)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["("]))
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    document, line, column = cursor(params.text_document.uri, params.position)
    typed, candidates = completions(document, line, column)
    replaced = range_of(typed, document)
    return [
        types.CompletionItem(
            each.text,
            kind=COMPLETION_KINDS[each.role],
            detail=each.detail,
            text_edit=types.TextEdit(replaced, each.text),
        )
        for each in candidates
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    document, line, column = cursor(params.text_document.uri, params.position)
    word = document.word_at(line, column)
    if word is None or (text := hover_text(document, word)) is None:
        return None
    content = types.MarkupContent(types.MarkupKind.PlainText, text)
    return types.Hover(content, range_of(word.span, document))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    document, line, column = cursor(params.text_document.uri, params.position)
    word = document.word_at(line, column)
    span = definition_of(document, word) if word else None
    return location_of(span, document) if span else None


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    document = documents[params.text_document.uri]
    name, text = document.source.name, document.source.text
    try:
        formatted = reformat(text, name, document.linked.overridden_keywords)
    except RuledslError:
        return []  # the diagnostics already say why
    lines = document.lines(name)
    whole = range_of(Span(name, 1, 1, len(lines), len(lines[-1])), document)
    return [] if formatted == text else [types.TextEdit(whole, formatted)]


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(LEGEND, []))
def semantic_tokens(params: types.SemanticTokensParams) -> types.SemanticTokens:
    return types.SemanticTokens(list(encode_tokens(documents[params.text_document.uri])))


def encode_tokens(document: Document) -> Iterator[int]:
    """Five numbers a token, each token placed relative to the one before."""
    units = server.workspace.position_codec.client_num_units
    lines = document.lines(document.source.name)
    line, column, length = 1, 1, 0
    for word in document.words:
        span = word.span
        if span.line != line:
            column, length = 1, 0
        text = lines[span.line - 1]
        step = length + units(text[column - 1 : span.column - 1])
        length = units(text[span.column - 1 : span.end_column - 1])
        yield from (span.line - line, step, length, LEGEND.index(word.role), 0)
        line, column = span.line, span.end_column
