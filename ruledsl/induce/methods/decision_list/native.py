"""Compiling the learner's inner loops."""

from ruledsl.jit.native import F, KernelCompiler, compile_function


def native(function: F) -> F:
    """Unlike a `jit.Kernel`, it is always compiled: even a small corpus gives it much work."""
    return compile_function(
        function, fastmath=True, error_model="numpy", pipeline_class=KernelCompiler
    )
