"""Reuse of results between builds.

The stages use `FunctionCache` for pure functions, and generate.py runs their per-page work in an `IncrementalStage`.
The other modules implement those two.
"""

CACHE_DIRECTORY = ".encyclopedia"
