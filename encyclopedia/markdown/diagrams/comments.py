"""Find and remove the comments in a diagram's source, in the syntax of its language.

An unclosed quotation mark must not hide a comment, so two quotation marks delimit a string only in a context where
the language has one. In any other context, a comment marker between them starts a comment.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from encyclopedia.markdown.fences import KROKI_PREFIX, MERMAID
from encyclopedia.markdown.source_map import InlineSource
from encyclopedia.tex.comments import find_percent_comments

type _CommentFinder = Callable[[str], Iterator[tuple[int, int]]]

_STRING = r"""(?<![^\s=:,;(\[{>|+-])(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')(?![^\s=:,;.)\]}<|-])"""
_YAML_STRING = r"""(?:^|[:,\[{]|(?<!\S)-)[ \t]*+(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')(?=[ \t]*+(?:[:,\]}#]|$))"""
_D2_BLOCK_STRING = r":[ \t]*+(?P<bars>\|++)(?s:.*?)(?P=bars)"
_MERMAID_STRING = (
    r'[\[({|>/\\]"[^"\n]*+"(?=[\])}|/\\])'  # The label of a node, or of an edge between bars.
    r'|[-=.]{2}[ \t]*+"[^"\n]*+"(?=[ \t]*+[-=.]{2})'  # A label within an edge.
    r'|^[ \t]*+(?:state[ \t]++)?"[^"\n]*+"(?=[ \t]*+(?::|as\b))'  # A pie's slice, a JSON key or a state.
    r'|(?:(?<=")|(?<=\blabel)):[ \t]*+"[^"\n]*+"(?=[ \t]*+(?:[,}]|$))'  # A value in a directive or in `@{…}`.
)

_C_COMMENT = r"(?<!:)//.*|/\*(?s:.*?)(?:\*/|\Z)"
# `#` does not start a comment within a word, as in `&#945;`.
_HASH_COMMENT = r"(?<![^\s;\]{}])#.*"
_XML_COMMENT = r"<!--(?s:.*?)(?:-->|\Z)"

_FRONT_MATTER = re.compile(r"\s*+^[ \t]*+---[ \t]*+\n.*?^[ \t]*+---[ \t]*+$", re.M | re.S)
# `%%{` starts a configuration directive, which `}%%` ends.
_MERMAID_TOKEN = re.compile(rf"{_MERMAID_STRING}|(?P<directive>%%\{{\s*+\w++\s*+(?=:|\}}%%))|(?P<comment>%%.*)", re.M)


def _find_pattern_comments(comment_pattern: str, string_pattern: str, source: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each match of `comment_pattern` in `source` that is outside the matches of `string_pattern`."""
    tokens = re.finditer(f"(?P<comment>{comment_pattern})|{string_pattern}", source, re.M)
    return (token.span() for token in tokens if token["comment"])


def _create_finder(comment_pattern: str, string_pattern: str = "(?!)") -> _CommentFinder:
    return partial(_find_pattern_comments, comment_pattern, string_pattern)


_find_yaml_comments = _create_finder(r"(?<!\S)#.*", _YAML_STRING)


def _find_mermaid_comments(source: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each `%%` comment in `source`, and of each `#` comment in its front matter."""
    offset = front_matter.end() if (front_matter := _FRONT_MATTER.match(source)) else 0
    yield from _find_yaml_comments(source[:offset])
    in_directive = False
    while token := _MERMAID_TOKEN.search(source, offset):
        offset = token.end()
        if token["directive"]:
            in_directive = True
        elif token["comment"] and in_directive and source.endswith("}", 0, token.start()):
            in_directive, offset = False, token.start() + len("%%")
        elif token["comment"]:
            yield token.span()


# The other languages of `get_diagram_language`, such as ASCII art, have no comments.
_FINDERS_BY_LANGUAGES: dict[str, _CommentFinder] = {
    MERMAID: _find_mermaid_comments,
    "dot graphviz actdiag blockdiag nwdiag seqdiag mscgen pikchr": _create_finder(
        f"{_C_COMMENT}|{_HASH_COMMENT}|{_XML_COMMENT}", _STRING
    ),
    "tikz tikz-cd tikzcd": find_percent_comments,
    "plantuml c4plantuml puml uml": _create_finder(r"^[ \t]*+'.*|/'(?s:.*?)(?:'/|\Z)"),
    "d2": _create_finder(r'#.*|"""(?s:.*?)(?:"""|\Z)', f"{_STRING}|{_D2_BLOCK_STRING}"),
    # Structurizr has unquoted colours, such as `#ffffff`.
    "structurizr": _create_finder(rf"{_C_COMMENT}|(?!#[0-9a-fA-F]{{6}}\b){_HASH_COMMENT}", _STRING),
    "nomnoml vega vega-lite vegalite wavedrom": _create_finder(_C_COMMENT, _STRING),
    "chart desmos-graph functionplot": _find_yaml_comments,
    "bpmn drawio markmap": _create_finder(_XML_COMMENT),
}
_FINDERS_BY_LANGUAGE = {
    language: finder for languages, finder in _FINDERS_BY_LANGUAGES.items() for language in languages.split()
}


def find_diagram_comments(source: str, language: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each comment in `source`, in order. `language` is a result of `get_diagram_language`."""
    if find_comments := _FINDERS_BY_LANGUAGE.get(language.removeprefix(KROKI_PREFIX)):
        yield from find_comments(source)


def find_fence_comments(fence_source: InlineSource, language: str) -> Iterator[tuple[int, int]]:
    """Yield the document span of each comment in `fence_source`, the content of a fenced diagram in `language`."""
    for start, end in find_diagram_comments(fence_source.text, language):
        yield fence_source.get_document_offset(start), fence_source.get_document_offset(end - 1) + 1


def mask_diagram_comments(source: str, language: str) -> str:
    """Return `source` with spaces in place of each comment, so that every offset and line number is unchanged."""
    characters = list(source)
    for start, end in find_diagram_comments(source, language):
        characters[start:end] = re.sub(".", " ", source[start:end])
    return "".join(characters)


def remove_diagram_comments(source: str, language: str) -> str:
    """Return `source` without its comments, and without the lines that contain only a comment."""
    line_pairs = zip(source.split("\n"), mask_diagram_comments(source, language).split("\n"), strict=True)
    return "\n".join(
        line if line == masked else masked.rstrip() for line, masked in line_pairs if line == masked or masked.strip()
    )
