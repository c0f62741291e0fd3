"""Calling machine code: the arguments that it takes, and when a call waits for it."""

import math
from typing import NamedTuple

import numpy as np
import pytest

from ruledsl import jit


class Pair(NamedTuple):
    values: np.ndarray
    scale: float


@jit.Kernel
def summary(pair, offset, negates):
    total = 0.0
    for index in range(len(pair.values)):
        total += pair.values[index] * pair.scale
    return -total if negates else total, len(pair.values) + offset, total > 0


@jit.EagerKernel
def lowest_bits(words, places):
    for index in range(len(words)):
        places[index] = jit.trailing_zeros(words[index])


@jit.Kernel
def uncompilable(count):
    return len(str(object())) * 0 + count


@pytest.fixture
def compiled(monkeypatch):
    monkeypatch.setattr(jit, "plain_budget", -1)


@pytest.mark.filterwarnings("error")
def test_each_mix_of_types_gets_its_own_code(compiled):
    numbers = np.arange(6, dtype=np.int32)
    for _ in range(2):
        assert summary(Pair(numbers, 0.5), 1, False) == (7.5, 7, True)
        assert summary(Pair(numbers[::2], 0.5), 1, True) == (-3.0, 4, True)
        assert summary(Pair(numbers / 2, 1.0), 2**40, False) == (7.5, 2**40 + 6, True)
        assert summary(Pair(numbers, np.float32(0)), np.int8(-1), np.True_) == (0.0, 5, False)
    assert len(summary._entries) == 4
    with pytest.raises(OverflowError):
        summary(Pair(numbers, 0.5), 2**64, False)
    for wrong in ([1, 2], numbers.astype(numbers.dtype.newbyteorder())):
        with pytest.raises(TypeError, match="a kernel cannot take"):
            summary(Pair(wrong, 0.5), 1, False)


@pytest.mark.filterwarnings("error")
def test_an_eager_kernel_is_compiled_whatever_the_budget(monkeypatch):
    monkeypatch.setattr(jit, "plain_budget", math.inf)
    words, places = np.array([1, 12, 1 << 63], np.uint64), np.zeros(3, np.int64)
    assert lowest_bits(words, places) is None
    assert lowest_bits._entries
    assert places.tolist() == [*map(jit.trailing_zeros, words)] == [0, 2, 63]


def test_a_bound_call_reads_its_arrays_anew_in_either_mode(monkeypatch):
    numbers = np.zeros(1, np.int32)
    call = summary.bind(Pair(numbers, 0.5), 1, False)
    for numbers[0], budget in enumerate([math.inf, -1, -1, -1]):
        monkeypatch.setattr(jit, "plain_budget", budget)
        assert call()[0] == numbers[0] / 2
    monkeypatch.setattr(summary, "_entries", None)  # it does not search again
    assert call()[0] == numbers[0] / 2


def test_a_kernel_that_cannot_be_compiled_says_so_once_and_still_answers(compiled):
    with pytest.warns(RuntimeWarning, match="cannot compile uncompilable") as said:
        assert [uncompilable(3), uncompilable(4)] == [3, 4]
    assert len(said) == 1


def test_small_calls_go_on_while_the_compiler_works_and_a_large_one_waits(scripts):
    script = """
        import sys, time, toy
        from filelock import FileLock
        from ruledsl import jit
        with FileLock(jit.cache.make_kernel_folder() / "lock"):  # holds the compiler up
            for _ in range(10_000):
                jit.expect(20)
                assert toy.run() == (20, "plain")
        jit.expect(jit.LARGE_CALL + 1)
        jit.expect(20)  # the last chunk of the batch
        print(*toy.run(), "numba" in sys.modules)
    """
    assert scripts.run(script) == "20 compiled False"


def test_small_calls_alone_get_machine_code_and_then_nothing_is_left_running(scripts):
    script = """
        import threading, time, toy
        from ruledsl import jit
        jit.background._IDLE_SECONDS = 0
        while toy.run() != (20, "compiled"):
            jit.expect(20)
            time.sleep(0.001)
        while threading.active_count() > 1:
            time.sleep(0.01)
        print(jit.background._compiler)
    """
    assert scripts.run(script) == "None"


def test_waiting_for_kernels_leaves_no_thread_or_process(scripts):
    script = """
        import threading, toy
        from ruledsl import jit
        jit.background._IDLE_SECONDS = 1000
        with jit.waiting_for_kernels():
            print(*toy.run())
        print(threading.active_count(), jit.background._compiler)
    """
    assert scripts.run(script).split() == ["20", "compiled", "1", "None"]


def test_after_warming_up_no_call_runs_in_plain_python(scripts, full_cache):
    script = """
        import sys, ruledsl
        from ruledsl import jit
        ruledsl.warm_up()
        jit.background.fetch = None
        turns = [("a", "予約できますか"), ("b", "はい"), ("a", ""), ("a", "ところで料金は")]
        slots = ruledsl.Rules.from_text('(use words) (slot x "予約" "料金" (regex "でき."))')
        for rules in (slots, *map(ruledsl.load, ["fig2", "topics"])):
            stream = ruledsl.DialogueStream(rules)
            results = [*map(rules.classify, turns), *rules.classify_many(turns * 1000)[:4]]
            results += rules.classify_dialogue(turns) + stream.feed(turns, last=True)
            for result in results:
                result.matches, result.parts, result.context, result.slots, result.probabilities
        print(len(results), "numba" in sys.modules)
    """
    assert scripts.run(script, RULEDSL_CACHE=full_cache) == "16 False"
