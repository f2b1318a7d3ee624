"""The comment syntax of each markup format, as functions that find comments in a text."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from encyclopedia.markdown.fences import build_fence_pattern


class Comment(NamedTuple):
    """The offsets of a comment. If `is_closed` is false, it lacks its terminator and runs to the end of the text."""

    start: int
    end: int
    is_closed: bool = True


type CommentFinder = Callable[[str], Iterator[Comment]]


def _create_finder(markers: tuple[str, ...], comment: str, literal: str = "(?!)") -> CommentFinder:
    """Create a finder for the pattern `comment`, which skips matches of `literal` and texts with none of `markers`.

    A group named `eof…` in `comment` matches the end of the text in place of a terminator.
    """

    def find_comments(text: str) -> Iterator[Comment]:
        if any(marker in text for marker in markers):
            for match in re.finditer(f"(?P<comment>{comment})|{literal}", text, re.M):
                if match["comment"]:
                    groups = match.groupdict().items()
                    yield Comment(*match.span(), all(value is None for name, value in groups if name.startswith("eof")))

    return find_comments


_HTML_COMMENT = r"<!--(?s:.*?)(?:-->|(?P<eof_html>\Z))"
_MARKDOWN_LITERAL = (
    build_fence_pattern(in_quotes=True) + r"|(?<!`)(?P<ticks>`++)(?:[^\n]|\n(?![ \t\r]*\n))*?(?<!`)(?P=ticks)(?!`)|\\."
)

find_html_comments = _create_finder(
    ("<!--",), _HTML_COMMENT, r"<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)|(?i:<script\b[^<>]*(?<!/)>(?s:.*?)(?:</script|\Z))"
)
# MDX has no indented code blocks, so an indented HTML comment is a comment too.
find_mdx_comments = _create_finder(
    ("/*", "//", "<!--"),
    rf"\{{(?:\s*(?:/\*(?s:.*?)(?:\*/|(?P<eof_jsx>\Z))|//.*))+(?:\s*\}})?|{_HTML_COMMENT}",
    _MARKDOWN_LITERAL,
)
# The link definition `[//]: # (text)`, and the comment tag of Jekyll's Liquid.
find_markdown_extension_comments = _create_finder(
    ("]: #", "]:#", "]: <>", "endcomment"),
    r"""^[ ]{0,3}\[(?!\^)[^\[\]\n]+\]:[ ]?(?:\#|<>)(?:[ \t]+[("'].*|[ \t\r]*$)"""
    r"|\{%-?\s*comment\s*-?%\}(?s:.*?)(?:\{%-?\s*endcomment\s*-?%\}|(?P<eof_liquid>\Z))",
    _MARKDOWN_LITERAL,
)
MYST_COMMENT_PATTERN = re.compile(r"^[ \t]*%(?!%).*", re.M)
find_myst_comments = _create_finder(("%",), MYST_COMMENT_PATTERN.pattern, _MARKDOWN_LITERAL)
# A notebook is JSON that also holds code and output, so only a terminated comment counts.
find_notebook_comments = _create_finder(("<!--",), r'<!--(?s:(?!<!--|"cell_type").)*?-->')
# Within a field, as in a URL, BibTeX reads `%` as text.
find_bibtex_comments = _create_finder(
    ("%", "@comment", "@Comment", "@COMMENT"),
    r"^[ \t]*%.*|(?<=[,}])[ \t]+%.*|(?i:@comment)\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}?",
)
# An explicit markup block that is not a directive, a target, a footnote or a substitution.
find_rst_comments = _create_finder(
    ("..",),
    r"^(?P<indent>[ \t]*)\.\.(?:[ \t]+(?![_\[|]|[\w:.+-]+ ?::)\S.*|[ \t\r]*$(?!\n[ \t\r]*\n))"
    r"(?:\n(?:[ \t\r]*\n)*+(?P=indent)[ \t]+\S.*)*",
)
find_org_comments = _create_finder(
    ("#", "COMMENT"),
    r"^[ \t]*#(?:[ \t].*)?$|(?i:^[ \t]*#\+begin_comment\b(?s:.*?)(?:^[ \t]*#\+end_comment|(?P<eof_block>\Z)))"
    r"|^(?P<stars>\*++) +(?:[A-Z]+ +)?COMMENT\b.*(?:\n(?:(?P=stars)\*|(?!\*+ )).*)*",
    r"(?i:^[ \t]*#\+begin_(?P<block>src|example)\b(?s:.*?)(?:^[ \t]*#\+end_(?P=block)|\Z))",
)
find_asciidoc_comments = _create_finder(
    ("//",),
    r"^(?P<slashes>/{4,})[ \t\r]*$(?s:.*?)(?:^(?P=slashes)[ \t\r]*$|(?P<eof_block>\Z))|^//(?!/).*",
    r"^(?P<fence>-{4,}|\.{4,})[ \t\r]*\n(?s:.*?)^(?P=fence)[ \t\r]*$",
)
find_typst_comments = _create_finder(
    ("//", "/*"),
    r"//.*|/\*(?:/\*(?s:.*?)\*/|(?s:.))*?(?:\*/|(?P<eof_block>\Z))",
    r"(?P<ticks>`{3,}+|`)(?s:.*?)(?P=ticks)|https?://[^\s\])]*|\\.",
)

_TEX_TOKEN = re.compile(
    r"""(?P<line>%.*)
    | \\begin\s*\{(?P<verbatim>[BL]?[vV]erbatim\*?|lstlisting|minted|alltt)\}(?s:.*?)\\end\s*\{(?P=verbatim)\}
    | \\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?|mintinline\{\w+\})(?:\{[^{}\n]*\}|(?P<bar>[^\w\s{]).*?(?P=bar))
    | \\(?:url|href|path|Sexpr)\{[^{}\n]*\}
    | (?P<block>\\begin\s*\{comment\}(?s:.*?)(?:\\end\s*\{comment\}|(?P<eof>\Z)))
    | \\(?:let\s*\\[a-zA-Z@]+\s*=?|newif)\s*\\[a-zA-Z@]+
    | \\end\{document\}[ \t\r]*\n(?P<trailer>(?s:.+))
    | \\(?P<command>if0(?!\d)|[a-zA-Z@]+)
    | \\.
    | \n<<.*>>=.*(?s:.*?)\n@""",
    re.X,
)
_TEX_MARKERS = ("%", "\\iffalse", "\\if0", "{comment}", "\\end{document}")
# `\iff` is a relation, and the tests of ifthen and etoolbox take arguments in place of `\fi`.
_NOT_CONDITIONAL = re.compile(r"iff|ifthenelse|if(?:bool|toggle|str|blank|(?:num|dim)(?=.)|def(?!ined)|undef).*")


def find_latex_comments(text: str) -> Iterator[Comment]:
    r"""Find `%` comments, `comment` environments, `\iffalse` branches and the text after `\end{document}`."""
    if not any(marker in text for marker in _TEX_MARKERS):
        return
    branch_start = depth = offset = 0
    while token := _TEX_TOKEN.search(text, offset):
        command, offset = token["command"] or "", token.end()
        if depth:
            if token["trailer"]:
                offset = token.start("trailer")
            elif command.startswith("if") and not _NOT_CONDITIONAL.fullmatch(command):
                depth += 1
            elif command == "fi" or (command == "else" and depth == 1):
                depth -= 1
                if not depth:
                    yield Comment(branch_start, offset)
        elif command in ("iffalse", "if0"):
            branch_start, depth = token.start(), 1
        elif token["trailer"]:
            yield Comment(*token.span("trailer"))
        elif token["line"] or token["block"]:
            yield Comment(*token.span(), token["eof"] is None)
    if depth:
        yield Comment(branch_start, len(text), False)
