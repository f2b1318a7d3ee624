"""The meanings of commands, the groups that scope them, and macro expansion within limits."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from msgspec import Struct

from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.counters import Counters
from encyclopedia.read.books.latex.input_stack import Frame, InputStack
from encyclopedia.read.books.latex.macros import Macro
from encyclopedia.read.books.latex.tokens import (
    ACTIVE_MATH_CHARACTERS,
    COMMAND_PATTERN,
    ExpansionLimitError,
    InterpreterError,
    decode_text,
    encode_name,
    format_command,
    terminate_command,
)

if TYPE_CHECKING:
    from encyclopedia.read.books.latex.interpreter import Interpreter

# The cost of an expansion is its length plus a constant. One command in a file may cost `MAX_CALL_COST`.
EXPANSION_COST = 100
MAX_CALL_COST = 5_000_000
# A book may cost `BASE_BOOK_COST`, plus `COST_PER_CHARACTER` for each character of its files.
BASE_BOOK_COST = 50_000_000
COST_PER_CHARACTER = 100
# A macro whose calls exceed a limit this many times is treated as unknown afterwards.
MAX_FAILURES_PER_MACRO = 3
MAX_GROUP_DEPTH = 255
# For files and for arguments that are executed separately, both of which use Python's stack.
MAX_RECURSION_DEPTH = 40

# The name under which the handler of an unknown conditional is registered.
UNKNOWN_CONDITIONAL = encode_name("<if>")

# A macro, or the encoded name of a built-in or unknown command.
type Meaning = Macro | str


class Group(Struct):
    """A scope. `environment` is empty for braces. No `}` or `\\end` inside a boundary closes it or a group around it.

    `call` identifies the command in a file that opened an environment.
    """

    environment: str = ""
    is_boundary: bool = False
    is_table_cell: bool = False
    call: tuple[Frame, int] | None = None
    saved_meanings: dict[str, Meaning | None] = {}
    callbacks: list[Callable[[], object]] = []
    # The attribute that the last of `callbacks` restores, or "".
    last_saved_attribute: str = ""
    # Whether `call_on_close` has added a callback since the last heading. It may refer to that division's events.
    has_recent_callback: bool = False


class Expander:
    """The state that expansion needs. `meanings` has only the commands that the book or its class defines."""

    def __init__(self, table: CommandTable) -> None:
        self.table = table
        self.input = InputStack()
        self.counters = Counters()
        self.meanings: dict[str, Meaning] = {}
        self.groups = [Group(is_boundary=True)]
        self.is_at_letter = self.is_math = self.is_typewriter = False
        # Whether `\global` precedes the next definition.
        self.is_global = False
        # The encoded name that `\csname` last created.
        self.constructed_key = ""
        self.book_cost, self.max_book_cost = 0, BASE_BOOK_COST
        self._remaining_call_cost = MAX_CALL_COST
        self.recursion_depth = 0
        self._called_macro_key = ""
        self.failure_counts: dict[str, int] = {}

    def get_meaning(self, key: str) -> Meaning:
        """Return the meaning of the command with the encoded name `key`."""
        return self.meanings.get(key, key)

    def get_active_math_characters(self) -> str:
        """Return the characters that act as commands in a formula."""
        return str(self.meanings.get(ACTIVE_MATH_CHARACTERS, ""))

    def set_meaning(self, key: str, meaning: Meaning, *, is_global: bool = False) -> None:
        """Define the command `key` until the end of the current group, or permanently if `is_global`."""
        if is_global:
            for group in self.groups:
                group.saved_meanings.pop(key, None)
        else:
            self.groups[-1].saved_meanings.setdefault(key, self.meanings.get(key))
        self.meanings[key] = meaning

    def open_group(self, group: Group) -> None:
        """Make `group` the current group."""
        if len(self.groups) > MAX_GROUP_DEPTH:
            raise ExpansionLimitError(f"more than {MAX_GROUP_DEPTH} groups are open")
        self.groups.append(group)

    def call_on_close(self, callback: Callable[[], object]) -> None:
        """Call `callback` when the current group closes, before the callbacks that were added earlier."""
        group = self.groups[-1]
        group.callbacks.append(callback)
        group.last_saved_attribute, group.has_recent_callback = "", True

    def set_in_group(self, owner: object, attribute: str, value: object) -> None:
        """Set `attribute` of `owner` to `value` until the current group closes. No two owners share a name."""
        group, previous_value = self.groups[-1], getattr(owner, attribute)
        setattr(owner, attribute, value)
        # Of consecutive assignments, only the first needs undoing, so headings leave an enclosing group unchanged.
        if group.last_saved_attribute != attribute:
            group.callbacks.append(lambda: setattr(owner, attribute, previous_value))
            group.last_saved_attribute = attribute

    def close_groups(self, remaining_count: int) -> None:
        """Close the innermost groups until `remaining_count` are open."""
        while len(self.groups) > remaining_count:
            group = self.groups[-1]
            while group.callbacks:
                group.last_saved_attribute = ""
                group.callbacks.pop()()
            self.groups.pop()
            for key, meaning in group.saved_meanings.items():
                if meaning is None:
                    self.meanings.pop(key, None)
                else:
                    self.meanings[key] = meaning

    def close_brace_group(self) -> None:
        """Close the current group, unless it is an environment, a boundary or a table cell."""
        group = self.groups[-1]
        if not (group.environment or group.is_boundary or group.is_table_cell):
            self.close_groups(len(self.groups) - 1)

    def find_environment(self, name: str) -> int:
        """Return the index in `groups` of the innermost environment `name` within the current boundary, or 0."""
        for index in reversed(range(len(self.groups))):
            if self.groups[index].is_boundary:
                break
            if self.groups[index].environment == name:
                return index
        return 0

    @contextmanager
    def isolate_input(self, frame: Frame) -> Iterator[None]:
        """Make `frame` the whole input within the block."""
        if self.recursion_depth >= MAX_RECURSION_DEPTH:
            raise ExpansionLimitError(f"files or arguments are nested more than {MAX_RECURSION_DEPTH} deep")
        previous_frames, self.input.frames = self.input.frames, [frame]
        self.recursion_depth += 1
        try:
            yield
        finally:
            self.input.frames = previous_frames
            self.recursion_depth -= 1

    def start_call(self, file: Frame, start: int) -> None:
        """Record that a command was just read from the offset `start` of `file`, and reset the limit for one call."""
        file.call_start, file.call_end = start, file.offset
        self.reset_call_cost()

    def reset_call_cost(self, limit: int = MAX_CALL_COST) -> None:
        """Start counting the cost of one command, which may not exceed `limit`."""
        self._remaining_call_cost, self._called_macro_key = limit, ""

    def abort_call(self, error: InterpreterError, resume_offset: int) -> None:
        """Discard the pending expansions after `error`, and resume at `resume_offset` in the current file."""
        del self.input.frames[1:]
        file = self.input.file
        file.backtrack_offset, file.offset = max(file.backtrack_offset, file.offset), resume_offset
        self.is_global = False
        if isinstance(error, ExpansionLimitError) and (key := self._called_macro_key):
            self.failure_counts[key] = self.failure_counts.get(key, 0) + 1
            if self.failure_counts[key] >= MAX_FAILURES_PER_MACRO:
                self.set_meaning(key, key, is_global=True)

    def add_cost(self, length: int) -> None:
        """Count an expansion of `length` characters. Raise `ExpansionLimitError` if it exceeds a limit."""
        self._remaining_call_cost -= length + EXPANSION_COST
        self.book_cost += length + EXPANSION_COST
        if self._remaining_call_cost < 0:
            raise ExpansionLimitError("its expansion exceeds the limit for one command")
        if self.book_cost > self.max_book_cost:
            raise ExpansionLimitError("the book's macros exceed the limit on their total expansion")

    def expand_macro(self, key: str, macro: Macro) -> None:
        """Replace the arguments of `macro` by its expansion. `key` is its encoded name, or "" if it is built in."""
        self._called_macro_key = self._called_macro_key or key
        text = macro.substitute_arguments(macro.read_arguments(self.input))
        self.add_cost(len(text))
        if text:
            self.input.push_text(text)

    def expand_command(self, key: str, *, expands_robust: bool = True) -> bool:
        """Expand the command `key`, which was just read, once. Return False if it is not expandable."""
        meaning = self.meanings.get(key, key)
        if not isinstance(meaning, str):
            if meaning.is_robust and not expands_robust:
                return False
            self.expand_macro(key, meaning)
        elif macro := self.table.macros.get(meaning):
            # A robust built-in macro approximates a command that TeX does not expand, such as `\relax`.
            if macro.is_robust:
                return False
            self.expand_macro("", macro)
        elif entry := self.table.expandable.get(
            UNKNOWN_CONDITIONAL if self.is_unknown_conditional(meaning) else meaning
        ):
            if self.recursion_depth >= MAX_RECURSION_DEPTH:
                raise ExpansionLimitError(f"expansions are nested more than {MAX_RECURSION_DEPTH} deep")
            self.recursion_depth += 1
            try:
                entry[0](cast("Interpreter", self), entry[1])
            finally:
                self.recursion_depth -= 1
        else:
            return False
        return True

    def is_unknown_conditional(self, key: str) -> bool:
        r"""Return whether the command `key`, which was just read, appears to be a conditional that ends at `\fi`."""
        is_candidate = key.startswith("if") and key != "iff" and not self.table.has_command(key)
        return is_candidate and self.input.peek_token() not in ("{", "}")

    def expand_text(self, text: str) -> str:
        r"""Return `text` with its expandable commands expanded, as `\edef` does."""
        if "\\" not in text:
            return text
        parts = []
        with self.isolate_input(Frame(text)):
            while frame := self.input.get_frame():
                match = COMMAND_PATTERN.search(frame.text, frame.offset)
                parts.append(frame.text[frame.offset : match.start() if match else None])
                frame.offset = match.end() if match else len(frame.text)
                if not match:
                    continue
                meaning = self.get_meaning(match[1])
                if meaning == "noexpand":
                    parts.append(self.input.read_token())
                elif meaning == "protect":
                    parts += format_command("protect"), self.input.read_token()
                elif meaning in ("unexpanded", "expandonce"):
                    parts.append(self.input.read_argument())
                elif not self.expand_command(match[1], expands_robust=False):
                    parts.append(format_command(match[1]))
        return terminate_command("".join(parts))

    def read_name(self) -> str:
        """Consume an argument that is the name of a label, a counter, a file or the like, and return it expanded."""
        return " ".join(decode_text(self.expand_text(self.input.read_argument())).split())
