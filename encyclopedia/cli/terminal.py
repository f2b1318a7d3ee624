"""Terminal output that all commands share: diagnostics, summaries, progress and errors."""

import argparse
import gc
import io
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Diagnostic, Refusal
from encyclopedia.diagnostics.formats import (
    colorize_text,
    format_count,
    replace_control_characters,
)
from encyclopedia.diagnostics.grouping import format_diagnostic_group, group_diagnostics
from encyclopedia.model.baseline import Diagnostics

# Progress is shown only after this delay, so that fast commands show none.
_PROGRESS_DELAY_SECONDS = 0.5


def dispatch_command(options: argparse.Namespace) -> int:
    """Run the command selected in `options`, and return its exit status. Expected exceptions become messages."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, a pipe defaults to the legacy code page, which cannot encode most writing systems.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    # Treat termination signals like Ctrl-C, so that temporary files and child processes are cleaned up.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        exit_status: int = options.run(options)
    except BrokenPipeError:
        raise
    except Refusal as refusal:
        return report_error(refusal.message, refusal.hint)
    except OSError as error:
        return report_error(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    except MemoryError:
        return report_error("out of memory", "try --jobs 1")
    finally:
        clear_progress()
    # The process is about to exit, and a final garbage collection would only delay that.
    gc.freeze()
    return exit_status


def is_color_enabled(stream: TextIO) -> bool:
    """Return whether `stream` is an ANSI terminal and NO_COLOR is unset or empty."""
    return _is_ansi_terminal(stream) and not os.environ.get("NO_COLOR")


def _is_ansi_terminal(stream: TextIO) -> bool:
    # The legacy Windows console prints escape codes literally. Newer terminals set one of these variables.
    supports_escapes = sys.platform != "win32" or any(
        name in os.environ for name in ("WT_SESSION", "TERM_PROGRAM", "TERM")
    )
    return stream.isatty() and supports_escapes and os.environ.get("TERM") != "dumb"


def print_line(text: str, style: str = "", stream: TextIO | None = None) -> None:
    """Print `text` to `stream` (default: stdout). Control characters are replaced, since it may be user input."""
    stream = stream or sys.stdout
    clear_progress()
    text = replace_control_characters(text)
    print(colorize_text(text, style, is_color_enabled(stream)) if style else text, file=stream)


def report_error(message: str, hint: str = "") -> int:
    """Print an error to stderr, and return the exit status 1."""
    print_warning(message, hint, "error")
    return 1


def report_failed_build(diagnostics: Sequence[Diagnostic], outcome: str) -> int:
    """Print `diagnostics` and an error that starts with `outcome`, and return the exit status 1."""
    print_diagnostics(diagnostics)
    return report_error(f"{outcome}: {format_severity_counts(diagnostics)}")


def print_warning(message: str, hint: str = "", severity: str = "warning") -> None:
    """Print to stderr a `message` that has no source location, followed by `hint` if given."""
    clear_progress()
    print(
        colorize_text(f"{severity}:", severity, is_color_enabled(sys.stderr)),
        replace_control_characters(message),
        file=sys.stderr,
    )
    if hint:
        print_line(f"  = {hint}", stream=sys.stderr)


def require_printable_arguments(options: argparse.Namespace, *arguments: str) -> None:
    """Exit with a usage error if any of `arguments` contains a control character or is not valid UTF-8."""
    if any(replace_control_characters(argument) != argument for argument in arguments):
        options.parser.error("an argument contains a control character, or is not UTF-8")


def get_display_path(path: Path) -> Path:
    """Return `path` relative to the current directory if it is inside it, and unchanged otherwise."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def print_diagnostics(diagnostics: Iterable[Diagnostic], stream: TextIO | None = None) -> None:
    """Print `diagnostics` as text to `stream` (default: stderr). Errors come last, so that they stay visible.

    Diagnostics that have one cause are printed as one item.
    """
    stream = stream or sys.stderr
    clear_progress()
    use_color = is_color_enabled(stream)
    errors_last = sorted(diagnostics, key=lambda diagnostic: diagnostic.severity == "error")
    stream.write("".join(format_diagnostic_group(group, use_color) + "\n" for group in group_diagnostics(errors_last)))


def format_severity_counts(diagnostics: Iterable[Diagnostic]) -> str:
    """Return a summary of `diagnostics`, such as "2 errors, 1 warning"."""
    counts = Counter(diagnostic.severity for diagnostic in diagnostics)
    parts = [
        format_count(counts[severity], severity) for severity in ("error", "warning", "note") if severity in counts
    ]
    if isinstance(diagnostics, Diagnostics) and diagnostics.baselined_count:
        return (
            f"{', '.join(parts) or 'no new problems'}, {format_count(diagnostics.baselined_count, 'baselined warning')}"
        )
    return ", ".join(parts) or "no problems"


def print_baselined_count(diagnostics: Diagnostics) -> None:
    """Print to stderr how many warnings the baseline omitted from `diagnostics`, unless it omitted none."""
    if diagnostics.baselined_count:
        print_line(f"Omitted {format_count(diagnostics.baselined_count, 'baselined warning')}.", "faint", sys.stderr)


def format_page_counts(entry_count: int, article_count: int) -> str:
    """Return a phrase such as "3 entries and 1 article"."""
    parts = [format_count(entry_count, "entry", "entries")] * bool(entry_count or not article_count)
    return " and ".join(parts + [format_count(article_count, "article")] * bool(article_count))


def open_workspace(options: argparse.Namespace) -> Workspace:
    """Return the workspace that `options` specifies. It reports progress if stderr is a terminal."""
    progress = _progress.show_progress if _is_ansi_terminal(sys.stderr) else None
    workspace = options.workspace = Workspace(options.project, options.sources, getattr(options, "jobs", 0), progress)
    return workspace


class _ProgressDisplay:
    def __init__(self) -> None:
        self.start_time = time.monotonic()
        self.is_visible = False

    def show_progress(self, label: str, completed_count: int, total: int) -> None:
        if time.monotonic() - self.start_time > _PROGRESS_DELAY_SECONDS and total != 1:
            show_progress_line(f"{label}: {completed_count:,} of {total:,}" if total else label)


_progress = _ProgressDisplay()


def show_progress_line(line: str) -> None:
    """Show `line` on stderr until the next output replaces it. Do nothing unless stderr is a terminal."""
    if _is_ansi_terminal(sys.stderr):
        print(f"\r\x1b[K{replace_control_characters(line)}", end="", file=sys.stderr, flush=True)
        _progress.is_visible = True


def clear_progress() -> None:
    """Erase the progress line, and restart the delay before progress is shown."""
    if _progress.is_visible:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    _progress.start_time, _progress.is_visible = time.monotonic(), False
