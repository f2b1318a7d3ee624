"""Make the bodies of MyST's and mdBook's directives visible to the finders of comments, which skip fenced code."""

import re
from typing import NamedTuple

from encyclopedia.markdown.fences import get_diagram_language

# The directives of MyST and Sphinx, and the block engines of bookdown, whose body is text.
TEXT_DIRECTIVE_PATTERN = re.compile(
    r"\{(?P<name>admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|deprecated"
    r"|version(?:added|changed)|aside|margin|sidebar|topic|epigraph|highlights|pull-quote|blockquote|rubric|glossary"
    r"|container|div|only|toggle|dropdown|card|grid(?:-item(?:-card)?)?|tab-(?:set|item)|figure|(?:list-|csv-)?table"
    r"|prf:\w+|theorem|lemma|corollary|proposition|conjecture|definition|example|exercise|hypothesis|proof|remark"
    r"|solution|block2?|asis)(?:[ ,][^\n]*)?\}(?P<argument>.*)"
)
_DIRECTIVE_START = re.compile(r"(?:```|~~~|:::)[ \t]*+(?:\{|admonish)")
_FENCE_LINE = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d+[.)])[ \t]+)?(?P<marker>`{3,}+(?!.*`)|~{3,}+|:{3,}+)[ \t]*+(?P<info>.*)", re.M
)
_MATH_DIRECTIVE = "{math}"


class _OpenFence(NamedTuple):
    marker: str
    replacement: str
    has_markdown_body: bool


def unwrap_directives(text: str) -> str:
    """Return `text` with each directive as the Markdown that its body is. Every offset is unchanged.

    The fences of a text directive become letters. A formula or a diagram gets the fence that the dialect has for it.
    """
    if not _DIRECTIVE_START.search(text):
        return text
    open_fences: list[_OpenFence] = []

    def rewrite_fence_line(line: re.Match[str]) -> str:
        marker, info = line["marker"], line["info"]
        if open_fences and not info.strip() and marker.startswith(open_fences[-1].marker):
            fence = open_fences.pop()
        elif not open_fences or open_fences[-1].has_markdown_body:
            open_fences.append(fence := _classify_fence(marker, info))
            info = "math".ljust(len(info)) if info.startswith(_MATH_DIRECTIVE) else info
        else:
            return line[0]
        prefix, spaces = text[line.start() : line.start("marker")], text[line.end("marker") : line.start("info")]
        return f"{prefix}{fence.replacement * len(marker)}{spaces}{info}"

    return _FENCE_LINE.sub(rewrite_fence_line, text)


def _classify_fence(marker: str, info: str) -> _OpenFence:
    if not marker.startswith(":"):
        is_text = info.startswith("admonish") or TEXT_DIRECTIVE_PATTERN.match(info) is not None
        return _OpenFence(marker, "x" if is_text else marker[0], is_text)
    # `::: {.chart}` and `::: chart` are divs with a class.
    language = get_diagram_language(info)
    is_literal = info.startswith(_MATH_DIRECTIVE) or bool(language and info.startswith(f"{{{language}}}"))
    return _OpenFence(marker, "~" if is_literal else ":", not is_literal)
