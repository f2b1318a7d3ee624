"""Format plain text, code and formulas as Markdown that other parsers display unchanged."""

import re

# `re` searches faster for a pattern that starts with a character class, so the alternatives use lookbehind.
_MARKDOWN_SYNTAX = re.compile(
    r"""[-\\`*\[\]|$~<&_=%>\#+^!]
    (?: (?<=[\\`*\[\]|$~])
      | (?<=<)(?![ =\d])
      | (?<=&)(?=\#?\w+;)
      | (?<=_) (?: (?<![^\W_]_) | (?![^\W_]) )
      | (?<===) | (?<==)(?==) | (?<=%%) | (?<=%)(?=%)
      | (?<=\A[>\#]) | (?<=\A[-+=])(?=[-= ]|\Z) | (?<=\ \#)(?=\#*\Z) | (?<=\^)(?<!\S\^)(?=[\w-]+\Z) | (?<=!)\Z )""",
    re.X,
)
_ORDERED_LIST_MARKER = re.compile(r"\A(\d+)([.)])(?= |\Z)")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff]")
_SUSPECT_BYTES = bytes([*range(0x09), 0x0B, *range(0x0E, 0x20), 0x7F, 0xED])
# GitHub parses Markdown in a formula between dollar signs before it parses the TeX.
_MARKDOWN_SYNTAX_IN_TEX = re.compile(
    r"[*<`$~\[&\\_](?:(?<![\\_])|(?<=\\)[^a-zA-Z]|(?<=[^a-zA-Z0-9]_)|(?<=_)[^a-zA-Z0-9{\\])"
)
_PIPE_OR_ESCAPE = re.compile(r"\\.|\|")


def sanitize_control_characters(text: str) -> str:
    """Replace each control character and surrogate in `text` with U+FFFD."""
    data = text.encode(errors="surrogatepass")
    # Faster than the regular expression. In UTF-8, every surrogate starts with 0xED.
    is_clean = len(data.translate(None, _SUSPECT_BYTES)) == len(data)
    return text if is_clean else _CONTROL_CHARACTER.sub("\ufffd", text)


def escape_markdown(text: str) -> str:
    """Escape `text` as one line that is safe anywhere in Markdown, including a table cell or a link label."""
    text = _MARKDOWN_SYNTAX.sub(_prepend_backslash, " ".join(text.split()))
    if "]" in text and (text.startswith("\\[") or re.search(r"[=+<>_^{]|\\[^\[\]]", text)):
        # The dialect would parse this text between `\[` and `\]` as a display formula.
        text = re.sub(r"\\.", lambda match: "&#91;" if match[0] == "\\[" else match[0], text)
    return _ORDERED_LIST_MARKER.sub(r"\1\\\2", text) if text[:1].isdigit() else text


def _prepend_backslash(match: re.Match[str]) -> str:
    return "\\" + match[0]


def format_code_span(text: str) -> str:
    """Return `text` as a code span. In a table, also pass the cell through `escape_table_cell`."""
    text = text.replace("\n", " ")
    if not text:
        return ""
    backticks = _create_backtick_delimiter(text, 1)
    padding = " " if text[0] == "`" or text[-1] == "`" or (text[0] == text[-1] == " " and text.strip(" ")) else ""
    return f"{backticks}{padding}{text}{padding}{backticks}"


def format_code_fence(text: str, language: str = "") -> str:
    """Return `text` as a fenced code block with the info string `language`."""
    backticks = _create_backtick_delimiter(text, 3)
    content = text.removesuffix("\n")
    return f"{backticks}{language}\n{content}\n{backticks}" if text else f"{backticks}{language}\n{backticks}"


def escape_table_cell(source: str) -> str:
    """Return the Markdown `source` on one line, with its pipes escaped."""
    line = source.replace("\n", " ")
    return re.sub(r"(?<!\\)\|", r"\\|", line) if "|" in line else line


def format_inline_math(tex: str, *, has_word_boundaries: bool = True, in_cell: bool = False) -> str:
    """Return `tex` as an inline formula for GitHub. `has_word_boundaries` means that no letter or digit is adjacent."""
    tex = " ".join(tex.split())
    if in_cell and "|" in tex:
        tex = _PIPE_OR_ESCAPE.sub(
            lambda match: {"|": r"\vert ", r"\|": r"\Vert "}.get(match[0], match[0]), tex
        ).rstrip()
    if not tex:
        return ""
    return (
        f"${tex}$" if has_word_boundaries and not _MARKDOWN_SYNTAX_IN_TEX.search(tex) else f"${format_code_span(tex)}$"
    )


def format_display_math(tex: str, *, is_nested: bool = False) -> str:
    """Return `tex` as a display formula for GitHub, which needs a fence if it `is_nested` in a list or quote."""
    if not tex:
        return ""
    if is_nested or tex[0] in "-+#>=|0123456789" or _MARKDOWN_SYNTAX_IN_TEX.search(tex):
        return format_code_fence(tex, "math")
    return "$$\n" + " ".join(tex.split()) + "\n$$"


def _create_backtick_delimiter(text: str, min_length: int) -> str:
    longest_run = max(map(len, re.findall("`+", text))) if "`" in text else 0
    return "`" * max(min_length, longest_run + 1)
