"""The stack of open files and macro expansions, and the functions that read tokens and arguments from it."""

import re
from functools import lru_cache, reduce

from encyclopedia.diagnostics import SourceLocation
from encyclopedia.read.books.latex.tokens import (
    AT_LETTER,
    COMMENT,
    LETTERS,
    LINE_BREAK,
    TOKEN_PATTERN,
    WORD_END,
    ExpansionLimitError,
    InterpreterError,
    decode_text,
    format_command,
    parse_command,
    remove_outer_braces,
    split_tokens,
    terminate_command,
)

MAX_STACK_DEPTH = 1_000

_SPACES = re.compile(rf"(?:[ \t\x04]++|{LINE_BREAK}|{COMMENT})*+")
_WHITESPACE = re.compile(r"\s*")
# The content of a group that has no comment or verbatim text, and at most three levels of groups.
_SIMPLE_CONTENT = reduce(lambda inner, _: rf"(?:[^{{}}%\\]++|\\(?!verb|lstinline).|\{{{inner}\}})*+", range(4), "(?!)")
_SIMPLE_GROUP = re.compile(rf"\{{({_SIMPLE_CONTENT})\}}")
_SIMPLE_GROUP_PAIR = re.compile(f"{_SPACES.pattern}{_SIMPLE_GROUP.pattern}" * 2)
# Text in which `%` and braces have no special meaning, and then any other command.
_ARGUMENT_SYNTAX = (
    r"\\(?:url|href|path)\{[^{}\n]*+\}|\\(?:verb\*?|lstinline)(?P<bar>[^\w\s{\[])[^\n]*?(?P=bar)"
    rf"|\\(?:[{LETTERS}]++|\x02[^\x03]*+\x03|(?s:.))|(?P<comment>{COMMENT})|(?P<brace>[{{}}])"
)


class Frame:
    """A string that is being read. `path` is empty unless it is a file.

    In a file, the last command that was read from it spans the offsets `call_start` to `call_end`.
    """

    __slots__ = ("call_end", "call_start", "offset", "path", "text")

    def __init__(self, text: str, path: str = "") -> None:
        self.text, self.path = text, path
        self.offset = self.call_start = self.call_end = 0


class FileFrame(Frame):
    """An open file. `backtrack_offset` is how far it was read by an attempt that was then abandoned."""

    __slots__ = ("_counted_line", "_counted_offset", "_text_variants", "backtrack_offset", "error_count")

    def __init__(self, text: str, path: str) -> None:
        super().__init__(text, path)
        self._counted_offset, self._counted_line = 0, 1
        self._text_variants = {False: text}
        self.error_count = self.backtrack_offset = 0

    def set_at_letter(self, is_letter: bool) -> None:
        """Make `@` a letter, or an ordinary character, in the text that has not been read."""
        if is_letter not in self._text_variants:
            self._text_variants[is_letter] = self.text.replace("@", AT_LETTER)
        self.text = self._text_variants[is_letter]

    def get_line(self, offset: int) -> int:
        """Return the line of `offset`, in time proportional to its distance from the previous call's."""
        if offset >= self._counted_offset:
            self._counted_line += self.text.count("\n", self._counted_offset, offset)
        else:
            self._counted_line -= self.text.count("\n", offset, self._counted_offset)
        self._counted_offset = offset
        return self._counted_line


class InputStack:
    """The unread input. `frames[0]` is a file or an isolated string, and no read continues past its end.

    `file` is the innermost open file, which gives the location of whatever is being read.
    """

    def __init__(self) -> None:
        self.file = FileFrame("", "")
        self.frames: list[Frame] = [self.file]
        # How often a read has reached the end of the input.
        self.end_read_count = 0

    def push_text(self, text: str) -> None:
        """Insert `text` before the unread input."""
        frames = self.frames
        while len(frames) > 1 and frames[-1].offset >= len(frames[-1].text):
            frames.pop()
        if len(frames) > MAX_STACK_DEPTH:
            raise ExpansionLimitError(f"macros are nested more than {MAX_STACK_DEPTH:,} deep")
        frames.append(Frame(text))

    def get_frame(self) -> Frame | None:
        """Return the frame of the next character, or None at the end of the input."""
        frames = self.frames
        while (frame := frames[-1]).offset >= len(frame.text):
            if len(frames) == 1:
                self.end_read_count += 1
                return None
            frames.pop()
        return frame

    def get_location(self) -> SourceLocation:
        """Return the location of the last command that was read from a file."""
        return SourceLocation(self.file.path, (), self.file.get_line(self.file.call_start))

    def get_span(self, offsets: tuple[int, int] | None = None) -> SourceLocation:
        """Return the line, column and length of `offsets` in `file`, by default those of the last command read."""
        file = self.file
        start, end = offsets or (file.call_start, file.call_end)
        column = start - file.text.rfind("\n", 0, start)
        return SourceLocation(file.path, (), file.get_line(start), column, len(file.text[start:end].rstrip()))

    def get_call(self) -> tuple[Frame, int]:
        """Return a value that identifies the last command that was read from a file."""
        return self.file, self.file.call_start

    def get_previous_line(self, offset: int) -> int:
        """Return the line of the last character before `offset` in `file` that is not whitespace."""
        while offset > 1 and self.file.text[offset - 1].isspace():
            offset -= 1
        return self.file.get_line(max(offset - 1, 0))

    def get_next_line(self) -> int:
        """Return the line of the next character in `file` that is not whitespace."""
        match = _WHITESPACE.match(self.file.text, self.file.offset)
        return self.file.get_line(match.end() if match else self.file.offset)

    def skip_spaces(self) -> Frame | None:
        """Skip spaces and comments, but not a blank line. Return the frame of the next character, if any."""
        while frame := self.get_frame():
            if frame.text[frame.offset] not in " \t\n%\x04":
                break
            if match := _SPACES.match(frame.text, frame.offset):
                frame.offset = match.end()
            if frame.offset < len(frame.text):
                break
        return frame

    def peek_token(self, *, skips_spaces: bool = True) -> str:
        """Return the next token without consuming it or any spaces, or "" at the end of the input."""
        for frame in reversed(self.frames):
            match = _SPACES.match(frame.text, frame.offset) if skips_spaces else None
            if token := TOKEN_PATTERN.match(frame.text, match.end() if match else frame.offset):
                return format_command(token[1]) if token[1] else token[0]
        self.end_read_count += 1
        return ""

    def read_token(self) -> str:
        """Skip spaces, and consume and return the next token, or "" at the end of the input."""
        frame = self.skip_spaces()
        if frame is None or not (match := TOKEN_PATTERN.match(frame.text, frame.offset)):
            return ""
        frame.offset = match.end()
        return format_command(match[1]) if match[1] else match[0]

    def consume_token(self, token: str) -> bool:
        """Consume `token` and the spaces before it if it is next, and return whether it was."""
        return self.peek_token() == token and bool(self.read_token())

    def consume_pattern(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consume and return the match of `pattern` at the next character, within one frame.

        A failure must not depend on the text after the first line that is not blank. See `consume_multiline_pattern`.
        """
        frame = self.get_frame()
        if frame and (match := pattern.match(frame.text, frame.offset)):
            frame.offset = match.end()
            return match
        return None

    def consume_multiline_pattern(self, pattern: re.Pattern[str], opener: str = "") -> re.Match[str] | None:
        """Call `consume_pattern` for a `pattern` that, after `opener`, may scan any distance before it fails."""
        match = self.consume_pattern(pattern)
        if not match and self.frames[-1] is self.file and self.peek_token().startswith(opener):
            self.file.backtrack_offset = len(self.file.text)
        return match

    def read_argument(self) -> str:
        """Consume and return the next group without its braces or comments, or else the next token."""
        top_frame = self.frames[-1]
        frame = top_frame if top_frame.text.startswith("{", top_frame.offset) else self.skip_spaces()
        if frame is None or frame.text[frame.offset] == "}":
            return ""
        if frame.text[frame.offset] != "{":
            return self.read_token()
        if match := _SIMPLE_GROUP.match(frame.text, frame.offset):
            frame.offset = match.end()
            return terminate_command(match[1])
        frame.offset += 1
        return self.read_until("}")

    def read_optional_argument(self, opener: str = "[", closer: str = "]") -> str | None:
        """Consume and return an argument between `opener` and `closer`, or return None if none follows."""
        return self.read_delimited_argument(closer) if self.consume_token(opener) else None

    def read_delimited_argument(self, delimiter: str) -> str:
        """Return `read_until(delimiter)`, without the braces if the result is one group."""
        return terminate_command(remove_outer_braces(self.read_until(delimiter)))

    def read_balanced_argument(self, opener: str, closer: str) -> str:
        """Return `read_delimited_argument(closer)`, but skip each `closer` that matches a nested `opener`."""
        parts: list[str] = []
        open_count = 1
        while open_count:
            parts.append(self.read_until(closer))
            depth = 0
            for token in split_tokens(parts[-1]):
                depth += (token == "{") - (token == "}")
                open_count += depth == 0 and token == opener
            open_count -= 1
        return terminate_command(remove_outer_braces(closer.join(parts)))

    def match_argument_pair(self) -> tuple[str, ...]:
        """Return the next two groups without consuming them, or () unless both are simple and in one frame."""
        frame = self.get_frame()
        match = frame and _SIMPLE_GROUP_PAIR.match(frame.text, frame.offset)
        return match.groups() if match else ()

    def read_command_name(self) -> str:
        """Consume an argument, and return its encoded name if it is a command, or else ""."""
        return parse_command(self.read_argument())

    def read_until(self, delimiter: str) -> str:
        """Consume and return the text before `delimiter` outside braces, without comments. Consume `delimiter` too."""
        pattern, parts, depth = _compile_delimiter_pattern(delimiter), [], 0
        while frame := self.get_frame():
            text, start = frame.text, frame.offset
            for match in pattern.finditer(text, start):
                kind = match.lastgroup
                if kind == "comment":
                    parts.append(terminate_command(text[start : match.start()]))
                    start = match.end()
                elif kind == "delimiter" and depth == 0:
                    frame.offset = match.end() - (delimiter == "{")
                    return "".join(parts) + terminate_command(text[start : match.start()])
                elif kind in ("brace", "delimiter"):
                    depth += (match[0] == "{") - (match[0] == "}")
                    if depth < 0:
                        raise InterpreterError(f'"{decode_text(delimiter)}" is missing before a closing brace')
            parts.append(terminate_command(text[start:]))
            frame.offset = len(text)
        raise InterpreterError(f'a closing "{decode_text(delimiter)}" is missing')


@lru_cache(maxsize=256)
def _compile_delimiter_pattern(delimiter: str) -> re.Pattern[str]:
    parts = []
    for token in split_tokens(delimiter):
        if token.endswith(WORD_END):
            parts.append(rf"{re.escape(token[:-1])}(?![{LETTERS}])(?:\x04|[ \t]*)")
        else:
            parts.append(r"\s+" if token == " " else re.escape(token))
    return re.compile(f"(?P<delimiter>{''.join(parts)})|{_ARGUMENT_SYNTAX}")
