"""The kernel cache: whatever state it is in, the answers are right and nothing bad is run."""

import os

import pytest

from ruledsl.jit import cache

COMPILED = "20 compiled False"
NO_COMPILER = (
    "from ruledsl.jit import process\nprocess.CompilerProcess = process.compile_here = None"
)
LOG_NUMBA_IMPORTS = """
def log_numba(event, about):
    if event == "import" and about[0] == "numba":
        with open(__file__ + ".log", "a") as log:
            log.write("x")

import sys
sys.addaudithook(log_numba)
"""


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEDSL_CACHE", str(tmp_path))
    return tmp_path / "kernels"


def test_a_kernel_is_compiled_once_and_again_after_damage(scripts):
    assert scripts.run_toy() == COMPILED
    (path,) = scripts.kernel_files()
    assert not [*scripts.folder.rglob("*.nb[ic]")]
    assert scripts.run_toy(NO_COMPILER) == COMPILED
    whole = path.read_bytes()
    path.write_bytes(whole[:100] + bytes(1000) + whole[1100:])
    assert scripts.run_toy() == COMPILED
    assert scripts.run_toy(NO_COMPILER) == COMPILED


def test_no_damaged_file_is_read(own_cache):
    code = bytes(range(1, 200))
    cache.write_kernel("a", code)
    path = own_cache / "a.kernel"
    whole = path.read_bytes()
    assert cache.read_kernel("a") == code
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert cache.read_kernel("a") is None
    (own_cache / "b.kernel").write_bytes(whole)
    assert cache.read_kernel("b") is None


@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="files have no numbered owners")
def test_code_from_another_user_is_not_read(own_cache, monkeypatch):
    cache.write_kernel("a", b"code")
    if os.geteuid() == 0:
        os.chown(own_cache / "a.kernel", 12345, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert cache.read_kernel("a") is None


def test_the_files_unused_for_longest_are_deleted(own_cache, monkeypatch):
    monkeypatch.setattr(cache, "MAX_KERNEL_FILES", 3)
    for age, name in enumerate("abc"):
        cache.write_kernel(name, b"code")
        os.utime(own_cache / f"{name}.kernel", (age, age))
    cache.read_kernel("a")
    cache.write_kernel("d", b"code")
    assert sorted(path.stem for path in own_cache.iterdir()) == ["a", "c", "d"]


def test_a_moved_module_or_a_changed_constant_finds_nothing_stale(scripts):
    assert scripts.run_toy() == COMPILED
    toy = scripts.folder / "toy.py"
    toy.write_text(toy.read_text().replace("toy_constants", "moved"))
    moved = (scripts.folder / "toy_constants.py").rename(scripts.folder / "moved.py")
    assert scripts.run_toy(NO_COMPILER) == COMPILED
    moved.write_text("FACTOR = 3\n")
    assert scripts.run_toy() == "30 compiled False"


def test_an_upgrade_under_a_running_process_does_not_reach_it(scripts):
    upgrade = "import pathlib; pathlib.Path(toy.constants.__file__).write_text('FACTOR = 3')"
    assert scripts.run_toy(upgrade).startswith("20 compiled")


def test_a_folder_that_cannot_be_written(scripts):
    assert scripts.run_toy(RULEDSL_CACHE=str(scripts.folder / "toy.py" / "cache")) == COMPILED


def test_processes_that_start_together_compile_once(scripts):
    toy = scripts.folder / "toy.py"
    toy.write_text(toy.read_text() + LOG_NUMBA_IMPORTS)
    started = [scripts.start_toy() for _ in range(3)]
    assert [*map(scripts.finish, started)] == [COMPILED] * 3
    assert len(scripts.kernel_files()) == 1
    assert (scripts.folder / "toy.py.log").read_text() == "x"
