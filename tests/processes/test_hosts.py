"""The programs that ruledsl runs in: threads, forks, interrupts, exits and odd interpreters."""

import os
import sys
import time

import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs fork or signals")

# Stops whichever thread imports a module of this name, until `resume` is set.
PAUSE_IMPORT = """
        import sys, threading
        reached, resume = threading.Event(), threading.Event()

        def pause(event, about):
            if event == "import" and about[0] == MODULE:
                reached.set()
                resume.wait()

        sys.addaudithook(pause)
"""


@posix
@pytest.mark.parametrize("frozen", [False, True])
def test_a_fork_during_another_threads_first_large_call(scripts, full_cache, frozen):
    """A frozen program runs numba itself, and numba takes `logging`'s lock."""
    script = f"""
        MODULE = {"numba.core.types" if frozen else "llvmlite.binding"!r}
        {PAUSE_IMPORT}
        import os, warnings, ruledsl, toy
        from ruledsl.features.mecab import LOCK
        warnings.simplefilter("ignore", DeprecationWarning)  # of a fork beside threads
        sys.frozen = {frozen}
        rules = ruledsl.load("fig2")

        def first_large_call():
            with LOCK:
                rules.classify_many(["予約できますか"] * 2000)
                if sys.frozen:
                    toy.run()

        if sys.frozen:
            ruledsl.jit.cache.write_kernel = lambda *_: None  # so that the next run compiles too
        thread = threading.Thread(target=first_large_call)
        thread.start()
        reached.wait()
        threading.Timer(0.2, resume.set).start()
        if not (child := os.fork()):
            os._exit(len(set(rules.classify_many(["予約できますか"] * 2000))) - 1)
        thread.join()
        print(os.waitpid(child, 0)[1])
    """
    assert scripts.run(script, RULEDSL_CACHE=full_cache) == "0"


@posix
def test_a_fork_during_and_after_a_batch_on_two_cores(scripts, full_cache):
    script = """
        import os, threading, warnings, ruledsl
        from ruledsl.features import read_ahead
        from ruledsl.runtime import matcher
        warnings.simplefilter("ignore", DeprecationWarning)
        read_ahead.has_spare_core = lambda: True
        rules, lines = ruledsl.load("fig2"), ["予約できますか", "はい", "行きたい"] * 4000
        expected, encode, statuses = [r.rule for r in rules.results(lines)], matcher.encode, []

        def is_right():
            return [result.rule for result in rules.classify_many(lines)] == expected

        def fork():
            if not (child := os.fork()):
                os._exit(not is_right())
            statuses.append(os.waitpid(child, 0)[1])

        def encode_beside_a_fork(*arguments):
            matcher.encode = encode
            assert any("mecab" in each.name for each in threading.enumerate())
            forker.start()
            return encode(*arguments)

        forker, matcher.encode = threading.Thread(target=fork), encode_beside_a_fork
        assert is_right()
        forker.join()
        fork()
        print(statuses)
    """
    assert scripts.run(script, RULEDSL_CACHE=full_cache) == "[0, 0]"


@posix
def test_a_fork_while_the_compiler_works_leaves_both_processes_their_kernels(scripts):
    script = """
        import os, sys, time, warnings, toy
        from ruledsl import jit
        warnings.simplefilter("ignore", DeprecationWarning)
        jit.expect(jit.LARGE_CALL)
        while not jit.background._compiler:
            toy.run()
        child = os.fork()
        jit.plain_budget = -1
        assert toy.run() == (20, "compiled") and "numba" not in sys.modules
        if child:
            print(os.waitpid(child, 0)[1])
    """
    assert scripts.run(script) == "0"


@posix
def test_a_fork_during_another_threads_pause_of_the_collector(scripts):
    script = """
        import gc, os, threading, warnings
        from ruledsl.core.collector import collector_paused
        warnings.simplefilter("ignore", DeprecationWarning)
        paused, done = threading.Event(), threading.Event()

        def collects_in_child():
            if not (child := os.fork()):
                os._exit(gc.isenabled())
            return os.waitpid(child, 0)[1] != 0

        def pause():
            with collector_paused():
                paused.set()
                done.wait()

        thread = threading.Thread(target=pause)
        thread.start()
        paused.wait()
        print(gc.isenabled(), collects_in_child())
        done.set()
        thread.join()
        gc.disable()  # the program's own choice
        with collector_paused():
            print(collects_in_child())
        print(gc.isenabled())
    """
    assert scripts.run(script).split() == ["False", "True", "False", "False"]


@posix
@pytest.mark.parametrize("module", ["llvmlite.binding", "numba.core.types"])
def test_ctrl_c_during_an_import_spoils_no_later_call(scripts, module):
    script = f"""
        MODULE = {module!r}
        {PAUSE_IMPORT}
        import os, signal, toy
        from ruledsl import jit
        jit.plain_budget, sys.frozen = -1, "numba" in MODULE
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=lambda: (reached.wait(), os.kill(os.getpid(), 2))).start()
        try:
            toy.run()
        except KeyboardInterrupt:
            resume.set()
            print(*toy.run())
    """
    assert scripts.run(script) == "20 compiled"


def test_threads_that_need_different_kernels_at_once(scripts):
    script = """
        import sys, toy
        from concurrent.futures import ThreadPoolExecutor
        from ruledsl import jit
        jit.plain_budget, sys.frozen = -1, True  # so that the helpers are registered here
        sys.setswitchinterval(1e-5)
        arrays = [toy.np.arange(5, dtype=dtype) for dtype in ("i4", "i8", "u1")] * 2
        with ThreadPoolExecutor(len(arrays)) as pool:
            print(*pool.map(toy.total, arrays))
    """
    assert scripts.run(script) == "20 20 20 20 20 20"


def test_numbas_own_settings_do_not_apply(scripts):
    settings = {"NUMBA_DISABLE_JIT": "1", "NUMBA_BOUNDSCHECK": "1", "NUMBA_DUMP_IR": "1"}
    assert scripts.run_toy(**settings) == "20 compiled False"


def test_a_frozen_program_with_numba_disabled_runs_in_plain_python(scripts):
    before = "import warnings; warnings.simplefilter('ignore'); sys.frozen = True"
    assert scripts.run_toy(before, NUMBA_DISABLE_JIT="1").startswith("20 ")


@pytest.mark.parametrize("executable", [None, "uwsgi", "missing/python"])
def test_with_no_interpreter_to_start_it_compiles_in_the_process(scripts, executable):
    assert scripts.run_toy(f"sys.executable = {executable!r}") == "20 compiled True"


@posix
@pytest.mark.parametrize("ending", ["sys.exit()", "os._exit(0)"])
def test_the_compiler_ends_with_its_parent(scripts, ending):
    script = f"""
        import os, sys, toy
        from ruledsl import jit
        jit.expect(jit.LARGE_CALL)
        while not jit.background._compiler:
            toy.run()
        print(jit.background._compiler._process.pid, flush=True)
        {ending}
    """
    compiler = int(scripts.run(script))
    deadline = time.monotonic() + (0 if ending == "sys.exit()" else 120)
    while is_running(compiler):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    with os.popen(f"ps -o stat= -p {process}") as listing:
        return listing.read().strip()[:1] not in ("", "Z")
