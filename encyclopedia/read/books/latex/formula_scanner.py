"""Read a formula, expand the book's macros in it, and split it into rows."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from msgspec import Struct

from encyclopedia.diagnostics import Problem
from encyclopedia.read.books.latex.command_table import HandlerTable
from encyclopedia.read.books.latex.expander import Group
from encyclopedia.read.books.latex.interpreter import MAX_ERRORS_PER_FILE, Interpreter
from encyclopedia.read.books.latex.package_macros import MATH_MACROS
from encyclopedia.read.books.latex.pure_expansion import find_pure_expansion
from encyclopedia.read.books.latex.tokens import (
    ACTIVE_MATH_CHARACTERS,
    AT_LETTER,
    COMMAND,
    COMMENT,
    LINE_BREAK,
    PARAGRAPH_BREAK,
    WORD_END,
    InterpreterError,
    decode_text,
    encode_active_character,
    format_command,
)

type MathHandler = Callable[[FormulaScanner, str], None]

_RUN, _COMMAND, _PARAGRAPH, _CHARACTER = range(1, 5)
# After these commands, a character is a delimiter, whose math code is irrelevant.
_DELIMITER_COMMAND = re.compile(r"\\(?:left|middle|right|[bB]igg?[lmr]?)\x04")
# The first argument of these commands is not mathematics.
_LITERAL_ARGUMENT_COMMANDS = {"color", "textcolor", "colorbox", "hspace", "mspace"}
_WORD_END_BEFORE_LETTER = re.compile(rf"{WORD_END}+(?=[^\W\d_]|[\ufdd0])")
_TYPESETTING_PRIMITIVES = {"setbox", "sbox", "ooalign", "ialign", "mathaccent", "mathchar", "usebox", "wd"}
# These are macros in LaTeX, so a command that is their argument is not expanded before they read it.
_ARGUMENT_COUNTS = {
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac", "binom", "dbinom", "tbinom"), 2),
    **dict.fromkeys(("overset", "underset", "stackrel"), 2),
    **dict.fromkeys(("hat", "bar", "tilde", "vec", "dot", "ddot", "check", "breve", "acute", "grave"), 1),
    **dict.fromkeys(("widehat", "widetilde", "overline", "underline", "overbrace", "underbrace", "sqrt"), 1),
    **dict.fromkeys(("mathbb", "mathbf", "mathcal", "mathfrak", "mathit", "mathrm", "mathscr", "mathsf"), 1),
    **dict.fromkeys(("mathtt", "boldsymbol", "bm", "pmod", "xrightarrow", "xleftarrow"), 1),
}

_CONTEXT_DEPENDENT_COMMANDS = {"left", "right", *_TYPESETTING_PRIMITIVES}


@lru_cache(maxsize=16)
def _compile_math_token(active_characters: str) -> re.Pattern[str]:
    """Return the pattern of one math-mode token. Each of `active_characters` is a token of its own."""
    plain = rf"[^\\{{}}$%\n{re.escape(active_characters)}]"
    # A group of plain characters does not change `brace_depth`, so it is part of a run.
    return re.compile(
        rf"((?:{plain}++|\{{{plain}*+\}}|{LINE_BREAK})++)|{COMMAND}|({PARAGRAPH_BREAK})|{COMMENT}|((?s:.))"
    )


class _TypesettingPrimitiveError(InterpreterError):
    """A macro builds its result from boxes or from LaTeX's internals, which have no equivalent in MathML."""


class Row(Struct):
    r"""One row of a formula. `tag` is the argument of its `\tag`, and `number` is set if a counter numbers it."""

    parts: list[str] = []
    labels: list[str] = []
    tag: str | None = None
    is_tag_starred: bool = False
    is_number_suppressed: bool = False
    number: str | None = None

    def get_tex(self) -> str:
        """Return the row's TeX, without its tag."""
        tex = _WORD_END_BEFORE_LETTER.sub(" ", "".join(self.parts))
        return decode_text(tex).replace("`", "‘")


class FormulaScanner:
    r"""The state for reading one formula.

    `closers` are what may end it: `$`, `$$`, or a built-in command's encoded name, such as `]` or `endequation`.
    Without any, it ends with the input. `on_row_end` is called for each row, and without it `\\` does not start a row.
    """

    def __init__(
        self,
        interpreter: Interpreter,
        handlers: HandlerTable[MathHandler],
        closers: Collection[str],
        *,
        is_display: bool = False,
        on_row_end: Callable[[Row], None] | None = None,
    ) -> None:
        self.interpreter, self.input = interpreter, interpreter.input
        self.closers, self.is_display, self.on_row_end = closers, is_display, on_row_end
        self.rows: list[Row] = []
        self.problems: list[Problem] = []
        # The description of a picture in the formula, if there is one.
        self.omission = ""
        self.brace_depth = 0
        self.open_environments: list[str] = []
        self.is_finished = False
        self._handlers = handlers
        # The last command that was read from the file, after which scanning resumes if its expansion fails.
        self._file_command: re.Match[str] | None = None
        # The active characters at the start of each open scope of the formula.
        self._saved_active_characters: list[str] = []
        self._load_active_characters()
        self.start_row()

    def start_row(self) -> None:
        """Start a row."""
        self.rows.append(Row())

    def append_tex(self, tex: str) -> None:
        """Append `tex` to the current row."""
        self.rows[-1].parts.append(tex)

    def add_problem(self, message: str) -> None:
        """Record that some of the formula is not converted."""
        location = self.input.get_span(self._file_command.span() if self._file_command else None)
        self.problems.append(Problem("unconverted-markup", message, location))

    def delimit_scope(self, *, is_start: bool) -> None:
        """Start or end a scope for the math codes that the formula assigns."""
        if is_start:
            self._saved_active_characters.append(self._active_characters)
        elif self._saved_active_characters:
            characters = self._saved_active_characters.pop()
            if characters != self._active_characters:
                self.interpreter.set_meaning(ACTIVE_MATH_CHARACTERS, characters)
                self._load_active_characters()

    def copy_literal_argument(self) -> None:
        """Copy the next argument, which is not mathematics, without expanding the active characters in it."""
        if self._active_characters and self.input.peek_token() == "{":
            self.append_tex(f"{{{self.interpreter.expand_text(self.input.read_argument())}}}")

    def scan_formula(self) -> None:
        """Consume the formula and its closer. Raise `InterpreterError` if it is not closed."""
        interpreter, group_count = self.interpreter, len(self.interpreter.groups)
        interpreter.open_group(Group())
        was_math, interpreter.is_math = interpreter.is_math, True
        try:
            self._scan_tokens()
        finally:
            interpreter.is_math = was_math
            interpreter.close_groups(group_count)
        if self.on_row_end:
            self.on_row_end(self.rows[-1])

    def _load_active_characters(self) -> None:
        self._active_characters = self.interpreter.get_active_math_characters()
        self._match_token = _compile_math_token(self._active_characters).match

    def _scan_tokens(self) -> None:
        checkpoint = self.rows[-1].parts, 0, 0
        get_frame = self.input.get_frame
        while not self.is_finished:
            frame = get_frame()
            match = frame and self._match_token(frame.text, frame.offset)
            if not (frame and match) or (match.lastindex == _PARAGRAPH and not self.brace_depth and self.closers):
                if self.closers:
                    raise InterpreterError("the formula is not closed")
                return
            frame.offset, kind = match.end(), match.lastindex
            if kind == _RUN:
                self.rows[-1].parts.append(match[1])
            elif kind == _CHARACTER and match[0] not in self._active_characters:
                self._scan_character(match[0])
            elif kind in (_COMMAND, _CHARACTER):
                if frame.path:
                    self._file_command = match
                    checkpoint = self.rows[-1].parts, len(self.rows[-1].parts), self.brace_depth
                    self.interpreter.reset_call_cost()
                try:
                    if kind == _COMMAND:
                        self._execute_command(match[2])
                    else:
                        self._expand_active_character(match[0])
                except InterpreterError as error:
                    self._restore_command(error, *checkpoint)

    def _restore_command(self, error: InterpreterError, parts: list[str], part_count: int, brace_depth: int) -> None:
        """Replace the failed expansion, which starts at `parts[part_count]`, by the command that the file has."""
        is_primitive = isinstance(error, _TypesettingPrimitiveError)
        self.input.file.error_count += not is_primitive
        if not self._file_command or self.input.file.error_count >= MAX_ERRORS_PER_FILE:
            raise error
        key = self._file_command[2]
        self.interpreter.abort_call(error, self._file_command.end())
        if key is None:
            parts[part_count:], self.brace_depth = [], brace_depth
            self._report_active_character(self._file_command[0], str(error) or "it uses LaTeX's internals")
            return
        parts[part_count:], self.brace_depth = [format_command(key)], brace_depth
        # The formula converter reports such a command by its own name, unless it knows it.
        if not is_primitive:
            self.add_problem(f"\\{decode_text(key)} was not converted: {error}")

    def _expand_active_character(self, character: str) -> None:
        key = encode_active_character(character)
        previous_part = next((part for part in reversed(self.rows[-1].parts[-3:]) if part.strip()), "")
        if _DELIMITER_COMMAND.fullmatch(previous_part):
            self.append_tex(character)
        elif key not in self.interpreter.meanings:
            self._report_active_character(character, "its definition was not read")
        elif not self._apply_pure_expansion(key):
            self._execute_command(key)

    def _apply_pure_expansion(self, key: str) -> bool:
        """Expand the command `key` and the next character from the memo, and return whether that was possible."""
        interpreter, token = self.interpreter, self.input.peek_token(skips_spaces=False)
        if not token.isalnum() or token in self._active_characters or not interpreter.memoizes_expansions:
            return False
        expansion = find_pure_expansion(interpreter, format_command(key) + token, self._is_special, self._scan_copy)
        if expansion.parts is None:
            return False
        interpreter.add_cost(expansion.cost)
        self.input.read_token()
        self.rows[-1].parts += expansion.parts
        interpreter.document.divisions[-1].math_macro_names.update(expansion.macro_names)
        for defined_key, meaning in expansion.definitions.items():
            interpreter.set_meaning(defined_key, meaning)
        return True

    def _is_special(self, key: str) -> bool:
        return key in self._handlers or key in _CONTEXT_DEPENDENT_COMMANDS

    def _scan_copy(self, interpreter: Interpreter) -> list[str] | None:
        """Return the TeX of the whole input of `interpreter`, or None if it has a problem or an unclosed group."""
        scanner = FormulaScanner(interpreter, self._handlers, ())
        scanner.scan_formula()
        return None if scanner.problems or scanner.brace_depth else scanner.rows[0].parts

    def _report_active_character(self, character: str, reason: str) -> None:
        # The formula converter does not know `\active`, so the page shows the formula as invalid.
        self.append_tex(f"\\active{{{character}}}")
        self.add_problem(f'the active character "{character}" was not converted: {reason}')

    def _scan_character(self, character: str) -> None:
        if character == "$":
            # `$` closes a formula only outside braces. Inside them, it belongs to the text argument of some command.
            if self.brace_depth:
                self.append_tex(" ")
            elif "$" in self.closers or ("$$" in self.closers and self.input.consume_token("$")):
                self.is_finished = True
        elif character == "{" or (character == "}" and self.brace_depth):
            self.brace_depth += 1 if character == "{" else -1
            self.delimit_scope(is_start=character == "{")
            self.append_tex(character)
        elif character == "}" and self.closers:
            raise InterpreterError("the formula is not closed before the end of its group")

    def _execute_command(self, key: str) -> None:
        interpreter = self.interpreter
        meaning = interpreter.meanings.get(key, key)
        if key in interpreter.document.project_macros:
            self.append_tex(format_command(key))
        elif not isinstance(meaning, str):
            interpreter.document.divisions[-1].math_macro_names.add(key)
            interpreter.expand_macro(key, meaning)
        elif meaning in self.closers:
            self.is_finished = True
        elif math_entry := self._handlers.get(meaning):
            math_entry[0](self, math_entry[1])
        elif entry := interpreter.table.assignments.get(meaning):
            interpreter.command_key = key
            entry[0](interpreter, entry[1])
            if meaning == "mathcode":
                self._load_active_characters()
        elif macro := MATH_MACROS.get(meaning) or interpreter.table.macros.get(meaning):
            interpreter.expand_macro("", macro)
        elif not interpreter.expand_command(key):
            if self._file_command and (AT_LETTER in meaning or meaning in _TYPESETTING_PRIMITIVES):
                raise _TypesettingPrimitiveError
            self.append_tex(format_command(meaning))
            if (count := _ARGUMENT_COUNTS.get(meaning)) and (count > 1 or self.input.peek_token()[:1] == "\\"):
                self._brace_arguments(count)
            elif meaning in ("left", "right"):
                self.delimit_scope(is_start=meaning == "left")
            elif meaning in _LITERAL_ARGUMENT_COMMANDS:
                self.copy_literal_argument()

    def _brace_arguments(self, count: int) -> None:
        if self.input.peek_token() not in ("[", "#"):
            self.input.push_text("".join(f"{{{self.input.read_argument()}}}" for _ in range(count)))
