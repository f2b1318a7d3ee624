"""Remove the comments from a repository's file, in the syntax of its format."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from encyclopedia.markdown.fences import may_have_diagram
from encyclopedia.read.file_system import split_lines
from encyclopedia.read.privacy import comment_syntax as syntax
from encyclopedia.read.privacy.comment_syntax import Comment, CommentFinder
from encyclopedia.read.privacy.directives import unwrap_directives
lazy from encyclopedia.markdown.comments import find_embedded_comments, parse_without_comments
lazy from encyclopedia.markdown.diagrams.comments import find_diagram_comments
lazy from encyclopedia.tex.macros import MACRO_DEFINITION_PATTERN

# A `%` that can start a comment in a formula. Most files have only percentages, which need no parsing.
_FORMULA_COMMENT = re.compile(r"%(?<!\\%)(?:(?<!\d%)|(?<=[_^]\d%)|[ \t]*[^\W\d_]{3})")
# A target, a role, the front matter of a notebook, or a directive that bookdown and Quarto lack.
_MYST_SYNTAX = re.compile(
    r"^\([\w:.-]+\)=[ \t]*$|\{(?:ref|doc|eq|numref|term|cite(?::\w+)?|prf:ref)\}`|^[ \t]*format_name: *myst"
    r"|(?:```|:::)\{(?:code-cell|code-block|math|figure|note|tip|warning|admonition|prf:\w+)\}",
    re.M,
)
_FORMULA_MARKERS = ("$", "\\[", "\\(", "\\begin", "```math", "~~~math")


def _find_markdown_comments(text: str, *, obsidian: bool = True) -> Iterator[Comment]:
    """Find the dialect's comments, including those in formulas, diagrams and directives.

    Unless `obsidian`, an unpaired `%%` is text.
    """
    text = unwrap_directives(text)
    has_formula = any(marker in text for marker in _FORMULA_MARKERS)
    has_definition = "%" in text and "\\" in text and MACRO_DEFINITION_PATTERN.search(text)
    has_diagram = may_have_diagram(text)
    has_formula_comment = has_definition or (has_formula and _FORMULA_COMMENT.search(text))
    if not ("%%" in text or "<!--" in text or has_diagram or has_formula_comment):
        return
    source, tokens, line_starts, _ = parse_without_comments(text)
    unclosed_offset = source.unclosed_offset
    if unclosed_offset is not None and not obsidian and text.startswith("%%", unclosed_offset):
        yield from _find_markdown_comments(f"{text[:unclosed_offset]}xx{text[unclosed_offset + 2 :]}")
        return
    if has_formula or has_definition or has_diagram:
        source.remove_spans(find_embedded_comments(source.text, tokens, line_starts))
    for start, end in source.get_removed_spans():
        if unclosed_offset is not None and start <= unclosed_offset < end:
            yield Comment(start, unclosed_offset)
            yield Comment(unclosed_offset, end, False)
        else:
            yield Comment(start, end)


def _find_myst_line_comments(text: str) -> Iterator[Comment]:
    """Find the lines that start with `%`, if `text` has syntax that only MyST has."""
    if "%" in text and _MYST_SYNTAX.search(text):
        yield from syntax.find_myst_comments(unwrap_directives(text))


def _find_diagram_file_comments(language: str, text: str) -> Iterator[Comment]:
    return (Comment(*span) for span in find_diagram_comments(text, language))


_MARKDOWN_FINDERS = (_find_markdown_comments, syntax.find_markdown_extension_comments, _find_myst_line_comments)
_EXECUTABLE_MARKDOWN_FINDERS = (partial(_find_markdown_comments, obsidian=False), *_MARKDOWN_FINDERS[1:])
_FINDERS_BY_FORMAT: dict[str, tuple[CommentFinder, ...]] = {
    "md markdown mdown mdwn mkd mkdn": _MARKDOWN_FINDERS,
    "qmd rmd rmarkdown jmd pmd": _EXECUTABLE_MARKDOWN_FINDERS,
    "myst": (*_EXECUTABLE_MARKDOWN_FINDERS, syntax.find_myst_comments),
    "mdx": (syntax.find_mdx_comments, *_EXECUTABLE_MARKDOWN_FINDERS),
    "tex ltx latex sty cls dtx bbl tikz pgf rnw rtex": (syntax.find_latex_comments,),
    "bib": (syntax.find_bibtex_comments,),
    "html htm xhtml rhtml xml svg wiki mediawiki": (syntax.find_html_comments,),
    "ipynb": (syntax.find_notebook_comments,),
    "rst": (syntax.find_rst_comments,),
    "org": (syntax.find_org_comments,),
    "adoc asciidoc": (syntax.find_asciidoc_comments,),
    "typ": (syntax.find_typst_comments,),
    "mmd mermaid": (partial(_find_diagram_file_comments, "mermaid"),),
    "dot gv": (partial(_find_diagram_file_comments, "dot"),),
    "puml plantuml": (partial(_find_diagram_file_comments, "plantuml"),),
    "d2": (partial(_find_diagram_file_comments, "d2"),),
}
_FINDERS_BY_SUFFIX = {
    suffix: finders for suffixes, finders in _FINDERS_BY_FORMAT.items() for suffix in suffixes.split()
}


def get_public_lines(text: str, path: str) -> list[str]:
    """Return each line of `text` without comments. The suffix of `path` selects the comment syntax.

    The text after a multi-line comment keeps its line number. Program source, data and logs are returned unchanged.
    """
    return list(_remove_comments(text, _get_finders(path))[0])


def get_joined_lines(text: str, path: str) -> list[str]:
    """Return the lines of `get_public_lines`, but rejoin each line that a multi-line comment interrupts.

    Such a line, for example a table row, is returned at the line number where it starts.
    """
    return list(_remove_comments(text, _get_finders(path), join=True)[0])


def find_unclosed_comment(text: str, path: str) -> int | None:
    """Return the line number of the unclosed comment after which `get_public_lines` omits all of `text`, or None."""
    return _remove_comments(text, _get_finders(path))[1]


def _get_finders(path: str) -> tuple[CommentFinder, ...]:
    return _FINDERS_BY_SUFFIX.get(path.rpartition(".")[2].lower(), ()) if "." in path else ()


# Many citations and selectors read the same few files.
@lru_cache(16)
def _remove_comments(
    text: str, finders: tuple[CommentFinder, ...], *, join: bool = False
) -> tuple[list[str], int | None]:
    original_lines, public_text, unclosed_lines = split_lines(text), text, []
    for find_comments in finders:
        # A carriage return ends a line for the file's own tools, although git does not count it.
        comments = list(find_comments(public_text.replace("\r", "\n")))
        unclosed_lines += [public_text.count("\n", 0, start) + 1 for start, _, is_closed in comments if not is_closed]
        public_text = _cut_comments(public_text, comments, join)
    if public_text == text:
        return original_lines, None
    line_pairs = zip(public_text.split("\n"), original_lines, strict=False)
    return [line if line == original else line.rstrip() for line, original in line_pairs], min(
        unclosed_lines, default=None
    )


def _cut_comments(text: str, comments: list[Comment], join: bool) -> str:
    """Replace each comment with its newlines. With `join`, they follow the end of the line that it interrupts."""
    parts: list[str] = []
    offset, deferred_newlines, at_line_start = 0, "", True
    for start, end, _ in (*comments, Comment(len(text), len(text))):
        segment = text[offset:start]
        at_line_start = segment.endswith("\n") if segment else at_line_start
        if "\n" in segment:
            segment, deferred_newlines = segment.replace("\n", deferred_newlines + "\n", 1), ""
        parts.append(segment)
        newlines, offset = "\n" * text.count("\n", start, end), end
        if join and not at_line_start:
            deferred_newlines += newlines
        else:
            parts.append(newlines)
    return "".join(parts) + deferred_newlines
