"""Reuse of the segments of a document that an edit cannot have affected.

A segment is the part of a file from the end of one heading to the end of the next, or to the end of the file. A
whole file that the preamble loads is one too. A segment includes the files that it inputs, and is not recorded if
another segment starts in one of them.

The effect of a segment is a function of its text, of those files and of the interpreter's state, so it is recorded once
and then applied while all three are the same. After an edit, the interpreter therefore runs from the previous heading
until its state is again what it was.
"""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from encyclopedia.cache.function_cache import compute_hash
from encyclopedia.model.project import Macros
from encyclopedia.read.books.book_files import FileRequest
from encyclopedia.read.books.latex.expander import Group
from encyclopedia.read.books.latex.input_stack import FileFrame
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.segment_output import LineShift, OutputRecorder, append_output
from encyclopedia.read.books.latex.state import InterpreterState, StateChange, StateSnapshot, compute_state_change

# The most that a command examines after the text that it consumes, unless it sets `FileFrame.backtrack_offset`.
_LOOKAHEAD = re.compile(r"(?:\s++|%.*+)*+.*+")
# A new prefix makes a segment depend on labels that its key omits, and the end of the preamble discards output.
_UNRECORDED_FIELDS = frozenset(("paths_by_label_prefix", "is_in_preamble"))


class _Segment(Struct, array_like=True):
    """A recorded segment of `length` characters, which started on `line`.

    `cost` and `added_cost_limit` are its additions to the interpreter's `book_cost` and `max_book_cost`. The state that
    it leaves is always the same, so the key of the next segment in its file is computed once, as `successor_key`.
    """

    length: int
    text_hash: bytes
    line: int
    is_relocatable: bool
    file_requests: list[FileRequest]
    cost: int
    added_cost_limit: int
    state_change: StateChange
    encoded_output: bytes
    successor_key: bytes = b""


class _CachedDocument(Struct, array_like=True):
    """The segments of a document by key, and the macros that it exports by the hash of their inputs."""

    segments: dict[bytes, _Segment] = {}
    macros: dict[bytes, tuple[int, Macros]] = {}


class _Recording(Struct, frozen=True):
    """A segment that is being executed, and the values that it started with. `text` is the content of `file`."""

    key: bytes
    file: FileFrame
    text: str
    offset: int
    line: int
    error_count: int
    request_count: int
    book_cost: int
    max_book_cost: int
    innermost_group: Group
    snapshot: StateSnapshot
    output: OutputRecorder


class SegmentCache:
    """The segments of the document that `interpreter` executes, which are cached together under `cache_key`."""

    def __init__(self, interpreter: Interpreter, cache_key: object) -> None:
        self._interpreter, self._files, self._cache_key = interpreter, interpreter.document.files, cache_key
        self._state = InterpreterState(interpreter)
        self._previous = self._files.cache.get_value(cache_key, _CachedDocument) or _CachedDocument()
        self._current = _CachedDocument()
        # The segment that ends where the next one is about to start.
        self._predecessor: _Segment | None = None
        self._recording: _Recording | None = None

    def start_segment(self, file: FileFrame, text: str) -> None:
        """Skip the segment at the offset of `file` and apply its effect if that is known, or else start recording it.

        `text` is the content of `file`.
        """
        interpreter, line = self._interpreter, file.get_line(file.offset)
        predecessor, self._predecessor = self._predecessor, None
        key = (predecessor and predecessor.successor_key) or self._compute_key(file.path, line)
        if not key:
            return
        if predecessor:
            predecessor.successor_key = key
        segment = self._previous.segments.get(key)
        if segment and self._is_reusable(segment, text, file.offset, line):
            self._apply_segment(segment, file, line)
            self._keep_segment(key, segment, file)
            return
        file.backtrack_offset = 0
        self._recording = _Recording(
            key,
            file,
            text,
            file.offset,
            line,
            file.error_count,
            len(self._files.request_log),
            interpreter.book_cost,
            interpreter.max_book_cost,
            interpreter.groups[-1],
            self._state.take_snapshot(),
            OutputRecorder(interpreter),
        )

    def end_segment(self, file: FileFrame) -> None:
        """Stop recording, and keep the segment if it started in `file` and its whole effect can be stored."""
        recording, self._recording, interpreter = self._recording, None, self._interpreter
        if not (recording and self._is_self_contained(recording, file)):
            return
        change = compute_state_change(recording.snapshot, self._state.take_snapshot())
        if not change or not _UNRECORDED_FIELDS.isdisjoint(change.encoded_fields):
            return
        if encoded_output := recording.output.encode_output():
            segment = _Segment(
                file.offset - recording.offset,
                _hash_text(recording.text, recording.offset, file.offset),
                recording.line,
                # Messages and glossary entries have line numbers that `LineShift` does not change.
                not recording.output.has_problems and "glossary_entries" not in change.encoded_fields,
                self._files.hash_requests(recording.request_count),
                interpreter.book_cost - recording.book_cost,
                interpreter.max_book_cost - recording.max_book_cost,
                change,
                encoded_output,
            )
            self._keep_segment(recording.key, segment, file)

    def end_file(self, file: FileFrame) -> None:
        """End the last segment of `file`, if it has one."""
        if self._recording and self._recording.file is file:
            self.end_segment(file)

    def export_macros(self, used_names: set[str], expand_macros: Callable[[], Iterable[tuple[str, str]]]) -> Macros:
        """Return the result of `expand_macros`, which depends only on `used_names` and on the final state."""
        interpreter, problems = self._interpreter, self._interpreter.document.problems
        key = compute_hash((self._hash_state(), sorted(used_names)))
        cost, macros = self._previous.macros.get(key, (interpreter.max_book_cost + 1, ()))
        initial_cost, initial_counts = interpreter.book_cost, (len(problems), len(self._files.request_log))
        if initial_cost + cost > interpreter.max_book_cost:
            macros = tuple(expand_macros())
            cost = interpreter.book_cost - initial_cost
        has_side_effects = initial_counts != (len(problems), len(self._files.request_log))
        if not has_side_effects and initial_cost + cost <= interpreter.max_book_cost:
            self._current.macros[key] = cost, macros
        return macros

    def save_results(self) -> None:
        """Replace the cached results by those that this run has reused or recorded."""
        self._files.cache.set_value(self._cache_key, self._current)

    def _hash_state(self) -> bytes:
        document = self._interpreter.document
        # The labels matter only to references to external documents.
        labels = document.source_labels if document.paths_by_label_prefix else None
        return compute_hash((self._state.hash_snapshot(self._state.take_snapshot()), labels))

    def _compute_key(self, path: str, line: int) -> bytes | None:
        """Return the key of a segment that starts here, on `line` of `path`, or None if none can."""
        if self._state.is_restorable() and (output := OutputRecorder(self._interpreter).encode_output()):
            return compute_hash((path, self._hash_state(), LineShift(path, -line).shift_encoded_output(output)))
        return None

    def _keep_segment(self, key: bytes, segment: _Segment, file: FileFrame) -> None:
        self._current.segments[key] = segment
        self._predecessor = (
            segment if file.offset < len(file.text) and not self._interpreter.document.is_finished else None
        )

    def _is_reusable(self, segment: _Segment, text: str, offset: int, line: int) -> bool:
        return (
            (segment.is_relocatable or segment.line == line)
            and self._interpreter.book_cost + segment.cost <= self._interpreter.max_book_cost
            and segment.text_hash == _hash_text(text, offset, offset + segment.length)
            and self._files.are_results_unchanged(segment.file_requests)
        )

    def _apply_segment(self, segment: _Segment, file: FileFrame, line: int) -> None:
        interpreter = self._interpreter
        append_output(interpreter, LineShift(file.path, line - segment.line).decode_output(segment.encoded_output))
        self._state.apply_change(segment.state_change)
        interpreter.book_cost += segment.cost
        interpreter.max_book_cost += segment.added_cost_limit
        file.offset += segment.length
        file.set_at_letter(interpreter.is_at_letter)

    def _is_self_contained(self, recording: _Recording, file: FileFrame) -> bool:
        """Return whether the segment depends on no later text and no limit, and has closed exactly what it opened."""
        return (
            recording.file is file
            and file.error_count == recording.error_count
            and file.backtrack_offset <= file.offset
            and self._interpreter.book_cost <= recording.max_book_cost
            and self._interpreter.groups[-1] is recording.innermost_group
            and self._state.is_restorable()
        )


def _hash_text(text: str, start: int, end: int) -> bytes:
    """Return a hash of `text[start:end]`, and of the text around it that its commands may examine."""
    context_start = start
    while context_start > 0 and text[context_start - 1].isspace():
        context_start -= 1
    lookahead = _LOOKAHEAD.match(text, end)
    assert lookahead is not None
    # The columns of the commands on the first line depend on where in that line the segment starts.
    column = 0 if "\n" in text[context_start : start + 1] else start - text.rfind("\n", 0, start)
    return compute_hash((text[context_start:start], text[start:end], lookahead[0], column))
