import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ruledsl
from ruledsl.compiler import artefact
from ruledsl.ir.sources import find_source

DOUBLING = "(class c0 任意)" + "".join(f"(class c{n + 1} (c{n} c{n}))" for n in range(40))
CHAIN = "".join(f"(class c{n} c{n + 1})" for n in range(2000)) + "(class c2000 名詞)"


def faults_of(text, folder=None):
    with pytest.raises(ruledsl.RuledslError) as caught:
        ruledsl.Rules.from_text(text, folder=folder)
    return caught.value.diagnostics


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("(((動体述語)) x)", "unknown-name", "did you mean 動態述語?"),
        ("(((ＯＫ述語)) x)", "unknown-name", "did you mean OK述語?"),
        ("(((how句)) x)", "unknown-name", "did you mean HOW句?"),
        ("(use words)(((キャンセル)) x)", "unknown-name", '"キャンセル"'),
        ("(use words)(class unused 名司詞)", "unknown-name", "名詞"),
        ('((("予約")) x)', "not-a-feature", "(use words)"),
        ('(class 札 "現金")(((札)) x)', "not-a-feature", '"現金"'),
        ("(((名詞)) x)", "not-a-feature", "(use words)"),
        ("(use words)(class a b)(class b a)", "recursive-class", "a → b → a"),
        ("(use words)(class a (a 名詞))", "recursive-class", "a → a"),
        ("(class a 何)(class a は)", "defined-twice", "a is defined twice"),
        ("(use words)(use paper)", "two-feature-sets", "one feature set"),
        ("(use word)(((名詞)) x)", "no-such-file", "did you mean words?"),
        ('(use words)(((" ")) x)', "empty-literal", "no visible"),
        (f'(use words)((("{"あ" * 501}")) x)', "literal-too-long", "500"),
        (f"(use words){DOUBLING}(((c40)) x)", "class-too-long", "64"),
        ("(((何)) x)(((は)) (weights x 1 y 0))", "mixed-weights", "never both"),
        ("(((何)) (weights 境界 1))", "one-weighted-label", "継続"),
        ("(((文末)) x (holds 切れ目))", "unknown-name", "no measure"),
        ("(rewrite (動体述語) 動詞 ())", "unknown-name", "動態述語"),
        ("(test (features 動体述語 文末) x)", "unknown-name", "動態述語"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_once(text, code, said):
    (fault,) = faults_of(text)
    assert fault.code == code
    assert said in str(fault)


def test_a_long_chain_of_classes_is_refused():
    assert {fault.code for fault in faults_of(f"(use words){CHAIN}")} == {"too-deep"}


def test_faults_of_syntax_and_of_meaning_show_together():
    faults = faults_of('(((動体述語)) x)\n(class 札 "現金"\n(((札)) y)\n((("予約")) z)')
    assert [fault.span.line for fault in faults] == [1, 2, 4]


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.rules").write_text(text, "utf-8")
    return folder / "main.rules"


def test_use_takes_definitions_but_not_rules(tmp_path):
    path = write(
        tmp_path,
        main='(use a)(use b)(class 否定 "ノー")(((札)) pay)(((否定)) no)',
        a="(use b)(((文末)) never)",
        b='(use words)(class 札 "現金")',
    )
    results = ruledsl.load(path).classify_many(["現金", "ノー", "行かない"])
    assert [(r.label, r.rule) for r in results] == [
        ("pay", f"{path}:1"),
        ("no", f"{path}:1"),
        (None, None),
    ]


def test_a_file_named_as_a_shipped_one_can_use_it(tmp_path):
    write(tmp_path, words='(use words)((("猫")) cat)')
    assert ruledsl.load(tmp_path / "words.rules").classify("猫").label == "cat"


def test_use_cycles_and_long_chains_are_refused(tmp_path):
    write(tmp_path, a="(use b)", b="(use a)", **{f"f{n}": f"(use f{n + 1})" for n in range(40)})
    assert [fault.code for fault in faults_of("(use a)", tmp_path)] == ["use-cycle"]
    assert [fault.code for fault in faults_of("(use f0)", tmp_path)] == ["use-too-deep"]


def test_an_artefact_goes_stale_with_any_source(tmp_path):
    path = write(tmp_path, main="(use mine)(((札)(否定)) x)", mine='(use words)(class 札 "猫")')

    def label():
        return ruledsl.load(path).classify("猫はいない").label

    assert label() == "x"
    assert artefact.restore(find_source(path))
    times = (tmp_path / "mine.rules").stat()
    write(tmp_path, mine='(use words)(class 札 "犬")')
    os.utime(tmp_path / "mine.rules", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert label() is None
    write(
        tmp_path, words='(positions morphemes)(class 否定 "は")', mine='(use words)(class 札 "猫")'
    )
    assert ruledsl.load(path).classify("猫は").label == "x"
    (tmp_path / "words.rules").unlink()
    assert ruledsl.load(path).classify("猫は").label is None


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = write(tmp_path_factory.mktemp("rules"), main='(use words)((("猫")) cat)')
    ruledsl.load(path)
    source = find_source(path)
    return source, artefact.artefact_path(source).read_bytes()


@given(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=9))
def test_a_damaged_artefact_is_never_used(stored, share, removed, added):
    source, whole = stored
    at = int(share * len(whole))
    for damaged in (whole[:at] + added + whole[at + removed :], whole[:at]):
        artefact.artefact_path(source).write_bytes(damaged)
        assert (artefact.restore(source) is None) == (damaged != whole)


def test_rules_load_where_the_cache_cannot_be_written(tmp_path, monkeypatch):
    path = write(tmp_path, main='(use words)((("猫")) cat)')
    monkeypatch.setenv("RULEDSL_CACHE", str(path / "under-a-file"))
    assert ruledsl.load(path).classify("猫").label == "cat"
