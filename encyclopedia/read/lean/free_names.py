"""Find the identifiers that a Lean term or theorem header mentions and does not bind."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct

from encyclopedia.read.lean.tokens import (
    LEAN_CLOSING_BRACKETS,
    LEAN_OPENING_BRACKETS,
    LeanTokenKind,
    Token,
    get_token_text,
    match_brackets,
    split_qualified_name,
)

_BIG_OPERATORS = frozenset({"∑", "∏", "∑'", "∏'", "⋃", "⋂", "⨆", "⨅", "∫"})
_DEFINITIONS = frozenset({"let", "have", "letI", "haveI"})
# For each keyword that binds names, the tokens that start the scope of those names.
_BODY_DELIMITERS = (
    dict.fromkeys(("∀", "∃", "Σ", "Σ'", "Π", *_BIG_OPERATORS), (",",))
    | dict.fromkeys(("fun", "λ"), ("=>", "↦"))
    | dict.fromkeys(_DEFINITIONS, (";",))
)
# Operators of lower precedence than the body of a big operator.
_LOW_PRECEDENCE = frozenset("=≠<>≤≥+-∧∨→↔∈∉⊆⊂∣")
_DEPENDENT_TYPE_OPERATORS = frozenset({"→", "×", "×'"})


class _Frame(Struct):
    """An open bracket or binder. `pending` names are declared but not yet in scope, and `bound` names are in scope."""

    token: Token | None
    phase: Literal["bracket", "names", "type", "body"]
    delimiters: tuple[str, ...] = ()
    pending: list[str] = []
    bound: list[str] = []


def find_free_names(tokens: list[Token], *, is_header: bool = False) -> set[str]:
    """Return the first component of each free identifier in `tokens`, and the text of each symbol.

    With `is_header`, `tokens` start with a declaration's parameters. Names bound by unknown notation count as free.
    """
    return _Scanner(tokens, is_header).scan_tokens()


class _Scanner:
    def __init__(self, tokens: list[Token], is_header: bool) -> None:
        self.tokens, self.closers = tokens, match_brackets(tokens)
        self.frames = [_Frame(None, "bracket"), *([_Frame(None, "names", (":",))] if is_header else [])]
        self.scope: defaultdict[str, int] = defaultdict(int)
        self.free_names: set[str] = set()

    def scan_tokens(self) -> set[str]:
        index = 0
        while index < len(self.tokens):
            index = self._scan_token(index)
        return self.free_names

    def _scan_token(self, index: int) -> int:
        """Consume the token at `index`, and return the index of the next unread token."""
        token = self.tokens[index]
        text, frame = token.text, self.frames[-1]
        if (
            token.is_first_on_line
            and frame.token
            and frame.token.text in _DEFINITIONS
            and token.column <= frame.token.column
        ):
            self._start_body(frame)
        if text in LEAN_OPENING_BRACKETS:
            return self._open_bracket(index)
        if text in LEAN_CLOSING_BRACKETS:
            self._close_bracket()
        elif text in _BODY_DELIMITERS:
            self.frames.append(_Frame(token, "names", _BODY_DELIMITERS[text]))
        elif text == "if":
            self.frames.append(_Frame(token, "type", ("then",)))
        elif text == "|" and self._starts_alternative(index):
            self._open_alternative(index)
        elif text in (",", "=>", "↦", ":", "then", "|", "/", ";") and self._consume_delimiter(text):
            pass
        elif token.kind is LeanTokenKind.WORD and frame.phase == "names" and text != "in":
            frame.pending.append(split_qualified_name(text)[0])
        elif token.kind is LeanTokenKind.WORD and text != "in":
            is_label = get_token_text(self.tokens, index + 1) == ":=" and get_token_text(self.tokens, index - 1) in (
                "(",
                "{",
                ",",
                "with",
            )
            # `~m` and `~l` are single tokens in Lean's library.
            is_operator = get_token_text(self.tokens, index - 1) == "~" and self.tokens[index - 1].end == token.start
            if not is_label and not is_operator and not self.scope[name := split_qualified_name(text)[0]]:
                self.free_names.add(name)
        else:
            self._scan_symbol(text)
        return index + 1

    def _starts_alternative(self, index: int) -> bool:
        """Return whether the bar at `index` starts a `match` alternative, not an absolute value or a set predicate."""
        token = self.tokens[index]
        if index + 1 == len(self.tokens) or token.end == self.tokens[index + 1].start:
            return False
        follows_alternative = self.frames[-1].delimiters == ("=>",) and self.tokens[index - 1].end < token.start
        is_first = get_token_text(self.tokens, index - 1) in ("with", "fun")
        return is_first or follows_alternative or (token.is_first_on_line and self.frames[-1].phase == "body")

    def _open_alternative(self, index: int) -> None:
        previous = get_token_text(self.tokens, index - 1)
        if previous == "fun":
            self._pop_frame()
        elif previous != "with":
            while self.frames[-1].phase == "body":
                if self._pop_frame().delimiters == ("=>",):
                    break
        self.frames.append(_Frame(self.tokens[index], "names", ("=>",)))

    def _scan_symbol(self, text: str) -> None:
        self.free_names.add(text)
        frame = self.frames[-1]
        if frame.phase == "names" and text not in ("!", "ᶠ") and frame.delimiters != ("=>",):
            frame.phase = "type"
        while text in _LOW_PRECEDENCE and frame.phase == "body" and frame.token and frame.token.text in _BIG_OPERATORS:
            self._pop_frame()
            frame = self.frames[-1]

    def _consume_delimiter(self, text: str) -> bool:
        """Start the body of the binder that `text` delimits, and return whether there is one."""
        if text in (",", "then"):
            while self.frames[-1].phase == "body":
                self._pop_frame()
        frame = self.frames[-1]
        if frame.phase == "body" or text not in frame.delimiters:
            return False
        self._start_body(frame)
        return True

    def _start_body(self, frame: _Frame) -> None:
        frame.phase = "body"
        self._bind_names(frame, frame.pending)
        frame.pending = []

    def _bind_names(self, frame: _Frame, names: list[str]) -> None:
        frame.bound += names
        for name in names:
            self.scope[name] += 1

    def _pop_frame(self) -> _Frame:
        frame = self.frames.pop()
        for name in frame.bound:
            self.scope[name] -= 1
        return frame

    def _open_bracket(self, index: int) -> int:
        token, end = self.tokens[index], index + 1
        while end < len(self.tokens) and (
            self.tokens[end].kind is LeanTokenKind.WORD or get_token_text(self.tokens, end) == ","
        ):
            end += 1
        names = [
            split_qualified_name(word.text)[0]
            for word in self.tokens[index + 1 : end]
            if word.kind is LeanTokenKind.WORD
        ]
        following = get_token_text(self.tokens, end)
        is_typed = following == ":" and not _BODY_DELIMITERS.keys() & names
        closer = self.closers.get(index, len(self.tokens))
        if self.frames[-1].phase == "names":
            is_binder = is_typed or (following in LEAN_CLOSING_BRACKETS and token.text != "[")
        elif is_binder := is_typed and get_token_text(self.tokens, closer + 1) in _DEPENDENT_TYPE_OPERATORS:
            self.frames.append(_Frame(token, "body"))
        self.frames.append(_Frame(token, "bracket", pending=names if is_binder else []))
        is_subtype = following == get_token_text(self.tokens, end + 1) == "/"
        if not is_binder and token.text == "{" and end == index + 2 and (following in (":", "|", "∈") or is_subtype):
            self.frames.append(_Frame(token, "names", ("|", "/")))
        return end if is_binder else index + 1

    def _close_bracket(self) -> None:
        while len(self.frames) > 1:
            if (frame := self._pop_frame()).phase == "bracket":
                self._bind_names(self.frames[-1], frame.pending)
                return
