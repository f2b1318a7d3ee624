"""The only module that calls math-core or depends on the form of its output and its error messages.

Any release may change these details, so pyproject.toml pins the exact version. Before an upgrade, run
test_math_core_adapter.py, which compares this module with the stock library.
"""

import re
import unicodedata
from functools import lru_cache
from html import escape

from math_core import LatexError, LatexToMathML

from encyclopedia.tex.errors import MAX_DEPTH, TexError, UnknownCommandError, check_depth, check_length
from encyclopedia.tex.lexer import tokenize_tex

MAX_COMMAND_CHAIN = 500
MAX_UNCLOSED_BRACKETS = 14

# Syntax that math-core accepts but converts incorrectly. Any other formula is rewritten only after it is rejected.
REQUIRES_REWRITE_PATTERN = re.compile(
    r"\$|`|\\(?:\\|begin|tag|label|ref|eqref|mathop(?!e)|newline|cr(?![a-z])|(?:text)?color"
    r"|[%&_#]\s|text[a-z]*\s*\{[^{}\\]*\\[{}]|boldsymbol\s*\{\s*\\math[cfs])"
)

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_UNKNOWN_COMMAND_MESSAGE = re.compile(r'unknown command "(.+)"')
_STYLE_ATTRIBUTES = re.compile(
    r'(<m(?:table|frac)[^>]*?) displaystyle="(\w+)"(?: scriptlevel="(\d)")?(?: style="([^"]*)")?'
)
_PLACEHOLDER = re.compile(
    r"<m(?:i|text)[^>]*>(standin[a-j]+)</m(?:i|text)>|color:#(01F\w{3});|([\U000f0000-\U000fffff])"
)
_WIDE_ACCENT = re.compile(r'<mo(?: stretchy="true")?>([\u0302~ˇ])</mo>(?=</m(?:over|under)>)')
# The font's wide accents span three letters at most. Firefox scales a spacing accent further, and site.css draws one
# in other browsers.
_WIDE_ACCENT_MARKUP = {
    accent: f'<mrow class="math-wide-accent math-{shape}"><mo stretchy="true">{character}</mo></mrow>'
    for accent, shape, character in (("\u0302", "hat", "ˆ"), ("~", "tilde", "~"), ("ˇ", "check", "ˇ"))
}
# math-core marks a roundhand capital with the second variation selector.
_SCRIPT_IDENTIFIER = re.compile("<mi(?=[^>]*>[^<]*\ufe01)")
_GROUP_OPENERS = {"{", r"\left", r"\begin", r"\begingroup", r"\bgroup"}
_GROUP_CLOSERS = {"}", r"\right", r"\end", r"\endgroup", r"\egroup"}
_POSSIBLE_OPENING_BRACKET = re.compile(r"[(\[]|[^\0-\x7f]|\\(?:\{|l(?!eft|og)|ul|[bB]igg?l)")
_DELIMITER_SIZE_COMMAND = re.compile(r"\\(?:[bB]igg?([lrm]?)|left|right|middle)")


def convert_to_mathml(tex: str, display: bool = False) -> str:
    """Return the content of the `<math>` element for `tex`, or raise `TexError`."""
    check_complexity_limits(tex)
    try:
        markup = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        raise _convert_error(error) from None
    if "displaystyle" in markup:
        markup = _STYLE_ATTRIBUTES.sub(_convert_attributes_to_css, markup)
    # Chromium draws a combining arrow beside its letter instead of over it.
    markup = markup.replace('<mo stretchy="false">\u20d7</mo>', '<mo stretchy="false" class="math-vector">→</mo>')
    if "\u0302</mo>" in markup or "~</mo>" in markup or "ˇ</mo>" in markup:
        markup = _WIDE_ACCENT.sub(lambda match: _WIDE_ACCENT_MARKUP[match[1]], markup)
    if "\ufe01" in markup:
        markup = _SCRIPT_IDENTIFIER.sub('<mi class="math-script"', markup)
    # math-core does not escape an operator name of one character.
    return markup[markup.index(">") + 1 : -len("</math>")].replace("<<", "&lt;<")


def is_convertible(tex: str) -> bool:
    """Return whether math-core accepts `tex` without rewriting."""
    try:
        convert_to_mathml(tex)
    except TexError:
        return False
    return True


def _convert_error(error: LatexError) -> TexError:
    """Return `error` as a `TexError` whose message has no offset, initial capital or final period."""
    sentence = " ".join(str(error).partition(": ")[2].split())
    message = sentence[:1].lower() + sentence[1:].removesuffix(".")
    match = _UNKNOWN_COMMAND_MESSAGE.fullmatch(message)
    return UnknownCommandError(message, match[1]) if match else TexError(message)


def _convert_attributes_to_css(match: re.Match[str]) -> str:
    """Replace `displaystyle` and `scriptlevel`, which HTML validators reject on tables and fractions, with CSS."""
    tag_start, display_style, script_level, css = match.groups("")
    math_depth = f"math-depth:{script_level};" if script_level else ""
    return f'{tag_start} style="math-style:{"normal" if display_style == "true" else "compact"};{math_depth}{css}"'


class PlaceholderTable:
    """Passes content that math-core cannot produce through it: each `add_` method returns TeX for a placeholder."""

    def __init__(self) -> None:
        self._replacements: dict[str, str] = {}

    def add_style(self, css: str) -> str:
        """Return a command that applies `css` to the rest of its group. The placeholder is an unlikely colour."""
        color = f"01{0xF000 + len(self._replacements) % 0x1000:04X}"
        self._replacements[color] = f"{css};"
        return rf"\color[HTML]{{{color}}}"

    def add_text(self, text: str) -> str:
        """Return a private-use character that represents `text`, which text mode would reject."""
        character = chr(0xF0000 + len(self._replacements))
        self._replacements[character] = escape(text, quote=False)
        return character

    def add_formula(self, tex: str, attributes: str = "") -> str:
        """Return a word that represents `tex` where only a word is allowed. `attributes` go on its `<mrow>`."""
        return self.add_markup(f"<mrow{attributes}>{self.convert_formula(tex)}</mrow>")

    def add_markup(self, markup: str) -> str:
        """Return a word that represents the MathML element `markup`, for use in text or as an operator name."""
        word = "standin" + "".join(chr(ord("a") + int(digit)) for digit in str(len(self._replacements)))
        self._replacements[word] = markup
        return word

    def convert_formula(self, tex: str) -> str:
        """Return the MathML for `tex`, which may contain placeholders."""
        return self.replace_placeholders(convert_to_mathml(tex))

    def replace_placeholders(self, markup: str) -> str:
        """Return math-core's `markup` with each placeholder replaced by its content."""
        return _PLACEHOLDER.sub(lambda match: self._replacements.get(match[match.lastindex or 0], match[0]), markup)


def check_complexity_limits(tex: str) -> None:
    """Raise `TexError` if `tex` could make math-core overflow its stack or take exponential time."""
    if len(tex) <= MAX_UNCLOSED_BRACKETS:
        return
    check_length(len(tex))
    # Character counts are upper bounds, so most formulas need no tokenizing.
    command_count = tex.count("\\")
    if command_count + tex.count("{") > MAX_DEPTH:
        _check_nesting(tex)
    has_few_brackets = tex.isascii() and command_count + tex.count("(") + tex.count("[") <= MAX_UNCLOSED_BRACKETS
    if not has_few_brackets and len(_POSSIBLE_OPENING_BRACKET.findall(tex)) > MAX_UNCLOSED_BRACKETS:
        _check_unclosed_brackets(tex)


def _check_nesting(tex: str) -> None:
    r"""Limit math-core's recursion on the C stack, for groups and for command chains such as `\sqrt \sqrt x`."""
    # For each open group, the chain length before it and its opening token.
    open_groups: list[tuple[int, str]] = []
    chain_length = 0
    for token in tokenize_tex(tex, "{}&\\"):
        text = token.text
        if text in _GROUP_OPENERS:
            open_groups.append((chain_length, text))
            check_depth(len(open_groups))
        elif text in _GROUP_CLOSERS:
            chain_length = open_groups.pop()[0] if open_groups else chain_length
        elif text in ("&", "\\\\") and open_groups and open_groups[-1][1] == r"\begin":
            chain_length = open_groups[-1][0]
        elif text[0] == "\\":
            chain_length += 1
        if chain_length > MAX_COMMAND_CHAIN:
            raise TexError(f"the formula has more than {MAX_COMMAND_CHAIN} commands in one row", "text-limit")


def _check_unclosed_brackets(tex: str) -> None:
    """Limit the unclosed brackets in a group, since each one doubles math-core's running time.

    A closing bracket that is a command's argument closes nothing.
    """
    open_groups: list[tuple[int, int]] = []
    unclosed_count = pending_arguments = 0
    # For each open optional argument, the number of arguments that are pending after it.
    pending_after_optional: list[int] = []
    tokens = (token.text for token in tokenize_tex(tex))
    for token in tokens:
        is_argument, pending_arguments = pending_arguments > 0, max(pending_arguments - 1, 0)
        depth_change = 0
        if size_command := _DELIMITER_SIZE_COMMAND.fullmatch(token):
            next(tokens, "")
            depth_change = {"l": 1, "r": -1}.get(size_command[1], 0)
        if token in _GROUP_OPENERS:
            open_groups.append((unclosed_count, pending_arguments))
            unclosed_count = pending_arguments = 0
        elif token in _GROUP_CLOSERS:
            if open_groups:
                unclosed_count, pending_arguments = open_groups.pop()
        elif token in ("&", "\\\\") and open_groups:
            unclosed_count = 0
        elif token == "[" and is_argument:
            pending_after_optional.append(pending_arguments + 1)
        elif token == "]" and pending_after_optional:
            pending_arguments = pending_after_optional.pop()
        elif not size_command:
            depth_change, arity = _classify_token(token)
            pending_arguments += arity
        unclosed_count = max(0, unclosed_count + (0 if depth_change < 0 and is_argument else depth_change))
        if unclosed_count > MAX_UNCLOSED_BRACKETS:
            raise TexError(f"the formula has more than {MAX_UNCLOSED_BRACKETS} brackets open at once", "text-limit")


@lru_cache(maxsize=2048)
def _classify_token(token: str) -> tuple[int, int]:
    """Return the change in bracket depth at `token` (1, 0 or -1) and its arity. A command is probed in math-core."""
    if token[0] != "\\":
        is_opening = unicodedata.category(token) == "Ps" or token in "⌜⌞⎰"
        return is_opening - (token in ")]}⟩⌋⌉⟧⟯⦄⌝⌟⎱"), int(token in "^_")
    if token in (r"\lvert", r"\lVert"):
        return 1, 0
    if token in (r"\rvert", r"\rVert"):
        return -1, 0
    for arity in range(3):
        try:
            markup = _CONVERTER.convert_with_local_state(token + "{a}" * arity, displaystyle=False)
        except LatexError:
            continue
        symbol = re.sub("<[^>]*>", "", markup)
        return (_classify_token(symbol)[0] if len(symbol) == 1 and symbol != "\\" else 0), arity
    return 0, 2
