"""Execution of a pure function over many jobs, in worker processes if there is enough work."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import batched
from math import ceil
from typing import Any
lazy import multiprocessing
lazy import signal
lazy from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

import msgspec

from encyclopedia.diagnostics import Refusal
from encyclopedia.limits import get_limits

JobArguments = tuple[Any, ...]
# Maps a batch of jobs to their results.
BatchFunction = Callable[[Sequence[Any]], Iterable[object]]
# Takes a label, the number of completed jobs and the total, which is 0 while a command waits.
ProgressCallback = Callable[[str, int, int], None]

_CHUNKS_PER_WORKER = 12
# Chunks are small, because the other workers are idle while one finishes the last chunk.
_MAX_CHUNK_SIZE = 100
_MAX_WORKER_COUNT = 8

# In a worker process, the function and the inherited jobs.
_worker_state: tuple[BatchFunction, Sequence[object]] | None = None


def get_default_worker_count() -> int:
    """Return the number of cores that this process may use, up to `_MAX_WORKER_COUNT`."""
    return min(os.process_cpu_count() or 1, _MAX_WORKER_COUNT)


def can_fork() -> bool:
    """Return whether forking is safe, which it is only on Linux and only in a process with one thread."""
    return sys.platform == "linux" and threading.active_count() == 1


def run_jobs(
    function: BatchFunction,
    jobs: Sequence[object],
    total_size: int,
    worker_count: int,
    progress: Callable[[int, int], None] | None = None,
) -> list[bytes]:
    """Return the MessagePack-encoded result of each of `jobs`. `total_size` estimates their work, in input bytes."""
    limits = get_limits()
    start_method, min_size = ("fork", limits.min_bytes_to_fork) if can_fork() else ("spawn", limits.min_bytes_to_spawn)
    worker_count = min(worker_count, len(jobs)) if total_size >= min_size else 1
    chunk_size = min(max(1, len(jobs) // (max(worker_count, 2) * _CHUNKS_PER_WORKER)), _MAX_CHUNK_SIZE)
    chunks = [slice(start, start + chunk_size) for start in range(0, len(jobs), chunk_size)]
    results: list[bytes] = []

    def collect_results(chunk_results: list[bytes]) -> None:
        results.extend(chunk_results)
        if progress:
            progress(len(results), len(jobs))

    def run_pool(inherited_jobs: Sequence[object], tasks: Iterable[slice | Sequence[object]]) -> None:
        context = multiprocessing.get_context(start_method)
        pool = ProcessPoolExecutor(worker_count, context, _initialize_worker, (function, inherited_jobs))
        try:
            for chunk_results in pool.map(_run_chunk, tasks):
                collect_results(chunk_results)
        except BrokenExecutor:
            raise Refusal("a worker process was ended, perhaps for lack of memory", "try --jobs 1") from None
        finally:
            pool.shutdown(cancel_futures=True)

    if worker_count <= 1:
        for chunk in chunks:
            collect_results(_compute_encoded_results(function, jobs[chunk]))
    elif start_method == "spawn":
        run_pool((), (jobs[chunk] for chunk in chunks))
    else:
        # A forked worker inherits the jobs, so only their indexes are sent to it.
        pool_count = max(1, min(total_size // limits.bytes_per_forked_pool, len(jobs) // limits.jobs_per_forked_pool))
        for pool_chunks in batched(chunks, ceil(len(chunks) / pool_count), strict=False):
            run_pool(jobs, pool_chunks)
    return results


@contextmanager
def run_in_background(function: Callable[[], list[str]], use_process: bool) -> Iterator[Callable[[], list[str]]]:
    """Yield a getter for the result of `function`.

    With `use_process`, a forked process starts computing it immediately. If forking is unsafe or the process fails, the
    getter calls `function` itself.
    """
    if not (use_process and can_fork()):
        yield function
        return
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def send_result() -> None:
        receiver.close()
        with suppress(BaseException):
            sender.send(function())

    def receive_result() -> list[str]:
        with suppress(EOFError, OSError):
            result: list[str] = receiver.recv()
            return result
        return function()

    process = context.Process(target=send_result)
    with receiver:
        with sender:
            process.start()
        try:
            yield receive_result
        finally:
            process.kill()
            process.join()


def _compute_encoded_results(function: BatchFunction, jobs: Sequence[object]) -> list[bytes]:
    return list(map(msgspec.msgpack.encode, function(jobs)))


def _initialize_worker(function: BatchFunction, inherited_jobs: Sequence[object]) -> None:
    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    global _worker_state
    _worker_state = function, inherited_jobs
    gc.disable()
    # A garbage collection over inherited objects would write to their pages, and so copy all inherited memory.
    gc.freeze()
    # The parent handles Ctrl-C, and a worker must not outlive a parent that is killed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _run_chunk(chunk: slice | Sequence[object]) -> list[bytes]:
    assert _worker_state is not None
    function, inherited_jobs = _worker_state
    results = _compute_encoded_results(function, inherited_jobs[chunk] if isinstance(chunk, slice) else chunk)
    gc.collect(0)
    return results
