"""The language server, as a child process behind pygls's own client."""

import asyncio
import json
import re
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

from ruledsl.syntax.usage import USAGE
from tests.cli.support import ruledsl

CODECS = {"utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1)}
TEXT = """\
(use words) ; 注\u2028😀
(use "my things")
(class 絵 "😀" "わかる")
😀予約: ((("𠮷😀" 絵)(支払手段 疑問語)) 予約 (within 3))
(((文末)) その他)
"""
CODED = '(include coded)\n(topic 食事 "朝食")\n(slot 品 名詞)\n'


class Editor:
    """Holds one open file, and finds places in it by quoting it, with `|` at the place."""

    def __init__(self, folder, encoding):
        self.folder, self.encoding = folder, encoding
        self.file = types.TextDocumentIdentifier((folder / "予約 1.rules").as_uri())
        self.run = asyncio.new_event_loop().run_until_complete
        self.version = 0
        self.run(self._start())

    async def _start(self):
        self.client, self.published = LanguageClient("test", "1"), asyncio.Queue()

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(params):
            self.published.put_nowait(params)

        await self.client.start_io(sys.executable, "-m", "ruledsl", "lsp")
        general = types.GeneralClientCapabilities(position_encodings=[self.encoding])
        start = types.InitializeParams(types.ClientCapabilities(general=general))
        self.capabilities = (await self.client.initialize_async(start)).capabilities
        self.client.initialized(types.InitializedParams())
        item = types.TextDocumentItem(self.file.uri, "ruledsl", 0, "")
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self._diagnostics()

    async def stop(self):
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()

    async def _diagnostics(self):
        while True:
            found = await asyncio.wait_for(self.published.get(), 120)
            if (found.uri, found.version) == (self.file.uri, self.version):
                return found.diagnostics

    def type(self, text):
        self.text, self.version = text, self.version + 1

        async def change():
            file = types.VersionedTextDocumentIdentifier(self.version, self.file.uri)
            whole = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(file, [whole]))
            return list(await self._diagnostics())

        return self.run(change())

    def ask(self, method, params):
        request = getattr(self.client, f"text_document_{method}_async")
        return self.run(request(params))

    def at(self, quoted):
        before, after = quoted.split("|")
        lines = self.text[: self.text.index(before + after) + len(before)].split("\n")
        codec, size = CODECS[self.encoding]
        return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // size)

    def covered(self, where, text=None):
        codec, size = CODECS[self.encoding]
        line = (text or self.text).split("\n")[where.start.line].encode(codec)
        return line[where.start.character * size : where.end.character * size].decode(codec)

    def hover(self, quoted):
        return self.ask("hover", types.HoverParams(self.file, self.at(quoted)))

    def definition(self, quoted):
        return self.ask("definition", types.DefinitionParams(self.file, self.at(quoted)))

    def complete(self, line):
        self.type(TEXT + line.replace("|", ""))
        found = self.ask("completion", types.CompletionParams(self.file, self.at(TEXT + line)))
        return {item.label: item for item in found}

    def colours(self):
        data = self.ask("semantic_tokens_full", types.SemanticTokensParams(self.file)).data
        legend = self.capabilities.semantic_tokens_provider.legend.token_types
        line = column = 0
        found = []
        for down, right, length, kind, _ in zip(*[iter(data)] * 5, strict=True):
            line, column = line + down, right if down else column + right
            where = types.Range(types.Position(line, column), types.Position(line, column + length))
            found.append(f"{self.covered(where)}={legend[kind]}")
        return " ".join(found)

    def format(self):
        options = types.FormattingOptions(2, True)
        return list(self.ask("formatting", types.DocumentFormattingParams(self.file, options)))


@pytest.fixture(scope="module", params=CODECS)
def running(request, tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("rules"), request.param)
    (editor.folder / "my things.rules").write_bytes('(class 支払手段 "現金")\n'.encode())
    (editor.folder / "broken.rules").write_bytes("; 😀\n(class 色 無い)\n".encode())
    (editor.folder / "indirect.rules").write_bytes(b"(use broken)")
    (editor.folder / "coded.rules").write_bytes('; 注\n(tag "苦 情" "遅い")\n'.encode())
    (editor.folder / "clash.rules").write_bytes('(class many "多く")'.encode())
    yield editor
    editor.run(editor.stop())


@pytest.fixture
def editor(running):
    assert running.type(TEXT) == []
    return running


def test_errors_follow_the_typing_and_cover_the_fault(editor):
    (found,) = editor.type(TEXT.replace("支払手段", "支払手断"))
    assert (found.code, editor.covered(found.range)) == ("unknown-name", "支払手断")
    assert "did you mean 支払手段?" in found.message
    (found,) = editor.type(TEXT.replace("(within 3)", "(within 😀)"))
    assert (found.code, editor.covered(found.range)) == ("bad-number", "😀")


def test_warnings_point_at_their_cause(editor):
    found = {each.code: each for each in editor.type(TEXT + '((("😀")) 絵)\n')}["shadowed"]
    assert (found.severity, found.range.start.line) == (types.DiagnosticSeverity.Warning, 5)
    assert found.related_information[0].location.range.start.line == 4


def test_an_error_in_a_used_file_shows_at_the_use(editor):
    (found,) = editor.type(TEXT + "(use indirect)")
    assert editor.covered(found.range) == "(use indirect)"
    assert found.related_information[0].location.uri.endswith("/broken.rules")


def test_an_error_in_an_included_file_shows_at_the_include(editor):
    (found,) = editor.type(TEXT + "(include indirect)")
    assert editor.covered(found.range) == "(include indirect)"
    assert found.related_information[0].location.uri.endswith("/broken.rules")


def test_a_tag_leads_to_the_statements_that_give_it(editor):
    editor.type(TEXT + CODED + '(tag "苦 情" "ひどい")\n(tag 要対応 (tagged "苦 情" 食事))')
    shown = editor.hover('tagged "苦| 情"').contents.value
    assert shown.startswith('; 注\n(tag "苦 情" "遅い")\n(tag "苦 情" "ひどい")\n')
    found = editor.definition('tagged "苦| 情"')
    assert (found.uri.rpartition("/")[2], found.range.start.line) == ("coded.rules", 1)
    assert editor.covered(editor.definition("食|事))").range) == '(topic 食事 "朝食")'
    assert editor.definition("co|ded").uri.endswith("/coded.rules")
    assert "(topic NAME" in editor.hover("to|pic").contents.value


def test_a_keyword_that_a_used_file_overrides_is_a_name(editor):
    assert editor.type(TEXT + "(use clash)\n(tag x (many 名詞 助詞))\n") == []
    assert editor.definition("ma|ny").uri.endswith("/clash.rules")
    assert "many=class" in editor.colours()
    assert editor.format() == []
    assert editor.complete("(use clash)\n(tag x (|))")["many"].detail == "class"


def test_hover(editor):
    found = editor.hover('"𠮷😀" |絵')
    assert editor.covered(found.range) == "絵"
    assert '(class 絵 "😀" "わかる")' in found.contents.value
    assert "分かる" in editor.hover('"わ|かる"').contents.value
    assert "(within N)" in editor.hover("wi|thin").contents.value
    assert "built in" in editor.hover("文|末").contents.value
    assert editor.hover("注|") is None


@pytest.mark.parametrize(
    ("place", "file", "name"),
    [
        ('"𠮷😀" 絵|', "/%E4%BA%88%E7%B4%84%201.rules", "絵"),
        ("支払|手段", "/my%20things.rules", "支払手段"),
        ("|疑問語", "/paper.rules", "疑問語"),
        ("wo|rds", "/words.rules", ""),
        ("my |things", "/my%20things.rules", ""),
    ],
)
def test_definition(editor, place, file, name):
    found = editor.definition(place)
    assert found.uri.endswith(file)
    text = TEXT if found.uri == editor.file.uri else Path(to_fs_path(found.uri)).read_text("utf-8")
    assert editor.covered(found.range, text) == name


def test_a_name_inside_its_own_definition_is_the_shipped_one(editor):
    editor.type(TEXT + '(word OK述語 OK述語 "ばっちり")')
    assert editor.definition("OK述語 |OK述語").uri.endswith("/paper.rules")


@pytest.mark.parametrize(
    ("line", "offered", "withheld"),
    [
        ('((("😀" 支|', {"支払手段", "絵", "疑問語", "名詞", "文末"}, {"or", "予約"}),
        ("(((|", {"or", "絵"}, {"within"}),
        ("(|", {"class", "use"}, {"絵", "within"}),
        ("(((絵)) x (|))", {"within", "prev-turn", "test"}, {"絵", "class"}),
        ("(((絵)) |)", {"予約", "その他"}, {"絵"}),
        ("(use |)", {"words", '"my things"'}, {"絵"}),
        ("(include |)", {"coded"}, {"絵"}),
        (CODED + "(tag x (tagged 食事 |", {'"苦 情"', "食事"}, {"品", "絵", "予約"}),
        (CODED + "(slot |", {"品"}, {"食事", "絵"}),
        (CODED + "(((絵)) |)", {"予約"}, {"食事", "品"}),
        ('(tag x "a" |)', {"絵"}, {"予約"}),
        ("(tag x (|))", {"many", "regex", "tagged", "test", "絵"}, {"class"}),
        ("(slot x (as |", set(), {"絵"}),
        ('(slot x 絵 (test "a" "b" |))', set(), {"絵", "予約"}),
        ('((("支|")) x)', set(), {"支払手段"}),
        ("((( ; 支 |", set(), {"支払手段"}),
    ],
)
def test_completion_offers_what_can_stand_there(editor, line, offered, withheld):
    found = editor.complete(line).keys()
    assert offered <= found and not withheld & found


def test_completion_replaces_what_was_typed(editor):
    assert editor.covered(editor.complete('((("😀" 支払|')["支払手段"].text_edit.range) == "支払"


def test_formatting(editor):
    assert editor.format() == []
    editor.type("（use  words）\n; 😀")
    (edit,) = editor.format()
    assert edit.new_text == "(use words)\n; 😀\n"
    assert edit.range == types.Range(types.Position(0, 0), editor.at("😀|"))
    editor.type("(use  words")
    assert editor.format() == []


@pytest.mark.parametrize("end", [")", ""], ids=["whole", "broken"])
def test_semantic_tokens_of_a_slot(editor, end):
    editor.type('(include a)\nn: (slot 品 (as card x) "y" (tagged z) (test "a" "b" 2)' + end)
    assert editor.colours() == (
        "include=keyword a=namespace n=function slot=keyword 品=enum as=keyword card=string "
        'x=property "y"=string tagged=keyword z=enum test=keyword "a"=string "b"=string 2=number'
    )


def test_semantic_tokens(editor):
    assert editor.colours() == (
        'use=keyword words=namespace ; 注\u2028😀=comment use=keyword "my things"=namespace '
        'class=keyword 絵=class "😀"=string "わかる"=string '
        '😀予約=function "𠮷😀"=string 絵=class 支払手段=class 疑問語=property 予約=enumMember '
        "within=keyword 3=number 文末=property その他=enumMember"
    )


def test_without_pygls_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = ruledsl("lsp")
    assert result.exit_code == 1 and "pip install" in result.stderr


def test_the_textmate_grammar_knows_every_keyword():
    grammar = json.loads(files("ruledsl.grammar").joinpath("ruledsl.tmLanguage.json").read_bytes())
    patterns = [each["match"] for each in grammar["patterns"] if "captures" in each]
    for keyword in USAGE:
        assert any(re.fullmatch(pattern, f"({keyword}") for pattern in patterns), keyword
