"""The interpreter's main loop, which executes text-mode input and recovers from errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from encyclopedia.diagnostics import Problem
from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.document import Document, Environment
from encyclopedia.read.books.latex.events import END, Break, Event, Formula, Reference, Start, Unconverted
from encyclopedia.read.books.latex.expander import UNKNOWN_CONDITIONAL, Expander, Group
from encyclopedia.read.books.latex.input_stack import FileFrame, Frame
from encyclopedia.read.books.latex.macros import Macro
from encyclopedia.read.books.latex.plain_text import apply_ligatures, render_inline_text
from encyclopedia.read.books.latex.tokens import (
    COMMAND,
    COMMENT,
    LINE_BREAK,
    PARAGRAPH_BREAK,
    UNKNOWN_VALUE,
    InterpreterError,
    decode_text,
    encode_name,
)
from encyclopedia.read.books.placeholders import has_reference

if TYPE_CHECKING:
    from encyclopedia.read.books.latex.pure_expansion import PureExpansion
    from encyclopedia.read.books.latex.segments import SegmentCache

MAX_ERRORS_PER_FILE = 100

_TEXT, _COMMAND, _FORMULA, _PARAGRAPH, _CHARACTER = range(1, 6)
_COMMAND_NAME = re.compile(r"\\([a-zA-Z]+|.)")
_PLAIN_TEXT = re.compile(r"[\w .,:()]*")
# The names under which the handlers of `$`, `&`, an unknown command and a term marker are registered.
MATH_SHIFT, ALIGNMENT_TAB, UNKNOWN_COMMAND, TERM_MARKER = "<$>", "<&>", "<unknown>", "<term>"


@lru_cache(maxsize=16)
def _compile_text_token(shorthand_characters: str) -> re.Pattern[str]:
    """Return the pattern of one text-mode token. Each of `shorthand_characters` is a token of its own."""
    return re.compile(
        rf"((?:[^\\{{}}$%&\n{re.escape(shorthand_characters)}]++|{LINE_BREAK})++)|{COMMAND}"
        rf"|\$((?:[^$%`\\\n\x01-\x04]++|\\.|{LINE_BREAK})++)\$|({PARAGRAPH_BREAK})|{COMMENT}|((?s:.))"
    )


class Interpreter(Expander):
    """Executes text-mode input, and appends the result to `events`.

    A formula is copied without being scanned unless it has a macro or one of `rewritten_math_commands`. If
    `expands_dollar_formulas` is false, every simple formula between `$` signs is copied.
    """

    memoizes_expansions = True

    def __init__(self, table: CommandTable, document: Document, rewritten_math_commands: frozenset[str]) -> None:
        super().__init__(table)
        self.document = document
        self.events: list[Event] = []
        # The events of the current division, which are `events` except during a capture.
        self.body_events = self.events
        self.environments = {key: Environment(name, key) for key, (_, name) in table.environments.items()}
        # The encoded name of the running command, which differs from its meaning for an alias.
        self.command_key = ""
        self.expands_dollar_formulas = True
        # Whether a division has started since the last token was read from a file.
        self.is_at_heading = False
        self.segments: SegmentCache | None = None
        self.pure_expansions: dict[str, PureExpansion] = {}
        self._rewritten_math_commands = rewritten_math_commands
        self._checkpoint = self.events, 0, 0

    def run_file(self, text: str, path: str, *, starts_segment: bool = False) -> None:
        """Execute `text`, which is the content of `path`. An error skips only the command that caused it."""
        previous_file = self.input.file
        previous_call = self._checkpoint, self._remaining_call_cost, self._called_macro_key
        file = self.input.file = FileFrame(text, path)
        file.set_at_letter(self.is_at_letter)
        try:
            with self.isolate_input(file):
                if starts_segment:
                    self._start_next_segment(file, text)
                while self.input.get_frame() and not self.document.is_finished:
                    if self.is_at_heading:
                        self._start_next_segment(file, text)
                        continue
                    try:
                        self._run_input()
                    except InterpreterError as error:
                        self._recover_from_error(error, file)
                if self.segments:
                    self.segments.end_file(file)
        finally:
            self.input.file = previous_file
            self._checkpoint, self._remaining_call_cost, self._called_macro_key = previous_call
            previous_file.set_at_letter(self.is_at_letter)

    def capture_events(self, text: str) -> list[Event]:
        """Execute `text` in a group of its own, and return its events without appending them to `events`."""
        if _PLAIN_TEXT.fullmatch(text):
            return [text]
        previous_events, was_math, depth = self.events, self.is_math, len(self.groups)
        events = self.events = []
        self.is_math = False
        self.document.capture_depth += 1
        try:
            self.open_group(Group(is_boundary=True))
            with self.isolate_input(Frame(text)):
                self._run_input()
        finally:
            self.close_groups(depth)
            self.events, self.is_math = previous_events, was_math
            self.document.capture_depth -= 1
        return events

    def capture_text(self, text: str) -> str:
        """Return the plain text that `text` prints. Labels, terms and problems in it are not recorded."""
        with self.suppress_records():
            return render_inline_text(self.capture_events(text))

    def capture_number(self, text: str) -> str:
        """Return the number that `text` prints, or "" if it cannot be known."""
        with self.suppress_records():
            events = self.capture_events(text)
        number = render_inline_text(events)
        is_known = UNKNOWN_VALUE not in number and not any(
            isinstance(event, Unconverted | Reference) or (isinstance(event, Formula) and has_reference(event.tex))
            for event in events
        )
        return number if is_known and self.document.is_numbering_known else ""

    @contextmanager
    def suppress_records(self) -> Iterator[None]:
        """Record no labels, terms or counter steps within the block, whose input is also executed elsewhere."""
        was_recording, self.document.is_recording = self.document.is_recording, False
        try:
            yield
        finally:
            self.document.is_recording = was_recording

    def start_element(self, start: Start) -> None:
        """Start an element that ends with the current group."""
        events = self.events
        events.append(start)
        self.call_on_close(lambda: events.append(END))

    def open_argument_group(self) -> None:
        """Open a group that ends with the next argument, which stays in the input and so keeps its line numbers."""
        if not (self.input.consume_token("{") or self.input.consume_token("\\bgroup\x04")):
            self.input.push_text(self.input.read_argument() + "}")
        self.open_group(Group())

    def break_paragraph(self) -> None:
        """End the paragraph at the current command."""
        source = self.input
        previous_line = source.get_previous_line(source.file.call_start)
        self.events.append(Break(source.file.path, previous_line, source.get_next_line()))

    def add_unconverted(self, source: str, message: str) -> None:
        """Append an event for the input `source`, which cannot be converted."""
        self.events.append(Unconverted(source, Problem("unconverted-markup", message, self.input.get_span())))

    def report_unread_text(self, message: str, hint: str = "") -> None:
        """Report that some of the book's text was not read, at the current command."""
        self.document.problems.append(Problem("unread-chapter", message, self.input.get_span(), hint))

    def run_handler(self, name: str) -> None:
        """Run the text command that is registered under `name`."""
        handler, _ = self.table.text[encode_name(name)]
        handler(self, name)

    def execute_command(self, key: str) -> None:
        """Execute the command with the encoded name `key` in text mode."""
        self.command_key = key
        meaning = self.meanings.get(key, key)
        if key in self.document.term_commands:
            self.run_handler(TERM_MARKER)
        elif not isinstance(meaning, str):
            self.document.macro_use_counts[key] += 1
            self.expand_macro(key, meaning)
        else:
            if meaning != key:
                self.document.macro_use_counts[key] += 1
            self.execute_builtin(meaning)

    def execute_builtin(self, key: str) -> None:
        """Execute the built-in command with the encoded name `key` in text mode."""
        table = self.table
        if entry := table.text.get(key) or table.expandable.get(key) or table.assignments.get(key):
            entry[0](self, entry[1])
        elif macro := table.text_macros.get(key) or table.macros.get(key):
            self.expand_macro("", macro)
        elif self.is_unknown_conditional(key):
            table.expandable[UNKNOWN_CONDITIONAL][0](self, key)
        else:
            table.text[encode_name(UNKNOWN_COMMAND)][0](self, key)

    def _start_next_segment(self, file: FileFrame, text: str) -> None:
        if self.segments:
            self.segments.end_segment(file)
        self.is_at_heading = False
        if self.segments:
            self.segments.start_segment(file, text)

    def _run_input(self) -> None:
        get_frame, document = self.input.get_frame, self.document
        shorthand_characters = document.shorthand_characters
        match_token = _compile_text_token(shorthand_characters).match
        while (frame := get_frame()) and (match := match_token(frame.text, frame.offset)):
            if self.is_at_heading and frame.path:
                return
            frame.offset = match.end()
            kind = match.lastindex
            if kind == _TEXT:
                self.events.append(decode_text(match[1]) if self.is_typewriter else apply_ligatures(match[1]))
            elif kind == _FORMULA and self._is_literal_formula(match[3]):
                self.events.append(Formula(match[3]))
            elif kind:
                if kind == _FORMULA:
                    frame.offset = match.start() + 1
                if frame.path:
                    self.start_call(frame, match.start())
                    self._checkpoint = self.events, len(self.events), len(self.groups)
                if kind == _COMMAND:
                    self.execute_command(match[2])
                elif kind == _PARAGRAPH:
                    self.break_paragraph()
                else:
                    self._execute_character(match[0][0])
                if document.shorthand_characters != shorthand_characters:
                    shorthand_characters = document.shorthand_characters
                    match_token = _compile_text_token(shorthand_characters).match

    def _execute_character(self, character: str) -> None:
        if character == "{":
            self.open_group(Group())
        elif character == "}":
            self.close_brace_group()
        elif character in "$&":
            self.run_handler(MATH_SHIFT if character == "$" else ALIGNMENT_TAB)
        elif character in self.document.shorthand_characters:
            self._expand_shorthand(character)

    def _expand_shorthand(self, character: str) -> None:
        """Replace the shorthand that starts with `character`, which was just read, or else print `character`."""
        shorthands, name = self.document.shorthands, character + self.input.peek_token(skips_spaces=False)
        if name != character and name in shorthands:
            self.input.read_token()
        else:
            name = character
        if name in shorthands:
            self.expand_macro("", Macro(shorthands[name]))
        else:
            self.events.append(character)

    def _is_literal_formula(self, tex: str) -> bool:
        if "{" in tex and tex.count("{") != tex.count("}"):
            return False
        if not self.expands_dollar_formulas:
            return True
        if (characters := self.get_active_math_characters()) and any(character in tex for character in characters):
            return False
        if "\\" not in tex:
            return True
        names = _COMMAND_NAME.findall(tex)
        return self._rewritten_math_commands.isdisjoint(names) and self.meanings.keys().isdisjoint(names)

    def _recover_from_error(self, error: InterpreterError, file: FileFrame) -> None:
        """Discard the effects of the last command that was read from `file`, and resume after its name."""
        events, event_count, group_count = self._checkpoint
        self.close_groups(group_count)
        del events[event_count:]
        self.abort_call(error, file.call_end)
        source = decode_text(file.text[file.call_start : file.call_end]).strip()
        self.add_unconverted(source, f"{source} was not converted: {error}")
        file.error_count += 1
        if file.error_count >= MAX_ERRORS_PER_FILE:
            file.offset = len(file.text)
            self.report_unread_text(f"the rest of this file is not read, after {MAX_ERRORS_PER_FILE} errors")
        elif not self.document.package_depth:
            self.report_unread_text(f"{source} is not read: {error}")
