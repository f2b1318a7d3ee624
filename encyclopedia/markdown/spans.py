"""Find verbatim spans, whose content is not Markdown: formulas, code spans and wikilinks.

The parser, the table cell splitter and comment removal share these functions, so that they always agree.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from encyclopedia.tex.comments import remove_tex_comments

# Matches wherever an inline rule might apply. Text with no match is identical in HTML, Markdown and plain text.
INLINE_SYNTAX_PATTERN = re.compile(
    r"""[$&*<>\[\]\\`~_\n!\#%:=@^.]
    (?: (?<=[$&*<>\[\]\\`~])
      | (?<=_) (?: (?<![^\W_]_) | (?![^\W_]) )
      | (?<=\ \n) | (?<=[!^])(?=\[) | (?<=%)(?=%) | (?<==)(?==) | (?<=:)(?=//) | (?<=www\.) | (?<=\w@)
      | (?<=@)(?=[\w{])
      | (?<=\#)(?<!\S\#)(?=[\w-]|[^\0-\x7f]) )""",
    re.X,
)
WIKILINK = re.compile(r"!?\[\[(?!\s*\]\])((?:[^\[\]\n]++|\[[^\[\]\n]*+\](?!\](?!\])))++)\]\]")
# The space before `^id` is optional after a display or an embed, but `[[1, 2]]^T` is an exponent.
BLOCK_ID = re.compile(r"(?:(?<!\S)|(?<=\$\$|\]\])(?=\^[A-Za-z0-9][A-Za-z0-9-]{3}))\^([A-Za-z0-9][A-Za-z0-9-]*)[ \t]*\Z")
_DISPLAY_ENVIRONMENTS = "equation|align|alignat|aligned|flalign|gather|gathered|multline|eqnarray|displaymath|split"
DISPLAY_OPENER = re.compile(rf"\$\$(?!\$)|\\\[|\\begin\{{(?:{_DISPLAY_ENVIRONMENTS})\*?\}}")

_UNTIL_DOLLAR = re.compile(r"((?:[^$\\`]++|\\.)++)\$", re.S)
_UNTIL_DOLLAR_SKIPPING_TEXT = re.compile(
    r"((?:\\(?:text[a-z]*|[mhf]box)\s*\{(?:[^{}]|\{[^{}]*+\})*+\}|[^$\\`]|\\.)++)\$", re.S
)
_BACKTICK_FORMULA = re.compile(r"\$`([^`]++)`\$")
_PARENTHESIS_FORMULA = re.compile(r"\\\(((?:[^\\`]|\\[^()])++)\\\)", re.S)
_TEX_SYNTAX = re.compile(r"[\\^_={]")
_TEX_SYNTAX_OR_OPERATOR = re.compile(r"[\\^_={+<>]")
_WORD = re.compile(r"(?<![^\s(])[^\W\d_]{2,}(?![^\s,.;:)])|[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]")
_THREE_WORDS = re.compile(r"(?<![\\\w{])[^\W\d_]{2,},? [^\W\d_]{2,},? [^\W\d_]{2,}")
_BRACE_GROUP = re.compile(r"\{[^{}]*\}")
_SHELL_VARIABLE = re.compile(r"\{?[A-Za-z_]{2,}\}?[/:.,-]|.*[/:]", re.S)
_SPAN_OPENER = re.compile(r"\\|`|\$|!\[\[|\[\[|%%|<!--")
_BACKTICK_RUN = re.compile("`+")


class FormulaSpan(NamedTuple):
    """The TeX source is `text[content_start:content_end]`, and the closing delimiter ends at offset `end`."""

    content_start: int
    content_end: int
    end: int
    is_display: bool


def match_formula(text: str, offset: int, limit: int) -> FormulaSpan | None:
    """Return the formula whose opening delimiter is at `offset`, or None unless one closes before `limit`."""
    if text[offset] == "$" and not text.startswith("$$", offset):
        return _match_dollar_formula(text, offset, limit)
    if opener := DISPLAY_OPENER.match(text, offset, limit):
        display = match_display_formula(text, opener, limit)
        return display if display and _looks_like_display(text, offset, display) else None
    match = _PARENTHESIS_FORMULA.match(text, offset, limit)
    if match and not re.fullmatch(r"[^\W\d_]{3,}(?: [^\W\d_]+)*", match[1]):
        return FormulaSpan(offset + 2, match.end(1), match.end(), False)
    return None


def match_display_formula(text: str, opener: re.Match[str], limit: int) -> FormulaSpan | None:
    """Return the display that `opener` starts if it closes before `limit`, without checking that it looks like TeX."""
    match = _compile_closer_pattern(opener[0]).match(text, opener.end(), limit)
    if not match:
        return None
    if opener[0].startswith(r"\begin"):
        return FormulaSpan(opener.start(), match.end(), match.end(), True)
    return FormulaSpan(opener.end(), match.end() - 2, match.end(), True)


@lru_cache
def _compile_closer_pattern(opener: str) -> re.Pattern[str]:
    # The search stops at the next opener, so a text with many unclosed displays still takes linear time.
    if opener == "$$":
        return re.compile(r"(?:[^$\\]++|\\.|\$(?!\$))*+\$\$", re.S)
    closer = r"\]" if opener == r"\[" else opener.replace("begin", "end")
    return re.compile(rf"(?:[^\\]++|(?!{re.escape(opener)}|{re.escape(closer)})\\.)*+{re.escape(closer)}", re.S)


def _looks_like_display(text: str, offset: int, display: FormulaSpan) -> bool:
    """Return whether `display`, which opens at `offset`, is a formula and not text between accidental delimiters."""
    tex = text[display.content_start : display.content_end]
    if "%" in tex and "\n" in tex:
        # Words or backticks in a TeX comment must not turn the display into text, which would publish the comment.
        lines, _, last_line = tex.rpartition("\n")
        tex = remove_tex_comments(lines + "\n") + last_line
        if not tex.strip():
            return True
    if not tex.strip() or ("`" in tex and "`" in _BRACE_GROUP.sub("", tex)):
        return False
    if text[offset] == "$":
        word_pattern = _WORD if tex[0] in " ,.)" and text[offset - 1 : offset].strip("\n") else _THREE_WORDS
        return bool(_TEX_SYNTAX_OR_OPERATOR.search(tex)) or not (
            word_pattern.search(tex) or text.startswith("$", display.end)
        )
    # `\[` is also CommonMark's escaped bracket, as in `\[1\]` and `\[sic\]`.
    if not any(map(str.isalnum, tex)):
        return False
    occupies_whole_lines = text[offset - 1 : offset] in ("", "\n") and text[display.end : display.end + 1] in ("", "\n")
    return bool(_TEX_SYNTAX_OR_OPERATOR.search(tex)) or (
        occupies_whole_lines and not _WORD.search(tex) and not tex.isdigit()
    )


def _match_dollar_formula(text: str, offset: int, limit: int) -> FormulaSpan | None:
    match = _UNTIL_DOLLAR.match(text, offset + 1, limit)
    if not match and (backtick_match := _BACKTICK_FORMULA.match(text, offset, limit)):
        return FormulaSpan(offset + 2, backtick_match.end(1), backtick_match.end(), False)
    # The argument of `\text` may contain a nested formula, or TeX's ``quotes''.
    if not match or ("{" in match[1] and match[1].count("{") > match[1].count("}")):
        match = _UNTIL_DOLLAR_SKIPPING_TEXT.match(text, offset + 1, min(limit, offset + 1000)) or match
    if not match:
        return None
    end = match.end()
    return FormulaSpan(offset + 1, end - 1, end, False) if _looks_like_formula(match[1], text[end : end + 1]) else None


def _looks_like_formula(tex: str, next_character: str) -> bool:
    """Return whether `tex` is a formula, and not the text between two prices or two shell variables."""
    first, last = tex[0], tex[-1]
    if first.isspace() or (last.isspace() and tex[-2:] != "\\ "):
        stripped = tex.strip()
        if not stripped or _WORD.search(_BRACE_GROUP.sub("", stripped)):
            return False
        if first.isspace() and last.isspace():
            return bool(_TEX_SYNTAX.search(stripped)) or (len(stripped) == 1 and stripped.isalpha())
        return stripped[0] == "\\" and stripped[1:2].isalpha() and not next_character.isdigit()
    if first.isdigit() or first in ".,)":
        if "%%" in tex or "<!--" in tex or "[[" in tex or "](" in tex or "**" in tex:
            return False
        if tex.endswith((" (", " [", " *", " _", ' "', "–", "—", "/")) and len(tex) > 1:
            return False
        if last == "-" and _looks_like_price_range(tex, next_character):
            return False
        # The last word may be a product or a unit, as in `$2 pq$`.
        return bool(_TEX_SYNTAX.search(tex)) or not (
            next_character.isdigit() or _looks_like_words(tex.rpartition(" ")[0])
        )
    if next_character.isalnum() or next_character == "{":
        return bool(
            "\\" in tex or not (_SHELL_VARIABLE.fullmatch(tex) or (next_character.isdigit() and _looks_like_words(tex)))
        )
    return True


def is_hyphenated_number(tex: str) -> bool:
    """Return whether `tex` starts like a price and ends in a hyphen, so that plain dollars around it are ambiguous.

    Book readers use other delimiters for such a formula. Stored reviews hash that markup.
    """
    return tex.endswith("-") and (tex[0].isdigit() or tex[0] in ".,)")


def _looks_like_price_range(tex: str, next_character: str) -> bool:
    """Return whether `tex`, which ends in a hyphen, is as in `$5-$10`, and not as in `$2-$norm` or `$0^-$`."""
    return next_character.isdigit() or (
        not _TEX_SYNTAX.search(tex) and (next_character in (".", "{", "$") or " " in tex)
    )


def _looks_like_words(tex: str) -> bool:
    return bool(_WORD.search(tex)) and not _TEX_SYNTAX_OR_OPERATOR.search(tex)


def find_code_span_end(text: str, offset: int, limit: int) -> int:
    """Return the end offset of the code span that opens at `offset`, or 0 if it does not close before `limit`."""
    backticks = _BACKTICK_RUN.match(text, offset, limit)
    assert backticks
    for closer in _BACKTICK_RUN.finditer(text, backticks.end(), limit):
        if closer[0] == backticks[0]:
            return closer.end()
    return 0


def scan_verbatim_spans(text: str, offset: int, limit: int) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each verbatim span of `text` between `offset` and `limit`.

    The kinds are "code", "math" and "wikilink", plus two openers: "comment", and "display" for an unclosed display.
    """
    unmatched_runs: set[str] = set()
    while opener := _SPAN_OPENER.search(text, offset, limit):
        start, offset = opener.span()
        marker, kind = opener[0], ""
        if marker in ("%%", "<!--"):
            kind = "comment"
        elif marker == "`":
            backticks = next(_BACKTICK_RUN.finditer(text, start, limit))[0]
            if backticks not in unmatched_runs and (offset := find_code_span_end(text, start, limit)):
                kind = "code"
            else:
                unmatched_runs.add(backticks)
                offset = start + len(backticks)
        elif marker.endswith("["):
            link = WIKILINK.match(text, start, limit)
            if link and "%%" not in link[0] and "<!--" not in link[0]:
                kind, offset = "wikilink", link.end()
        elif formula := match_formula(text, start, limit):
            kind, offset = "math", formula.end
        elif display := DISPLAY_OPENER.match(text, start, limit):
            kind, offset = "display", display.end()
        elif marker == "\\":
            offset += 1
        else:
            offset = skip_dollar_signs(text, start)
        if kind:
            yield kind, start, offset


def skip_dollar_signs(text: str, offset: int) -> int:
    """Return the offset after the run of dollar signs at `offset`."""
    while text.startswith("$", offset):
        offset += 1
    return offset
