"""Size limits and tuning thresholds that tests override, so that a small input reaches the code for a large one."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct, structs


class Limits(Struct, frozen=True, kw_only=True):
    """The adjustable limits. Read them with `get_limits()` where they are used, never at import time."""

    # Limits that affect the output.

    max_rows_per_page: int = 250
    max_listed_prerequisites: int = 100
    max_graph_nodes: int = 48
    # Hosts reject a much larger print page, and browsers cannot lay it out.
    max_print_bytes: int = 50_000_000
    max_print_pages: int = 4000
    # The total time that one of the author's regular expressions may spend on one file.
    regex_timeout_seconds: float = 1.0
    # The time that the renderer may spend on one diagram.
    diagram_timeout_seconds: float = 5.0
    # How many files are searched for the pinned text of a missing file.
    max_rename_candidates: int = 500
    # The layout of a delimited file is detected from its first batch of rows.
    delimited_rows_per_batch: int = 50_000

    # Thresholds that affect only speed.

    # Below this input size, starting worker processes costs more than it saves.
    min_bytes_to_fork: int = 150_000
    min_bytes_to_spawn: int = 2_000_000
    # A forked worker copies each memory page that it touches, so work is divided among successive pools, each of
    # which gets at least this many input bytes and jobs.
    bytes_per_forked_pool: int = 10_000_000
    jobs_per_forked_pool: int = 3000
    # Below this many output files, checking them costs less than starting a background process.
    min_files_for_background_scan: int = 5000
    terms_per_job: int = 100
    chapter_bytes_per_job: int = 500_000
    file_moves_per_batch: int = 100
    # A cache table is stored in partitions, so that changing one row writes little.
    rows_per_cache_partition: int = 256
    # The average number of entries in a separately cached chunk of an entries file. 0 disables chunking.
    entries_per_toml_chunk: int = 16
    # Git compares every tree entry with every pathspec, so more paths than this are replaced by their directories.
    max_git_pathspecs: int = 32
    # Above this file size, asking git for the blob's size is faster than hashing the file's other possible forms.
    blob_size_query_threshold: int = 1_000_000


_current_limits = Limits()


def get_limits() -> Limits:
    """Return the limits in effect."""
    return _current_limits


@contextmanager
def override_limits(**overrides: float) -> Iterator[None]:
    """Replace the `Limits` fields named in `overrides` within the block.

    The change applies to all threads and to forked workers. A spawned process uses the defaults.
    """
    global _current_limits
    previous_limits = _current_limits
    _current_limits = structs.replace(previous_limits, **overrides)
    try:
        yield
    finally:
        _current_limits = previous_limits
