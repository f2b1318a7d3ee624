"""Run the Mermaid renderer in a child process, because its native code cannot be interrupted in this one."""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec

from msgspec import json

from encyclopedia.markdown.diagrams.messages import LIMIT_HINT, RenderedDiagram, RenderFailure, RenderRequest

_INSTALL_HINT = (
    "run `pip install 'merman<0.10'`, which needs x86-64 Linux with glibc 2.35, x86-64 Windows or Apple silicon; "
    "elsewhere, export the diagram as SVG and embed that file"
)
_RESPONSE_DECODER = json.Decoder(RenderedDiagram | RenderFailure)
# A forked worker inherits this dictionary, and must not use its parent's pipes.
_processes_by_parent_id: dict[int, subprocess.Popen[bytes]] = {}
_process_lock = threading.Lock()


def render_mermaid(request: RenderRequest) -> RenderedDiagram | RenderFailure:
    """Return the diagram for `request`, or the reason why there is none."""
    if find_spec("merman") is None:
        return RenderFailure("unrendered-diagram", "the package merman is not installed", _INSTALL_HINT)
    try:
        return _send_request(request)
    except EOFError, BrokenPipeError:
        message = f"the renderer crashed or exceeded its timeout of {request.timeout_seconds:g} seconds"
        return RenderFailure("text-limit", message, LIMIT_HINT)


# Cached so that `serve` does not render a note's diagrams again after each edit of its text.
@lru_cache(maxsize=256)
def _send_request(request: RenderRequest) -> RenderedDiagram | RenderFailure:
    with _process_lock:
        process = _processes_by_parent_id.get(os.getpid()) or _start_process()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.encode(request) + b"\n")
            process.stdin.flush()
            if not (response := process.stdout.readline()).endswith(b"\n"):
                raise EOFError
        except BaseException:
            # An unread response would be returned for the next request.
            _stop_process()
            raise
    result: RenderedDiagram | RenderFailure = _RESPONSE_DECODER.decode(response)
    return result


def _start_process() -> subprocess.Popen[bytes]:
    # `-P` keeps the working directory, which may be an untrusted project, off the module search path.
    process = _processes_by_parent_id[os.getpid()] = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    return process


@atexit.register
def _stop_process() -> None:
    if process := _processes_by_parent_id.pop(os.getpid(), None):
        with suppress(BrokenPipeError), process:
            process.kill()
