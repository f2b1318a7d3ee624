r"""The TeX lexer: tokens with their offsets, and the arguments of commands.

A token is a command (`\frac`, `\%`) or one other character. Whitespace yields no token, and `%` is an ordinary token:
`comments.py` decides which ones start a comment.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from encyclopedia.tex.errors import MAX_DEPTH, TexError

# The group is the command's name.
COMMAND_PATTERN = re.compile(r"\\([a-zA-Z]+|.)", re.S)
# For each token that opens a formula in text mode, the rest of that formula.
NESTED_FORMULA_PATTERNS = {"$": re.compile(r"((?:\\.|[^$\\])+)\$", re.S), r"\(": re.compile(r"(.+?)\\\)", re.S)}
_CALL_START = re.compile(r"\\([a-zA-Z]+)\s*(\*\s*)?\{")
_TRAILING_COMMAND = re.compile(r"\\[a-zA-Z]+\Z")


class Token(Struct, frozen=True, gc=False):
    """`text` is `tex[start:end]`. `command_name` has no backslash, and is empty if the token is not a command."""

    text: str
    command_name: str
    start: int
    end: int


class CommandCall(Struct, frozen=True, gc=False):
    """A command and its braced argument, which together span `tex[start:end]`. `argument` excludes the braces."""

    name: str
    is_starred: bool
    argument: str
    start: int
    end: int


def tokenize_tex(tex: str, characters: str | None = None, start: int = 0) -> Iterator[Token]:
    """Yield the tokens of `tex` from the offset `start`.

    If `characters` is given, yield only the commands and those characters, which is faster than filtering.
    """
    for match in _compile_token_pattern(characters).finditer(tex, start):
        yield Token(match[0], match[1] or "", match.start(), match.end())


class TexLexer:
    """A cursor over the tokens of `tex`, for callers that read arguments. `offset` is the first unread character."""

    def __init__(self, tex: str, offset: int = 0) -> None:
        self.tex = tex
        self.offset = offset

    def read_token(self, characters: str | None = None) -> Token | None:
        """Consume and return the next token, or None at the end. `characters` filters tokens as in `tokenize_tex`."""
        match = _compile_token_pattern(characters).search(self.tex, self.offset)
        if not match:
            return None
        start, self.offset = match.span()
        return Token(match[0], match[1] or "", start, self.offset)

    def read_command(self) -> Token | None:
        """Skip to the next command, and consume and return it. Return None if there is none."""
        return self.read_token("")

    def consume_match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consume and return the match of `pattern` exactly at the offset, if there is one."""
        if match := pattern.match(self.tex, self.offset):
            self.offset = match.end()
        return match

    def consume_pattern(self, pattern: str) -> str:
        """Consume whitespace and the regular expression `pattern`, and return the text of the latter.

        If it does not match, consume nothing and return an empty string.
        """
        match = self.consume_match(_compile_after_whitespace(pattern))
        return match[1] if match else ""

    def read_argument(self) -> str:
        """Consume and return the next group without its braces, or else the next token. May raise `TexError`."""
        token = self.read_token()
        if not token or token.text == "}":
            raise TexError("a command lacks its argument")
        return self._read_until("}") if token.text == "{" else token.text

    def read_optional_argument(self) -> str | None:
        """Consume and return an argument in square brackets, or return None if none follows."""
        return self._read_until("]") if self.consume_pattern(r"\[") else None

    def read_group_remainder(self) -> str:
        """Consume and return the text up to the end of the current group or table cell: the scope of a declaration."""
        start, depth = self.offset, 0
        for token in tokenize_tex(self.tex, "{}&", start):
            depth += (token.text in ("{", r"\left", r"\begin")) - (token.text in ("}", r"\right", r"\end"))
            if depth < 0 or (depth == 0 and token.text in ("&", "\\\\", r"\cr", r"\middle", r"\over")):
                self.offset = token.start
                break
        else:
            self.offset = len(self.tex)
        return self.tex[start : self.offset]

    def read_environment_body(self, name: str) -> str:
        r"""Consume and return the text before the matching `\end{name}`, and consume that command too."""
        start, depth = self.offset, 0
        for match in re.compile(rf"\\(begin|end)\s*\{{\s*{re.escape(name)}\s*\}}").finditer(self.tex, start):
            depth += 1 if match[1] == "begin" else -1
            if depth < 0:
                self.offset = match.end()
                return self.tex[start : match.start()]
        raise TexError(f"\\begin{{{name}}} has no matching \\end")

    def _read_until(self, delimiter: str) -> str:
        """Consume and return the text before the first `delimiter` outside braces, and consume the delimiter too."""
        start, depth = self.offset, 0
        for token in tokenize_tex(self.tex, "{}]", start):
            if token.text == delimiter and depth == 0:
                self.offset = token.end
                return self.tex[start : token.start]
            depth += (token.text == "{") - (token.text == "}")
        raise TexError(f'a closing "{delimiter}" is missing')


def find_command_calls(text: str, *names: str) -> Iterator[CommandCall]:
    r"""Yield each call in `text` of one of the commands `names`, including nested calls.

    `text` may be Markdown, in which authors double backslashes, so `\\tag{1}` is also a call.
    """
    for match in re.finditer(rf"\\(?:{'|'.join(names)})(?![a-zA-Z])", text):
        if call := match_command_call(text, match.start()):
            yield call


def match_command_call(text: str, start: int) -> CommandCall | None:
    r"""Return the command at the offset `start` with its braced argument, in which `\{` and `\}` count as braces.

    Return None if the argument is missing, unclosed or nested more than `MAX_DEPTH` deep.
    """
    match = _CALL_START.match(text, start)
    if not match:
        return None
    depth = 1
    for token in tokenize_tex(text, "{}", match.end()):
        depth += token.text.endswith("{") - token.text.endswith("}")
        if depth == 0:
            return CommandCall(match[1], bool(match[2]), text[match.end() : token.end - 1], start, token.end)
        if depth > MAX_DEPTH:
            break
    return None


def concatenate_tex(fragments: list[str]) -> str:
    """Join `fragments`, with a space wherever a letter would otherwise extend the name of a command."""
    output: list[str] = []
    for fragment in filter(None, fragments):
        if output and fragment[0].isalpha() and _TRAILING_COMMAND.search(output[-1][-40:]):
            output.append(" ")
        output.append(fragment)
    return "".join(output)


def has_trailing_backslash(text: str) -> bool:
    """Return whether `text` ends in a backslash that would escape the next character."""
    return (len(text) - len(text.rstrip("\\"))) % 2 == 1


@lru_cache
def _compile_token_pattern(characters: str | None) -> re.Pattern[str]:
    alternatives = [r"\S"] if characters is None else map(re.escape, characters)
    return re.compile("|".join([COMMAND_PATTERN.pattern, *alternatives]), re.S)


@lru_cache
def _compile_after_whitespace(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\s*({pattern})")
